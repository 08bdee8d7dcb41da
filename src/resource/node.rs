//! A Node, and what the machine-config daemon writes on it.

use super::{api_structs, condition::Conditions, labels::Labels};
use jiff::Timestamp;

pub const CORDON_TAINT: &str = "node.kubernetes.io/unschedulable";

api_structs! {
    pub struct Node {
        pub metadata: Metadata,
        pub spec: Spec,
        pub status: Status,
    }

    pub struct Metadata {
        pub name: String,
        pub creation_timestamp: Option<Timestamp>,
        pub labels: Labels,
        pub annotations: Annotations,
    }

    /// None of these carries a time.
    pub struct Annotations {
        #[serde(rename = "machineconfiguration.openshift.io/currentConfig")]
        pub current_config: String,
        #[serde(rename = "machineconfiguration.openshift.io/desiredConfig")]
        pub desired_config: String,
        #[serde(rename = "machineconfiguration.openshift.io/currentImage")]
        pub current_image: String,
        #[serde(rename = "machineconfiguration.openshift.io/desiredImage")]
        pub desired_image: String,
        #[serde(rename = "machineconfiguration.openshift.io/state")]
        pub state: String,
        #[serde(rename = "machineconfiguration.openshift.io/reason")]
        pub reason: String,
        #[serde(rename = "machineconfiguration.openshift.io/desiredDrain")]
        pub desired_drain: String,
        #[serde(rename = "machineconfiguration.openshift.io/lastAppliedDrain")]
        pub last_applied_drain: String,
        #[serde(rename = "machineconfiguration.openshift.io/post-config-action")]
        pub post_config_action: String,
    }

    pub struct Spec {
        pub unschedulable: bool,
        pub taints: Vec<Taint>,
    }

    pub struct Taint {
        pub key: String,
        pub time_added: Option<Timestamp>,
    }

    pub struct Status {
        pub conditions: Conditions,
        pub node_info: NodeInfo,
    }

    pub struct NodeInfo {
        pub kubelet_version: String,
    }
}

impl Node {
    pub(super) fn slim(mut self) -> Self {
        self.spec.taints.retain(|taint| taint.key == CORDON_TAINT);
        self.spec.taints.shrink_to_fit();
        self.status.conditions.0.retain(|condition| condition.r#type == "Ready" || condition.is_true());
        self.status.conditions.keep(&["Ready", "DiskPressure", "NetworkUnavailable"], |_| false);
        self
    }

    /// The controller has told this node to change, and it has not finished.
    pub fn is_picked(&self) -> bool {
        let notes = &self.metadata.annotations;
        !notes.current_config.is_empty()
            && !notes.desired_config.is_empty()
            && (notes.current_config != notes.desired_config
                || notes.current_image != notes.desired_image
                || notes.state == "Working")
    }

    pub fn is_done_on(&self, configuration: &str) -> bool {
        let notes = &self.metadata.annotations;
        notes.state == "Done" && notes.current_config == configuration && !self.is_picked()
    }

    pub fn is_degraded(&self) -> bool {
        matches!(self.metadata.annotations.state.as_str(), "Degraded" | "Unreconcilable")
    }

    pub fn is_down(&self) -> bool {
        self.status.conditions.get("Ready").is_some_and(|ready| !ready.is_true())
    }

    pub fn is_cordoned(&self) -> bool {
        self.spec.unschedulable || self.cordon().is_some()
    }

    pub fn cordoned_at(&self) -> Option<Timestamp> {
        self.cordon()?.time_added
    }

    fn cordon(&self) -> Option<&Taint> {
        self.spec.taints.iter().find(|taint| taint.key == CORDON_TAINT)
    }

    /// Why the node counts against its pool's `maxUnavailable`, apart from being updated.
    pub fn unavailability(&self) -> Option<&'static str> {
        let conditions = &self.status.conditions;
        [
            (self.is_down(), "NotReady"),
            (self.is_cordoned(), "cordoned"),
            (conditions.when_true("DiskPressure").is_some(), "under disk pressure"),
            (conditions.when_true("NetworkUnavailable").is_some(), "without a network"),
        ]
        .into_iter()
        .find_map(|(holds, why)| holds.then_some(why))
    }
}
