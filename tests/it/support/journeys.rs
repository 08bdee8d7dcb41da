//! Builds the longer changes: the hops of a control-plane-only update, and a hosted cluster's node pool.

use super::cluster::{Cluster, LONG_AGO, NEW};
use super::text;
use serde_json::json;

/// The release before `OLD`.
pub const EVEN: &str = "4.18.30";

impl Cluster {
    /// From a cluster that is at rest on `OLD`.
    pub fn back_to_even(self) -> Self {
        let mut cluster = self.at_release(EVEN);
        cluster.kubelets("", "v1.31.9");
        cluster
    }

    /// Of every node whose name begins so.
    pub fn kubelets(&mut self, opening: &str, version: &str) -> &mut Self {
        let nodes = self.objects.iter_mut().filter(|object| object["kind"] == "Node");
        for node in nodes.filter(|node| text(&node["metadata"]["name"]).starts_with(opening)) {
            node["status"]["nodeInfo"] = json!({"kubeletVersion": version});
        }
        self
    }

    /// To `OLD` or `NEW`, as far as its render.
    pub fn begin_hop(&mut self, release: &str, minute: i64) -> &mut Self {
        self.begin(release, minute).update_through("network", minute + 1);
        self.set("machine-config", "Progressing", "True", minute + 1).render(configuration(release), minute + 1)
    }

    pub fn end_hop(&mut self, release: &str, minute: i64) -> &mut Self {
        let name = configuration(release);
        for master in ["master-0", "master-1", "master-2"] {
            self.annotate(master, &[("currentConfig", name), ("desiredConfig", name)]);
        }
        self.kubelets("master", if release == NEW { "v1.33.5" } else { "v1.32.8" }).render(name, minute);
        self.update("machine-config", minute).complete(minute)
    }

    /// A control plane on `NEW` since minute 10, and node pool `apps` with three nodes on the release before.
    pub fn hosted(mut self) -> Self {
        self.remove("MachineConfigPool").remove("Node").remove("machine-config");
        for index in 0..3 {
            self.join_node_pool(&format!("apps-{index}"), "v1.32.8", LONG_AGO);
        }
        self.begin(NEW, 0).update_through("network", 9).complete(10);
        self
    }

    pub fn join_node_pool(&mut self, name: &str, kubelet: &str, minute: i64) -> &mut Self {
        let created = self.time(minute);
        let node = self.add("v1", "Node", name, json!({}), json!({"nodeInfo": {"kubeletVersion": kubelet}}));
        node["metadata"]["labels"] = json!({"hypershift.openshift.io/nodePool": "apps"});
        node["metadata"]["creationTimestamp"] = created.into();
        self.ready(name, "True", minute)
    }

    pub fn pick_in_place(&mut self, node: &str, minute: i64) -> &mut Self {
        // It has no `currentConfig` until its first update ends.
        self.pick(node, minute)
    }
}

fn configuration(release: &str) -> &'static str {
    if release == NEW { "new" } else { "odd" }
}
