//! Whether the nodes have finished. A Completed history covers the control plane only, so this needs evidence of its own.

use super::clock::{ClockName, Stalls};
use super::phase::Phase;
use super::pool::Pool;
use super::situation::Situation;
use crate::model::view::Rest;
use crate::model::view::node::NodeView;
use crate::model::view::pool::Lag;
use crate::model::view::upgrade::State;
use crate::model::view::visibility::Watched;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Workers {
    Rolling,
    /// The input has no pools, but its nodes have not all taken the release.
    RollingByNodes,
    /// Only paused pools remain.
    SetAside,
    Finished,
    /// The pools are out of sight, but the nodes themselves show that they have finished.
    FinishedByNodes,
    /// The input is about the control plane only.
    LeftOut,
    Unknown,
}

/// Of a cluster whose control plane is on the target.
pub fn workers(situation: &Situation, stalls: &Stalls) -> Workers {
    let view = situation.view;
    let lacks_a_pool = view.visibility.has_malformed(Watched::Pools);
    if (lacks_a_pool || view.visibility.unseen(Watched::Pools).is_some()) && nodes_show_rest(situation) {
        return Workers::FinishedByNodes;
    }
    let mut pending = Pool::all(situation).filter(|pool| pool.record.is_pending());
    let has_pending = pending.clone().next().is_some();
    if !pending.all(|pool| is_set_aside(situation, pool, stalls)) {
        return Workers::Rolling;
    }
    // A node that cannot be decoded shows only in its pool's own counts.
    let may_lack_a_node = |pool: Pool| !pool.record.is_paused() && pool.view.is_rolling_out();
    if lacks_a_pool || (view.visibility.has_malformed(Watched::Nodes) && Pool::all(situation).any(may_lack_a_node)) {
        return Workers::Unknown;
    }
    if has_pending {
        return Workers::SetAside;
    }
    // The journal is not updated until the operators can be read, but the nodes already show that a rollout is running.
    if view.pools.values().any(|pool| pool.own_schedule == Some(Lag::Moves)) {
        return Workers::Unknown;
    }

    // Only its nodes can tie a rollout that began later, such as a canary pool's, to the upgrade.
    let nodes_are_late =
        view.visibility.unseen(Watched::Nodes).is_some_and(|nodes| nodes.may_return && !nodes.seen_before);
    let may_be_rolling = view.pools_are_shown_by() == Watched::Nodes || view.pools.values().any(|pool| pool.unfinished);
    if !Pool::are_known(situation) || (nodes_are_late && may_be_rolling) {
        return Workers::Unknown;
    }
    match view.rest {
        Rest::Shown => Workers::Finished,
        Rest::NodesTrail => Workers::RollingByNodes,
        Rest::InDoubt => Workers::Unknown,
        Rest::LeftOut => Workers::LeftOut,
    }
}

/// People pause a stalled pool for a moment to give it a push, and its stall must outlast that.
pub fn is_set_aside(situation: &Situation, pool: Pool, stalls: &Stalls) -> bool {
    let Some(since) = pool.set_aside_since() else { return false };
    let is_stalled = stalls.open.iter().any(|(clock, _)| matches!(clock, ClockName::Pool(name) if name == pool.name()));
    !is_stalled || situation.has_lasted(Some(since), situation.thresholds.failing_after)
}

/// A node that is waiting for its turn is Done too, so each must also show no sign of the old release.
fn nodes_show_rest(situation: &Situation) -> bool {
    let view = situation.view;
    let nodes = &view.nodes;
    let lacks_nodes =
        view.visibility.lost_since(&[Watched::Nodes]).is_some() || view.visibility.has_malformed(Watched::Nodes);
    if lacks_nodes || nodes.len() == 0 || nodes.picked().next().is_some() {
        return false;
    }
    let mut by_pool = BTreeMap::new();
    let groups_agree = nodes.groups().filter(|group| !group.configuration.is_empty()).all(|group| {
        group.done
            && *by_pool.entry(group.family()).or_insert(&group.configuration) == &group.configuration
            && !situation.journal.pools.is_old(&group.configuration)
            && !nodes.trails_masters(&group.kubelet)
    });
    groups_agree && !by_pool.is_empty() && rebooted_with_masters(situation)
}

/// A patch release may keep the kubelet. If it rebooted the masters, it reboots every node.
fn rebooted_with_masters(situation: &Situation) -> bool {
    let view = situation.view;
    let has_rebooted = |node: &NodeView| view.upgrade.since_start(node.ready_changed).is_some();
    let managed = view.nodes.iter().filter(|node| !node.configuration.is_empty());
    managed.clone().all(has_rebooted) || !managed.filter(|node| node.is_master).any(has_rebooted)
}

/// `None` if what is in sight cannot tell. `workers` is given once the control plane is on the target.
pub fn phase(situation: &Situation, workers: Option<Workers>) -> Option<Phase> {
    let view = situation.view;
    match view.upgrade.state? {
        State::Installing => return Some(Phase::Installing),
        State::Applying => return Some(Phase::ControlPlane),
        State::Applied => {}
    }
    match workers? {
        // A new request does not end the rollout of the release before it, nor that rollout's stall.
        Workers::Rolling | Workers::RollingByNodes => Some(Phase::Workers),
        _ if view.request.is_some() => Some(Phase::Requested),
        Workers::SetAside => Some(Phase::Workers),
        Workers::Finished | Workers::FinishedByNodes | Workers::LeftOut => Some(Phase::Idle),
        Workers::Unknown => None,
    }
}
