//! `history`: from a cluster, from its saved state alone, and for a fleet.

use super::state::{FLAG, NAME, create, saved};
use crate::postmortem::assert_in_order;
use crate::support::api_server::{ADMIN_TOKEN, ApiServer, write_contexts};
use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::{Outcome, run};
use crate::support::process::within;
use serde_json::{Value, json};

fn history(server: &ApiServer, arguments: &[&str]) -> Outcome {
    let kubeconfig = server.kubeconfig("history", ADMIN_TOKEN);
    let outcome = run([&["history", "--kubeconfig", kubeconfig.to_str().unwrap()], arguments].concat(), "");
    assert_eq!(outcome.code, 0, "{outcome:?}");
    outcome
}

fn words(outcome: &Outcome) -> String {
    outcome.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_post_mortem_outlives_the_next_upgrade_and_needs_nothing_but_the_state() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(120);
    let mut server = ApiServer::holding(cluster.stick_on_ingress());
    create(&server, NAME, None);
    let folder = server.folder.path().join("recordings");
    let exporter = server.serve(ADMIN_TOKEN, &[FLAG, "--record-dir", folder.to_str().unwrap()]);
    exporter.reaches("control_plane stalled ingress");
    server.apply(cluster.update_through("network", 120).render("new", 120).finish_control_plane(120));
    server.apply(cluster.finish("worker-0", 120).finish("worker-1", 120));
    exporter.reaches("idle ok");
    server.apply(cluster.begin("4.20.3", 120));
    within(60, "the next upgrade is saved", || saved(&server).contains("4.20.3"));

    let labels = r#"{from="4.19.14",target="4.20.2"}"#;
    let minutes = |name: &str| exporter.metric(&format!("last_{name}_seconds{labels}")).unwrap() / 60.0;
    assert!((120.0..125.0).contains(&minutes("duration")) && (110.0..115.0).contains(&minutes("stalled")));
    assert!(exporter.get("/").1.contains(r#"href="history/4.20.2""#));
    assert_in_order(&exporter.get("/history/4.20.2").1, &["1 stall cost 1h5", "ingress is still on"]);
    assert_eq!(exporter.get("/history/4.1.0").0, 404);
    let served: Value = serde_json::from_str(&exporter.get("/api/v1/history").1).unwrap();
    assert_eq!(served["upgrades"][1]["stalls"][0]["cause"]["subject"], "ingress");

    let table = ["4.20.2 → 4.20.3", "unfinished", "4.19.14 → 4.20.2", "finished 2h0", "1h5"];
    assert_in_order(&words(&history(&server, &[])), &table);
    let post_mortem = words(&history(&server, &[NEW]));
    assert!(post_mortem.starts_with("Upgrade 4.19.14 → 4.20.2 FINISHED") && !post_mortem.contains("4.20.3"));
    assert_in_order(&history(&server, &[NEW, "-o", "markdown"]).stdout, &["**FINISHED**", "### Stages"]);
    let account: Value = serde_json::from_str(&history(&server, &[NEW, "-o", "json"]).stdout).unwrap();
    assert_eq!(account["stalls"], served["upgrades"][1]["stalls"]);

    within(30, "the file has it too", || words(&run(["history", folder.to_str().unwrap()], "")).contains("4.20.3"));
    assert_in_order(&words(&run(["history", folder.to_str().unwrap()], "")), &table);

    // The server now stands for a hub, which holds the state of a cluster that it is not.
    drop(exporter);
    let mut hub = Cluster::now_at(0);
    hub.cluster_version()["spec"]["clusterID"] = "hub".into();
    server.apply(&hub);
    assert_in_order(&words(&history(&server, &[FLAG])), &table);
    assert!(words(&history(&server, &[FLAG, NEW])).contains("waiting on ingress"));
    assert!(!history(&server, &[]).stdout.contains(NEW), "another cluster's state is not the hub's own history");
}

#[test]
fn upgrades_that_nobody_watched_come_from_the_cluster_version_and_a_fleet_gets_one_table() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(2000);
    for index in 0..12 {
        cluster.begin(&format!("4.19.{}", 20 + index), index * 100).complete(index * 100 + 70);
    }
    cluster.begin(NEW, 1500).update_through("network", 1550).render("new", 1550).finish_control_plane(1590);
    let server = ApiServer::holding(cluster.finish("worker-0", 1600).finish("worker-1", 1610));
    let table = words(&history(&server, &[]));
    assert_in_order(
        &table,
        &[
            "4.19.31 → 4.20.2",
            "finished 1h50m not watched",
            "4.19.30 → 4.19.31",
            "at least 1h10m",
            "come from the ClusterVersion",
        ],
    );
    assert_eq!(table.matches('→').count(), 10);
    assert!(words(&history(&server, &["4.19.31"])).starts_with("Upgrade 4.19.30 → 4.19.31 FINISHED"));

    let context = |name: &str, address: Value| (name.to_owned(), address, json!({"token": ADMIN_TOKEN}));
    let dead = json!({"server": format!("https://127.0.0.1:{}", crate::support::process::free_port())});
    let contexts = [context("east", server.address()), context("dead", dead)];
    let kubeconfig = write_contexts(&server.folder.path().join("fleet"), &contexts);
    let fleet = run(["history", "--all-contexts", "--kubeconfig", &kubeconfig], "");
    assert_in_order(
        &words(&fleet),
        &["10 upgrades of 2 clusters", "east 4.19.31 → 4.20.2", "Could not be read - dead"],
    );
    assert_eq!(fleet.code, 5);
}
