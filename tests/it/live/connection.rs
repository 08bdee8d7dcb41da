//! Kubeconfigs, proxies and plugins that `oc` accepts, and servers that fail without a word.

use crate::support::api_server::{ADMIN_TOKEN, ApiServer, write_contexts};
use crate::support::cluster::Cluster;
use crate::support::exporter::{Exporter, binary, run};
use crate::support::process::{succeed, throughout, within};
use serde_json::json;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A SOCKS5 proxy that leads only to `port` on loopback. Gives its URL, and counts its connections.
fn socks_proxy(port: u16, uses: Arc<AtomicUsize>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("socks5://{}", listener.local_addr().unwrap());
    let relay = move |mut client: TcpStream| -> io::Result<u64> {
        // The greeting and the request each come in one piece.
        for answer in [&[5, 0][..], &[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]] {
            assert!(client.read(&mut [0; 300])? > 0);
            client.write_all(answer)?;
        }
        let mut server = TcpStream::connect(("127.0.0.1", port))?;
        let (mut from_client, mut to_server) = (client.try_clone()?, server.try_clone()?);
        std::thread::spawn(move || io::copy(&mut from_client, &mut to_server));
        io::copy(&mut server, &mut client)
    };
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            uses.fetch_add(1, Ordering::Relaxed);
            std::thread::spawn(move || relay(client));
        }
    });
    url
}

#[test]
fn a_socks_proxy_and_a_missing_file_work_and_someone_logged_out_is_told_to_log_in() {
    need!("etcd", "kube-apiserver");
    let server = ApiServer::holding(&Cluster::now_at(0));
    let (uses, mut proxied, folder) = (Arc::new(AtomicUsize::new(0)), server.address(), server.folder.path());
    proxied["proxy-url"] = socks_proxy(server.port, Arc::clone(&uses)).into();
    let kubeconfig = write_contexts(&folder.join("socks"), &[("socks".into(), proxied, json!({"token": ADMIN_TOKEN}))]);
    let report = succeed(binary().arg("status").env("KUBECONFIG", format!("{}/absent:{kubeconfig}", folder.display())));
    assert!(report.contains("OK: the cluster is at rest") && uses.load(Ordering::Relaxed) > 0, "{report}");

    let logged_out = write_contexts(&folder.join("out"), &[("out".into(), server.address(), json!({}))]);
    for command in ["status", "wait"] {
        let outcome = run([command, "--kubeconfig", &logged_out], "");
        outcome.fails_with(1, &["no credentials", "oc login"]);
        assert!(!outcome.stderr.contains("grant"));
    }
}

#[test]
fn a_credential_plugin_neither_holds_up_the_probes_nor_runs_at_every_retry() {
    need!("etcd", "kube-apiserver");
    let mut server = ApiServer::holding(&Cluster::now_at(0));
    let [runs, gate] = ["runs", "gate"].map(|name| server.folder.path().join(name));
    let credential = json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": ADMIN_TOKEN}});
    let script = format!(
        "echo >> {}; until [ -e {} ]; do /bin/sleep 0.1; done; echo '{credential}'",
        runs.display(),
        gate.display()
    );
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "/bin/sh", "args": ["-c", script], "interactiveMode": "Never"});
    let kubeconfig =
        write_contexts(&server.folder.path().join("exec"), &[("exec".into(), server.address(), json!({"exec": exec}))]);
    let exporter = Exporter::start(["serve", "--kubeconfig", &kubeconfig]);
    within(30, "the plugin runs", || runs.exists());
    assert_eq!([exporter.get("/healthz").0, exporter.get("/readyz").0], [200, 503]);
    std::fs::write(gate, "").unwrap();
    exporter.reaches("idle ok");

    let count = || runs.metadata().unwrap().len();
    let at_start = count();
    server.kill();
    within(30, "several retries", || exporter.metric("exporter_source_errors_total{resource=\"nodes\"}") >= Some(3.0));
    assert_eq!(count(), at_start);
}

#[test]
fn a_frozen_etcd_under_a_live_api_server_shows_within_ninety_seconds() {
    need!("etcd", "kube-apiserver");
    let server = ApiServer::holding(&Cluster::now_at(0));
    let exporter = server.serve(ADMIN_TOKEN, &[]);
    exporter.reaches("idle ok");
    server.control_plane().etcd.signal("STOP");
    within(90, "every source is down", || exporter.all_sources_are(0.0));
    throughout(3, "they stay down", || exporter.all_sources_are(0.0));
    server.control_plane().etcd.signal("CONT");
    within(60, "every source is back", || exporter.all_sources_are(1.0));
}
