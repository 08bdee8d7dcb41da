//! A hosted cluster's node pools, from its Nodes alone.

use crate::support::cluster::{Cluster, LONG_AGO};
use crate::support::tape::Tape;

const KUBELET: &str = "v1.33.5";

#[test]
fn a_pool_that_trails_is_at_rest_with_a_note_even_with_a_cordoned_node() {
    let report = Cluster::new().hosted().cordon("apps-0", 20).status(900);
    assert_eq!([report.standing(), report.pools()], ["idle ok", "apps 0/3"]);
    assert!(report.notes().contains("apps on 4.19") && report.0["pools"][0]["trails"] == true);

    let current = Cluster::new().hosted().kubelets("apps", KUBELET).pick_in_place("apps-0", 20).status(900);
    assert_eq!((current.standing().as_str(), &current.0["pools"][0]["trails"]), ("idle ok", &false.into()));
    assert_eq!(Cluster::new().hosted().remove("Node").status(900).0["verdictReason"], "control_plane_at_rest");
}

#[test]
fn in_place_its_clock_runs_from_its_own_first_step_days_later() {
    let mut cluster = Cluster::new().hosted();
    assert_eq!(cluster.clone().pick_in_place("apps-0", 5000).status(5010).standing(), "workers ok");
    let mut tape = Tape::start(&cluster, 4990);
    tape.at(5000, |cluster| cluster.pick_in_place("apps-0", 5000));
    tape.at(5020, |cluster| cluster.finish("apps-0", 5020).kubelets("apps-0", KUBELET).pick_in_place("apps-1", 5020));
    assert_eq!(tape.verdicts_until(5070), "ok@4990 slow@5050 stalled@5065");

    cluster.pick_in_place("apps-0", 5000).object("Node", "apps-0")["spec"]["taints"][0]["timeAdded"].take();
    assert_eq!(cluster.status(5010).standing(), "workers unknown", "nothing dates its first step");
}

#[test]
fn replacing_is_progress_while_other_nodes_drain_and_a_cordon_is_then_a_drain() {
    let mut cluster = Cluster::new().hosted();
    cluster.add_pod("db", "apps-2");
    cluster.add_budget("db", "db", 0);
    let mut tape = Tape::start(&cluster, 90);
    tape.at(100, |cluster| cluster.join_node_pool("new-0", KUBELET, 100).cordon("apps-0", 100).cordon("apps-1", 100));
    tape.at(125, |cluster| cluster.remove("apps-0").join_node_pool("new-1", KUBELET, 125));
    tape.at(140, |cluster| cluster.cordon("apps-2", 140).remove("apps-1").join_node_pool("new-2", KUBELET, 140));
    assert_eq!(tape.clone().verdicts_until(190), "ok@90 slow@170 stalled@185");
    assert_eq!(tape.clone().replay_until(190).last().unwrap().chain(), "apps apps-2 shop/db");
    let end = tape.at(195, |cluster| cluster.remove("apps-2")).replay_until(196).pop().unwrap();
    assert_eq!([end.standing(), end.pools()], ["idle ok", "apps 3/3"]);
}

#[test]
fn one_look_dates_a_replacement_by_its_newest_node_and_two_patch_kubelets_are_a_rollout() {
    let mut cluster = Cluster::new().hosted();
    cluster.kubelets("apps", "v1.33.3").join_node_pool("new-0", KUBELET, 100).join_node_pool("new-1", KUBELET, 200);
    assert_eq!([210, 260].map(|minute| cluster.status(minute).standing()), ["workers ok", "workers stalled"]);
    assert_eq!(cluster.status(260).first("next"), "oc get nodes -l hypershift.openshift.io/nodePool=apps");

    let mut rebuilt = Cluster::new().hosted();
    rebuilt.kubelets("apps", "v1.33.5+aaa").join_node_pool("other", "v1.33.5+bbb", LONG_AGO);
    assert_eq!(rebuilt.status(900).standing(), "idle ok");
}

#[test]
fn a_pool_that_moves_while_the_operators_are_out_of_sight_is_not_at_rest() {
    let mut tape = Tape::start(&Cluster::new().hosted(), 20);
    tape.sight(30, "LOST", &["clusteroperators"]).at(40, |cluster| cluster.join_node_pool("new-0", KUBELET, 40));
    let report = tape.replay_until(45).pop().unwrap();
    assert!(report.0["phase"].is_null() && report.0["progress"].is_null(), "{}", report.standing());
}

#[test]
fn without_sight_of_its_nodes_nothing_says_that_it_is_at_rest() {
    let mut tape = Tape::start(&Cluster::new().hosted(), 20);
    assert_eq!(tape.sight(30, "LOST", &["nodes"]).verdicts_until(40), "ok@20 unknown@35");
}

#[test]
fn a_first_update_in_place_shows_although_the_node_has_no_current_configuration() {
    let mut cluster = Cluster::new().hosted();
    cluster.add_pod("db", "apps-0");
    cluster.add_budget("db", "db", 0);
    let report = cluster.pick_in_place("apps-0", 100).status(280);
    assert_eq!(
        [report.standing(), report.pools(), report.chain()],
        ["workers stalled", "apps 0/3", "apps apps-0 shop/db"]
    );
}

/// `node` takes another configuration from `minute` on, which lasts ten minutes.
fn go_round(tape: &mut Tape, node: &str, minute: i64) {
    let name = format!("of-{minute}");
    tape.at(minute, |c| c.pick(node, minute).annotate(node, &[("desiredConfig", &name)]));
    tape.at(minute + 10, |c| {
        c.finish(node, minute + 10).annotate(node, &[("currentConfig", &name), ("desiredConfig", &name)])
    });
}

#[test]
fn a_node_that_goes_round_for_ever_on_its_old_kubelet_is_a_stall() {
    let mut tape = Tape::start(Cluster::new().hosted().kubelets("apps-0", KUBELET), 10);
    (20..200).step_by(20).for_each(|minute| go_round(&mut tape, "apps-1", minute));
    assert_eq!(tape.verdicts_until(200), "ok@10 slow@110 stalled@125");
}

#[test]
fn a_pool_may_be_updated_any_number_of_times_under_one_control_plane() {
    let mut tape = Tape::start(Cluster::new().hosted().kubelets("apps", "v1.33.0"), 20);
    for update in 1..=6 {
        for index in 0..3 {
            let (node, minute) = (format!("apps-{index}"), 100 * update + 25 * index);
            go_round(&mut tape, &node, minute);
            tape.at(minute + 10, |c| c.kubelets(&node, &format!("v1.33.{update}")));
        }
    }
    assert_eq!(tape.verdicts_until(700), "ok@20");
}

#[test]
fn after_a_restart_the_story_has_the_pool_finish_after_it_began() {
    let mut tape = Tape::start(&Cluster::new().hosted(), 20);
    tape.restart(40);
    for index in 0..3 {
        let (node, minute) = (format!("apps-{index}"), 100 + 10 * index);
        tape.at(minute, |c| c.pick_in_place(&node, minute));
        tape.at(minute + 10, |c| c.finish(&node, minute + 10).kubelets(&node, KUBELET));
    }
    let end = tape.replay_until(140).pop().unwrap();
    let (pool, time) = (&end.0["lastUpgrade"]["pools"][0], |minute| Cluster::new().time(minute));
    assert!(pool["startedAt"] == time(100) && pool["finishedAt"] == time(130), "{pool}");
}

#[test]
fn a_pool_that_is_still_moving_keeps_a_clock_while_the_next_control_plane_updates() {
    let mut cluster = Cluster::new().hosted();
    cluster.join_node_pool("new-0", KUBELET, 95).begin("4.20.3", 100);
    let mut tape = Tape::start(&cluster, 100);
    tape.at(120, |c| c.remove("apps-0").join_node_pool("new-1", KUBELET, 120).update_through("kube-scheduler", 120));
    tape.at(145, |c| c.update_through("service-ca", 145));
    assert_eq!(tape.verdicts_until(170), "ok@100 slow@150 stalled@165");
    assert_eq!(tape.replay_until(170).pop().unwrap().chain(), "apps");
}
