//! The status page. `SCREENSHOTS=DIR` keeps a picture of every scenario.

use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::Exporter;
use crate::support::process::{command, find, succeed, within};
use crate::support::tape::Tape;
use crate::support::{http, repository};
use serde_json::json;

fn serving(cluster: &Cluster, minute: i64) -> Exporter {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &Tape::start(cluster, minute).text).unwrap();
    replaying(file.path(), "60")
}

fn replaying(file: &std::path::Path, speed: &str) -> Exporter {
    let exporter = Exporter::start(["replay", file.to_str().unwrap(), "--speed", speed]);
    within(30, "the recording is served", || exporter.get("/readyz").0 == 200);
    exporter
}

#[test]
fn it_keeps_a_selection_and_the_focus_while_it_updates_and_a_replay_can_be_steered() {
    need!("chromium", "node", "playwright-core");
    let mut cluster = Cluster::new();
    cluster.drain_with_pod();
    cluster.update("etcd", 20).update("kube-apiserver", 30).add_budget("db", "db", 0);
    let mut tape = Tape::start(&cluster, 62);
    tape.at(150, |c| c.remove("PodDisruptionBudget")).at(160, |c| c.finish("worker-0", 160).finish("worker-1", 160));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &tape.text).unwrap();
    let exporter = replaying(file.path(), "5");
    let plan = json!({"chromium": find("chromium"), "url": exporter.url, "pid": exporter.process.id(), "epoch": cluster.time(0)});
    succeed(command("node").arg(repository("tests/web/using.mjs")).arg(plan.to_string()));
}

#[test]
fn it_works_in_chromium_in_light_and_dark_and_on_a_phone() {
    need!("chromium", "node", "playwright-core");
    let markup = r#"<img src=x onerror="document.title='hacked'">"#;
    let mut hostile = Cluster::new();
    hostile.stick_on_ingress().condition("ClusterOperator", "ingress", "Degraded", "True", 10)["message"] =
        format!("{markup}{}", "w".repeat(200)).into();
    let mut pages = vec![("hostile", serving(&hostile, 60), "stalled", markup)];
    let rolling = "DaemonSet \"/openshift-ovn-kubernetes/ovnkube-node\" update is rolling out (111 out of 123 updated)";
    let counting =
        serving(Cluster::new().begin(NEW, 0).update_through("dns", 10).progressing("network", rolling, 10), 15);
    pages.push(("counting", counting, "ok", "network: ovnkube-node 111 of 123"));
    for (scenario, verdict, words) in [
        ("healthy", "ok", "It took 2h09m in all, workers included (the control plane 1h55m)"),
        ("operator-stall", "stalled", "oc get pods -n openshift-ingress-operator"),
        ("unschedulable-pod", "stalled", "6 Insufficient memory"),
        ("blocked-drain", "stalled", "node master-1 → budget payments/ledger"),
        ("refused-release", "refused", "Nothing has been applied. The cluster is still at 4.19.14."),
        ("paused-workers", "paused", "paused pool worker"),
        ("blocked-worker-drain", "stalled", "draining for 1h19m"),
        ("version-regression", "stalled", "went back to 4.19.14"),
        ("not-ready", "ok", "can never allow a drain"),
        ("bare-metal", "ok", "20 of 20 updated"),
        ("unpaused-workers", "ok", "6 of 6 updated"),
    ] {
        pages.push((scenario, Exporter::after_demo(scenario), verdict, words));
    }
    let pages: Vec<_> = pages.iter().map(|(name, exporter, verdict, words)| json!({"name": name, "url": exporter.url, "verdict": verdict, "words": words})).collect();
    let plan = json!({"chromium": find("chromium"), "pages": pages});
    succeed(command("node").arg(repository("tests/web/page.mjs")).arg(plan.to_string()));
}

#[test]
fn it_sends_a_strict_policy_and_stays_small_at_2000_nodes() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).pick("worker-0", 61).degrade("worker-0", 62);
    let template = cluster.object("Node", "worker-0").clone();
    cluster.objects.extend((2..2000).map(|index| {
        let mut node = template.clone();
        node["metadata"]["name"] = format!("worker-{index}").into();
        node
    }));
    let response = http::agent(None).get(&serving(&cluster, 200).url).call().unwrap();
    let policy = response.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
    let page = http::outcome(Ok(response)).1;
    assert!(page.contains("0 of 2000 updated") && page.len() < 30_000, "{} bytes", page.len());
}
