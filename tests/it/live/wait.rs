//! `wait`, as a pipeline uses it.

use crate::support::api_server::{ADMIN_TOKEN, ApiServer};
use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::{binary, run};
use crate::support::process::{Process, throughout, within};

fn wait(server: &ApiServer, flags: &[&str]) -> Process {
    wait_as(server, ADMIN_TOKEN, flags)
}

pub fn wait_as(server: &ApiServer, token: &str, flags: &[&str]) -> Process {
    Process::spawn(binary().arg("wait").args(flags).env("KUBECONFIG", server.kubeconfig("waiting", token)))
}

#[track_caller]
pub fn assert_ends(mut process: Process, code: i32, words: &str) {
    assert_eq!(process.exit_code(), Some(code));
    assert!(process.log().contains(words), "{}", process.log());
}

#[test]
fn it_waits_for_the_expected_upgrade_through_an_api_restart() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(10);
    let mut server = ApiServer::holding(&cluster);
    assert_ends(wait(&server, &[]), 0, "Complete: the cluster is at 4.19.14");
    assert_ends(wait(&server, &["--expect", NEW, "--timeout", "2s"]), 4, "no upgrade to 4.20.2 has begun");

    let mut whole = wait(&server, &["--expect", NEW]);
    let control_plane = wait(&server, &["--expect", NEW, "--control-plane-only"]);
    server.apply(cluster.reach_masters(5));
    within(30, "a line for the change", || whole.log().contains("waiting on machine-config → pool master"));
    server.kill();
    server.start();
    server.apply(cluster.finish_control_plane(9));
    assert_ends(control_plane, 0, "The control plane is at 4.20.2");
    throughout(2, "it waits for the workers", || whole.exit_status().is_none());

    server.apply(cluster.pause("worker", true, 10));
    assert!(!whole.log().contains('\x1b'));
    assert_ends(whole, 0, "except for paused pools");
}

#[test]
fn it_fails_on_a_stall_and_on_a_refusal_that_lasts() {
    need!("etcd", "kube-apiserver", "script");
    let mut cluster = Cluster::now_at(120);
    let mut server = ApiServer::holding(cluster.request(NEW).version_says(
        "ReleaseAccepted",
        "False",
        117,
        "RetrievePayload",
        "no route",
    ));
    assert_ends(wait(&server, &["--timeout", "3s"]), 4, "Timed out");
    assert_ends(wait(&server, &["--refused-after", "2m"]), 3, "no route");
    let kubeconfig = server.kubeconfig("admin", ADMIN_TOKEN);
    let drawn =
        crate::command_line::on_a_terminal(&format!("wait --timeout 3s --kubeconfig {}", kubeconfig.display()), "");
    assert!(drawn.contains('░') && drawn.contains("refused"), "{drawn}");

    server.apply(cluster.version_says("ReleaseAccepted", "True", 0, "", "").stick_on_ingress());
    assert_ends(wait(&server, &[]), 3, "Waiting on ingress");
}

#[test]
fn it_does_not_call_an_upgrade_complete_when_it_may_not_see_the_pools() {
    need!("etcd", "kube-apiserver", "kubectl");
    let server = ApiServer::holding(Cluster::now_at(10).reach_workers(9));
    let kubeconfig = server.kubeconfig("account", &server.account_token());
    let no_pools = r#"-p=[{"op":"remove","path":"/rules/1"}]"#;
    server.kubectl(&["patch", "clusterrole", "openshift-upgrade-exporter", "--type=json", no_pools]);
    let wait = |flags: &[&str]| Process::spawn(binary().arg("wait").args(flags).env("KUBECONFIG", &kubeconfig));
    assert_ends(wait(&["--control-plane-only"]), 0, "Cannot read machineconfigpools");
    assert_ends(wait(&[]), 5, "machineconfigpools is forbidden");
}

#[test]
fn it_fails_on_a_refusal_while_the_release_before_still_rolls() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(75);
    cluster.reach_workers(60).request("4.21.0").version_says("ReleaseAccepted", "False", 62, "PreconditionChecks", "");
    let server = ApiServer::holding(&cluster);
    for flags in [&[][..], &["--expect", "4.21.0"], &["--control-plane-only"]] {
        assert_ends(wait(&server, flags), 3, "The release was refused.");
    }
    assert_ends(wait(&server, &["--expect", NEW, "--timeout", "2s"]), 4, "Timed out before");
}

#[test]
fn it_says_when_a_complete_cluster_is_broken_and_can_be_told_to_insist_on_health() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(70);
    cluster.reach_workers(60).finish("worker-0", 65).finish("worker-1", 66).add_operator("vendor", "v1");
    let mut server = ApiServer::holding(cluster.set("ingress", "Available", "False", 67).degraded("vendor", "", 67));
    let kubeconfig = server.kubeconfig("admin", ADMIN_TOKEN);
    let finish = |flags: &[&str]| run([&["wait", "--kubeconfig", kubeconfig.to_str().unwrap()], flags].concat(), "");
    let lenient = finish(&["--expect", "v4.20.2"]);
    let last_line = "Complete: the cluster is at 4.20.2. But these are unhealthy: ingress.";
    assert_eq!((lenient.code, lenient.stdout.lines().last()), (0, Some(last_line)));

    let strict = finish(&["--healthy-for", "2s", "-o", "json"]);
    let ending: serde_json::Value = serde_json::from_str(&strict.stdout).unwrap();
    assert!(
        strict.code == 3 && ending["outcome"] == "unhealthy" && ending["report"]["unhealthy"][0] == "ingress",
        "{ending}"
    );

    let mut patient = wait(&server, &["--healthy-for", "8s"]);
    within(30, "it has seen the cluster", || patient.log().contains("idle"));
    server.apply(cluster.set("ingress", "Available", "True", 70));
    throughout(3, "health has to last", || patient.exit_status().is_none());
    assert_ends(patient, 0, "It has been healthy for 8s.");
}

#[test]
fn it_can_insist_on_a_start_and_on_every_pool() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(10);
    let mut server = ApiServer::holding(&cluster);
    assert_ends(wait(&server, &["--start-timeout", "2s"]), 4, "no upgrade began within 2s");
    let started = wait(&server, &["--start-timeout", "5m", "--fail-on-paused"]);
    within(30, "it has seen the cluster", || started.log().contains("idle"));
    server.apply(cluster.request(NEW));
    assert_ends(wait(&server, &["--start-timeout", "2s", "--expect", NEW]), 4, "no upgrade to 4.20.2 began");
    server.apply(cluster.pause("worker", true, 0).reach_workers(9));
    assert_ends(started, 3, "Not complete: paused pools");
}

#[test]
fn a_revoked_token_ends_it() {
    need!("etcd", "kube-apiserver", "kubectl");
    let server = ApiServer::holding(Cluster::now_at(10).reach_workers(9));
    let kubeconfig = server.kubeconfig("account", &server.account_token());
    let waiting = Process::spawn(binary().args(["wait", "--watch-timeout", "2s"]).env("KUBECONFIG", &kubeconfig));
    within(30, "it has seen the cluster", || waiting.log().contains("workers"));
    server.kubectl(&["delete", "serviceaccount", "-n", "upgrade-exporter", "openshift-upgrade-exporter"]);
    within(45, "the token is rejected", || waiting.log().contains("401"));
    assert_ends(waiting, 5, "log in again");
}

#[test]
fn with_keep_waiting_it_reports_a_stall_once_and_goes_on_to_the_end() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(120);
    let mut server = ApiServer::holding(cluster.stick_on_ingress());
    let mut patient = wait(&server, &["--keep-waiting"]);
    within(30, "the stall is reported", || patient.log().contains("Still waiting"));
    throughout(2, "it goes on", || patient.exit_status().is_none());
    assert!(patient.log().matches("ingress is still on").count() == 1, "{}", patient.log());
    cluster.update_through("network", 120).render("new", 120).finish_control_plane(120);
    server.apply(cluster.finish("worker-0", 120).finish("worker-1", 120));
    assert_ends(patient, 0, "Complete: the cluster is at 4.20.2");
}
