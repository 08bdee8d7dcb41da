//! The workloads that would not leave their nodes.

use super::ask;
use crate::support::cluster::{Cluster, LONG_AGO, NEW, OLD};
use serde_json::json;

#[test]
fn only_a_running_virtual_machine_that_must_migrate_and_cannot_stalls() {
    let mut cluster = Cluster::new();
    assert!(ask(&cluster, &[]).0["notChecked"].to_string().contains("oc get vmi"));
    cluster.add_virtual_machine("wiki", "worker-0", "LiveMigrate", true);
    cluster.add_virtual_machine("build", "worker-0", "LiveMigrateIfPossible", false);
    cluster.add_virtual_machine("ended", "worker-0", "LiveMigrate", false)["status"]["phase"] = "Succeeded".into();
    let ready = ask(&cluster, &[]);
    assert!(ready.summary() == "ready" && ready.0["forecast"]["isLowerBound"] == true);
    assert!(!ready.0["notChecked"].to_string().contains("oc get vmi"));

    cluster.add_virtual_machine("erp", "worker-0", "LiveMigrate", false);
    assert_eq!(ask(&cluster, &[]).summary(), "blocked: stalls vm_blocks_drain shop/erp");
    let plan = ask(&cluster.clone().back_to_even(), &["--via", OLD, "--to", NEW]).0;
    assert_eq!([&plan["path"][0]["blockedBy"], &plan["path"][2]["blockedBy"]], [&json!([]), &json!(["shop/erp"])]);
    assert_eq!(
        ask(cluster.pause("worker", true, LONG_AGO), &[]).summary(),
        "ready: advice pool_paused worker, advice vm_blocks_drain shop/erp"
    );
}

#[test]
fn a_database_stalls_unless_a_ready_replica_of_its_own_is_on_another_node() {
    let mut cluster = Cluster::new();
    cluster.add_database("pair", &["worker-0", "worker-1"]);
    assert_eq!(ask(&cluster, &[]).summary(), "ready");
    cluster.add_database("lone", &["worker-0"]).add_database("crowded", &["worker-0", "worker-0"]);
    cluster.add_database("sick", &["worker-0", "worker-1"]).condition("Pod", "sick-1", "Ready", "False", -1);
    let stalls = ["crowded", "lone", "sick"].map(|name| format!("stalls budget_blocks_drain shop/{name}-primary"));
    assert_eq!(ask(&cluster, &[]).summary(), format!("blocked: {}", stalls.join(", ")));

    let without_pods = ask(cluster.remove("Pod"), &[]).0;
    assert!(without_pods["readiness"] == "ready" && without_pods["notChecked"].to_string().contains("CloudNativePG"));
}

#[test]
fn a_new_image_for_the_same_configuration_is_a_pool_that_is_updating() {
    let mut cluster = Cluster::new();
    cluster.condition("MachineConfigPool", "worker", "Updated", "False", -5);
    cluster.object("MachineConfigPool", "worker")["status"]["updatedMachineCount"] = 0.into();
    assert_eq!(ask(&cluster, &[]).summary(), "ready: advice pool_updating worker");
}
