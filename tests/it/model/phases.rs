//! Which upgrade there is, and which phase it is in.

use crate::support::cluster::{Cluster, NEW, OLD};
use serde_json::json;

#[test]
fn a_degraded_operator_and_a_configuration_rollout_at_rest_are_idle() {
    let mut cluster = Cluster::new();
    let report = cluster.set("console", "Degraded", "True", 0).render("new", 0).pick("worker-0", 1).status(600);
    assert_eq!((report.standing().as_str(), report.progress()), ("idle ok", 1.0));
    assert_eq!(report.0["target"], OLD);
}

#[test]
fn an_install_never_stalls_even_when_retargeted() {
    let mut cluster = Cluster::new();
    cluster.cluster_version()["status"]["history"] = json!([]);
    assert_eq!(cluster.status(600).0["phase"], "installing");
    cluster.begin(OLD, 0).set("console", "Available", "False", 0);
    assert_eq!(cluster.status(600).standing(), "installing ok console");
    assert_eq!(cluster.begin(NEW, 10).status(600).verdict(), "ok");
}

#[test]
fn a_release_that_is_not_accepted_is_refused_although_history_stays() {
    let mut cluster = Cluster::new();
    let unanswered = cluster.request(NEW).status(0);
    assert!(
        unanswered.standing() == "requested unknown"
            && unanswered.notes().contains("does not record when the release was requested")
    );
    cluster.version_says("ReleaseAccepted", "Unknown", 0, "RetrievePayload", "");
    assert_eq!(cluster.status(2).standing(), "requested ok");
    assert_eq!(cluster.status(50).standing(), "requested stalled");

    cluster.version_says("ReleaseAccepted", "False", 3, "RetrievePayload", "The update cannot be verified");
    cluster.cluster_version()["spec"]["desiredUpdate"] = json!({"image": "registry.example.com:5000/release:unsigned"});
    let report = cluster.status(5);
    assert_eq!(report.standing(), "requested refused");
    assert_eq!([&report.0["from"], &report.0["target"]], [OLD, "registry.example.com:5000/release:unsigned"]);
}

#[test]
fn an_invalid_request_is_refused_and_one_that_only_history_knows_does_nothing() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).finish("worker-0", 61).finish("worker-1", 62);
    cluster.cluster_version()["spec"]["desiredUpdate"] = json!({"version": OLD});
    assert_eq!(cluster.status(600).standing(), "idle ok");
    cluster.cluster_version()["spec"]["desiredUpdate"] = json!({"version": "4.99.0"});
    assert_eq!(
        cluster.version_says("Invalid", "True", 70, "InvalidClusterVersion", "").status(600).standing(),
        "requested refused"
    );
}

#[test]
fn a_refused_retarget_is_only_a_finding_in_both_shapes() {
    let mut applying = Cluster::new();
    applying.begin(NEW, 0).update_through("kube-scheduler", 10);
    let (mut new_shape, mut old_shape) = (applying.clone(), applying);
    new_shape.request("4.21.0").version_says("ReleaseAccepted", "False", 11, "PreconditionChecks", "");
    old_shape.begin("4.21.0", 11).version_says("Failing", "True", 11, "ImageVerificationFailed", "");
    for report in [new_shape.status(12), old_shape.status(12)] {
        assert_eq!(report.standing(), "control_plane ok machine-api");
        assert_eq!((report.0["target"].as_str(), report.subjects("release_refused")), (Some(NEW), vec!["4.21.0"]));
    }
}

#[test]
fn in_a_rollback_operators_that_never_moved_are_on_the_target() {
    let mut cluster = Cluster::new();
    let report = cluster.begin(NEW, 0).update_through("kube-apiserver", 10).begin(OLD, 20).status(25);
    assert_eq!(report.standing(), "control_plane ok etcd,kube-apiserver");
    assert_eq!((report.operators("queued").len(), report.subjects("previous_incomplete")), (0, vec![NEW]));
}

#[test]
fn a_same_version_update_is_not_done_from_its_first_second() {
    let mut cluster = Cluster::new();
    cluster.begin(OLD, 0).version_says("Progressing", "True", 0, "", "Working towards 4.19.14: waiting on etcd");
    let early = cluster.status(1);
    assert_eq!((early.standing().as_str(), early.progress()), ("control_plane ok etcd", 0.0));

    let late =
        cluster.set("machine-config", "Progressing", "True", 20).render("new", 21).finish("worker-0", 25).status(26);
    assert_eq!(
        (late.standing().as_str(), late.pools().as_str()),
        ("control_plane ok machine-config", "master 0/3, worker 1/2")
    );
}

#[test]
fn hosted_compact_and_single_node_clusters_drop_what_they_lack() {
    let mut hosted = Cluster::new();
    hosted
        .begin(NEW, 0)
        .update_through("dns", 10)
        .remove("MachineConfigPool")
        .remove("machine-config")
        .remove("etcd")
        .remove("machine-api");
    let report = hosted.status(11);
    assert_eq!(report.standing(), "control_plane ok network");
    assert!((0.8..0.9).contains(&report.progress()), "{}", report.progress());

    let mut single = Cluster::new();
    single.remove("worker-0").remove("worker-1").remove("master-0").remove("master-1").remove("master-2");
    single.add_node("master-0", &["master", "worker"], "old").reach_masters(30);
    assert_eq!(single.status(31).pools(), "master 0/1, worker 0/0");
    assert_eq!(
        single.finish("master-0", 50).update("machine-config", 51).complete(52).status(53).standing(),
        "idle ok"
    );
}

#[test]
fn an_input_that_cannot_date_itself_is_unknown_rather_than_ok() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("dump.json");
    let status = |cluster: &Cluster| {
        std::fs::write(&path, cluster.list().to_string()).unwrap();
        crate::support::exporter::run(["status", path.to_str().unwrap(), "-o", "json"], "").report()
    };
    let mut cluster = Cluster::new();
    let undated = status(cluster.stick_on_ingress());
    assert_eq!((undated.verdict(), undated.0["atSource"].as_str()), ("unknown", Some("newest_time")));
    assert!(undated.notes().contains("--at now"));

    cluster.condition("Node", "worker-0", "Ready", "True", 0)["lastHeartbeatTime"] = cluster.time(70).into();
    let dated = status(&cluster);
    assert_eq!((dated.verdict(), dated.0["at"].as_str()), ("stalled", Some(cluster.time(70).as_str())));
}
