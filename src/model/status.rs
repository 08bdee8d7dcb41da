//! The answers: the phase, what is awaited, the verdict with its reason and limit, the percentage and the estimate.
//! They are worked out afresh from the facts and the ledger, and hold no prose.

pub mod awaited;
pub mod clock;
pub mod clocks;
pub mod estimate;
pub mod failing;
pub mod finished;
mod message;
pub mod node_state;
pub mod past;
pub mod percent;
pub mod phase;
mod rest;
pub mod shares;
pub mod sight;
pub mod situation;
pub mod stages;
pub mod thresholds;
pub mod verdict;
mod victims;

use super::facts::upgrade::UpdateKind;
use super::ledger::held::ClockName;
use super::ledger::pool::PoolRecord;
use awaited::Awaited;
use jiff::Timestamp;
use percent::Percent;
use phase::Phase;
use sight::Blindness;
use situation::Situation;
use verdict::{Judgement, Verdict};

pub struct Status<'a> {
    pub situation: Situation<'a>,
    pub phase: Option<Phase>,
    pub awaited: Awaited<'a>,
    pub blindness: Blindness,
    pub judgement: Judgement,
}

impl<'a> Status<'a> {
    pub fn of(situation: Situation<'a>) -> Self {
        let workers = situation.facts.upgrade.is_applied().then(|| rest::workers(&situation));
        let phase = phase::of(&situation, workers);
        // Out of sight, nothing grows old: a fault is not seen to last, nor a message to stay unchanged.
        let last_seen =
            situation.facts.visibility.lost_since(&[]).map_or(situation.now, |lost| lost.min(situation.now));
        let awaited = Awaited::of(&Situation { now: last_seen, ..situation }, phase);
        let blindness = Blindness::of(&situation, workers);
        let judgement = verdict::judge(&situation, phase, workers, &awaited, &blindness);
        Self { situation, phase, awaited, blindness, judgement }
    }

    pub fn is(&self, phase: Phase) -> bool {
        self.phase == Some(phase)
    }

    /// Slow or stalled, or one look that cannot tell. A watcher that cannot tell has only to wait.
    pub fn may_be_stuck(&self) -> bool {
        let verdict = self.judgement.verdict;
        verdict.is_slow_or_stalled() || (verdict == Verdict::Unknown && !self.situation.facts.coverage.continues)
    }

    /// Files or a paste that cannot show whether an upgrade is in flight. Whatever ails in them is then a suspect.
    pub fn is_unplaced(&self) -> bool {
        self.phase.is_none() && !self.situation.facts.coverage.live
    }

    /// Whether something that is awaited has a fault that counts.
    pub fn is_failing(&self) -> bool {
        self.judgement.clocks.iter().any(|(clock, _)| clock.is_failing())
    }

    pub fn percent(&self) -> Percent {
        percent::measure(&self.situation, self.phase, &self.awaited)
    }

    /// There is none for an upgrade that is not known to be moving, or whose end hangs on a fault.
    pub fn estimated_completion(&self) -> Option<Timestamp> {
        let situation = &self.situation;
        let is_moving = matches!(self.judgement.verdict, Verdict::Ok | Verdict::Slow) && !situation.time_is_a_guess();
        if !is_moving || self.is_failing() || !(self.is(Phase::ControlPlane) || self.is(Phase::Workers)) {
            return None;
        }
        let left = estimate::time_left(situation, self.percent().control_plane?, self.judgement.last_progress?)?;
        situation.now.checked_add(left).ok()
    }

    /// The release that the answers are about.
    pub fn target(&self) -> Option<&'a str> {
        let facts = self.situation.facts;
        match &facts.request {
            Some(request) if self.is(Phase::Requested) => request.release.as_deref(),
            _ => facts.upgrade.target.as_deref(),
        }
    }

    pub fn update_kind(&self) -> Option<UpdateKind> {
        let upgrade = &self.situation.facts.upgrade;
        match self.phase? {
            Phase::Idle | Phase::Installing => None,
            Phase::Requested if upgrade.is_target(self.target()) => Some(upgrade.kind_within_version()),
            Phase::Requested => Some(UpdateKind::NewVersion),
            Phase::ControlPlane | Phase::Workers => Some(upgrade.kind()),
        }
    }

    /// The nodes of `pool` that have taken that release.
    pub fn updated_in(&self, pool: &PoolRecord) -> u32 {
        if self.is(Phase::Requested) { 0 } else { pool.updated() }
    }

    /// The awaited pools that the verdict is about. When some have stopped, those that still move are not.
    pub fn pools_concerned(&self) -> Vec<&'a str> {
        let judgement = &self.judgement;
        let at_fault = judgement.clocks.iter().filter(|(_, verdict)| *verdict == judgement.verdict);
        let at_fault: Vec<_> = at_fault.map(|(clock, _)| &clock.name).collect();
        let mut pools: Vec<_> = self.awaited.pools.iter().map(|pool| pool.name()).collect();
        if self.is(Phase::Workers) && judgement.verdict.is_slow_or_stalled() && !at_fault.is_empty() {
            pools.retain(|pool| at_fault.iter().any(|clock| matches!(clock, ClockName::Pool(name) if name == pool)));
        }
        pools
    }

    /// The clocks that are stalled now, each with its last progress.
    pub fn stalls(&self) -> Vec<(ClockName, Timestamp)> {
        let stalled = self.judgement.clocks.iter().filter(|(_, verdict)| *verdict == Verdict::Stalled);
        stalled.filter_map(|(clock, _)| Some((clock.name.clone(), clock.latest_progress()?))).collect()
    }
}
