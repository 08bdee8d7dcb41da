//! What is said while the cluster is out of sight.

use crate::support::cluster::Cluster;
use crate::support::tape::Tape;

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
fn the_time_before_a_start_was_not_seen() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress(), 10);
    assert_eq!(tape.restart(100).verdicts_until(101), "ok@10 unknown@15 stalled@100");
}

#[test]
fn watches_that_return_one_by_one_raise_no_stall() {
    let mut tape = Tape::start(Cluster::new().reach_masters(30), 30);
    tape.sight(35, "LOST", &ESSENTIAL).sight(35, "LOST", &OTHERS).sight(150, "SYNCED", &ESSENTIAL);
    tape.at(151, |c| c.finish("master-0", 140)).sight(151, "SYNCED", &OTHERS);
    assert_eq!(tape.verdicts_until(160), "ok@30 unknown@40 ok@151");
}

#[test]
fn masters_that_cannot_be_seen_get_ninety_minutes_and_workers_no_verdict() {
    let mut masters = Tape::start(Cluster::new().reach_masters(30), 30);
    assert_eq!(masters.sight(35, "LOST", &OTHERS).verdicts_until(125), "ok@30 slow@60 stalled@120");
    let mut workers = Tape::start(Cluster::new().reach_workers(30), 30);
    assert_eq!(workers.sight(35, "LOST", &OTHERS).verdicts_until(200), "ok@30 unknown@40");
}
