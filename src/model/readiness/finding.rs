//! One thing that stands in the next upgrade's way, or is worth knowing first.

use crate::model::diagnosis::commands;
use crate::model::status::situation::Situation;
use crate::model::words::public_enum;
use jiff::{SignedDuration, Timestamp};

public_enum!(Effect { Refuses = "refuses", Stalls = "stalls", Advice = "advice" });

public_enum!(
    /// In the order in which findings of one effect are shown. A kind that a running upgrade has too keeps its name.
    Kind {
        NotUpgradeable = "not_upgradeable",
        ReleaseRefused = "release_refused",
        UpdateRisk = "update_risk",
        NodeDegraded = "node_degraded",
        NodeUnavailable = "node_unavailable",
        NodeSlow = "node_slow",
        PoolDegraded = "pool_degraded",
        PoolPaused = "pool_paused",
        OperatorUnmanaged = "operator_unmanaged",
        OperatorUnhealthy = "operator_unhealthy",
        VersionOperatorFailing = "version_operator_failing",
        WebhookFailing = "webhook_failing",
        BudgetBlocksDrain = "budget_blocks_drain",
        PoolUpdating = "pool_updating",
        QuorumAtRisk = "quorum_at_risk",
        NoSpareNode = "no_spare_node",
    }
);

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub kind: Kind,
    pub subject: String,
    pub effect: Effect,
    pub message: String,
    pub remedy: String,
    pub next: String,
    pub next_changes_cluster: bool,
}

impl Finding {
    pub(super) fn new(
        kind: Kind,
        subject: &str,
        effect: Effect,
        message: String,
        remedy: &str,
        next: impl Into<String>,
    ) -> Self {
        let (subject, remedy, next) = (subject.to_owned(), remedy.to_owned(), next.into());
        Self { kind, subject, effect, message, remedy, next_changes_cluster: commands::changes_cluster(&next), next }
    }
}

impl Effect {
    pub(super) fn stalls_if(stalls: bool) -> Self {
        if stalls { Self::Stalls } else { Self::Advice }
    }
}

/// Whether a fault is known to be younger than `span`, and so may pass by itself. One without a date is not.
pub(super) fn is_recent(situation: &Situation, since: Option<Timestamp>, span: SignedDuration) -> bool {
    !situation.time_is_a_guess() && since.is_some() && !situation.has_lasted(since, span)
}
