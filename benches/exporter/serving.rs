//! `serve`, against etcd and kube-apiserver.

use crate::measure::{cpu_time, median, memory, run_measured, timed};
use crate::support::api_server::{ADMIN_TOKEN, ApiServer};
use crate::support::cluster::Cluster;
use crate::support::exporter::{Exporter, binary};
use crate::support::http;
use crate::support::process::within;
use crate::{objects, state};
use serde_json::json;
use std::time::Duration;

const HEARTBEATS: usize = 2000;
const PODS: usize = 2000;
const BUDGETS: usize = 5000;
const EVENTS: usize = 100_000;

fn cpu(exporter: &Exporter) -> Duration {
    cpu_time(exporter.process.id())
}

fn events(exporter: &Exporter, resource: &str) -> f64 {
    exporter.metric(&format!("exporter_source_events_total{{resource=\"{resource}\"}}")).unwrap()
}

pub fn by_size() {
    let cluster = objects::cluster();
    let mut server = ApiServer::holding(&cluster);
    println!("a node is {} kB of JSON", objects::workers(&cluster, 0..1)[0].to_string().len() / 1000);
    for (before, nodes) in [(6, 6), (6, 200), (200, 2000)] {
        for node in objects::workers(&cluster, before..nodes) {
            server.request("POST", "/api/v1/nodes", &node);
        }
        let exporter = server.serve(ADMIN_TOKEN, &[&state::create(&server, &format!("state-{nodes}"))]);
        within(120, "the first list", || exporter.all_sources_are(1.0));
        let listing = cpu(&exporter);
        server.kill();
        within(30, "the outage", || exporter.all_sources_are(0.0));
        server.start();
        within(120, "the relist", || exporter.all_sources_are(1.0));

        let (agent, url) = (http::agent(None), format!("{}/metrics", exporter.url));
        let scrape = || http::outcome(agent.get(&url).call()).1;
        let scraping = median(501, |_| timed(|| drop(scrape())));
        let delay = median(51, |run| {
            let (paused, pool) = (run % 2 == 0, "/apis/machineconfiguration.openshift.io/v1/machineconfigpools/worker");
            timed(|| {
                server.request("PATCH", pool, &json!({"spec": {"paused": paused}}));
                while !scrape().contains(&format!("pool_paused{{pool=\"worker\"}} {}", u8::from(paused))) {}
            })
        });
        let peak = memory(exporter.process.id(), "VmHWM").unwrap();
        println!(
            "{nodes} nodes: peak {peak:.1} MiB, scrape {scraping:.2?}, change to metric {delay:.1?}, CPU to start {listing:.0?}"
        );
        if nodes == HEARTBEATS {
            heartbeats(&server, &exporter);
        }
    }
    // Or it would be emptied for reuse, node by node.
    server.kill();
}

fn heartbeats(server: &ApiServer, exporter: &Exporter) {
    let (cpu_before, events_before) = (cpu(exporter), events(exporter, "nodes"));
    let beat = |index| {
        let path = format!("/api/v1/nodes/clone-{index}");
        let mut conditions = server.request("GET", &path, &serde_json::Value::Null)["status"]["conditions"].take();
        conditions[0]["lastHeartbeatTime"] = "2030-01-01T00:00:00Z".into();
        server.request("PATCH", &format!("{path}/status"), &json!({"status": {"conditions": conditions}}));
    };
    (6..HEARTBEATS).for_each(beat);
    let sent = u32::try_from(HEARTBEATS - 6).unwrap();
    within(60, "every heartbeat", || events(exporter, "nodes") >= events_before + f64::from(sent));
    let (each, cpu_before) = ((cpu(exporter) - cpu_before) / sent, cpu(exporter));
    std::thread::sleep(Duration::from_secs(30));
    println!(
        "CPU at {HEARTBEATS} nodes: {each:.0?} for each heartbeat, {:.2?} for each quiet second",
        (cpu(exporter) - cpu_before) / 30
    );
}

/// The API server's cache sends a namespace's pods in one response, whatever its size.
pub fn many_pods() {
    const NAMESPACE: &str = "openshift-ovn-kubernetes";
    let mut cluster = Cluster::now_at(200);
    cluster.stick_on_network("").add_waiting_pod(&format!("{NAMESPACE}/ovnkube-node-sick"), "CrashLoopBackOff", 11);
    let mut server = ApiServer::holding(&cluster);
    for index in 0..PODS {
        let container = json!({"name": "main", "image": "example", "args": ["x".repeat(20_000)]});
        let pod = json!({"metadata": {"name": format!("ovnkube-node-{index}")}, "spec": {"containers": [container]}});
        let path = format!("/api/v1/namespaces/{NAMESPACE}/pods");
        server.request("POST", &path, &pod);
        let status = json!({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}});
        server.request("PATCH", &format!("{path}/ovnkube-node-{index}/status"), &status);
    }
    let exporter = server.serve(ADMIN_TOKEN, &[]);
    within(60, "the pod is named", || !exporter.report().subjects("pod_failing").is_empty());
    let peak = memory(exporter.process.id(), "VmHWM").unwrap();
    println!("one sick pod among {PODS} of 20 kB: peak {peak:.1} MiB, CPU {:.0?}", cpu(&exporter));
    server.kill();
}

/// One in a hundred can never allow a drain.
pub fn many_budgets() {
    let mut server = ApiServer::holding(&Cluster::now_at(0));
    for index in 0..BUDGETS {
        let (namespace, name) = (format!("team-{}", index % 50), format!("application-{index}"));
        server.add_namespace(&namespace);
        let path = format!("/apis/policy/v1/namespaces/{namespace}/poddisruptionbudgets");
        let spec = json!({"minAvailable": 1, "selector": {"matchLabels": {"app.kubernetes.io/name": name}}});
        server.request("POST", &path, &json!({"metadata": {"name": name}, "spec": spec}));
        let pods = if index % 100 == 0 { 1 } else { 2 };
        let status =
            json!({"disruptionsAllowed": pods - 1, "currentHealthy": pods, "desiredHealthy": 1, "expectedPods": pods});
        server.request("PATCH", &format!("{path}/{name}/status"), &json!({"status": status}));
    }
    let lists = || {
        let metrics = server.try_request("GET", "/metrics", &serde_json::Value::Null).1;
        let is_count = |line: &&str| {
            ["apiserver_request_total{", "poddisruptionbudgets", "\"LIST\""].iter().all(|part| line.contains(part))
        };
        metrics
            .lines()
            .filter(is_count)
            .map(|line| line.rsplit(' ').next().unwrap().parse::<u32>().unwrap())
            .sum::<u32>()
    };
    let (before, exporter) = (lists(), server.serve(ADMIN_TOKEN, &[]));
    within(60, "the budgets are judged", || exporter.metric("readiness{readiness=\"blocked\"}") == Some(1.0));
    std::thread::sleep(Duration::from_secs(310));
    let (used, scraping) = (cpu(&exporter), median(101, |_| timed(|| drop(exporter.get("/metrics")))));
    let peak = memory(exporter.process.id(), "VmHWM").unwrap();
    println!(
        "{BUDGETS} budgets for 310 s: {} lists, CPU {used:.0?}, peak {peak:.1} MiB, scrape {scraping:.1?}",
        lists() - before
    );
    server.kill();
}

/// Every event changes a field in use, so each one goes through the model and into the recording.
pub fn many_events() {
    let server = ApiServer::holding(&objects::cluster());
    let recording = server.folder.path().join("recording.jsonl");
    let exporter = server.serve(ADMIN_TOKEN, &["--record", recording.to_str().unwrap()]);
    within(60, "the first list", || exporter.all_sources_are(1.0));
    for index in 1..=EVENTS {
        let condition = json!({"type": "Progressing", "status": "True", "message": format!("event {index}")});
        server.request(
            "PATCH",
            "/apis/config.openshift.io/v1/clusteroperators/service-ca",
            &json!({"status": {"conditions": [condition]}}),
        );
        if index == 1000 || index % (EVENTS / 2) == 0 {
            let seen = events(&exporter, "clusteroperators");
            println!("after {seen} events: {:.1} MiB resident", memory(exporter.process.id(), "VmRSS").unwrap());
        }
    }
    let (time, peak) = run_measured(binary().arg("replay").arg(&recording));
    println!("replay of those {} MB: {time:.1?}, peak {peak:.1} MiB", recording.metadata().unwrap().len() / 1_000_000);
}
