//! What is made of times that nobody watched, and of clocks that differ.

use crate::support::cluster::{Cluster, NEW};
use crate::support::tape::Tape;

const ALL: [&str; 4] = ["clusterversions", "clusteroperators", "machineconfigpools", "nodes"];

#[test]
fn one_blip_of_a_finished_operator_before_a_look_does_not_make_a_stall_ok() {
    let mut cluster = Cluster::new();
    cluster.stick_on_ingress().update("monitoring", 195);
    let report = cluster.status(200);
    assert_eq!(report.verdict(), "unknown");
    assert_eq!(report.0["lastProgressBetween"]["latest"], cluster.time(195));
    assert_eq!(Tape::start(&cluster, 200).verdicts_until(250), "unknown@200 stalled@240");
}

#[test]
fn an_early_blink_of_an_operator_that_updates_in_silence_does_not_date_the_levels_below() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).update("etcd", 15).update("kube-apiserver", 44).update("kube-scheduler", 55);
    assert_eq!(cluster.update("machine-api", 10).status(60).verdict(), "ok");
}

#[test]
fn progress_that_stopped_in_an_outage_keeps_its_own_time() {
    let mut tape = Tape::start(Cluster::new().reach_workers(30), 30);
    tape.sight(35, "LOST", &ALL).at(70, |c| c.pick("worker-0", 37)).sight(70, "SYNCED", &ALL);
    assert_eq!(tape.verdicts_until(90), "ok@30 unknown@40 slow@70 stalled@82");
}

#[test]
fn a_paused_pool_that_was_rendered_in_an_outage_has_its_whole_limit_after_the_unpause() {
    let mut tape = Tape::start(Cluster::new().pause("worker", true, 0).begin(NEW, 0), 0);
    tape.sight(5, "LOST", &ALL).at(60, |c| c.update_through("network", 40).render("new", 42));
    tape.sight(60, "SYNCED", &ALL).at(63, |c| c.set("machine-config", "Progressing", "True", 63));
    tape.at(70, |c| c.finish_control_plane(70)).at(200, |c| c.pause("worker", false, 200));
    assert_eq!(tape.verdicts_until(260), "ok@0 unknown@10 ok@60 paused@70 ok@200 slow@230 stalled@245");
}

#[test]
fn a_cluster_that_may_have_slept_gets_time_to_move_and_more_if_its_masters_have_just_booted() {
    let verdicts = |booted: &[&str]| {
        let mut tape = Tape::start(Cluster::new().stick_on_ingress(), 10);
        tape.sight(15, "LOST", &ALL);
        tape.at(600, |c| booted.iter().fold(c, |c, name| c.ready(name, "Unknown", 20).ready(name, "True", 599)));
        tape.sight(600, "SYNCED", &ALL).verdicts_until(660)
    };
    assert_eq!(verdicts(&[]), "ok@10 unknown@20 stalled@620");
    assert_eq!(verdicts(&["master-0"]), "ok@10 unknown@20 stalled@620");
    assert_eq!(verdicts(&["master-0", "master-1"]), "ok@10 unknown@20 stalled@645");
    assert_eq!(verdicts(&["master-0", "master-1", "master-2"]), "ok@10 unknown@20 stalled@645");
}

#[test]
fn a_cluster_whose_upgrade_began_just_before_it_slept_gets_time_too() {
    let mut tape = Tape::start(&Cluster::new(), 0);
    tape.sight(1, "LOST", &ALL).at(600, |c| c.begin(NEW, 2));
    assert_eq!(tape.sight(600, "SYNCED", &ALL).verdicts_until(630), "ok@0 unknown@6 stalled@620");
}

#[test]
fn a_time_from_a_clock_that_is_ahead_is_now_and_is_not_dropped() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).update("etcd", 30).update("kube-apiserver", 72);
    assert_eq!(Tape::start(&cluster, 70).verdicts_until(120), "ok@70 slow@100 stalled@115");
}

#[test]
fn out_of_sight_durations_stand_still() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(30).pick("worker-0", 31).drained("worker-0").ready("worker-0", "Unknown", 32);
    let mut tape = Tape::start(&cluster, 32);
    let early = tape.clone().sight(38, "LOST", &ALL).replay_until(230).pop().unwrap();
    assert_eq!(early.subjects("node_slow"), [""; 0]);
    let late = tape.sight(82, "LOST", &ALL).replay_until(230).pop().unwrap();
    assert_eq!(
        late.first("message"),
        "Node worker-0 of pool worker has been rebooting for 50m when last seen, and was NotReady."
    );
}

#[test]
fn a_blink_of_network_at_first_sight_hides_when_it_finished_and_is_no_stall() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).update_through("dns", 20).update("network", 95).progressing("network", "", 99);
    assert_eq!(Tape::start(&cluster, 100).verdicts_until(150), "unknown@100 stalled@144");
}

#[test]
fn a_render_counts_although_a_blip_below_hid_machine_configs_turn() {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0).update_through("dns", 10), 10);
    tape.at(20, |c| c.update("network", 20).set("network", "Degraded", "True", 20)).at(22, |c| c.render("new", 22));
    tape.at(29, |c| c.set("machine-config", "Progressing", "True", 29)).at(35, |c| c.finish("master-0", 35));
    assert_eq!(tape.replay_until(36).pop().unwrap().pools(), "master 1/3, worker 0/2");
}

#[test]
fn a_manifest_that_fails_alike_after_one_pass_has_failed_throughout() {
    let fail = |c: &mut Cluster, minute| {
        c.version_says("Failing", "True", minute, "UpdatePayloadFailed", "Could not update role \"a/b\"");
    };
    let mut cluster = Cluster::new();
    fail(cluster.begin(NEW, 0).update_through("service-ca", 10), 10);
    let mut tape = Tape::start(&cluster, 10);
    tape.at(18, |c| c.version_says("Failing", "False", 18, "", "")).at(23, |c| {
        fail(c, 23);
        c
    });
    assert_eq!(tape.verdicts_until(35), "ok@10 stalled@30");
}
