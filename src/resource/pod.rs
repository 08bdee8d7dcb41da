//! What eviction rules need of a Pod. Its containers, where secrets live, are never decoded.

use super::{Owner, api_structs, condition::Conditions, labels::Labels};
use jiff::Timestamp;

api_structs! {
    pub struct Pod {
        pub metadata: Metadata,
        pub spec: Spec,
        pub status: Status,
    }

    pub struct Metadata {
        pub name: String,
        pub namespace: String,
        pub labels: Labels,
        pub annotations: Annotations,
        pub owner_references: Vec<Owner>,
        pub deletion_timestamp: Option<Timestamp>,
    }

    pub struct Annotations {
        #[serde(rename = "kubernetes.io/config.mirror")]
        pub mirror: Option<String>,
    }

    pub struct Spec {
        pub node_name: String,
    }

    pub struct Status {
        pub phase: String,
        pub conditions: Conditions,
    }
}

impl Pod {
    pub(super) fn slim(mut self) -> Self {
        self.status.conditions.keep(&["Ready"], |_| false);
        self
    }

    /// Whether a drain must ask a budget before it removes this pod.
    pub fn needs_eviction(&self) -> bool {
        self.metadata.deletion_timestamp.is_none()
            && self.metadata.annotations.mirror.is_none()
            && !self.metadata.owner_references.iter().any(|owner| matches!(owner.kind.as_str(), "DaemonSet" | "Node"))
            && !matches!(self.status.phase.as_str(), "Succeeded" | "Failed" | "Pending")
    }

    pub fn is_ready(&self) -> bool {
        self.status.conditions.when_true("Ready").is_some()
    }
}
