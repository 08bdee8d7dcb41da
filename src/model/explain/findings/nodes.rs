//! What is wrong with one node.

use super::finding::{Finding, FindingKind};
use super::trouble::Trouble;
use super::wording::{has_been, lasting};
use super::{Words, commands};
use crate::model::platform::machine_config_pools;
use crate::model::progress::journal::node::Trip;
use crate::model::progress::status::nodes::{COMES_OR_GOES_WITHIN, DrainProgress};
use crate::model::progress::status::situation::Situation;
use crate::model::view::ClusterView;
use crate::model::view::node::{Activity, NodeView};
use crate::model::view::pool::PoolView;
use crate::prose;
use crate::resource::UNNAMED;
use crate::resource::api::key;
use crate::resource::mentions::{self, FailedEviction};
use crate::snapshot::Snapshot;

/// Of a node whose update has failed.
pub fn failure(node: &NodeView) -> Option<Finding> {
    let (name, failure) = (node.name.as_str(), node.failure.as_ref()?);
    let eviction = mentions::failed_evictions(&failure.reason).next();
    let (reason, next) = match &eviction {
        Some(eviction) => (Trouble::DrainFailed, commands::budgets_in(&eviction.namespace)),
        None if name == UNNAMED => (Trouble::UpdateFailed, commands::NODE_STATES),
        None if failure.is_of_drain => (Trouble::DrainFailed, commands::pods_on(name)),
        None => (Trouble::UpdateFailed, commands::daemon_logs(name)),
    };
    let who = if name == UNNAMED { "A node".into() } else { format!("Node {name}") };
    let why = if failure.quote.is_empty() { String::new() } else { format!(": {}", failure.quote) };
    // A pasted log shows a drain that fails an hour before its node turns Degraded.
    let is_from_a_log = ["error when evicting", "Drain failed"].iter().any(|words| failure.reason.starts_with(words));
    let finding = match eviction {
        Some(FailedEviction { namespace, pod, .. }) if is_from_a_log => {
            let (subject, message) = (key(&namespace, &pod), format!("{who} cannot be drained{why}."));
            Finding::new(FindingKind::DrainBlocked, Trouble::EvictionRefused, &subject, message, next)
        }
        None if is_from_a_log => {
            let next = if name == UNNAMED { commands::NODE_STATES } else { commands::pods_on(name) };
            Finding::new(FindingKind::NodeSlow, Trouble::Draining, name, format!("{who} cannot be drained{why}."), next)
        }
        _ => {
            let message = format!("{who} is {}{why}.", failure.state);
            Finding::new(FindingKind::NodeDegraded, reason, name, message, next)
        }
    };
    Some(if name == UNNAMED { finding } else { finding.on_node(name) })
}

/// Of a node that has been at one step of its trip for long.
pub fn slow(situation: &Situation, name: &str, trip: &Trip) -> Finding {
    let (reason, next) = match trip.activity {
        Activity::Draining => (Trouble::Draining, commands::pods_on(name)),
        Activity::Rebooting => (Trouble::Rebooting, commands::describe_node(name)),
        Activity::Updating => (Trouble::Updating, commands::daemon_logs(name)),
    };
    let (step, lasting) = (trip.activity.as_str(), lasting(situation, trip.activity_since));
    let is_down = situation.view.nodes.get(name).is_some_and(|node| node.is_down);
    let state = match (is_down, situation.is_as_last_seen) {
        (true, false) => ", and is NotReady",
        (true, true) => ", and was NotReady",
        (false, _) => "",
    };
    let mut message =
        lasting.within(|lasting| format!("Node {name} of pool {} has been {step}{lasting}{state}.", trip.pool));
    if let Some(drain) = DrainProgress::of(trip) {
        message = message.then(Words::new(format!(" {}.", prose::evicted(drain.evicted, drain.pods)), ""));
    }
    Finding::new(FindingKind::NodeSlow, reason, name, message, next).on_node(name).since(trip.activity_since)
}

/// The nodes that match several custom pools. Every pool calls itself Updated without them.
pub fn contested(view: &ClusterView, snapshot: &Snapshot, kind: FindingKind) -> Vec<Finding> {
    let finding = |(name, pools): (&str, Vec<&str>)| {
        let message = format!("Node {name} matches pools {}, so none of them updates it.", prose::names(pools, 3));
        Finding::new(kind, Trouble::SeveralPools, name, message, commands::describe_node(name)).on_node(name)
    };
    machine_config_pools::contested(view, snapshot).into_iter().map(finding).collect()
}

/// Of a node that is NotReady, cordoned, under disk pressure or without a network.
pub fn out_of_service(situation: &Situation, node: &NodeView) -> Option<Finding> {
    let (name, state) = (&node.name, node.unavailability?);
    let since = if node.is_down { node.ready_changed } else { node.unavailable_since };
    let watched = situation.journal.nodes.get(name).and_then(|record| record.out_since);
    let since = since.or(watched);
    // A cordoned node that was briefly NotReady has a new Ready time. Only an exporter that watched knows how old the cordon is.
    let is_watched_cordon = node.is_cordoned && situation.view.coverage.continues;
    let out_since = if is_watched_cordon { node.unavailable_since.or(watched) } else { since };
    let reason = if node.is_cordoned && !node.is_down { Trouble::Cordoned } else { Trouble::NotReady };
    let who = match (node.is_master, node.is_arbiter) {
        (true, _) => "Control-plane node",
        (false, true) => "Arbiter node",
        (false, false) => "Node",
    };
    let message = has_been(situation, state, since).within(|state| format!("{who} {name} {state}."));
    let finding = Finding::new(FindingKind::NodeUnavailable, reason, name, message, commands::describe_node(name));
    let finding = finding.on_node(name).since(out_since);
    Some(match reason {
        Trouble::Cordoned => finding,
        _ if node.is_etcd_member() => finding.remedy(
            "Bring the node back. Do not delete it: it is an etcd member, and replacing one has a procedure of its own.",
        ),
        _ => finding.remedy("Bring the node back, or remove it from the cluster if its machine is gone for good."),
    })
}

/// The unavailable nodes of `pool`. It does not update them, and they use up its maxUnavailable. The longest out comes first.
pub fn never_picked(situation: &Situation, pool: &PoolView) -> Vec<Finding> {
    let nodes = &situation.view.nodes;
    let census = nodes.census(pool.name());
    let mut out: Vec<_> = census.unavailable.values().collect();
    // Of nodes whose cordons have no time, one that has only just gone NotReady is the likelier to be leaving.
    out.sort_by_key(|node| node.ready_changed);
    let mut findings: Vec<_> = out.into_iter().filter_map(|node| out_of_service(situation, node)).collect();
    if nodes.groups().any(|group| group.has_daemon) && situation.view.coverage.times {
        findings.extend(census.without_daemon.values().map(|node| without_daemon(node)));
    }
    findings.sort_by_key(|finding| finding.since);
    if pool.own_schedule.is_some() {
        return findings;
    }
    let effect = format!(
        "The {} pool will not update it in that state, and counts it against its maxUnavailable of {}.",
        pool.name(),
        pool.max_unavailable
    );
    findings.into_iter().map(|finding| finding.and(&effect)).collect()
}

fn without_daemon(node: &NodeView) -> Finding {
    let name = &node.name;
    let message = format!("Node {name} is Ready, but the machine-config daemon has not annotated it.");
    Finding::new(FindingKind::NodeUnavailable, Trouble::NoDaemon, name, message, commands::pods_on(name))
        .on_node(name)
        .since(node.created_at)
}

/// Whether the node of `finding` will stay out until someone acts. Nothing lifts a cordon by itself.
pub fn stays_out(situation: &Situation, finding: &Finding) -> bool {
    finding.reason == Trouble::Cordoned || !situation.is_recent(finding.since, COMES_OR_GOES_WITHIN)
}
