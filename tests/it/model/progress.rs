//! Progress is finite: nothing that can repeat, and nothing that gives the upgrade a push, resets a clock.

use crate::support::cluster::{Cluster, NEW, OLD};
use crate::support::tape::Tape;
use serde_json::json;

/// The control plane is done at minute 30, with a pool of `size` nodes of which `at_once` may be out.
fn with_large_pool(size: usize, at_once: usize) -> Cluster {
    let mut cluster = Cluster::new();
    cluster.add_pool("large", size).object("MachineConfigPool", "large")["spec"]["maxUnavailable"] = at_once.into();
    cluster.reach_workers(30).finish("worker-0", 30).finish("worker-1", 30);
    cluster
}

#[test]
fn a_pools_clock_stands_still_in_a_pause_and_unpausing_is_no_progress() {
    let mut tape = Tape::start(Cluster::new().reach_workers(30).cordon("worker-0", 20), 30);
    tape.at(50, |c| c.pause("worker", true, 50)).at(150, |c| c.pause("worker", false, 150));
    tape.at(180, |c| c.pause("worker", true, 180)).at(181, |c| c.pause("worker", false, 181));
    assert_eq!(tape.verdicts_until(240), "ok@30 paused@50 ok@150 slow@159 stalled@174");
}

#[test]
fn an_operator_whose_object_is_deleted_is_still_owed() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress(), 10);
    tape.at(60, |c| c.remove("ingress")).at(70, |c| c.add_operator("ingress", OLD));
    assert_eq!(tape.verdicts_until(130), "ok@10 slow@40 stalled@55");
    assert_eq!(tape.replay_until(130)[55].standing(), "control_plane stalled ingress");
}

#[test]
fn an_operator_that_comes_back_without_a_version_has_not_finished() {
    let mut cluster = Cluster::new();
    // olm is of the next level, and may move early.
    let mut tape = Tape::start(cluster.stick_on_ingress().add_operator("olm", NEW), 10);
    tape.at(60, |c| c.remove("ingress")).at(61, |c| {
        c.add("config.openshift.io/v1", "ClusterOperator", "ingress", json!({}), json!({}));
        c
    });
    tape.at(62, |c| c.set("ingress", "Available", "True", 62));
    assert_eq!(tape.verdicts_until(130), "ok@10 slow@40 stalled@55");
    assert_eq!(tape.replay_until(130)[55].standing(), "control_plane stalled ingress");
}

#[test]
fn nodes_that_are_replaced_for_ever_are_a_stall() {
    let mut tape = Tape::start(Cluster::new().reach_workers(30), 30);
    let mut doomed = "worker-0".to_owned();
    for minute in (31..200).step_by(20) {
        let next = format!("worker-x{minute}");
        tape.at(minute, |c| c.pick(&doomed, minute));
        tape.at(minute + 2, |c| c.drained(&doomed).ready(&doomed, "Unknown", minute + 2));
        tape.at(minute + 15, |c| c.remove(&doomed).add_node(&next, &["worker"], "old"));
        doomed = next;
    }
    assert_eq!(tape.verdicts_until(220), "ok@30 slow@63 stalled@78");
}

#[test]
fn workers_that_are_replaced_rather_than_updated_make_progress() {
    let mut tape = Tape::start(with_large_pool(6, 1).cordon("large-5", 30), 30);
    for index in 0..6 {
        let (old, new) = (format!("large-{index}"), format!("large-new{index}"));
        tape.at(55 + 25 * index, |c| c.remove(&old).add_node(&new, &["large"], "new"));
    }
    assert_eq!(tape.verdicts_until(185), "ok@30");
}

#[test]
fn one_dead_worker_among_many_makes_it_slow_and_only_that_one_blocks() {
    let mut tape = Tape::start(&with_large_pool(12, 2), 30);
    tape.at(31, |c| c.pick("large-0", 31).drained("large-0").ready("large-0", "Unknown", 31).pick("large-1", 31));
    for index in 1..11 {
        let minute = 31 + 10 * index;
        tape.at(minute, |c| c.finish(&format!("large-{index}"), minute).pick(&format!("large-{}", index + 1), minute));
    }
    assert_eq!(tape.verdicts_until(135), "ok@30 slow@76");
    let report = tape.replay_until(135).pop().unwrap();
    assert_eq!(
        (report.blockers(), &report.0["verdictReason"]),
        (vec!["node_slow large-0".into()], &"stuck_nodes".into())
    );
}

#[test]
fn a_master_that_is_stuck_in_an_earlier_change_makes_it_slow_while_the_operators_move() {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0), 0);
    tape.at(5, |c| c.render("new", 5).pick("master-0", 5));
    for (operator, minute) in [("etcd", 15), ("kube-apiserver", 30), ("kube-scheduler", 45)] {
        tape.at(minute, |c| c.update(operator, minute));
    }
    tape.at(45, |c| c.waits_on("machine-api"));
    assert_eq!(tape.verdicts_until(60), "ok@0 slow@50");
    assert_eq!(tape.replay_until(60).pop().unwrap().blockers(), ["node_slow master-0"]);
}

#[test]
fn at_first_sight_a_node_that_is_ahead_of_its_pool_is_not_dated_by_that_pool() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).update_through("network", 10).progressing("network", "", 100);
    // Brief faults of a master and a worker at minute 20 make it look as if the pools had been rendered then.
    cluster
        .set("machine-config", "Progressing", "True", 97)
        .ready("worker-1", "False", 20)
        .ready("worker-1", "True", 20);
    cluster.pick("worker-0", 100).object("Node", "worker-0")["spec"]["taints"] = json!([]);
    for pool in ["master", "worker"] {
        cluster.condition("MachineConfigPool", pool, "Updated", "False", 19);
        cluster.condition("MachineConfigPool", pool, "Updated", "True", 20);
    }
    let mut tape = Tape::start(cluster.clone().remove("Node"), 100);
    tape.sight(100, "LOST", &["nodes"]).at(102, |c| {
        *c = cluster;
        c
    });
    tape.sight(102, "SYNCED", &["nodes"]).at(103, |c| c.render("new", 103)).at(105, |c| c.drained("worker-0"));
    assert_eq!(tape.verdicts_until(110), "unknown@100 ok@105");
}

#[test]
fn a_node_whose_step_has_no_time_is_stuck_a_limit_after_first_sight() {
    let mut cluster = with_large_pool(6, 2);
    cluster.pick("large-0", 31).object("Node", "large-0")["spec"]["taints"] = serde_json::json!([]);
    let mut tape = Tape::start(cluster.pick("large-1", 39), 40);
    tape.at(60, |c| c.finish("large-1", 60).pick("large-2", 60));
    tape.at(80, |c| c.finish("large-2", 80).pick("large-3", 80));
    assert_eq!(tape.verdicts_until(90), "ok@40 slow@85");
}

#[test]
fn a_lasting_fault_stays_the_cause_through_a_blip_of_the_next_level_and_a_masters_reboot() {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0).update_through("service-ca", 10).waits_on("ingress"), 10);
    tape.at(11, |c| c.degraded("ingress", "it is broken", 11)).at(80, |c| c.set("network", "Available", "False", 80));
    tape.at(83, |c| c.set("network", "Available", "True", 83));
    tape.at(90, |c| c.pick("master-0", 90).drained("master-0").ready("master-0", "Unknown", 90));
    let reports = tape.replay_until(95);
    assert!(reports[25..].iter().all(|report| report.standing() == "control_plane stalled ingress"));
}

#[test]
fn a_fault_from_before_the_masters_set_out_is_no_victim_of_their_reboots() {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0).update_through("service-ca", 10).waits_on("ingress"), 10);
    tape.at(11, |c| c.degraded("ingress", "it is broken", 11)).at(40, |c| c.render("changed", 40).pick("master-0", 40));
    tape.at(43, |c| c.drained("master-0").ready("master-0", "Unknown", 43));
    let reports = tape.replay_until(50);
    assert!(reports[25..].iter().all(|report| report.standing() == "control_plane stalled ingress"));
}

#[test]
fn an_unknown_operator_keeps_its_level_while_the_message_names_a_blip() {
    let mut cluster = Cluster::new();
    cluster.add_operator("novel", OLD).begin(NEW, 0).update_through("machine-api", 10).waits_on("novel");
    let mut tape = Tape::start(&cluster, 10);
    tape.at(60, |c| c.set("etcd", "Degraded", "True", 60).waits_on("etcd"));
    assert!(tape.replay_until(65)[46..].iter().all(|report| report.standing() == "control_plane stalled novel"));
}

#[test]
fn an_unknown_operator_of_a_later_level_is_not_awaited_while_the_message_names_a_blip() {
    let mut tape = Tape::start(Cluster::new().add_operator("novel", OLD).stick_on_ingress().waits_on("ingress"), 10);
    tape.at(60, |c| c.set("etcd", "Degraded", "True", 60).waits_on("etcd"));
    assert!(tape.replay_until(65)[46..].iter().all(|report| report.standing() == "control_plane stalled ingress"));
}

#[test]
fn when_one_of_twenty_nodes_in_flight_stalls_the_pool_the_others_never_block() {
    let names: Vec<_> = (0..20).map(|index| format!("large-{index}")).collect();
    let mut tape = Tape::start(&with_large_pool(20, 20), 30);
    tape.at(31, |c| names.iter().fold(c, |c, name| c.pick(name, 31))).at(32, |c| c.degrade("large-7", 32));
    let report = tape.replay_until(60).pop().unwrap();
    assert_eq!((report.verdict(), report.blockers()), ("stalled", vec!["node_degraded large-7".into()]));
}

#[test]
fn a_node_that_is_still_degraded_through_its_reboot_is_no_second_stall() {
    let mut tape = Tape::start(Cluster::new().reach_workers(30).pick("worker-0", 30), 30);
    let failed = [("reason", "failed to drain node: worker-0 after 1 hour")];
    tape.at(40, |c| c.degrade("worker-0", 40).annotate("worker-0", &failed));
    tape.at(100, |c| c.drained("worker-0")).at(102, |c| c.ready("worker-0", "Unknown", 102));
    tape.at(128, |c| c.finish("worker-0", 128).pick("worker-1", 128));
    assert_eq!(tape.verdicts_until(130), "ok@30 stalled@60 ok@100");
}

#[test]
fn an_operator_that_heals_ends_the_stall_and_the_next_level_gets_a_fresh_clock() {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0).update_through("dns", 10), 10);
    tape.at(20, |c| c.update("network", 20).degraded("network", "a pod crashes", 20).waits_on("network"));
    tape.at(100, |c| c.set("network", "Degraded", "False", 100).waits_on("machine-config"));
    assert_eq!(tape.verdicts_until(125), "ok@10 stalled@40 ok@100");
}

#[test]
fn an_operator_of_unknown_level_is_blamed_only_when_the_cluster_version_names_it() {
    let standing = |through, named| {
        let mut cluster = Cluster::new();
        cluster.add_operator("novel", OLD).begin(NEW, 0).update_through(through, 10).waits_on(named);
        cluster.status(200).standing()
    };
    assert_eq!(standing("kube-scheduler", "novel"), "control_plane stalled novel");
    assert_eq!(standing("dns", "network"), "control_plane stalled network");
}

#[test]
fn a_node_in_two_custom_pools_is_a_finding_at_the_end() {
    let mut cluster = Cluster::new();
    cluster.add_pool("infra", 0).add_pool("gpu", 0).add_node("torn", &["worker", "infra", "gpu"], "old");
    cluster.reach_workers(30).finish("worker-0", 35).finish("worker-1", 40);
    assert_eq!(cluster.status(41).subjects("node_unmanaged"), ["torn"]);
}
