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
use crate::model::view::upgrade::{Attempt, UpdateKind};
use awaited::Awaited;
use clock::{ClockName, Stalls, Verdict};
use jiff::Timestamp;
use percent::Percent;
use phase::Phase;
use pool::Pool;
use rest::Workers;
use sight::Blindness;
use situation::Situation;
use verdict::Judgement;

pub struct Status<'a> {
    pub now: Timestamp,
    /// As last seen.
    pub situation: Situation<'a>,
    pub phase: Option<Phase>,
    pub awaited: Awaited<'a>,
    pub blindness: Blindness,
    pub judgement: Judgement<'a>,
    stalls: Stalls,
}

/// The phase alone, which is far cheaper than a status.
pub fn phase(situation: &Situation, stalls: &Stalls) -> Option<Phase> {
    phase::of(situation, workers(situation, stalls))
}

fn workers(situation: &Situation, stalls: &Stalls) -> Option<Workers> {
    situation.view.upgrade.is_applied().then(|| rest::workers(situation, stalls))
}

impl<'a> Status<'a> {
    pub fn of(present: Situation<'a>, stalls: Stalls) -> Self {
        let situation = present.as_last_seen(&[]);
        let workers = workers(&situation, &stalls);
        let phase = phase::of(&situation, workers);
        let awaited = Awaited::of(&situation, phase, &stalls);
        let blindness = Blindness::of(&present, workers);
        let judgement = verdict::judge(&situation, phase, workers, &awaited, &blindness, &stalls);
        Self { now: present.now, situation, phase, awaited, blindness, judgement, stalls }
    }

    pub fn is(&self, phase: Phase) -> bool {
        self.phase == Some(phase)
    }

    /// Slow or stalled, or one look that cannot tell. A watcher that cannot tell has only to wait.
    pub fn may_be_stuck(&self) -> bool {
        let verdict = self.judgement.verdict;
        verdict.is_slow_or_stalled() || (verdict == Verdict::Unknown && !self.situation.view.coverage.continues)
    }

    /// An input that cannot show whether an upgrade is in flight. Whatever ails in it is then a suspect.
    pub fn is_unplaced(&self) -> bool {
        self.phase.is_none() && !self.situation.view.coverage.live
    }

    /// Whether something that is awaited has a fault that counts.
    pub fn is_failing(&self) -> bool {
        self.judgement.readings.iter().any(|reading| reading.clock.is_failing())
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
        if self.is(Phase::Requested) { 0 } else { pool.updated() }
    }

    /// The awaited pools that the verdict is about. When some have stopped, those that still move are not.
    pub fn pools_concerned(&self) -> Vec<&'a str> {
        self.awaited.pools.iter().filter(|pool| self.is_concerned(**pool)).map(|pool| pool.name()).collect()
    }

    pub fn is_concerned(&self, pool: Pool) -> bool {
        let judgement = &self.judgement;
        match &judgement.clock {
            Some(ClockName::Pool(_)) if judgement.verdict.is_slow_or_stalled() => {
                judgement.of_pool(pool.name()) == Some(judgement.verdict)
            }
            _ => self.awaited.pools.iter().any(|awaited| awaited.name() == pool.name()),
        }
    }
}
