//! A KubeVirt VirtualMachineInstance, and whether it lets its node drain.
//!
//! Its spec can hold a guest's passwords, so only the eviction strategy is decoded of it.

use super::api::{self, NamespacedName, Need, Path, Resource, api_enum, api_structs};
use super::condition::{Condition, Conditions, Type};
use super::pod::{Phase, VIRTUAL_MACHINE};

api_enum!(
    /// KubeVirt writes the cluster's default into each instance when it is created.
    EvictionStrategy { LiveMigrate, LiveMigrateIfPossible, External, None }
);

api_structs! {
    pub struct VirtualMachine {
        pub metadata: NamespacedName,
        pub spec: Spec,
        pub status: Status,
    }

    pub struct Spec {
        pub eviction_strategy: EvictionStrategy,
    }

    pub struct Status {
        pub phase: Phase,
        pub node_name: String,
        pub conditions: Conditions,
    }
}

impl Resource for VirtualMachine {
    const PATH: Path =
        Path { api_version: "kubevirt.io/v1", kind: VIRTUAL_MACHINE, resource: "virtualmachineinstances" };
    const NEED: Need = Need::Optional;
    const HOLDS_SECRETS: bool = true;

    fn key(&self) -> String {
        api::key(&self.metadata.namespace, &self.metadata.name)
    }

    fn messages(&mut self) -> Vec<&mut String> {
        self.status.conditions.texts().collect()
    }

    fn slim(mut self) -> Self {
        self.status.conditions.0.retain(Condition::is_false);
        self.status.conditions.keep(&[Type::LiveMigratable], |_| true);
        self
    }
}

impl VirtualMachine {
    pub fn is_running(&self) -> bool {
        self.status.phase == Phase::Running
    }

    /// Why it cannot migrate, if it must. With the other strategies it is shut down, or left to another controller.
    pub fn obstacle(&self) -> Option<&Condition> {
        let must_migrate = self.is_running() && self.spec.eviction_strategy == EvictionStrategy::LiveMigrate;
        if must_migrate { self.status.conditions.when_false(Type::LiveMigratable) } else { None }
    }
}
