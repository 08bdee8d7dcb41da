//! Every node and every whole message. They grow with the cluster, so a report has them only on request.

use super::platform::upgrade;
use super::progress::status::Status;
use super::progress::status::nodes::NodeState;
use super::view::node::{Activity, NodeView};
use super::words::whole_seconds;
use crate::resource::condition::{Condition, Type};
use crate::resource::{ClusterOperator, Kind, Pool, cluster_version, non_empty};
use crate::snapshot::Snapshot;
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
    pub(super) fn of(status: &Status, snapshot: &Snapshot) -> Self {
        let mut nodes: Vec<_> = status.situation.view.nodes.iter().map(|each| node(status, each)).collect();
        nodes.sort_by(|a, b| (&a.pool, a.state).cmp(&(&b.pool, b.state)));
        Self { nodes, messages: messages(status, snapshot) }
    }
}

fn owned(text: &str) -> Option<String> {
    non_empty(text).map(str::to_owned)
}

fn node(status: &Status, node: &NodeView) -> Node {
    let situation = &status.situation;
    let trip = situation.journal.nodes.trip(&node.name);
    Node {
        name: node.name.clone(),
        pool: owned(&node.pool),
        state: NodeState::of(situation, status.phase, node),
        step: trip.map(|trip| trip.activity),
        since: situation.past(trip.map_or(node.unavailable_since, |trip| trip.activity_since)),
        unavailable: node.unavailability,
        kubelet: owned(&node.kubelet),
        configuration: if situation.view.is_hosted { None } else { owned(&node.configuration) },
    }
}

fn messages(status: &Status, snapshot: &Snapshot) -> Vec<Message> {
    let view = status.situation.view;
    let message = |kind: Kind, name: &str, condition: &Condition| Message {
        kind: kind.name(),
        name: name.to_owned(),
        condition: format!("{}={}", condition.r#type.as_str(), condition.status.as_str()),
        reason: owned(&condition.reason),
        since: status.situation.past(condition.last_transition_time),
        message: condition.message.clone(),
    };
    let is_of_note = |condition: &&Condition| (condition.r#type == Type::ReleaseAccepted) != condition.is_true();
    let of_version = upgrade::conditions(snapshot).0.iter().filter(is_of_note);
    let mut messages: Vec<_> =
        of_version.map(|each| message(Kind::ClusterVersion, cluster_version::NAME, each)).collect();
    for operator in snapshot.objects::<ClusterOperator>().iter() {
        let conditions = operator.faults().chain(operator.progressing());
        messages.extend(conditions.map(|each| message(Kind::ClusterOperator, &operator.metadata.name, each)));
    }
    for pool in snapshot.objects::<Pool>().iter() {
        messages.extend(pool.fault().map(|each| message(Kind::Pool, &pool.metadata.name, each)));
    }
    let degraded = view.nodes.iter().filter_map(|node| Some((node, node.failure.as_ref()?)));
    messages.extend(degraded.map(|(node, failure)| Message {
        kind: Kind::Node.name(),
        name: node.name.clone(),
        condition: format!("state={}", failure.state),
        reason: None,
        since: None,
        message: failure.reason.clone(),
    }));
    messages
}
