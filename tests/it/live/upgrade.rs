//! The main job, end to end.

use crate::support::api_server::{ADMIN_TOKEN, ApiServer};
use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::{BINARY, Exporter, Report, run};
use crate::support::process::{command, succeed, within};
use crate::support::prometheus::Prometheus;
use serde_json::json;

#[test]
fn a_whole_upgrade_shows_in_the_scrape_in_prometheus_and_in_its_recording() {
    need!("etcd", "kube-apiserver", "prometheus", "promtool");
    let mut cluster = Cluster::now_at(1);
    let mut server = ApiServer::holding(cluster.add_operator("aro", "v1"));
    let recording = server.folder.path().join("upgrade.jsonl");
    let mut exporter = server.serve(ADMIN_TOKEN, &["--record", recording.to_str().unwrap(), "--log-format", "json"]);
    let prometheus = Prometheus::scraping(&[(exporter.address(), json!({}))], "1s", None);

    let mut seen = Vec::new();
    let mut step = |cluster: &Cluster, standing: &str, progress: f64| {
        server.apply(cluster);
        exporter.reaches(standing);
        within(30, &format!("progress is {progress}"), || {
            exporter.metric("progress_ratio").is_some_and(|ratio| (ratio - progress).abs() < 0.01)
        });
        let phase = standing.split(' ').next().unwrap();
        assert_eq!(exporter.metric(&format!("phase{{phase=\"{phase}\"}}")), Some(1.0));
        let query = "max by (phase) (openshift_upgrade_phase == 1) * on () group_left round(100 * openshift_upgrade_progress_ratio)";
        let expected = format!("{phase}={}", (exporter.report().progress() * 100.0).round());
        within(60, &expected, || prometheus.query(query, None) == [expected.clone()]);

        let scrape = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&scrape, exporter.get("/metrics").1).unwrap();
        succeed(command("promtool").args(["check", "metrics"]).stdin(scrape.reopen().unwrap()));
        seen.push(standing.to_owned());
    };
    step(&cluster, "idle ok", 1.0);
    step(cluster.request(NEW), "requested ok", 0.0);
    step(cluster.version_says("ReleaseAccepted", "False", 0, "RetrievePayload", "no route"), "requested refused", 0.0);
    step(
        cluster.version_says("ReleaseAccepted", "True", 0, "", "").begin(NEW, 0),
        "control_plane ok etcd,kube-apiserver",
        0.0,
    );
    step(cluster.update_through("service-ca", 1), "control_plane ok dns,network", 0.48);
    cluster.update_through("network", 1).set("machine-config", "Progressing", "True", 1).render("new", 1);
    step(cluster.finish("master-0", 1).set("etcd", "Degraded", "True", 1), "control_plane ok machine-config", 0.78);
    step(cluster.finish_control_plane(1), "workers ok", 0.86);
    assert_eq!(exporter.metric("operator_info{operator=\"aro\",version=\"v1\"}"), Some(1.0));
    step(cluster.finish("worker-0", 1).finish("worker-1", 1).remove("aro"), "idle ok", 1.0);
    within(30, "a deleted operator loses its series", || !exporter.get("/metrics").1.contains("aro"));

    let live = server.status(ADMIN_TOKEN);
    assert_eq!((live.standing().as_str(), live.pools().as_str()), ("idle ok", "master 3/3, worker 2/2"));

    exporter.process.signal("TERM");
    assert_eq!(exporter.process.exit_code(), Some(0));
    let log: Vec<serde_json::Value> =
        exporter.process.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(log.iter().filter(|line| line["verdict"] == "refused").count(), 1);

    let replayed = run(["replay", recording.to_str().unwrap(), "-o", "json", "--every", "20ms"], "").stdout;
    let mut replayed = replayed.lines().map(|line| Report(serde_json::from_str(line).unwrap()).standing());
    assert!(seen.iter().all(|standing| replayed.any(|each| each == *standing)), "the replay skips one of {seen:?}");
}

#[test]
fn a_long_drain_names_its_budget_once_pods_may_be_read_and_leaks_nothing() {
    need!("etcd", "kube-apiserver", "kubectl");
    let mut cluster = Cluster::now_at(70);
    cluster.reach_workers(60).pick("worker-0", 61).add_pod("db", "worker-0");
    cluster.add_budget("db", "db", 0);
    let mut server = ApiServer::holding(&cluster);
    let token = server.account_token();
    let deploy = crate::deploy::copy_with(&["no-drain-diagnosis"]);
    server.kubectl(&["apply", "-k", deploy.path().join("remote").to_str().unwrap()]);
    let recording = server.folder.path().join("drain.jsonl");
    let exporter = server.serve(&token, &["--record", recording.to_str().unwrap(), "--log-level", "trace"]);
    within(30, "the report says what the permission would add", || {
        exporter.report().notes().contains("may not list pods")
    });
    assert!(exporter.all_sources_are(1.0));

    server.kubectl(&["apply", "-k", "deploy/remote"]);
    within(60, "the budget is proven", || exporter.report().cause() == "drain_blocked shop/db budget_at_zero");
    assert_eq!(server.status(&token).subjects("drain_blocked"), ["shop/db"]);
    let replayed = run(["replay", recording.to_str().unwrap()], "").stdout;
    assert!(replayed.contains("PDB shop/db refuses"), "{replayed}");

    let served = ["/", "/metrics", "/api/v1/status"].map(|path| exporter.get(path).1).concat();
    let everything = served + &exporter.process.log() + &std::fs::read_to_string(&recording).unwrap();
    assert!(!everything.contains("hunter2") && !everything.contains(&token));

    server.apply(cluster.finish("worker-0", 70));
    within(30, "the finding ends with the drain", || exporter.report().subjects("drain_blocked").is_empty());
    within(30, "its queries end too", || std::fs::read_to_string(&recording).unwrap().matches("DROPPED").count() >= 2);
}

#[test]
fn a_recording_ignores_heartbeats_survives_kill_and_stops_alone_on_a_full_disk() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(20);
    let mut server = ApiServer::holding(cluster.stick_on_ingress());
    let path = server.folder.path().join("recording.jsonl");
    let flags = ["--record", path.to_str().unwrap()];
    let exporter = server.serve(ADMIN_TOKEN, &flags);
    exporter.reaches("control_plane ok ingress");
    cluster.condition("Node", "worker-0", "Ready", "True", 0)["lastHeartbeatTime"] = cluster.time(20).into();
    server.apply(&cluster);
    within(30, "the heartbeat arrives", || {
        exporter.metric("exporter_source_events_total{resource=\"nodes\"}") >= Some(1.0)
    });
    drop(exporter);
    let recorded = std::fs::read_to_string(&path).unwrap();
    assert!(!recorded.contains("MODIFIED"));

    std::fs::write(&path, &recorded[..recorded.len() - 9]).unwrap();
    server.apply(cluster.update("ingress", 20));
    server.serve(ADMIN_TOKEN, &flags).reaches("control_plane ok dns,network");
    let replayed = run(["replay", flags[1], "-o", "json"], "");
    assert!(
        replayed.code == 0 && replayed.stderr.contains("torn") && replayed.stdout.contains(r#"["dns","network"]"#),
        "{replayed:?}"
    );

    // A limit on file size fails writes as a full disk does. It leaves room for the log, which is a file too.
    let kubeconfig = server.kubeconfig("admin", ADMIN_TOKEN);
    let limited = [
        "-c",
        r#"ulimit -f 16 && exec "$0" serve --listen 127.0.0.1:0 "$@""#,
        BINARY,
        "--kubeconfig",
        kubeconfig.to_str().unwrap(),
    ];
    let exporter = Exporter::spawn(std::process::Command::new("sh").env_clear().args(limited).args(flags));
    exporter.reaches("control_plane ok dns,network");
    assert_eq!(exporter.metric("exporter_recording_up"), Some(0.0));
    assert!(exporter.process.log().contains("the recording has stopped"));
}

#[test]
fn a_live_look_judges_as_the_same_objects_do_from_a_file() {
    need!("etcd", "kube-apiserver");
    let mut layered = Cluster::now_at(200);
    layered.reach_workers(60).condition("MachineConfigPool", "worker", "Updating", "False", 70);
    let mut unanswered = Cluster::now_at(200);
    unanswered.request(NEW);
    for (cluster, standing) in [(layered, "workers stalled"), (unanswered, "requested unknown")] {
        let (live, from_file) = (ApiServer::holding(&cluster).status(ADMIN_TOKEN), cluster.status(200));
        assert_eq!([live.standing(), from_file.standing()], [standing; 2]);
        for field in ["lastProgressAt", "progress", "chain", "notes"] {
            assert_eq!(live.0[field], from_file.0[field], "{field}");
        }
    }
}
