//! What eviction rules need of a Pod. Its containers, where secrets live, are never decoded.

use super::api::{self, Need, Owner, Path, Resource, api_enum, api_structs};
use super::condition::{Conditions, Type};
use super::labels::Labels;
use jiff::Timestamp;

api_enum!(Phase { Pending, Running, Succeeded, Failed });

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
        pub phase: Phase,
        pub conditions: Conditions,
    }
}

impl Resource for Pod {
    const PATH: Path = Path::built_in::<k8s_openapi::api::core::v1::Pod>();
    const NEED: Need = Need::Optional;
    const HOLDS_SECRETS: bool = true;

    fn key(&self) -> String {
        api::key(&self.metadata.namespace, &self.metadata.name)
    }

    fn slim(mut self) -> Self {
        self.status.conditions.keep(&[Type::Ready], |_| false);
        self
    }
}

impl Pod {
    /// Whether a drain must ask a budget before it removes this pod.
    pub fn needs_eviction(&self) -> bool {
        self.metadata.deletion_timestamp.is_none()
            && self.metadata.annotations.mirror.is_none()
            && !self.metadata.owner_references.iter().any(|owner| matches!(owner.kind.as_str(), "DaemonSet" | "Node"))
            && !matches!(self.status.phase, Phase::Succeeded | Phase::Failed | Phase::Pending)
    }

    pub fn is_ready(&self) -> bool {
        self.status.conditions.when_true(Type::Ready).is_some()
    }
}
