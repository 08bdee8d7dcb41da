//! The series that gives an alert its words.

use crate::support::cluster::Cluster;
use crate::support::exporter::run;
use crate::support::tape::Tape;
use serde_json::json;
use std::collections::BTreeSet;

/// Each different series of a stall that is left alone until minute 200.
fn words(cluster: &Cluster, from: i64) -> Vec<String> {
    let recording = Tape::start(cluster, from).line(200, json!({"type": "BOOKMARK"})).text.clone();
    let scrapes = run(["replay", "-", "-o", "metrics"], recording).stdout;
    let series = scrapes.lines().filter(|line| line.starts_with("openshift_upgrade_alert_info{verdict=\"stalled\""));
    BTreeSet::from_iter(series.map(str::to_owned)).into_iter().collect()
}

#[track_caller]
fn assert_one_that_says(words: &[String], expected: &[&str]) {
    assert!(words.len() == 1 && expected.iter().all(|each| words[0].contains(each)), "{words:#?}");
}

#[test]
fn a_crashing_pod_comes_with_its_operators_message_redacted_and_without_ages() {
    let mut cluster = Cluster::new();
    cluster.stick_on_ingress().degraded("ingress", "login to https://me:hunter2@lb.example: bad user name", 11);
    cluster.add_waiting_pod("openshift-ingress/router-1", "CrashLoopBackOff", 11);
    let words = words(&cluster, 60);
    let summary = "Upgrade to 4.20.2 has stalled on ingress → pod openshift-ingress/router-1 (crashing)";
    assert_one_that_says(&words, &[summary, "CrashLoopBackOff", "me:REDACTED@lb.example: bad user name"]);
    assert!(!words[0].contains("9 times"));
}

#[test]
fn a_node_that_never_returns_is_said_to_be_not_ready() {
    let mut cluster = Cluster::new();
    cluster.reach_masters(20).pick("master-1", 21).drained("master-1").ready("master-1", "Unknown", 25);
    assert_one_that_says(&words(&cluster, 90), &["master-1 of pool master has been rebooting, and is NotReady."]);
}

#[test]
fn a_grace_period_that_runs_down_and_a_huge_message_give_one_bounded_series() {
    let mut cluster = Cluster::new();
    let end = cluster.time(1000);
    let metadata = &mut cluster.drain_with_pod()["metadata"];
    (metadata["deletionTimestamp"], metadata["deletionGracePeriodSeconds"]) = (end.into(), (939 * 60).into());
    assert_one_that_says(&words(&cluster, 120), &["shop/db has been terminating, and", "grace period still runs"]);

    let mut cluster = Cluster::new();
    cluster.stick_on_ingress().degraded("ingress", &format!("{}the reason", "a \"wrapper\": ".repeat(5000)), 11);
    let words = words(&cluster, 60);
    assert_one_that_says(&words, &["the reason"]);
    assert!(words[0].len() < 1200);
}
