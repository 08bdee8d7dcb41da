//! The longer changes, on the real API server.

use crate::deploy::STATES;
use crate::support::api_server::{ADMIN_TOKEN, ApiServer, write_contexts};
use crate::support::cluster::{Cluster, NEW, OLD};
use crate::support::exporter::{Exporter, Outcome, run};
use crate::support::process::within;
use serde_json::json;

fn command(server: &ApiServer, words: &[&str]) -> Outcome {
    run([words, &["--kubeconfig", server.kubeconfig("person", ADMIN_TOKEN).to_str().unwrap()]].concat(), "")
}

#[track_caller]
fn assert_says(outcome: &Outcome, code: i32, words: &str) {
    assert!(outcome.code == code && outcome.stdout.contains(words), "expected {code} and {words:?}: {outcome:?}");
}

fn stop(mut exporter: Exporter) {
    exporter.process.signal("TERM");
    assert_eq!(exporter.process.exit_code(), Some(0));
}

#[test]
fn a_cluster_goes_through_both_hops_a_restart_and_the_unpause_to_one_post_mortem() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(10).back_to_even();
    let mut server = ApiServer::holding(&cluster);
    server.add_namespace("upgrade-exporter");
    server.request("POST", STATES, &json!({"metadata": {"name": "openshift-upgrade-exporter-state"}}));
    let state = ["--state-configmap", "upgrade-exporter/openshift-upgrade-exporter-state"];
    let plan = ["preflight", "--via", OLD, "--to", NEW];
    assert_says(&command(&server, &plan), 0, "Not yet paused: worker.");
    let contexts = [("east".to_owned(), server.address(), json!({"token": ADMIN_TOKEN}))];
    let fleet = write_contexts(&server.folder.path().join("fleet"), &contexts);
    let for_all = || run([&plan[..], &["--all-contexts", "--kubeconfig", &fleet]].concat(), "");
    assert_says(&for_all(), 0, "to pause: worker");

    let exporter = server.serve(ADMIN_TOKEN, &state);
    server.apply(cluster.pause("worker", true, 0).begin_hop(OLD, 1));
    exporter.reaches("control_plane ok machine-config");
    server.apply(cluster.end_hop(OLD, 4));
    let wait = |server: &ApiServer, release| command(server, &["wait", "--expect", release, "--timeout", "30s"]);
    assert_says(&wait(&server, OLD), 0, "Complete, except for paused pools");
    exporter.reaches("workers paused");
    let page = exporter.get("/").1;
    assert!(page.contains("paused on 4.18.30") && !page.contains("The next upgrade"));
    assert_says(&command(&server, &["preflight", "--to", NEW]), 0, "READY");
    assert_says(&for_all(), 3, "refused");

    stop(exporter);
    let exporter = server.serve(ADMIN_TOKEN, &state);
    exporter.reaches("workers paused");
    server.apply(cluster.begin_hop(NEW, 5));
    exporter.reaches("control_plane ok machine-config");
    server.apply(cluster.end_hop(NEW, 8));
    assert_says(&wait(&server, NEW), 0, "Complete, except for paused pools");
    assert_says(&command(&server, &["preflight", "--unpause", "--window", "1h"]), 0, "Step 1: unpause worker");

    server.apply(cluster.pause("worker", false, 9).pick("worker-0", 9));
    exporter.reaches("workers ok");
    server.apply(cluster.finish("worker-0", 10).finish("worker-1", 10).kubelets("worker", "v1.33.5"));
    assert_says(&wait(&server, NEW), 0, "Complete: the cluster is at 4.20.2.");
    within(30, "it has ended", || {
        exporter.get("/").1.contains("class=\"pause\"") && exporter.report().standing() == "idle ok"
    });
    stop(exporter);

    let told = command(&server, &["status", "-o", "markdown"]);
    for words in ["Upgrade 4.18.30 → 4.20.2 through 4.19.14", "FINISHED", "The hop to 4.19.14 finished", "was unpaused"]
    {
        assert_says(&told, 0, words);
    }
    assert!(!told.stdout.contains("REPLACED"));
}

#[test]
fn wait_takes_a_node_pool_that_trails_as_paused_and_one_that_is_blocked_as_stalled() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(200).hosted();
    let mut server = ApiServer::holding(&cluster);
    assert_says(&command(&server, &["wait", "--timeout", "30s"]), 0, "Complete, except for node pools");
    assert_says(&command(&server, &["wait", "--timeout", "30s", "--fail-on-paused"]), 3, "Not complete");
    cluster.pick_in_place("apps-0", 20).add_pod("db", "apps-0");
    cluster.add_budget("db", "db", 0);
    server.apply(&cluster);
    assert_says(&command(&server, &["wait", "--timeout", "30s"]), 3, "The upgrade has stalled.");
}
