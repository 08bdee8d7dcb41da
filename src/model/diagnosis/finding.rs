//! One thing that is wrong, and the command to run next.

use crate::model::words::{public_enum, whole_seconds};
use jiff::Timestamp;

/// Keeps the report small when a thousand nodes fail alike.
pub const MOST_OF_A_KIND: usize = 20;

public_enum!(
    /// From the deepest cause to the most general remark, which is the order that findings are shown in.
    FindingKind {
        ReleaseRefused = "release_refused",
        DrainBlocked = "drain_blocked",
        NodeDegraded = "node_degraded",
        PoolPaused = "pool_paused",
        NodeUnavailable = "node_unavailable",
        NodeSlow = "node_slow",
        PoolDegraded = "pool_degraded",
        VersionRegressed = "version_regressed",
        VersionOperatorFailing = "version_operator_failing",
        OperatorUnhealthy = "operator_unhealthy",
        OperatorSlow = "operator_slow",
        PoolSlow = "pool_slow",
        VersionOperatorSilent = "version_operator_silent",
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

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub subject: String,
    pub message: String,
    pub next: String,
    /// It holds the upgrade.
    pub blocking: bool,
    /// The node that it is about, if any.
    pub node: Option<String>,
    /// When what it describes began.
    #[serde(serialize_with = "whole_seconds")]
    pub since: Option<Timestamp>,
}

impl Finding {
    pub(super) fn new(kind: FindingKind, subject: &str, message: String, next: impl Into<String>) -> Self {
        Self { kind, subject: subject.to_owned(), message, next: next.into(), blocking: false, node: None, since: None }
    }

    pub(super) fn blocking(self, blocking: bool) -> Self {
        Self { blocking, ..self }
    }

    pub(super) fn since(self, since: Option<Timestamp>) -> Self {
        Self { since, ..self }
    }

    pub(super) fn on_node(self, node: &str) -> Self {
        Self { node: Some(node.to_owned()), ..self }
    }
}
