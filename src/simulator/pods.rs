//! The pods and budgets of a simulated cluster that an exporter would list: those of long drains, and unready ones.

use super::api::{Api, LONG_AGO, Seconds};
use super::plan::{Blocker, PodFault};
use crate::resource::Kind;
use serde_json::{Value, json};

pub const BLOCKING_APPLICATION: &str = "payments/ledger";
pub const WEBHOOK_ERROR: &str = "SyncError: failed calling webhook \"validate.example.com\": no endpoints available";

/// Where an operator runs. Deployments and pods are written `NAMESPACE/NAME`.
pub struct Site {
    pub operator: &'static str,
    pub deployment: &'static str,
    pub operand_pod: &'static str,
}

/// The operators that the faults below an operator can strike.
pub const SITES: [Site; 5] = [
    Site {
        operator: "console",
        deployment: "openshift-console-operator/console-operator",
        operand_pod: "openshift-console/console-7d9c8-k2j4h",
    },
    Site {
        operator: "image-registry",
        deployment: "openshift-image-registry/cluster-image-registry-operator",
        operand_pod: "openshift-image-registry/image-registry-5f6d8-x2k9p",
    },
    Site {
        operator: "ingress",
        deployment: "openshift-ingress-operator/ingress-operator",
        operand_pod: "openshift-ingress/router-default-5d8b7-w4n7q",
    },
    Site {
        operator: "monitoring",
        deployment: "openshift-monitoring/cluster-monitoring-operator",
        operand_pod: "openshift-monitoring/prometheus-k8s-1",
    },
    Site {
        operator: "csi-snapshot-controller",
        deployment: "openshift-cluster-storage-operator/csi-snapshot-controller-operator",
        operand_pod: "openshift-cluster-storage-operator/csi-snapshot-controller-6b7c5-p9r2s",
    },
];

impl Site {
    pub fn of(operator: &str) -> Option<&'static Self> {
        SITES.iter().find(|site| site.operator == operator)
    }

    pub fn operator_pod(&self) -> String {
        format!("{}-6c9f7-t8m3v", self.deployment)
    }
}

/// Objects that exist for as long as something is the case.
#[derive(Default)]
pub struct Temporary(Vec<(Kind, String)>);

impl Temporary {
    pub fn show(&mut self, is_the_case: bool, api: &mut Api, objects: impl FnOnce(&Api) -> Vec<(Kind, Value)>) {
        if !is_the_case {
            self.0.drain(..).for_each(|(kind, key)| api.delete(kind, &key));
        } else if self.0.is_empty() {
            for (kind, object) in objects(api) {
                self.0.push((kind, api.put(kind, object)));
            }
        }
    }
}

pub fn metadata(key: &str) -> Value {
    let (namespace, name) = key.split_once('/').expect("keys have a namespace");
    json!({"namespace": namespace, "name": name})
}

pub fn failing(key: &str, fault: PodFault, api: &Api) -> Value {
    let since = api.time(api.now);
    let unready = json!([{"type": "Ready", "status": "False", "lastTransitionTime": since}]);
    let status = match fault {
        PodFault::Unschedulable => {
            let message = "0/9 nodes are available: 3 node(s) had untolerated taint(s), 6 Insufficient memory.";
            let condition =
                json!({"type": "PodScheduled", "status": "False", "message": message, "lastTransitionTime": since});
            json!({"phase": "Pending", "conditions": [condition]})
        }
        PodFault::ImageMissing => {
            let waiting = json!({"reason": "ImagePullBackOff", "message": "Back-off pulling image: manifest unknown"});
            let container = json!({"name": "main", "state": {"waiting": waiting}});
            json!({"phase": "Pending", "conditions": unready, "containerStatuses": [container]})
        }
        PodFault::Crashes => {
            let container = json!({
                "name": "main",
                "restartCount": 1,
                "state": {"waiting": {"reason": "CrashLoopBackOff"}},
                "lastState": {"terminated": {"reason": "Error", "exitCode": 1}},
            });
            json!({"phase": "Running", "conditions": unready, "containerStatuses": [container]})
        }
    };
    let mut pod = json!({"metadata": metadata(key), "status": status});
    pod["metadata"]["ownerReferences"] = json!([{"kind": "ReplicaSet"}]);
    pod
}

/// In a disconnected cluster it never pulls, and nothing depends on it.
pub fn catalog_pod(api: &Api) -> Value {
    let mut pod = failing("openshift-marketplace/community-operators-7hx2k", PodFault::ImageMissing, api);
    pod["metadata"]["ownerReferences"] = json!([{"kind": "CatalogSource"}]);
    pod["status"]["conditions"][0]["lastTransitionTime"] = json!(api.time(LONG_AGO));
    pod
}

/// It requires one healthy pod.
pub fn budget(key: &str, healthy: i32, expected: i32) -> Value {
    let allowed = (healthy - 1).max(0);
    json!({
        "metadata": metadata(key),
        "spec": {"selector": {"matchLabels": {"app": metadata(key)["name"]}}},
        "status": {"disruptionsAllowed": allowed, "currentHealthy": healthy, "desiredHealthy": 1, "expectedPods": expected},
    })
}

/// What keeps the application `key` on `node`, whose drain began at `began`.
pub fn holding_drain(key: &str, node: &str, began: Seconds, blocker: Blocker, api: &Api) -> Vec<(Kind, Value)> {
    let labels = json!({"app": metadata(key)["name"]});
    let mut pod = json!({
        "metadata": metadata(&format!("{key}-0")),
        "spec": {"nodeName": node},
        "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
    });
    pod["metadata"]["labels"] = labels.clone();
    match blocker {
        Blocker::Budget => vec![(Kind::Pod, pod), (Kind::Budget, budget(key, 1, 1))],
        Blocker::SickReplica => {
            let mut replica = failing(&format!("{key}-1"), PodFault::Crashes, api);
            replica["metadata"]["labels"] = labels;
            vec![(Kind::Pod, pod), (Kind::Pod, replica), (Kind::Budget, budget(key, 1, 2))]
        }
        Blocker::Finalizer => {
            pod["metadata"]["deletionTimestamp"] = json!(api.time(began));
            pod["metadata"]["finalizers"] = json!(["example.com/archive"]);
            vec![(Kind::Pod, pod)]
        }
    }
}

/// The pod of a virtual machine on `node`.
pub fn launcher(index: i64, node: &str) -> Value {
    let mut pod = json!({
        "metadata": metadata(&format!("vms/virt-launcher-vm{index}")),
        "spec": {"nodeName": node},
        "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
    });
    pod["metadata"]["ownerReferences"] = json!([{"kind": "VirtualMachineInstance", "name": format!("vm{index}")}]);
    pod
}
