//! When the nodes of each pool last made progress.

use super::dating::{Dating, Look};
use super::node::NodeRecord;
use super::pool::{PoolRecord, Rollout};
use super::pools::Pools;
use crate::model::facts::Facts;
use crate::model::facts::membership::Member;
use crate::model::facts::node::NodeMilestone;
use crate::resource::condition::Type;
use crate::resource::{Node, Pool, non_empty};
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, Default)]
pub struct NodeProgress {
    pub last: Option<Timestamp>,
    /// The time of first sight, if a milestone that was found then has no time: it may have been reached just before.
    pub undated_until: Option<Timestamp>,
}

impl NodeProgress {
    pub fn merge(self, other: Self) -> Self {
        Self { last: self.last.max(other.last), undated_until: self.undated_until.max(other.undated_until) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Nodes {
    records: BTreeMap<String, NodeRecord>,
    /// By pool.
    progress: BTreeMap<String, NodeProgress>,
}

impl Nodes {
    pub fn get(&self, name: &str) -> Option<&NodeRecord> {
        self.records.get(name)
    }

    pub fn progress(&self, pool: &str) -> NodeProgress {
        self.progress.get(pool).copied().unwrap_or_default()
    }

    pub(super) fn begin_upgrade(&mut self) {
        self.progress.clear();
        self.records.values_mut().for_each(NodeRecord::forget_finished_trips);
    }

    pub(super) fn observe(&mut self, names: &[String], facts: &Facts, dating: Dating) {
        for name in names {
            match facts.nodes.get(name) {
                Some(member) => self.observe_one(member, &BTreeSet::new(), dating),
                None => _ = self.records.remove(name),
            }
        }
    }

    pub(super) fn observe_all(&mut self, facts: &Facts, pools: &Pools, dating: Dating) {
        self.records.retain(|name, _| facts.nodes.get(name).is_some());
        let busy = if dating.look == Look::Watching { BTreeSet::new() } else { busy_pools(facts, pools) };
        for member in facts.nodes.iter() {
            self.observe_one(member, &busy, dating);
        }
    }

    fn observe_one(&mut self, Member { node, pool }: &Member, busy: &BTreeSet<&str>, dating: Dating) {
        let record = self.records.entry(node.metadata.name.clone()).or_default();
        let Some(milestone) = record.observe(node, dating) else { return };
        if dating.is_first() || (milestone == NodeMilestone::Done && busy.contains(pool.as_str())) {
            return;
        }
        let progress = self.progress.entry(pool.clone()).or_default();
        progress.last = progress.last.max(dating.date(milestone.time(node)));
    }

    /// Dates the progress that nobody watched, from the nodes' own times.
    pub(super) fn estimate(&mut self, facts: &Facts, pools: &Pools, rollout: Rollout, dating: Dating) {
        let busy = busy_pools(facts, pools);
        for Member { node, pool } in facts.nodes.iter() {
            let Some(milestone) = NodeMilestone::of(node) else { continue };
            let record = pools.get(pool);
            let is_updated = record.is_some_and(|pool| pool.rendered && has_moved(node, &pool.facts.object));
            if milestone == NodeMilestone::Done && (!is_updated || busy.contains(pool.as_str())) {
                continue;
            }
            // A node that joined during the rollout went Ready for another reason.
            let rollout_began = rollout.began_at.or(record.and_then(unfinished_since).max(dating.started));
            let joined =
                node.metadata.creation_timestamp.zip(rollout_began).is_some_and(|(created, began)| created > began);
            let is_moving = node.metadata.annotations.current_config != node.metadata.annotations.desired_config;
            if joined && !is_moving {
                continue;
            }

            let progress = self.progress.entry(pool.clone()).or_default();
            progress.last = progress.last.max(dating.plausible(milestone.not_before(node)));
            // One look cannot wait for the doubt to clear.
            if milestone == NodeMilestone::Drained && !node.is_degraded() && dating.continues {
                progress.undated_until = Some(dating.now);
            }
        }
    }
}

/// It may be on an earlier target of this rollout, if a second configuration has been rendered since.
fn has_moved(node: &Node, pool: &Pool) -> bool {
    let configuration = node.metadata.annotations.current_config.as_str();
    let has_left_origin = non_empty(&pool.status.configuration.name).is_some_and(|origin| origin != configuration);
    pool.target() == Some(configuration) || (pool.is_rolling_out() && has_left_origin)
}

fn unfinished_since(pool: &PoolRecord) -> Option<Timestamp> {
    pool.facts.object.status.conditions.false_since(Type::Updated)
}

/// The pools with as many nodes out as they allow, each of which carries a time. The last of those was picked when the
/// last other node finished, so a later Ready time on a finished node is a blip.
fn busy_pools<'a>(facts: &Facts, pools: &'a Pools) -> BTreeSet<&'a str> {
    let is_busy = |pool: &&PoolRecord| {
        let picked = &facts.nodes.census(pool.name()).picked;
        let carries_time = |node: &Node| node.is_down() || node.cordoned_at().is_some();
        picked.len() >= pool.facts.max_unavailable as usize && picked.values().all(|node| carries_time(node))
    };
    pools.iter().filter(is_busy).map(PoolRecord::name).collect()
}
