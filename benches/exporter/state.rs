//! What the saved state costs in one upgrade, which runs in real time and far faster than a real one.

use crate::measure::memory;
use crate::support::api_server::{ADMIN_TOKEN, ApiServer};
use crate::support::cluster::{Cluster, NEW, OPERATORS};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

const CONFIG_MAPS: &str = "/api/v1/namespaces/upgrade-exporter/configmaps";
const WAVES: usize = 10;

/// Returns the flag that names it.
pub fn create(server: &ApiServer, name: &str) -> String {
    server.add_namespace("upgrade-exporter");
    server.request("POST", CONFIG_MAPS, &json!({"metadata": {"name": name}}));
    format!("--state-configmap=upgrade-exporter/{name}")
}

pub fn by_size() {
    for nodes in [6, 2000] {
        let mut cluster = Cluster::now_at(0);
        let workers = Vec::from_iter((5..nodes).map(|index| format!("ip-10-0-{index}.eu-west-1.compute.internal")));
        let mut server = ApiServer::holding(&cluster);
        // The builder's steps cost as much as the cluster is large, so each node is built alone.
        let node = |name: &str, step: fn(&mut Cluster, &str)| {
            let mut alone = Cluster::now_at(0);
            step(alone.add_node(name, &["worker"], "old"), name);
            alone.object("Node", name).clone()
        };
        workers.iter().for_each(|name| _ = server.request("POST", "/api/v1/nodes", &node(name, |_, _| {})));
        let exporter = server.serve(ADMIN_TOKEN, &[&create(&server, "state")]);
        exporter.reaches("idle ok");

        let (began, mut sizes) = (Instant::now(), BTreeMap::new());
        let mut settle = |server: &ApiServer| {
            std::thread::sleep(Duration::from_secs(2));
            let state = server.request("GET", &format!("{CONFIG_MAPS}/state"), &Value::Null);
            let size = state["binaryData"]["state.json.gz"].as_str().map_or(0, |base64| base64.len() * 3 / 4);
            sizes.insert(state["metadata"]["resourceVersion"].to_string(), size);
        };
        cluster.begin(NEW, 0);
        for operator in &OPERATORS[..OPERATORS.len() - 1] {
            server.apply(cluster.update(operator, 0));
            settle(&server);
        }
        server.apply(cluster.set("machine-config", "Progressing", "True", 0).render("new", 0));
        server.apply(cluster.finish_control_plane(1).finish("worker-0", 1).finish("worker-1", 1));
        let steps: [fn(&mut Cluster, &str); 2] = [|c, name| _ = c.pick(name, 1), |c, name| _ = c.finish(name, 1)];
        for (wave, step) in
            workers.chunks(workers.len().div_ceil(WAVES)).flat_map(|wave| steps.map(|step| (wave, step)))
        {
            wave.iter()
                .for_each(|name| _ = server.request("PATCH", &format!("/api/v1/nodes/{name}"), &node(name, step)));
            settle(&server);
        }
        exporter.reaches("idle ok");
        let took = began.elapsed();
        (0..15).for_each(|_| settle(&server));
        println!(
            "state, {nodes} nodes: {} writes in an upgrade of {took:.0?} and 30s of rest; at most {} bytes; peak {:.1} MiB",
            sizes.len(),
            sizes.values().max().unwrap(),
            memory(exporter.process.id(), "VmHWM").unwrap(),
        );
        server.kill();
    }
}
