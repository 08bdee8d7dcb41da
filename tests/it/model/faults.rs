//! When a fault counts, and which findings hold the upgrade.

use crate::support::cluster::{Cluster, LONG_AGO, NEW, OLD};
use crate::support::exporter::run;
use crate::support::tape::Tape;

#[test]
fn the_failing_limit_runs_from_the_fault_if_that_is_later_than_the_last_progress() {
    let verdicts = |recovers_at| {
        let mut tape =
            Tape::start(Cluster::new().begin(NEW, 0).update_through("dns", 10).progressing("network", "", 10), 10);
        tape.at(40, |c| c.set("network", "Degraded", "True", 40));
        tape.at(recovers_at, |c| c.set("network", "Degraded", "False", recovers_at)).verdicts_until(65)
    };
    assert_eq!([verdicts(59), verdicts(62)], ["ok@10", "ok@10 stalled@60"]);
}

#[test]
fn a_fault_that_clears_for_a_minute_at_each_retry_is_one_fault() {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0), 0);
    for minute in (5..40).step_by(7) {
        tape.at(minute, |c| {
            c.version_says("Failing", "True", minute, "UpdatePayloadResourceForbidden", "Could not update role")
        });
        tape.at(minute + 6, |c| c.version_says("Failing", "False", minute + 6, "", ""));
    }
    assert_eq!(tape.verdicts_until(39), "ok@0 stalled@25");
    assert!(tape.replay_until(39)[15..].iter().all(|report| report.blockers() == ["version_operator_failing version"]));
}

#[test]
fn a_fault_from_before_the_upgrade_counts_only_once_its_rollout_cannot_heal_it() {
    let mut cluster = Cluster::new();
    cluster.set("ingress", "Degraded", "True", LONG_AGO).stick_on_ingress();
    assert_eq!(cluster.status(35).verdict(), "stalled");
    assert_eq!(cluster.progressing("ingress", "", 10).status(35).verdict(), "ok");
    assert_eq!(cluster.update("ingress", 12).status(35).verdict(), "stalled");
}

#[test]
fn a_message_that_names_only_finished_operators_points_at_the_cluster_version_operator() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress().waits_on("ingress"), 10);
    let reports = tape.at(12, |c| c.update("ingress", 12)).replay_until(60);
    assert_eq!(
        [11, 12].map(|index| reports[index].standing()),
        ["control_plane ok ingress", "control_plane ok version"]
    );
    assert_eq!(
        (reports[50].verdict(), reports[50].blockers()),
        ("stalled", vec!["version_operator_silent version".into()])
    );
}

#[test]
fn a_cluster_version_operator_that_reports_a_failure_is_not_silent() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).version_says("Failing", "True", 58, "UpdatePayloadFailed", "Could not update role");
    assert_eq!(cluster.status(60).blockers(), ["version_operator_failing version"]);
}

#[test]
fn a_blip_in_a_finished_operator_does_not_take_over_a_stall() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress().waits_on("ingress"), 10);
    tape.at(60, |c| c.set("etcd", "Degraded", "True", 60).waits_on("etcd"));
    tape.at(63, |c| c.set("etcd", "Degraded", "False", 63)).at(66, |c| c.waits_on("ingress"));
    assert!(tape.replay_until(70)[45..].iter().all(|report| report.blockers() == ["operator_slow ingress"]));
}

#[test]
fn a_blip_that_is_still_named_after_it_ended_does_not_take_over_a_stall() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress().waits_on("ingress"), 10);
    tape.at(60, |c| c.set("etcd", "Degraded", "True", 60).waits_on("etcd"));
    tape.at(67, |c| c.set("etcd", "Degraded", "False", 67)).at(75, |c| c.waits_on("ingress"));
    assert!(tape.replay_until(80)[45..].iter().all(|report| report.blockers() == ["operator_slow ingress"]));
}

#[test]
fn the_victims_of_a_broken_network_do_not_hold_the_upgrade() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).update_through("dns", 10).set("network", "Degraded", "True", 12).set(
        "console",
        "Available",
        "False",
        13,
    );
    assert_eq!(cluster.status(40).blockers(), ["operator_unhealthy network"]);
}

#[test]
fn a_node_that_came_a_moment_ago_is_no_suspect_and_one_beside_a_stuck_node_is_no_cause() {
    let mut cluster = Cluster::new();
    cluster
        .reach_workers(60)
        .pick("worker-0", 60)
        .add_node("worker-x", &["worker"], "")
        .ready("worker-x", "False", 105);
    assert_eq!(cluster.status(110).subjects("node_unavailable"), [""; 0]);
    let later = cluster.status(120);
    assert_eq!(
        (later.subjects("node_unavailable"), later.blockers()),
        (vec!["worker-x"], vec!["node_slow worker-0".into()])
    );
}

#[test]
fn the_end_of_a_long_drain_is_progress_and_a_blip_within_it_is_not() {
    let mut tape = Tape::start(Cluster::new().reach_workers(60).pick("worker-0", 60), 60);
    tape.at(70, |c| c.ready("worker-0", "False", 70)).at(71, |c| c.ready("worker-0", "True", 71));
    tape.at(100, |c| c.drained("worker-0")).at(125, |c| c.ready("worker-0", "False", 125));
    assert_eq!(tape.verdicts_until(160), "ok@60 slow@90 ok@100 slow@155");
}

#[test]
fn a_node_takes_its_debt_to_a_canary_pool_for_a_watcher_and_at_first_sight() {
    let make_canary = |c: &mut Cluster| {
        c.add_pool("canary", 0).object("Node", "worker-1")["metadata"]["labels"]["node-role.kubernetes.io/canary"] =
            "".into();
        c.object("MachineConfigPool", "canary")["spec"]["configuration"]["name"] = "new".into();
        c.object("MachineConfigPool", "worker")["status"]["configuration"]["name"] = "old".into();
        c.condition("MachineConfigPool", "canary", "Updated", "False", 200);
        c.pick("worker-1", 200);
    };
    let mut cluster = Cluster::new();
    let mut tape = Tape::start(cluster.pause("worker", true, 0).reach_workers(60), 60);
    tape.at(200, |c| {
        make_canary(c);
        c
    });
    assert_eq!(tape.verdicts_until(250), "paused@60 ok@200 slow@230 stalled@245");
    make_canary(&mut cluster);
    assert_eq!(cluster.status(250).blockers(), ["node_slow worker-1"]);
}

#[test]
fn a_layered_pool_that_has_failed_is_not_paused_and_a_restart_keeps_its_stall() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).condition("MachineConfigPool", "worker", "Updating", "False", 70);
    cluster.condition("MachineConfigPool", "worker", "ImageBuildDegraded", "True", 70)["message"] =
        "push denied".into();
    let report = &Tape::start(&cluster, 95).replay_until(95)[0];
    assert_eq!(
        (report.verdict(), &report.0["findings"][0]["message"]),
        ("stalled", &"Pool worker is Degraded: push denied.".into())
    );
}

#[test]
fn a_refused_request_does_not_end_a_stalled_rollout() {
    let mut tape = Tape::start(Cluster::new().reach_workers(60).pick("worker-0", 60), 60);
    tape.at(110, |c| c.request("4.21.0").version_says("ReleaseAccepted", "False", 110, "PreconditionChecks", ""));
    let report = tape.replay_until(120).pop().unwrap();
    assert_eq!((report.standing().as_str(), report.subjects("release_refused")), ("workers stalled", vec!["4.21.0"]));
    assert_eq!(report.blockers(), ["node_slow worker-0"]);
}

#[test]
fn masters_that_roll_back_are_progress_although_machine_config_never_left_the_old_version() {
    let mut tape = Tape::start(Cluster::new().reach_masters(30).finish("master-0", 40), 40);
    tape.at(45, |c| c.begin(OLD, 45)).at(60, |c| c.update_through("network", 60).render("old", 60));
    tape.at(85, |c| {
        c.pick("master-0", 85).annotate("master-0", &[("desiredConfig", "old"), ("desiredDrain", "drain-old")])
    });
    tape.at(110, |c| c.annotate("master-0", &[("lastAppliedDrain", "drain-old")]));
    assert_eq!(tape.verdicts_until(145), "ok@40 slow@140");
}

#[test]
fn a_drain_is_diagnosed_at_rest_too() {
    let mut cluster = Cluster::new();
    cluster.render("new", 0).pick("worker-0", 0).add_pod("db", "worker-0");
    cluster.add_budget("db", "db", 0);
    let report = cluster.status(30);
    assert_eq!((report.standing().as_str(), report.subjects("drain_blocked")), ("idle ok", vec!["shop/db"]));
    assert_eq!(report.blockers(), [""; 0]);
}

#[test]
fn a_threshold_for_something_that_the_cluster_lacks_gets_a_warning() {
    let flag = "--stall-after=netwrok=3h,network=3h,worker=1h,pool/dns=1h,version=1h";
    let outcome = run(["status", "-", "-o", "json", flag], Cluster::new().list().to_string());
    for said in [&outcome.stderr, &outcome.report().notes()] {
        assert_eq!(said.matches("A threshold is set for").count(), 2, "{said}");
        assert!(said.contains("for netwrok,") && said.contains("for pool/dns,"), "{said}");
    }
}

#[test]
fn an_old_fault_of_an_operator_whose_turn_has_not_come_is_not_the_cause_when_it_blinks() {
    let mut cluster = Cluster::new();
    cluster
        .begin(NEW, 0)
        .update_through("service-ca", 10)
        .degraded("console", "", 10)
        .degraded("network", "", LONG_AGO);
    assert_eq!(cluster.progressing("network", "", 59).status(60).standing(), "control_plane stalled console");
}
