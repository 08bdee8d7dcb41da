//! One thing that is wrong, and the command to run next.

use super::commands::Command;
use super::link::{Link, LinkKind};
use super::remedies;
use super::trouble::Trouble;
use super::words::Words;
use crate::model::words::{public_enum, whole_seconds};
use jiff::Timestamp;

/// Keeps the report small when a thousand nodes fail alike.
pub const MOST_OF_A_KIND: usize = 20;

public_enum!(
    /// From the deepest cause to the most general remark, which is the order that findings are shown in.
    FindingKind {
        NotUpgradeable = "not_upgradeable",
        ReleaseRefused = "release_refused",
        UpdateRisk = "update_risk",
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
        BudgetBlocksDrain = "budget_blocks_drain",
        VmBlocksDrain = "vm_blocks_drain",
        NodeUnmanaged = "node_unmanaged",
        PoolUpdating = "pool_updating",
        QuorumAtRisk = "quorum_at_risk",
        NoSpareNode = "no_spare_node",
        LabelMissing = "label_missing",
        StatusDisagrees = "status_disagrees",
        PreviousIncomplete = "previous_incomplete",
        ObjectMalformed = "object_malformed",
        NotSeen = "not_seen",
    }
);

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub kind: FindingKind,
    pub subject: String,
    pub reason: Trouble,
    pub message: String,
    /// The message without what changes with time alone.
    #[serde(skip)]
    pub timeless_message: String,
    /// What the message goes on to list, one to a line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<String>,
    /// Another name by which it can be accepted.
    #[serde(skip)]
    pub alias: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    #[serde(flatten)]
    pub next: Command,
    /// It holds the upgrade, or would hold the next one.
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
    pub fn new(kind: FindingKind, reason: Trouble, subject: &str, message: impl Into<Words>, next: Command) -> Self {
        let Words { current: message, timeless: timeless_message } = message.into();
        Self {
            kind,
            subject: subject.to_owned(),
            reason,
            message,
            timeless_message,
            items: Vec::new(),
            alias: None,
            remedy: remedies::usual(reason).map(str::to_owned),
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
            _ if self.reason == Trouble::EtcdMemberDown => FindingKind::DrainBlocked,
            // It stops a pool, and so is why that pool's nodes are degraded.
            FindingKind::WebhookFailing if self.operator.is_none() => FindingKind::PodTerminating,
            kind => kind,
        }
    }

    /// It may be what holds a drain, and nothing that could be read proves that.
    pub fn is_suspect(&self) -> bool {
        self.reason == Trouble::SuspectBudget
    }

    /// Healthy upgrades have these too, for a while.
    pub fn may_pass_by_itself(&self) -> bool {
        use FindingKind::{NodeSlow, OperatorSlow, OperatorUnhealthy, PoolSlow};
        matches!(self.kind, OperatorUnhealthy | OperatorSlow | NodeSlow | PoolSlow) || self.is_suspect()
    }

    /// Adds a sentence to its message.
    pub fn and(self, sentence: impl Into<Words>) -> Self {
        let Words { current, timeless } = self.words().then(" ").then(sentence);
        Self { message: current, timeless_message: timeless, ..self }
    }

    pub fn words(&self) -> Words {
        Words::new(&self.message, &self.timeless_message)
    }

    pub fn remedy(self, remedy: &str) -> Self {
        Self { remedy: Some(remedy.to_owned()), ..self }
    }

    pub fn blocking(self, blocking: bool) -> Self {
        Self { blocking, ..self }
    }

    pub fn since(self, since: Option<Timestamp>) -> Self {
        Self { since, ..self }
    }

    pub fn explaining(self, operator: &str) -> Self {
        Self { operator: Some(operator.to_owned()), ..self }
    }

    pub fn in_pool(self, pool: &str) -> Self {
        Self { pool: Some(pool.to_owned()), ..self }
    }

    pub fn on_node(self, node: &str) -> Self {
        Self { node: Some(node.to_owned()), ..self.then(LinkKind::Node, node) }
    }

    /// Adds a link to its path.
    pub fn then(mut self, kind: LinkKind, name: &str) -> Self {
        self.path.push(Link::new(kind, name));
        self
    }
}
