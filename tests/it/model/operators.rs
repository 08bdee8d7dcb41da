//! Which operators count, and which of them are awaited.

use crate::support::cluster::{Cluster, NEW, OLD};
use serde_json::json;

#[test]
fn run_levels_follow_the_target_release() {
    for (target, awaited) in [
        ("4.8.2", "etcd"),
        ("4.12.0-0.okd-2023-03-05-022504", "etcd,kube-apiserver"),
        ("4.19.0-okd-scos.16", "config-operator"),
        ("5.0.0-okd-scos.ec.1", "config-operator"),
    ] {
        let report = Cluster::new().add_operator("config-operator", OLD).begin(target, 0).status(1);
        assert_eq!(report.standing(), format!("control_plane ok {awaited}"), "{target}");
    }
}

#[test]
fn third_parties_and_leftovers_are_ignored_and_unknown_operators_of_the_release_count() {
    let mut cluster = Cluster::new();
    cluster
        .add_operator("aro", "v20260101.00")
        .add_operator("service-catalog-apiserver", "4.4.3")
        .add_operator("novel", OLD);
    let report = cluster.set("aro", "Degraded", "True", 0).begin(NEW, 0).update_through("service-ca", 10).status(11);
    assert_eq!(report.operators("ignored"), ["aro", "service-catalog-apiserver"]);
    assert_eq!(report.standing(), "control_plane ok novel");
    assert_eq!(report.0["operators"][0]["stuck"][0]["condition"], "Degraded");
}

#[test]
fn an_operator_created_in_mid_update_with_no_status_lags() {
    let mut cluster = Cluster::new();
    let created = cluster.add("config.openshift.io/v1", "ClusterOperator", "novel", json!({}), json!(null));
    created["metadata"]["ownerReferences"] = json!([{"kind": "ClusterVersion"}]);
    assert_eq!(cluster.begin(NEW, 0).update_through("service-ca", 10).status(35).standing(), "control_plane ok novel");
}

#[test]
fn an_updated_operator_is_awaited_when_it_is_named_or_unhealthy_at_a_level_reached() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).update_through("machine-api", 10);
    assert_eq!(
        cluster
            .clone()
            .set("machine-api", "Degraded", "True", 11)
            .set("dns", "Degraded", "True", 11)
            .status(12)
            .standing(),
        "control_plane ok machine-api"
    );
    cluster.version_says(
        "Progressing",
        "True",
        0,
        "",
        "Working towards 4.20.2: 111 of 923 done (12% complete), waiting on etcd",
    );
    let report = cluster.status(12);
    assert_eq!(
        (report.standing().as_str(), report.0["reportedProgress"].as_f64()),
        ("control_plane ok etcd", Some(0.12))
    );
}

#[test]
fn a_broken_network_does_not_hide_behind_the_console() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).update_through("dns", 10).set("network", "Degraded", "True", 12).set(
        "console",
        "Available",
        "False",
        13,
    );
    assert_eq!(cluster.status(31).standing(), "control_plane ok console,network");
    assert_eq!(cluster.status(32).standing(), "control_plane stalled console,network");
}

#[test]
fn the_cluster_version_operator_is_awaited_when_nothing_else_is_or_it_keeps_failing() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).version_says(
        "Failing",
        "True",
        5,
        "WorkloadNotProgressing",
        "deployment a/b is Progressing=False",
    );
    assert_eq!(cluster.status(14).standing(), "control_plane ok etcd,kube-apiserver");
    assert_eq!(cluster.status(24).standing(), "control_plane ok etcd,kube-apiserver,version");
    let failing = cluster.status(25);
    assert_eq!(failing.standing(), "control_plane stalled etcd,kube-apiserver,version");
    assert_eq!(failing.subjects("version_operator_failing"), ["version"]);

    let report = Cluster::new().begin(NEW, 0).update_through("machine-config", 40).status(41);
    assert_eq!(
        (report.standing().as_str(), report.0["controlPlaneProgress"].as_f64()),
        ("control_plane ok version", Some(0.99))
    );
}

#[test]
fn a_time_later_than_the_report_is_unknown() {
    let report = Cluster::new().set("cloud-credential", "Degraded", "True", 50).status(10);
    let stuck = &report.0["operators"][0]["stuck"][0];
    assert_eq!(
        [&stuck["condition"], &stuck["since"], &stuck["seconds"]],
        [&json!("Degraded"), &json!(null), &json!(null)]
    );
    assert_eq!(Cluster::new().begin(NEW, 0).status(-30).verdict(), "unknown");
}

#[test]
fn thresholds_can_be_set_in_general_and_for_one_operator_or_pool() {
    let mut ingress = Cluster::new();
    ingress.stick_on_ingress();
    let mut workers = Cluster::new();
    workers.reach_workers(11);
    for (cluster, flag, verdict) in [
        (&ingress, "--stall-after=50m", "stalled"),
        (&ingress, "--stall-after=1h", "slow"),
        (&ingress, "--stall-after=10m,ingress=2h", "slow"),
        (&ingress, "--stall-after=pool/ingress=2h", "stalled"),
        (&workers, "--stall-after=worker=2h", "slow"),
        (&workers, "--stall-after=network=2h", "stalled"),
    ] {
        assert_eq!(cluster.status_with(60, &[flag]).verdict(), verdict, "{flag}");
    }
}
