//! One node's trips. A trip takes it from one rendered configuration to another, and has its own milestones.

use super::dating::{Dating, Look};
use crate::model::facts::node::{self, NodeMilestone, Step};
use crate::resource::Node;
use crate::resource::condition::Type;
use jiff::Timestamp;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Bounds the memory of a watcher that runs for years. Two configurations that take turns repeat within this many.
const TRIPS_KEPT: usize = 8;

/// Stands for a configuration and its image, whose names would be most of a record.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Fingerprint(u64);

impl Fingerprint {
    fn of(configuration: &str, image: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        (configuration, image).hash(&mut hasher);
        Self(hasher.finish())
    }
}

#[derive(Clone, Copy, Debug)]
struct Trip {
    from: Fingerprint,
    to: Fingerprint,
    furthest: NodeMilestone,
}

#[derive(Clone, Copy, Debug)]
pub struct InFlight {
    pub step: Step,
    pub since: Option<Timestamp>,
}

#[derive(Clone, Debug, Default)]
pub struct NodeRecord {
    /// The configuration that it was last at rest on.
    origin: Option<Fingerprint>,
    trips: Vec<Trip>,
    pub in_flight: Option<InFlight>,
    /// When it was seen to become unavailable without being picked.
    pub out_since: Option<Timestamp>,
    is_out: bool,
    ready_changed: Option<Timestamp>,
}

impl NodeRecord {
    /// Returns the milestone that the node has reached for the first time, if any.
    pub(super) fn observe(&mut self, node: &Node, dating: Dating) -> Option<NodeMilestone> {
        let annotations = &node.metadata.annotations;
        let current = Fingerprint::of(&annotations.current_config, &annotations.current_image);
        let desired = Fingerprint::of(&annotations.desired_config, &annotations.desired_image);
        // A node can finish one trip and begin the next between two looks.
        let is_setting_out = node.is_picked() && current != desired;
        if (self.origin.is_none() || is_setting_out) && !annotations.current_config.is_empty() {
            self.origin = Some(current);
        }

        let to = if node.is_picked() { desired } else { current };
        let known = self.trips.iter().position(|trip| Some(trip.from) == self.origin && trip.to == to);
        let furthest = known.map(|index| self.trips[index].furthest);
        let ready_changed = node.status.conditions.changed(Type::Ready);
        let flipped_unseen = dating.look != Look::Watching && furthest.is_some() && ready_changed != self.ready_changed;
        let went_down = flipped_unseen || matches!(furthest, Some(NodeMilestone::WentDown | NodeMilestone::CameBack));
        self.ready_changed = ready_changed;
        let shown = NodeMilestone::of(node).map(|shown| corrected(shown, went_down, node, dating.look));
        self.observe_step(node, shown, dating);

        let (from, shown) = self.origin.zip(shown)?;
        if shown == NodeMilestone::Done {
            self.origin = Some(current);
        }
        // A node that joins, or whose daemon restarts, is Working without going anywhere.
        if from == to || furthest >= Some(shown) {
            return None;
        }
        match known {
            Some(index) => self.trips[index].furthest = shown,
            None => self.begin(Trip { from, to, furthest: shown }),
        }
        Some(shown)
    }

    fn begin(&mut self, trip: Trip) {
        if self.trips.len() == TRIPS_KEPT {
            self.trips.remove(0);
        }
        self.trips.reserve_exact(1);
        self.trips.push(trip);
    }

    fn observe_step(&mut self, node: &Node, shown: Option<NodeMilestone>, dating: Dating) {
        let is_out = !node.is_picked() && node.unavailability().is_some();
        if is_out != self.is_out {
            (self.is_out, self.out_since) = (is_out, if is_out { dating.date(None) } else { None });
        }

        let before = self.in_flight.take();
        if node.is_picked() {
            let (step, own) = node::step(node, shown == Some(NodeMilestone::CameBack));
            let watched = match before {
                Some(before) if before.step == step => before.since,
                _ => dating.date(None),
            };
            self.in_flight = Some(InFlight { step, since: own.or(watched) });
        }
    }

    /// A new upgrade may repeat the trips of an earlier one, as the second try after a rollback does.
    pub(super) fn forget_finished_trips(&mut self) {
        self.trips.retain(|trip| trip.furthest != NodeMilestone::Done);
    }
}

/// Whether a node has come back is known better from having seen it go down than from its times.
fn corrected(shown: NodeMilestone, went_down: bool, node: &Node, look: Look) -> NodeMilestone {
    match shown {
        NodeMilestone::Picked | NodeMilestone::Drained if went_down && !node.awaits_drain() => NodeMilestone::CameBack,
        // It was NotReady for a moment during its drain.
        NodeMilestone::CameBack if !went_down && look == Look::Watching && node.is_drained() => NodeMilestone::Drained,
        _ => shown,
    }
}
