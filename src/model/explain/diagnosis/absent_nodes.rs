//! Nodes that are not Ready, as the cause of an operator's trouble.

use super::suspects::Suspect;
use crate::model::explain::findings::nodes::out_of_service;
use crate::model::explain::findings::{Finding, FindingKind, MOST_OF_A_KIND, Trouble, commands};
use crate::model::progress::status::Status;
use crate::model::progress::status::nodes::COMES_OR_GOES_WITHIN;
use crate::model::progress::status::phase::Phase;
use crate::model::view::node::NodeView;
use crate::model::view::visibility::Watched;
use crate::resource::api::Resource;
use crate::resource::{Pod, mentions};

/// While machine-config is under way, the pools' findings cover the masters.
pub fn masters(status: &Status) -> Vec<Finding> {
    let situation = &status.situation;
    let has_victim =
        status.is(Phase::ControlPlane) && situation.view.operators.counted().any(|operator| operator.misses_a_master);
    if !has_victim || situation.journal.machine_config.is_updating_nodes() {
        return Vec::new();
    }
    let masters = long_absent(status).filter(|node| node.is_etcd_member());
    masters
        .filter_map(|master| Some(finding(status, master, "degrades the operators that run on it")?.blocking(true)))
        .collect()
}

/// A daemon set wants a pod on every node, Ready or not. The nodes are the cause if it waits for as many pods.
pub fn under_daemon_sets(status: &Status, suspect: &Suspect) -> Vec<Finding> {
    let awaited: Vec<_> = suspect.messages().flat_map(mentions::awaited_daemon_pods).collect();
    if awaited.is_empty() {
        return Vec::new();
    }
    // Nodes that have only just gone may be counted by the daemon set, or not yet.
    let explained = long_absent(status).count()..=down(status).count();
    let is_the_cause = awaited.iter().any(|pods| explained.contains(pods));
    let effect = if is_the_cause {
        format!("keeps a DaemonSet of {} from finishing", suspect.name)
    } else {
        format!("explains only a part of what the DaemonSets of {} are waiting for", suspect.name)
    };
    let nodes = long_absent(status).take(MOST_OF_A_KIND);
    nodes.filter_map(|node| Some(finding(status, node, &effect)?.blocking(is_the_cause))).collect()
}

pub fn under_pod(status: &Status, node: &NodeView, pod: &Pod) -> Option<Finding> {
    if is_long_absent(status, node) { finding(status, node, &format!("stops pod {}", pod.key())) } else { None }
}

/// For an input without Nodes. With them, a node that a message still names may be long gone.
pub fn named(status: &Status, suspect: &Suspect) -> Vec<Finding> {
    if status.situation.view.nodes.len() > 0 {
        return Vec::new();
    }
    let findings = suspect.complaints.iter().flat_map(|message| mentions::nodes_not_ready(message)).map(|name| {
        let message = format!("{} reports that node {name} is not Ready.", suspect.name);
        Finding::new(FindingKind::NodeUnavailable, Trouble::NotReady, &name, message, commands::describe_node(&name))
            .on_node(&name)
    });
    findings.collect()
}

/// Windows nodes run none of the platform's daemon sets.
fn down<'a>(status: &Status<'a>) -> impl Iterator<Item = &'a NodeView> + use<'a> {
    status.situation.view.nodes.down().filter(|node| !node.is_windows)
}

fn long_absent<'a>(status: &Status<'a>) -> impl Iterator<Item = &'a NodeView> {
    down(status).filter(|node| is_long_absent(status, node))
}

/// A node that an upgrade's pool has in hand is that pool's finding.
fn is_long_absent(status: &Status, node: &NodeView) -> bool {
    let pool = &node.pool;
    let situation = &status.situation.as_last_seen(&[Watched::Nodes]);
    let is_pools_concern = node.is_picked() && status.awaited.pools.iter().any(|awaited| awaited.name() == pool);
    let normal = if node.is_picked() { situation.thresholds.slow.of_pool(pool) } else { COMES_OR_GOES_WITHIN };
    let is_recent = situation.is_younger(node.ready_changed, normal);
    !is_recent && !is_pools_concern && !situation.view.visibility.only_nodes_are_stale
}

fn finding(status: &Status, node: &NodeView, effect: &str) -> Option<Finding> {
    Some(out_of_service(&status.situation.as_last_seen(&[Watched::Nodes]), node)?.and(format!("That {effect}.")))
}
