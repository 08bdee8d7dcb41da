//! What reports and post-mortems say about time that nobody watched.

use crate::postmortem::{assert_in_order, told};
use crate::support::cluster::{Cluster, NEW, OLD};
use crate::support::exporter::run;
use crate::support::journeys::EVEN;
use crate::support::tape::Tape;
use crate::support::{items, text};
use serde_json::{Value, json};

pub const ALL: [&str; 4] = ["clusterversions", "clusteroperators", "machineconfigpools", "nodes"];

fn story(tape: &mut Tape, until: i64) -> String {
    told(&["-"], &tape.line(until, json!({"type": "BOOKMARK"})).text)
}

fn report_at(tape: &Tape, minute: i64) -> Value {
    tape.clone().replay_until(minute).pop().unwrap().0
}

/// ingress has held the upgrade since minute 10, and sight is lost at minute 62.
fn stalled_then_lost() -> Tape {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0), 0);
    tape.at(10, |c| c.update_through("service-ca", 10).reports("ingress", OLD)).sight(62, "LOST", &ALL);
    tape
}

#[test]
fn out_of_sight_the_whole_report_stands_still_at_the_last_sight() {
    let [early, late] = [100, 282].map(|minute| report_at(&stalled_then_lost(), minute));
    assert_eq!(late["asOf"], Cluster::new().time(62));
    assert_eq!(late["at"], Cluster::new().time(282));
    for field in ["verdict", "lastProgressAt", "progress", "operators", "stages", "pools", "findings", "chain"] {
        assert_eq!(early[field], late[field], "{field}");
    }
    let story = story(&mut stalled_then_lost(), 282);
    assert_in_order(&story, &["UNFINISHED", "1 stall cost at least 52m", "Gaps 3h40m from 01:02:00 UTC"]);
}

#[test]
fn a_refused_release_is_still_what_the_report_is_about_when_sight_is_lost() {
    let mut tape = Tape::start(&Cluster::new(), 0);
    tape.at(1, |c| c.request("4.21.0").version_says("ReleaseAccepted", "False", 1, "PreconditionChecks", "too far"));
    let report = report_at(tape.sight(20, "LOST", &ALL), 200);
    assert_eq!(
        [&report["findings"][0]["kind"], &report["request"]["refused"]],
        [&json!("release_refused"), &json!(true)]
    );
}

#[test]
fn a_stall_that_ended_in_a_gap_cost_at_least_what_was_seen() {
    let mut tape = stalled_then_lost();
    tape.at(300, |c| c.update_through("network", 150).render("new", 150).finish_control_plane(180));
    tape.at(300, |c| c.finish("worker-0", 170).finish("worker-1", 190)).sight(300, "SYNCED", &ALL);
    let stall = report_at(&tape, 310)["lastUpgrade"]["stalls"][0].take();
    assert_eq!([&stall["seconds"], &stall["secondsIsLowerBound"]], [&json!(52 * 60), &json!(true)]);
    assert_in_order(
        &story(&mut tape, 310),
        &["1 stall cost at least 52m", "from 00:10:00 UTC to some time between 01:02:00 UTC and", "Gaps 3h58m"],
    );
}

#[test]
fn losing_only_the_pools_and_nodes_is_a_gap_too() {
    let mut tape = Tape::start(Cluster::new().reach_workers(60), 60);
    let machines = ["machineconfigpools", "nodes"];
    tape.sight(65, "LOST", &machines).at(365, |c| c.finish("worker-0", 200).finish("worker-1", 210));
    assert_in_order(
        &story(tape.sight(365, "SYNCED", &machines), 370),
        &["FINISHED", "Gaps", "5h00m from 01:05:00 UTC"],
    );
}

#[test]
fn the_cluster_versions_history_closes_an_upgrade_whose_end_was_missed() {
    let (mut tape, next_month) = (stalled_then_lost(), 30 * 24 * 60);
    tape.at(next_month, |c| {
        c.update_through("network", 150).render("new", 150).finish_control_plane(180);
        c.finish("worker-0", 170).finish("worker-1", 190).begin("4.20.3", next_month - 5)
    });
    let story = story(tape.sight(next_month, "SYNCED", &ALL), next_month + 1);
    assert_in_order(
        &story,
        &["→ 4.20.2 FINISHED: after at least 3h00m; 1 stall cost at least 52m", "→ 4.20.3 UNFINISHED"],
    );
    assert!(!story.split_once("→ 4.20.3").unwrap().1.contains("worker-0"), "its nodes have not begun: {story}");
}

#[test]
fn a_stalls_cause_is_the_message_that_stood_longest() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress().degraded("ingress", "the route is broken", 10), 10);
    tape.at(115, |c| c.degraded("ingress", "the router is starting", 10));
    tape.at(120, |c| c.set("ingress", "Degraded", "False", 120).update("ingress", 120));
    let story = story(&mut tape, 125);
    let cause = story.split_once("Cause").unwrap().1.split_once("Gaps").unwrap().0;
    assert!(cause.contains("the route is broken") && !cause.contains("starting"), "{story}");
}

#[test]
fn a_stall_keeps_every_suspect() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).pick("worker-0", 61);
    for name in ["db", "queue"] {
        cluster.add_budget(name, name, 0);
    }
    let mut tape = Tape::start(&cluster, 61);
    tape.line(66, json!({"type": "LOST", "resource": "pods", "node": "worker-0", "forbidden": true}));
    tape.at(150, |c| c.remove("PodDisruptionBudget").finish("worker-0", 150).finish("worker-1", 150));
    assert_eq!(report_at(&tape, 155)["lastUpgrade"]["stalls"][0]["suspects"], json!(["shop/db", "shop/queue"]));
    assert_in_order(&story(&mut tape, 155), &["Suspect", "shop/db", "shop/queue", "Gaps"]);
}

#[test]
fn workers_that_were_paused_before_the_start_say_so_and_which_release_they_come_from() {
    let mut cluster = Cluster::new().back_to_even();
    let mut tape = Tape::start(cluster.pause("worker", true, -10), -5);
    tape.at(1, |c| c.begin_hop(OLD, 0)).at(20, |c| c.end_hop(OLD, 20));
    tape.at(31, |c| c.begin_hop(NEW, 30)).at(50, |c| c.end_hop(NEW, 50));
    tape.at(100, |c| c.pause("worker", false, 100).pick("worker-0", 100));
    let report = report_at(&tape, 105);
    let worker = items(&report["pools"]).iter().find(|pool| pool["name"] == "worker").unwrap();
    assert_eq!(worker["release"], EVEN);
    let story = story(&mut tape, 105);
    assert!(story.contains("Pool worker was already paused.") && !story.contains("worker was paused."), "{story}");
}

#[test]
fn a_hosted_pool_that_is_updated_days_later_did_not_take_days() {
    let cluster = Cluster::new().hosted();
    let (mut tape, later) = (Tape::start(&cluster, 10), 3 * 24 * 60);
    for (index, minute) in [later, later + 10, later + 20].into_iter().enumerate() {
        tape.at(minute, |c| c.join_node_pool(&format!("fresh-{index}"), "v1.33.5", minute));
        tape.at(minute + 5, |c| c.remove(&format!("apps-{index}")));
    }
    let last = report_at(&tape, later + 60)["lastUpgrade"].take();
    assert_eq!(last["finishedAt"], cluster.time(later + 25));
    assert_eq!(last["seconds"], 35 * 60, "{last}");
}

#[test]
fn every_refused_request_is_kept_and_their_costs_add_up() {
    let mut tape = Tape::start(&Cluster::new(), 0);
    for index in 1..=6 {
        let (release, minute) = (format!("4.21.{index}"), index * 10);
        tape.at(minute, |c| c.request(&release).version_says("ReleaseAccepted", "False", minute, "Checks", "too far"));
        tape.at(minute + 5, |c| c.request(OLD).version_says("ReleaseAccepted", "True", minute + 5, "", ""));
    }
    tape.at(100, |c| c.begin(NEW, 100)).at(110, |c| c.begin("4.20.3", 110));
    assert_in_order(&story(&mut tape, 115), &["→ 4.21.1 WITHDRAWN", "→ 4.20.2 REPLACED", "by 4.20.3", "01:50:00 UTC"]);

    let timeline = report_at(&tape, 115)["timeline"].take();
    assert!(items(&timeline).iter().all(|event| !text(&event["message"]).contains("4.21")), "{timeline}");
}

#[test]
fn a_folder_that_holds_two_clusters_gives_each_its_own_story() {
    let folder = tempfile::tempdir().unwrap();
    let mut stalled = Tape::start(Cluster::new().stick_on_ingress(), 10);
    stalled.line(200, json!({"type": "BOOKMARK"}));
    let mut other = Cluster::new();
    other.cluster_version()["spec"]["clusterID"] = "two".into();
    let mut healthy = Tape::start(other.begin("4.20.3", 20), 20);
    healthy.line(25, json!({"type": "BOOKMARK"}));
    std::fs::write(folder.path().join("a.jsonl"), &stalled.text).unwrap();
    std::fs::write(folder.path().join("b.jsonl"), &healthy.text).unwrap();

    let stories = told(&[folder.path().to_str().unwrap()], "");
    assert_in_order(
        &stories,
        &["→ 4.20.2 UNFINISHED", "1 stall", "Cluster one", "→ 4.20.3", "Cluster two", "Stalls none seen"],
    );
    assert_eq!(stories.matches("UNFINISHED").count(), 2, "{stories}");
}

#[test]
fn history_reads_a_state_file_with_no_cluster_and_says_what_is_wrong_with_any_other_file() {
    let state = crate::support::repository("tests/state/format-1.json");
    let history = |arguments: &[&str]| run([&["history", state.to_str().unwrap()], arguments].concat(), "");
    let listed: Value = serde_json::from_str(&history(&["-o", "json"]).stdout).unwrap();
    let target = text(&listed["upgrades"][0]["target"]);
    assert!(history(&[target]).stdout.starts_with("Upgrade 4."));
    history(&["4.99.0"]).fails_with(1, &["no upgrade to 4.99.0 is known", target]);
    history(&["--all-contexts"]).fails_with(2, &["either one state file or some contexts"]);

    let readme = crate::support::repository("README.md");
    run(["history", readme.to_str().unwrap()], "").fails_with(1, &["cannot read the state", "README.md"]);
    run(["history", "4.20.x"], "").fails_with(1, &["give a version such as 4.20.2"]);
}

#[test]
fn a_cluster_that_disappears_in_the_control_plane_counts_its_absence_and_keeps_its_last_step() {
    let last_scrape = |cluster: &Cluster, lost: &[&str]| {
        let mut tape = Tape::start(cluster, 62);
        tape.sight(63, "LOST", lost).line(100, json!({"type": "BOOKMARK"}));
        run(["replay", "-", "-o", "metrics"], &tape.text).stdout.trim().rsplit("\n\n").next().unwrap().to_owned()
    };
    let mut cluster = Cluster::new();
    cluster.reach_masters(60).pick("master-0", 61).drained("master-0").ready("master-0", "Unknown", 62);
    let scrape = last_scrape(&cluster, &ALL);
    assert!(
        scrape.contains("control_plane_unseen_seconds 2220") && scrape.contains("Node master-0 was rebooting."),
        "{scrape}"
    );
    for harmless in [last_scrape(&cluster, &["nodes"]), last_scrape(Cluster::new().reach_workers(60), &ALL)] {
        assert!(
            harmless.contains("control_plane_unseen_seconds 0") && !harmless.contains("last_step_info"),
            "{harmless}"
        );
    }
}
