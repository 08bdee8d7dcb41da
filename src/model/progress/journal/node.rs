//! One node's part of the journal: the trip that it is on, and how many it has finished.

use super::dating::Dating;
use super::when::When;
use crate::model::view::milestone::Step;
use crate::model::view::node::{Activity, Drain, NodeView};
use jiff::Timestamp;

#[derive(Clone, Debug, Default)]
pub struct NodeRecord {
    /// A checksum of the configuration that the node had when it was last seen Done.
    pub origin: Option<u32>,
    /// How many times the node has finished an update during this upgrade.
    pub finished_trips: u8,
    pub trip: Option<Box<Trip>>,
    /// When it was seen to become unavailable without being picked.
    pub out_since: Option<Timestamp>,
    pub is_out: bool,
}

#[derive(Clone, Debug)]
pub struct Trip {
    pub pool: String,
    pub began_at: Option<Timestamp>,
    pub step: Step,
    /// When it reached that step.
    pub progress: Option<When>,
    pub activity: Activity,
    pub activity_since: Option<Timestamp>,
    /// The step at which the node turned Degraded, while it is.
    pub failed_at: Option<Step>,
    pub ready_changed: Option<Timestamp>,
    /// It failed or stalled on the way, so its length says nothing of the pool's pace.
    pub was_held_up: bool,
    /// `None` until the pods of its drain have been listed.
    pub evictions: Option<Evictions>,
    /// When its drain was last seen to move.
    pub drain_moved_at: Option<Timestamp>,
}

/// How far a drain is, by the running pods that it must evict.
#[derive(Clone, Copy, Debug)]
pub struct Evictions {
    /// How many there were when they were first listed.
    pub at_first: u32,
    /// The lowest count since. Only a new low is progress, so pods that come and go cannot hide a stall.
    pub fewest: u32,
}

/// What is new about a node.
#[derive(Default)]
pub(super) struct News {
    pub has_finished: bool,
    /// The trip that ended, if it was seen.
    pub finished_trip: Option<Box<Trip>>,
    /// The steps of its present trip.
    pub steps: Vec<Step>,
    /// It had failed, and has moved on.
    pub is_repaired: bool,
}

impl Trip {
    /// Degraded stays set until the node is Done, also through a reboot that goes well.
    pub fn has_left_failure_behind(&self) -> bool {
        self.failed_at.is_some_and(|failed_at| failed_at < self.step)
    }

    /// Notes that `count` pods are left to evict, and returns whether that is a new low.
    pub(super) fn count_pods(&mut self, count: u32) -> bool {
        let Some(evictions) = &mut self.evictions else {
            self.evictions = (count > 0).then_some(Evictions { at_first: count, fewest: count });
            return false;
        };
        let is_new_low = count < evictions.fewest;
        evictions.fewest = evictions.fewest.min(count);
        is_new_low
    }

    pub(super) fn note_drain_moved(&mut self, when: When) {
        self.drain_moved_at = Some(when.latest);
        self.progress = When::last_of([self.progress, Some(when)]);
    }
}

impl NodeRecord {
    pub(super) fn observe(&mut self, node: &NodeView, dating: Dating) -> News {
        let current = node.fingerprint;
        let is_setting_out = node.flight.is_some_and(|flight| flight.has_destination);
        let had_failed = self.trip.as_ref().is_some_and(|trip| trip.failed_at.is_some());
        self.observe_availability(node, dating);

        let mut news = News::default();
        // A node can finish one trip and begin the next between two looks.
        if (node.is_done || is_setting_out) && !node.configuration.is_empty() {
            news.has_finished = self.origin.is_some_and(|origin| origin != current);
            self.origin = Some(current);
        }
        if news.has_finished {
            news.finished_trip = self.trip.take();
            self.finished_trips = self.finished_trips.saturating_add(1);
        }

        let before = self.trip.take();
        if node.is_picked() {
            let trip = next_trip(before.as_deref(), node, dating);
            // A node that joins, or whose daemon restarts, is Working without going anywhere.
            if *self.origin.get_or_insert(current) != current || is_setting_out {
                news.steps.extend(before.is_none().then_some(Step::Picked));
                news.steps.extend((trip.step > before.map_or(Step::Picked, |before| before.step)).then_some(trip.step));
            }
            self.trip = Some(Box::new(trip));
        }
        news.is_repaired = had_failed && (news.has_finished || !news.steps.is_empty());
        news
    }

    fn observe_availability(&mut self, node: &NodeView, dating: Dating) {
        let is_out = !node.is_picked() && node.unavailability.is_some();
        if is_out != self.is_out {
            self.is_out = is_out;
            self.out_since = if is_out { dating.began(None) } else { None };
        }
    }
}

fn next_trip(before: Option<&Trip>, node: &NodeView, dating: Dating) -> Trip {
    let shown = shown_step(before, node, dating);
    let step = before.map_or(shown, |before| before.step.max(shown));
    let (activity, own_since) = node.activity(shown);
    let seen_since = match before {
        Some(before) if before.activity == activity => before.activity_since,
        _ => dating.began(None),
    };
    let failed_at = match before.and_then(|before| before.failed_at) {
        _ if !node.is_degraded() => None,
        _ if node.has_slow_drain() => Some(Step::Picked),
        // Its drain had failed, and this is another failure.
        Some(Step::Picked) | None if dating.is_unbroken() => Some(step),
        // The node was already Degraded when first seen. If it has rebooted since, it may have got past that failure.
        Some(Step::Picked) | None => Some(step.min(Step::Drained)),
        known => known,
    };
    let limit = dating.thresholds.stall.of_pool(&node.pool);
    let progress = before.and_then(|before| before.progress);
    let has_stalled = progress.is_some_and(|progress| dating.now.duration_since(progress.latest) >= limit);
    Trip {
        pool: node.pool.clone(),
        began_at: before.map_or(dating.began(node.cordoned_at), |before| before.began_at),
        step,
        progress,
        activity,
        activity_since: own_since.or(seen_since),
        failed_at,
        ready_changed: node.ready_changed,
        was_held_up: has_stalled || failed_at.is_some() || before.is_some_and(|before| before.was_held_up),
        evictions: before.and_then(|before| before.evictions),
        drain_moved_at: before.and_then(|before| before.drain_moved_at),
    }
}

/// Whether a node has come back is known better from having seen it go down than from its times.
fn shown_step(before: Option<&Trip>, node: &NodeView, dating: Dating) -> Step {
    let went_down = before.is_some_and(|before| {
        before.step >= Step::WentDown || (!dating.is_unbroken() && before.ready_changed != node.ready_changed)
    });
    match node.step() {
        Step::Picked | Step::Drained if went_down && node.drain() != Drain::Awaited => Step::CameBack,
        // It was NotReady for a moment during its drain.
        Step::CameBack if !went_down && dating.is_unbroken() && node.drain() == Drain::Done => Step::Drained,
        shown => shown,
    }
}
