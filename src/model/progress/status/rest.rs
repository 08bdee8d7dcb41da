//! Whether the nodes have finished. A Completed history covers the control plane only, so this needs evidence of its own.

use super::clock::{ClockName, Stalls};
use super::paste;
use super::pool::Pool;
use super::situation::Situation;
use crate::model::platform::levels::MACHINE_CONFIG;
use crate::model::platform::membership::Member;
use crate::model::platform::node_pools::Standing;
use crate::resource::Kind;
use crate::resource::condition::Type;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Workers {
    Rolling,
    /// A paste has no pools, but its nodes have not all taken the release.
    RollingByNodes,
    /// Only paused pools remain.
    SetAside,
    Finished,
    /// The pools are out of sight, but the nodes themselves show that they have finished.
    FinishedByNodes,
    /// The files leave the pools out, or a hosted cluster's nodes.
    LeftOut,
    Unknown,
}

/// Of a cluster whose control plane is on the target.
pub fn workers(situation: &Situation, stalls: &Stalls) -> Workers {
    let facts = situation.facts;
    let lacks_a_pool = facts.visibility.has_malformed(Kind::Pool);
    if (lacks_a_pool || facts.visibility.unseen(Kind::Pool).is_some()) && nodes_show_rest(situation) {
        return Workers::FinishedByNodes;
    }
    let mut pending = Pool::all(situation).filter(|pool| pool.record.pending);
    let has_pending = pending.clone().next().is_some();
    if !pending.all(|pool| is_set_aside(situation, pool, stalls)) {
        return Workers::Rolling;
    }
    // A node that cannot be decoded shows only in its pool's own counts.
    let may_lack_a_node = |pool: Pool| !pool.record.paused && pool.facts.object.is_rolling_out();
    if lacks_a_pool || (facts.visibility.has_malformed(Kind::Node) && Pool::all(situation).any(may_lack_a_node)) {
        return Workers::Unknown;
    }
    if has_pending {
        return Workers::SetAside;
    }
    // The journal waits for the operators to be in sight, but the nodes already show that this is no rest.
    if facts.counts.values().any(|pool| pool.node_pool == Some(Standing::Moves)) {
        return Workers::Unknown;
    }

    // Only its nodes can tie a rollout that began later, such as a canary pool's, to the upgrade.
    let nodes_are_late =
        facts.visibility.unseen(Kind::Node).is_some_and(|nodes| nodes.may_return && !nodes.seen_before);
    let may_be_rolling = facts.is_hosted() || facts.counts.values().any(|pool| pool.unfinished);
    if !Pool::are_known(situation) || (nodes_are_late && may_be_rolling) {
        return Workers::Unknown;
    }
    if paste::kubelets_trail(situation) {
        return Workers::RollingByNodes;
    }
    if paste::leaves_doubt(situation) {
        return Workers::Unknown;
    }
    let may_have_pools = facts.operators.get(MACHINE_CONFIG).is_some() || !facts.coverage.all_operators;
    let lacks_hosted_nodes = facts.nodes.len() == 0 && !facts.coverage.live;
    if facts.counts.is_empty() && (may_have_pools || lacks_hosted_nodes) { Workers::LeftOut } else { Workers::Finished }
}

/// People pause a stalled pool for a moment to give it a push, and its stall must outlast that.
pub fn is_set_aside(situation: &Situation, pool: Pool, stalls: &Stalls) -> bool {
    let Some(since) = pool.set_aside_since() else { return false };
    let is_stalled = stalls.open.iter().any(|(clock, _)| matches!(clock, ClockName::Pool(name) if name == pool.name()));
    !is_stalled || situation.has_lasted(Some(since), situation.thresholds.failing_after)
}

/// A node that is waiting for its turn is Done too, so each must also show no sign of the old release.
fn nodes_show_rest(situation: &Situation) -> bool {
    let facts = situation.facts;
    let nodes = &facts.nodes;
    let lacks_nodes =
        facts.visibility.lost_since(&[Kind::Node]).is_some() || facts.visibility.has_malformed(Kind::Node);
    if lacks_nodes || nodes.len() == 0 || nodes.picked().next().is_some() {
        return false;
    }
    let mut by_pool = BTreeMap::new();
    let groups_agree = nodes.groups().filter(|group| !group.configuration.is_empty()).all(|group| {
        // A configuration is named `rendered-POOL-HASH`.
        let pool = group.configuration.rsplit_once('-').map_or("", |(pool, _)| pool);
        group.done
            && *by_pool.entry(pool).or_insert(&group.configuration) == &group.configuration
            && !situation.journal.pools.is_old(&group.configuration)
            && !nodes.trails_masters(&group.kubelet)
    });
    groups_agree && !by_pool.is_empty() && rebooted_with_masters(situation)
}

/// A patch release may keep the kubelet. If it rebooted the masters, it reboots every node.
fn rebooted_with_masters(situation: &Situation) -> bool {
    let facts = situation.facts;
    let has_rebooted =
        |member: &Member| facts.upgrade.since_start(member.node.status.conditions.changed(Type::Ready)).is_some();
    let managed = facts.nodes.iter().filter(|member| !member.node.metadata.annotations.current_config.is_empty());
    managed.clone().all(has_rebooted) || !managed.filter(|member| member.node.is_master()).any(has_rebooted)
}
