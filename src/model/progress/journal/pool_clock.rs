//! What moves one pool's clock. Every rule here keeps progress finite: nothing that can repeat for ever counts for ever.

use super::dating::Dating;
use super::when::When;
use crate::model::view::milestone::{Evidence, Milestone, Step};
use crate::model::view::pool::PoolView;
use jiff::Timestamp;
use std::collections::BTreeMap;

/// Two controllers that fight over a configuration send the same nodes round for ever.
pub(super) const MOST_ROUNDS: u8 = 3;

#[derive(Clone, Debug, Default)]
pub struct PoolClock {
    /// The last milestone of the pool or of one of its nodes.
    pub by_steps: Option<When>,
    /// The same by the pool's own counts, while its nodes are out of sight.
    pub by_counts: Option<When>,
    /// When a node was last seen to be picked after the pool had been still, for the upgrade or for any other change.
    pub set_out_at: Option<Timestamp>,
    /// The last milestone of a node that had failed.
    pub mended: Option<When>,
    /// How often each step has counted since a node last finished.
    pub steps_since_finish: BTreeMap<Step, usize>,
    /// How often the pool has begun to roll, or been given a new target while it did.
    pub rounds: u8,
    pub fewest_behind: Option<u32>,
    /// How many nodes were on the target at that low.
    pub on_target_then: u32,
}

impl PoolClock {
    pub fn progress(&self) -> Option<When> {
        When::last_of([self.by_steps, self.by_counts])
    }

    pub(super) fn advance(&mut self, when: Option<When>) {
        self.by_steps = When::last_of([self.by_steps, when]);
    }

    /// Dates a milestone of the pool itself.
    pub(super) fn date(&self, pool: &PoolView, step: Step, evidence: Evidence, dating: Dating) -> Option<When> {
        dating.date(&[Milestone::of_pool(&pool.name, step, evidence)], self.by_steps)[0]
    }

    pub(super) fn note_pick(&mut self, dating: Dating) {
        let is_still = |moved: When| dating.now.duration_since(moved.latest) >= dating.thresholds.failing_after;
        if dating.is_unbroken() && self.by_steps.is_none_or(is_still) {
            self.set_out_at = Some(dating.now);
        }
    }

    /// Between two finishes each step counts `at_once` times, so nodes that are replaced for ever make no progress.
    pub(super) fn admits(&mut self, step: Step, at_once: usize) -> bool {
        if step == Step::Finished {
            self.steps_since_finish.clear();
            return true;
        }
        let has_room = self.has_room_for(step, at_once);
        if has_room {
            *self.steps_since_finish.entry(step).or_default() += 1;
        }
        has_room
    }

    /// Whether `step` may still count as progress. A node that was seen at a later step has taken this one too.
    pub(super) fn has_room_for(&self, step: Step, at_once: usize) -> bool {
        self.steps_since_finish.range(step..).all(|(_, times)| *times < at_once)
    }

    /// Returns whether the round counts.
    pub(super) fn begin_round(&mut self) -> bool {
        self.rounds = self.rounds.saturating_add(1);
        let counts = self.rounds <= MOST_ROUNDS;
        if counts {
            self.fewest_behind = None;
        }
        counts
    }

    /// While no node is seen in flight, a new low in the nodes that are behind is progress: they may be being replaced.
    /// A pool with its own schedule drains some nodes while it replaces others.
    pub(super) fn observe_low(&mut self, pool: &PoolView, is_pending: bool, in_flight: bool, dating: Dating) {
        // An autoscaler that only removes an outdated node has updated nothing.
        let is_new_low =
            self.fewest_behind.is_some_and(|fewest| pool.behind < fewest) && pool.on_target > self.on_target_then;
        self.on_target_then = self.on_target_then.min(pool.on_target);
        let has_other_progress = self.by_steps.is_some_and(|last| Some(last.latest) >= dating.unseen().earliest);
        let waves = pool.on_target.div_ceil(pool.max_unavailable);
        let when = || self.date(pool, Step::Counted, Evidence::AfterSteps(waves), dating);
        if !pool.by_nodes && (is_new_low || (dating.is_first() && waves > 0 && is_pending)) {
            self.by_counts = When::last_of([self.by_counts, when()]);
        } else if is_new_low && (!in_flight || pool.own_schedule.is_some()) && !has_other_progress {
            self.advance(when());
        }
        if is_new_low || self.fewest_behind.is_none() {
            (self.fewest_behind, self.on_target_then) = (Some(pool.behind), pool.on_target);
        }
    }
}
