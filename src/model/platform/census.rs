//! A running count of one pool's nodes, so that nothing has to walk the thousands that are not moving.

use super::milestones::Step;
use super::node;
use crate::resource::Node;
use crate::resource::node::DaemonState;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What the nodes of a group have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Group {
    /// Empty while a node joins, and in a paste.
    pub configuration: String,
    pub kubelet: String,
    pub done: bool,
    pub has_daemon: bool,
    /// Picked, and down or back up again.
    pub rebooted: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Census {
    pub total: u32,
    pub groups: BTreeMap<Group, u32>,
    pub picked: BTreeMap<String, Arc<Node>>,
    pub degraded: BTreeMap<String, Arc<Node>>,
    /// They count against `maxUnavailable` without having been picked.
    pub unavailable: BTreeMap<String, Arc<Node>>,
    /// So do these, although they are Ready: the machine-config daemon has not annotated them.
    pub without_daemon: BTreeMap<String, Arc<Node>>,
}

pub(super) static EMPTY: Census = Census {
    total: 0,
    groups: BTreeMap::new(),
    picked: BTreeMap::new(),
    degraded: BTreeMap::new(),
    unavailable: BTreeMap::new(),
    without_daemon: BTreeMap::new(),
};

impl Census {
    pub(super) fn add(&mut self, node: &Arc<Node>) {
        self.total += 1;
        *self.groups.entry(group(node)).or_default() += 1;
        let entry = || (node.metadata.name.clone(), Arc::clone(node));
        if node.is_picked() {
            self.picked.extend([entry()]);
        } else if node.unavailability().is_some() {
            self.unavailable.extend([entry()]);
        } else if node.metadata.annotations.current_config.is_empty() {
            self.without_daemon.extend([entry()]);
        }
        if node.is_degraded() {
            self.degraded.extend([entry()]);
        }
    }

    pub(super) fn remove(&mut self, node: &Node) {
        self.total -= 1;
        *self.groups.entry(group(node)).or_default() -= 1;
        self.groups.retain(|_, size| *size > 0);
        for nodes in [&mut self.picked, &mut self.degraded, &mut self.unavailable, &mut self.without_daemon] {
            nodes.remove(&node.metadata.name);
        }
    }

    pub fn count(&self, test: impl Fn(&Group) -> bool) -> u32 {
        self.groups.iter().filter(|(group, _)| test(group)).map(|(_, size)| size).sum()
    }

    /// Whether the nodes say anything of their configuration. Those of a paste do not.
    pub fn has_daemons(&self) -> bool {
        self.groups.keys().any(|group| group.has_daemon)
    }
}

fn group(node: &Node) -> Group {
    Group {
        configuration: node.metadata.annotations.current_config.clone(),
        kubelet: node.status.node_info.kubelet_version.clone(),
        done: node.is_done(),
        has_daemon: node.metadata.annotations.state != DaemonState::Unset,
        rebooted: node.is_picked() && node::step(node) >= Step::WentDown,
    }
}
