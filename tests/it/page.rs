//! The status page. `SCREENSHOTS=DIR` keeps a picture of every scenario.

use crate::outages::ALL;
use crate::support::cluster::{Cluster, NEW, OLD};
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

fn drive(script: &str, tape: &Tape) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &tape.text).unwrap();
    let exporter = replaying(file.path(), "5");
    let epoch = Cluster::new().time(0);
    let plan = json!({"chromium": find("chromium"), "url": exporter.url, "pid": exporter.process.id(), "epoch": epoch});
    succeed(command("node").arg(repository("tests/web").join(script)).arg(plan.to_string()));
}

#[test]
fn it_keeps_a_selection_and_the_focus_while_it_updates_and_a_replay_can_be_steered() {
    need!("chromium", "node", "playwright-core");
    let mut cluster = Cluster::new();
    cluster.drain_with_pod();
    cluster.update("etcd", 20).update("kube-apiserver", 30).add_budget("db", "db", 0);
    let mut tape = Tape::start(&cluster, 62);
    tape.at(150, |c| c.remove("PodDisruptionBudget")).at(160, |c| c.finish("worker-0", 160).finish("worker-1", 160));
    drive("using.mjs", &tape);
}

#[test]
fn it_tells_each_stall_and_refusal_and_goes_grey_when_it_is_stale() {
    need!("chromium", "node", "playwright-core");
    let mut tape = Tape::start(&Cluster::new(), -1);
    tape.at(0, |c| {
        c.request("4.21.0").version_says("ReleaseAccepted", "False", 0, "PreconditionChecks", "4.21.0 is too far")
    })
    .at(10, |c| c.request(OLD).version_says("ReleaseAccepted", "True", 10, "PayloadLoaded", "Payload loaded"))
    .at(20, |c| c.begin("4.20.1", 20))
    .at(40, |c| c.begin(NEW, 40))
    .sight(50, "LOST", &["clusteroperators"])
    .sight(52, "SYNCED", &["clusteroperators"])
    .at(60, |c| c.update_through("network", 59).render("new", 59).finish_control_plane(60))
    .at(61, |c| {
        c.pick("worker-0", 61).add_pod("db", "worker-0");
        c.add_budget("db", "db", 0);
        c
    })
    .at(150, |c| c.remove("PodDisruptionBudget").drained("worker-0"))
    .at(160, |c| c.finish("worker-0", 160).finish("worker-1", 160));
    drive("history.mjs", &tape);
}

#[test]
fn out_of_sight_time_stops_and_the_chart_breaks_and_a_past_upgrade_links_to_its_post_mortem() {
    need!("chromium", "node", "playwright-core");
    let mut tape = Tape::start(&Cluster::new(), -60);
    tape.at(-50, |c| c.request(NEW).version_says("ReleaseAccepted", "False", -50, "PreconditionChecks", "too far"));
    tape.sight(-40, "LOST", &ALL).sight(-10, "SYNCED", &ALL);
    tape.at(0, |c| c.version_says("ReleaseAccepted", "True", 0, "", "").begin(NEW, 0));
    tape.at(10, |c| c.update_through("service-ca", 10).reports("ingress", OLD)).sight(62, "LOST", &ALL);
    tape.at(300, |c| c.update("ingress", 295)).sight(300, "SYNCED", &ALL);
    tape.at(320, |c| c.update_through("network", 320).render("new", 320).finish_control_plane(320));
    tape.at(330, |c| c.finish("worker-0", 330).finish("worker-1", 330));
    drive("unseen.mjs", &tape);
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
    let mut cloud = Cluster::new();
    cloud.reach_workers(60).pick("worker-0", 61).condition("ClusterOperator", "etcd", "Degraded", "True", 61);
    cloud.object("Node", "worker-0")["metadata"]["name"] = "prod-east-x7k2p-worker-eu-central-1a-9qz4w".into();
    pages.push(("long-names", serving(&cloud, 63), "ok", "worker-eu-central-1a"));
    for (scenario, verdict, words) in [
        ("healthy", "ok", "It took 2h10m in all, workers included (the control plane 1h56m)"),
        ("operator-stall", "stalled", "oc get pods -n openshift-ingress-operator"),
        ("unschedulable-pod", "stalled", "6 Insufficient memory"),
        ("blocked-drain", "stalled", "node master-1 → PDB payments/ledger"),
        ("refused-release", "refused", "Nothing has been applied. The cluster is still at 4.19.14."),
        ("paused-workers", "paused", "paused pool worker"),
        ("blocked-worker-drain", "stalled", "draining for 1h20m"),
        ("version-regression", "stalled", "went back to 4.19.14"),
        ("not-ready", "ok", "and never will"),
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
