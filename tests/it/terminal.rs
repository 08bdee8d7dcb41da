//! What the terminal report says.

use crate::support::cluster::{Cluster, NEW, OLD};
use crate::support::exporter::run;

/// With every run of spaces made one.
fn report(cluster: &Cluster, minute: i64, flags: &[&str]) -> String {
    let text =
        run([&["status", "-", "--at", &cluster.time(minute)], flags].concat(), cluster.list().to_string()).stdout;
    assert!(!text.contains('\x1b'), "{text}");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(report: &str, sentences: &[&str]) {
    for sentence in sentences {
        assert!(report.contains(sentence), "{sentence:?} is not in: {report}");
    }
}

#[test]
fn it_shows_the_limit_the_reason_code_and_the_end_of_a_message_and_details_show_the_middle() {
    let wrapping = "failed to sync: ".repeat(100);
    let message = format!("start: {wrapping}the middle\x1b[2J {wrapping}the real reason");
    let mut cluster = Cluster::new();
    cluster.stick_on_ingress().degraded("ingress", &message, 15);
    let brief = report(&cluster, 60, &[]);
    let limit = "Limit counts as stalled after 20m without progress, because what the upgrade is waiting on is failing";
    assert_says(&brief, &[limit, "Degraded for 45m (SyncFailed): start:", "the real reason."]);
    assert!(!brief.contains("the middle"));
    assert_says(
        &report(&cluster, 60, &["--details"]),
        &["ClusterOperator ingress: Degraded=True for 45m", "the middle"],
    );

    cluster.degraded("ingress", &format!("{}the real reason", "é".repeat(50_000)), 15);
    assert_says(&report(&cluster, 60, &[]), &["the real reason."]);
}

#[test]
fn details_have_a_row_for_each_operator_pool_and_node() {
    let mut cluster = Cluster::new();
    cluster
        .pause("worker", true, 0)
        .reach_masters(40)
        .finish("master-0", 50)
        .pick("master-1", 51)
        .degrade("master-1", 55);
    assert_says(
        &report(&cluster, 60, &["--details"]),
        &[
            "etcd 4.20.2 updated 20 -",
            "machine-config 4.19.14 awaited 80 Progressing 20m",
            "master 1/3 0 1 1 1 1 9m ago worker (paused) 0/2",
            "master-1 master degraded draining cordoned 9m ago - old master-2 master outdated - - - - old master-0 master updated",
            "worker-0 worker paused",
            "Node master-1: state=Degraded unexpected on-disk state",
        ],
    );
    assert!(cluster.status(60).0.get("details").is_none());
    assert_eq!(cluster.status_with(60, &["--details"]).0["details"]["nodes"][0]["name"], "master-1");
}

#[test]
fn an_update_that_keeps_the_version_says_what_it_is() {
    let mut cluster = Cluster::new();
    assert_says(
        &report(cluster.begin(OLD, 0), 1, &[]),
        &["Update of 4.19.14 to another release image of the same version"],
    );
    cluster.cluster_version()["spec"]["desiredUpdate"]["architecture"] = "Multi".into();
    assert_says(&report(&cluster, 1, &[]), &["Update of 4.19.14 to a multi-architecture release"]);
    assert_says(&report(Cluster::new().begin(NEW, 0).begin(OLD, 5), 6, &[]), &["Rollback to 4.19.14"]);
}

#[test]
fn only_a_command_that_changes_the_cluster_is_marked() {
    let mut cluster = Cluster::new();
    cluster.pause("master", true, 0).reach_masters(40);
    let text = report(&cluster, 120, &[]);
    assert_says(&text, &[r#"{"paused":false}}' This command changes the cluster."#]);
    assert!(text.matches("Next oc").count() > 1 && text.matches("changes the cluster").count() == 1, "{text}");
    assert_eq!(cluster.status(120).0["findings"][0]["nextChangesCluster"], true);
}

#[test]
fn a_cluster_at_rest_is_not_said_to_wait() {
    assert!(!report(&Cluster::new(), 10, &[]).contains("Waiting on"));
}

#[test]
fn the_likely_end_comes_first_and_paused_workers_are_not_promised_one() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).update_through("machine-api", 20);
    assert_says(&report(&cluster, 21, &[]), &["the upgrade should be done in about ", " (probably "]);
    cluster.object("MachineConfigPool", "worker")["spec"]["paused"] = true.into();
    assert_says(&report(&cluster, 21, &[]), &["the control plane should be done in about "]);
}
