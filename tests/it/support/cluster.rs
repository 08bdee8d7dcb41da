//! Builds a cluster's objects. Times are minutes after its epoch, which is when the upgrade starts.

use super::exporter::{Report, run};
use super::text;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

pub const OLD: &str = "4.19.14";
pub const NEW: &str = "4.20.2";
pub const LONG_AGO: i64 = -10_000;
/// In the order of their run levels.
pub const OPERATORS: [&str; 13] = [
    "etcd",
    "kube-apiserver",
    "kube-scheduler",
    "machine-api",
    "cloud-credential",
    "console",
    "ingress",
    "monitoring",
    "openshift-apiserver",
    "service-ca",
    "dns",
    "network",
    "machine-config",
];

#[derive(Clone)]
pub struct Cluster {
    epoch: Timestamp,
    pub objects: Vec<Value>,
}

pub fn image(version: &str) -> String {
    format!("registry.example.com/release:{version}")
}

impl Cluster {
    /// Three masters and two workers, at rest on `OLD`.
    pub fn new() -> Self {
        Self::with_epoch("2026-03-01T00:00:00Z".parse().unwrap())
    }

    /// Three masters and no workers, so that only the control plane has a clock.
    pub fn compact() -> Self {
        let mut cluster = Self::new();
        cluster.remove("worker-0").remove("worker-1").reconcile(LONG_AGO);
        cluster
    }

    /// Like `new`, with the present at `minute`.
    pub fn now_at(minute: i64) -> Self {
        Self::with_epoch(Timestamp::now() - SignedDuration::from_mins(minute))
    }

    fn with_epoch(epoch: Timestamp) -> Self {
        let mut cluster = Self { epoch, objects: Vec::new() };
        cluster.add(
            "config.openshift.io/v1",
            "ClusterVersion",
            "version",
            json!({"clusterID": "one"}),
            json!({"history": []}),
        );
        cluster.begin(OLD, LONG_AGO - 30).complete(LONG_AGO).version_says("Failing", "False", LONG_AGO, "", "");
        for name in OPERATORS {
            cluster.add_operator(name, OLD);
        }
        cluster.add_pool("master", 3).add_pool("worker", 2);
        cluster
    }

    pub fn time(&self, minute: i64) -> String {
        format!("{:.0}", self.epoch + SignedDuration::from_mins(minute))
    }

    pub fn add(&mut self, api_version: &str, kind: &str, name: &str, spec: Value, status: Value) -> &mut Value {
        self.objects.push(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec, "status": status}));
        self.objects.last_mut().unwrap()
    }

    pub fn object(&mut self, kind: &str, name: &str) -> &mut Value {
        self.objects.iter_mut().find(|object| object["kind"] == kind && object["metadata"]["name"] == name).expect(name)
    }

    pub fn cluster_version(&mut self) -> &mut Value {
        self.object("ClusterVersion", "version")
    }

    /// Removes the objects of a kind, or with a name.
    pub fn remove(&mut self, what: &str) -> &mut Self {
        self.objects.retain(|object| object["kind"] != what && object["metadata"]["name"] != what);
        self
    }

    /// The time moves only when the status does.
    pub fn condition(&mut self, kind: &str, name: &str, r#type: &str, status: &str, minute: i64) -> &mut Value {
        let new = json!({"type": r#type, "status": status, "lastTransitionTime": self.time(minute)});
        let conditions = &mut self.object(kind, name)["status"]["conditions"];
        if conditions.is_null() {
            *conditions = json!([]);
        }
        let conditions = conditions.as_array_mut().unwrap();
        conditions.retain(|condition| condition["type"] != r#type || condition["status"] == status);
        if !conditions.iter().any(|condition| condition["type"] == r#type) {
            conditions.push(new);
        }
        conditions.iter_mut().find(|condition| condition["type"] == r#type).unwrap()
    }

    pub fn version_says(&mut self, r#type: &str, status: &str, minute: i64, reason: &str, message: &str) -> &mut Self {
        let condition = self.condition("ClusterVersion", "version", r#type, status, minute);
        (condition["reason"], condition["message"]) = (reason.into(), message.into());
        self
    }

    pub fn request(&mut self, version: &str) -> &mut Self {
        self.cluster_version()["spec"]["desiredUpdate"] = json!({"version": version, "image": image(version)});
        self
    }

    pub fn begin(&mut self, version: &str, minute: i64) -> &mut Self {
        let entry = json!({"state": "Partial", "version": version, "image": image(version), "startedTime": self.time(minute), "completionTime": null});
        self.cluster_version()["status"]["history"].as_array_mut().unwrap().insert(0, entry);
        self.request(version).version_says("Progressing", "True", minute, "", &format!("Working towards {version}"))
    }

    pub fn complete(&mut self, minute: i64) -> &mut Self {
        let time = self.time(minute);
        let head = &mut self.cluster_version()["status"]["history"][0];
        (head["state"], head["completionTime"]) = ("Completed".into(), time.into());
        let message = format!("Cluster version is {}", text(&head["version"]));
        self.version_says("Progressing", "False", minute, "", &message)
    }

    pub fn add_operator(&mut self, name: &str, version: &str) -> &mut Self {
        self.add("config.openshift.io/v1", "ClusterOperator", name, json!({}), json!({}));
        self.reports(name, version).set(name, "Available", "True", LONG_AGO);
        self.set(name, "Degraded", "False", LONG_AGO).set(name, "Progressing", "False", LONG_AGO)
    }

    pub fn set(&mut self, operator: &str, r#type: &str, status: &str, minute: i64) -> &mut Self {
        self.condition("ClusterOperator", operator, r#type, status, minute);
        self
    }

    pub fn progressing(&mut self, operator: &str, message: &str, minute: i64) -> &mut Self {
        self.condition("ClusterOperator", operator, "Progressing", "True", minute)["message"] = message.into();
        self
    }

    /// The ClusterVersion's message names `operators`.
    pub fn waits_on(&mut self, operators: &str) -> &mut Self {
        self.version_says("Progressing", "True", 0, "", &format!("Working towards {NEW}: waiting on {operators}"))
    }

    pub fn reports(&mut self, operator: &str, version: &str) -> &mut Self {
        self.object("ClusterOperator", operator)["status"]["versions"] =
            json!([{"name": "operator", "version": version}]);
        self
    }

    pub fn update(&mut self, operator: &str, minute: i64) -> &mut Self {
        let target = text(&self.cluster_version()["status"]["history"][0]["version"]).to_owned();
        self.reports(operator, &target).set(operator, "Progressing", "True", minute).set(
            operator,
            "Progressing",
            "False",
            minute,
        )
    }

    pub fn update_through(&mut self, last: &str, minute: i64) -> &mut Self {
        for operator in &OPERATORS[..=OPERATORS.iter().position(|name| *name == last).unwrap()] {
            self.update(operator, minute);
        }
        self
    }

    /// An upgrade to `NEW` in which ingress is the one operator of its level that never moves.
    pub fn stick_on_ingress(&mut self) -> &mut Self {
        self.begin(NEW, 0).update_through("service-ca", 10).reports("ingress", OLD)
    }

    /// An upgrade to `NEW` in which machine-config begins and renders every pool's new configuration at `minute`.
    pub fn reach_masters(&mut self, minute: i64) -> &mut Self {
        self.begin(NEW, 0)
            .update_through("network", minute)
            .set("machine-config", "Progressing", "True", minute)
            .render("new", minute)
    }

    /// The same, with the control plane Completed at `minute` and no worker begun.
    pub fn reach_workers(&mut self, minute: i64) -> &mut Self {
        self.reach_masters(minute - 1).finish_control_plane(minute)
    }

    pub fn finish_control_plane(&mut self, minute: i64) -> &mut Self {
        self.finish("master-0", minute)
            .finish("master-1", minute)
            .finish("master-2", minute)
            .update("machine-config", minute)
            .complete(minute)
    }

    pub fn add_pool(&mut self, name: &str, size: usize) -> &mut Self {
        let selector = json!({"matchLabels": {format!("node-role.kubernetes.io/{name}"): ""}});
        let spec = json!({"nodeSelector": selector, "configuration": {"name": "old"}, "paused": false});
        self.add("machineconfiguration.openshift.io/v1", "MachineConfigPool", name, spec, json!({}));
        for index in 0..size {
            let roles = if name == "master" { &[name, "control-plane"][..] } else { &[name] };
            self.add_node(&format!("{name}-{index}"), roles, "old");
        }
        self.reconcile(LONG_AGO)
    }

    pub fn add_node(&mut self, name: &str, roles: &[&str], configuration: &str) -> &mut Self {
        let node = self.add("v1", "Node", name, json!({}), json!({}));
        node["metadata"]["labels"] = roles.iter().map(|role| (format!("node-role.kubernetes.io/{role}"), "")).collect();
        self.annotate(name, &[("currentConfig", configuration), ("desiredConfig", configuration), ("state", "Done")])
            .ready(name, "True", LONG_AGO)
    }

    pub fn annotate(&mut self, node: &str, annotations: &[(&str, &str)]) -> &mut Self {
        for (key, value) in annotations {
            self.object("Node", node)["metadata"]["annotations"][format!("machineconfiguration.openshift.io/{key}")] =
                (*value).into();
        }
        self
    }

    pub fn ready(&mut self, node: &str, status: &str, minute: i64) -> &mut Self {
        self.condition("Node", node, "Ready", status, minute);
        self
    }

    pub fn render(&mut self, configuration: &str, minute: i64) -> &mut Self {
        for pool in self.objects.iter_mut().filter(|object| object["kind"] == "MachineConfigPool") {
            pool["spec"]["configuration"]["name"] = configuration.into();
        }
        self.reconcile(minute)
    }

    pub fn pause(&mut self, pool: &str, paused: bool, minute: i64) -> &mut Self {
        self.object("MachineConfigPool", pool)["spec"]["paused"] = paused.into();
        self.reconcile(minute)
    }

    pub fn cordon(&mut self, node: &str, minute: i64) -> &mut Self {
        let taint =
            json!({"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule", "timeAdded": self.time(minute)});
        self.object("Node", node)["spec"] = json!({"unschedulable": true, "taints": [taint]});
        self
    }

    pub fn pick(&mut self, node: &str, minute: i64) -> &mut Self {
        let annotations = [
            ("desiredConfig", "new"),
            ("state", "Working"),
            ("desiredDrain", "drain-new"),
            ("lastAppliedDrain", "uncordon-old"),
        ];
        self.annotate(node, &annotations).cordon(node, minute)
    }

    pub fn drained(&mut self, node: &str) -> &mut Self {
        self.annotate(node, &[("lastAppliedDrain", "drain-new")])
    }

    pub fn finish(&mut self, node: &str, minute: i64) -> &mut Self {
        self.object("Node", node)["spec"] = json!({"unschedulable": false, "taints": []});
        self.annotate(node, &[("currentConfig", "new"), ("desiredConfig", "new"), ("state", "Done")]);
        self.ready(node, "False", minute).ready(node, "True", minute).reconcile(minute)
    }

    pub fn degrade(&mut self, node: &str, minute: i64) -> &mut Self {
        self.annotate(node, &[("state", "Degraded"), ("reason", "unexpected on-disk state")]).reconcile(minute)
    }

    /// Derives each pool's status from the nodes that are named after it.
    fn reconcile(&mut self, minute: i64) -> &mut Self {
        for pool in self.objects.clone().iter().filter(|object| object["kind"] == "MachineConfigPool") {
            let (name, target) = (text(&pool["metadata"]["name"]), &pool["spec"]["configuration"]);
            let nodes = || {
                self.objects.iter().filter(|o| o["kind"] == "Node" && text(&o["metadata"]["name"]).starts_with(name))
            };
            let note = |node: &Value, key: &str| {
                node["metadata"]["annotations"][format!("machineconfiguration.openshift.io/{key}")].clone()
            };
            let updated = nodes().filter(|node| note(node, "currentConfig") == target["name"]).count();
            let (total, degraded) = (nodes().count(), nodes().filter(|node| note(node, "state") == "Degraded").count());
            let status = &mut self.object("MachineConfigPool", name)["status"];
            (status["machineCount"], status["updatedMachineCount"], status["degradedMachineCount"]) =
                (total.into(), updated.into(), degraded.into());
            if updated == total {
                status["configuration"] = target.clone();
            }
            let updating = updated < total && pool["spec"]["paused"] == false;
            for (r#type, holds) in
                [("Updated", updated == total), ("Updating", updating), ("NodeDegraded", degraded > 0)]
            {
                self.condition("MachineConfigPool", name, r#type, if holds { "True" } else { "False" }, minute);
            }
        }
        self
    }

    /// A running pod in namespace `shop`, labelled `app=NAME`, with a secret wherever a pod can hold one.
    pub fn add_pod(&mut self, name: &str, node: &str) -> &mut Value {
        let container = json!({"name": "main", "image": "example", "env": [{"name": "PASSWORD", "value": "hunter2"}]});
        let status =
            json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True", "message": "hunter2"}]});
        let pod = self.add("v1", "Pod", name, json!({"nodeName": node, "containers": [container]}), status);
        pod["metadata"] = json!({"name": name, "namespace": "shop", "labels": {"app": name, "key": "hunter2"}, "annotations": {"key": "hunter2"}});
        pod
    }

    pub fn add_budget(&mut self, name: &str, app: &str, allowed: i32) -> &mut Value {
        let spec = json!({"minAvailable": 1, "selector": {"matchLabels": {"app": app}}});
        let status = json!({"disruptionsAllowed": allowed, "currentHealthy": 1, "desiredHealthy": 1, "expectedPods": 1, "observedGeneration": 1});
        let budget = self.add("policy/v1", "PodDisruptionBudget", name, spec, status);
        budget["metadata"]["namespace"] = "shop".into();
        budget
    }

    pub fn list(&self) -> Value {
        json!({"apiVersion": "v1", "items": self.objects, "kind": "List"})
    }

    pub fn status(&self, minute: i64) -> Report {
        self.status_with(minute, &[])
    }

    pub fn status_with(&self, minute: i64, flags: &[&str]) -> Report {
        run([&["status", "-", "-o", "json", "--at", &self.time(minute)], flags].concat(), self.list().to_string())
            .report()
    }
}
