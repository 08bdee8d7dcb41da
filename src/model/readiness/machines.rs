//! The pools and nodes that would hold the rollout.

use super::finding::{Effect, Finding, Kind, is_recent};
use crate::model::diagnosis::commands;
use crate::model::diagnosis::nodes::{COMES_OR_GOES_WITHIN, in_several_pools};
use crate::model::diagnosis::wording::{after_colon, explanation, lasting};
use crate::model::facts::pool::PoolFacts;
use crate::model::status::situation::Situation;
use crate::prose;
use crate::resource::Node;
use jiff::Timestamp;

pub fn findings(situation: &Situation) -> Vec<Finding> {
    let facts = situation.facts;
    let mut findings = Vec::new();
    for pool in facts.counts.values() {
        findings.extend(degraded(situation, pool));
        findings.extend(paused(pool));
        findings.extend(unavailable(situation, pool));
        findings.extend(stuck_in_flight(situation, pool));
        findings.extend(advice(situation, pool));
    }
    findings.extend(facts.nodes.down().filter_map(|member| down(situation, &member.node)));
    findings.extend(in_two_pools(situation));
    findings
}

fn degraded(situation: &Situation, pool: &PoolFacts) -> Vec<Finding> {
    const REMEDY: &str = "Mend it first: the control plane's update waits for any pool that is Degraded.";
    let name = pool.name();
    let of_node = |(node, object): (&String, &std::sync::Arc<Node>)| {
        let annotations = &object.metadata.annotations;
        let (state, why) = (annotations.state.as_str(), after_colon(&annotations.reason));
        let message = format!("Node {node} of pool {name} is {state}{why}.");
        Finding::new(Kind::NodeDegraded, node, Effect::Stalls, message, REMEDY, commands::daemon_logs(node))
    };
    let mut findings: Vec<_> = situation.facts.nodes.census(name).degraded.iter().map(of_node).collect();
    if findings.is_empty() && pool.is_degraded() {
        let message = format!("Pool {name} is Degraded{}.", pool.object.fault().map(explanation).unwrap_or_default());
        let next = commands::describe_pool(name);
        findings.push(Finding::new(Kind::PoolDegraded, name, Effect::Stalls, message, REMEDY, next));
    }
    findings
}

fn paused(pool: &PoolFacts) -> Option<Finding> {
    let (name, is_control_plane) = (pool.name(), pool.object.is_control_plane());
    if !pool.object.spec.paused || (pool.total == 0 && !is_control_plane) {
        return None;
    }
    let (consequence, remedy, next) = if is_control_plane {
        ("the update would stop at machine-config".into(), "Unpause it.", commands::unpause(name))
    } else {
        let nodes = prose::count(pool.total as usize, "node");
        let remedy = "That is right for a canary or a control-plane-only update; otherwise unpause it.";
        (format!("the update would leave its {nodes} behind"), remedy, commands::describe_pool(name))
    };
    let message = format!("Pool {name} is paused, so {consequence}.");
    Some(Finding::new(Kind::PoolPaused, name, Effect::stalls_if(is_control_plane), message, remedy, next))
}

fn out_since(situation: &Situation, node: &Node) -> Option<Timestamp> {
    node.unavailable_since().or_else(|| situation.journal.nodes.get(&node.metadata.name)?.out_since)
}

/// A node that is joining or rebooting is NotReady for a few minutes. A cordon stays until someone lifts it.
fn stays_out(situation: &Situation, node: &Node) -> bool {
    let since = out_since(situation, node).or(node.metadata.creation_timestamp);
    (node.is_cordoned() && !node.is_down()) || !is_recent(situation, since, COMES_OR_GOES_WITHIN)
}

/// With as many nodes out as `maxUnavailable`, a pool never starts, and nothing is Degraded.
fn unavailable(situation: &Situation, pool: &PoolFacts) -> Vec<Finding> {
    let (name, slots, census) = (pool.name(), pool.max_unavailable, situation.facts.nodes.census(pool.name()));
    if census.total == 0 {
        return Vec::from_iter(unavailable_by_count(pool));
    }
    let lasting_out = census.unavailable.values().filter(|node| stays_out(situation, node)).count();
    let is_stopped = lasting_out >= slots as usize && !pool.object.spec.paused;
    let finding = |node: &Node| {
        let stalls = is_stopped && stays_out(situation, node);
        let consequence = if stalls {
            format!(
                "Pool {name} may have {} out at a time, so it would never start",
                prose::count(slots as usize, "node")
            )
        } else {
            format!("It counts against pool {name}'s maxUnavailable of {slots}")
        };
        let (who, lasting) = (&node.metadata.name, lasting(situation, out_since(situation, node)));
        let message = format!("Node {who} is {}{lasting}. {consequence}.", node.unavailability()?);
        let (remedy, next) = if node.is_cordoned() {
            ("Uncordon it or remove it, or raise the pool's maxUnavailable.", commands::uncordon(who))
        } else {
            ("Mend it or remove it.", commands::describe_node(who))
        };
        Some(Finding::new(Kind::NodeUnavailable, who, Effect::stalls_if(stalls), message, remedy, next))
    };
    census.unavailable.values().filter(|node| !node.is_down()).filter_map(|node| finding(node)).collect()
}

/// For a pool whose nodes are not in sight.
fn unavailable_by_count(pool: &PoolFacts) -> Option<Finding> {
    let (name, out) = (pool.name(), pool.object.status.unavailable_machine_count);
    (out >= pool.max_unavailable && !pool.unfinished && !pool.object.spec.paused).then(|| {
        let (out, slots) = (prose::count(out as usize, "unavailable node"), pool.max_unavailable);
        let message = format!("Pool {name} has {out} and a maxUnavailable of {slots}, so it would never start.");
        let remedy = "Find the nodes that are cordoned or NotReady, and bring them back or remove them.";
        Finding::new(Kind::NodeUnavailable, name, Effect::Stalls, message, remedy, commands::NODES)
    })
}

/// The daemon sets of network, dns and machine-config wait for every Linux node, in any pool or none.
fn down(situation: &Situation, node: &Node) -> Option<Finding> {
    if node.is_picked() {
        return None;
    }
    let (name, lasting) = (&node.metadata.name, lasting(situation, out_since(situation, node)));
    let stalls = stays_out(situation, node) && !node.is_windows();
    let remedy = if stalls {
        "Mend it or remove it: the update waits for daemon sets on every node."
    } else {
        "If it does not come back, mend it or remove it."
    };
    let (message, next) = (format!("Node {name} is NotReady{lasting}."), commands::describe_node(name));
    Some(Finding::new(Kind::NodeUnavailable, name, Effect::stalls_if(stalls), message, remedy, next))
}

/// A configuration change that has stopped on a node holds the pool's slot.
fn stuck_in_flight(situation: &Situation, pool: &PoolFacts) -> Vec<Finding> {
    let limit = situation.thresholds.stall.of_pool(pool.name());
    let picked = situation.facts.nodes.census(pool.name()).picked.iter().filter(|(_, node)| !node.is_degraded());
    let findings = picked.filter_map(|(name, _)| {
        let trip = situation.journal.nodes.trip(name)?;
        situation.has_lasted(trip.activity_since, limit).then(|| {
            let (step, lasting) = (trip.activity.as_str(), lasting(situation, trip.activity_since));
            let message = format!("Node {name} has been {step}{lasting}, for a configuration change.");
            let remedy = "Let that change finish first: the update would queue behind it.";
            Finding::new(Kind::NodeSlow, name, Effect::Stalls, message, remedy, commands::describe_node(name))
        })
    });
    findings.collect()
}

fn advice(situation: &Situation, pool: &PoolFacts) -> Vec<Finding> {
    let (name, nodes) = (pool.name(), &situation.facts.nodes);
    let mut findings = Vec::new();
    if pool.object.spec.paused {
        return findings;
    }
    let mut advise = |kind, message: String, remedy| {
        findings.push(Finding::new(kind, name, Effect::Advice, message, remedy, commands::describe_pool(name)));
    };
    if pool.unfinished {
        let message =
            format!("Pool {name} is rolling out a configuration change ({} of {}).", pool.on_target, pool.total);
        advise(Kind::PoolUpdating, message, "Wait for it, or some nodes will reboot twice.");
    }
    if pool.object.is_control_plane() && pool.max_unavailable > 1 {
        let message =
            format!("Pool {name} may reboot {} nodes at once, which can cost etcd its quorum.", pool.max_unavailable);
        advise(Kind::QuorumAtRisk, message, "Set its maxUnavailable to 1.");
    }
    let schedulable = (pool.total as usize).saturating_sub(nodes.census(name).unavailable.len());
    if !pool.object.is_control_plane() && schedulable == 1 {
        let message = format!("Pool {name} has one schedulable node, so evicted pods may have nowhere to go.");
        advise(Kind::NoSpareNode, message, "Add a node, or expect their budgets to hold the drain.");
    }
    findings
}

fn in_two_pools(situation: &Situation) -> Vec<Finding> {
    let facts = situation.facts;
    let finding = |(name, pools): (&str, Vec<&str>)| {
        let (message, remedy) = (in_several_pools(name, &pools), "Remove all but one of its custom roles.");
        Finding::new(Kind::NodeUnavailable, name, Effect::Stalls, message, remedy, commands::describe_node(name))
    };
    facts.nodes.contested(&facts.pools).into_iter().map(finding).collect()
}
