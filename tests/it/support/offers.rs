//! Builds what the update service says.

use super::cluster::{Cluster, image};
use serde_json::{Value, json};

impl Cluster {
    /// Each of `conditional` is a release with the risk `Leak`, and the status of its Recommended condition.
    pub fn offer(&mut self, recommended: &[&str], conditional: &[(&str, &str)]) -> &mut Self {
        let release = |version: &str| json!({"version": version, "image": image(version)});
        let with_risk = |(version, status): &(&str, &str)| {
            let condition = json!({"type": "Recommended", "status": status, "reason": "Leak", "message": "It leaks."});
            json!({"release": release(version), "risks": [{"name": "Leak"}], "conditions": [condition]})
        };
        let version = self.version_says("RetrievedUpdates", "True", -60, "", "").cluster_version();
        version["spec"]["channel"] = "stable-4.19".into();
        version["status"]["availableUpdates"] = Value::from_iter(recommended.iter().map(|version| release(version)));
        version["status"]["conditionalUpdates"] = Value::from_iter(conditional.iter().map(with_risk));
        self
    }

    /// Of three gates, only `ack-4.19-apis` is due on `OLD`.
    pub fn add_admin_gates(&mut self) -> &mut Self {
        let gates = json!({"ack-4.19-apis": "APIs go away.", "ack-4.19-done": "Do this.", "ack-4.18-old": "Do that."});
        let acks = json!({"ack-4.19-done": "true", "ack-4.19-apis": "false"});
        for (namespace, name, data) in
            [("openshift-config-managed", "admin-gates", gates), ("openshift-config", "admin-acks", acks)]
        {
            let metadata = json!({"namespace": namespace, "name": name});
            self.objects.push(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}));
        }
        self
    }

    /// From a cluster that is at rest on `OLD`.
    pub fn at_release(mut self, release: &str) -> Self {
        self.objects =
            serde_json::from_str(&json!(self.objects).to_string().replace(super::cluster::OLD, release)).unwrap();
        self
    }
}
