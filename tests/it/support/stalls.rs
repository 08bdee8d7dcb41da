//! Builds the evidence below operators and drains: messages, failing pods and the Lease.

use super::cluster::{Cluster, NEW};
use serde_json::{Value, json};

impl Cluster {
    /// An upgrade to `NEW` that has waited on network alone since minute 10.
    pub fn stick_on_network(&mut self, message: &str) -> &mut Self {
        self.begin(NEW, 0).update_through("dns", 10).progressing("network", message, 10).waits_on("network")
    }

    pub fn degraded(&mut self, operator: &str, message: &str, minute: i64) -> &mut Self {
        let condition = self.condition("ClusterOperator", operator, "Degraded", "True", minute);
        (condition["reason"], condition["message"]) = ("SyncFailed".into(), message.into());
        self
    }

    pub fn deployment_fails(&mut self, key: &str, why: &str, minute: i64) -> &mut Self {
        let short = format!("Unable to apply {NEW}: the workload {key} cannot roll out");
        self.version_says("Progressing", "True", 0, "", &short);
        self.version_says("Failing", "True", minute, "WorkloadNotProgressing", &format!("deployment {key} {why}"))
    }

    pub fn unmanage(&mut self, kind: &str, namespace: &str, name: &str) -> &mut Self {
        self.cluster_version()["spec"]["overrides"] =
            json!([{"kind": kind, "namespace": namespace, "name": name, "unmanaged": true}]);
        self
    }

    /// A Deployment's pod on worker-1, unready since `minute`. `key` is `NAMESPACE/NAME`.
    pub fn add_unready_pod(&mut self, key: &str, minute: i64) -> &mut Value {
        let ((namespace, name), since) = (key.split_once('/').unwrap(), self.time(minute));
        let pod = self.add_pod(name, "worker-1");
        pod["metadata"]["namespace"] = namespace.into();
        pod["metadata"]["ownerReferences"] =
            json!([{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "a", "uid": "1"}]);
        pod["status"]["conditions"] =
            json!([{"type": "Ready", "status": "False", "message": "hunter2", "lastTransitionTime": since}]);
        pod
    }

    /// Its container waits for `reason`. The runtime's messages quote the pod's secret.
    pub fn add_waiting_pod(&mut self, key: &str, reason: &str, minute: i64) -> &mut Value {
        let message = if reason.contains("Image") { "manifest unknown" } else { "PASSWORD=hunter2" };
        let mut container = json!({"name": "main", "state": {"waiting": {"reason": reason, "message": message}}});
        if reason == "CrashLoopBackOff" {
            container["restartCount"] = 9.into();
            container["lastState"] = json!({"terminated": {"reason": "Error", "exitCode": 1, "message": "hunter2"}});
        }
        let pod = self.add_unready_pod(key, minute);
        pod["status"]["containerStatuses"] = json!([container]);
        pod
    }

    pub fn add_lease(&mut self, renewed_at: i64) -> &mut Self {
        let time = self.time(renewed_at).replace('Z', ".000000Z");
        let spec = json!({"holderIdentity": "master-2_0f3a", "renewTime": time});
        let lease = self.add("coordination.k8s.io/v1", "Lease", "version", spec, Value::Null);
        lease["metadata"]["namespace"] = "openshift-cluster-version".into();
        self
    }

    /// The control plane is done, and worker-0 has been draining since minute 61, with pod shop/db on it.
    pub fn drain_with_pod(&mut self) -> &mut Value {
        self.reach_workers(60).pick("worker-0", 61).add_pod("db", "worker-0")
    }
}
