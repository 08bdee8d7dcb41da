//! A ClusterOperator: one component's version and health.

use super::api::{Need, Owner, Path, Resource, api_structs, non_empty};
use super::condition::{self, Condition, Conditions, Type};
use std::collections::BTreeMap;

api_structs! {
    pub struct ClusterOperator {
        pub metadata: Metadata,
        pub status: Status,
    }

    pub struct Metadata {
        pub name: String,
        pub annotations: BTreeMap<String, String>,
        pub owner_references: Vec<Owner>,
    }

    pub struct Status {
        pub versions: Vec<Version>,
        pub conditions: Conditions,
    }

    pub struct Version {
        pub name: String,
        pub version: String,
    }
}

impl Resource for ClusterOperator {
    const PATH: Path =
        Path { api_version: "config.openshift.io/v1", kind: "ClusterOperator", resource: "clusteroperators" };
    const NEED: Need = Need::Essential;

    fn key(&self) -> String {
        self.metadata.name.clone()
    }

    fn slim(mut self) -> Self {
        self.metadata.annotations.retain(|key, _| is_release_annotation(key));
        self.status.versions.retain(|version| version.name == "operator");
        let text_in_use = |c: &Condition| if c.r#type == Type::Available { !c.is_true() } else { c.is_true() };
        self.status.conditions.keep(&[Type::Available, Type::Degraded, Type::Progressing], text_in_use);
        self
    }
}

impl ClusterOperator {
    pub fn version(&self) -> Option<&str> {
        non_empty(&self.status.versions.iter().find(|version| version.name == "operator")?.version)
    }

    /// A mark proves that the operator was in some release. Before 4.16, lacking one proves nothing.
    pub fn has_release_mark(&self) -> bool {
        self.metadata.annotations.keys().any(|key| is_release_annotation(key))
            || self.metadata.owner_references.iter().any(|owner| owner.kind == "ClusterVersion")
    }

    pub fn progressing(&self) -> Option<&Condition> {
        self.status.conditions.when_true(Type::Progressing)
    }

    /// The conditions that make the cluster-version operator wait: unavailable first, then Degraded.
    pub fn faults(&self) -> impl Iterator<Item = &Condition> {
        let conditions = &self.status.conditions;
        let unavailable =
            conditions.get(Type::Available).filter(|c| c.is_false() || c.status == condition::Status::Unknown);
        unavailable.into_iter().chain(conditions.when_true(Type::Degraded))
    }

    pub fn is_unhealthy(&self) -> bool {
        self.faults().next().is_some()
    }
}

fn is_release_annotation(key: &str) -> bool {
    key.starts_with("include.release.openshift.io/") || key.starts_with("exclude.release.openshift.io/")
}
