//! No gate passes on what it has not seen: the shipped account, with one permission or one object spoilt at a time.

use super::wait::{assert_ends, wait_as};
use crate::support::api_server::ApiServer;
use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::{Outcome, run};
use crate::support::process::within;
use serde_json::json;

const ROLE: &str = "/apis/rbac.authorization.k8s.io/v1/clusterroles/openshift-upgrade-exporter";

fn as_account(server: &ApiServer, token: &str, arguments: &[&str]) -> Outcome {
    run([arguments, &["--kubeconfig", server.kubeconfig("gate", token).to_str().unwrap()]].concat(), "")
}

/// Leaves the shipped role without `resource` while `check` runs.
fn without(server: &ApiServer, resource: &str, check: impl FnOnce()) {
    let rules = server.request("GET", ROLE, &json!({}))["rules"].take();
    let kept: Vec<_> = rules.as_array().unwrap().iter().filter(|rule| rule["resources"][0] != resource).collect();
    server.request("PATCH", ROLE, &json!({"rules": kept}));
    check();
    server.request("PATCH", ROLE, &json!({"rules": rules}));
}

fn finished() -> Cluster {
    let mut cluster = Cluster::now_at(70);
    cluster.reach_workers(60).finish("worker-0", 65).finish("worker-1", 66);
    cluster
}

#[test]
fn preflight_is_unknown_without_pools_nodes_or_budgets_unless_that_is_accepted_by_name() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut cluster = Cluster::now_at(0);
    let mut server = ApiServer::holding(&cluster);
    let token = server.account_token();
    let assert_unknown = |server: &ApiServer, resource: &str| {
        let first_line = format!("UNKNOWN: these could not be read: {resource}\n");
        within(30, &first_line, || as_account(server, &token, &["preflight"]).stdout.starts_with(&first_line));
        let fleet = as_account(server, &token, &["preflight", "--all-contexts"]);
        assert!(fleet.code == 5 && fleet.stdout.contains(resource), "{fleet:?}");
        assert_eq!(as_account(server, &token, &["preflight", "--ignore", resource]).code, 0);
    };
    within(30, "it is ready", || as_account(&server, &token, &["preflight"]).code == 0);
    for resource in ["machineconfigpools", "nodes", "poddisruptionbudgets"] {
        without(&server, resource, || assert_unknown(&server, resource));
    }
    server.apply(cluster.remove("MachineConfigPool"));
    assert_unknown(&server, "machineconfigpools");

    // With a conversion webhook that nobody serves, the real server fails each list of pools.
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version = |name: &str| json!({"name": name, "served": true, "storage": name == "v2", "schema": schema});
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"service": {"namespace": "default", "name": "absent"}}});
    let definition =
        "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/machineconfigpools.machineconfiguration.openshift.io";
    server.request("PATCH", definition, &json!({"spec": {"versions": [version("v1"), version("v2")]}}));
    let pool = json!({"apiVersion": "machineconfiguration.openshift.io/v2", "kind": "MachineConfigPool", "metadata": {"name": "master"}});
    within(30, "a pool is stored as v2", || {
        server.try_request("POST", "/apis/machineconfiguration.openshift.io/v2/machineconfigpools", &pool).0 == 201
    });
    server.request("PATCH", definition, &json!({"spec": {"conversion": {"strategy": "Webhook", "webhook": webhook}}}));
    within(60, "the pools fail", || {
        let outcome = as_account(&server, &token, &["preflight", "--request-timeout", "3s"]);
        outcome.code == 5 && outcome.stdout.contains("The machineconfigpools cannot be read")
    });
    // Other tests reuse this server.
    server.request("PATCH", definition, &json!({"spec": {"conversion": {"strategy": "None", "webhook": null}}}));
    within(30, "the pools are back", || as_account(&server, &token, &["status"]).stdout.contains("master"));
}

#[test]
fn a_pool_that_cannot_be_decoded_is_not_at_rest() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut cluster = Cluster::now_at(200);
    cluster.reach_workers(60).pick("worker-0", 61).object("MachineConfigPool", "worker")["status"]["machineCount"] =
        "two".into();
    let server = ApiServer::holding(&cluster);
    let token = server.account_token();
    assert_eq!(server.status(&token).standing(), "null unknown");
    assert_ends(wait_as(&server, &token, &[]), 5, "machineconfigpools cannot be decoded");
}

#[test]
fn health_takes_the_cluster_version_the_nodes_and_sight_of_everything() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut server = ApiServer::holding(&finished());
    let token = server.account_token();
    let insist =
        |server: &ApiServer, code, words| assert_ends(wait_as(server, &token, &["--healthy-for", "1s"]), code, words);
    insist(&server, 0, "healthy for 1s");
    without(&server, "nodes", || {
        within(30, "it is forbidden", || server.status(&token).notes().contains("forbidden"));
        insist(&server, 5, "reading nodes is forbidden");
    });
    server.apply(finished().version_says("Failing", "True", 69, "UpdatePayloadFailed", ""));
    insist(&server, 3, "unhealthy: ClusterVersion.");

    server.apply(finished().ready("worker-1", "Unknown", 69));
    insist(&server, 3, "unhealthy: node worker-1.");
}

#[test]
fn the_start_timeout_runs_while_the_api_is_down() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut server = ApiServer::holding(&Cluster::now_at(10));
    let token = server.account_token();
    let waiting = wait_as(&server, &token, &["--start-timeout", "8s", "--expect", NEW]);
    within(30, "it has seen the cluster", || waiting.log().contains("idle"));
    server.kill();
    assert_ends(waiting, 4, "no upgrade to 4.20.2");
    assert_ends(wait_as(&server, &token, &["--start-timeout", "2s"]), 4, "no upgrade was seen to begin");
}

#[test]
fn a_stage_that_is_retried_after_the_cluster_has_gone_on_passes_and_one_after_a_rollback_does_not() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut server = ApiServer::holding(finished().begin("4.20.3", 68));
    let token = server.account_token();
    let flags = ["--expect", NEW, "--start-timeout", "2s"];
    assert_ends(wait_as(&server, &token, &flags), 0, "4.20.2 completed, and the cluster has gone on to 4.20.3");
    server.apply(finished().begin("4.20.1", 68).update_through("machine-config", 68).complete(69));
    assert_ends(wait_as(&server, &token, &flags), 4, "no upgrade to 4.20.2 began");
}

#[test]
fn without_pods_it_names_a_suspect_budget_and_keeps_no_credential() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut cluster = Cluster::now_at(120);
    cluster.degraded("ingress", "via http://svc:hunter2@proxy.example.com: refused", 100).drain_with_pod();
    cluster.add_budget("db", "db", 0);
    let server = ApiServer::holding(&cluster);
    let folder = tempfile::tempdir().unwrap();
    let exporter = server
        .serve(&server.account_token_with(&["no-drain-diagnosis"]), &["--record-dir", folder.path().to_str().unwrap()]);
    within(30, "the drain is blocked", || {
        exporter.metric(r#"blocked_drain_seconds{drained_node="worker-0"}"#) > Some(1500.0)
    });
    assert_eq!(exporter.report().cause(), "drain_blocked shop/db suspect_budget");

    let page = exporter.get("/").1;
    assert!(page.contains("svc:REDACTED@proxy.example.com: refused") && !page.contains("hunter2"), "{page}");
    let files = || {
        std::fs::read_dir(folder.path())
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| !path.ends_with(".lock"))
    };
    within(30, "the state is saved beside the recording", || files().count() >= 2);
    for file in files().filter(|file| file.extension().unwrap() != "new") {
        assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains("hunter2"));
        assert_eq!(std::os::unix::fs::PermissionsExt::mode(&file.metadata().unwrap().permissions()) & 0o077, 0);
    }
}
