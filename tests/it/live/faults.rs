//! Faults that the real API server can produce.

use crate::support::api_server::{ADMIN_TOKEN, ApiServer, ESSENTIAL_KINDS, POOL_KIND};
use crate::support::cluster::Cluster;
use crate::support::exporter::run;
use crate::support::process::{command, succeed, throughout, within};
use serde_json::json;

/// So that a test need not wait out the real 45 and 15 seconds.
const SHORT_TIMEOUTS: [&str; 4] = ["--watch-timeout", "3s", "--request-timeout", "5s"];

#[test]
fn a_killed_server_is_noticed_and_so_is_what_was_deleted_meanwhile() {
    need!("etcd", "kube-apiserver", "etcdctl");
    let mut server = ApiServer::holding(Cluster::now_at(20).stick_on_ingress());
    let exporter = server.serve(ADMIN_TOKEN, &["--unknown-after", "8s"]);
    exporter.reaches("control_plane ok ingress");

    server.kill();
    within(15, "every source is down", || exporter.all_sources_are(0.0));
    assert_eq!([exporter.get("/healthz").0, exporter.get("/readyz").0], [200, 200]);
    assert_eq!(exporter.report().pools(), "master 0/3, worker 0/2");
    assert!(exporter.get("/").1.contains("Data is stale"));
    exporter.reaches("control_plane unknown ingress");

    succeed(command("etcdctl").args([
        "--endpoints",
        &server.control_plane().etcd_url,
        "del",
        "/registry/minions/worker-1",
    ]));
    server.start();
    within(35, "every source is back", || exporter.all_sources_are(1.0));
    let report = exporter.report();
    assert_eq!(
        (report.standing().as_str(), report.pools().as_str()),
        ("control_plane ok ingress", "master 0/3, worker 0/1")
    );
}

#[test]
fn a_quiet_server_is_never_taken_for_dead_and_a_silent_one_is() {
    need!("etcd", "kube-apiserver");
    let server = ApiServer::holding(Cluster::now_at(120).stick_on_ingress());
    let exporter = server.serve(ADMIN_TOKEN, &SHORT_TIMEOUTS);
    exporter.reaches("control_plane stalled ingress");
    throughout(12, "every source is up", || exporter.source_up("clusterversions") == Some(1.0));
    assert!(!exporter.process.log().contains("WARN"));

    let process = server.control_plane().api_server.as_ref().unwrap();
    process.signal("STOP");
    within(30, "every source is down", || exporter.all_sources_are(0.0));
    assert_eq!(exporter.report().verdict(), "stalled");
    process.signal("CONT");
    within(35, "every source is back", || exporter.all_sources_are(1.0));
}

#[test]
fn it_recovers_from_withdrawn_rbac_and_picks_up_a_rotated_token() {
    need!("etcd", "kube-apiserver", "kubectl");
    let server = ApiServer::holding(Cluster::now_at(20).stick_on_ingress());
    let exporter = server.serve(&server.account_token(), &SHORT_TIMEOUTS);
    exporter.reaches("control_plane ok ingress");

    // Open watches stay open, so each change shows when they are next renewed.
    server.kubectl(&["delete", "clusterrolebinding", "openshift-upgrade-exporter"]);
    within(45, "access is forbidden", || exporter.all_sources_are(0.0) && exporter.report().notes().contains("403"));
    server.kubectl(&["delete", "serviceaccount", "-n", "upgrade-exporter", "openshift-upgrade-exporter"]);
    within(45, "the token is rejected", || exporter.report().notes().contains("401"));
    server.kubeconfig("exporter", &server.account_token());
    within(60, "every source is back", || exporter.all_sources_are(1.0));
    let errors = exporter.metric("exporter_source_errors_total{resource=\"nodes\"}").unwrap();
    assert!((2.0..20.0).contains(&errors), "{errors}");
}

#[test]
fn missing_apis_and_permissions_are_explained_and_picked_up_later() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut server = ApiServer::plain();
    for (token, words) in [(ADMIN_TOKEN, ["404", "OpenShift"]), ("wrong", ["401", "oc login"])] {
        let kubeconfig = server.kubeconfig("first", token);
        for command in [&["serve", "--listen", "127.0.0.1:0"][..], &["status"], &["wait"]] {
            run([command, &["--kubeconfig", kubeconfig.to_str().unwrap()]].concat(), "").fails_with(1, &words);
        }
    }

    let mut cluster = Cluster::now_at(20);
    cluster.stick_on_ingress();
    server.define(&ESSENTIAL_KINDS, "Cluster");
    server.apply(cluster.clone().remove("MachineConfigPool").remove("machine-config"));
    let token = server.account_token();
    server.kubectl(&[
        "patch",
        "clusterrole",
        "openshift-upgrade-exporter",
        "--type=json",
        r#"-p=[{"op":"remove","path":"/rules/2"}]"#,
    ]);
    let exporter = server.serve(&token, &[]);
    exporter.reaches("control_plane ok ingress");
    assert_eq!([exporter.source_up("machineconfigpools"), exporter.source_up("nodes")], [None, Some(0.0)]);
    let notes = exporter.report().notes();
    assert!(
        notes.contains("no machineconfigpools API") && notes.contains("Cannot read nodes: access is forbidden"),
        "{notes}"
    );

    server.define(&[POOL_KIND], "Cluster");
    server.apply(&cluster);
    server.account_token();
    within(45, "pools and nodes appear", || {
        exporter.all_sources_are(1.0) && exporter.report().pools() == "master 0/3, worker 0/2"
    });
}

#[test]
fn a_malformed_object_is_skipped_counted_and_named_in_lists_and_watches() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(20);
    cluster.stick_on_ingress().add(
        "config.openshift.io/v1",
        "ClusterOperator",
        "listed",
        json!({}),
        json!({"conditions": "none"}),
    );
    let mut server = ApiServer::holding(&cluster);
    let exporter = server.serve(ADMIN_TOKEN, &[]);
    exporter.reaches("control_plane ok ingress");

    cluster.object("ClusterOperator", "etcd")["status"]["versions"] = json!(7);
    server.apply(cluster.set("console", "Novel", "Perhaps", 20));
    server.apply(cluster.update("ingress", 20));
    exporter.reaches("control_plane ok dns,network");
    assert_eq!(exporter.report().subjects("object_malformed"), ["clusteroperators/etcd", "clusteroperators/listed"]);
    assert_eq!(exporter.metric("exporter_malformed_objects{resource=\"clusteroperators\"}"), Some(2.0));

    server.apply(cluster.update("etcd", 20).remove("listed"));
    within(30, "both are forgotten", || exporter.report().subjects("object_malformed").is_empty());
    assert!(exporter.all_sources_are(1.0));
}

#[test]
fn stalled_workers_are_never_at_rest_when_the_pools_answer_404_or_403() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut cluster = Cluster::now_at(200);
    cluster.reach_workers(60).pick("worker-0", 60);
    let mut server = ApiServer::plain();
    server.define(&ESSENTIAL_KINDS, "Cluster");
    server.apply(cluster.clone().remove("MachineConfigPool"));
    assert_eq!(server.status(ADMIN_TOKEN).standing(), "null unknown");
    let exporter = server.serve(ADMIN_TOKEN, &[]);
    within(30, "the 404 is explained", || exporter.report().notes().contains("404"));
    assert_eq!(
        [exporter.source_up("machineconfigpools"), exporter.metric("verdict{verdict=\"unknown\"}")],
        [Some(0.0), Some(1.0)]
    );
    assert_eq!([exporter.metric("phase{phase=\"idle\"}"), exporter.metric("progress_ratio")], [None, None]);

    server.define(&[POOL_KIND], "Cluster");
    server.apply(&cluster);
    exporter.reaches("workers stalled");

    let token = server.account_token();
    let no_pools = r#"-p=[{"op":"remove","path":"/rules/1"}]"#;
    server.kubectl(&["patch", "clusterrole", "openshift-upgrade-exporter", "--type=json", no_pools]);
    within(15, "one look is unknown", || server.status(&token).standing() == "null unknown");
}
