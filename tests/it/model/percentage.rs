//! The percentage follows the time that real upgrades take.

use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::Report;
use crate::support::tape::Tape;
use serde_json::json;

fn percent(report: &Report) -> f64 {
    (report.progress() * 100.0).round()
}

fn single_node() -> Cluster {
    let mut cluster = Cluster::compact();
    cluster.remove("master-1").remove("master-2").render("old", 0);
    cluster
}

#[test]
fn only_the_waves_that_outlast_the_masters_add_weight() {
    let before_masters = |workers| {
        percent(&Cluster::compact().add_pool("more", workers).begin(NEW, 0).update_through("network", 40).status(41))
    };
    assert_eq!([0, 3].map(before_masters), [62.0, 62.0]);
    assert!(before_masters(20) < 40.0);
}

#[test]
fn the_render_and_each_step_of_a_master_move_the_figure() {
    let mut tape = Tape::start(Cluster::compact().begin(NEW, 0).update_through("network", 40), 40);
    tape.at(41, |c| c.set("machine-config", "Progressing", "True", 41).render("new", 41).pick("master-0", 41));
    tape.at(42, |c| c.drained("master-0")).at(43, |c| c.ready("master-0", "Unknown", 43));
    tape.at(44, |c| c.ready("master-0", "True", 44)).at(45, |c| c.finish("master-0", 45));
    let figures: Vec<_> = tape.replay_until(45).iter().map(percent).collect();
    assert_eq!(figures, [62.0, 67.0, 71.0, 73.0, 77.0, 78.0]);
}

#[test]
fn a_single_node_has_its_own_shares_and_about_fifty_minutes_with_a_range() {
    let mut cluster = single_node();
    let start = cluster.clone().begin(NEW, 0).status(0).0;
    assert_eq!(start["estimatedCompletionAt"], cluster.time(50));
    assert_eq!(start["estimatedCompletionBetween"], json!({"earliest": cluster.time(25), "latest": cluster.time(100)}));

    let rendered = percent(&cluster.reach_masters(36).status(37));
    cluster
        .annotate("master-0", &[("desiredConfig", "new"), ("state", "Working"), ("post-config-action", "Rebooting")]);
    assert_eq!([rendered, percent(&cluster.status(38))], [82.0, 91.0]);
}

#[test]
fn the_arbiter_has_a_share() {
    let mut cluster = Cluster::compact();
    cluster.remove("master-2").add_pool("arbiter", 1).reach_masters(30).finish("master-0", 40).finish("master-1", 50);
    assert_eq!(percent(&cluster.status(51)), 89.0);
}

#[test]
fn masters_whose_pool_has_not_been_seen_in_this_upgrade_are_not_done() {
    let mut tape = Tape::start(&Cluster::new(), -5);
    let others = ["clusterversions", "clusteroperators", "nodes"];
    tape.sight(-1, "LOST", &others).sight(-1, "LOST", &["machineconfigpools"]);
    tape.at(4, |c| c.begin(NEW, 0)).sight(4, "SYNCED", &others).sight(5, "SYNCED", &["machineconfigpools"]);
    assert_eq!(tape.replay_until(6).pop().unwrap().0["controlPlaneProgress"], 0.0);
}

#[test]
fn no_operators_give_no_percentage() {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0).waits_on("etcd").remove("ClusterOperator"), 1);
    let report = tape.sight(1, "SYNCED", &["clusteroperators"]).replay_until(2).pop().unwrap();
    assert!(report.0["progress"].is_null() && report.0["controlPlaneProgress"].is_null(), "{}", report.0);
}

#[test]
fn a_configuration_change_takes_the_release_from_no_node() {
    let mut tape = Tape::start(Cluster::new().reach_masters(30), 30);
    tape.at(50, |c| c.finish("worker-0", 50).finish_control_plane(50)).at(55, |c| c.render("newer", 55));
    assert_eq!(tape.replay_until(56).pop().unwrap().pools(), "master 3/3, worker 1/2");

    let mut one_look = Cluster::new();
    one_look.reach_workers(50).finish("worker-0", 50).render("newer", 55).kubelets("master", "v1.33.5");
    one_look.kubelets("worker-0", "v1.33.5").kubelets("worker-1", "v1.32.8");
    assert_eq!(one_look.status(56).pools(), "master 3/3, worker 1/2");
}
