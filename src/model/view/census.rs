//! The nodes, with a running count for each pool, so that nothing has to walk the thousands that are not moving.

use super::node::{MASTER, NodeView};
use crate::version;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Nodes {
    all: ByName,
    censuses: BTreeMap<String, Census>,
}

type ByName = BTreeMap<String, Arc<NodeView>>;

/// The nodes of one pool.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Census {
    pub total: u32,
    pub groups: BTreeMap<Group, u32>,
    pub picked: ByName,
    pub degraded: ByName,
    /// These count against `maxUnavailable` without having been picked.
    pub unavailable: ByName,
    /// So do these, although they are Ready: the machine-config daemon has not annotated them.
    pub without_daemon: ByName,
}

/// What the nodes of a group have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group {
    pub configuration: String,
    pub kubelet: String,
    pub done: bool,
    pub has_daemon: bool,
    pub tenths_of_trip: u32,
}

static EMPTY: Census = Census {
    total: 0,
    groups: BTreeMap::new(),
    picked: BTreeMap::new(),
    degraded: BTreeMap::new(),
    unavailable: BTreeMap::new(),
    without_daemon: BTreeMap::new(),
};

impl Nodes {
    /// The node must not be there already.
    pub fn add(&mut self, node: NodeView) {
        let node = Arc::new(node);
        self.censuses.entry(node.pool.clone()).or_default().add(&node);
        self.all.insert(node.name.clone(), node);
    }

    pub fn remove(&mut self, name: &str) -> Option<Arc<NodeView>> {
        let node = self.all.remove(name)?;
        let census = self.censuses.get_mut(&node.pool)?;
        census.remove(&node);
        if census.total == 0 {
            self.censuses.remove(&node.pool);
        }
        Some(node)
    }

    pub fn get(&self, name: &str) -> Option<&NodeView> {
        self.all.get(name).map(Arc::as_ref)
    }

    pub fn iter(&self) -> impl Iterator<Item = &NodeView> + Clone {
        self.all.values().map(Arc::as_ref)
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// The names of the pools that have nodes.
    pub fn pools(&self) -> impl Iterator<Item = &String> {
        self.censuses.keys()
    }

    pub fn census(&self, pool: &str) -> &Census {
        self.censuses.get(pool).unwrap_or(&EMPTY)
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.censuses.values().flat_map(|census| census.groups.keys())
    }

    /// The nodes that are being updated, in any pool or none.
    pub fn picked(&self) -> impl Iterator<Item = &NodeView> {
        self.censuses.values().flat_map(|census| census.picked.values()).map(Arc::as_ref)
    }

    /// The nodes that are not Ready, in any pool or none.
    pub fn down(&self) -> impl Iterator<Item = &NodeView> {
        let out = self.censuses.values().flat_map(|census| census.picked.values().chain(census.unavailable.values()));
        out.map(Arc::as_ref).filter(|node| node.is_down)
    }

    /// Whether `kubelet` is of an earlier release than the masters'. Builds of one version differ only in their suffix.
    pub fn trails_masters(&self, kubelet: &str) -> bool {
        let of_masters = self.census(MASTER).kubelets();
        if kubelet.is_empty() || of_masters.clone().all(|of_master| of_master == kubelet) {
            return false;
        }
        version::newest(of_masters).is_some_and(|newest| kubelet != newest && !version::is_older(newest, kubelet))
    }
}

impl Census {
    fn add(&mut self, node: &Arc<NodeView>) {
        self.total += 1;
        *self.groups.entry(Group::of(node)).or_default() += 1;
        let entry = || (node.name.clone(), Arc::clone(node));
        if node.is_picked() {
            self.picked.extend([entry()]);
        } else if node.unavailability.is_some() {
            self.unavailable.extend([entry()]);
        } else if node.configuration.is_empty() {
            self.without_daemon.extend([entry()]);
        }
        if node.is_degraded() {
            self.degraded.extend([entry()]);
        }
    }

    fn remove(&mut self, node: &NodeView) {
        self.total -= 1;
        *self.groups.entry(Group::of(node)).or_default() -= 1;
        self.groups.retain(|_, size| *size > 0);
        for nodes in [&mut self.picked, &mut self.degraded, &mut self.unavailable, &mut self.without_daemon] {
            nodes.remove(&node.name);
        }
    }

    pub fn count(&self, test: impl Fn(&Group) -> bool) -> u32 {
        self.groups.iter().filter(|(group, _)| test(group)).map(|(_, size)| size).sum()
    }

    pub fn kubelets(&self) -> impl Iterator<Item = &str> + Clone {
        self.groups.keys().map(|group| group.kubelet.as_str())
    }

    pub fn has_daemons(&self) -> bool {
        self.groups.keys().any(|group| group.has_daemon)
    }
}

impl Group {
    pub fn of(node: &NodeView) -> Self {
        Self {
            configuration: node.configuration.clone(),
            kubelet: node.kubelet.clone(),
            done: node.is_done,
            has_daemon: node.has_daemon,
            tenths_of_trip: node.tenths_of_trip(),
        }
    }

    /// What all the configurations of one pool have in common. Each is named `rendered-POOL-HASH`.
    pub fn family(&self) -> &str {
        self.configuration.rsplit_once('-').map_or("", |(family, _)| family)
    }
}
