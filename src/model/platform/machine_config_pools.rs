//! The pools and nodes of a cluster that has MachineConfigPools.
//!
//! The MachineConfigs themselves hold the pull secret, so they are never read.

use super::node;
use crate::model::view::census::Nodes;
use crate::model::view::condition::Condition;
use crate::model::view::pool::{MASTER, NO_POOL, PoolView};
use crate::model::view::{Changed, ClusterView};
use crate::resource::condition::Type;
use crate::resource::labels::Selector;
use crate::resource::{Node, Pool, non_empty, pool};
use crate::snapshot::Snapshot;
use crate::version;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The Kubernetes minor version of 4.23 and 5.0.
const ARBITER_WAITS_FROM: u64 = 36;

#[derive(Clone, Debug, Default)]
pub struct MachineConfigPools {
    /// Each pool's node selector, as it was when the nodes were last sorted into pools.
    selectors: BTreeMap<String, Selector>,
    /// The nodes as they were then. Matching every selector again would cost more than the rest of an event.
    nodes: BTreeMap<String, Arc<Node>>,
}

impl MachineConfigPools {
    pub(super) fn update(&mut self, view: &mut ClusterView, snapshot: &Snapshot, changed: &mut Changed) {
        let pools = snapshot.objects::<Pool>();
        let has_new_selector =
            |name: &String| self.selectors.get(name) != pools.get(name).map(|pool| &pool.spec.node_selector);
        changed.every_node |= changed.pools.iter().any(has_new_selector);
        if changed.every_node {
            let selectors = pools.iter().map(|pool| (pool.metadata.name.clone(), pool.spec.node_selector.clone()));
            *self = Self { selectors: selectors.collect(), nodes: BTreeMap::new() };
            view.nodes = Nodes::default();
            for node in snapshot.objects::<Node>().iter() {
                self.read_node(&node.metadata.name, view, snapshot);
            }
            changed.pools.extend(self.selectors.keys().chain(view.pools.keys()).cloned());
        } else {
            for name in &changed.nodes {
                changed.pools.extend(self.read_node(name, view, snapshot));
            }
        }
        for name in &changed.pools {
            match pools.get(name) {
                Some(pool) => view.pools.insert(name.clone(), read_pool(pool, view)),
                None => view.pools.remove(name),
            };
        }
    }

    /// Returns the pools that the node was in and is in.
    fn read_node(&mut self, name: &str, view: &mut ClusterView, snapshot: &Snapshot) -> Vec<String> {
        let mut pools = Vec::from_iter(view.nodes.remove(name).map(|old| old.pool.clone()));
        let Some(node) = snapshot.objects::<Node>().get(name) else {
            self.nodes.remove(name);
            return pools;
        };
        let old = self.nodes.insert(name.to_owned(), Arc::clone(node));
        if old.is_none_or(|old| old.metadata.labels != node.metadata.labels) {
            pools.push(owner(node, snapshot).to_owned());
        }
        view.nodes.add(node::read(node, &pools[pools.len() - 1]));
        pools
    }
}

fn owner<'a>(node: &Node, snapshot: &'a Snapshot) -> &'a str {
    let pools = snapshot.objects::<Pool>();
    // The masters' progress is the control plane's, and shows on them even when their pool is not in sight.
    if pools.get(MASTER).is_none() && node.is_master() {
        return MASTER;
    }
    pool::owner(node, pools.iter().map(Arc::as_ref)).unwrap_or(NO_POOL)
}

fn read_pool(pool: &Pool, view: &ClusterView) -> PoolView {
    let census = view.nodes.census(&pool.metadata.name);
    // A dump may hold only some of the nodes.
    let has_every_node = view.coverage.continues || census.total >= pool.status.machine_count;
    let follows_masters = pool.metadata.name == pool::ARBITER
        && view.upgrade.target.as_deref().and_then(version::kubernetes_minor) >= Some(ARBITER_WAITS_FROM);
    let own = PoolView { follows_masters, ..by_own_status(pool) };
    if has_every_node && census.has_daemons() && pool.target().is_some() && !view.visibility.only_nodes_are_stale {
        PoolView { max_unavailable: pool.max_unavailable(census.total), ..own }.counted_from(census)
    } else {
        own
    }
}

fn by_own_status(pool: &Pool) -> PoolView {
    let (status, conditions) = (&pool.status, &pool.status.conditions);
    let is_updated = conditions.get(Type::Updated).map(|updated| updated.is_true());
    let total = status.machine_count;
    // For a moment after a render, the status still describes the configuration before it.
    let is_outdated = pool.is_rolling_out() && is_updated == Some(true);
    let on_target = if is_outdated { 0 } else { status.updated_machine_count.min(total) };
    PoolView {
        name: pool.metadata.name.clone(),
        is_control_plane: pool.is_control_plane(),
        follows_masters: false,
        own_schedule: None,
        target: pool.target().map(str::to_owned),
        origin: non_empty(&status.configuration.name).map(str::to_owned),
        by_nodes: false,
        is_counted: !status.uncounted,
        counts_the_release: status.counts_the_release,
        total,
        on_target,

        degraded: status.degraded_machine_count,
        max_unavailable: pool.max_unavailable(total),
        behind: total - on_target,
        unfinished: on_target < total || (status.uncounted && is_updated == Some(false)),
        declared_total: total,
        declared_updated: on_target,
        declared_unavailable: status.unavailable_machine_count,
        paused: pool.spec.paused,
        says_paused: pool.says_paused(),
        // Updating also turns False when a layered pool fails.
        pause_changed: if pool.spec.paused {
            conditions.changed(Type::Updating)
        } else {
            conditions.true_since(Type::Updating)
        },
        is_updated,
        updated_changed: conditions.changed(Type::Updated),
        fault: pool.fault().map(Condition::from),
        blames_nodes: conditions.when_true(Type::NodeDegraded).is_some(),
        image_build: pool.image_build().map(Condition::from),
    }
}

/// The nodes that match several custom pools, so that none updates them, each with those pools.
pub fn contested<'a>(view: &ClusterView, snapshot: &'a Snapshot) -> Vec<(&'a str, Vec<&'a str>)> {
    if view.nodes.census(NO_POOL).total == 0 {
        return Vec::new();
    }
    let unmanaged = view.nodes.iter().filter(|node| node.pool == NO_POOL && !node.is_windows);
    let contested = unmanaged.filter_map(|node| {
        let metadata = &snapshot.objects::<Node>().get(&node.name)?.metadata;
        let (_, custom) = pool::selecting(&metadata.labels, snapshot.objects::<Pool>().iter().map(Arc::as_ref));
        (custom.len() > 1).then_some((metadata.name.as_str(), custom))
    });
    contested.collect()
}
