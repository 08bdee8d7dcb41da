//! One pool's clock, and how far each of its nodes has ever come.

use crate::model::first_sight;
use crate::model::pools::{self, Rollout};
use crate::model::reading::Reading;
use crate::model::report::Step;
use crate::resource::Node;
use jiff::Timestamp;
use std::collections::HashMap;

/// Reaching each of these for the first time is progress; a node that flaps between them is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Milestone {
    /// Joining, with no configuration yet.
    New,
    Queued,
    Picked,
    Down,
    Returned,
    Finished,
}

#[derive(Clone, Debug)]
struct NodeMemory {
    milestone: Milestone,
    step: Option<(Step, Option<Timestamp>)>,
}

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
        self.nodes.get(&node.metadata.name).is_some_and(|node| node.milestone >= Milestone::Down)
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
            for node in self.nodes.values_mut().filter(|node| node.milestone == Milestone::Finished) {
                node.milestone = Milestone::Queued;
            }
        }

        for node in &rollout.nodes {
            let finished = rollout.updated > 0 && target.is_some_and(|target| node.is_done_on(target));
            let Some(known) = self.nodes.get_mut(&node.metadata.name) else {
                let milestone = milestone(node, finished, None);
                let step = node.is_picked().then(|| pools::step(node, milestone == Milestone::Returned));
                self.nodes.insert(node.metadata.name.clone(), NodeMemory { milestone, step });
                self.estimate = self.estimate.max(first_sight::node(reading, rollout, node, finished));
                continue;
            };
            let reached = milestone(node, finished, Some(known.milestone));
            // A node that joins on the new configuration has not been updated.
            let joined = known.milestone == Milestone::New && reached == Milestone::Finished;
            if reached > known.milestone && reached > Milestone::Queued && !joined {
                self.watched = Some(reading.now);
            }
            known.milestone = known.milestone.max(reached);
            known.step = node.is_picked().then(|| {
                let (step, since) = pools::step(node, known.milestone >= Milestone::Returned);
                let watched_since =
                    known.step.filter(|(before, _)| *before == step).map_or(Some(reading.now), |(_, since)| since);
                (step, since.or(watched_since))
            });
        }
        if self.nodes.len() > rollout.nodes.len() {
            self.nodes.retain(|name, _| reading.snapshot.nodes.contains_key(name));
        }
    }
}

fn milestone(node: &Node, finished: bool, before: Option<Milestone>) -> Milestone {
    if finished {
        return Milestone::Finished;
    }
    if !node.is_picked() {
        let is_new = before.is_none_or(|before| before == Milestone::New)
            && (node.metadata.annotations.current_config.is_empty() || node.metadata.annotations.state != "Done");
        return if is_new { Milestone::New } else { Milestone::Queued };
    }
    let notes = &node.metadata.annotations;
    // A joining node is Working on the configuration that it booted with; nobody picked it.
    let joining = notes.current_config == notes.desired_config
        && notes.current_image == notes.desired_image
        && !node.is_cordoned();
    let ready_since_cordon =
        node.status.conditions.changed("Ready").zip(node.cordoned_at()).is_some_and(|(ready, cordon)| ready > cordon);
    match before {
        None | Some(Milestone::New) if joining => Milestone::New,
        _ if node.is_down() => Milestone::Down,
        _ if ready_since_cordon || before >= Some(Milestone::Down) => Milestone::Returned,
        _ => Milestone::Picked,
    }
}
