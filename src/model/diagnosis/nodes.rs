//! Findings about the nodes of one pool.

use super::commands;
use super::finding::{Finding, FindingKind, MOST_OF_A_KIND};
use super::wording::{after_colon, lasting};
use crate::model::facts::node::Step;
use crate::model::ledger::pool::PoolRecord;
use crate::model::status::clocks::pool_progress;
use crate::model::status::situation::Situation;
use crate::model::status::thresholds::Subject;
use crate::resource::Node;
use jiff::SignedDuration;
use std::sync::Arc;

/// In a pool that has stopped, a node that has been at one step this long is worth naming.
const STEP_IS_LONG_AFTER: SignedDuration = SignedDuration::from_mins(10);
/// A node that has just finished or joined is unavailable for a moment too.
const POOL_SETTLES_AFTER: SignedDuration = SignedDuration::from_mins(5);

pub fn degraded(situation: &Situation, pool: &PoolRecord) -> Vec<Finding> {
    let finding = |node: &Arc<Node>| {
        let (name, annotations) = (&node.metadata.name, &node.metadata.annotations);
        let message = format!("Node {name} is {}{}.", annotations.state.as_str(), after_colon(&annotations.reason));
        let next = if annotations.reason.contains("failed to drain") {
            commands::pods_on(name)
        } else {
            commands::daemon_logs(name)
        };
        Finding::new(FindingKind::NodeDegraded, name, message, next).on_node(name)
    };
    situation.facts.nodes.census(pool.name()).degraded.values().take(MOST_OF_A_KIND).map(finding).collect()
}

/// One cordoned node can stop a pool with nothing Degraded.
pub fn unavailable(situation: &Situation, pool: &PoolRecord) -> Vec<Finding> {
    let census = situation.facts.nodes.census(pool.name());
    let slots = pool.facts.max_unavailable as usize;
    let all_taken = census.unavailable.len() + census.picked.len() >= slots || census.picked.is_empty();
    let quiet = situation.age(pool_progress(situation, pool).last);
    if !pool.facts.by_nodes || !all_taken || quiet.is_some_and(|quiet| quiet < POOL_SETTLES_AFTER) {
        return Vec::new();
    }
    let findings = census.unavailable.iter().filter_map(|(name, node)| {
        let message = format!(
            "Node {name} is {} for a reason other than this update, and counts against pool {}'s maxUnavailable of {slots}.",
            node.unavailability()?,
            pool.name(),
        );
        Some(Finding::new(FindingKind::NodeUnavailable, name, message, commands::describe_node(name)).on_node(name))
    });
    findings.take(MOST_OF_A_KIND).collect()
}

/// A table shows which node is out, but not whether the update took it out.
pub fn out_in_a_paste(situation: &Situation, pool: &PoolRecord) -> Vec<Finding> {
    let findings = situation.facts.nodes.census(pool.name()).unavailable.iter().filter_map(|(name, node)| {
        let message = format!(
            "Node {name} of pool {} is {}; it may be the one that the pool waits for.",
            pool.name(),
            node.unavailability()?
        );
        Some(Finding::new(FindingKind::NodeUnavailable, name, message, commands::describe_node(name)).on_node(name))
    });
    findings.take(MOST_OF_A_KIND).collect()
}

/// `has_stopped` says that the pool holds a slow or stalled upgrade.
pub fn slow(situation: &Situation, pool: &PoolRecord, has_stopped: bool) -> Vec<Finding> {
    let slow_after = situation.thresholds.slow.of(Subject::Pool(pool.name()));
    let long_after = if has_stopped { slow_after.min(STEP_IS_LONG_AFTER) } else { slow_after };
    let pool_moved = pool_progress(situation, pool).last;
    let picked = situation.facts.nodes.census(pool.name()).picked.iter().filter(|(_, node)| !node.is_degraded());
    let findings = picked.filter_map(|(name, _)| {
        let in_flight = situation.ledger.nodes.get(name)?.in_flight?;
        if !situation.has_lasted(in_flight.since.or(pool_moved), long_after) {
            return None;
        }
        let (step, lasting) = (in_flight.step.as_str(), lasting(situation, in_flight.since));
        let next = match in_flight.step {
            Step::Draining => commands::pods_on(name),
            Step::Rebooting => commands::describe_node(name),
            Step::Updating => commands::daemon_logs(name),
        };
        let message = format!("Node {name} of pool {} has been {step}{lasting}.", pool.name());
        Some(Finding::new(FindingKind::NodeSlow, name, message, next).on_node(name))
    });
    findings.take(MOST_OF_A_KIND).collect()
}
