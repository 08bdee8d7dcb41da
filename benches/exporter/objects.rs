//! The objects to measure on: a real capture if there is one, else built ones of the same size.

use crate::support::cluster::{Cluster, NEW};
use crate::support::items;
use serde_json::{Value, json};

/// Each file of a capture, by the name that `oc adm upgrade status` wants, and the kind in it.
pub const FILES: [(&str, &str); 4] =
    [("cv", "ClusterVersion"), ("co", "ClusterOperator"), ("mcp", "MachineConfigPool"), ("node", "Node")];

/// Six nodes, in mid-upgrade.
pub fn cluster() -> Cluster {
    let mut cluster = Cluster::now_at(35);
    if let Ok(folder) = std::env::var("CAPTURE") {
        let documents = FILES.map(|(name, _)| {
            serde_saphyr::from_str::<Value>(&std::fs::read_to_string(format!("{folder}/{name}.yaml")).unwrap()).unwrap()
        });
        cluster.objects = documents
            .iter()
            .flat_map(|each| if each["items"].is_array() { items(&each["items"]) } else { std::slice::from_ref(each) })
            .cloned()
            .collect();
        for object in &mut cluster.objects {
            object["metadata"]
                .as_object_mut()
                .unwrap()
                .retain(|key, _| !["resourceVersion", "uid", "creationTimestamp"].contains(&key.as_str()));
        }
        return cluster;
    }
    cluster.add_node("worker-2", &["worker"], "old").reach_masters(30).pick("master-0", 31);
    for index in 0..20 {
        cluster.add_operator(&format!("operator-{index}"), NEW);
    }
    for node in cluster.objects.iter_mut().filter(|object| object["kind"] == "Node") {
        let image = |index| json!({"names": [format!("registry.example.com/{}@sha256:{index:064}", "x".repeat(200))], "sizeBytes": 1 << 30});
        node["status"]["images"] = (0..45).map(image).collect();
        for index in 0..16 {
            node["metadata"]["labels"][format!("topology.example.com/label-{index}")] = "us-east-2a".into();
        }
    }
    cluster
}

/// Clones of the last worker, numbered through `range`.
pub fn workers(cluster: &Cluster, range: std::ops::Range<usize>) -> Vec<Value> {
    let is_worker = |object: &&Value| {
        object["kind"] == "Node" && object["metadata"]["labels"]["node-role.kubernetes.io/master"].is_null()
    };
    let template = cluster.objects.iter().rfind(is_worker).unwrap();
    let clone = |index| {
        let mut node = template.clone();
        node["metadata"]["name"] = format!("clone-{index}").into();
        node
    };
    range.map(clone).collect()
}
