//! Each stall belongs to one clock, and each refusal to one request.

use crate::postmortem::{assert_in_order, told};
use crate::support::cluster::{Cluster, NEW, image};
use crate::support::items;
use crate::support::tape::Tape;

#[test]
fn two_pools_that_stall_at_once_each_have_their_cause_and_the_overlap_counts_once() {
    let mut tape = Tape::start(Cluster::new().add_pool("infra", 1).reach_workers(30), 30);
    tape.at(31, |c| c.pick("worker-0", 31)).at(40, |c| c.pick("infra-0", 40));
    tape.at(120, |c| c.finish("worker-0", 120).finish("worker-1", 120)).at(150, |c| c.finish("infra-0", 150));
    let last = tape.replay_until(151).pop().unwrap().0["lastUpgrade"].take();
    let stall = |stall: &serde_json::Value| format!("{} {}", stall["cause"]["subject"], stall["seconds"]);
    assert_eq!(Vec::from_iter(items(&last["stalls"]).iter().map(stall)), [r#""worker-0" 5340"#, r#""infra-0" 6600"#]);
    assert_eq!(last["stalledSeconds"], 119 * 60);
}

#[test]
fn the_masters_finish_with_their_last_node_although_machine_config_is_held_longer() {
    let mut tape = Tape::start(Cluster::new().reach_masters(30), 30);
    tape.at(60, |c| c.finish("master-0", 60).finish("master-1", 60).finish("master-2", 60));
    tape.at(97, |c| c.update("machine-config", 97).complete(97));
    assert_in_order(&told(&["-"], &tape.text), &["Masters 01:00:00 UTC", "master 01:00:00 UTC"]);
}

#[test]
fn a_refusal_never_has_the_reason_of_the_request_before_it_and_names_every_precondition() {
    let refuse = |c: &mut Cluster, version: &str, why: &str| {
        let message = format!("Preconditions failed for version=\"{version}\" image=\"{}\": {why}", image(version));
        c.version_says("ReleaseAccepted", "False", 1, "PreconditionChecks", &message);
    };
    let failed = |name| format!("* Precondition \"{name}\" failed: {}", "and so on, ".repeat(30));
    let mut cluster = Cluster::new();
    refuse(cluster.request("4.23.0"), "4.23.0", &["First", "GiantHop", "Last"].map(failed).concat());
    let mut tape = Tape::start(&cluster, 1);
    tape.at(10, |c| c.request(NEW)).at(12, |c| {
        refuse(c, NEW, "an acknowledgement is due");
        c
    });
    let reports = tape.replay_until(20);
    assert!(reports[5].first("message").contains("GiantHop"));
    assert_eq!([reports[10].verdict(), reports[12].verdict()], ["ok", "refused"]);
    assert!(!told(&["-"], &tape.text).contains(&format!("refuses {NEW}: precondition")));
}
