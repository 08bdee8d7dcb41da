//! A control-plane-only update: between its hops, and afterwards.

use crate::support::cluster::{Cluster, NEW, OLD};
use crate::support::exporter::run;
use crate::support::items;
use crate::support::journeys::EVEN;
use crate::support::tape::Tape;

fn paused() -> Cluster {
    Cluster::new().back_to_even().pause("worker", true, -5).clone()
}

#[test]
fn on_the_odd_release_the_next_step_is_the_second_hop_and_after_it_the_unpause() {
    let mut cluster = paused();
    let between = cluster.begin_hop(OLD, 0).end_hop(OLD, 30).status(60);
    assert_eq!([between.verdict(), between.first("next")], ["paused", "oc adm upgrade"]);
    assert!(
        ["stay on 4.18.30", "next step is to 4.20", "\"paused\":false"]
            .iter()
            .all(|words| between.first("message").contains(words))
    );

    let after = cluster.begin_hop(NEW, 70).end_hop(NEW, 100).status(110);
    assert!(after.first("next").starts_with("oc patch machineconfigpool worker"));
    assert_eq!(after.0["pools"][1]["release"], EVEN);
    let scrape = run(["status", "-", "-o", "metrics"], cluster.list().to_string()).stdout;
    assert!(scrape.contains(r#"pool_release_info{pool="worker",release="4.18.30"} 1"#));
}

#[test]
fn a_patch_of_an_odd_release_has_no_second_hop() {
    let mut cluster = Cluster::new();
    let report = cluster.pause("worker", true, -5).begin_hop("4.19.20", 0).end_hop("4.19.20", 30).status(60);
    assert!(report.first("next").starts_with("oc patch") && report.first("message").contains("stay on 4.19.14"));
}

#[test]
fn the_hops_have_one_account_in_which_the_pause_is_neither_work_nor_a_stall() {
    let mut tape = Tape::start(&paused(), -1);
    tape.at(1, |cluster| cluster.begin_hop(OLD, 0)).at(30, |cluster| cluster.end_hop(OLD, 30));
    tape.at(71, |cluster| cluster.begin_hop(NEW, 70)).at(100, |cluster| cluster.end_hop(NEW, 100));
    tape.at(400, |cluster| cluster.pause("worker", false, 400));
    tape.at(410, |cluster| cluster.finish("worker-0", 410)).at(420, |cluster| cluster.finish("worker-1", 420));
    let reports = tape.replay_until(425);
    let account = &reports.last().unwrap().0["lastUpgrade"];
    assert_eq!([&account["from"], &account["target"], &account["outcome"]], [EVEN, NEW, "finished"]);
    let minutes = |field: &str| account[field].as_i64().unwrap() / 60;
    assert_eq!(["seconds", "controlPlaneSeconds", "pausedSeconds", "stalledSeconds"].map(minutes), [420, 60, 340, 0]);
    assert!(
        items(&account["hops"]).iter().map(|hop| (&hop["done"], &hop["seconds"])).eq([(&true.into(), &1800.into()); 2])
    );
    assert_eq!(items(&account["pools"]).last().unwrap()["seconds"], 1200);

    let told = run(["replay", "-"], &tape.text).stdout;
    assert!(
        told.starts_with("Upgrade 4.18.30 → 4.20.2 through 4.19.14\nFINISHED: after 1h20m of work and 5h40m paused"),
        "{told}"
    );
    assert_eq!(told.matches("Timeline").count(), 1);
}

#[test]
fn an_upgrade_that_overtakes_workers_which_were_never_paused_is_no_hop() {
    let mut tape = Tape::start(&Cluster::new().back_to_even(), -1);
    tape.at(1, |cluster| cluster.begin_hop(OLD, 0)).at(30, |cluster| cluster.end_hop(OLD, 30));
    tape.at(41, |cluster| cluster.begin_hop(NEW, 40));
    assert!(run(["replay", "-"], &tape.text).stdout.contains("REPLACED"));
}
