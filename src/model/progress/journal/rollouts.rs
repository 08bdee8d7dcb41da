//! Progress within an operator: for each workload that it counts, each new low of pods still to update.
//!
//! A node that joins makes the same sentences, `5 out of 6 updated`, for workloads that are not rolling out. What tells
//! them apart is that a rollout begins near zero.

use super::dating::Dating;
use crate::model::view::ClusterView;
use crate::model::view::levels::is_networking;
use crate::model::view::milestone::{Evidence, Milestone, Step};
use crate::model::view::operator::Rollout;
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeMap;

/// Between two workloads the message has no count for a moment.
const IGNORED_GAP: SignedDuration = SignedDuration::from_mins(2);
/// What the side workloads of an operator can add up to, as a share of its time.
const SIDE_WORKLOADS: f64 = 0.2;
/// The last pods still have to become available.
const ALL_UPDATED: f64 = 0.95;
/// A daemon set replaces a tenth of its pods at a time.
const MOST_STEPS: u32 = 10;

#[derive(Clone, Copy, Debug)]
pub struct Workload {
    pub fewest_remaining: u32,
    /// What the operator's last message counted.
    pub updated: u32,
    /// It was past half when first seen, so it may be only a node that joined.
    pub began_late: bool,
    /// Its first count may have been of an abandoned release, whose rollout goes on until the operator's next turn.
    pub is_inherited: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub workloads: BTreeMap<String, Workload>,
    pub share: f64,
    pub counting_since: Option<Timestamp>,
    pub stopped_counting_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Default)]
pub struct Rollouts {
    pub operators: BTreeMap<String, Counts>,
}

impl Rollouts {
    /// Returns a milestone for each operator whose counts have moved.
    pub(super) fn observe(&mut self, view: &ClusterView, dating: Dating) -> Vec<Milestone> {
        let mut milestones = Vec::new();
        for operator in view.operators.being_updated() {
            let rollouts = &operator.rollouts;
            let own = view.upgrade.since_start(operator.workload_changed);
            let was_at_work =
                view.upgrade.abandoned().next().is_some() && operator.at_work_since(&view.upgrade).is_none();
            let inherits = was_at_work && !self.operators.contains_key(&operator.name);
            let counts = self.operators.entry(operator.name.clone()).or_default();
            let has_moved = counts.observe(rollouts, inherits, dating);
            let counting_since = dating.began(own).or(view.coverage.continues.then_some(dating.now));
            counts.observe_counting(!rollouts.is_empty(), counting_since, dating.now);

            // network and dns may be between two workloads, or at the start of one, hours after they began.

            let is_rolling_out = is_networking(&operator.name) && (operator.names_a_workload || !rollouts.is_empty());
            if has_moved || (dating.is_first() && is_rolling_out) {
                let steps = rollouts.iter().map(steps_taken).max().unwrap_or_default();
                let evidence = own.map_or(Evidence::AfterSteps(steps), Evidence::At);
                milestones.push(Milestone::of_operator(operator.name.as_str(), Step::Counted, evidence));
            }
        }
        milestones
    }

    /// How much of `operator`'s work its counts have shown to be done.
    pub fn share(&self, operator: &str) -> f64 {
        self.operators.get(operator).map_or(0.0, |record| record.share)
    }

    /// Since when `operator`'s message has carried counts, if it does now and they could be seen to move.
    pub fn counting_since(&self, operator: &str) -> Option<Timestamp> {
        self.operators.get(operator).filter(|record| record.stopped_counting_at.is_none())?.counting_since
    }
}

impl Counts {
    /// Returns whether any of `rollouts` has made progress.
    fn observe(&mut self, rollouts: &[Rollout], inherits: bool, dating: Dating) -> bool {
        let most_remaining = rollouts.iter().map(Rollout::remaining).max();
        let mut has_moved = false;
        for rollout in rollouts {
            let is_furthest_behind = Some(rollout.remaining()) == most_remaining;
            let advances = self.advances(rollout, is_furthest_behind, dating);
            let Some(workload) = self.workloads.get_mut(&rollout.workload) else { continue };
            workload.is_inherited |= inherits && rollout.updated > 0;
            if advances && !workload.is_inherited {
                let weight = if rollout.is_main { ALL_UPDATED } else { SIDE_WORKLOADS };
                self.share = self.share.max(weight * rollout.share());
            }
            has_moved |= advances;
        }
        has_moved
    }

    fn advances(&mut self, rollout: &Rollout, is_furthest_behind: bool, dating: Dating) -> bool {
        let is_past_half = rollout.share() > 0.5;
        let remaining = rollout.remaining();
        let begins_again = |known: &Workload| {
            remaining > known.fewest_remaining && !is_past_half && (known.began_late || known.is_inherited)
        };
        let Some(known) = self.workloads.get_mut(&rollout.workload).filter(|known| !begins_again(known)) else {
            let workload = Workload {
                fewest_remaining: remaining,
                updated: rollout.updated,
                began_late: is_past_half,
                is_inherited: false,
            };
            self.workloads.insert(rollout.workload.clone(), workload);
            // If this were a real rollout, the exporter would have seen it start near zero. So it is only a node that
            // joined.
            return if is_past_half { !dating.is_unbroken() && is_furthest_behind } else { rollout.updated > 0 };
        };
        // A node that is deleted takes its old pod along, and nothing was updated.
        let is_new_low = remaining < known.fewest_remaining && rollout.updated > known.updated;
        (known.fewest_remaining, known.updated) = (known.fewest_remaining.min(remaining), rollout.updated);
        is_new_low && (is_furthest_behind || !known.began_late)
    }

    fn observe_counting(&mut self, has_counts: bool, if_new_since: Option<Timestamp>, now: Timestamp) {
        if !has_counts {
            self.stopped_counting_at.get_or_insert(now);
            return;
        }
        let had_stopped =
            self.stopped_counting_at.take().is_some_and(|stopped| now.duration_since(stopped) >= IGNORED_GAP);
        if had_stopped || self.counting_since.is_none() {
            self.counting_since = if_new_since;
        }
    }
}

fn steps_taken(rollout: &Rollout) -> u32 {
    rollout.updated.div_ceil(rollout.total.div_ceil(MOST_STEPS))
}
