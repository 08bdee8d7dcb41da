//! must-gathers and Insights archives.

use crate::files::to_yaml;
use crate::support::cluster::Cluster;
use crate::support::exporter::{Outcome, run};
use crate::support::packing::{Files, bzip2, gzip, tar, xz, zip, zstd};
use crate::support::text;
use serde_json::json;
use std::path::Path;

fn cluster() -> Cluster {
    let mut cluster = Cluster::new();
    cluster.reach_masters(40).pick("master-0", 41).add_pod("db", "master-0");
    cluster.add_budget("db", "db", 0);
    cluster
}

fn must_gather(cluster: &Cluster) -> Files {
    let operators: Vec<_> = cluster.objects.iter().filter(|object| object["kind"] == "ClusterOperator").collect();
    let mut files: Files = [
        (
            "timestamp",
            "2026-03-01 07:30:00.123456789 +0530 IST m=+0.2\n2026-03-01 07:41:00 +0530 IST m=+660\n".to_owned(),
        ),
        ("version", "openshift/must-gather\n4.20.0\n".to_owned()),
        ("a-report.json", "{\"apiVersion\": broken".to_owned()),
        (
            "cluster-scoped-resources/config.openshift.io/clusteroperators.yaml",
            to_yaml(&json!({"apiVersion": "v1", "items": operators, "kind": "List"})),
        ),
        (
            "cluster-scoped-resources/machineconfiguration.openshift.io/machineconfigs/00-master.yaml",
            "apiVersion: [never parsed".to_owned(),
        ),
        ("namespaces/shop/pods/db/main/main/logs/current.log", "a line of a log\n".repeat(10_000)),
    ]
    .map(|(path, text)| (path.to_owned(), text))
    .into();
    files.extend(cluster.objects.iter().map(|object| {
        let (kind, name) = (text(&object["kind"]).to_lowercase(), text(&object["metadata"]["name"]));
        let group = text(&object["apiVersion"]).split_once('/').map_or("core", |(group, _)| group);
        let path = match object["metadata"]["namespace"].as_str() {
            Some(namespace) if kind == "pod" => format!("namespaces/{namespace}/pods/{name}/{name}.yaml"),
            Some(namespace) => format!("namespaces/{namespace}/{group}/{kind}s/{name}.yaml"),
            _ => format!("cluster-scoped-resources/{group}/{kind}s/{name}.yaml"),
        };
        (path, format!("---\n{}", to_yaml(object)))
    }));
    files.into_iter().map(|(path, text)| (format!("must-gather.local.1/image-sha256-0/{path}"), text)).collect()
}

fn status(path: &Path) -> Outcome {
    run(["status", path.to_str().unwrap(), "-o", "json"], "")
}

fn status_of_archive(bytes: &[u8]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("attachment"), bytes).unwrap();
    status(&folder.path().join("attachment"))
}

fn status_of_folder(files: &Files) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        std::fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(path), text).unwrap();
    }
    status(folder.path())
}

#[test]
fn a_must_gather_reads_the_same_in_every_container_and_dates_itself() {
    let files = must_gather(&cluster());
    let mut expected = cluster().status(120);
    expected.0["atSource"] = "archive".into();
    assert_eq!(expected.subjects("drain_blocked"), ["shop/db"]);
    let backward = files.iter().rev().cloned().collect();
    for outcome in [
        status_of_folder(&files),
        status_of_archive(&tar(&files)),
        status_of_archive(&gzip(&tar(&backward))),
        status_of_archive(&[gzip(&tar(&files)), vec![0; 10_240]].concat()),
        status_of_archive(&xz(&tar(&files))),
        status_of_archive(&bzip2(&tar(&files))),
        status_of_archive(&zstd(&tar(&files))),
        status_of_archive(&zip(&files)),
        run(["status", "-", "-o", "json"], gzip(&tar(&files))),
    ] {
        assert_eq!(outcome.report(), expected);
    }
}

#[test]
fn a_cut_archive_is_an_error_and_not_a_smaller_cluster() {
    let files = must_gather(&cluster());
    let tar = tar(&files);
    for bytes in [gzip(&tar), xz(&tar), bzip2(&tar), zstd(&tar), zip(&files), tar] {
        status_of_archive(&bytes[..bytes.len() / 2]).fails_with(1, &["attachment", "truncated"]);
    }
}

#[test]
fn an_archive_that_cannot_be_opened_says_why() {
    let files = must_gather(&cluster());
    let mut encrypted = zip(&files);
    let index = encrypted.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    // The lowest bit of an entry's flags.
    encrypted[index + 8] |= 1;
    status_of_archive(&encrypted).fails_with(1, &["encrypted", "password"]);
    let nested = vec![("case/must-gather.tar.gz".to_owned(), "anything".to_owned())];
    status_of_archive(&zip(&nested)).fails_with(1, &["nested archive", "must-gather.tar.gz"]);
    status_of_archive(&gzip(&xz(&tar(&files)))).fails_with(1, &["compressed twice"]);
}

#[test]
fn the_order_of_a_must_gathers_files_does_not_move_its_time() {
    let mut cluster = Cluster::new();
    cluster.add_pod("late", "worker-0")["metadata"]["creationTimestamp"] = cluster.time(125).into();
    let mut files = must_gather(&cluster);
    files.sort();
    let backward = files.iter().rev().cloned().collect();
    for outcome in [status_of_folder(&files), status_of_archive(&tar(&files)), status_of_archive(&tar(&backward))] {
        assert_eq!(outcome.report().0["at"], cluster.time(120));
    }
}

#[test]
fn preflight_reads_the_budgets_of_a_must_gather_at_rest_and_says_that_it_has_only_the_platforms() {
    let mut cluster = Cluster::new();
    cluster.add_budget("router", "router", 0)["metadata"]["namespace"] = "openshift-ingress".into();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("must-gather.tar");
    std::fs::write(&file, tar(&must_gather(&cluster))).unwrap();
    let readiness = run(["preflight", file.to_str().unwrap(), "-o", "json"], "").readiness();
    assert_eq!(readiness.summary(), "blocked: stalls budget_blocks_drain openshift-ingress/router");
    assert!(readiness.0["notChecked"].to_string().contains("only those of the platform"));
}

#[test]
fn an_unreadable_pod_file_is_a_note_and_an_unreadable_operator_file_an_error() {
    let damaged = |name: &str| {
        must_gather(&cluster())
            .into_iter()
            .map(|(path, text)| (path.clone(), if path.ends_with(name) { "kind: [".into() } else { text }))
            .collect()
    };
    assert!(status_of_folder(&damaged("db/db.yaml")).report().notes().contains("1 file of pods or PDBs"));
    status_of_folder(&damaged("/dns.yaml")).fails_with(1, &["clusteroperators/dns.yaml"]);
}

#[test]
fn an_insights_archive_has_objects_without_kinds_among_others() {
    let mut cluster = cluster();
    cluster.remove("Pod").remove("PodDisruptionBudget");
    cluster.condition("Node", "worker-0", "Ready", "True", 0)["lastHeartbeatTime"] = cluster.time(120).into();
    let mut files: Files = vec![(
        "config/clusteroperator/operator.openshift.io/dns/default.json".into(),
        r#"{"kind":"DNS","name":"default"}"#.into(),
    )];
    files.extend(cluster.objects.iter().cloned().map(|mut object| {
        let name = text(&object["metadata"]["name"]).to_owned();
        let folder = match text(&object["kind"]) {
            "ClusterVersion" => "",
            "Node" => "node/",
            "MachineConfigPool" => "machineconfigpools/",
            _ => "clusteroperator/",
        };
        if matches!(folder, "" | "node/") {
            object["status"]["nodeInfo"] = json!({});
            object.as_object_mut().unwrap().retain(|key, _| key != "kind" && key != "apiVersion");
        }
        (format!("config/{folder}{name}.json"), object.to_string())
    }));
    let mut expected = cluster.status(120);
    expected.0["atSource"] = "heartbeat".into();
    assert_eq!(status_of_folder(&files).report(), expected);
    assert_eq!(status_of_archive(&gzip(&tar(&files))).report(), expected);

    // Older archives give their objects no extension, and any may hold a log that reads like a pod's row.
    for (path, _) in files.iter_mut().skip(2) {
        *path = path.trim_end_matches(".json").to_owned();
    }
    let log = "dns-default-x 0/2 CrashLoopBackOff 9 (1m ago) 2h\n";
    files.push(("config/pod/openshift-dns/logs/dns-default-x/dns_current.log".into(), log.into()));
    assert_eq!(status_of_archive(&gzip(&tar(&files))).report(), expected);
}

#[test]
fn a_must_gather_and_an_insights_archive_name_the_pod_below_an_operator() {
    let mut cluster = Cluster::new();
    cluster.stick_on_ingress().add_lease(11);
    let mut pod = cluster.add_waiting_pod("openshift-ingress/router-1", "ErrImagePull", 11).clone();
    cluster.degraded("ingress", "", 11);
    let gathered = status_of_archive(&gzip(&tar(&must_gather(&cluster)))).report();
    assert_eq!(gathered.blockers()[..2], ["pod_failing openshift-ingress/router-1", "version_operator_silent version"]);

    pod.as_object_mut().unwrap().retain(|key, _| key != "kind" && key != "apiVersion");
    cluster.remove("Pod").condition("Node", "worker-0", "Ready", "True", 0)["lastHeartbeatTime"] =
        cluster.time(120).into();
    let files = vec![
        ("config/pod/openshift-ingress/router-1.json".into(), pod.to_string()),
        ("config/version.json".into(), cluster.list().to_string()),
    ];
    assert_eq!(status_of_folder(&files).report().cause(), "pod_failing openshift-ingress/router-1 image_pull");
}

#[test]
fn a_must_gathers_controller_log_names_the_pod_that_is_still_refused() {
    let mut cluster = cluster();
    cluster.remove("Pod").remove("PodDisruptionBudget");
    let refused =
        |pod: &str| format!(r#"error when evicting pods/"{pod}" -n "shop" (will retry after 5s): Cannot evict pod"#);
    let lines = [
        (20, refused("of-an-earlier-drain")),
        (42, refused("gone-without-a-word")),
        (118, refused("evicted-at-last")),
        (118, refused("db-0")),
        (118, r#"node worker-1: Drain failed. Error: error when evicting pods/"elsewhere" -n "shop": timeout"#.into()),
        (119, "node master-0: Evicted pod shop/evicted-at-last".into()),
        (119, r#"node master-0: Drain failed. Error: [error when evicting pods/"db-0" -n "shop": timeout]"#.into()),
    ];
    let log =
        lines.map(|(minute, line)| format!("{} E0301 1 drain_controller.go:144] {line}\r\n", cluster.time(minute)));
    let container = "pods/machine-config-controller-1/machine-config-controller/machine-config-controller";
    let mut files = must_gather(&cluster);
    files.push((format!("a/namespaces/openshift-machine-config-operator/{container}/logs/current.log"), log.concat()));
    let report = status_of_archive(&gzip(&tar(&files))).report();
    assert_eq!(report.subjects("drain_blocked"), ["shop/db-0"]);
    assert!(report.first("message").ends_with("shop/db-0 from node master-0: Cannot evict pod."), "{report:?}");
    assert!(report.notes().contains("poddisruptionbudgets"));
}

#[test]
fn a_large_archive_draws_a_progress_bar_on_a_terminal() {
    need!("script");
    let mut files = must_gather(&cluster());
    files.push(("audit.log".into(), "x".repeat(16 << 20)));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, tar(&files)).unwrap();
    assert!(crate::command_line::on_a_terminal(&format!("status {}", file.path().display()), "").contains("Reading "));
    assert_eq!(status(file.path()).stderr, "");
}
