//! `--record-dir`: restarts, limits, and volumes that fail.

use crate::postmortem::{assert_in_order, told};
use crate::support::api_server::{ADMIN_TOKEN, ApiServer};
use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::{BINARY, Exporter, run};
use crate::support::items;
use crate::support::process::within;
use std::io::Write;
use std::path::{Path, PathBuf};

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    paths.sort();
    paths
}

fn append(file: &Path, text: &str) {
    std::fs::File::options().append(true).open(file).unwrap().write_all(text.as_bytes()).unwrap();
}

fn stop(mut exporter: Exporter) {
    exporter.process.signal("TERM");
    assert_eq!(exporter.process.exit_code(), Some(0));
}

#[test]
fn two_restarts_in_one_upgrade_leave_one_whole_post_mortem_under_the_limits_that_it_ran_with() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(0);
    let mut server = ApiServer::holding(cluster.begin(NEW, 0));
    let folder = server.folder.path().join("recordings");
    let path = folder.to_str().unwrap();
    let flags = ["--record-dir", path, "--cluster-name", "east", "--stall-after", "operator/ingress=3s"];
    let exporter = server.serve(ADMIN_TOKEN, &flags);
    exporter.reaches("control_plane ok etcd,kube-apiserver");
    // The cluster dates this progress too early, so only a memory of having watched it gives the right clock.
    server.apply(cluster.update_through("service-ca", 0).reports("ingress", "4.19.14").set(
        "ingress",
        "Progressing",
        "True",
        0,
    ));
    exporter.reaches("control_plane stalled ingress");
    let before = exporter.report();
    stop(exporter);
    append(&files(&folder)[0], "{\"time\":\"20");

    let exporter = server.serve(ADMIN_TOKEN, &flags);
    within(30, "it sees again", || exporter.all_sources_are(1.0));
    let after = exporter.report();
    assert_eq!((after.standing(), &after.0["lastProgressAt"]), (before.standing(), &before.0["lastProgressAt"]));
    assert!(items(&before.0["timeline"]).iter().all(|event| items(&after.0["timeline"]).contains(event)), "{after:?}");
    let second = run(
        [
            "serve",
            "--listen",
            "127.0.0.1:0",
            "--record-dir",
            path,
            "--kubeconfig",
            server.kubeconfig("second", ADMIN_TOKEN).to_str().unwrap(),
        ],
        "",
    );
    second.fails_with(1, &["another exporter is recording there"]);

    server.apply(cluster.update_through("network", 0).set("machine-config", "Progressing", "True", 0).render("new", 0));
    exporter.reaches("control_plane ok machine-config");
    stop(exporter);
    server.apply(cluster.finish_control_plane(0));
    let exporter = server.serve(ADMIN_TOKEN, &flags);
    exporter.reaches("workers ok");
    server.apply(cluster.finish("worker-0", 0).finish("worker-1", 0));
    exporter.reaches("idle ok");

    // A copy in the folder changes nothing.
    std::fs::copy(&files(&folder)[0], folder.join("upgrade-4.19-to-4.20.jsonl")).unwrap();
    let story = told(&[path], "");
    assert!(told(&[path, "--stall-after", "operator/ingress=1h"], "").contains("Stalls none seen"));
    let gap = "the exporter was not running";
    assert_in_order(
        &story,
        &["FINISHED", "1 stall cost", "Cluster east", "waiting on ingress Cause ingress", gap, gap, "Stages"],
    );
    assert_eq!(story.matches("Timeline").count(), 1, "{story}");
    let last = exporter.report().0["lastUpgrade"].take();
    assert_eq!([&last["stalls"], &last["gaps"]].map(|each| items(each).len()), [1, 2]);
    stop(exporter);

    // The last file tells it all, if the size limit has taken the others.
    assert_in_order(&told(&[files(&folder)[2].to_str().unwrap()], ""), &["FINISHED", "1 stall cost", gap, gap]);

    // The day after, in yet another pod.
    let exporter = server.serve(ADMIN_TOKEN, &flags);
    within(30, "it sees again", || exporter.all_sources_are(1.0));
    assert_eq!(exporter.report().0["lastUpgrade"], last);
    let parts = [
        "<strong>east</strong>",
        "4.20.2 finished",
        "1 stall cost",
        "Progress went from 0%",
        "No data",
        "It was stalled, waiting on ingress",
    ];
    assert_in_order(&exporter.get("/").1, &parts);
    assert_eq!(files(&folder).len(), 4, "nothing is recorded at rest");
    stop(exporter);

    cluster.begin("4.20.3", 0).cluster_version()["spec"]["clusterID"] = "two".into();
    server.apply(&cluster);
    let exporter = server.serve(ADMIN_TOKEN, &["--record-dir", path, "--cluster-name", "west"]);
    within(30, "the state is refused", || exporter.process.log().contains("another cluster"));
    assert!(!exporter.get("/api/v1/status").1.contains("\"stalled\""));
    assert_in_order(&told(&[path], ""), &["FINISHED", "Cluster east (one)", "UNFINISHED", "Cluster west (two)"]);
}

#[test]
fn a_file_that_is_taken_away_is_followed_by_one_that_tells_the_whole_story() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(120);
    let mut server = ApiServer::holding(cluster.stick_on_ingress());
    let (folder, file) = (server.folder.path().join("recordings"), server.folder.path().join("a.jsonl"));
    let exporters = [("--record-dir", &folder), ("--record", &file)]
        .map(|(flag, path)| server.serve(ADMIN_TOKEN, &[flag, path.to_str().unwrap()]));
    exporters.iter().for_each(|exporter| exporter.reaches("control_plane stalled ingress"));
    [&files(&folder)[0], &file].into_iter().for_each(|path| std::fs::remove_file(path).unwrap());
    server.apply(cluster.update("ingress", 120));
    exporters.iter().for_each(|exporter| exporter.reaches("control_plane ok dns,network"));
    for path in [folder, file] {
        let story = told(&[path.to_str().unwrap()], "");
        assert!(story.contains("moving when last seen; 1 stall cost") && !story.contains("not running"), "{story}");
    }
}

#[test]
fn each_upgrade_gets_a_file_and_the_oldest_go_at_the_limit() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(20);
    let mut server = ApiServer::holding(&cluster);
    let folder = server.folder.path().join("recordings");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("notes.txt"), "x".repeat(100_000)).unwrap();
    let exporter = server.serve(ADMIN_TOKEN, &["--record-dir", folder.to_str().unwrap(), "--record-max-size", "60kB"]);
    std::fs::write(folder.join("upgrade-1-to-2.jsonl"), "").unwrap();
    exporter.reaches("idle ok");
    for patch in 1..=6 {
        let version = format!("4.20.{patch}");
        server.apply(cluster.begin(&version, patch));
        within(30, &version, || exporter.report().0["target"] == version);
        assert!(files(&folder).iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() <= 60_000);
    }
    let story = told(&[folder.to_str().unwrap()], "");
    assert_in_order(&story, &["4.20.5 REPLACED", "4.20.6 UNFINISHED"]);
    assert!(
        !story.contains("4.20.1 ")
            && !story.contains("not running")
            && ["notes.txt", "upgrade-1-to-2.jsonl"].iter().all(|name| folder.join(name).exists()),
        "{story}"
    );
    assert!(files(&folder).last().unwrap().to_str().unwrap().ends_with("Z-4.20.6.jsonl"));
}

#[test]
fn a_damaged_missing_or_full_volume_is_loud_and_stops_nothing() {
    need!("etcd", "kube-apiserver");
    let server = ApiServer::holding(Cluster::now_at(20).stick_on_ingress());
    let folder = server.folder.path().join("recordings");
    let flags = ["--record-dir", folder.to_str().unwrap()];
    let assert_is_loud = |exporter: &Exporter| {
        exporter.reaches("control_plane ok ingress");
        assert_eq!(exporter.metric("exporter_recording_up"), Some(0.0));
        assert!(
            exporter.process.log().contains("cannot record to")
                && exporter.get("/").1.contains("recording has stopped")
        );
    };

    // A limit on file size fails writes as a full disk does. It leaves room for the log, which is a file too.
    let mut limited = std::process::Command::new("sh");
    limited.env_clear().args([
        "-c",
        r#"ulimit -f 8 && exec "$0" serve --listen 127.0.0.1:0 "$@""#,
        BINARY,
        "--kubeconfig",
    ]);
    assert_is_loud(&Exporter::spawn(limited.arg(server.kubeconfig("admin", ADMIN_TOKEN)).args(flags)));
    assert!(files(&folder).is_empty());

    std::fs::remove_dir_all(&folder).unwrap();
    std::fs::write(&folder, "in the way").unwrap();
    let exporter = server.serve(ADMIN_TOKEN, &flags);
    assert_is_loud(&exporter);
    std::fs::remove_file(&folder).unwrap();
    within(60, "it records again", || exporter.metric("exporter_recording_up") == Some(1.0));
    stop(exporter);

    append(&files(&folder)[0], "garbage\n");
    let exporter = server.serve(ADMIN_TOKEN, &flags);
    within(30, "it sees again", || exporter.all_sources_are(1.0));
    assert_eq!(files(&folder).len(), 2);
    let replayed = run(["replay", flags[1]], "");
    assert!(
        replayed.code == 0
            && replayed.stderr.contains("left out")
            && replayed.stdout.matches("UNFINISHED").count() == 1,
        "{replayed:?}"
    );
}

#[test]
fn a_file_has_one_writer_and_a_dash_is_standard_output() {
    need!("etcd", "kube-apiserver");
    let server = ApiServer::holding(Cluster::now_at(20).stick_on_ingress());
    let (file, kubeconfig) = (server.folder.path().join("a.jsonl"), server.kubeconfig("admin", ADMIN_TOKEN));
    let arguments = ["serve", "--listen", "127.0.0.1:0", "--kubeconfig", kubeconfig.to_str().unwrap(), "--record"];
    let _first = server.serve(ADMIN_TOKEN, &["--record", file.to_str().unwrap()]);
    run([&arguments[..], &[file.to_str().unwrap()]].concat(), "").fails_with(1, &["another exporter is recording"]);

    let piped = server.serve(ADMIN_TOKEN, &["--record", "-"]);
    piped.reaches("control_plane ok ingress");
    let lines: String = piped.process.log().split_inclusive('\n').filter(|line| line.starts_with('{')).collect();
    assert!(told(&["-"], &lines).contains("UNFINISHED") && piped.report().0["cluster"]["name"] == "test");
}

#[test]
fn a_recording_that_nobody_reads_blocks_neither_the_exporter_nor_its_end() {
    need!("etcd", "kube-apiserver");
    let mut cluster = Cluster::now_at(20);
    // Together they are more than a pipe holds.
    for operator in crate::support::cluster::OPERATORS {
        cluster.degraded(operator, &"long ".repeat(1500), 19);
    }
    let mut server = ApiServer::holding(&cluster);
    let pipe = server.folder.path().join("pipe");
    crate::support::process::succeed(std::process::Command::new("mkfifo").arg(&pipe));
    let mut serve = std::process::Command::new("sh");
    serve.env_clear().args(["-c", r#"exec "$0" serve --listen 127.0.0.1:0 --record - --kubeconfig "$1" 1<>"$2""#]);
    let mut exporter = Exporter::spawn(
        serve.arg(crate::support::exporter::BINARY).arg(server.kubeconfig("admin", ADMIN_TOKEN)).arg(pipe),
    );
    within(30, "it says that it is not recording", || exporter.metric("exporter_recording_up") == Some(0.0));
    server.apply(cluster.request(crate::support::cluster::NEW));
    exporter.reaches("requested ok");
    assert_eq!(exporter.get("/healthz").0, 200);
    exporter.process.signal("TERM");
    assert_eq!(exporter.process.exit_code(), Some(0));
}
