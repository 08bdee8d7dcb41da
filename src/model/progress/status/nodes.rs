//! Where each node stands with the release that the answers are about.

use super::phase::Phase;
use super::pool::Pool;
use super::situation::Situation;
use crate::model::progress::journal::node::{Evictions, Trip};
use crate::model::view::node::{Activity, NodeView};
use crate::model::words::{public_enum, whole_seconds};
use jiff::{SignedDuration, Timestamp};

/// A node that is joining, leaving or just back is unavailable for less than this.
pub const COMES_OR_GOES_WITHIN: SignedDuration = SignedDuration::from_mins(10);

public_enum!(
    /// The most urgent first.
    NodeState {
        Degraded = "degraded",
        Updating = "updating",
        Outdated = "outdated",
        /// Outdated, in a paused pool.
        Paused = "paused",
        Updated = "updated",
        /// No pool manages it, it is joining, or the input does not say.
        Unknown = "unknown",
    }
);

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct NodeInFlight {
    pub name: String,
    pub step: Activity,
    #[serde(serialize_with = "whole_seconds")]
    pub since: Option<Timestamp>,
    pub degraded: bool,
    pub drain: Option<DrainProgress>,
}

/// Of a drain that has been seen to move. Pods that left before they were first listed are not counted.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct DrainProgress {
    pub pods: u32,
    pub evicted: u32,
}

impl DrainProgress {
    pub fn of(trip: &Trip) -> Option<Self> {
        let Evictions { at_first, fewest } = trip.evictions?;
        (trip.activity == Activity::Draining && fewest < at_first)
            .then(|| Self { pods: at_first, evicted: at_first - fewest })
    }
}

impl NodeState {
    pub fn of(situation: &Situation, phase: Option<Phase>, node: &NodeView) -> Self {
        let pool = &node.pool;
        let configuration = node.configuration.as_str();
        let has_release = phase != Some(Phase::Requested) && situation.journal.pools.has_release(node, situation.view);
        match Pool::named(situation, pool) {
            _ if node.is_degraded() => Self::Degraded,
            _ if node.is_picked() => Self::Updating,
            _ if configuration.is_empty() => Self::Unknown,
            None => Self::Unknown,
            Some(_) if has_release => Self::Updated,
            Some(pool) if pool.record.is_paused() => Self::Paused,
            Some(_) => Self::Outdated,
        }
    }
}

/// The Degraded ones first, and then the longest in flight. There are none while the pool's counts are newer.
pub fn in_flight(situation: &Situation, pool: Pool) -> Vec<NodeInFlight> {
    if !pool.record.is_rolling() || situation.view.visibility.only_nodes_are_stale {
        return Vec::new();
    }
    let nodes = situation.view.nodes.census(pool.name()).picked.iter().filter_map(|(name, node)| {
        let trip = situation.journal.nodes.trip(name)?;
        let since = situation.past(trip.activity_since);
        Some(NodeInFlight {
            name: name.clone(),
            step: trip.activity,
            since,
            degraded: node.is_degraded(),
            drain: DrainProgress::of(trip),
        })
    });
    let mut nodes: Vec<_> = nodes.collect();
    nodes.sort_by_key(|node| (!node.degraded, node.since));
    nodes
}
