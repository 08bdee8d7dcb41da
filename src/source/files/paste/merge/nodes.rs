//! The nodes of a paste.

use super::conditions;
use crate::resource::condition::{Condition, Type};
use crate::resource::node::DaemonState;
use crate::resource::{Node, Object, Pool, UNNAMED, mentions};
use crate::source::files::paste::clue::NodeClue;
use itertools::Itertools;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Nodes {
    all: BTreeMap<String, Node>,
    /// The last failure that came without its node's name.
    unclaimed: Option<String>,
}

/// By convention a pool selects the role of its own name.
pub fn role_label(role: &str) -> (String, &'static str) {
    (format!("node-role.kubernetes.io/{}", if role == "control-plane" { "master" } else { role }), "")
}

impl Nodes {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty() && self.unclaimed.is_none()
    }

    pub fn put(&mut self, node: Node) {
        self.all.insert(node.metadata.name.clone(), node);
    }

    fn node(&mut self, name: &str) -> &mut Node {
        let node = self.all.entry(name.to_owned()).or_default();
        node.metadata.name = name.into();
        node
    }

    pub fn add(&mut self, name: &str, clue: NodeClue) {
        match clue {
            NodeClue::Failure(reason) if name.is_empty() && reason.is_empty() => {
                _ = self.unclaimed.get_or_insert(reason)
            }
            NodeClue::Failure(reason) if name.is_empty() => self.unclaimed = Some(reason),
            NodeClue::Failure(reason) => fail(self.node(name), reason),
            NodeClue::Roles(roles) if roles.is_empty() => _ = self.node(name),
            NodeClue::Roles(roles) => {
                self.node(name).metadata.labels = roles.iter().map(|role| role_label(role)).collect()
            }
            NodeClue::Kubelet(version) => self.node(name).status.node_info.kubelet_version = version,
            NodeClue::Cordoned(cordoned) => self.node(name).spec.unschedulable = cordoned,
        }
    }

    pub fn set_condition(&mut self, name: &str, condition: Condition) {
        if condition.r#type == Type::Ready || condition.is_true() {
            conditions::set(&mut self.node(name).status.conditions, condition);
        }
    }

    /// An operator's word counts only for a node that is listed without its readiness.
    pub fn hear_not_ready(&mut self, name: &str) {
        if self.all.get(name).is_some_and(|node| node.status.conditions.get(Type::Ready).is_none()) {
            self.set_condition(name, Condition::new(Type::Ready, false, None));
        }
    }

    pub fn finish(mut self, pools: &BTreeMap<String, Pool>) -> impl Iterator<Item = Object> + use<> {
        // A pool that came as a whole document still has its nodes' words in its message.
        for (name, pool) in pools {
            let reports = pool.fault().map(|fault| mentions::node_reports(&fault.message)).unwrap_or_default();
            for (node, reason) in reports {
                if !self.all.get(&node).is_some_and(Node::is_degraded) {
                    self.add(&node, NodeClue::Roles(vec![name.clone()]));
                    self.add(&node, NodeClue::Failure(reason));
                }
            }
        }
        if let Some(reason) = self.unclaimed.take() {
            self.place(reason);
        }
        let degraded_pools =
            pools.values().filter(|pool| pool.fault().is_some() || pool.status.degraded_machine_count > 0);
        let only_degraded_pool = degraded_pools.exactly_one().ok();
        for node in
            self.all.values_mut().filter(|node| node.is_degraded() && node.metadata.labels.iter().next().is_none())
        {
            let pool = mentions::rendered_for(&node.metadata.annotations.reason)
                .or(only_degraded_pool.map(|pool| pool.metadata.name.clone()));
            node.metadata.labels = pool.iter().map(|pool| role_label(pool)).collect();
        }
        self.all.into_values().map(Object::from)
    }

    /// A failure without a name adds to the only node that is known to fail, or else to the only one that is cordoned.
    fn place(&mut self, reason: String) {
        let only = |test: fn(&Node) -> bool| {
            self.all.iter().filter(|(_, node)| test(node)).map(|(name, _)| name.clone()).exactly_one().ok()
        };
        let name = only(Node::is_degraded).or(only(Node::is_cordoned)).unwrap_or(UNNAMED.into());
        let node = self.node(&name);
        let known = &node.metadata.annotations.reason;
        let both = if known.contains(&reason) { known.clone() } else { format!("{known} {reason}").trim().to_owned() };
        fail(node, both);
    }
}

fn fail(node: &mut Node, reason: String) {
    let annotations = &mut node.metadata.annotations;
    annotations.state = DaemonState::Degraded;
    if !annotations.reason.contains(&reason) {
        annotations.reason = reason;
    }
}
