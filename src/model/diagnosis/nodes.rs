//! Findings about the nodes of one pool. Here `blocking` means that the node holds its pool.

use super::commands;
use super::finding::{Finding, FindingKind, MOST_OF_A_KIND};
use super::trouble::Trouble;
use super::wording::{after_colon, lasting};
use crate::model::facts::node::{Activity, has_failed_drain};
use crate::model::status::pool::Pool;
use crate::model::status::situation::Situation;
use crate::prose;
use crate::resource::api::key;
use crate::resource::condition::Type;
use crate::resource::mentions::{self, FailedEviction};
use crate::resource::{Node, UNNAMED};
use jiff::SignedDuration;

/// In a pool that has stopped, a node that has been at one step this long is worth naming.
const STEP_IS_LONG_AFTER: SignedDuration = SignedDuration::from_mins(10);
/// A node that is joining, leaving or just back is unavailable for less than this, and is no suspect.
pub const COMES_OR_GOES_WITHIN: SignedDuration = SignedDuration::from_mins(10);

pub fn degraded<'a>(situation: &Situation<'a>, pool: Pool<'a>) -> Vec<Finding> {
    pool.failed_nodes(situation).take(MOST_OF_A_KIND).map(|node| failure(node).blocking(true)).collect()
}

/// Every pool calls itself Updated without them.
pub fn unmanaged(situation: &Situation) -> Vec<Finding> {
    let finding = |(name, pools): (&str, Vec<&str>)| {
        let (message, next) = (in_several_pools(name, &pools), commands::describe_node(name));
        Finding::new(FindingKind::NodeUnmanaged, Trouble::SeveralPools, name, message, next).on_node(name)
    };
    situation.facts.nodes.contested(&situation.facts.pools).into_iter().map(finding).collect()
}

pub fn in_several_pools(node: &str, pools: &[&str]) -> String {
    format!("Node {node} matches pools {}, so none of them updates it.", prose::names(pools, 3))
}

/// Of a node whose update has failed.
pub fn failure(node: &Node) -> Finding {
    let (name, annotations) = (node.metadata.name.as_str(), &node.metadata.annotations);
    let eviction = mentions::failed_evictions(&annotations.reason).into_iter().next();
    let (reason, next) = match &eviction {
        Some(eviction) => (Trouble::DrainFailed, commands::budgets_in(&eviction.namespace)),
        None if name == UNNAMED => (Trouble::UpdateFailed, commands::NODE_STATES.into()),
        None if has_failed_drain(node) => (Trouble::DrainFailed, commands::pods_on(name)),
        None => (Trouble::UpdateFailed, commands::daemon_logs(name)),
    };
    let (who, why) =
        (if name == UNNAMED { "A node".into() } else { format!("Node {name}") }, after_colon(&annotations.reason));
    // A pasted log shows a drain that fails an hour before its node turns Degraded.
    let is_from_a_log =
        ["error when evicting", "Drain failed"].iter().any(|words| annotations.reason.starts_with(words));
    let finding = match eviction {
        Some(FailedEviction { namespace, pod, .. }) if is_from_a_log => {
            let (subject, message) = (key(&namespace, &pod), format!("{who} cannot be drained{why}."));
            Finding::new(FindingKind::DrainBlocked, Trouble::EvictionRefused, &subject, message, next)
        }
        _ => {
            let message = format!("{who} is {}{why}.", annotations.state.as_str());
            Finding::new(FindingKind::NodeDegraded, reason, name, message, next)
        }
    };
    if name == UNNAMED { finding } else { finding.on_node(name) }
}

/// One cordoned node can stop a pool with nothing Degraded. The longest out comes first.
pub fn unavailable(situation: &Situation, pool: Pool) -> Vec<Finding> {
    let census = situation.facts.nodes.census(pool.name());
    let slots = pool.facts.max_unavailable as usize;
    let all_taken = census.unavailable.len() + census.picked.len() >= slots || census.picked.is_empty();
    if !pool.facts.by_nodes || !all_taken {
        return Vec::new();
    }
    let mut nodes: Vec<_> = census.unavailable.iter().collect();
    // Of nodes whose cordons have no time, one that has only just gone NotReady is the likelier to be leaving.
    nodes.sort_by_key(|(_, node)| node.status.conditions.changed(Type::Ready));
    let findings = nodes.into_iter().filter_map(|(name, node)| {
        let since = node.unavailable_since().or(situation.journal.nodes.get(name)?.out_since);
        if situation.is_younger(since.or(pool.last_moved()), COMES_OR_GOES_WITHIN) {
            return None;
        }
        let effect = if pool.record.pending {
            format!("counts against pool {}'s maxUnavailable of {slots}", pool.name())
        } else {
            format!("keeps pool {} from calling itself Updated, although every node is", pool.name())
        };
        let message =
            format!("Node {name} is {} for a reason other than this update, and {effect}.", node.unavailability()?);
        // While another node is in flight, the pool is waiting for that one.
        Some(out_of_service(node, message).since(since).blocking(census.picked.is_empty()))
    });
    longest_first(findings)
}

pub fn out_of_service(node: &Node, message: String) -> Finding {
    let name = &node.metadata.name;
    let reason = if node.is_cordoned() && !node.is_down() { Trouble::Cordoned } else { Trouble::NotReady };
    Finding::new(FindingKind::NodeUnavailable, reason, name, message, commands::describe_node(name)).on_node(name)
}

fn longest_first(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut findings: Vec<_> = findings.collect();
    findings.sort_by_key(|finding| finding.since);
    findings
}

/// A table shows which node is out, but not whether the update took it out.
pub fn out_in_a_paste(situation: &Situation, pool: Pool) -> Vec<Finding> {
    let findings = situation.facts.nodes.census(pool.name()).unavailable.iter().filter_map(|(name, node)| {
        let message = format!(
            "Node {name} of pool {} is {}; it may be the one that the pool waits for.",
            pool.name(),
            node.unavailability()?
        );
        Some(out_of_service(node, message).blocking(true))
    });
    findings.take(MOST_OF_A_KIND).collect()
}

/// `is_at_fault` says that the pool holds a slow or stalled upgrade.
pub fn slow<'a>(situation: &Situation<'a>, pool: Pool<'a>, is_at_fault: bool) -> Vec<Finding> {
    let slow_after = situation.thresholds.slow.of_pool(pool.name());
    let has_stopped = is_at_fault && situation.has_lasted(pool.last_moved(), slow_after.min(STEP_IS_LONG_AFTER));
    let long_after = if has_stopped { slow_after.min(STEP_IS_LONG_AFTER) } else { slow_after };
    let stuck: Vec<_> = pool.stuck_nodes(situation).map(|(name, _)| name).collect();
    let failed: Vec<_> = pool.failed_nodes(situation).map(|node| &node.metadata.name).collect();
    let picked = situation.facts.nodes.census(pool.name()).picked.keys().filter(|name| !failed.contains(name));
    let findings = picked.filter_map(|name| {
        let (trip, is_stuck) = (situation.journal.nodes.trip(name)?, stuck.contains(&name.as_str()));
        if !is_stuck && !situation.has_lasted(trip.activity_since.or(pool.last_moved()), long_after) {
            return None;
        }
        let holds_pool = is_stuck || (has_stopped && stuck.is_empty() && failed.is_empty());
        let (step, lasting) = (trip.activity.as_str(), lasting(situation, trip.activity_since));
        let (reason, next) = match trip.activity {
            Activity::Draining => (Trouble::Draining, commands::pods_on(name)),
            Activity::Rebooting => (Trouble::Rebooting, commands::describe_node(name)),
            Activity::Updating => (Trouble::Updating, commands::daemon_logs(name)),
        };
        let message = format!("Node {name} of pool {} has been {step}{lasting}.", pool.name());
        Some(
            Finding::new(FindingKind::NodeSlow, reason, name, message, next)
                .on_node(name)
                .since(trip.activity_since)
                .blocking(holds_pool),
        )
    });
    longest_first(findings)
}
