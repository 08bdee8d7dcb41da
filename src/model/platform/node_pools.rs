//! A hosted cluster's node pools, from its Nodes alone: the NodePool objects are in the management cluster.
//!
//! The names of its configurations say nothing of the release. So here a node's configuration is its kubelet version,
//! and a pool's target is the newest kubelet among its nodes.

use super::node;
use crate::model::view::census::{Census, Nodes};
use crate::model::view::node::{Drain, Flight, NodeView};
use crate::model::view::pool::{Lag, MASTER, NO_POOL, PoolView};
use crate::model::view::{Changed, ClusterView};
use crate::resource::node::NODE_POOL;
use crate::resource::{Node, non_empty};
use crate::snapshot::Snapshot;
use crate::version;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct NodePools {
    /// The pools whose nodes are being replaced, each with the kubelet of the new nodes. Nothing but a cordon shows that
    /// one of the old nodes is being drained, so this decides how all the nodes of such a pool are read.
    replacing: BTreeMap<String, String>,
}

impl NodePools {
    pub(super) fn update(&mut self, view: &mut ClusterView, snapshot: &Snapshot, changed: &mut Changed) {
        if changed.every_node {
            view.nodes = Nodes::default();
            for node in snapshot.objects::<Node>().iter() {
                view.nodes.add(self.read_node(node, view.is_hosted));
            }
            changed.pools.extend(view.nodes.pools().chain(view.pools.keys()).cloned());
        } else {
            for name in &changed.nodes {
                changed.pools.extend(self.read_again(name, view, snapshot));
            }
        }
        for name in &changed.pools {
            let replacing = is_node_pool(name, view).then(|| replaced_by(view.nodes.census(name))).flatten();
            if replacing.as_ref() != self.replacing.get(name) {
                match replacing {
                    Some(kubelet) => self.replacing.insert(name.clone(), kubelet),
                    None => self.replacing.remove(name),
                };
                let census = view.nodes.census(name);
                let affected: Vec<_> = census.picked.keys().chain(census.unavailable.keys()).cloned().collect();
                affected.iter().for_each(|node| _ = self.read_again(node, view, snapshot));
                changed.nodes.extend(affected);
            }
            if is_node_pool(name, view) {
                view.pools.insert(name.clone(), read_pool(name, view));
            } else {
                view.pools.remove(name);
            }
        }
    }

    /// Returns the pools that the node was in and is in.
    fn read_again(&self, name: &str, view: &mut ClusterView, snapshot: &Snapshot) -> Vec<String> {
        let mut pools = Vec::from_iter(view.nodes.remove(name).map(|old| old.pool.clone()));
        if let Some(node) = snapshot.objects::<Node>().get(name).map(|node| self.read_node(node, view.is_hosted)) {
            pools.push(node.pool.clone());
            view.nodes.add(node);
        }
        pools
    }

    fn read_node(&self, node: &Node, is_hosted: bool) -> NodeView {
        let Some(pool) = node.metadata.labels.get(NODE_POOL).and_then(non_empty) else {
            // The input may be only the nodes of a cluster that is not hosted.
            return node::read(node, if node.is_master() && !is_hosted { MASTER } else { NO_POOL });
        };
        let mut view = node::read(node, pool);
        view.configuration = without_build(&view.kubelet).to_owned();
        view.has_daemon = !node.metadata.annotations.desired_config.is_empty();
        if view.is_cordoned && self.replacing.get(pool).is_some_and(|new| *new != view.configuration) {
            view.flight = Some(Flight { has_destination: true, drain: Drain::Awaited, is_about_to_reboot: false });
        }
        view.is_done = !view.is_picked() && !view.is_degraded();
        view
    }
}

fn is_node_pool(name: &str, view: &ClusterView) -> bool {
    name != NO_POOL && (name != MASTER || view.is_hosted) && view.nodes.census(name).total > 0
}

/// Builds of one kubelet version differ only in their suffix.
fn without_build(kubelet: &str) -> &str {
    kubelet.split_once('+').map_or(kubelet, |(version, _)| version)
}

fn newest(census: &Census) -> &str {
    without_build(version::newest(census.kubelets()).unwrap_or_default())
}

fn is_mixed(census: &Census) -> bool {
    let newest = newest(census);
    census.kubelets().any(|kubelet| version::is_older(kubelet, newest))
}

/// The kubelet of the new nodes, if the pool has old ones too and updates none in place.
fn replaced_by(census: &Census) -> Option<String> {
    (!census.has_daemons() && is_mixed(census)).then(|| newest(census).to_owned())
}

fn read_pool(name: &str, view: &ClusterView) -> PoolView {
    let census = view.nodes.census(name);
    let (newest, is_mixed) = (newest(census), is_mixed(census));
    let trails = view.upgrade.target.as_deref().is_some_and(|target| version::minors_behind(newest, target) > Some(0));
    let lag = match (is_mixed, trails) {
        (false, false) => Lag::Current,
        (false, true) if census.picked.is_empty() => Lag::Trails,
        _ => Lag::Moves,
    };
    let mut pool = PoolView {
        name: name.to_owned(),
        own_schedule: Some(lag),
        // The kubelet that a trailing pool moves to is not known until one of its nodes has it.
        target: (is_mixed || !trails).then(|| newest.to_owned()),
        is_counted: true,
        // The pool's own setting is out of sight.
        max_unavailable: census.picked.len().try_into().unwrap_or(u32::MAX).max(1),
        declared_total: census.total,
        ..PoolView::default()
    }
    .counted_from(census);
    if !pool.unfinished {
        pool.origin.clone_from(&pool.target);
    }
    pool
}
