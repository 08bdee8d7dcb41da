//! Builds KubeVirt's objects.

use super::cluster::Cluster;
use serde_json::{Value, json};

impl Cluster {
    /// A running virtual machine in namespace `shop`, with a password in its spec.
    pub fn add_virtual_machine(&mut self, name: &str, node: &str, strategy: &str, can_migrate: bool) -> &mut Value {
        let spec = json!({"evictionStrategy": strategy, "volumes": [{"cloudInitNoCloud": {"userData": "hunter2"}}]});
        let migratable = if can_migrate {
            json!({"type": "LiveMigratable", "status": "True"})
        } else {
            json!({"type": "LiveMigratable", "status": "False", "reason": "DisksNotLiveMigratable", "message": "PVC root is not shared"})
        };
        let status = json!({"phase": "Running", "nodeName": node, "conditions": [migratable]});
        let machine = self.add("kubevirt.io/v1", "VirtualMachineInstance", name, spec, status);
        machine["metadata"]["namespace"] = "shop".into();
        machine
    }
}
