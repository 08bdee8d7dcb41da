//! The series that gives an alert its words.

use crate::support::cluster::{Cluster, NEW};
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
    assert_one_that_says(&words(&cluster, 120), &["shop/db has been terminating, and", "grace period has not ended"]);

    let mut cluster = Cluster::new();
    cluster.stick_on_ingress().degraded("ingress", &format!("{}the reason", "a \"wrapper\": ".repeat(5000)), 11);
    let words = words(&cluster, 60);
    assert_one_that_says(&words, &["the reason"]);
    assert!(words[0].len() < 1200);
}

#[test]
fn no_label_value_reaches_600_bytes_and_the_command_stays_whole() {
    let mut cluster = Cluster::new();
    cluster.stick_on_ingress().degraded("ingress", &"größer → 失敗 ".repeat(500), 11);
    cluster.add_waiting_pod("openshift-ingress/router-1", "CrashLoopBackOff", 11);
    let scrape = run(
        ["status", "-", "-o", "metrics", "--cluster-name", &"é".repeat(400), "--at", &cluster.time(100)],
        cluster.list().to_string(),
    )
    .stdout;
    let longest =
        scrape.lines().filter(|line| !line.starts_with('#')).flat_map(|line| line.split('"')).map(str::len).max();
    assert!((500..600).contains(&longest.unwrap()), "{scrape}");
    assert!(
        scrape.contains("Next: `oc logs -n openshift-ingress router-1 -c main --previous --tail=100`\""),
        "{scrape}"
    );
}

#[test]
fn what_is_awaited_is_a_few_words_however_many_operators_there_are_and_names_a_paused_pool() {
    let awaited = |cluster: &Cluster| {
        let scrape =
            run(["status", "-", "-o", "metrics", "--at", &cluster.time(65)], cluster.list().to_string()).stdout;
        scrape
            .lines()
            .find(|line| line.starts_with("openshift_upgrade_awaited_info"))
            .unwrap()
            .split('"')
            .nth(1)
            .unwrap()
            .to_owned()
    };
    assert_eq!(awaited(Cluster::new().begin(NEW, 60)), "etcd, kube-apiserver");
    assert_eq!(
        awaited(Cluster::new().begin(NEW, 60).update_through("machine-api", 61)),
        "6 operators, such as cloud-credential"
    );
    assert_eq!(awaited(Cluster::new().pause("worker", true, -5).reach_workers(60)), "paused pool worker");
}
