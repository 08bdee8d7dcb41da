//! What is said while the cluster is out of sight.

use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::run;
use crate::support::tape::Tape;
use serde_json::json;

const ESSENTIAL: [&str; 2] = ["clusterversions", "clusteroperators"];
const OTHERS: [&str; 2] = ["machineconfigpools", "nodes"];

#[test]
fn no_new_stall_is_declared_and_the_verdict_is_unknown_after_five_minutes() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress(), 10);
    tape.sight(53, "LOST", &["clusteroperators"]).sight(70, "SYNCED", &["clusteroperators"]);
    assert_eq!(tape.verdicts_until(75), "ok@10 slow@40 unknown@58 stalled@70");
}

#[test]
fn a_stall_holds() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress(), 10);
    assert_eq!(tape.sight(57, "LOST", &ESSENTIAL).verdicts_until(200), "ok@10 slow@40 stalled@55");
}

#[test]
fn a_restart_within_a_recording_is_an_outage_like_any_other() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress(), 10);
    assert_eq!(tape.restart(100).verdicts_until(121), "ok@10 unknown@15 stalled@120");
}

#[test]
fn watches_that_return_one_by_one_raise_no_stall() {
    let mut tape = Tape::start(Cluster::compact().reach_masters(30), 30);
    tape.sight(35, "LOST", &ESSENTIAL).sight(35, "LOST", &OTHERS).sight(150, "SYNCED", &ESSENTIAL);
    tape.at(151, |c| c.finish("master-0", 140)).sight(151, "SYNCED", &OTHERS);
    tape.at(155, |c| c.pick("master-1", 155));
    assert_eq!(tape.verdicts_until(160), "ok@30 unknown@40 ok@155");
}

#[test]
fn masters_that_cannot_be_seen_get_ninety_minutes_and_workers_no_verdict() {
    let mut masters = Tape::start(Cluster::new().reach_masters(30), 30);
    assert_eq!(masters.sight(35, "LOST", &OTHERS).verdicts_until(125), "ok@30 slow@60 unknown@75 stalled@120");
    let mut workers = Tape::start(Cluster::new().reach_workers(30), 30);
    assert_eq!(workers.sight(35, "LOST", &OTHERS).verdicts_until(200), "ok@30 unknown@40");
}

/// The control plane completed at 60, and worker-0 has been draining since.
fn stalled_workers() -> Cluster {
    Cluster::new().reach_workers(60).pick("worker-0", 60).clone()
}

#[test]
fn pools_that_return_last_do_not_end_the_upgrade() {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0).update_through("network", 30), 30);
    tape.sight(31, "LOST", &ESSENTIAL).sight(31, "LOST", &OTHERS);
    tape.at(70, |c| c.update("machine-config", 60).complete(60)).sight(70, "SYNCED", &ESSENTIAL);
    tape.at(71, |c| c.render("new", 35).finish_control_plane(60).pick("worker-0", 50)).sight(71, "SYNCED", &OTHERS);
    let reports = tape.replay_until(100);
    assert!(reports.iter().all(|report| report.0["phase"] != "idle" && report.progress() < 1.0));
    assert_eq!(tape.verdicts_until(100), "ok@30 unknown@36 ok@71 slow@80 stalled@95");
}

#[test]
fn without_pools_a_completed_history_proves_nothing() {
    for mut line in [json!({"type": "LOST"}), json!({"type": "LOST", "forbidden": true}), json!({"type": "ABSENT"})] {
        line["resource"] = "machineconfigpools".into();
        let mut tape = Tape::start(stalled_workers().remove("MachineConfigPool"), 200);
        for report in tape.line(200, line.clone()).replay_until(230) {
            assert_eq!((report.standing().as_str(), &report.0["progress"]), ("null unknown", &json!(null)), "{line}");
            assert_eq!(report.0["freshness"], "control_plane_only");
        }
    }
}

#[test]
fn without_pools_nodes_prove_the_end_only_if_none_is_still_queued() {
    let standing = |cluster: &mut Cluster| {
        let mut tape = Tape::start(cluster.remove("MachineConfigPool"), 200);
        let forbidden = json!({"type": "LOST", "resource": "machineconfigpools", "forbidden": true});
        tape.line(200, forbidden).replay_until(200)[0].standing()
    };
    assert_eq!(standing(stalled_workers().finish("worker-0", 65).finish("worker-1", 70)), "idle ok");
    assert_eq!(standing(stalled_workers().finish("worker-0", 65)), "null unknown");

    let mut queued = Cluster::new();
    queued.reach_workers(60);
    for node in ["worker-0", "worker-1"] {
        queued.annotate(node, &[("currentConfig", "rendered-worker-1"), ("desiredConfig", "rendered-worker-1")]);
    }
    assert_eq!(standing(&mut queued), "null unknown", "the workers agree, but have not rebooted");
}

#[test]
fn a_cluster_without_a_machine_config_operator_needs_no_pools() {
    let mut tape = Tape::start(Cluster::new().remove("MachineConfigPool").remove("machine-config"), 0);
    let report = &tape.sight(0, "ABSENT", &["machineconfigpools"]).replay_until(1)[0];
    assert_eq!((report.standing().as_str(), &report.0["sources"][2]["state"]), ("idle ok", &json!("absent")));
}

#[test]
fn files_without_pools_speak_of_the_control_plane_only() {
    let dump = stalled_workers().remove("MachineConfigPool").list().to_string();
    let outcome = run(["status", "-"], dump);
    assert_eq!(outcome.code, 0);
    assert!(outcome.stdout.starts_with("Control plane at 4.20.2: no control-plane update is running"), "{outcome:?}");
}

#[test]
fn a_watcher_that_has_just_started_waits_five_minutes_at_most_for_a_late_kind() {
    let mut late = Tape::start(Cluster::new().stick_on_ingress().remove("Node"), 100);
    assert_eq!(late.sight(100, "LOST", &["nodes"]).verdicts_until(110), "unknown@100 stalled@105");

    let mut forbidden = Tape::start(Cluster::new().stick_on_ingress().remove("Node"), 100);
    forbidden.line(100, json!({"type": "LOST", "resource": "nodes", "forbidden": true}));
    assert_eq!(forbidden.verdicts_until(110), "stalled@100");
}

#[test]
fn there_is_no_percentage_until_the_pools_have_been_seen() {
    let whole = Cluster::new().add_pool("big", 100).reach_masters(30).clone();
    let mut tape = Tape::start(whole.clone().remove("MachineConfigPool"), 31);
    tape.sight(31, "LOST", &["machineconfigpools"]);
    tape.at(33, |c| {
        c.clone_from(&whole);
        c
    });
    let reports = tape.sight(33, "SYNCED", &["machineconfigpools"]).replay_until(34);
    assert!(reports[1].0["progress"].is_null() && reports[1].0["controlPlaneProgress"].is_number());
    assert_eq!(reports[3].progress(), whole.status(34).progress());
}

#[test]
fn progress_found_after_an_outage_has_the_clusters_own_time_if_that_is_within_the_outage() {
    let verdicts = |went_down| {
        let mut tape = Tape::start(Cluster::compact().reach_masters(30).pick("master-0", 30), 30);
        tape.sight(40, "LOST", &ESSENTIAL).sight(40, "LOST", &OTHERS);
        tape.at(60, |c| c.drained("master-0").ready("master-0", "Unknown", went_down));
        tape.sight(60, "SYNCED", &ESSENTIAL).sight(60, "SYNCED", &OTHERS).verdicts_until(110)
    };
    assert_eq!(verdicts(42), "ok@30 unknown@45 ok@60 slow@72 stalled@87");
    assert_eq!(verdicts(20), "ok@30 unknown@45 ok@60 unknown@83 stalled@105");
}

#[test]
fn a_listing_that_is_spread_over_a_moment_reads_like_one_instant() {
    let cluster = Cluster::new().reach_masters(30).finish("master-0", 40).finish("worker-0", 41).clone();
    let at = |index: usize| cluster.time(50).replace('Z', &format!(".{index:06}Z"));
    let mut lines: Vec<_> = cluster
        .objects
        .iter()
        .enumerate()
        .map(|(index, object)| json!({"time": at(index), "type": "ADDED", "object": object}))
        .collect();
    lines.push(json!({"time": cluster.time(90), "type": "BOOKMARK"}));
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let replayed = run(["replay", "-", "-o", "json"], text).stdout;
    let last: serde_json::Value = serde_json::from_str(replayed.lines().last().unwrap()).unwrap();
    for field in ["verdict", "progress", "lastProgressAt"] {
        assert_eq!(last[field], cluster.status(90).0[field], "{field}");
    }
}

#[test]
fn a_render_counts_from_machine_configs_turn_on_however_late_that_says_progressing() {
    let pools = |rendered, turn| {
        let mut tape = Tape::start(Cluster::new().begin(NEW, 0).update_through("dns", 10), 10);
        for minute in [20, 30] {
            tape.at(minute, |c| if minute == turn { c.update("network", minute) } else { c });
            tape.at(minute + 1, |c| if minute == rendered { c.render("new", minute + 1) } else { c });
        }
        tape.at(34, |c| c.set("machine-config", "Progressing", "True", 34));
        tape.at(35, |c| c.finish("worker-0", 35)).replay_until(36).pop().unwrap().pools()
    };
    assert_eq!([pools(20, 20), pools(20, 30)], ["master 0/3, worker 1/2", "master 0/3, worker 0/2"]);
}
