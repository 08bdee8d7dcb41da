//! Five public incidents, rebuilt from their facts.

use crate::support::cluster::{Cluster, NEW, OLD};

#[test]
fn progressing_false_in_mid_update_is_not_done() {
    let mut cluster = Cluster::new();
    cluster
        .begin(NEW, 0)
        .version_says("Progressing", "False", 1, "", "Cluster version is 4.20.2")
        .update_through("kube-scheduler", 8);
    let report = cluster.status(10);
    assert_eq!(report.standing(), "control_plane ok machine-api");
    assert_eq!(report.subjects("status_disagrees"), ["version"]);
    assert!(report.progress() < 0.5);
}

#[test]
fn a_silent_ingress_is_blamed_and_not_the_operators_queued_behind_it() {
    let mut cluster = Cluster::new();
    cluster.begin("4.20.1", -70).stick_on_ingress().reports("ingress", "4.20.1");
    let report = cluster.status(19 * 60);
    assert_eq!(report.standing(), "control_plane stalled ingress");
    assert_eq!(report.operators("queued"), ["dns", "machine-config", "network"]);
    assert_eq!(report.0["from"], OLD);
    assert_eq!(report.subjects("version_operator_silent"), ["version"]);
}

#[test]
fn a_blocked_master_drain_is_traced_to_its_budget_and_not_to_unhealthy_monitoring() {
    let mut cluster = Cluster::new();
    cluster.reach_masters(40).pick("master-0", 41).set("machine-config", "Degraded", "True", 60).set(
        "monitoring",
        "Available",
        "False",
        100,
    );
    cluster.version_says(
        "Progressing",
        "True",
        0,
        "",
        "Unable to apply 4.20.2: the cluster operator monitoring has not yet successfully rolled out",
    );
    cluster.add_pod("quorum-guard", "master-0");
    cluster.add_budget("quorum-guard", "quorum-guard", 0);
    let report = cluster.status(530);
    assert_eq!(report.standing(), "control_plane stalled machine-config");
    assert_eq!(report.0["waitingOnPools"][0], "master");
    let cause = &report.0["findings"][0];
    assert_eq!([&cause["kind"], &cause["subject"], &cause["node"]], ["drain_blocked", "shop/quorum-guard", "master-0"]);
}

#[test]
fn a_failed_precondition_is_a_refusal_although_history_moved() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).version_says("Failing", "True", 0, "UpgradePreconditionCheckFailed", "Precondition failed");
    let report = cluster.status(73);
    assert_eq!((report.standing().as_str(), report.progress()), ("requested refused", 0.0));
    assert_eq!(report.subjects("release_refused"), [NEW]);

    cluster.begin(OLD, 75).complete(76).version_says("Failing", "False", 75, "", "");
    let cleared = cluster.status(200);
    assert_eq!(cleared.standing(), "idle ok");
    assert_eq!(cleared.0["pastUpgrades"], serde_json::json!([]));
}

#[test]
fn an_operator_degraded_on_the_old_version_stalls_after_twenty_minutes() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).update_through("service-ca", 25).reports("cloud-credential", OLD).set(
        "cloud-credential",
        "Degraded",
        "True",
        15,
    );
    assert_eq!(cluster.status(44).standing(), "control_plane ok cloud-credential");
    let report = cluster.status(45);
    assert_eq!(report.standing(), "control_plane stalled cloud-credential");
    assert_eq!(report.0["operators"][0]["stuck"][0]["seconds"], 30 * 60);
}
