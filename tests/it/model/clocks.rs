//! What is progress and what is not, over time.

use crate::support::cluster::{Cluster, NEW, OLD};
use crate::support::tape::Tape;

#[test]
fn blinking_conditions_and_new_messages_are_not_progress() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress(), 10);
    for minute in (12..70).step_by(4) {
        let message = format!("Working towards 4.20.2: {minute}% complete");
        tape.at(minute, |c| {
            c.set("ingress", "Progressing", "True", minute).version_says("Progressing", "True", 0, "", &message)
        });
        tape.at(minute + 1, |c| c.set("ingress", "Progressing", "False", minute + 1));
    }
    assert_eq!(tape.verdicts_until(80), "ok@10 slow@40 stalled@55");
}

#[test]
fn a_stall_holds_until_there_is_progress() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress().set("ingress", "Degraded", "True", 10), 10);
    tape.at(33, |c| c.set("ingress", "Degraded", "False", 33)).at(38, |c| c.update("ingress", 38));
    assert_eq!(tape.verdicts_until(45), "ok@10 stalled@30 ok@38");
}

#[test]
fn a_version_that_goes_back_once_is_a_finding_and_no_stall() {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0), 0);
    tape.at(25, |c| c.update_through("service-ca", 25))
        .at(26, |c| c.reports("cloud-credential", OLD))
        .at(28, |c| c.reports("cloud-credential", NEW));
    let reports = tape.replay_until(80);
    assert_eq!(reports[27].subjects("version_regressed"), ["cloud-credential"]);
    assert!(reports[27].progress() >= reports[25].progress());
    assert_eq!(
        (reports[80].standing().as_str(), reports[80].subjects("version_regressed").len()),
        ("control_plane ok dns,network", 0)
    );
}

#[test]
fn a_blip_does_not_cut_a_long_network_rollout_short() {
    let mut tape = Tape::start(
        Cluster::new().begin(NEW, 0).update_through("dns", 10).set("network", "Progressing", "True", 10),
        10,
    );
    tape.at(60, |c| c.set("console", "Available", "False", 60)).at(63, |c| c.set("console", "Available", "True", 63));
    assert_eq!(tape.verdicts_until(131), "ok@10 slow@70 stalled@130");
}

#[test]
fn time_spent_refused_does_not_count_against_the_upgrade() {
    let mut tape =
        Tape::start(Cluster::new().begin(NEW, 0).version_says("Failing", "True", 0, "ImageVerificationFailed", ""), 0);
    tape.at(120, |c| c.version_says("Failing", "False", 120, "", "")).restart(121);
    assert_eq!(tape.verdicts_until(140), "refused@0 ok@120");
}

#[test]
fn a_same_version_update_moves_with_the_level_that_is_named() {
    let mut tape = Tape::start(Cluster::new().begin(OLD, 0), 0);
    for (minute, name) in [(1, "etcd"), (25, "kube-scheduler"), (50, "console"), (60, "etcd"), (70, "console")] {
        tape.at(minute, |c| {
            c.version_says("Progressing", "True", 0, "", &format!("Working towards 4.19.14: waiting on {name}"))
        });
    }
    assert_eq!(tape.verdicts_until(100), "ok@0 slow@80 stalled@95");
}

#[test]
fn a_flapping_node_and_new_nodes_do_not_hide_a_stalled_pool() {
    let mut tape = Tape::start(Cluster::new().reach_workers(60).pick("worker-0", 60).drained("worker-0"), 60);
    for minute in (62..120).step_by(6) {
        tape.at(minute, |c| {
            c.ready("worker-0", "False", minute).add_node(&format!("worker-x{minute}"), &["worker"], "")
        });
        let joined = [("currentConfig", "new"), ("desiredConfig", "new")];
        tape.at(minute + 2, |c| {
            c.ready("worker-0", "True", minute + 2).annotate(&format!("worker-x{minute}"), &joined)
        });
    }
    assert_eq!(tape.verdicts_until(125), "ok@60 slow@94 stalled@109");
}

#[test]
fn one_moving_pool_does_not_hide_another() {
    let mut tape = Tape::start(Cluster::new().add_pool("infra", 1).reach_workers(60), 60);
    tape.at(80, |c| c.pick("worker-0", 80)).at(100, |c| c.finish("worker-0", 100));
    let report = tape.replay_until(105).pop().unwrap();
    assert_eq!((report.verdict(), &report.0["waitingOnPools"]), ("stalled", &serde_json::json!(["infra"])));
}

#[test]
fn a_pool_that_finished_has_left_the_upgrade_for_good() {
    let mut tape = Tape::start(Cluster::new().reach_workers(60), 60);
    // The status lags, so Updated never turns True before the next configuration arrives.
    let done = [("currentConfig", "new"), ("desiredConfig", "new")];
    tape.at(70, |c| c.annotate("worker-0", &done).annotate("worker-1", &done)).at(71, |c| c.render("newer", 71));
    assert_eq!(tape.replay_until(200).pop().unwrap().standing(), "idle ok");
}

#[test]
fn a_retarget_starts_the_clock_again() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress(), 10);
    tape.at(60, |c| c.begin("4.20.3", 60));
    assert_eq!(tape.verdicts_until(70), "ok@10 slow@40 stalled@55 ok@60");
}

#[test]
fn without_nodes_a_restart_does_not_take_a_long_rollout_for_a_stall() {
    let mut cluster = Cluster::new();
    cluster.add_pool("metal", 6).reach_workers(60).finish("worker-0", 61).finish("worker-1", 62);
    for index in 0..5 {
        cluster.finish(&format!("metal-{index}"), 85 + 25 * index);
    }
    assert_eq!(Tape::start(cluster.remove("Node"), 190).verdicts_until(240), "unknown@190 stalled@235");
}

#[test]
fn a_node_that_must_go_round_twice_makes_progress_in_both_rounds() {
    let mut tape = Tape::start(Cluster::compact().reach_masters(30).pick("master-0", 30).drained("master-0"), 30);
    tape.at(45, |c| c.render("newer", 45).ready("master-0", "False", 45)).at(70, |c| c.finish("master-0", 70));
    tape.at(71, |c| c.pick("master-0", 71).drained("master-0").annotate("master-0", &[("desiredConfig", "newer")]));
    tape.at(95, |c| c.ready("master-0", "False", 95));
    assert_eq!(tape.verdicts_until(130), "ok@30 slow@125");
}

#[test]
fn an_outdated_node_that_is_only_removed_is_not_progress() {
    let mut tape = Tape::start(
        Cluster::new().add_pool("more", 4).reach_workers(60).finish("worker-0", 60).finish("worker-1", 60),
        60,
    );
    tape.at(110, |c| c.remove("more-0"));
    assert_eq!(tape.verdicts_until(120), "ok@60 slow@89 stalled@104");
}

#[test]
fn machine_config_at_work_on_something_else_does_not_lift_a_stall() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).update_through("network", 10).set("etcd", "Degraded", "True", 9).waits_on("etcd");
    let mut tape = Tape::start(&cluster, 10);
    tape.at(50, |c| c.progressing("machine-config", "Syncing a certificate", 50));
    assert_eq!(tape.verdicts_until(60), "ok@10 stalled@30");
}

#[test]
fn before_4_11_a_blip_in_a_drain_does_not_hide_that_the_node_is_stuck() {
    let mut tape = Tape::start(Cluster::new().reach_workers(60), 60);
    tape.at(61, |c| c.pick("worker-0", 61).annotate("worker-0", &[("desiredDrain", ""), ("lastAppliedDrain", "")]));
    tape.at(88, |c| c.ready("worker-0", "Unknown", 88)).at(89, |c| c.ready("worker-0", "True", 89));
    assert_eq!(tape.verdicts_until(140), "ok@60 slow@106 stalled@134");
}
