//! How far one node has ever come in this rollout.

use crate::model::pools;
use crate::model::report::Step;
use crate::resource::Node;
use crate::resource::condition::Type;
use jiff::Timestamp;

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
pub(super) struct NodeMemory {
    milestone: Milestone,
    /// While it is in flight: what it is doing, and since when.
    pub step: Option<(Step, Option<Timestamp>)>,
    /// The configuration that it was last picked for.
    picked_for: Option<String>,
}

impl NodeMemory {
    pub fn new(node: &Node, finished: bool) -> Self {
        let milestone = milestone(node, finished, None);
        let step = node.is_picked().then(|| pools::step(node, milestone == Milestone::Returned));
        Self { milestone, step, picked_for: picked_for(node) }
    }

    pub fn has_gone_down(&self) -> bool {
        self.milestone >= Milestone::Down
    }

    pub fn requeue(&mut self) {
        if self.milestone == Milestone::Finished {
            (self.milestone, self.picked_for) = (Milestone::Queued, None);
        }
    }

    /// Returns whether the node has made progress.
    pub fn observe(&mut self, node: &Node, finished: bool, now: Timestamp) -> bool {
        let reached = milestone(node, finished, Some(self.milestone));
        // The pool's target moved while the node was in flight: it has finished one round, and has another to go.
        let goes_again = reached == Milestone::Queued
            && self.milestone < Milestone::Finished
            && self.picked_for.take_if(|configuration| node.is_done_on(configuration)).is_some();
        // A node that joins on the new configuration has not been updated.
        let joined = self.milestone == Milestone::New && reached == Milestone::Finished;
        let advanced = reached > self.milestone && reached > Milestone::Queued && !joined;

        self.milestone = if goes_again { reached } else { self.milestone.max(reached) };
        self.picked_for = picked_for(node).or(self.picked_for.take());
        self.step = node.is_picked().then(|| {
            let (step, since) = pools::step(node, self.milestone >= Milestone::Returned);
            let watched_since = self.step.filter(|(before, _)| *before == step).map_or(Some(now), |(_, since)| since);
            (step, since.or(watched_since))
        });
        advanced || goes_again
    }
}

fn picked_for(node: &Node) -> Option<String> {
    let notes = &node.metadata.annotations;
    (node.is_picked() && notes.desired_config != notes.current_config).then(|| notes.desired_config.clone())
}

fn milestone(node: &Node, finished: bool, before: Option<Milestone>) -> Milestone {
    if finished {
        return Milestone::Finished;
    }
    if !node.is_picked() {
        let is_new = before.is_none_or(|before| before == Milestone::New)
            && (node.metadata.annotations.current_config.is_empty()
                || node.metadata.annotations.state != crate::resource::node::DaemonState::Done);
        return if is_new { Milestone::New } else { Milestone::Queued };
    }
    let notes = &node.metadata.annotations;
    // A joining node is Working on the configuration that it booted with; nobody picked it.
    let joining = notes.current_config == notes.desired_config
        && notes.current_image == notes.desired_image
        && !node.is_cordoned();
    let ready_since_cordon = node
        .status
        .conditions
        .changed(Type::Ready)
        .zip(node.cordoned_at())
        .is_some_and(|(ready, cordon)| ready > cordon);
    match before {
        None | Some(Milestone::New) if joining => Milestone::New,
        _ if node.is_down() => Milestone::Down,
        _ if ready_since_cordon || before >= Some(Milestone::Down) => Milestone::Returned,
        _ => Milestone::Picked,
    }
}
