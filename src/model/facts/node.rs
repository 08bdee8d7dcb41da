//! Where a node stands on its way from one configuration to the next.

use crate::model::words::public_enum;
use crate::resource::Node;
use crate::resource::condition::Type;
use jiff::Timestamp;

public_enum!(Step { Draining = "draining", Updating = "updating", Rebooting = "rebooting" });

/// In the order in which a node reaches them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NodeMilestone {
    Picked,
    Drained,
    WentDown,
    CameBack,
    Done,
}

impl NodeMilestone {
    /// The furthest milestone that `node` shows. A node that is joining, or failed outside a rollout, shows none.
    pub fn of(node: &Node) -> Option<Self> {
        if !node.is_picked() {
            return node.is_done().then_some(Self::Done);
        }
        let back_since_cordon =
            ready_changed(node).zip(node.cordoned_at()).is_some_and(|(ready, cordon)| ready > cordon);
        Some(if node.awaits_drain() {
            Self::Picked
        } else if node.is_down() {
            Self::WentDown
        } else if back_since_cordon {
            Self::CameBack
        } else if node.is_drained() {
            Self::Drained
        } else {
            Self::Picked
        })
    }

    /// The cluster's own time for this milestone of `node`. A node is done a minute or two after it came back.
    pub fn time(self, node: &Node) -> Option<Timestamp> {
        match self {
            Self::Picked => node.cordoned_at(),
            Self::Drained => None,
            Self::WentDown | Self::CameBack | Self::Done => ready_changed(node),
        }
    }

    /// The latest time at which `node` is known to have moved, be it only towards an earlier milestone.
    pub fn not_before(self, node: &Node) -> Option<Timestamp> {
        match self {
            Self::Done => ready_changed(node),
            // Where no cordon is dated, the end of its trip before this one may be.
            _ if node.awaits_drain() => node.cordoned_at().or(ready_changed(node)),
            _ => node.cordoned_at().max(ready_changed(node)),
        }
    }
}

/// What a picked node is doing, and since when if the node itself can say.
pub fn step(node: &Node, came_back: bool) -> (Step, Option<Timestamp>) {
    let annotations = &node.metadata.annotations;
    // Before 4.11 only the cordon shows a drain.
    let draining_the_old_way = annotations.desired_drain.is_empty()
        && node.is_cordoned()
        && !node.is_down()
        && !came_back
        && annotations.current_config != annotations.desired_config;
    if node.awaits_drain() || draining_the_old_way {
        (Step::Draining, node.cordoned_at())
    } else if node.is_down() {
        (Step::Rebooting, ready_changed(node))
    } else if came_back {
        (Step::Updating, ready_changed(node))
    } else if annotations.post_config_action == "Rebooting" {
        (Step::Rebooting, None)
    } else {
        (Step::Updating, None)
    }
}

fn ready_changed(node: &Node) -> Option<Timestamp> {
    node.status.conditions.changed(Type::Ready)
}
