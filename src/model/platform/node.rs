//! Where a node stands on its *trip*: its way from one configuration to the next.

use super::milestones::{Evidence, Step};
use crate::model::words::public_enum;
use crate::resource::Node;
use crate::resource::condition::Type;
use jiff::Timestamp;

public_enum!(Activity { Draining = "draining", Updating = "updating", Rebooting = "rebooting" });

/// The furthest step that a picked node shows.
pub fn step(node: &Node) -> Step {
    let back_since_cordon = ready_changed(node).zip(node.cordoned_at()).is_some_and(|(ready, cordon)| ready > cordon);
    if node.awaits_drain() {
        Step::Picked
    } else if node.is_down() {
        Step::WentDown
    } else if back_since_cordon {
        Step::CameBack
    } else if node.is_drained() {
        Step::Drained
    } else {
        Step::Picked
    }
}

pub fn evidence(node: &Node, step: Step) -> Evidence {
    match (step, node.cordoned_at()) {
        (Step::Picked, Some(cordoned)) => Evidence::At(cordoned),
        // Nothing dates the end of a drain, but an update that fails does so at once.
        (Step::Drained, _) if node.is_degraded() && !has_failed_drain(node) => Evidence::Prompt,
        (Step::Drained, _) => Evidence::AfterSteps(1),
        // A node finishes a minute or two after it is Ready. If it must go round again, it is picked then.
        _ => Evidence::condition(ready_changed(node)),
    }
}

pub fn has_failed_drain(node: &Node) -> bool {
    node.metadata.annotations.reason.contains("failed to drain")
}

/// What a picked node is doing, and since when if the node itself can say.
pub fn activity(node: &Node, step: Step) -> (Activity, Option<Timestamp>) {
    let annotations = &node.metadata.annotations;
    // Before 4.11 only the cordon shows a drain.
    let draining_the_old_way = annotations.desired_drain.is_empty()
        && node.is_cordoned()
        && step == Step::Picked
        && annotations.current_config != annotations.desired_config;
    if node.awaits_drain() || draining_the_old_way {
        (Activity::Draining, node.cordoned_at())
    } else if node.is_down() {
        (Activity::Rebooting, ready_changed(node))
    } else if step == Step::CameBack {
        (Activity::Updating, ready_changed(node))
    } else if annotations.post_config_action == "Rebooting" {
        (Activity::Rebooting, None)
    } else {
        (Activity::Updating, None)
    }
}

pub fn ready_changed(node: &Node) -> Option<Timestamp> {
    node.status.conditions.changed(Type::Ready)
}
