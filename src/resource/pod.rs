//! A Pod's health, and what eviction rules need of it.
//!
//! Its containers' specs and termination messages, where secrets live, are never decoded.

use super::api::{self, Need, Owner, Path, Resource, api_enum, api_structs};
use super::condition::{Conditions, Type};
use super::labels::Labels;
use jiff::{SignedDuration, Timestamp};

/// The kind that owns the pod in which KubeVirt runs a virtual machine.
pub const VIRTUAL_MACHINE: &str = "VirtualMachineInstance";

/// The label that names the CloudNativePG cluster of a pod.
pub const DATABASE: &str = "cnpg.io/cluster";

/// Stands for the owner of a pod that is known only from a row of a table.
pub const UNKNOWN_OWNER: &str = "(unknown)";

pub const WITHOUT_A_USER: &str = "container has runAsNonRoot and image";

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
        pub creation_timestamp: Option<Timestamp>,
        /// When its grace period ends.
        pub deletion_timestamp: Option<Timestamp>,
        pub deletion_grace_period_seconds: Option<u32>,
        pub finalizers: Vec<String>,
    }

    pub struct Annotations {
        #[serde(rename = "kubernetes.io/config.mirror")]
        pub mirror: Option<String>,
        /// The security context constraint that admitted it.
        #[serde(rename = "openshift.io/scc")]
        pub scc: String,
    }

    pub struct Spec {
        pub node_name: String,
    }

    pub struct Status {
        pub phase: Phase,
        pub conditions: Conditions,
        pub init_container_statuses: Vec<Container>,
        pub container_statuses: Vec<Container>,
    }

    pub struct Container {
        pub name: String,
        pub ready: bool,
        pub restart_count: u32,
        pub state: State,
        pub last_state: State,
    }

    pub struct State {
        pub waiting: Option<Waiting>,
        pub terminated: Option<Terminated>,
    }

    pub struct Waiting {
        pub reason: String,
        pub message: String,
    }

    pub struct Terminated {
        pub reason: String,
        pub exit_code: i32,
        pub finished_at: Option<Timestamp>,
    }
}

impl Resource for Pod {
    const PATH: Path = Path::built_in::<k8s_openapi::api::core::v1::Pod>();
    const NEED: Need = Need::Optional;
    const HOLDS_SECRETS: bool = true;

    fn key(&self) -> String {
        api::key(&self.metadata.namespace, &self.metadata.name)
    }

    fn messages(&mut self) -> Vec<&mut String> {
        let status = &mut self.status;
        let containers = status.init_container_statuses.iter_mut().chain(&mut status.container_statuses);
        let states = containers.flat_map(|container| [&mut container.state, &mut container.last_state]);
        let waiting = states.flat_map(|state| &mut state.waiting).map(|waiting| &mut waiting.message);
        waiting.chain(status.conditions.texts()).collect()
    }

    fn slim(mut self) -> Self {
        let status = &mut self.status;
        status.conditions.0.retain(|condition| condition.r#type == Type::Ready || !condition.is_true());
        status.conditions.keep(&[Type::Ready, Type::PodScheduled], |condition| condition.r#type == Type::PodScheduled);
        for containers in [&mut status.init_container_statuses, &mut status.container_statuses] {
            containers.retain(|container| !container.ready);
            containers.shrink_to_fit();
            let states = containers.iter_mut().flat_map(|container| [&mut container.state, &mut container.last_state]);
            // The runtime's errors can quote a container's command and environment.
            for waiting in states.flat_map(|state| &mut state.waiting) {
                if !waiting.is_for_image() && !waiting.is_for_user() {
                    waiting.message = String::new();
                }
            }
        }
        self
    }
}

impl Waiting {
    /// Pulling an image and backing off from it alternate.
    pub fn is_for_image(&self) -> bool {
        self.reason.contains("Image")
            || matches!(self.reason.as_str(), "SignatureValidationFailed" | "RegistryUnavailable")
    }

    /// The pod must not run as root, and its SCC has given it no other user.
    pub fn is_for_user(&self) -> bool {
        self.message.starts_with(WITHOUT_A_USER)
    }
}

impl Pod {
    pub fn owner(&self, kind: &str) -> Option<&Owner> {
        self.metadata.owner_references.iter().find(|owner| owner.kind == kind)
    }

    /// Only the annotation makes a mirror pod; a Node as its owner does not.
    pub fn is_mirror(&self) -> bool {
        self.metadata.annotations.mirror.is_some()
    }

    /// Whether a drain waits until this pod is gone.
    pub fn holds_drains(&self) -> bool {
        !self.is_mirror() && self.owner("DaemonSet").is_none()
    }

    /// Whether a drain must ask a budget before it removes this pod.
    pub fn needs_eviction(&self) -> bool {
        self.holds_drains() && !self.is_terminating() && !self.has_ended() && self.status.phase != Phase::Pending
    }

    pub fn is_terminating(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    pub fn terminating_since(&self) -> Option<Timestamp> {
        let grace = SignedDuration::from_secs(self.metadata.deletion_grace_period_seconds.unwrap_or_default().into());
        self.metadata.deletion_timestamp?.checked_sub(grace).ok()
    }

    fn has_ended(&self) -> bool {
        matches!(self.status.phase, Phase::Succeeded | Phase::Failed)
    }

    pub fn is_ready(&self) -> bool {
        self.status.conditions.when_true(Type::Ready).is_some()
    }

    /// It should be running, and is not ready.
    pub fn is_unready(&self) -> bool {
        !self.is_ready() && !self.has_ended()
    }

    /// In the order in which they start.
    pub fn unready_containers(&self) -> impl Iterator<Item = &Container> + Clone {
        self.status.init_container_statuses.iter().chain(&self.status.container_statuses)
    }
}
