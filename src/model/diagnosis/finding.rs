//! One thing that is wrong, and the command to run next.

use super::commands;
use super::link::{Link, LinkKind};
use super::trouble::Trouble;
use crate::model::words::{public_enum, whole_seconds};
use jiff::Timestamp;

/// Keeps the report small when a thousand nodes fail alike.
pub const MOST_OF_A_KIND: usize = 20;

public_enum!(
    /// From the deepest cause to the most general remark, which is the order that findings are shown in.
    FindingKind {
        ReleaseRefused = "release_refused",
        DrainBlocked = "drain_blocked",
        PodTerminating = "pod_terminating",
        NodeDegraded = "node_degraded",
        PoolPaused = "pool_paused",
        NodeUnavailable = "node_unavailable",
        OperatorUnmanaged = "operator_unmanaged",
        WebhookFailing = "webhook_failing",
        PodFailing = "pod_failing",
        NodeSlow = "node_slow",
        PoolDegraded = "pool_degraded",
        VersionRegressed = "version_regressed",
        VersionOperatorFailing = "version_operator_failing",
        WorkloadStuck = "workload_stuck",
        OperatorUnhealthy = "operator_unhealthy",
        OperatorSlow = "operator_slow",
        PoolSlow = "pool_slow",
        VersionOperatorSilent = "version_operator_silent",
        NodeUnmanaged = "node_unmanaged",
        StatusDisagrees = "status_disagrees",
        PreviousIncomplete = "previous_incomplete",
        ObjectMalformed = "object_malformed",
    }
);

impl FindingKind {
    /// Healthy upgrades have these too, for a while.
    pub(super) fn may_pass_by_itself(self) -> bool {
        matches!(self, Self::OperatorUnhealthy | Self::OperatorSlow | Self::NodeSlow | Self::PoolSlow)
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub kind: FindingKind,
    pub subject: String,
    pub reason: Trouble,
    pub message: String,
    pub next: String,
    pub next_changes_cluster: bool,
    /// It holds the upgrade.
    pub blocking: bool,
    /// The operator that it explains, if that is one in particular.
    pub operator: Option<String>,
    /// The node that it is about, if any.
    pub node: Option<String>,
    /// When what it describes began.
    #[serde(serialize_with = "whole_seconds")]
    pub since: Option<Timestamp>,
    /// The pool that it holds up, if any.
    #[serde(skip)]
    pub pool: Option<String>,
    /// Its part of the chain, below operators and pools.
    #[serde(skip)]
    pub path: Vec<Link>,
}

impl Finding {
    pub(super) fn new(
        kind: FindingKind,
        reason: Trouble,
        subject: &str,
        message: String,
        next: impl Into<String>,
    ) -> Self {
        let next = next.into();
        Self {
            kind,
            subject: subject.to_owned(),
            reason,
            message,
            next_changes_cluster: commands::changes_cluster(&next),
            next,
            blocking: false,
            operator: None,
            node: None,
            since: None,
            pool: None,
            path: Vec::new(),
        }
    }

    /// Where it stands among the kinds.
    pub fn depth(&self) -> FindingKind {
        match self.kind {
            // That the cluster-version operator is down is otherwise a guess.
            _ if self.reason == Trouble::LeaseExpired => FindingKind::VersionOperatorFailing,
            // It stops a pool, and so is why that pool's nodes are degraded.
            FindingKind::WebhookFailing if self.operator.is_none() => FindingKind::PodTerminating,
            kind => kind,
        }
    }

    pub(super) fn blocking(self, blocking: bool) -> Self {
        Self { blocking, ..self }
    }

    pub(super) fn since(self, since: Option<Timestamp>) -> Self {
        Self { since, ..self }
    }

    pub(super) fn explaining(self, operator: &str) -> Self {
        Self { operator: Some(operator.to_owned()), ..self }
    }

    pub(super) fn in_pool(self, pool: &str) -> Self {
        Self { pool: Some(pool.to_owned()), ..self }
    }

    pub(super) fn on_node(self, node: &str) -> Self {
        Self { node: Some(node.to_owned()), ..self.then(LinkKind::Node, node) }
    }

    /// Adds a link to its path.
    pub(super) fn then(mut self, kind: LinkKind, name: &str) -> Self {
        self.path.push(Link::new(kind, name));
        self
    }
}
