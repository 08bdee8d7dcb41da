//! Causes on virtualised, disconnected and arbiter clusters, and below the wrong SCC.

use crate::support::cluster::{Cluster, NEW};
use crate::support::tape::Tape;
use serde_json::json;

#[test]
fn a_virtual_machine_that_must_migrate_and_cannot_is_named_at_once_with_or_without_pods() {
    let mut cluster = Cluster::new();
    cluster.drain_with_pod()["metadata"]["ownerReferences"] =
        json!([{"kind": "VirtualMachineInstance", "name": "wiki"}]);
    cluster.add_virtual_machine("wiki", "worker-0", "LiveMigrate", true);
    cluster.add_virtual_machine("erp", "worker-0", "LiveMigrate", false);
    cluster.add_virtual_machine("build", "worker-0", "LiveMigrateIfPossible", false);
    cluster.add_virtual_machine("elsewhere", "worker-1", "LiveMigrate", false);
    for _ in 0..2 {
        assert_eq!(cluster.status(67).subjects("drain_blocked"), ["shop/erp"]);
        let report = cluster.status(120);
        assert_eq!(report.subjects("drain_blocked"), ["shop/erp"]);
        assert_eq!(
            [report.chain(), report.cause()],
            ["worker worker-0 shop/erp", "drain_blocked shop/erp vm_not_migratable"]
        );
        assert!(report.first("message").ends_with("(DisksNotLiveMigratable): PVC root is not shared."));
        assert_eq!(report.first("next"), "oc describe virtualmachineinstance -n shop erp");
        assert!(!report.0.to_string().contains("hunter2"));
        cluster.remove("Pod");
    }
}

#[test]
fn the_scc_of_a_platform_pod_is_blamed_if_it_gave_no_user_and_otherwise_only_named() {
    let mut cluster = Cluster::new();
    let pod =
        cluster.stick_on_ingress().add_waiting_pod("openshift-ingress/router-a", "CreateContainerConfigError", 11);
    pod["metadata"]["annotations"]["openshift.io/scc"] = "vendor".into();
    let report = cluster.status(120);
    assert!(report.first("message").ends_with("It runs under SCC vendor.") && report.first("reason") == "not_starting");

    cluster.object("Pod", "router-a")["status"]["containerStatuses"][0]["state"]["waiting"]["message"] =
        "container has runAsNonRoot and image has non-numeric user (nobody)".into();
    let report = cluster.status(120);
    assert_eq!(report.cause(), "pod_failing openshift-ingress/router-a wrong_scc");
    assert_eq!(report.first("next"), "oc get securitycontextconstraints vendor -o yaml");
    assert!(report.first("message").contains("SCC vendor") && !report.0.to_string().contains("hunter2"));
}

#[test]
fn the_error_of_the_download_pod_outlasts_the_pod_and_its_back_off_but_not_the_request() {
    let name = format!("version-{NEW}-a1b2c");
    let mut cluster = Cluster::new();
    cluster.request(NEW).version_says("ReleaseAccepted", "False", 0, "RetrievePayload", "DeadlineExceeded");
    cluster.add_waiting_pod(&format!("openshift-cluster-version/{name}"), "ErrImagePull", 0);
    let mut tape = Tape::start(&cluster, 0);
    tape.at(1, |cluster| {
        cluster.object("Pod", &name)["status"]["containerStatuses"][0]["state"]["waiting"] =
            json!({"reason": "ImagePullBackOff", "message": "Back-off pulling image"});
        cluster
    });
    let reports =
        tape.at(2, |cluster| cluster.remove("Pod")).at(10, |cluster| cluster.request("4.20.3")).replay_until(10);
    let says_why: Vec<_> = reports.iter().map(|report| report.first("message").contains("manifest unknown")).collect();
    assert_eq!(says_why, [vec![true; 10], vec![false]].concat());
}

fn with_arbiter(target: &str) -> Cluster {
    let mut cluster = Cluster::compact();
    cluster.remove("master-2").add_pool("arbiter", 1).begin(target, 0).update_through("network", 40);
    cluster.set("machine-config", "Progressing", "True", 40).render("new", 40).pick("master-0", 41);
    cluster
}

#[test]
fn an_etcd_member_that_is_down_is_the_cause_and_not_the_guard_that_holds_another_members_drain() {
    let mut cluster = with_arbiter(NEW);
    cluster.pick("arbiter-0", 41).drained("arbiter-0").ready("arbiter-0", "Unknown", 43);
    cluster.add_budget("unrelated", "other", 0);
    cluster.add_budget("etcd-guard-pdb", "etcd-guard-master-0", 0)["metadata"]["namespace"] = "openshift-etcd".into();
    for _ in 0..2 {
        assert_eq!(cluster.status(60).subjects("drain_blocked"), [""; 0]);
        let report = cluster.status(120);
        assert_eq!(report.cause(), "node_unavailable arbiter-0 etcd_member_down");
        assert_eq!(report.subjects("drain_blocked"), [""; 0]);
        assert!(report.first("message").contains("lose quorum") && report.first("remedy").contains("Do not delete"));
        cluster.add_pod("etcd-guard-master-0", "master-0")["metadata"]["namespace"] = "openshift-etcd".into();
    }
}

#[test]
fn from_4_23_the_arbiter_waits_for_the_masters_unless_it_is_out_itself() {
    let awaited = |cluster: &Cluster| cluster.status(120).0["waitingOnPools"].clone();
    assert_eq!(awaited(&with_arbiter("4.22.1")), json!(["arbiter", "master"]));
    for target in ["4.23.1", "5.0.1"] {
        assert_eq!(awaited(&with_arbiter(target)), json!(["master"]));
        assert_eq!(awaited(with_arbiter(target).ready("arbiter-0", "Unknown", 30)), json!(["arbiter", "master"]));
    }
}

#[test]
fn a_budget_that_cannot_count_its_pods_is_quoted_and_the_controller_manager_is_not_blamed() {
    let mut cluster = Cluster::new();
    cluster.drain_with_pod();
    let budget = cluster.add_budget("db", "db", 0);
    budget["metadata"]["generation"] = 2.into();
    budget["status"]["conditions"] = json!([{"type": "DisruptionAllowed", "status": "False", "reason": "SyncFailed", "message": "no scale subresource"}]);
    let report = cluster.status(120);
    assert_eq!(report.cause(), "drain_blocked shop/db budget_sync_failed");
    assert!(report.first("message").ends_with("no scale subresource."));
}

#[test]
fn a_failed_image_build_points_at_the_build() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).condition("MachineConfigPool", "worker", "ImageBuildDegraded", "True", 65)["message"] =
        "Build Failed".into();
    let report = cluster.status(120);
    assert_eq!([&report.cause(), report.first("next")], ["pool_degraded worker image_build", "oc get machineosbuilds"]);
}

#[test]
fn a_password_in_the_requested_image_reaches_no_output() {
    let mut cluster = Cluster::new();
    cluster.cluster_version()["spec"]["desiredUpdate"] = json!({"image": "robot:hunter2@mirror.example.com/release:1"});
    assert_eq!(cluster.status(1).0["target"], "robot:REDACTED@mirror.example.com/release:1");
}
