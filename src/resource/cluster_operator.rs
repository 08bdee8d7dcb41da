//! A ClusterOperator: one component's version and health.

use super::api::{Need, Owner, Path, Resource, api_structs, non_empty};
use super::condition::{Condition, Conditions, Type};
use super::{condition, progressing};
use crate::version;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The entry of `status.versions` that is the operator's own. The others are its operands'.
const OPERATOR: &str = "operator";
/// network keeps the status of each of its unfinished workloads here, as JSON.
const LAST_SEEN_STATE: &str = "network.operator.openshift.io/last-seen-state";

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
        /// A paste has the command that shows it in full.
        #[serde(skip)]
        pub was_described: bool,
    }

    pub struct Version {
        pub name: String,
        pub version: String,
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct LastSeenState {
    daemonset_states: Option<Vec<WorkloadState>>,
    deployment_states: Option<Vec<WorkloadState>>,
    statefulset_states: Option<Vec<WorkloadState>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct WorkloadState {
    name: String,
    last_change_time: Option<Timestamp>,
}

impl Version {
    /// authentication writes its OAuth server's as `RELEASE_openshift`.
    pub fn release(&self) -> &str {
        self.version.strip_suffix("_openshift").unwrap_or(&self.version)
    }
}

impl Resource for ClusterOperator {
    const PATH: Path =
        Path { api_version: "config.openshift.io/v1", kind: "ClusterOperator", resource: "clusteroperators" };
    const NEED: Need = Need::Essential;

    fn key(&self) -> String {
        self.metadata.name.clone()
    }

    fn messages(&mut self) -> Vec<&mut String> {
        self.status.conditions.texts().collect()
    }

    fn slim(mut self) -> Self {
        let last_seen = self.last_seen_state().and_then(|state| serde_json::to_string(&state).ok());
        self.metadata.annotations.retain(|key, _| is_release_annotation(key));
        self.metadata.annotations.extend(last_seen.map(|state| (LAST_SEEN_STATE.to_owned(), state)));
        // The others hold pull specs and the like, which no release can be told from.
        self.status.versions.retain(|entry| entry.name == OPERATOR || version::parse(entry.release()).is_some());
        self.status.versions.sort_by(|a, b| a.name.cmp(&b.name));
        self.status.conditions.0.retain(|c| c.r#type != Type::Upgradeable || c.is_false());
        let text_in_use = |c: &Condition| matches!(c.r#type, Type::Available | Type::Upgradeable) != c.is_true();
        self.status
            .conditions
            .keep(&[Type::Available, Type::Degraded, Type::Progressing, Type::Upgradeable], text_in_use);
        self
    }
}

impl ClusterOperator {
    pub fn version(&self) -> Option<&str> {
        non_empty(&self.status.versions.iter().find(|version| version.name == OPERATOR)?.version)
    }

    /// The release that its own messages say it is moving to, as machine-config's do.
    pub fn target(&self) -> Option<&str> {
        let messages = self.progressing().into_iter().chain(self.faults()).map(|condition| condition.message.as_str());
        let mut targets =
            messages.filter(|message| progressing::says_applying(message)).filter_map(progressing::release);
        targets.find(|target| version::parse(target).is_some() && Some(*target) != self.version())
    }

    /// When network last saw a change in each of its unfinished workloads, by name. Any change counts, even a crash.
    pub fn workload_changes(&self) -> BTreeMap<String, Timestamp> {
        let state = self.last_seen_state().unwrap_or_default();
        let workloads =
            [state.daemonset_states, state.deployment_states, state.statefulset_states].into_iter().flatten().flatten();
        workloads.filter_map(|workload| Some((workload.name, workload.last_change_time?))).collect()
    }

    fn last_seen_state(&self) -> Option<LastSeenState> {
        serde_json::from_str(self.metadata.annotations.get(LAST_SEEN_STATE)?).ok()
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

    /// It is unhealthy, and says that a master which is not Ready is why.
    pub fn misses_a_master(&self) -> bool {
        self.is_unhealthy()
            && self.faults().all(|fault| {
                fault.reason.contains("MasterNodesReady") || fault.message.contains("master nodes not ready")
            })
    }

    pub fn is_unhealthy(&self) -> bool {
        self.faults().next().is_some()
    }
}

fn is_release_annotation(key: &str) -> bool {
    key.starts_with("include.release.openshift.io/") || key.starts_with("exclude.release.openshift.io/")
}
