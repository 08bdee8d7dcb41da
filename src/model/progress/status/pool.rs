//! A pool as it is, together with what the journal says of it.

use super::situation::Situation;
use crate::model::progress::journal::pool::{PoolRecord, PoolStage};
use crate::model::view::milestone::Step;
use crate::model::view::node::{Drain, NodeView};
use crate::model::view::pool::{Lag, PoolView};
use crate::model::view::visibility::Watched;
use crate::version::Minor;
use jiff::Timestamp;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Pool<'a> {
    pub view: &'a PoolView,
    pub record: &'a PoolRecord,
}

impl<'a> Pool<'a> {
    pub fn all(situation: &Situation<'a>) -> impl Iterator<Item = Self> + Clone + use<'a> {
        let records = &situation.journal.pools;
        situation.view.pools.iter().filter_map(|(name, view)| Some(Self { view, record: records.get(name)? }))
    }

    pub fn named(situation: &Situation<'a>, name: &str) -> Option<Self> {
        Some(Self { view: situation.view.pool(name)?, record: situation.journal.pools.get(name)? })
    }

    /// Whether the pools have been seen in this upgrade, and by this process.
    pub fn are_known(situation: &Situation) -> bool {
        let view = situation.view;
        situation.journal.has_seen_pools()
            && (view.has_pools_of_upgrade() || view.visibility.unseen(Watched::Pools).is_none())
    }

    pub fn name(self) -> &'a str {
        &self.view.name
    }

    pub fn is_control_plane(self) -> bool {
        self.view.is_control_plane
    }

    /// Since when it has been paused with no node in flight. A paused master pool is a fault instead.
    pub fn set_aside_since(self) -> Option<Timestamp> {
        let pause = self.record.pauses.periods.last()?;
        (pause.until.is_none() && !self.is_control_plane()).then_some(pause.since)
    }

    /// The release that its nodes are left on, while it is paused or is allowed to trail the control plane.
    pub fn held_on(self, situation: &Situation) -> Option<String> {
        let is_held = self.record.is_paused() || self.view.own_schedule == Some(Lag::Trails);
        let release = || self.view.release(situation.view.nodes.census(self.name()), &situation.view.upgrade);
        if is_held && self.view.total > 0 { release() } else { None }
    }

    /// The release that its nodes are coming from, if they skip one, as they do after a control-plane-only update.
    pub fn coming_from(self, situation: &Situation) -> Option<String> {
        let upgrade = &situation.view.upgrade;
        let from = upgrade.from.as_deref().and_then(Minor::of);
        let skips_one = |release: &String| Minor::of(release).is_some_and(|minor| Some(minor) < from);
        let release = || self.view.release(situation.view.nodes.census(self.name()), upgrade);
        if self.record.is_rolling() { release().filter(skips_one) } else { None }
    }

    /// The nodes that have taken this upgrade.
    pub fn updated(self, situation: &Situation) -> u32 {
        situation.journal.pools.updated_in(self.view, situation.view)
    }

    /// A node in flight counts for the share of its trip that it has behind it.
    pub fn share_done(self) -> f64 {
        match self.record {
            record if record.stage == PoolStage::Done && self.view.own_schedule.is_none() => 1.0,
            record if record.is_rendered() => {
                let done =
                    f64::from(record.updated.max(self.view.on_target)) + f64::from(record.tenths_in_flight) / 10.0;
                (done / f64::from(self.view.total.max(1))).min(1.0)
            }
            _ => 0.0,
        }
    }

    /// The latest that its last progress can have been.
    pub fn last_moved(self) -> Option<Timestamp> {
        self.record.progress().map(|progress| progress.latest)
    }

    /// Its Degraded nodes that have not moved on since. One that has, and is Degraded long after its reboot, has failed again.
    pub fn failed_nodes(self, situation: &Situation<'a>) -> impl Iterator<Item = &'a NodeView> + use<'a> {
        let situation = situation.as_last_seen(&[Watched::Nodes]);
        let limit = situation.thresholds.stall.of_pool(self.name());
        let degraded = situation.view.nodes.census(self.name()).degraded.values().map(Arc::as_ref);
        degraded.filter(move |node| match situation.journal.nodes.trip(&node.name) {
            Some(trip) if trip.has_left_failure_behind() => {
                let back_since = trip.progress.map(|progress| progress.latest);
                trip.step == Step::CameBack && situation.has_lasted(back_since, situation.thresholds.failing_after)
            }
            // A node turns Degraded after an hour of draining, however well the drain is going.
            Some(trip) if node.has_slow_drain() => !situation.is_younger(trip.drain_moved_at, limit),
            _ => true,
        })
    }

    /// Its conditions say Degraded only for a node that has moved on since, or that no longer says so itself.
    pub fn is_only_recovering(self, situation: &Situation<'a>) -> bool {
        let blames_nodes = self.view.fault.is_none() || self.view.blames_nodes;
        let has_recovered = self.record.clock.mended.is_some() || self.view.degraded > 0;
        self.view.by_nodes && blames_nodes && has_recovered && self.failed_nodes(situation).next().is_none()
    }

    /// The nodes that have failed or are stuck. While there are any, the others in flight are only taking their usual time.
    pub fn culprits(self, situation: &Situation<'a>) -> BTreeSet<&'a str> {
        let failed = self.failed_nodes(situation).map(|node| node.name.as_str());
        failed.chain(self.stuck_nodes(situation).map(|(name, _)| name)).collect()
    }

    /// Its nodes in flight that have gone a whole stall limit without a step, each with when that ran out.
    pub fn stuck_nodes(self, situation: &Situation<'a>) -> impl Iterator<Item = (&'a str, Timestamp)> + use<'a> {
        let situation = situation.as_last_seen(&[Watched::Nodes]);
        let limit = situation.thresholds.stall.of_pool(self.name());
        situation.view.nodes.census(self.name()).picked.iter().filter_map(move |(name, node)| {
            let trip = situation.journal.nodes.trip(name)?;
            let mut moved = trip.progress?.latest;
            // A node finishes soon after its reboot. One that came back long ago and is still only cordoned did not
            // reboot. It was just briefly NotReady, which is no progress.
            let had_a_blip =
                trip.step == Step::CameBack && situation.has_lasted(Some(moved), situation.thresholds.failing_after);
            if had_a_blip && node.drain() == Drain::Presumed {
                moved = trip.began_at.unwrap_or(moved);
            }
            let due = moved.checked_add(limit).ok()?;
            (due <= situation.now).then_some((name.as_str(), due))
        })
    }
}
