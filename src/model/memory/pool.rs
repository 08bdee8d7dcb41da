//! One pool's clock.

use super::node::NodeMemory;
use crate::model::first_sight;
use crate::model::pools::Rollout;
use crate::model::reading::Reading;
use crate::model::report::Step;
use crate::resource::Node;
use jiff::Timestamp;
use std::collections::HashMap;

#[derive(Clone, Debug, Default)]
pub struct PoolMemory {
    estimate: Option<Timestamp>,
    watched: Option<Timestamp>,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    /// Seen with every node updated: any later rollout is a configuration change.
    pub left: bool,
    paused: bool,
    most_updated: u32,
    target: Option<String>,
    nodes: HashMap<String, NodeMemory>,
}

impl PoolMemory {
    pub(super) fn new(reading: &Reading, rollout: &Rollout) -> Self {
        let started_at = if rollout.pending { first_sight::rollout_start(reading, rollout) } else { None };
        let estimate = first_sight::pool(reading, rollout);
        Self {
            estimate,
            started_at: started_at.or(reading.operators.machine_config.began_at),
            finished_at: estimate.filter(|_| !rollout.pending),
            paused: rollout.pool.spec.paused,
            most_updated: rollout.updated,
            ..Self::default()
        }
    }

    pub fn last_progress(&self) -> Option<Timestamp> {
        self.estimate.max(self.watched)
    }

    pub fn step(&self, node: &Node) -> Option<(Step, Option<Timestamp>)> {
        self.nodes.get(&node.metadata.name)?.step
    }

    pub fn has_gone_down(&self, node: &Node) -> bool {
        self.nodes.get(&node.metadata.name).is_some_and(NodeMemory::has_gone_down)
    }

    pub(super) fn observe(&mut self, reading: &Reading, rollout: &Rollout) {
        if self.left {
            return;
        }
        let now = Some(reading.now);
        if std::mem::replace(&mut self.paused, rollout.pool.spec.paused) && !self.paused {
            self.watched = now;
        }
        if rollout.by_nodes || !reading.snapshot.origin.is_continuous() {
            self.observe_nodes(reading, rollout);
        } else if rollout.updated > self.most_updated {
            self.watched = now;
        }
        self.most_updated = self.most_updated.max(rollout.updated);

        self.finished_at = if rollout.pending { None } else { self.finished_at.or(now) };
        if reading.operators.machine_config.finished && rollout.total > 0 && rollout.updated == rollout.total {
            (self.left, self.nodes) = (true, HashMap::new());
        }
    }

    fn observe_nodes(&mut self, reading: &Reading, rollout: &Rollout) {
        let target = rollout.pool.target();
        if self.nodes.is_empty() && rollout.by_nodes {
            self.estimate = first_sight::pool(reading, rollout);
        }
        if self.target.as_deref() != target {
            self.target = target.map(str::to_owned);
            // A new configuration sends finished nodes round again, and the count back to zero.
            self.most_updated = rollout.updated;
            self.nodes.values_mut().for_each(NodeMemory::requeue);
        }

        for node in &rollout.nodes {
            let finished = rollout.updated > 0 && target.is_some_and(|target| node.is_done_on(target));
            if let Some(known) = self.nodes.get_mut(&node.metadata.name) {
                if known.observe(node, finished, reading.now) {
                    self.watched = Some(reading.now);
                }
            } else {
                self.nodes.insert(node.metadata.name.clone(), NodeMemory::new(node, finished));
                self.estimate = self.estimate.max(first_sight::node(reading, rollout, node, finished));
            }
        }
        if self.nodes.len() > rollout.nodes.len() {
            self.nodes.retain(|name, _| reading.snapshot.nodes.contains_key(name));
        }
    }
}
