//! What a paste shows to be wrong without showing what it belongs to. Someone chose to paste it, so it is a suspect.

use crate::model::explain::diagnosis::ailment::Ailment;
use crate::model::explain::diagnosis::suspects::{self, Suspect};
use crate::model::explain::diagnosis::{pods, pools};
use crate::model::explain::findings::{Finding, MOST_OF_A_KIND, Trouble, nodes};
use crate::model::platform::homes::Home;
use crate::model::progress::status::Status;
use crate::model::progress::status::phase::Phase;
use crate::model::progress::status::pool::Pool;
use crate::model::progress::status::situation::Situation;
use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::node::NodeView;
use crate::resource::Pod;
use crate::resource::pod::UNKNOWN_OWNER;
use crate::snapshot::Snapshot;

pub fn all(status: &Status, snapshot: &Snapshot) -> Vec<Finding> {
    if !status.may_be_stuck() {
        return Vec::new();
    }
    let mut leads = pods(status, &suspects::of(status, snapshot), snapshot);
    if !status.situation.view.coverage.times {
        let awaited = Pool::all(&status.situation).filter(|pool| pools::is_awaited(status, *pool));
        leads.extend(awaited.flat_map(|pool| out_of_pool(&status.situation, pool)));
        leads.extend(nodes(status));
    }
    leads
}

/// The nodes that no pool's findings cover.
fn nodes(status: &Status) -> Vec<Finding> {
    let view = status.situation.view;

    // Nodes matter to an operator other than machine-config only if they are masters, and down.
    let nodes_are_awaited = status.is_unplaced() || status.is(Phase::Workers);
    let lead = |node: &NodeView| {
        let pool = &node.pool;
        if node.is_degraded() {
            let is_awaited = nodes_are_awaited || status.awaited.has(MACHINE_CONFIG);
            return if view.pool(pool).is_none() { Some(nodes::failure(node)?.blocking(is_awaited)) } else { None };
        }
        let holds_masters = node.is_master && (node.is_down || status.awaited.has(MACHINE_CONFIG));
        if status.awaited.pools.iter().any(|awaited| awaited.name() == pool) {
            return None;
        }
        let holds_nodes = nodes_are_awaited && status.awaited.pools.is_empty();
        Some(nodes::out_of_service(&status.situation, node)?.blocking(holds_masters || holds_nodes))
    };
    view.nodes.iter().filter_map(lead).collect()
}

/// The failing pods of a table. One whose namespace is known holds the upgrade only if it is a suspect's.
fn pods(status: &Status, suspects: &[Suspect], snapshot: &Snapshot) -> Vec<Finding> {
    let rows = snapshot.objects::<Pod>().iter().filter(|pod| pod.owner(UNKNOWN_OWNER).is_some());
    let leads = rows.filter(|pod| !is_bystander(pod)).filter_map(|pod| {
        let ailment = Ailment::of(&status.situation, pod)?;
        let owner = Home::owning(&pod.metadata.namespace, &pod.metadata.name).map(|home| home.operator);
        let suspect = suspects.iter().find(|suspect| Some(suspect.name) == owner);
        let is_unplaced = pod.metadata.namespace.is_empty() || (suspects.is_empty() && status.awaited.pools.is_empty());
        let is_blocking = (suspect.is_some() || is_unplaced) && ailment.trouble != Trouble::NotReady;
        let finding = pods::finding(pod, ailment).blocking(is_blocking);
        Some(match suspect {
            Some(suspect) => finding.explaining(suspect.name),
            None => finding,
        })
    });
    let mut leads: Vec<_> = leads.collect();
    leads.sort_by_key(|lead| !lead.blocking);
    leads.truncate(MOST_OF_A_KIND);
    leads
}

/// Catalogs, installers and guards, which a row shows only by their names.
fn is_bystander(pod: &Pod) -> bool {
    let name = &pod.metadata.name;
    ["installer-", "revision-pruner-", "redhat-marketplace-"].iter().any(|opening| name.starts_with(opening))
        || ["-operators-", "-guard-"].iter().any(|part| name.contains(part))
}

/// A table shows which node is out, but not whether the update took it out.
fn out_of_pool(situation: &Situation, pool: Pool) -> Vec<Finding> {
    if pool.record.is_paused() || !(pool.record.is_rolling() || pool.is_control_plane()) {
        return Vec::new();
    }
    let out = situation.view.nodes.census(pool.name()).unavailable.values().take(MOST_OF_A_KIND);
    let doubt = format!("Pool {} may be waiting for this node.", pool.name());
    out.filter_map(|node| Some(nodes::out_of_service(situation, node)?.and(&doubt).in_pool(pool.name()).blocking(true)))
        .collect()
}
