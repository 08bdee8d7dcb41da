//! Every node and every whole message. They grow with the cluster, so a report has them only on request.

use super::platform::membership::Member;
use super::platform::node::Activity;
use super::progress::status::Status;
use super::progress::status::nodes::NodeState;
use super::words::whole_seconds;
use crate::resource::condition::{Condition, Type};
use crate::resource::{Kind, cluster_version, non_empty};
use jiff::Timestamp;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Details {
    /// By pool, and within one the most urgent first.
    pub nodes: Vec<Node>,
    pub messages: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Node {
    pub name: String,
    pub pool: Option<String>,
    pub state: NodeState,
    pub step: Option<Activity>,
    /// Of its step, or else of its being unavailable.
    #[serde(serialize_with = "whole_seconds")]
    pub since: Option<Timestamp>,
    pub unavailable: Option<&'static str>,
    pub kubelet: Option<String>,
    pub configuration: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Message {
    pub kind: &'static str,
    pub name: String,
    /// Such as `Degraded=True`.
    pub condition: String,
    pub reason: Option<String>,
    #[serde(serialize_with = "whole_seconds")]
    pub since: Option<Timestamp>,
    pub message: String,
}

impl Details {
    pub(super) fn of(status: &Status) -> Self {
        let mut nodes: Vec<_> = status.situation.facts.nodes.iter().map(|member| node(status, member)).collect();
        nodes.sort_by(|a, b| (&a.pool, a.state).cmp(&(&b.pool, b.state)));
        Self { nodes, messages: messages(status) }
    }
}

fn owned(text: &str) -> Option<String> {
    non_empty(text).map(str::to_owned)
}

fn node(status: &Status, member: &Member) -> Node {
    let (situation, node) = (&status.situation, &member.node);
    let trip = situation.journal.nodes.trip(&node.metadata.name);
    Node {
        name: node.metadata.name.clone(),
        pool: owned(&member.pool),
        state: NodeState::of(situation, status.phase, member),
        step: trip.map(|trip| trip.activity),
        since: situation.past(trip.map_or(node.unavailable_since(), |trip| trip.activity_since)),
        unavailable: node.unavailability(),
        kubelet: owned(&node.status.node_info.kubelet_version),
        configuration: if situation.facts.is_hosted() {
            None
        } else {
            owned(&node.metadata.annotations.current_config)
        },
    }
}

fn messages(status: &Status) -> Vec<Message> {
    let facts = status.situation.facts;
    let message = |kind: Kind, name: &str, condition: &Condition| Message {
        kind: kind.name(),
        name: name.to_owned(),
        condition: format!("{}={}", condition.r#type.as_str(), condition.status.as_str()),
        reason: owned(&condition.reason),
        since: status.situation.past(condition.last_transition_time),
        message: condition.message.clone(),
    };
    let is_of_note = |condition: &&Condition| (condition.r#type == Type::ReleaseAccepted) != condition.is_true();
    let of_version = facts.upgrade.conditions().0.iter().filter(is_of_note);
    let mut messages: Vec<_> =
        of_version.map(|each| message(Kind::ClusterVersion, cluster_version::NAME, each)).collect();
    for operator in &facts.operators.all {
        let conditions = operator.object.faults().chain(operator.object.progressing());
        messages.extend(conditions.map(|each| message(Kind::ClusterOperator, operator.name(), each)));
    }
    for (name, pool) in &facts.pools {
        messages.extend(pool.fault().map(|each| message(Kind::Pool, name, each)));
    }
    let degraded = facts.nodes.iter().filter(|member| member.node.is_degraded()).map(|member| &member.node.metadata);
    messages.extend(degraded.map(|node| Message {
        kind: Kind::Node.name(),
        name: node.name.clone(),
        condition: format!("state={}", node.annotations.state.as_str()),
        reason: None,
        since: None,
        message: node.annotations.reason.clone(),
    }));
    messages
}
