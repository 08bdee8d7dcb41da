//! The story of an upgrade: from a recording, and from the cluster's own times.

use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::run;
use crate::support::tape::Tape;
use crate::support::{items, text};
use serde_json::{Value, json};

const ESSENTIALS: [&str; 2] = ["clusterversions", "clusteroperators"];

/// With its spacing and its wrapping undone, and without the date.
pub fn told(arguments: &[&str], stdin: &str) -> String {
    let outcome = run([&["replay"], arguments].concat(), stdin);
    assert_eq!(outcome.code, 0, "{outcome:?}");
    outcome.stdout.replace("2026-03-01 ", "").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("{part}\n{text}")).1);
}

/// ingress reports the new version at minute 21, and is Degraded until minute 140. The exporter restarts at minute 150.
fn held_by_ingress() -> Tape {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0), 0);
    tape.at(7, |c| c.update("etcd", 7))
        .at(20, |c| c.update("kube-apiserver", 20).update("kube-scheduler", 20).update("machine-api", 20));
    tape.at(21, |c| {
        for name in ["cloud-credential", "console", "ingress", "monitoring", "openshift-apiserver", "service-ca"] {
            c.update(name, 21);
        }
        c.degraded("ingress", "a <b>route</b> is broken", 21).waits_on("ingress")
    });
    tape.sight(60, "LOST", &ESSENTIALS).sight(70, "SYNCED", &ESSENTIALS);
    tape.at(140, |c| c.set("ingress", "Degraded", "False", 140).waits_on("dns, network"));
    tape.at(148, |c| {
        c.update("dns", 148).update("network", 148).waits_on("machine-config");
        c.set("machine-config", "Progressing", "True", 148).render("new", 148)
    });
    tape.restart(150).at(160, |c| c.pick("worker-0", 160)).at(180, |c| c.finish_control_plane(180));
    tape.at(185, |c| c.finish("worker-0", 185)).at(191, |c| c.finish("worker-1", 191));
    tape
}

#[test]
fn it_opens_with_the_outcome_the_total_each_stall_with_its_cause_and_the_gaps() {
    assert_in_order(
        &told(&["-", "--cluster-name", "east"], &held_by_ingress().text),
        &[
            "Upgrade 4.19.14 → 4.20.2 FINISHED: after 3h11m; 1 stall cost 1h59m Cluster east (one)",
            "Took 3h11m in all, workers included (the control plane 3h00m)",
            "Stalled 1h59m, from 00:21:00 UTC to 02:20:00 UTC, waiting on ingress Cause ingress has been Degraded",
            "Gaps 10m from 01:00:00 UTC: the cluster could not be read 2m from 02:28:00 UTC: the exporter was not running",
            "etcd and API server 00:20:00 UTC 20m",
            "Cluster services 02:20:00 UTC 2h00m Network and DNS 02:28:00 UTC 8m",
            "Slowest operators OPERATOR FINISHED TOOK ingress 02:20:00 UTC 2h00m machine-config 03:00:00 UTC 32m",
            "worker 03:11:00 UTC 43m",
            "worker-0 03:05:00 UTC 25m",
            "- 00:41:00 UTC It was stalled, waiting on ingress.",
            "- 03:11:00 UTC The upgrade finished.",
        ],
    );
}

#[test]
fn the_json_has_the_timeline_throughout_and_the_last_upgrade_once_idle() {
    let reports = held_by_ingress().replay_until(200);
    let kinds =
        |minute: usize| Vec::from_iter(items(&reports[minute].0["timeline"]).iter().map(|event| text(&event["kind"])));
    assert!(!kinds(40).contains(&"verdict") && kinds(41).contains(&"verdict") && kinds(200).last() == Some(&"ended"));
    assert_eq!((&reports[190].0["lastUpgrade"], &reports[190].0["pastUpgrades"]), (&Value::Null, &json!([])));
    let last = &reports[200].0["lastUpgrade"];
    assert_eq!(
        [&last["seconds"], &last["controlPlaneSeconds"], &last["stalls"][0]["seconds"]],
        [191 * 60, 180 * 60, 119 * 60]
    );
    assert_eq!(last["stalls"][0]["cause"]["subject"], "ingress");
}

#[test]
fn markdown_has_the_same_story_and_keeps_cluster_text_as_text() {
    let markdown = run(["replay", "-", "-o", "markdown"], &held_by_ingress().text).stdout;
    assert_in_order(
        &markdown,
        &["**FINISHED**: after 3h11m", r"a \<b\>route\</b\> is", "\n### Stages\n\n| Stage | Finished | Took |\n| --- "],
    );
    let status = run(
        ["status", "-", "-o", "markdown", "--details"],
        Cluster::new().stick_on_ingress().degraded("ingress", "```\n# a", 9).list().to_string(),
    );
    assert_in_order(
        &status.stdout,
        &["**Upgrade 4.19.14", "- **Next:**\n  ```sh\n  oc ", "| Operator |", "````text\n```\n# a\n````\n"],
    );
}

#[test]
fn a_refusal_a_withdrawal_and_a_retarget_each_end_their_own_story() {
    let mut tape = Tape::start(&Cluster::new(), 0);
    tape.at(1, |c| c.request("4.21.0").version_says("ReleaseAccepted", "False", 1, "PreconditionChecks", "too far"));
    tape.at(31, |c| c.request("4.19.14").version_says("ReleaseAccepted", "True", 31, "", ""));
    tape.at(40, |c| c.begin(NEW, 40)).at(50, |c| c.begin("4.20.3", 50)).line(55, json!({"type": "BOOKMARK"}));
    assert_in_order(
        &told(&["-"], &tape.text),
        &[
            "→ 4.21.0 WITHDRAWN: nothing was applied",
            "Refused 30m",
            "too far",
            "→ 4.20.2 REPLACED: after 10m",
            "→ 4.20.3 UNFINISHED: after 5m, and moving",
        ],
    );
    assert!(told(&["-"], &Tape::start(&Cluster::new(), 0).text).starts_with("No upgrade ran in this recording."));
}

#[test]
fn the_timeline_stays_bounded_however_often_sight_is_lost() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress(), 10);
    for minute in (11..600).step_by(3) {
        tape.sight(minute, "LOST", &ESSENTIALS).sight(minute + 2, "SYNCED", &ESSENTIALS);
    }
    assert!(items(&tape.replay_until(610).pop().unwrap().0["timeline"]).len() < 40);
}

#[test]
fn an_idle_cluster_sums_up_its_last_upgrade_and_does_not_take_a_later_rollout_for_it() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(115).finish("worker-0", 120).finish("worker-1", 126);
    let summary = |cluster: &Cluster| {
        let last = cluster.status(9000).0["lastUpgrade"].take();
        (last["seconds"].as_i64().unwrap() / 60, last["secondsIsLowerBound"] == true)
    };
    assert_eq!(summary(&cluster), (126, false));
    let text = run(["status", "-", "--at", &cluster.time(186)], cluster.list().to_string()).stdout;
    assert!(text.contains("4.19.14 → 4.20.2 finished 1h00m ago") && text.contains("2h06m"), "{text}");

    assert_eq!(summary(cluster.clone().remove("Node")), (126, false));
    assert_eq!(summary(cluster.clone().remove("MachineConfigPool")), (115, true));
    cluster.condition("MachineConfigPool", "worker", "Updated", "False", 5000);
    cluster.condition("MachineConfigPool", "worker", "Updated", "True", 5010);
    assert_eq!(summary(&cluster), (126, false), "a node joined");
    assert_eq!(summary(cluster.finish("worker-0", 5005).finish("worker-1", 5010)), (115, true), "all rebooted again");
    assert_eq!(Cluster::new().status(0).0["lastUpgrade"], Value::Null, "an install is no upgrade");
}
