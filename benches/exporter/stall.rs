//! What a scrape costs in a large stall.

use crate::measure::{cpu_time, memory};
use crate::support::cluster::Cluster;
use crate::support::exporter::Exporter;
use crate::support::http;
use crate::support::process::within;
use crate::support::tape::Tape;
use serde_json::{Value, json};

const NODES: usize = 2000;
const DRAINING: usize = 200;
const BUDGETS: usize = 1000;
const PODS: usize = 4000;
const SCRAPES: u32 = 200;

/// Every pod is on a draining node and under a budget at zero. Each such node is Degraded with `reason`.
fn recording(reason: &str) -> tempfile::NamedTempFile {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).pick("worker-0", 61).degrade("worker-0", 121).annotate("worker-0", &[("reason", reason)]);
    cluster.object("MachineConfigPool", "worker")["spec"]["maxUnavailable"] = DRAINING.into();
    let [draining, waiting] = ["worker-0", "worker-1"].map(|name| cluster.object("Node", name).clone());
    let mut parts = Cluster::new();
    parts.objects.clear();
    for index in 2..NODES {
        let mut node = if index <= DRAINING { draining.clone() } else { waiting.clone() };
        node["metadata"]["name"] = format!("worker-{index}").into();
        parts.objects.push(node);
    }
    let namespace = |index: usize| Value::from(format!("team-{}", index % BUDGETS % 50));
    for index in 0..BUDGETS {
        parts.add_budget(&format!("app-{index}"), &format!("app-{index}"), 0)["metadata"]["namespace"] =
            namespace(index);
    }
    for index in 0..PODS {
        let metadata =
            &mut parts.add_pod(&format!("pod-{index}"), &format!("worker-{}", 2 + index % (DRAINING - 1)))["metadata"];
        (metadata["namespace"], metadata["labels"]) =
            (namespace(index), json!({"app": format!("app-{}", index % BUDGETS)}));
    }
    let mut tape = Tape::start(&cluster, 200);
    parts.objects.into_iter().for_each(|object| _ = tape.line(200, json!({"type": "ADDED", "object": object})));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &tape.text).unwrap();
    file
}

pub fn scrape() {
    let refusal =
        |index| format!("error when evicting pods/\"pod-{index}\" -n \"team-1\": global timeout reached: 1m30s, ");
    let long = format!("failed to drain node: [{}]", (0..100).map(refusal).collect::<String>());
    for (messages, reason) in [("short", "failed to drain node after 1 hour"), ("8 kB", long.as_str())] {
        let recording = recording(reason);
        let exporter = Exporter::start(["replay", recording.path().to_str().unwrap(), "--speed", "1"]);
        within(60, "the stall", || exporter.get("/metrics").1.contains("budget_at_zero"));
        let (agent, url, before) =
            (http::agent(None), format!("{}/metrics", exporter.url), cpu_time(exporter.process.id()));
        (0..SCRAPES).for_each(|_| drop(http::outcome(agent.get(&url).call())));
        println!(
            "{NODES} nodes, {DRAINING} draining, {BUDGETS} budgets, {PODS} pods, {messages} node messages: CPU {:.1?} a scrape, peak {:.1} MiB",
            (cpu_time(exporter.process.id()) - before) / SCRAPES,
            memory(exporter.process.id(), "VmHWM").unwrap(),
        );
    }
}
