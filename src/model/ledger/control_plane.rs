//! When each of the control plane's milestones was first reached, and its operators' faults.

use super::dating::{Dating, Look};
use super::faults::{Fault, FaultSpan};
use super::regressions::Regressions;
use super::rollouts::Rollouts;
use crate::model::facts::Facts;
use crate::model::facts::milestones::{self, Milestone, Track};
use crate::resource::condition::{Condition, Type};
use crate::resource::mentions;
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeMap;

/// A version that goes back this soon after a restart was most likely flipping before it.
const FLIPPING_IF_WITHIN: SignedDuration = SignedDuration::from_mins(20);
/// A watcher that begins this long after the upgrade has missed a part of it.
const JOINED_LATE_AFTER: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug)]
struct Reached {
    step: u32,
    at: Option<Timestamp>,
    /// False of what was there at first sight, which `estimate` covers.
    moves_clock: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ControlPlane {
    reached: BTreeMap<Track, Reached>,
    /// The last progress before first sight, from the cluster's own times.
    estimate: Option<Timestamp>,
    pub last_progress: Option<Timestamp>,
    pub first_seen_at: Option<Timestamp>,
    has_undated_past: bool,
    pub regressions: Regressions,
    pub rollouts: Rollouts,
    /// The operators that the ClusterVersion's message names, and when that was seen to change.
    named: Vec<String>,
    pub named_since: Option<Timestamp>,
    faults: BTreeMap<String, FaultSpan>,
    /// The cluster-version operator's own failure to apply a manifest, or to roll out a Deployment.
    pub version_failure: FaultSpan,
}

impl ControlPlane {
    pub(super) fn observe(&mut self, facts: &Facts, dating: Dating) {
        let milestones = milestones::reached(&facts.upgrade, &facts.operators, facts.machine_config);
        if dating.is_first() {
            self.estimate = estimate(&milestones, dating);
            self.first_seen_at = Some(dating.now);
            self.has_undated_past = dating.continues
                && milestones::end_of_networking_is_undated(&milestones, &facts.upgrade, &facts.operators);
        }
        for operator in self.regressions.observe(facts, dating) {
            if self.has_just_joined(dating) {
                self.retract(operator);
                self.estimate = estimate(&milestones, dating);
            }
        }
        for milestone in milestones {
            self.reach(milestone, dating);
        }
        self.rollouts.observe(facts, dating);
        let watched = self.reached.values().filter(|reached| reached.moves_clock).filter_map(|reached| reached.at);
        self.last_progress = watched.max().max(self.estimate).max(self.rollouts.last_progress);

        if self.named != facts.operators.named {
            self.named.clone_from(&facts.operators.named);
            self.named_since = dating.date(None);
        }
        self.observe_faults(facts, dating);
    }

    /// The request that we saw waiting has been accepted. The history may date the upgrade from the request.
    pub(super) fn accept(&mut self, now: Timestamp) {
        self.reached.insert(Track::Started, Reached { step: 0, at: Some(now), moves_clock: true });
    }

    fn reach(&mut self, milestone: Milestone, dating: Dating) {
        if self.reached.get(&milestone.track).is_some_and(|known| known.step >= milestone.step) {
            return;
        }
        // The next level's turn comes and goes with a version that flips.
        let is_a_flip = milestone.track == Track::Turn && self.regressions.recent(dating.now).next().is_some();
        let moves_clock = match dating.look {
            Look::First => false,
            Look::AfterOutage { .. } => !is_a_flip && !milestone.overtaken,
            Look::Watching => !is_a_flip,
        };
        let at = match self.reached.get(&milestone.track) {
            // An operator may be named again much later, as a victim, so its second finish keeps its own time.
            Some(first) if milestone.track.operator().is_some() => first.at.max(dating.plausible(milestone.at)),
            _ if moves_clock => dating.date(milestone.at),
            _ => dating.plausible(milestone.at),
        };
        self.reached.insert(milestone.track, Reached { step: milestone.step, at, moves_clock });
    }

    fn has_just_joined(&self, dating: Dating) -> bool {
        let (Some(joined), Some(started)) = (self.first_seen_at, dating.started) else { return false };
        joined.duration_since(started) >= JOINED_LATE_AFTER && dating.now.duration_since(joined) < FLIPPING_IF_WITHIN
    }

    /// What looked like `operator` finishing, and the next level's turn, was one flip of many.
    fn retract(&mut self, operator: &str) {
        for (track, reached) in &mut self.reached {
            if *track == Track::Turn || track.operator() == Some(operator) {
                reached.moves_clock = false;
            }
        }
    }

    fn observe_faults(&mut self, facts: &Facts, dating: Dating) {
        for operator in facts.operators.counted() {
            if operator.object.is_unhealthy() || self.faults.contains_key(operator.name()) {
                self.faults.entry(operator.name().to_owned()).or_default().observe(operator.object.faults(), dating);
            }
        }
        // Each retry resets this condition's time, so it cannot show that the failure lasted through an outage.
        let look = if dating.is_first() { Look::First } else { Look::Watching };
        self.version_failure.observe(manifest_failure(facts), Dating { look, ..dating });
    }

    /// The time of first sight, if progress was found then that nothing dates.
    pub fn undated_until(&self) -> Option<Timestamp> {
        if self.has_undated_past || self.rollouts.has_undated_past { self.first_seen_at } else { None }
    }

    pub fn has_reached(&self, track: &Track) -> bool {
        self.reached.contains_key(track)
    }

    pub fn time_of(&self, track: &Track) -> Option<Timestamp> {
        self.reached.get(track)?.at
    }

    pub fn step_of(&self, track: &Track) -> Option<u32> {
        Some(self.reached.get(track)?.step)
    }

    /// The operator's latest fault, which may have cleared.
    pub fn fault(&self, operator: &str) -> Option<&Fault> {
        self.faults.get(operator)?.latest()
    }
}

fn estimate(milestones: &[Milestone], dating: Dating) -> Option<Timestamp> {
    let candidates = milestones.iter().filter(|milestone| !milestone.overtaken);
    let latest = candidates.filter_map(|milestone| dating.plausible(milestone.at)).max();
    latest.max(dating.start())
}

fn manifest_failure(facts: &Facts) -> Option<&Condition> {
    let failing = facts.upgrade.conditions().when_true(Type::Failing)?;
    let is_refusal = facts.request.as_ref().is_some_and(|request| request.refusal.as_ref() == Some(failing));
    let is_own = failing.reason.starts_with("UpdatePayload")
        || failing.reason.starts_with("Workload")
        || (failing.reason.is_empty() && !mentions::stuck_workloads(&failing.message).is_empty())
        || (matches!(failing.reason.as_str(), "MultipleErrors" | "")
            && ["Could not update ", "* deployment "].iter().any(|words| failing.message.contains(words)));
    (is_own && !is_refusal).then_some(failing)
}
