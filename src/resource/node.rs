//! A Node, and what the machine-config daemon writes on it.

use super::api::{Need, Path, Resource, api_enum, api_structs};
use super::condition::{Conditions, Type};
use super::labels::Labels;
use jiff::Timestamp;

pub const CONTROL_PLANE_ROLE: &str = "node-role.kubernetes.io/control-plane";
pub const NODE_POOL: &str = "hypershift.openshift.io/nodePool";
pub const CORDON_TAINT: &str = "node.kubernetes.io/unschedulable";

api_enum!(
    /// What the machine-config daemon says of its node. It stays Working through the reboot.
    DaemonState { Done, Working, Degraded, Unreconcilable }
);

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
        pub state: DaemonState,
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

impl Resource for Node {
    const PATH: Path = Path::built_in::<k8s_openapi::api::core::v1::Node>();
    const NEED: Need = Need::Expected;

    fn key(&self) -> String {
        self.metadata.name.clone()
    }

    fn messages(&mut self) -> Vec<&mut String> {
        let Annotations { reason, current_image, desired_image, .. } = &mut self.metadata.annotations;
        vec![reason, current_image, desired_image]
    }

    fn slim(mut self) -> Self {
        self.spec.taints.retain(|taint| taint.key == CORDON_TAINT);
        self.spec.taints.shrink_to_fit();
        self.status.conditions.0.retain(|condition| condition.r#type == Type::Ready || condition.is_true());
        self.status.conditions.keep(&[Type::Ready, Type::DiskPressure, Type::NetworkUnavailable], |_| false);
        self
    }
}

impl Node {
    /// The controller has told this node to change, and it has not finished.
    pub fn is_picked(&self) -> bool {
        let annotations = &self.metadata.annotations;
        // Any other node that lacks a `currentConfig` is joining. A hosted one gets it when its first update in place ends.
        let has_joined = !annotations.current_config.is_empty() || self.metadata.labels.get(NODE_POOL).is_some();
        has_joined
            && !annotations.desired_config.is_empty()
            && (annotations.current_config != annotations.desired_config
                || annotations.current_image != annotations.desired_image
                || annotations.state == DaemonState::Working)
    }

    /// The daemon has asked the controller for a drain, and has had no answer. From 4.11 on.
    pub fn awaits_drain(&self) -> bool {
        self.metadata.annotations.desired_drain.starts_with("drain-") && !self.is_drained()
    }

    pub fn is_drained(&self) -> bool {
        let Annotations { desired_drain, last_applied_drain, .. } = &self.metadata.annotations;
        desired_drain.starts_with("drain-") && desired_drain == last_applied_drain
    }

    pub fn is_master(&self) -> bool {
        ["node-role.kubernetes.io/master", CONTROL_PLANE_ROLE]
            .iter()
            .any(|role| self.metadata.labels.get(role).is_some())
    }

    pub fn is_arbiter(&self) -> bool {
        self.metadata.labels.get("node-role.kubernetes.io/arbiter").is_some()
    }

    pub fn is_windows(&self) -> bool {
        self.metadata.labels.get("kubernetes.io/os") == Some("windows")
    }

    pub fn is_degraded(&self) -> bool {
        matches!(self.metadata.annotations.state, DaemonState::Degraded | DaemonState::Unreconcilable)
    }

    pub fn is_down(&self) -> bool {
        self.status.conditions.get(Type::Ready).is_some_and(|ready| !ready.is_true())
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

    /// When it became unavailable, if every reason for that has a time.
    pub fn unavailable_since(&self) -> Option<Timestamp> {
        let bad = self
            .status
            .conditions
            .0
            .iter()
            .filter(|condition| (condition.r#type == Type::Ready) != condition.is_true());
        let cordon = self.is_cordoned().then(|| self.cordoned_at());
        bad.map(|condition| condition.last_transition_time).chain(cordon).min()?
    }

    /// Why the node counts against its pool's `maxUnavailable`, apart from being updated.
    pub fn unavailability(&self) -> Option<&'static str> {
        let conditions = &self.status.conditions;
        [
            (self.is_down(), "NotReady"),
            (self.is_cordoned(), "cordoned"),
            (conditions.when_true(Type::DiskPressure).is_some(), "under disk pressure"),
            (conditions.when_true(Type::NetworkUnavailable).is_some(), "without a network"),
        ]
        .into_iter()
        .find_map(|(holds, why)| holds.then_some(why))
    }
}
