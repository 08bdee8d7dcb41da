//! A PodDisruptionBudget, and the API server's rules for evicting under one.

use super::api::{self, Need, Owner, Path, Resource, api_structs};
use super::condition::{Condition, Conditions, Type};
use super::labels::Selector;
use super::pod::{Pod, VIRTUAL_MACHINE};

api_structs! {
    pub struct Budget {
        pub metadata: Metadata,
        pub spec: Spec,
        pub status: Status,
    }

    pub struct Metadata {
        pub name: String,
        pub namespace: String,
        pub generation: i64,
        pub owner_references: Vec<Owner>,
    }

    pub struct Spec {
        /// Empty matches every pod; missing matches none.
        pub selector: Option<Selector>,
        pub unhealthy_pod_eviction_policy: String,
    }

    pub struct Status {
        pub observed_generation: i64,
        pub disruptions_allowed: i32,
        pub current_healthy: i32,
        pub desired_healthy: i32,
        /// Old recordings lack it.
        pub expected_pods: Option<i32>,
        pub conditions: Conditions,
    }
}

/// Who keeps a budget at zero on purpose, and makes way when a drain asks.
#[derive(Clone, Copy, PartialEq)]
pub enum Design {
    /// KubeVirt migrates it.
    VirtualMachine,
    /// A database's operator switches the primary over.
    Primary,
    /// Rook waits for the storage to recover.
    Storage,
    /// It allows one master to go, and is at zero until that is back.
    Guard,
}

impl Resource for Budget {
    const PATH: Path = Path::built_in::<k8s_openapi::api::policy::v1::PodDisruptionBudget>();
    const NEED: Need = Need::Optional;

    fn key(&self) -> String {
        api::key(&self.metadata.namespace, &self.metadata.name)
    }

    fn messages(&mut self) -> Vec<&mut String> {
        self.status.conditions.texts().collect()
    }

    fn slim(mut self) -> Self {
        let conditions = &mut self.status.conditions;
        conditions.0.retain(|condition| condition.is_false());
        conditions.keep(&[Type::DisruptionAllowed], |condition| condition.reason == "SyncFailed");
        self
    }
}

impl Budget {
    pub fn covers(&self, pod: &Pod) -> bool {
        self.metadata.namespace == pod.metadata.namespace
            && self.spec.selector.as_ref().is_some_and(|selector| selector.matches(&pod.metadata.labels))
    }

    /// Whether this budget, as the only one that covers `pod`, refuses its eviction.
    pub fn refuses(&self, pod: &Pod) -> bool {
        let met = self.status.desired_healthy > 0 && self.status.current_healthy >= self.status.desired_healthy;
        let exempt = !pod.is_ready() && (met || self.lets_unhealthy_pods_go());
        (self.status.disruptions_allowed <= 0 || self.is_outdated()) && !exempt
    }

    /// Its status is of an earlier spec. The API server evicts nothing under it until the controller has caught up.
    pub fn is_outdated(&self) -> bool {
        self.status.observed_generation < self.metadata.generation
    }

    /// The controller cannot count its pods. It then leaves the status outdated too, although it is running.
    pub fn sync_failure(&self) -> Option<&Condition> {
        self.status.conditions.when_false(Type::DisruptionAllowed).filter(|condition| condition.reason == "SyncFailed")
    }

    pub fn lets_unhealthy_pods_go(&self) -> bool {
        self.spec.unhealthy_pod_eviction_policy == "AlwaysAllow"
    }

    pub fn design(&self) -> Option<Design> {
        let name = &self.metadata.name;
        let is_owned_by = |kind| self.metadata.owner_references.iter().any(|owner| owner.kind == kind);
        let selects_primary = self
            .spec
            .selector
            .as_ref()
            .is_some_and(|selector| matches!(selector.match_labels.get("spilo-role"), Some("master" | "primary")));
        if is_owned_by(VIRTUAL_MACHINE) || name.starts_with("kubevirt-disruption-budget-") {
            Some(Design::VirtualMachine)
        } else if (name.ends_with("-primary") && is_owned_by("Cluster")) || selects_primary {
            Some(Design::Primary)
        } else if name.starts_with("rook-ceph-osd") {
            Some(Design::Storage)
        } else {
            name.ends_with("-guard-pdb").then_some(Design::Guard)
        }
    }
}
