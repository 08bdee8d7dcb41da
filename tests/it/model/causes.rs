//! The cause below an operator.

use crate::support::cluster::{Cluster, LONG_AGO, NEW, OLD};
use crate::support::exporter::run;
use crate::support::tape::Tape;
use serde_json::json;

const OPERATOR: &str = "openshift-ingress-operator/ingress-operator";
const ROUTER: &str = "openshift-ingress/router-1";

fn on_ingress() -> Cluster {
    Cluster::new().stick_on_ingress().clone()
}

#[test]
fn each_way_that_a_pod_fails_has_its_reason_and_its_command() {
    for (state, reason, next) in [
        ("ErrImagePull", "image_pull", "oc describe pod -n openshift-ingress router-1"),
        ("ImagePullBackOff", "image_pull", "oc describe pod -n openshift-ingress router-1"),
        ("CrashLoopBackOff", "crashing", "oc logs -n openshift-ingress router-1 -c main --previous --tail=100"),
        ("RunContainerError", "not_starting", "oc describe pod -n openshift-ingress router-1"),
    ] {
        let mut cluster = on_ingress();
        cluster.add_waiting_pod(ROUTER, state, 11);
        let report = cluster.status_with(60, &["--details"]);
        assert_eq!([report.cause().as_str(), report.first("next")], [&format!("pod_failing {ROUTER} {reason}"), next]);
        assert_eq!(report.chain(), format!("ingress {ROUTER}"));
        assert!(!report.0.to_string().contains("hunter2"), "{state}");
    }
}

#[test]
fn a_crash_is_seen_between_back_offs_and_in_an_init_container_but_old_restarts_are_none() {
    let cause_with_last_crash_at = |minute| {
        let mut cluster = on_ingress();
        let ended = json!({"reason": "OOMKilled", "exitCode": 137, "finishedAt": cluster.time(minute)});
        cluster.add_unready_pod(ROUTER, 59)["status"]["initContainerStatuses"] =
            json!([{"name": "setup", "restartCount": 7, "state": {"running": {}}, "lastState": {"terminated": ended}}]);
        cluster.status(60).cause()
    };
    assert_eq!(cause_with_last_crash_at(58), format!("pod_failing {ROUTER} out_of_memory"));
    assert_eq!(cause_with_last_crash_at(LONG_AGO), "operator_slow ingress no_progress");
}

#[test]
fn pods_explain_a_stall_and_never_declare_one() {
    let mut cluster = on_ingress();
    cluster.add_waiting_pod(ROUTER, "CrashLoopBackOff", 11);
    assert_eq!((cluster.status(30).verdict(), cluster.status(30).blockers()), ("ok", vec![]));
    assert_eq!(cluster.status(41).subjects("pod_failing"), [ROUTER]);
    cluster.degraded("ingress", "", 15);
    assert!(cluster.status(24).subjects("pod_failing").is_empty());
    assert_eq!((cluster.status(26).verdict(), cluster.status(26).subjects("pod_failing")), ("ok", vec![ROUTER]));
}

#[test]
fn bystanders_are_not_blamed_and_the_operators_own_pod_comes_first() {
    let mut cluster = on_ingress();
    cluster.add_waiting_pod("openshift-ingress/young", "ErrImagePull", 58);
    cluster.add_waiting_pod("openshift-ingress/unowned", "ErrImagePull", 11)["metadata"]["ownerReferences"] = json!([]);
    cluster.add_waiting_pod("openshift-ingress/ended", "ErrImagePull", 11)["status"]["phase"] = "Failed".into();
    cluster.add_waiting_pod("openshift-monitoring/of-a-finished-operator", "ErrImagePull", 11);
    assert_eq!(cluster.status(60).cause(), "operator_slow ingress no_progress");

    cluster.add_waiting_pod("openshift-ingress/a-for-weeks", "CrashLoopBackOff", LONG_AGO);
    cluster.add_waiting_pod(ROUTER, "CrashLoopBackOff", 11);
    cluster.add_waiting_pod(&format!("{OPERATOR}-1"), "ErrImagePull", 12);
    let expected = [&format!("{OPERATOR}-1"), ROUTER, "openshift-ingress/a-for-weeks"];
    assert_eq!(cluster.status(60).subjects("pod_failing"), expected);
}

#[test]
fn the_consoles_pods_are_victims_of_a_broken_ingress() {
    let mut cluster = on_ingress();
    cluster.degraded("console", "route is down", 12).add_waiting_pod(
        "openshift-console/console-1",
        "CrashLoopBackOff",
        12,
    );
    assert_eq!(cluster.status(60).chain(), "console openshift-console/console-1");
    assert!(cluster.degraded("ingress", "no load balancer", 11).status(60).subjects("pod_failing").is_empty());
}

#[test]
fn a_pod_on_a_dead_node_leads_to_the_node() {
    let mut cluster = on_ingress();
    cluster.ready("worker-1", "Unknown", 12).add_waiting_pod(ROUTER, "CrashLoopBackOff", 11);
    assert_eq!(cluster.status(60).blockers()[..2], ["node_unavailable worker-1", "operator_slow ingress"]);
}

#[test]
fn a_deployment_that_the_cluster_version_names_is_its_operators_and_keeps_the_failing_limit() {
    let mut cluster = on_ingress();
    let report =
        cluster.deployment_fails(OPERATOR, "has a replica failure FailedCreate: exceeded quota", 20).status(41);
    assert_eq!(report.standing(), "control_plane stalled ingress");
    assert_eq!(report.cause(), format!("workload_stuck {OPERATOR} pods_not_created"));
    assert!(report.subjects("version_operator_failing").is_empty());

    let several = format!(
        "Multiple errors are preventing progress:\n* deployment {OPERATOR} is stuck\n* deployment a/b is stuck"
    );
    let report = cluster.version_says("Failing", "True", 20, "MultipleErrors", &several).status(41);
    assert_eq!(report.standing(), "control_plane stalled ingress,version");
    assert_eq!(report.subjects("workload_stuck"), [OPERATOR, "a/b"]);
}

#[test]
fn messages_alone_name_webhooks_pods_workloads_and_nodes() {
    let unseen = "The master nodes not ready: node \"master-9\" not ready since 04:00";
    for (message, cause) in [
        ("failed calling webhook \"a.example.com\": timeout", "webhook_failing a.example.com unreachable"),
        ("admission webhook \"a.example.com\" denied the request: no", "webhook_failing a.example.com denied"),
        (
            "pod/etcd-m0 container \"etcd\" is waiting: CrashLoopBackOff: x",
            "pod_failing openshift-etcd/etcd-m0 crashing",
        ),
        ("Missing operand on node master-1", "pod_failing openshift-etcd/etcd-master-1 missing"),
        (unseen, "node_unavailable master-9 not_ready"),
        ("failed calling webhook \"$(reboot)\"", "operator_unhealthy etcd degraded"),
    ] {
        assert_eq!(Cluster::new().remove("Node").begin(NEW, 0).degraded("etcd", message, 5).status(60).cause(), cause);
    }
    let hung = "DaemonSet \"/openshift-multus/multus\" rollout is not making progress - last change 04:00";
    let report = Cluster::new().stick_on_network("").degraded("network", hung, 20).status(60);
    assert_eq!(report.first("next"), "oc describe daemonset -n openshift-multus multus");
}

#[test]
fn a_webhook_comes_before_a_pod_unless_that_pod_serves_it() {
    let cause_when_served_from = |namespace: &str| {
        let mut cluster = on_ingress();
        cluster.add_waiting_pod(ROUTER, "CrashLoopBackOff", 11);
        let message = format!("failed calling webhook \"a.example.com\": Post \"https://a.{namespace}.svc:443/\"");
        cluster.degraded("ingress", &message, 11).status(60).first("kind").to_owned()
    };
    assert_eq!(["policy", "openshift-ingress"].map(cause_when_served_from), ["webhook_failing", "pod_failing"]);
}

#[test]
fn dead_nodes_are_the_cause_only_when_a_daemon_set_waits_for_as_many_pods() {
    let blockers = |pods: u32, down_since: i64| {
        let message = format!("DaemonSet \"/openshift-multus/multus\" is not available (awaiting {pods} nodes)");
        Cluster::new().stick_on_network(&message).ready("worker-1", "Unknown", down_since).status(140).blockers()
    };
    assert_eq!(blockers(1, LONG_AGO), ["node_unavailable worker-1", "operator_slow network"]);
    assert_eq!(blockers(3, LONG_AGO), ["operator_slow network"]);
    assert_eq!(blockers(1, 135), ["operator_slow network"]);
}

#[test]
fn an_override_is_known_early_blocks_at_its_turn_and_can_skip_the_wait() {
    let mut cluster = Cluster::new();
    cluster.unmanage("Deployment", "openshift-ingress-operator", "ingress-operator");
    assert!(cluster.status(0).subjects("operator_unmanaged").is_empty());
    let early = cluster.clone().begin(NEW, 0).status(1);
    assert_eq!((early.subjects("operator_unmanaged"), early.blockers()), (vec!["ingress"], vec![]));
    assert_eq!(cluster.stick_on_ingress().status(60).cause(), "operator_unmanaged ingress overridden");
    assert_eq!(
        cluster.unmanage("ClusterOperator", "", "ingress").status(60).standing(),
        "control_plane ok dns,network"
    );
}

#[test]
fn the_lease_tells_a_dead_cluster_version_operator_from_a_quiet_one() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).update_through("machine-api", 10);
    let alive = cluster.clone().add_lease(59).status(60);
    assert!(alive.first("remedy").contains("it renews its Lease"), "{alive:?}");

    let dead = cluster.add_lease(11).status(60);
    assert_eq!([dead.cause(), dead.chain()], ["version_operator_silent version lease_expired", "version"]);
    assert!(dead.first("message").contains("for 49m. It last ran on master-2"), "{dead:?}");
    cluster.add_waiting_pod("openshift-cluster-version/cluster-version-operator-1", "ErrImagePull", 11);
    assert_eq!(cluster.status(60).chain(), "version openshift-cluster-version/cluster-version-operator-1");

    let mut rolling = Cluster::new();
    rolling.reach_masters(40).pick("master-2", 41).drained("master-2").ready("master-2", "Unknown", 42).add_lease(42);
    assert!(!rolling.status(120).blockers().contains(&"version_operator_silent version".into()));
}

#[test]
fn a_lease_that_is_out_of_sight_does_not_expire() {
    let lost =
        json!({"type": "LOST", "resource": "leases", "namespace": "openshift-cluster-version", "name": "version"});
    let mut tape = Tape::start(on_ingress().add_lease(60), 60);
    assert_eq!(tape.line(61, lost).replay_until(90).pop().unwrap().cause(), "operator_slow ingress no_progress");
}

#[test]
fn a_download_that_cannot_start_explains_an_unanswered_request() {
    let mut cluster = Cluster::new();
    cluster.request(NEW).version_says("ReleaseAccepted", "Unknown", 0, "RetrievePayload", "");
    let download = "openshift-cluster-version/version-4.20.2-abcde";
    cluster.add_waiting_pod(download, "ErrImagePull", 0)["metadata"]["ownerReferences"] = json!([]);
    assert_eq!(cluster.status(60).chain(), format!("{NEW} {download}"));
}

#[test]
fn the_cause_is_one_series_whose_labels_do_not_move_with_time() {
    let mut cluster = on_ingress();
    cluster.reports("console", OLD).add_waiting_pod(ROUTER, "ErrImagePull", 11);
    let series_at = |minute| {
        let scrape =
            run(["status", "-", "-o", "metrics", "--at", &cluster.time(minute)], cluster.list().to_string()).stdout;
        Vec::from_iter(
            scrape.lines().filter(|line| line.starts_with("openshift_upgrade_cause_info")).map(str::to_owned),
        )
    };
    let expected = "openshift_upgrade_cause_info{kind=\"pod_failing\",subject=\"openshift-ingress/router-1\",\
                    reason=\"image_pull\",next=\"oc describe pod -n openshift-ingress router-1\"} 1.0";
    assert!(series_at(20).is_empty());
    assert_eq!([series_at(45), series_at(900)], [[expected]; 2]);
}

#[test]
fn a_dump_that_does_not_say_when_it_was_taken_still_names_its_suspect() {
    let mut cluster = on_ingress();
    cluster.add_waiting_pod(ROUTER, "ErrImagePull", 11);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, cluster.list().to_string()).unwrap();
    let report = run(["status", file.path().to_str().unwrap(), "-o", "json"], "").report();
    assert_eq!((report.verdict(), report.first("subject")), ("unknown", ROUTER));
}
