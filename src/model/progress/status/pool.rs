//! A pool as it is, together with what the journal says of it.

use super::situation::Situation;
use crate::model::platform::milestones::Step;
use crate::model::platform::node_pools::Standing;
use crate::model::platform::pool::PoolFacts;
use crate::model::progress::journal::pool::PoolRecord;
use crate::resource::condition::Type;
use crate::resource::{Kind, Node};
use jiff::Timestamp;

#[derive(Clone, Copy)]
pub struct Pool<'a> {
    pub facts: &'a PoolFacts,
    pub record: &'a PoolRecord,
}

impl<'a> Pool<'a> {
    pub fn all(situation: &Situation<'a>) -> impl Iterator<Item = Self> + Clone + use<'a> {
        let records = &situation.journal.pools;
        situation.facts.counts.iter().filter_map(|(name, facts)| Some(Self { facts, record: records.get(name)? }))
    }

    pub fn named(situation: &Situation<'a>, name: &str) -> Option<Self> {
        Some(Self { facts: situation.facts.pool(name)?, record: situation.journal.pools.get(name)? })
    }

    /// Whether the pools have been seen in this upgrade, and by this process.
    pub fn are_known(situation: &Situation) -> bool {
        let facts = situation.facts;
        situation.journal.has_seen_pools() && (!facts.pools.is_empty() || facts.visibility.unseen(Kind::Pool).is_none())
    }

    pub fn name(self) -> &'a str {
        self.facts.name()
    }

    pub fn is_control_plane(self) -> bool {
        self.facts.object.is_control_plane()
    }

    /// Since when it has been paused with no node in flight. A paused master pool is a fault instead.
    pub fn set_aside_since(self) -> Option<Timestamp> {
        let pause = self.record.pauses.last()?;
        (pause.until.is_none() && !self.is_control_plane()).then_some(pause.since)
    }

    /// The release that its nodes are left on, while it is paused or trails its hosted control plane.
    pub fn held_on(self, situation: &Situation) -> Option<String> {
        let is_held = self.record.paused || self.facts.node_pool == Some(Standing::Trails);
        let release = || self.facts.release(situation.facts.nodes.census(self.name()), &situation.facts.upgrade);
        if is_held && self.facts.total > 0 { release() } else { None }
    }

    /// The nodes that have taken this upgrade.
    pub fn updated(self) -> u32 {
        if self.record.rendered { self.facts.on_target } else { 0 }
    }

    /// A node that has reached its reboot counts as half.
    pub fn share_done(self) -> f64 {
        if !self.record.pending && self.facts.node_pool.is_none() {
            return 1.0;
        }
        let rebooted = if self.record.rendered { self.record.rebooted } else { 0 };
        ((f64::from(self.updated()) + f64::from(rebooted) / 2.0) / f64::from(self.facts.total.max(1))).min(1.0)
    }

    /// The latest that its last progress can have been.
    pub fn last_moved(self) -> Option<Timestamp> {
        self.record.progress().map(|progress| progress.latest)
    }

    /// Its Degraded nodes that have not moved on since. One that has, and is Degraded long after its reboot, has failed again.
    pub fn failed_nodes(self, situation: &Situation<'a>) -> impl Iterator<Item = &'a Node> + use<'a> {
        let situation = situation.as_last_seen(&[Kind::Node]);
        let degraded = situation.facts.nodes.census(self.name()).degraded.values().map(AsRef::<Node>::as_ref);
        degraded.filter(move |node| match situation.journal.nodes.trip(&node.metadata.name) {
            Some(trip) if trip.has_left_failure_behind() => {
                let back_since = trip.progress.map(|progress| progress.latest);
                trip.step == Step::CameBack && situation.has_lasted(back_since, situation.thresholds.failing_after)
            }
            _ => true,
        })
    }

    /// Its conditions say Degraded only for a node that has moved on since, or that no longer says so itself.
    pub fn is_only_recovering(self, situation: &Situation<'a>) -> bool {
        let blames_nodes = self.facts.object.fault().is_none_or(|fault| fault.r#type == Type::NodeDegraded);
        let has_recovered = self.record.mended.is_some() || self.facts.degraded > 0;
        self.facts.by_nodes && blames_nodes && has_recovered && self.failed_nodes(situation).next().is_none()
    }

    /// Where some nodes have failed or are stuck, the others in flight are only taking their usual time.
    pub fn may_wait_for(self, situation: &Situation<'a>, node: &str) -> bool {
        let failed = self.failed_nodes(situation).map(|node| node.metadata.name.as_str());
        let mut culprits = failed.chain(self.stuck_nodes(situation).map(|(name, _)| name)).peekable();
        culprits.peek().is_none() || culprits.any(|culprit| culprit == node)
    }

    /// Its nodes in flight that have gone a whole stall limit without a step, each with when that ran out.
    pub fn stuck_nodes(self, situation: &Situation<'a>) -> impl Iterator<Item = (&'a str, Timestamp)> + use<'a> {
        let situation = situation.as_last_seen(&[Kind::Node]);
        let limit = situation.thresholds.stall.of_pool(self.name());
        situation.facts.nodes.census(self.name()).picked.keys().filter_map(move |name| {
            let moved = situation.journal.nodes.trip(name)?.progress?.latest;
            let due = moved.checked_add(limit).ok()?;
            (due <= situation.now).then_some((name.as_str(), due))
        })
    }
}
