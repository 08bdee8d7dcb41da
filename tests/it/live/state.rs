//! The saved state: restarts of a default install, and every way in which its ConfigMap can fail.

use crate::deploy::{STATES, apply, first, server_with_monitoring};
use crate::postmortem::assert_in_order;
use crate::support::alertmanager::Alertmanager;
use crate::support::api_server::{ADMIN_TOKEN, ApiServer};
use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::{Exporter, binary, run};
use crate::support::process::{free_port, throughout, within};
use crate::support::prometheus::Prometheus;
use crate::support::{http, items, repository, text};
use k8s_openapi::ByteString;
use serde_json::{Value, json};
use std::io::Read;

pub const NAME: &str = "openshift-upgrade-exporter-state";
pub const FLAG: &str = "--state-configmap=upgrade-exporter/openshift-upgrade-exporter-state";

fn stored(server: &ApiServer, name: &str) -> Value {
    server.request("GET", &format!("{STATES}/{name}"), &Value::Null)["binaryData"]["state.json.gz"].take()
}

/// Empty until something is saved.
pub fn saved(server: &ApiServer) -> String {
    let (mut json, packed) = (String::new(), serde_json::from_value::<ByteString>(stored(server, NAME)));
    packed.into_iter().for_each(|packed| _ = flate2::read::GzDecoder::new(&packed.0[..]).read_to_string(&mut json));
    json
}

pub fn create(server: &ApiServer, name: &str, contents: Option<&[u8]>) {
    server.add_namespace("upgrade-exporter");
    let data = contents.map(|bytes| json!({"state.json.gz": ByteString(bytes.to_vec())}));
    server.request("POST", STATES, &json!({"metadata": {"name": name}, "binaryData": data}));
}

fn errors(exporter: &Exporter, reason: &str) -> f64 {
    exporter.metric(&format!("exporter_state_errors_total{{reason=\"{reason}\"}}")).unwrap_or_default()
}

#[test]
fn a_default_install_that_is_killed_twice_in_a_stall_pages_once_and_keeps_the_whole_post_mortem() {
    need!("etcd", "kube-apiserver", "kubectl", "prometheus", "alertmanager");
    let mut cluster = Cluster::now_at(120);
    let mut server = server_with_monitoring(cluster.stick_on_ingress());
    let objects = apply(&server, &repository("deploy"));
    let token = server.kubectl(&["create", "token", "-n", "upgrade-exporter", "openshift-upgrade-exporter"]);
    let (address, kubeconfig) = (format!("127.0.0.1:{}", free_port()), server.kubeconfig("pod", token.trim()));
    // The manifests' own test covers TLS.
    let shipped = items(&first(&objects, "Deployment")["spec"]["template"]["spec"]["containers"][0]["args"]).iter();
    let arguments: Vec<_> =
        shipped.map(|each| text(each).replace(":10187", &address)).filter(|each| !each.contains("--tls")).collect();
    let serve = || {
        let exporter = Exporter::spawn(binary().args(&arguments).env("KUBECONFIG", &kubeconfig));
        within(30, "it sees", || exporter.all_sources_are(1.0));
        exporter
    };

    let (alertmanager, mut exporter) = (Alertmanager::start(), serve());
    let _prometheus =
        Prometheus::scraping(&[(&address, json!({"cluster": "east"}))], "1s", Some(&alertmanager.address));
    let page = "Stalled, critical";
    within(90, "the page", || alertmanager.sent() == [page]);
    // With no memory, these blips would look like progress.
    server.apply(cluster.update("cloud-credential", 110).update("monitoring", 119));
    within(30, "the stall is saved", || saved(&server).contains("stalled"));
    let before = exporter.report().0;
    for kills in 1..=2 {
        drop(exporter);
        apply(&server, &repository("deploy"));
        exporter = serve();
        let after = exporter.report().0;
        for field in ["verdict", "lastProgressAt", "progress", "chain"] {
            assert_eq!(after[field], before[field], "{field}");
        }
        within(30, "the gap is saved", || saved(&server).matches("was not running").count() == kills);
    }
    throughout(5, "there is no second page", || alertmanager.sent() == [page]);
    assert_eq!(server.status(token.trim()).standing(), "control_plane stalled ingress");
    let kubeconfig_flag = ["--kubeconfig", kubeconfig.to_str().unwrap()];
    assert_eq!(run([&["wait", "--timeout", "30s"], &kubeconfig_flag[..]].concat(), "").code, 3);
    assert_eq!(server.status(&token_without_state(&server)).verdict(), "ok", "the blips do mislead");

    cluster.update_through("network", 120).set("machine-config", "Progressing", "True", 120).render("new", 120);
    server.apply(&cluster);
    exporter.reaches("control_plane ok machine-config");
    server.apply(cluster.finish_control_plane(121).finish("worker-0", 121).finish("worker-1", 121));
    exporter.reaches("idle ok");
    exporter.process.signal("TERM");
    assert_eq!(exporter.process.exit_code(), Some(0));

    let markdown = run([&["status", "-o", "markdown"], &kubeconfig_flag[..]].concat(), "").stdout;
    let gap = "the exporter was not running";
    let parts = ["Post-mortem", "FINISHED", "1 stall cost 1h5", "waiting on ingress", "ingress is still on", gap, gap];
    assert_in_order(&markdown, &[&parts[..], &["Stages", "It was stalled", "The upgrade finished"]].concat());
    assert_eq!(items(&serve().report().0["lastUpgrade"]["stalls"]).len(), 1);
}

/// Of an account that may read the cluster, and not the state.
fn token_without_state(server: &ApiServer) -> String {
    server.kubectl(&["create", "serviceaccount", "-n", "upgrade-exporter", "reader"]);
    let (role, subject) = ("--clusterrole=openshift-upgrade-exporter", "--serviceaccount=upgrade-exporter:reader");
    server.kubectl(&["create", "clusterrolebinding", "reader", role, subject]);
    server.kubectl(&["create", "token", "-n", "upgrade-exporter", "reader"]).trim().to_owned()
}

#[test]
fn each_fault_of_the_config_map_is_loud_and_stops_nothing_and_only_useless_state_is_replaced() {
    need!("etcd", "kube-apiserver", "kubectl");
    let server = ApiServer::holding(Cluster::now_at(20).stick_on_ingress());
    let reader = server.account_token();
    let foreign = std::fs::read(repository("tests/state/format-1.json")).unwrap();
    let bomb = crate::support::packing::gzip(&vec![b' '; 9 << 20]);
    let cases: [(&str, Option<&[u8]>, &str, bool); 6] = [
        ("missing", None, "create it empty", false),
        ("forbidden", None, "grant get and patch", false),
        ("foreign", Some(&foreign), "another cluster", false),
        ("newer", Some(br#"{"format": 2, "memory": 7}"#), "newer release", false),
        ("damaged", Some(&foreign[..1000]), "it is damaged", true),
        ("oversized", Some(&bomb), "larger than", true),
    ];
    for (reason, contents, words, is_replaced) in cases {
        let before = contents.map(|_| {
            create(&server, reason, contents);
            stored(&server, reason)
        });
        let token = if reason == "forbidden" { &reader } else { ADMIN_TOKEN };
        let exporter = server.serve(token, &["--state-configmap", &format!("upgrade-exporter/{reason}")]);
        exporter.reaches("control_plane ok ingress");
        within(30, reason, || errors(&exporter, reason) > 0.0);
        within(30, "the metric", || exporter.metric("exporter_recording_up") == Some(f64::from(is_replaced)));
        assert!(exporter.process.log().contains(words), "{}", exporter.process.log());
        assert!(before.is_none_or(|before| (stored(&server, reason) != before) == is_replaced), "{reason}");
    }
}

#[test]
fn it_saves_again_once_it_can_and_two_replicas_share_one_state_that_status_takes_its_limits_from() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(20);
    let mut server = ApiServer::holding(cluster.stick_on_ingress());
    let replicas = [(); 2].map(|()| server.serve(ADMIN_TOKEN, &[FLAG, "--stall-after", "5m"]));
    let all_are = |up| replicas.iter().all(|replica| replica.metric("exporter_recording_up") == Some(up));
    within(30, "both miss it", || all_are(0.0));
    create(&server, NAME, None);
    within(60, "both save", || all_are(1.0));
    assert_eq!(server.status(ADMIN_TOKEN).standing(), "control_plane stalled ingress");

    server.apply(cluster.update("ingress", 20));
    within(30, "the progress is saved", || saved(&server).contains(r#"{"Operator":"ingress"},"step":"Finished""#));
    server.request("PATCH", &format!("{STATES}/{NAME}"), &json!({"binaryData": null}));
    within(60, "an emptied ConfigMap is filled again", || saved(&server).contains(NEW));
}

#[test]
fn in_a_pod_it_never_writes_to_the_cluster_that_it_only_watches() {
    need!("etcd", "kube-apiserver");
    let server = ApiServer::holding(Cluster::now_at(20).stick_on_ingress());
    create(&server, NAME, None);
    let mut pod = binary();
    pod.args(["serve", "--listen", "127.0.0.1:0", FLAG, "--kubeconfig"]).arg(server.kubeconfig("hub", ADMIN_TOKEN));
    // With no port, the pod's own cluster cannot be found.
    let exporter = Exporter::spawn(pod.env("KUBERNETES_SERVICE_HOST", "127.0.0.1"));
    exporter.reaches("control_plane ok ingress");
    within(30, "it keeps trying", || errors(&exporter, "unavailable") > 2.0);
    assert!(stored(&server, NAME).is_null() && exporter.process.log().contains("the pod's service account"));
}

/// The real server gives a conflict only if two writes meet within milliseconds.
#[test]
fn a_write_conflict_is_counted_and_tried_again() {
    let (cluster, writes) = (Cluster::now_at(20).cluster_version().clone(), std::sync::atomic::AtomicUsize::new(0));
    let url =
        http::serve(move |target, body, stream| match (body.contains("binaryData"), target.contains("configmaps")) {
            (true, _) if writes.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == 0 => {
                http::respond(stream, 409, "", "{}")
            }
            (_, true) => http::respond(stream, 200, "", r#"{"metadata": {"resourceVersion": "1"}}"#),
            _ if target.contains("clusterversions") && !target.contains("watch") => {
                http::respond(
                    stream,
                    200,
                    "",
                    &json!({"metadata": {"resourceVersion": "1"}, "items": [cluster]}).to_string(),
                );
            }
            _ => http::respond(stream, 503, "", "{}"),
        });
    let folder = tempfile::tempdir().unwrap();
    let kubeconfig = crate::support::api_server::write_kubeconfig(
        &folder.path().join("kubeconfig"),
        &json!({"server": url}),
        "token",
    );
    let exporter = Exporter::start(["serve", FLAG, "--kubeconfig", kubeconfig.to_str().unwrap()]);
    within(30, "the conflict", || errors(&exporter, "conflict") == 1.0);
    within(30, "the second try", || exporter.process.log().contains("again"));
    assert!(exporter.process.log().contains("another writer") && exporter.metric("exporter_recording_up") == Some(1.0));
}
