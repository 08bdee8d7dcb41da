//! A hosted cluster's node pools, from its Nodes alone: the NodePool objects are in the management cluster.
//!
//! They are put in the words of a MachineConfigPool and its nodes, so that one set of rules follows both.

use super::levels::MACHINE_CONFIG;
use super::node::ready_changed;
use super::upgrade::Upgrade;
use crate::resource::condition::{Condition, Status, Type};
use crate::resource::node::{DaemonState, NODE_POOL};
use crate::resource::{Kind, Node, Pool};
use crate::snapshot::Snapshot;
use crate::version;
use itertools::Itertools;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use std::collections::BTreeMap;
use std::sync::Arc;

const NEW: &str = "new";
const OLD: &str = "old";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Current,
    /// It is on an earlier minor release, which it may stay on.
    Trails,
    /// It has two kubelets, or trails with a node in flight.
    Moves,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodePools {
    pub pools: BTreeMap<String, Arc<Pool>>,
    pub standings: BTreeMap<String, Standing>,
}

impl NodePools {
    /// With every node, in those words. `None` if the cluster has no node pools.
    pub(super) fn read(snapshot: &Snapshot, upgrade: &Upgrade) -> Option<(Self, Vec<Arc<Node>>)> {
        if snapshot.has_any(Kind::Pool) || snapshot.contains(Kind::ClusterOperator, MACHINE_CONFIG) {
            return None;
        }
        let mut by_pool: BTreeMap<_, Vec<&Node>> = BTreeMap::new();
        for node in snapshot.objects::<Node>().iter() {
            by_pool.entry(node.metadata.labels.get(NODE_POOL).filter(|name| !name.is_empty())).or_default().push(node);
        }
        let mut nodes = by_pool.remove(&None).unwrap_or_default().into_iter().cloned().collect_vec();
        let mut all = Self::default();
        for (name, members) in by_pool.into_iter().filter_map(|(name, members)| Some((name?, members))) {
            let node_pool = NodePool::of(&members, upgrade);
            let members = members.iter().map(|node| node_pool.translate(node)).collect_vec();
            all.pools.insert(name.to_owned(), Arc::new(pool(name, &members)));
            all.standings.insert(name.to_owned(), node_pool.standing);
            nodes.extend(members);
        }
        (!all.pools.is_empty()).then(|| (all, nodes.into_iter().map(Arc::new).collect()))
    }
}

struct NodePool<'a> {
    standing: Standing,
    /// The kubelet that its nodes move to, once one of them has it.
    goal: Option<&'a str>,
    /// Nothing but a cordon then shows that a node is being drained.
    replaces_nodes: bool,
}

impl<'a> NodePool<'a> {
    fn of(members: &[&'a Node], upgrade: &Upgrade) -> Self {
        let kubelets = members.iter().map(|node| node.status.node_info.kubelet_version.as_str());
        let newest = version::newest(kubelets.clone()).unwrap_or_default();
        let is_mixed = kubelets.into_iter().any(|kubelet| version::is_older(kubelet, newest));
        let trails = upgrade.target.as_deref().is_some_and(|target| version::minors_behind(newest, target) > Some(0));
        let standing = match (is_mixed, trails) {
            (false, false) => Standing::Current,
            (false, true) if !members.iter().any(|node| node.is_picked()) => Standing::Trails,
            _ => Standing::Moves,
        };
        let replaces_nodes = members.iter().all(|node| node.metadata.annotations.desired_config.is_empty());
        Self { standing, goal: (is_mixed || !trails).then_some(newest), replaces_nodes }
    }

    fn translate(&self, node: &Node) -> Node {
        let is_behind = self.goal.is_none_or(|goal| version::is_older(&node.status.node_info.kubelet_version, goal));
        let is_being_replaced =
            self.standing == Standing::Moves && self.replaces_nodes && is_behind && node.is_cordoned();
        let mut translated = node.clone();
        let annotations = &mut translated.metadata.annotations;
        // Its own configuration stays in the name, so that a trip which leaves it behind still ends in a change.
        let own = format!("{OLD}{}", annotations.current_config);
        annotations.current_config = if is_behind || node.is_picked() { own } else { NEW.into() };
        if is_being_replaced {
            annotations.desired_drain = format!("drain-{NEW}");
        }
        if is_being_replaced || node.is_picked() {
            annotations.desired_config = NEW.into();
        } else {
            annotations.desired_config.clone_from(&annotations.current_config);
        }
        if annotations.state == DaemonState::Unset {
            annotations.state = DaemonState::Done;
        }
        translated
    }
}

/// `members` are translated.
fn pool(name: &str, members: &[Node]) -> Pool {
    let updated = members.iter().filter(|node| node.metadata.annotations.current_config == NEW);
    let in_flight = members.iter().filter(|node| node.is_picked());
    let count = |nodes: usize| u32::try_from(nodes).unwrap_or(u32::MAX);

    let mut pool = Pool::default();
    pool.metadata.name = name.to_owned();
    pool.spec.node_selector.match_labels = [(NODE_POOL, name)].into_iter().collect();
    pool.spec.configuration.name = NEW.into();
    // Its own setting is out of sight.
    pool.spec.max_unavailable = in_flight.clone().count().try_into().ok().map(IntOrString::Int);
    (pool.status.machine_count, pool.status.updated_machine_count) =
        (count(members.len()), count(updated.clone().count()));
    let is_updated = pool.status.updated_machine_count == pool.status.machine_count;
    pool.status.configuration.name = if is_updated { NEW } else { OLD }.into();
    if !is_updated {
        let first_step = updated.filter_map(ready_changed).chain(in_flight.filter_map(Node::cordoned_at)).min();
        let (r#type, status) = (Type::Updated, Status::False);
        pool.status.conditions.0.push(Condition {
            r#type,
            status,
            last_transition_time: first_step,
            ..Condition::default()
        });
    }
    pool
}
