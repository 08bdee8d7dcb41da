//! Builds the workloads that need help to leave a node: virtual machines and databases.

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

    /// A CloudNativePG cluster in namespace `shop`, with its primary on the first of `nodes` and a replica on each other.
    pub fn add_database(&mut self, name: &str, nodes: &[&str]) -> &mut Self {
        let labels = |role| json!({"cnpg.io/cluster": name, "cnpg.io/instanceRole": role});
        for (index, node) in nodes.iter().enumerate() {
            self.add_pod(&format!("{name}-{index}"), node)["metadata"]["labels"] =
                labels(if index == 0 { "primary" } else { "replica" });
        }
        let budget = self.add_budget(&format!("{name}-primary"), name, 0);
        budget["spec"]["selector"]["matchLabels"] = labels("primary");
        budget["metadata"]["ownerReferences"] =
            json!([{"apiVersion": "postgresql.cnpg.io/v1", "kind": "Cluster", "name": name, "uid": "1"}]);
        self
    }
}
