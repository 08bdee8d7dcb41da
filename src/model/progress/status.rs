//! The answers: the phase, what is awaited, the verdict with its reason and limit, the percentage and the estimate.
//! They are worked out afresh from the view and the journal, and hold no prose.

pub mod awaited;
pub mod clock;
pub mod clocks;
pub mod estimate;
pub mod failing;
pub mod faults;
mod message;
pub mod nodes;
pub mod operators;
pub mod percent;
pub mod phase;
pub mod pool;
mod rest;
pub mod sight;
pub mod situation;
pub mod stages;
pub mod verdict;

use super::journal::chart::Sample;
use super::pace::Pace;
use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::upgrade::{Attempt, UpdateKind};
use awaited::Awaited;
use clock::{ClockName, Reading, Stalls, Verdict};
use jiff::Timestamp;
use percent::Percent;
use phase::Phase;
use pool::Pool;
use rest::Workers;
use sight::Blindness;
use situation::Situation;
use verdict::{Judgement, Reason};

pub struct Status<'a> {
    pub now: Timestamp,
    /// Its time stands still where the cluster was last seen. Every duration in a report ends there.
    pub situation: Situation<'a>,
    pub phase: Option<Phase>,
    pub awaited: Awaited<'a>,
    pub blindness: Blindness,
    pub judgement: Judgement<'a>,
    stalls: Stalls,
}

/// The phase alone, which is far cheaper than a status.
pub fn phase(situation: &Situation, stalls: &Stalls) -> Option<Phase> {
    rest::phase(situation, workers(situation, stalls))
}

fn workers(situation: &Situation, stalls: &Stalls) -> Option<Workers> {
    situation.view.upgrade.is_applied().then(|| rest::workers(situation, stalls))
}

impl<'a> Status<'a> {
    pub fn of(present: Situation<'a>, stalls: Stalls) -> Self {
        let workers = workers(&present.as_last_seen(&[]), &stalls);
        let blindness = Blindness::of(&present, workers);
        let situation = present.stopped_at(blindness.last_seen());
        let phase = rest::phase(&situation, workers);
        let awaited = Awaited::of(&situation, phase, &stalls);
        let judgement = verdict::judge(&situation, phase, workers, &awaited, &blindness, &stalls);
        Self { now: present.now, situation, phase, awaited, blindness, judgement, stalls }
    }

    pub fn is(&self, phase: Phase) -> bool {
        self.phase == Some(phase)
    }

    /// Whether the verdict is about a pool of workers, although the control plane has not finished.
    pub fn workers_decide(&self) -> bool {
        self.is(Phase::ControlPlane) && matches!(self.judgement.clock, Some(ClockName::Pool(_)))
    }

    /// Whether the only trouble is a master that is stuck before the upgrade has reached the nodes.
    fn has_master_stuck_early(&self) -> bool {
        self.judgement.clock == Some(ClockName::ControlPlane)
            && self.judgement.reason == Reason::StuckNodes
            && !self.awaited.has(MACHINE_CONFIG)
    }

    /// The verdict on what the phase itself waits for, without the workers that roll beside the control plane.
    pub fn verdict_of_phase(&self) -> Verdict {
        match self.readings_of_phase().next() {
            Some(reading) if self.workers_decide() => reading.verdict,
            _ if self.has_master_stuck_early() => Verdict::Ok,
            _ => self.judgement.verdict,
        }
    }

    /// The last progress of the same.
    pub fn last_progress_of_phase(&self) -> Option<Timestamp> {
        if self.workers_decide() {
            self.readings_of_phase().next()?.clock.progress?.earliest
        } else {
            self.judgement.last_progress()
        }
    }

    /// A node can be stuck for hours while the others of its pool move, so this may be long before the last progress.
    pub fn stuck_since(&self) -> Option<Timestamp> {
        let judgement = &self.judgement;
        if judgement.verdict == Verdict::Refused {
            return self.situation.journal.request.as_ref()?.refused_at;
        }
        if !judgement.verdict.is_slow_or_stalled() {
            return None;
        }
        let pools = self.pools_concerned().into_iter().filter_map(|name| Pool::named(&self.situation, name));
        let of_pool = |pool: Pool<'a>| {
            let trips =
                pool.culprits(&self.situation).into_iter().filter_map(|node| self.situation.journal.nodes.trip(node));
            let failed_since = pool
                .record
                .fault
                .filter(|fault| fault.holds() && !pool.is_only_recovering(&self.situation))
                .and_then(|fault| fault.since);
            trips.filter_map(|trip| Some(trip.progress?.latest)).chain(failed_since).min()
        };
        let since = pools.filter_map(of_pool).chain(judgement.last_progress()).min()?;
        Some(since).max(self.started_at())
    }

    fn readings_of_phase(&self) -> impl Iterator<Item = &Reading<'a>> {
        self.judgement.readings.iter().filter(|reading| Some(reading.clock.name.phase()) == self.phase)
    }

    /// Whether what the phase waits for may be stuck.
    pub fn may_be_stuck(&self) -> bool {
        self.may_mean_stuck(self.verdict_of_phase())
    }

    /// True for `slow` and `stalled`. It is also true for `unknown` in a single look, which cannot wait to find out.
    pub fn may_mean_stuck(&self, verdict: Verdict) -> bool {
        verdict.is_slow_or_stalled() || (verdict == Verdict::Unknown && !self.situation.view.coverage.continues)
    }

    /// Whether the input cannot show if an upgrade is running. Anything unhealthy in it is then a suspect.
    pub fn is_unplaced(&self) -> bool {
        self.phase.is_none() && !self.situation.view.coverage.live
    }

    /// Whether something that is awaited has a fault that counts.
    pub fn is_failing(&self) -> bool {
        self.readings_of_phase().any(|reading| reading.clock.is_failing())
    }

    /// Whether the journal's times are of the release that the answers are about, and can be trusted.
    pub fn has_times(&self) -> bool {
        self.situation.view.can_date_progress() && !matches!(self.phase, Some(Phase::Requested | Phase::Installing))
    }

    pub fn percent(&self) -> Percent {
        percent::measure(&self.situation, self.phase, &self.awaited)
    }

    /// Whether operators were left out of the input, so that the truth may be higher.
    pub fn percent_is_lower_bound(&self) -> bool {
        !self.situation.view.coverage.all_operators
            && matches!(self.phase, Some(Phase::ControlPlane | Phase::Installing))
    }

    /// The present point of the chart. An upgrade that was over at first sight has no chart.
    pub fn sample(&self, percent: Percent, at: Timestamp) -> Option<Sample> {
        let is_charted = match self.phase? {
            Phase::ControlPlane | Phase::Workers => true,
            Phase::Idle => !self.situation.journal.chart.samples.is_empty(),
            Phase::Installing | Phase::Requested => false,
        };
        let reported = self.situation.view.upgrade.reported_progress;
        is_charted.then_some(Sample { at, progress: percent.overall?, reported })
    }

    pub fn pace(&self) -> Pace<'_> {
        Pace::new(self.situation.view, self.situation.journal, &self.stalls.of_control_plane)
    }

    /// The release that the answers are about.
    pub fn target(&self) -> Option<&'a str> {
        let view = self.situation.view;
        match &view.request {
            Some(request) if self.is(Phase::Requested) => request.release.as_deref(),
            _ => view.upgrade.target.as_deref(),
        }
    }

    /// The release that the cluster was on before it.
    pub fn from(&self) -> Option<&'a str> {
        let upgrade = &self.situation.view.upgrade;
        if self.is(Phase::Requested) { upgrade.target.as_deref() } else { upgrade.from.as_deref() }
    }

    pub fn started_at(&self) -> Option<Timestamp> {
        let view = self.situation.view;
        self.situation.past(match self.phase? {
            Phase::Idle => None,
            Phase::Requested => view.request.as_ref()?.since,
            Phase::Installing | Phase::ControlPlane | Phase::Workers => view.upgrade.started,
        })
    }

    /// History calls an upgrade Completed while its workers are still on their way.
    pub fn finished_history(&self) -> &'a [Attempt] {
        let history = &self.situation.view.upgrade.history;
        if self.is(Phase::Workers) { history.get(1..).unwrap_or_default() } else { history }
    }

    pub fn update_kind(&self) -> Option<UpdateKind> {
        let upgrade = &self.situation.view.upgrade;
        match self.phase? {
            Phase::Idle | Phase::Installing => None,
            Phase::Requested if upgrade.is_target(self.target()) => Some(upgrade.kind_within_version()),
            Phase::Requested => Some(UpdateKind::NewVersion),
            Phase::ControlPlane | Phase::Workers => Some(upgrade.kind()),
        }
    }

    /// The nodes of `pool` that have taken that release.
    pub fn updated_in(&self, pool: Pool) -> u32 {
        if self.is(Phase::Requested) { 0 } else { pool.updated(&self.situation) }
    }

    /// The awaited pools that the verdict is about. When some have stopped, those that still move are not.
    pub fn pools_concerned(&self) -> Vec<&'a str> {
        Pool::all(&self.situation).filter(|pool| self.is_concerned(*pool)).map(|pool| pool.name()).collect()
    }

    pub fn is_concerned(&self, pool: Pool) -> bool {
        let judgement = &self.judgement;
        match &judgement.clock {
            Some(ClockName::Pool(_)) if judgement.verdict.is_slow_or_stalled() || self.workers_decide() => {
                judgement.of_pool(pool.name()).is_some_and(|own| own.severity() >= judgement.verdict.severity())
            }
            _ if self.has_master_stuck_early() => {
                pool.is_control_plane() && pool.stuck_nodes(&self.situation).next().is_some()
            }
            _ => self.awaited.pools.iter().any(|awaited| awaited.name() == pool.name()),
        }
    }
}
