//! `preflight` on files.

mod blockers;
mod forecast;
mod path;
mod targets;
mod workloads;

use crate::support::cluster::{Cluster, LONG_AGO, NEW};
use crate::support::exporter::{Outcome, Readiness, run};
use crate::support::process::{command, succeed};
use serde_json::json;

fn preflight(cluster: &Cluster, flags: &[&str]) -> Outcome {
    run([&["preflight", "-", "--at", &cluster.time(0)], flags].concat(), cluster.list().to_string())
}

fn ask(cluster: &Cluster, flags: &[&str]) -> Readiness {
    preflight(cluster, &[&["-o", "json"], flags].concat()).readiness()
}

fn troubled() -> Cluster {
    let mut cluster = Cluster::new();
    cluster.add_pool("infra", 2).pause("infra", true, LONG_AGO).ready("master-2", "Unknown", -600);
    cluster.version_says("Upgradeable", "False", -600, "AdminAckRequired", "APIs go away.").add_budget("db", "db", 0);
    cluster
}

#[test]
fn the_first_line_is_the_answer_and_the_rest_goes_from_what_refuses_to_what_was_not_checked() {
    let outcome = preflight(&troubled(), &["--to", "v4.20.2"]);
    let first = "BLOCKED: the upgrade 4.19.14 → 4.20.2 would be refused by the cluster-version operator; it would \
                 stall on master-2, shop/db";
    assert_eq!((outcome.code, outcome.stdout.lines().next().unwrap()), (3, first));
    let headings = outcome.stdout.lines().skip(1).filter(|line| line.starts_with(char::is_uppercase)).take(5);
    assert_eq!(
        Vec::from_iter(headings),
        ["Would refuse", "Would stall", "Advice", "To start the update to 4.20.2", "Forecast"]
    );
    assert!(
        outcome.stdout.contains("oc get configmap admin-gates") && !outcome.stdout.contains("ack-4"),
        "{outcome:?}"
    );
}

#[test]
fn status_at_rest_says_that_the_next_upgrade_would_stall_and_keeps_its_verdict() {
    let outcome = run(["status", "-", "--at", &troubled().time(0)], troubled().list().to_string());
    assert!(
        outcome.code == 0 && outcome.stdout.contains("next upgrade would stall on master-2, shop/db"),
        "{outcome:?}"
    );
}

#[test]
fn accepted_findings_are_listed_apart_and_a_pattern_that_matches_none_is_pointed_out() {
    let flags = ["-o", "json", "--ignore", "budget_blocks_drain=shop/*,master-2", "--ignore", "pool_paused,etdc"];
    let outcome = preflight(&troubled(), &flags);
    assert_eq!(outcome.readiness().summary(), "ready: refuses not_upgradeable version");
    assert_eq!(outcome.readiness().0["ignored"].as_array().unwrap().len(), 3);
    assert!(outcome.stderr.contains("etdc matches no finding") && !outcome.stderr.contains("master-2"), "{outcome:?}");
    assert_eq!(ask(&troubled(), &["--ignore", "node_unavailable=shop/db,master-2"]).0["readiness"], "blocked");
}

#[test]
fn it_is_never_ready_without_the_evidence() {
    let changes: [fn(&mut Cluster) -> &mut Cluster; 6] = [
        |c| c.remove("ClusterVersion"),
        |c| c.remove("ClusterOperator"),
        |c| c.reach_masters(0).pick("master-0", 0).set("etcd", "Degraded", "True", -20),
        |c| c.reach_workers(0),
        |c| c.request(NEW),
        |c| {
            c.add_budget("db", "db", 0)["status"]["expectedPods"] = "one".into();
            c
        },
    ];
    for (index, change) in changes.iter().enumerate() {
        assert_eq!(ask(change(&mut Cluster::new()), &[]).summary(), "unknown", "{index}");
    }
    let row = "version 4.19.14 True False 9d Cluster version is 4.19.14\n";
    assert_eq!(run(["preflight", "-", "-o", "json"], row).readiness().summary(), "unknown");
    assert_eq!(ask(Cluster::new().remove("MachineConfigPool"), &["--window", "9h"]).summary(), "unknown");
}

#[test]
fn what_is_missing_from_the_files_can_be_accepted_by_name_and_the_first_line_owns_up_to_the_budgets() {
    for (removed, name) in [("MachineConfigPool", "machineconfigpools"), ("Node", "nodes"), ("worker-1", "nodes")] {
        let mut cluster = Cluster::new();
        let outcome = preflight(cluster.remove(removed), &[]);
        assert!(outcome.code == 5 && outcome.stdout.contains(&format!("`--ignore {name}`")), "{outcome:?}");
        assert_eq!(ask(&cluster, &["--ignore", name]).summary(), "ready");
    }
    let mut cluster = Cluster::new();
    let first_line = |cluster: &Cluster| preflight(cluster, &[]).stdout.lines().next().unwrap().to_owned();
    assert!(first_line(&cluster).ends_with("; PDBs were not checked"));
    cluster.add_budget("db", "db", 1);
    assert!(first_line(&cluster).ends_with("from 4.19.14"));
}

#[test]
fn an_object_that_cannot_be_decoded_is_named_even_when_something_else_blocks() {
    let mut cluster = troubled();
    cluster.object("PodDisruptionBudget", "db")["status"]["expectedPods"] = "one".into();
    assert!(preflight(&cluster, &[]).stdout.contains("PodDisruptionBudget shop/db could not be decoded"));
}

#[test]
fn a_paste_can_show_what_blocks() {
    let paste = "$ oc adm upgrade\nCluster version is 4.19.14\n\nUpgradeable=False\n\n  Reason: AdminAckRequired\n  \
                 Message: APIs go away.\n\n$ oc get co\netcd 4.19.14 True False True 9d A member is unhealthy\n";
    let readiness = run(["preflight", "-", "-o", "json", "--to", NEW], paste).readiness();
    assert_eq!(readiness.summary(), "blocked: refuses not_upgradeable version, stalls operator_unhealthy etcd");
}

#[test]
fn the_second_release_of_a_control_plane_only_update_is_judged() {
    let mut cluster = Cluster::new();
    cluster.pause("worker", true, -200).reach_workers(0);
    assert_eq!(ask(&cluster, &["--to", "4.21.1"]).summary(), "ready: advice pool_paused worker");
}

#[test]
fn cluster_text_stays_text_in_markdown() {
    let mut cluster = Cluster::new();
    cluster.degraded("etcd", "<img src=x> [a](b) *c* `d\n# e | \x1b[2J", -60);
    cluster.object("Node", "worker-0")["metadata"]["name"] = json!("w```x");
    let markdown = preflight(cluster.cordon("w```x", -60), &["-o", "markdown"]).stdout;
    assert!(markdown.starts_with("**BLOCKED**: ") && markdown.contains("\n### Would stall\n"), "{markdown}");
    assert!(markdown.contains(r"\<img src=x\> \[a\](b) \*c\* \`d \# e \| \[2J"), "{markdown}");
    assert!(markdown.contains("  ````sh\n  oc describe node 'w```x'\n  ````\n"), "{markdown}");
}

#[test]
fn a_real_renderer_finds_no_markup_in_cluster_text() {
    need!("cmark-gfm");
    for text in [
        "https://example.com/<img src=x onerror=a()>",
        "www.example.com/<img src=x> http://example.com/[a](javascript:b)",
        "https://example.com/`<img src=x>` (ftp://example.com/*a*) &lt;b&gt; ![a](b) <a href=x>",
    ] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("report.md");
        std::fs::write(&file, preflight(Cluster::new().degraded("etcd", text, -60), &["-o", "markdown"]).stdout)
            .unwrap();
        let html = succeed(command("cmark-gfm").args(["--unsafe", "-e", "autolink", "-e", "table"]).arg(file));
        assert!(["<img", "<a ", "<b>", "<em>"].iter().all(|tag| !html.contains(tag)), "{html}");
        assert!(html.contains("example.com/") && !html.contains('\\'), "{html}");
    }
}

#[test]
fn a_target_that_is_no_version_is_a_usage_error() {
    preflight(&Cluster::new(), &["--to", "4.20"]).fails_with(2, &["like 4.20.2"]);
}
