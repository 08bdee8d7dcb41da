//! Progress within an operator, and what it does to the percentage, the stages and the estimate.

use crate::support::cluster::{Cluster, NEW, OLD};
use crate::support::exporter::{Report, run};
use crate::support::tape::Tape;
use crate::support::text;
use jiff::Timestamp;
use serde_json::json;

fn count(workload: &str, updated: i64, total: i64) -> String {
    format!("DaemonSet \"/openshift-network/{workload}\" update is rolling out ({updated} out of {total} updated)")
}

/// Only network is left of its level, from minute 10.
fn at_network(message: &str) -> Cluster {
    Cluster::new().begin(NEW, 0).update_through("dns", 10).progressing("network", message, 10).clone()
}

fn watching_network() -> Tape {
    Tape::start(&at_network("Deploying"), 10)
}

fn minutes_left(report: &Report) -> Option<i64> {
    let time = |field: &str| report.0[field].as_str().map(|time| time.parse::<Timestamp>().unwrap());
    Some(time("estimatedCompletionAt")?.duration_since(time("at")?).as_mins())
}

#[test]
fn a_rising_count_is_progress_for_hours_and_moves_the_percentage_and_the_estimate() {
    let mut tape = watching_network();
    for step in 1..=10 {
        tape.at(10 + 20 * step, |c| c.progressing("network", &count("ovnkube-node", 12 * step, 123), 10));
    }
    assert_eq!(tape.verdicts_until(260), "ok@10 slow@240 stalled@255");
    let reports = tape.replay_until(260);
    assert!((1..10).all(|step| reports[20 * step].progress() < reports[20 * step + 20].progress()));
    assert!(minutes_left(&reports[20]) != minutes_left(&reports[40]));
    assert_eq!(minutes_left(&reports[200]), minutes_left(&reports[235]), "time left stands still without progress");
}

#[test]
fn the_counts_of_a_named_operator_are_progress_in_a_release_that_has_another_order() {
    let mut cluster = Cluster::new();
    cluster.add_operator("config-operator", OLD).begin(NEW, 0).update("etcd", 10).waits_on("kube-apiserver");
    let mut tape = Tape::start(cluster.progressing("kube-apiserver", "3 nodes are at revision 8", 10), 10);
    for updated in [1, 2] {
        let message = format!("{} nodes are at revision 8; {updated} nodes are at revision 9", 3 - updated);
        tape.at(10 + 20 * updated, |c| c.progressing("kube-apiserver", &message, 10));
    }
    assert_eq!(tape.verdicts_until(75), "ok@10");
}

#[test]
fn a_count_that_never_moves_gets_the_ordinary_limit_and_no_count_the_long_one() {
    let mut stuck = watching_network();
    stuck.at(11, |c| c.progressing("network", &count("ovnkube-node", 0, 123), 10));
    assert_eq!(stuck.verdicts_until(140), "ok@10 slow@41 stalled@56");
    assert_eq!(watching_network().verdicts_until(140), "ok@10 slow@70 stalled@130");
}

#[test]
fn nodes_that_join_neither_hide_a_stall_nor_shorten_the_limit_nor_spoil_the_real_count() {
    let with_joins = |message: String| {
        let mut tape = watching_network();
        tape.at(11, |c| c.progressing("network", &message, 10));
        for minute in (20..130).step_by(15) {
            let joined = |updated| format!("{message}\n{}", count("multus", updated, 125));
            tape.at(minute, |c| c.progressing("network", &joined(123), 10));
            tape.at(minute + 1, |c| c.progressing("network", &joined(124), 10));
            tape.at(minute + 2, |c| c.progressing("network", &message, 10));
        }
        tape.verdicts_until(135)
    };
    assert_eq!(with_joins(count("ovnkube-node", 12, 123)), "ok@10 slow@41 stalled@56");
    assert_eq!(with_joins("Deploying".into()), "ok@10 slow@81");

    let mut tape = watching_network();
    tape.at(12, |c| c.progressing("network", &count("ovnkube-node", 123, 124), 10));
    for step in 1..=5 {
        tape.at(20 * step, |c| c.progressing("network", &count("ovnkube-node", 12 * step, 124), 10));
    }
    assert_eq!(tape.verdicts_until(120), "ok@10");
}

#[test]
fn static_pods_count_once_however_many_revisions_there_are() {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0).update("etcd", 1), 1);
    for (round, minute) in (5..90).step_by(10).enumerate() {
        let updated = round % 3;
        let message = format!("{} nodes are at revision {round}; {updated} nodes are at revision 99", 3 - updated);
        tape.at(minute, |c| c.progressing("kube-apiserver", &message, 5));
    }
    assert_eq!(tape.verdicts_until(95), "ok@1 slow@55 stalled@70");
}

#[test]
fn at_first_sight_the_annotation_dates_the_count_and_without_it_only_watching_can() {
    let undated = at_network(&count("ovnkube-node", 111, 123));
    assert_eq!([129, 130, 540].map(|minute| undated.status(minute).verdict().to_owned()), ["ok", "unknown", "stalled"]);
    assert_eq!(Tape::start(&undated, 200).verdicts_until(250), "unknown@200 stalled@245");

    let mut dated = undated.clone();
    let state = json!({"DaemonsetStates": [{"Name": "ovnkube-node", "LastChangeTime": dated.time(190)}], "DeploymentStates": null});
    dated.object("ClusterOperator", "network")["metadata"]["annotations"] =
        json!({"network.operator.openshift.io/last-seen-state": state.to_string()});
    assert_eq!([200, 220, 235].map(|minute| dated.status(minute).verdict().to_owned()), ["ok", "slow", "stalled"]);
}

#[test]
fn the_count_is_in_the_report_the_scrape_and_the_terminal() {
    let cluster = at_network(&format!("{}\n{}", count("multus", 3, 123), count("ovnkube-node", 111, 123)));
    assert_eq!(
        cluster.status(20).operator("network")["rollout"],
        json!({"workload": "ovnkube-node", "updated": 111, "total": 123})
    );
    for (format, expected) in [
        ("text", "network: ovnkube-node 111 of 123"),
        ("metrics", r#"openshift_upgrade_rollout_updated_pods{operator="network",workload="ovnkube-node"} 111"#),
    ] {
        let output = run(["status", "-", "-o", format, "--at", &cluster.time(20)], cluster.list().to_string()).stdout;
        assert!(output.contains(expected), "{output}");
    }
}

#[test]
fn an_operator_finishes_with_its_operand_and_the_next_level_is_not_charged_for_that() {
    let operand =
        |version| json!([{"name": "operator", "version": NEW}, {"name": "openshift-apiserver", "version": version}]);
    let mut cluster = Cluster::new();
    cluster.add_operator("olm", OLD).begin(NEW, 0).update_through("machine-api", 10);
    let (mut with_versions, mut without) = (Tape::start(&cluster, 10), Tape::start(&cluster, 10));
    with_versions.at(11, |c| {
        c.update_through("service-ca", 11).object("ClusterOperator", "openshift-apiserver")["status"]["versions"] =
            operand(OLD);
        c
    });
    without.at(11, |c| c.update_through("service-ca", 11));
    without.at(12, |c| c.progressing("openshift-apiserver", "", 12).waits_on("openshift-apiserver"));
    for tape in [&mut with_versions, &mut without] {
        let reports =
            tape.at(17, |c| c.update("openshift-apiserver", 17)).at(18, |c| c.update("olm", 18)).replay_until(19);
        assert_eq!(reports[4].standing(), "control_plane ok openshift-apiserver");
        let span =
            |name| ["startedAt", "updatedAt"].map(|field| text(&reports[9].operator(name)[field])[14..16].to_owned());
        assert_eq!([span("openshift-apiserver"), span("olm")], [["10", "17"], ["17", "18"]]);
    }
}

#[test]
fn an_operand_that_the_upgrade_has_passed_by_is_not_awaited() {
    let mut cluster = at_network("Deploying");
    cluster.object("ClusterOperator", "etcd")["status"]["versions"] =
        json!([{"name": "operator", "version": NEW}, {"name": "leftover", "version": OLD}]);
    assert_eq!(cluster.status(20).standing(), "control_plane ok network");
}

#[test]
fn the_networks_share_grows_with_the_cluster() {
    let before_network = |workers| {
        let report = Cluster::new().add_pool("more", workers).begin(NEW, 0).update_through("service-ca", 10).status(11);
        (report.0["controlPlaneProgress"].as_f64().unwrap() * 100.0).round()
    };
    assert_eq!([before_network(1), before_network(43)], [48.0, 42.0]);
}

#[test]
fn a_blip_does_not_reopen_a_finished_stage_and_a_lasting_fault_does() {
    let mut cluster = at_network("Deploying");
    cluster.set("etcd", "Degraded", "True", 15);
    let states = |minute| [0, 4].map(|stage| text(&cluster.status(minute).0["stages"][stage]["state"]).to_owned());
    assert_eq!([states(16), states(25)], [["done", "active"], ["active", "active"]]);
}

#[test]
fn an_installs_percentage_does_not_fall() {
    let mut cluster = Cluster::new();
    cluster.cluster_version()["status"]["history"] = json!([]);
    let mut tape = Tape::start(cluster.begin(OLD, 0).set("console", "Available", "False", 0), 0);
    let reports = tape.at(5, |c| c.set("ingress", "Available", "False", 5)).replay_until(6);
    assert_eq!(
        (reports[6].standing().as_str(), reports[6].progress()),
        ("installing ok console,ingress", reports[0].progress())
    );
}

#[test]
fn there_is_no_estimate_while_what_is_awaited_is_failing_or_blocked() {
    let mut failing = at_network("Deploying");
    failing.set("network", "Degraded", "True", 12);
    assert_eq!([15, 25].map(|minute| minutes_left(&failing.status(minute)).is_some()), [true, false]);

    let mut blocked = Cluster::new();
    blocked.reach_workers(60).pick("worker-0", 60).add_pod("db", "worker-0");
    blocked.add_budget("db", "db", 0);
    assert_eq!([62, 70].map(|minute| minutes_left(&blocked.status(minute)).is_some()), [true, false]);
}
