//! One thing that is wrong, and the command to run next.

use crate::model::words::public_enum;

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
}

impl Finding {
    pub(super) fn new(kind: FindingKind, subject: &str, message: String, next: impl Into<String>) -> Self {
        Self { kind, subject: subject.to_owned(), message, next: next.into(), blocking: false, node: None }
    }

    pub(super) fn blocking(self, blocking: bool) -> Self {
        Self { blocking, ..self }
    }

    pub(super) fn on_node(self, node: &str) -> Self {
        Self { node: Some(node.to_owned()), ..self }
    }
}
