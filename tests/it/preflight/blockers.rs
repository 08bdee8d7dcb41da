//! What would refuse or stall, and what is normal.

use super::ask;
use crate::support::cluster::{Cluster, LONG_AGO, NEW};
use serde_json::{Value, json};

const PATCH: &str = "4.19.15";

#[track_caller]
fn assert_says(to: &str, summary: &str, change: impl FnOnce(&mut Cluster) -> &mut Cluster) {
    assert_eq!(ask(change(&mut Cluster::new()), &["--to", to]).summary(), summary);
}

fn refuse<'a>(cluster: &'a mut Cluster, operator: &str, reason: &str) -> &'a mut Cluster {
    cluster.condition("ClusterOperator", operator, "Upgradeable", "False", -60)["reason"] = reason.into();
    cluster
}

#[test]
fn any_operator_refuses_a_minor_release_and_none_a_patch() {
    let mut cluster = Cluster::new();
    refuse(cluster.add_operator("vendor", "1.0.0"), "vendor", "Novel").set("dns", "Upgradeable", "Unknown", -60);
    cluster.version_says("Upgradeable", "False", -60, "Novel", "Cluster operator vendor should not be upgraded");
    assert_eq!(ask(&cluster, &["--to", NEW]).summary(), "blocked: refuses not_upgradeable vendor");
    assert_eq!(ask(&cluster, &["--to", PATCH]).summary(), "ready: advice not_upgradeable vendor");
    assert_eq!(ask(&cluster, &[]).summary(), "ready: refuses not_upgradeable vendor");
}

#[test]
fn several_reasons_are_told_apart_with_or_without_their_own_conditions() {
    let message = "Cluster should not be upgraded between minor versions for multiple reasons: \
                   ClusterOperatorsNotUpgradeable,AdminAckRequired\n* Multiple cluster operators should not be upgraded:\
                   \n* Cluster operator dns should not be upgraded\n* Cluster operator etcd should not be upgraded\
                   \n* APIs go away.";
    let mut cluster = Cluster::new();
    refuse(&mut cluster, "dns", "Custom").version_says("Upgradeable", "False", -60, "MultipleReasons", message);
    let without = ask(&cluster, &["--to", NEW]);
    cluster.version_says("UpgradeableAdminAckRequired", "False", -60, "AdminAckRequired", "APIs go away.");
    assert_eq!(without.summary(), "blocked: refuses not_upgradeable version, refuses not_upgradeable dns");
    assert_eq!(without.0["findings"], ask(&cluster, &["--to", NEW]).0["findings"]);
}

#[test]
fn overrides_refuse_a_patch_too_and_stall_their_operator() {
    assert_says(PATCH, "blocked: refuses not_upgradeable version, stalls operator_unmanaged ingress", |c| {
        c.unmanage("Deployment", "openshift-ingress-operator", "ingress-operator")
    });
}

#[test]
fn a_target_is_held_against_the_current_release_and_the_update_service() {
    let mut cluster = Cluster::new();
    let conditional = |version, status| {
        let recommended = json!({"type": "Recommended", "status": status, "reason": "Leak", "message": "It leaks."});
        json!({"release": {"version": version}, "risks": [{"name": "Leak"}], "conditions": [recommended]})
    };
    assert_eq!(ask(&cluster, &["--to", "4.20.9"]).summary(), "ready", "a disconnected cluster");
    let status = &mut cluster.version_says("RetrievedUpdates", "True", -60, "", "").cluster_version()["status"];
    status["availableUpdates"] = json!([{"version": NEW}, {"version": "5.0.1"}]);
    status["conditionalUpdates"] =
        json!([conditional("4.20.3", "True"), conditional("4.20.4", "False"), conditional("4.20.5", "Unknown")]);
    for (to, effect) in [
        (NEW, ""),
        ("5.0.1", "refuses"),
        ("4.20.3", ""),
        ("4.20.4", "refuses"),
        ("4.20.5", "refuses"),
        ("4.20.9", "refuses"),
        ("4.19.14", "advice"),
        ("4.21.0", "refuses"),
        ("4.19.2", "refuses"),
    ] {
        assert_eq!(ask(&cluster, &["--to", to]).0["findings"][0]["effect"].as_str().unwrap_or(""), effect, "{to}");
    }
}

#[test]
fn an_operators_fault_stalls_once_it_has_lasted_and_a_third_partys_never() {
    assert_says(NEW, "blocked: refuses not_upgradeable version, stalls operator_unhealthy etcd", |c| {
        c.degraded("etcd", "", -11).version_says("Failing", "True", -11, "ClusterOperatorDegraded", "etcd")
    });
    assert_says(NEW, "ready: advice operator_unhealthy etcd", |c| c.set("etcd", "Available", "False", -9));
    assert_says(NEW, "ready: advice operator_unhealthy vendor", |c| {
        c.add_operator("vendor", "1.0.0").degraded("vendor", "", LONG_AGO)
    });
    assert_says(NEW, "blocked: refuses not_upgradeable version, stalls version_operator_failing version", |c| {
        c.version_says("Failing", "True", -60, "UpdatePayloadFailed", "Could not update role")
    });
}

#[test]
fn a_node_that_is_out_stalls_its_pool_whatever_room_that_has() {
    let stalls = "blocked: stalls node_unavailable worker-0";
    let with_room = |cluster: &mut Cluster| {
        cluster.add_node("worker-2", &["worker"], "old").object("MachineConfigPool", "worker")["spec"]["maxUnavailable"] =
            2.into();
    };
    assert_says(NEW, stalls, |c| c.add_node("worker-2", &["worker"], "old").cordon("worker-0", -60));
    assert_says(NEW, stalls, |c| {
        with_room(c);
        c.cordon("worker-0", -60)
    });
    assert_says(NEW, stalls, |c| {
        with_room(c);
        c.condition("Node", "worker-0", "DiskPressure", "True", -60);
        c
    });
    for (joined, summary) in [(-60, stalls), (-2, "ready: advice node_unavailable worker-0")] {
        assert_says(NEW, &format!("{summary}, advice pool_updating worker"), |c| {
            c.pick("worker-1", -1).object("Node", "worker-0")["metadata"]["creationTimestamp"] =
                Cluster::new().time(joined).into();
            c.object("Node", "worker-0")["metadata"]["annotations"] = json!({});
            c
        });
    }
    assert_says(NEW, stalls, |c| {
        with_room(c);
        c.ready("worker-0", "Unknown", -60)
    });
    assert_says(NEW, "ready: advice node_unavailable worker-0, advice no_spare_node worker", |c| {
        c.ready("worker-0", "False", -2)
    });
    assert_says(NEW, "ready: advice pool_paused worker, advice node_unavailable worker-0", |c| {
        c.cordon("worker-0", -60).pause("worker", true, -60)
    });
    assert_says(NEW, "blocked: stalls node_unavailable worker", |c| {
        c.object("MachineConfigPool", "worker")["status"]["unavailableMachineCount"] = 1.into();
        c.remove("Node")
    });
}

#[test]
fn pools_stall_when_degraded_stuck_contested_or_paused_over_the_masters() {
    assert_says(NEW, "blocked: stalls pool_paused master", |c| c.pause("master", true, -60));
    assert_says(NEW, "blocked: stalls node_degraded worker-1, advice pool_updating worker", |c| {
        c.degrade("worker-1", -60)
    });
    assert_says(NEW, "blocked: stalls node_slow worker-1, advice pool_updating worker", |c| c.pick("worker-1", -60));
    assert_says(NEW, "ready: advice pool_updating worker", |c| c.pick("worker-1", -6));
    assert_says(NEW, "blocked: stalls node_unavailable both", |c| {
        c.add_pool("a", 0).add_pool("b", 0).add_node("both", &["worker", "a", "b"], "old")
    });
    assert_says(NEW, "ready: advice quorum_at_risk master", |c| {
        c.object("MachineConfigPool", "master")["spec"]["maxUnavailable"] = 2.into();
        c
    });
}

#[test]
fn a_budget_stalls_only_if_it_would_refuse_a_drain() {
    let cluster = Cluster::new();
    let since = |minute, reason| json!([{"type": "DisruptionAllowed", "status": "False", "reason": reason, "lastTransitionTime": cluster.time(minute)}]);
    let (old, recent, failed) =
        (since(-61, "InsufficientPods"), since(-59, "InsufficientPods"), since(-1, "SyncFailed"));
    for (name, owner, [healthy, required, expected], conditions, effect) in [
        ("db", "", [1, 1, 1], &recent, "stalls"),
        ("db", "", [1, 1, 2], &old, "stalls"),
        ("db", "", [1, 1, 2], &recent, "advice"),
        ("db", "", [1, 1, 2], &Value::Null, "advice"),
        ("db", "", [0, 0, 0], &failed, "stalls"),
        ("db", "", [0, 1, 0], &old, ""),
        ("bare", "", [2, 0, 0], &recent, "stalls"),
        ("lenient", "", [0, 1, 2], &old, ""),
        ("db", "Kafka", [3, 3, 3], &old, "advice"),
        ("router", "Deployment", [1, 1, 2], &old, "stalls"),
        ("db-primary", "Cluster", [1, 1, 1], &old, "advice"),
        ("rook-ceph-osd-zone-a", "", [1, 1, 1], &old, "advice"),
        ("vm", "VirtualMachineInstance", [1, 1, 1], &old, ""),
        ("etcd-guard-pdb", "", [2, 2, 2], &recent, ""),
        ("etcd-guard-pdb", "", [2, 2, 3], &old, "stalls"),
    ] {
        let mut cluster = cluster.clone();
        let budget = cluster.add_budget(name, name, 0);
        budget["metadata"]["ownerReferences"] = if owner.is_empty() { json!([]) } else { json!([{"kind": owner}]) };
        budget["spec"]["unhealthyPodEvictionPolicy"] = if name == "lenient" { "AlwaysAllow" } else { "" }.into();
        budget["status"] = json!({"currentHealthy": healthy, "desiredHealthy": required, "expectedPods": expected, "conditions": conditions});
        let found = ask(&cluster, &[]).0["findings"][0]["effect"].clone();
        assert_eq!(found.as_str().unwrap_or(""), effect, "{name} {healthy} {required} {expected} {conditions}");
    }
    assert_says(NEW, "blocked: stalls budget_blocks_drain shop/b", |c| {
        c.add_budget("a", "db", 1);
        c.add_budget("b", "db", 1);
        c
    });
}

#[test]
fn a_budget_holds_neither_a_single_node_nor_a_hosted_control_plane() {
    assert_says(NEW, "ready", |c| {
        c.add_budget("db", "db", 0);
        c.remove("Node").remove("MachineConfigPool").add_pool("master", 1).add_pool("worker", 0)
    });
    assert_says(NEW, "ready: advice budget_blocks_drain shop/db", |c| {
        c.add_budget("db", "db", 0);
        c.remove("MachineConfigPool").remove("machine-config").cordon("worker-0", -60)
    });
}

#[test]
fn only_4_22_and_later_may_go_on_to_5_0() {
    for (from, to, answer) in
        [("4.21.3", "5.0.0", "blocked"), ("4.22.3", "5.0.0", "ready"), ("4.22.3", "5.1.0", "blocked")]
    {
        let mut cluster = Cluster::new();
        cluster.begin(from, -900).update_through("machine-config", -850).complete(-800);
        assert_eq!(ask(&cluster, &["--to", to]).0["readiness"], answer, "{from} {to}");
    }
}

#[test]
fn from_4_23_a_copy_of_an_operators_refusal_is_known_by_its_message() {
    let bullets =
        "Cluster should not be upgraded for multiple reasons:\n* Annotate it.\n* There are resource deletions.";
    for (reason, message, own) in
        [("RiskNameNotCompatibleWithReasonProperty", "Annotate it.", 0), ("MultipleReasons", bullets, 1)]
    {
        let mut cluster = Cluster::new();
        refuse(&mut cluster, "dns", "Custom").version_says("Upgradeable", "False", -60, reason, message);
        cluster.condition("ClusterOperator", "dns", "Upgradeable", "False", -60)["message"] = "Annotate it.".into();
        let readiness = ask(&cluster, &["--to", NEW]);
        let expected =
            format!("blocked: {}refuses not_upgradeable dns", "refuses not_upgradeable version, ".repeat(own));
        assert_eq!(readiness.summary(), expected);
        assert_eq!(readiness.0.to_string().matches("Wait for the deletions").count(), own);
    }
}

#[test]
fn masters_without_the_control_plane_label_are_pointed_out_before_4_20() {
    let mut cluster = Cluster::new();
    cluster.remove("master-1").add_node("master-1", &["master"], "old");
    assert_eq!(ask(&cluster, &["--to", NEW]).summary(), "ready: advice label_missing master");
    assert_eq!(ask(&cluster, &["--to", PATCH]).summary(), "ready");
}

#[test]
fn no_remedy_does_harm_when_it_is_followed_unthinking() {
    let mut cluster = Cluster::new();
    cluster.cordon("master-1", -60).add("operator.openshift.io/v1", "KubeAPIServer", "cluster", json!({}), json!({}));
    cluster.condition("KubeAPIServer", "cluster", "CRDConversionWebhookConfigurationError", "True", -60)["message"] =
        "widgets.example.com: no such service".into();
    let findings = ask(&cluster, &[]).0["findings"].take();
    let next = [
        "oc describe node master-1",
        "oc get customresourcedefinition widgets.example.com -o jsonpath='{.spec.conversion}'",
    ];
    assert_eq!([&findings[0]["next"], &findings[1]["next"]], next);
    assert!(!findings[0]["remedy"].to_string().contains("maxUnavailable"));
    assert!(findings[1]["remedy"].to_string().contains("Do not delete the CRD"));
}

#[test]
fn the_victim_of_another_operator_is_sent_to_that_one() {
    let readiness = ask(Cluster::new().degraded("console", "", -60).degraded("ingress", "", -60), &[]);
    assert_eq!(readiness.0["findings"][0]["remedy"], "This operator depends on ingress, so fix ingress first.");
}
