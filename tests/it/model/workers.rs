//! Worker pools have clocks of their own while the control plane still updates.

use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::run;
use crate::support::tape::Tape;

/// A budget holds worker-0's drain from minute 30, while each master takes a healthy 25 minutes.
fn held_beside_masters() -> Tape {
    let mut cluster = Cluster::new();
    cluster.add_pod("db", "worker-0");
    cluster.add_budget("db", "db", 0);
    let mut tape = Tape::start(cluster.reach_masters(30).pick("master-0", 30).pick("worker-0", 30), 30);
    tape.at(55, |c| c.finish("master-0", 55).pick("master-1", 55));
    tape.at(80, |c| c.finish("master-1", 80).pick("master-2", 80));
    tape
}

/// The phases whose `openshift_upgrade_stall_seconds` is above zero at `minute`.
fn stalled_phases(tape: &mut Tape, minute: i64) -> Vec<&'static str> {
    tape.replay_until(minute);
    let scrapes = run(["replay", "-", "-o", "metrics"], &tape.text).stdout;
    let is_stalled = |phase: &&str| {
        let series = format!("openshift_upgrade_stall_seconds{{phase=\"{phase}\"}} ");
        scrapes.lines().filter_map(|line| line.strip_prefix(&series)).next_back().unwrap().parse::<f64>().unwrap() > 0.0
    };
    ["control_plane", "workers"].into_iter().filter(is_stalled).collect()
}

#[test]
fn a_held_drain_stalls_the_workers_and_not_the_control_plane() {
    let mut tape = held_beside_masters();
    assert_eq!(tape.verdicts_until(100), "ok@30 slow@60 stalled@75");
    let report = tape.replay_until(100).pop().unwrap();
    assert_eq!(
        [report.standing(), report.chain()],
        ["control_plane stalled machine-config", "worker worker-0 shop/db"]
    );
    assert_eq!(stalled_phases(&mut tape, 100), ["workers"]);
}

#[test]
fn when_the_masters_stall_too_they_are_the_cause_and_both_stalls_show() {
    let mut tape = held_beside_masters();
    assert_eq!(tape.replay_until(130).pop().unwrap().chain(), "machine-config master master-2");
    assert_eq!(stalled_phases(&mut tape, 130), ["control_plane", "workers"]);
}

#[test]
fn the_stall_goes_on_past_the_control_plane_and_is_told_once() {
    let mut tape = held_beside_masters();
    tape.at(105, |c| c.finish_control_plane(105)).at(120, |c| c.finish("worker-0", 120).finish("worker-1", 120));
    let stalls = tape.replay_until(121).pop().unwrap().0["lastUpgrade"]["stalls"].take();
    assert!(
        stalls[0]["seconds"] == 90 * 60 && stalls[0]["cause"]["subject"] == "shop/db" && stalls[1].is_null(),
        "{stalls}"
    );
}

#[test]
fn a_degraded_worker_that_comes_to_hold_the_control_plane_is_one_stall() {
    let mut tape = Tape::start(Cluster::new().reach_masters(30).pick("worker-0", 30).drained("worker-0"), 30);
    tape.at(32, |c| c.degrade("worker-0", 32));
    tape.at(55, |c| c.finish("master-0", 55).finish("master-1", 55).finish("master-2", 55));
    assert_eq!(stalled_phases(&mut tape, 90), ["control_plane", "workers"]);
    tape.at(100, |c| c.finish("worker-0", 100).finish("worker-1", 100).finish_control_plane(100));
    let stalls = tape.replay_until(101).pop().unwrap().0["lastUpgrade"]["stalls"].take();
    assert!(stalls[0]["seconds"] == 70 * 60 && stalls[1].is_null(), "{stalls}");
}

#[test]
fn a_paused_pool_has_no_clock() {
    let mut tape = Tape::start(Cluster::new().pause("worker", true, 0).reach_masters(30), 30);
    tape.at(55, |c| c.finish("master-0", 55)).at(80, |c| c.finish("master-1", 80));
    assert_eq!(tape.verdicts_until(100), "ok@30");
}

#[test]
fn a_node_that_is_stuck_before_the_render_is_not_ok_either() {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0), 0);
    tape.at(5, |c| c.pick("worker-0", 5)).at(25, |c| c.update_through("kube-scheduler", 25));
    tape.at(45, |c| c.update_through("service-ca", 45));
    assert_eq!(tape.verdicts_until(60), "ok@0 stalled@50");
    assert_eq!(stalled_phases(&mut tape, 60), ["workers"]);
}
