//! How far a saved state and the system clock are trusted.

use super::state::{FLAG, NAME, create, saved};
use crate::deploy::STATES;
use crate::support::api_server::{ADMIN_TOKEN, ApiServer};
use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::{Exporter, binary, run};
use crate::support::items;
use crate::support::process::{command, succeed, throughout, within};
use k8s_openapi::ByteString;
use serde_json::json;
use std::path::Path;

/// An exporter whose system clock is off by what `file` says, such as `-1h`. Its steady clock is left alone.
fn serve_by_clock(server: &ApiServer, file: &Path, flags: &[&str]) -> Exporter {
    let library = succeed(command("faketime").args(["-m", "now", "printenv", "LD_PRELOAD"]));
    let mut serve = binary();
    serve.env("LD_PRELOAD", library.trim()).env("FAKETIME_TIMESTAMP_FILE", file);
    serve.env("FAKETIME_NO_CACHE", "1").env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    serve.args(["serve", "--listen", "127.0.0.1:0", "--kubeconfig"]).arg(server.kubeconfig("exporter", ADMIN_TOKEN));
    Exporter::spawn(serve.args(flags))
}

/// In one step, since the file is read at every look at the clock.
fn set_clock(file: &Path, offset: &str) {
    std::fs::write(file.with_extension("new"), offset).unwrap();
    std::fs::rename(file.with_extension("new"), file).unwrap();
}

fn restore(server: &ApiServer, state: &str) {
    let contents = json!({"binaryData": {"state.json.gz": ByteString(state.as_bytes().to_vec())}});
    server.request("PATCH", &format!("{STATES}/{NAME}"), &contents);
}

/// Leaves the state of an exporter that was removed an hour ago.
fn leave_old_state(server: &ApiServer, flags: &[&str]) {
    let clock = server.folder.path().join("clock");
    set_clock(&clock, "-1h");
    let _exporter = serve_by_clock(server, &clock, &[&[FLAG], flags].concat());
    within(30, "it saves", || !saved(server).is_empty());
}

#[test]
fn the_limits_of_an_exporter_hold_only_while_it_runs() {
    need!("etcd", "kube-apiserver", "faketime");
    let server = ApiServer::holding(Cluster::now_at(370).stick_on_ingress());
    create(&server, NAME, None);
    let kubeconfig = server.kubeconfig("look", ADMIN_TOKEN);
    let look = |arguments: &[&str]| run([arguments, &["--kubeconfig", kubeconfig.to_str().unwrap()]].concat(), "");

    leave_old_state(&server, &["--stall-after", "10h"]);
    let report = server.status(ADMIN_TOKEN);
    assert_eq!((report.verdict(), &report.0["limitsFromExporter"]), ("stalled", &json!(false)));
    assert_eq!(look(&["wait", "--timeout", "30s"]).code, 3);

    let _exporter = server.serve(ADMIN_TOKEN, &[FLAG, "--stall-after", "10h"]);
    within(30, "the exporter's limits hold", || server.status(ADMIN_TOKEN).verdict() == "slow");
    assert_eq!(server.status(ADMIN_TOKEN).0["limitsFromExporter"], true);
    let text = look(&["status"]).stdout;
    assert!(text.contains("10h00m") && text.contains("exporter"), "{text}");
}

#[test]
fn an_old_state_does_not_date_a_request_that_the_cluster_does_not() {
    need!("etcd", "kube-apiserver", "faketime");
    let mut cluster = Cluster::now_at(0);
    let mut server = ApiServer::holding(&cluster);
    let stateless = {
        server.apply(cluster.clone().request(NEW));
        server.status(ADMIN_TOKEN)
    };
    server.apply(&cluster);
    create(&server, NAME, None);
    leave_old_state(&server, &[]);
    server.apply(cluster.request(NEW));
    let report = server.status(ADMIN_TOKEN);
    assert_eq!(
        (report.standing(), &report.0["lastProgressAt"]),
        (stateless.standing(), &stateless.0["lastProgressAt"])
    );
    assert_eq!(report.standing(), "requested unknown");
}

#[test]
fn a_clock_that_is_corrected_makes_no_stall_and_damages_no_state() {
    need!("etcd", "kube-apiserver", "faketime");
    let mut cluster = Cluster::now_at(1);
    let mut server = ApiServer::holding(cluster.begin(NEW, 0));
    create(&server, NAME, None);
    let clock = server.folder.path().join("clock");
    set_clock(&clock, "-1h");
    let exporter = serve_by_clock(&server, &clock, &[FLAG]);
    within(30, "it saves", || saved(&server).contains(NEW));
    set_clock(&clock, "+0");
    within(30, "it sees the step", || exporter.report().0["at"].as_str() >= Some(&cluster.time(1)));
    throughout(3, "there is no stall", || exporter.report().verdict() != "stalled");
    server.apply(cluster.update("etcd", 1));
    exporter.reaches("control_plane ok kube-apiserver");

    set_clock(&clock, "+20m");
    within(60, "a state from the future is saved", || saved(&server).matches("clock stepped").count() == 2);
    drop(exporter);
    let exporter = server.serve(ADMIN_TOKEN, &[FLAG]);
    exporter.reaches("control_plane ok kube-apiserver");
    within(30, "it goes on from that state", || exporter.process.log().contains("found the state"));
    let report = exporter.report().0;
    assert!(report["lastProgressAt"].as_str() <= report["at"].as_str(), "{report}");
    assert_eq!(exporter.metric(r#"exporter_state_errors_total{reason="damaged"}"#), Some(0.0));
}

#[test]
fn a_stall_survives_a_replica_that_missed_it_and_a_restored_backup() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(120);
    let mut server = ApiServer::holding(&cluster);
    create(&server, NAME, None);
    let sleeper = server.serve(ADMIN_TOKEN, &[FLAG]);
    within(30, "it saves", || !saved(&server).is_empty());
    let backup = saved(&server);
    sleeper.process.signal("STOP");

    server.apply(cluster.stick_on_ingress());
    server.request("PATCH", &format!("{STATES}/{NAME}"), &json!({"binaryData": null}));
    let witness = server.serve(ADMIN_TOKEN, &[FLAG]);
    witness.reaches("control_plane stalled ingress");
    server.apply(cluster.update_through("network", 120).render("new", 120).finish_control_plane(120));
    server.apply(cluster.finish("worker-0", 120).finish("worker-1", 120));
    witness.reaches("idle ok");
    let has_the_stall = || saved(&server).contains("ingress is still on") && saved(&server).contains("finished");
    within(30, "the whole upgrade is saved", has_the_stall);
    drop(witness);

    sleeper.process.signal("CONT");
    let stalls = || sleeper.report().0["lastUpgrade"]["stalls"].as_array().map_or(0, Vec::len);
    within(60, "the other replica learns of the stall", || stalls() == 1);
    assert!(has_the_stall());

    restore(&server, &backup);
    within(60, "the backup is brought up to date", has_the_stall);
    assert_eq!(items(&server.status(ADMIN_TOKEN).0["lastUpgrade"]["stalls"]).len(), 1);
}

#[test]
fn an_exporter_that_restarts_while_the_api_is_down_shows_the_last_known_stall_as_old() {
    need!("etcd", "kube-apiserver");
    let mut server = ApiServer::holding(Cluster::now_at(120).stick_on_ingress());
    let folder = server.folder.path().join("recordings");
    let flags = ["--record-dir", folder.to_str().unwrap()];
    let mut exporter = server.serve(ADMIN_TOKEN, &flags);
    exporter.reaches("control_plane stalled ingress");
    within(30, "it saves", || run(["history", flags[1], NEW], "").stdout.contains("waiting on ingress"));
    exporter.process.signal("TERM");
    assert_eq!(exporter.process.exit_code(), Some(0));
    server.kill();

    let exporter = server.serve(ADMIN_TOKEN, &flags);
    within(30, "the last known stall", || exporter.report().0["lastKnown"]["verdict"] == "stalled");
    assert_eq!(exporter.report().verdict(), "unknown");
    let page = exporter.get("/").1;
    assert!(page.contains("Last known, from the saved state") && page.contains("ingress is still on"), "{page}");
}
