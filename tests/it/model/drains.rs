//! The cause below a drain.

use crate::support::cluster::Cluster;
use crate::support::exporter::run;
use crate::support::tape::Tape;
use crate::support::text;
use serde_json::json;

#[test]
fn a_finalizer_or_a_grace_period_holds_a_drain_but_not_on_a_daemon_sets_pod() {
    let mut cluster = Cluster::new();
    let end = cluster.time(182);
    let metadata = &mut cluster.drain_with_pod()["metadata"];
    (metadata["deletionTimestamp"], metadata["deletionGracePeriodSeconds"]) = (end.into(), 7200.into());
    assert!(cluster.status(66).subjects("pod_terminating").is_empty());
    let report = cluster.status(120);
    assert_eq!([report.cause(), report.chain()], ["pod_terminating shop/db grace_period", "worker worker-0 shop/db"]);
    assert!(report.first("message").contains("for 58m") && report.first("message").contains("1h02m to run"));

    cluster.object("Pod", "db")["metadata"]["finalizers"] = json!(["example.com/archive"]);
    assert!(cluster.status(200).first("message").contains("finalizer example.com/archive"));
    cluster.object("Pod", "db")["metadata"]["ownerReferences"] = json!([{"kind": "DaemonSet"}]);
    assert_eq!(cluster.status(200).cause(), "node_slow worker-0 draining");
}

#[test]
fn a_budgets_sick_replicas_are_named_wherever_they_run() {
    let mut cluster = Cluster::new();
    cluster.drain_with_pod();
    cluster.add_budget("db", "db", 0);
    cluster.add_waiting_pod("shop/another-app", "CrashLoopBackOff", 0);
    assert_eq!(cluster.status(120).cause(), "drain_blocked shop/db budget_at_zero");
    for replica in ["shop/db-1", "shop/db-2"] {
        cluster.add_waiting_pod(replica, "ErrImagePull", 0)["metadata"]["labels"]["app"] = "db".into();
    }
    let report = cluster.status(120);
    assert_eq!(report.chain(), "worker worker-0 shop/db shop/db-1");
    assert!(report.first("message").ends_with("db-1 cannot pull its image: manifest unknown. Also not ready: db-2."));
}

#[test]
fn a_budget_at_zero_by_design_is_blamed_only_once_the_drain_is_slow() {
    for (name, owner) in
        [("db-primary", "Cluster"), ("rook-ceph-osd", ""), ("etcd-guard-pdb", ""), ("vm", "VirtualMachineInstance")]
    {
        let mut cluster = Cluster::new();
        cluster.drain_with_pod();
        cluster.add_budget(name, "db", 0)["metadata"]["ownerReferences"] = json!([{"kind": owner}]);
        assert!(cluster.status(90).subjects("drain_blocked").is_empty(), "{name}");
        assert_eq!(cluster.status(91).subjects("drain_blocked"), [format!("shop/{name}")]);
    }
}

#[test]
fn a_virtual_machine_is_migrating_at_first_and_then_the_cause_with_or_without_a_budget() {
    let mut cluster = Cluster::new();
    cluster.drain_with_pod()["metadata"]["ownerReferences"] =
        json!([{"kind": "VirtualMachineInstance", "name": "erp"}]);
    for _ in 0..2 {
        let early = cluster.status(73);
        assert!(early.blockers().is_empty() && early.notes().contains("migrating"), "{early:?}");
        let late = cluster.status(120);
        assert_eq!(
            (late.first("reason"), late.first("next")),
            ("vm_not_migrated", "oc describe virtualmachineinstance -n shop erp")
        );
        cluster.add_budget("kubevirt-disruption-budget-x", "db", 0);
    }
}

#[test]
fn only_the_annotation_makes_a_mirror_pod() {
    let mut cluster = Cluster::new();
    cluster.drain_with_pod()["metadata"]["ownerReferences"] = json!([{"kind": "Node"}]);
    cluster.add_budget("db", "db", 0);
    assert_eq!(cluster.status(120).subjects("drain_blocked"), ["shop/db"]);
    cluster.object("Pod", "db")["metadata"]["annotations"]["kubernetes.io/config.mirror"] = "0".into();
    assert!(cluster.status(120).subjects("drain_blocked").is_empty());
}

#[test]
fn the_report_says_when_the_input_cannot_hold_the_budget() {
    let mut cluster = Cluster::new();
    cluster.drain_with_pod();
    cluster.add_budget("other", "other", 1);
    assert_eq!(cluster.status(120).notes(), "[]");
    for (kind, name) in [("Pod", "db"), ("PodDisruptionBudget", "other")] {
        cluster.object(kind, name)["metadata"]["namespace"] = "openshift-monitoring".into();
    }
    assert!(cluster.status(120).notes().contains("an application's PDB would be missing"));
}

#[test]
fn a_webhook_that_a_degraded_node_quotes_is_the_deeper_cause() {
    let mut cluster = Cluster::new();
    let reason = "failed to drain node: admission webhook \"keep.example.com\" denied the request: not now";
    cluster.reach_workers(60).pick("worker-0", 61).degrade("worker-0", 121).annotate("worker-0", &[("reason", reason)]);
    assert_eq!(cluster.status(150).blockers(), ["webhook_failing keep.example.com", "node_degraded worker-0"]);
}

#[test]
fn without_pods_the_budgets_that_allow_nothing_are_suspects_and_the_least_likely_to_yield_is_first() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).pick("worker-0", 61).add_budget("cache", "cache", 0)["status"]["expectedPods"] = 2.into();
    cluster.add_budget("db", "db", 0);
    cluster.add_budget("web", "web", 1);
    cluster.add_budget("etcd-guard-pdb", "guard", 0);
    assert_eq!(cluster.status(63).subjects("drain_blocked"), [""; 0]);
    let report = cluster.status(120);
    assert_eq!(report.subjects("drain_blocked"), ["shop/db", "shop/cache"]);
    assert_eq!(report.first("next"), "oc get pods -A --field-selector spec.nodeName=worker-0");
    assert_eq!(
        (report.cause().as_str(), &report.0["causeIsSuspect"]),
        ("drain_blocked shop/db suspect_budget", &true.into())
    );

    cluster.add_pod("web", "worker-0");
    assert_eq!(cluster.status(120).subjects("drain_blocked"), [""; 0], "pods that are in sight clear them");
}

/// worker-0 drains from minute 61 and turns Degraded an hour later. Its 40 pods are listed from minute 66, and the
/// first `leaving` of them go, one every four minutes.
fn steady_drain(leaving: i64) -> Tape {
    let mut tape = Tape::start(Cluster::new().reach_workers(60), 60);
    tape.at(61, |cluster| cluster.pick("worker-0", 61)).at(66, |cluster| {
        (0..40).for_each(|index| _ = cluster.add_pod(&format!("vm{index}"), "worker-0"));
        cluster.add_budget("last", "vm39", 0);
        cluster
    });
    tape.line(66, json!({"type": "SYNCED", "resource": "pods", "node": "worker-0"}));
    for index in 0..leaving {
        let minute = 70 + 4 * index;
        tape.at(minute, |cluster| cluster.remove(&format!("vm{index}")));
        if minute == 122 {
            tape.at(minute, |cluster| {
                cluster.degrade("worker-0", 122).annotate("worker-0", &[("reason", "failed to drain node")])
            });
        }
    }
    tape
}

#[test]
fn a_drain_that_keeps_moving_is_ok_even_on_a_degraded_node_and_shows_its_count() {
    let mut tape = steady_drain(28);
    assert_eq!(tape.verdicts_until(180), "ok@60");
    let scrapes = run(["replay", "-", "-o", "metrics"], &tape.text).stdout;
    let held_for = scrapes
        .lines()
        .filter_map(|line| line.strip_prefix(r#"openshift_upgrade_blocked_drain_seconds{drained_node="worker-0"} "#));
    assert_eq!(Vec::from_iter(held_for), ["300.0", "360.0", "420.0", "480.0"], "only until the first pod leaves");
    let report = tape.replay_until(180).pop().unwrap();
    assert_eq!(report.0["pools"][1]["inFlight"][0]["drain"], json!({"pods": 40, "evicted": 28}));
    assert_eq!(report.blockers(), [""; 0]);
    assert!(report.first("message").ends_with("28 of 40 pods have left."), "{report:?}");
}

#[test]
fn a_drain_that_stops_stalls_one_limit_after_its_last_low_however_pods_come_and_go() {
    let mut tape = steady_drain(28);
    for minute in (180..240).step_by(10) {
        tape.at(minute, |cluster| {
            cluster.add_pod("tolerant", "worker-0");
            cluster
        });
        tape.at(minute + 5, |cluster| cluster.remove("tolerant"));
    }
    assert_eq!(tape.verdicts_until(240), "ok@60 slow@208 stalled@223");
    assert_eq!(tape.replay_until(240).pop().unwrap().cause(), "drain_blocked shop/last budget_at_zero");
}

#[test]
fn a_pod_that_an_old_recording_deletes_and_adds_again_as_ready_has_not_left() {
    let verdicts = |returns_at, ready: &str| {
        let mut tape = steady_drain(0);
        tape.at(110, |cluster| cluster.remove("vm7")).at(returns_at, |cluster| {
            cluster.add_pod("vm7", "worker-0")["status"]["conditions"][0]["status"] = ready.into();
            cluster
        });
        tape.verdicts_until(120)
    };
    assert_eq!(verdicts(111, "True"), "ok@60 slow@91 stalled@106");
    for (returns_at, ready) in [(112, "True"), (111, "False")] {
        assert_eq!(verdicts(returns_at, ready), "ok@60 slow@91 stalled@106 ok@110");
    }
}

#[test]
fn pods_that_may_no_longer_be_listed_have_not_left() {
    let mut tape = steady_drain(0);
    tape.line(100, json!({"type": "LOST", "resource": "pods", "node": "worker-0", "forbidden": true}));
    assert_eq!(tape.at(100, |cluster| cluster.remove("Pod")).verdicts_until(120), "ok@60 slow@91 stalled@106");
}

#[test]
fn a_node_that_is_stuck_while_others_move_has_been_stuck_since_its_own_last_step() {
    let mut cluster = Cluster::new();
    cluster.add_node("worker-2", &["worker"], "old").object("MachineConfigPool", "worker")["spec"]["maxUnavailable"] =
        2.into();
    let report =
        cluster.reach_workers(60).pick("worker-0", 61).degrade("worker-0", 121).pick("worker-1", 178).status(180);
    assert_eq!([report.verdict(), text(&report.0["lastProgressAt"])], ["stalled", &cluster.time(178)]);
    assert_eq!(report.0["stuckSince"], cluster.time(61));
}
