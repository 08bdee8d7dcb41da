//! `--via` and `--unpause`.

use crate::support::cluster::{Cluster, LONG_AGO, NEW, OLD};
use crate::support::exporter::{Outcome, run};
use crate::support::items;
use serde_json::{Value, json};

const VIA: [&str; 4] = ["--via", OLD, "--to", NEW];

fn preflight(cluster: &Cluster, flags: &[&str]) -> Outcome {
    run([&["preflight", "-", "--at", &cluster.time(200)], flags].concat(), cluster.list().to_string())
}

fn answer(cluster: &Cluster, flags: &[&str]) -> Value {
    preflight(cluster, &[flags, &["-o", "json"]].concat()).readiness().0
}

#[test]
fn the_plan_has_each_step_with_its_commands_its_blockers_and_its_time() {
    let mut cluster = Cluster::new().back_to_even();
    cluster.cluster_version()["spec"]["channel"] = "stable-4.18".into();
    cluster.add_pool("infra", 2).pause("infra", true, LONG_AGO);
    let ready = answer(&cluster, &VIA);
    let lengths = items(&ready["path"]).iter().map(|step| step["forecast"]["likelySeconds"].as_i64().unwrap());
    assert_eq!(
        (ready["readiness"].as_str(), Some(lengths.sum())),
        (Some("ready"), ready["forecast"]["likelySeconds"].as_i64())
    );
    assert_eq!([&ready["toPause"][0]["pool"], &ready["toPause"][1]], [&json!("worker"), &Value::Null]);
    assert_eq!(ready["path"][0]["commands"], json!(["oc adm upgrade channel eus-4.20", "oc adm upgrade --to 4.19.14"]));
    assert_eq!(ready["path"][2]["pools"], json!(["infra", "worker"]));
    assert_eq!(answer(&cluster, &[&VIA[..], &["--window", "2h"]].concat())["window"]["fits"], false);

    cluster.cordon("infra-0", LONG_AGO).degraded("console", "no route", LONG_AGO).add_budget("db", "db", 0);
    let blockers =
        items(&answer(&cluster, &VIA)["path"]).iter().map(|step| step["blockedBy"].clone()).collect::<Value>();
    assert_eq!(blockers, json!([["console"], [], ["infra-0", "shop/db"]]));
    let ticket = preflight(&cluster, &[&VIA[..], &["-o", "markdown"]].concat()).stdout;
    for words in [
        "Step 1: pause the workers",
        "Not yet paused: worker.",
        "Step 4: unpause infra, worker",
        "Blocked by infra-0, shop/db.",
    ] {
        assert!(ticket.contains(words), "{words}: {ticket}");
    }
}

#[test]
fn nodes_that_would_fall_too_far_behind_refuse_the_second_hop() {
    let mut cluster = Cluster::new().back_to_even();
    let behind = answer(cluster.kubelets("worker", "v1.30.4"), &VIA);
    assert_eq!([&behind["readiness"], &behind["path"][1]["blockedBy"][0]], ["blocked", "version"]);
    assert_eq!(answer(&Cluster::new(), &["--via", NEW, "--to", "4.21.0"])["readiness"], "blocked");
    assert_eq!(answer(&Cluster::new().back_to_even(), &["--via", OLD, "--to", "4.22.0"])["readiness"], "blocked");
}

#[test]
fn a_jump_from_an_even_release_points_to_the_newest_recommended_way() {
    let mut cluster = Cluster::new().back_to_even();
    let remedy = |cluster: &Cluster, to| answer(cluster, &["--to", to])["findings"][0]["remedy"].to_string();
    assert!(remedy(&cluster, NEW).contains("--via 4.19.Z --to 4.20.2"));
    cluster.cluster_version()["status"]["availableUpdates"] =
        json!(["4.19.9", "4.19.14", "4.18.31"].map(|each| json!({"version": each})));
    assert!(remedy(&cluster, NEW).contains("--via 4.19.14 --to 4.20.2"));
    assert!(!remedy(&cluster, "4.22.0").contains("--via") && !remedy(&Cluster::new(), "4.21.0").contains("--via"));
}

#[test]
fn the_unpause_is_judged_alone_and_counts_only_the_nodes_that_are_left() {
    let mut cluster = Cluster::new().back_to_even();
    assert!(preflight(&cluster, &["--unpause"]).stdout.starts_with("READY: no pool with nodes is paused"));
    cluster.pause("worker", true, -5).begin_hop(OLD, 0).end_hop(OLD, 30);
    assert!(preflight(&cluster, &["--unpause"]).stdout.contains("and again for 4.20"));

    cluster.begin_hop(NEW, 70).end_hop(NEW, 100).finish("worker-0", 110).degraded("console", "no route", 110);
    let last = answer(&cluster, &["--unpause", "--window", "10m"]);
    assert_eq!((last["readiness"].as_str(), last["forecast"]["likelySeconds"].as_i64()), (Some("ready"), Some(420)));
    assert_eq!(answer(cluster.cordon("worker-1", 120), &["--unpause"])["path"][0]["blockedBy"], json!(["worker-1"]));
}

#[test]
fn flags_that_contradict_each_other_or_the_cluster_are_a_usage_error() {
    let cluster = Cluster::new().back_to_even();
    for (flags, words) in [
        (&["--via", OLD][..], "--to"),
        (&["--unpause", "--to", NEW], "cannot be used with"),
        (&["--via", "4.20.1", "--to", NEW], "earlier minor release than --to"),
        (&["--via", "4.21.0", "--to", NEW], "earlier minor release than --to"),
        (&["--via", "4.18.31", "--to", NEW], "than the cluster's 4.18.30"),
    ] {
        preflight(&cluster, flags).fails_with(2, &[words]);
    }
}
