//! Pools, nodes and budgets.

use crate::support::cluster::{Cluster, NEW};
use crate::support::tape::Tape;
use serde_json::{Value, json};

#[test]
fn nodes_belong_to_pools_as_the_controller_decides() {
    let mut cluster = Cluster::new();
    cluster.add_pool("infra", 0).add_pool("gpu", 0).add_pool("unselective", 0);
    cluster.object("MachineConfigPool", "unselective")["spec"]["nodeSelector"] = json!({});
    let selector = json!({"matchExpressions": [{"key": "node-role.kubernetes.io/gpu", "operator": "Exists"}]});
    cluster.object("MachineConfigPool", "gpu")["spec"]["nodeSelector"] = selector;
    for (name, roles) in [
        ("a", &["worker", "infra"][..]),
        ("b", &["master", "infra"]),
        ("c", &["infra", "gpu"]),
        ("d", &["gpu"]),
        ("e", &["worker"]),
    ] {
        cluster.add_node(name, roles, "old");
    }
    cluster.object("Node", "e")["metadata"]["labels"]["kubernetes.io/os"] = "windows".into();
    assert_eq!(cluster.status(0).pools(), "gpu 1/1, infra 1/1, master 4/4, unselective 0/0, worker 2/2");
}

#[test]
fn no_node_is_updated_until_the_new_configuration_is_rendered() {
    let mut cluster = Cluster::new();
    cluster.begin(NEW, 0).update_through("network", 30).set("machine-config", "Progressing", "True", 30);
    // A cordoned node has kept Updated False since before the upgrade.
    cluster.cordon("worker-1", -60).condition("MachineConfigPool", "worker", "Updated", "False", -60);
    assert_eq!(cluster.status(31).pools(), "master 0/3, worker 0/2");
    assert_eq!(cluster.render("new", 32).finish("master-0", 40).status(41).pools(), "master 1/3, worker 0/2");
    assert_eq!(cluster.remove("Node").status(41).pools(), "master 1/3, worker 0/2");
}

#[test]
fn workers_outlast_completed_and_paused_ones_are_not_stalled() {
    let mut cluster = Cluster::new();
    let report = cluster.reach_workers(60).status(61);
    assert_eq!((report.standing().as_str(), report.0["controlPlaneProgress"].as_f64()), ("workers ok", Some(1.0)));
    assert!(report.progress() < 1.0 && report.0["estimatedCompletionAt"].is_string());

    let paused = cluster.pause("worker", true, 62).status(5000);
    assert_eq!((paused.standing().as_str(), paused.subjects("pool_paused")), ("workers paused", vec!["worker"]));
    assert!(paused.0["estimatedCompletionAt"].is_null());
}

#[test]
fn a_paused_master_pool_and_a_hand_cordoned_node_are_named_as_causes() {
    let paused = Cluster::new().pause("master", true, 0).reach_masters(30).status(75);
    assert_eq!(paused.standing(), "control_plane stalled machine-config");
    assert_eq!([&paused.0["findings"][0]["kind"], &paused.0["findings"][0]["subject"]], ["pool_paused", "master"]);

    let cordoned = Cluster::new().cordon("worker-1", -60).reach_workers(60).status(110);
    assert_eq!(
        (cordoned.standing().as_str(), cordoned.subjects("node_unavailable")),
        ("workers stalled", vec!["worker-1"])
    );

    let mut tape = Tape::start(Cluster::new().cordon("worker-1", -60).reach_workers(60), 60);
    let in_a_blip = tape.at(109, |c| c.ready("worker-1", "Unknown", 109)).replay_until(110).pop().unwrap();
    assert_eq!(in_a_blip.first("subject"), "worker-1");
}

#[test]
fn a_degraded_node_stalls_workers_while_others_still_finish() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).pick("worker-0", 61).degrade("worker-0", 65).finish("worker-1", 80);
    assert_eq!(cluster.status(84).standing(), "workers ok");
    let report = cluster.status(85);
    assert_eq!(report.standing(), "workers stalled");
    assert_eq!(report.0["findings"][0]["message"], "Node worker-0 is Degraded: unexpected on-disk state.");
}

#[test]
fn degraded_machine_config_is_failing_only_when_a_pool_confirms_it() {
    let mut cluster = Cluster::new();
    cluster
        .reach_masters(30)
        .pick("master-0", 30)
        .set("machine-config", "Degraded", "True", 35)
        .set("etcd", "Degraded", "True", 35);
    assert_eq!(cluster.status(55).standing(), "control_plane ok machine-config");
    let degraded = cluster.clone().degrade("master-0", 50).clone();
    assert_eq!([degraded.status(69).verdict(), degraded.status(70).verdict()], ["slow", "stalled"]);
    let worker_fails = cluster.degrade("worker-0", 35).status(55);
    assert_eq!((worker_fails.verdict(), worker_fails.chain().as_str()), ("stalled", "worker worker-0"));

    let masters_done = cluster.clone().finish("master-0", 40).finish("master-1", 45).finish("master-2", 50).status(70);
    assert_eq!((masters_done.verdict(), &masters_done.0["waitingOnPools"]), ("stalled", &json!(["worker"])));
    let mut on_target = cluster.clone();
    on_target.finish("master-0", 40).finish("master-1", 45).finish("master-2", 50).update("machine-config", 50);
    assert_eq!(
        on_target.set("etcd", "Degraded", "False", 50).status(70).standing(),
        "control_plane stalled machine-config"
    );
    cluster.remove("MachineConfigPool");
    assert_eq!([cluster.status(119).verdict(), cluster.status(120).verdict()], ["slow", "stalled"]);
}

#[test]
fn nodes_in_flight_have_a_step_and_a_time() {
    let mut cluster = Cluster::new();
    cluster.reach_masters(30).pick("master-0", 31).pick("master-1", 31).pick("master-2", 31);
    cluster.annotate("master-1", &[("lastAppliedDrain", "drain-new")]).ready("master-1", "Unknown", 35);
    cluster
        .annotate("master-2", &[("lastAppliedDrain", "drain-new")])
        .ready("master-2", "False", 35)
        .ready("master-2", "True", 38);
    let node = |name, step, minute| json!({"name": name, "step": step, "since": cluster.time(minute), "degraded": false, "drain": null});
    let expected =
        json!([node("master-0", "draining", 31), node("master-1", "rebooting", 35), node("master-2", "updating", 38)]);
    assert_eq!(cluster.status(40).0["pools"][0]["inFlight"], expected);
}

#[test]
fn only_a_budget_that_would_refuse_an_eviction_is_named() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).pick("worker-0", 61);
    let mut case = |name: &str, allowed, change: fn(&mut Value)| {
        change(cluster.add_pod(name, "worker-0"));
        cluster.add_budget(name, name, allowed);
    };
    case("refusing", 0, |_| {});
    case("allowing", 1, |_| {});
    case("doubled", 1, |_| {});
    case("daemon", 0, |pod| pod["metadata"]["ownerReferences"] = json!([{"kind": "DaemonSet"}]));
    case("mirror", 0, |pod| pod["metadata"]["annotations"] = json!({"kubernetes.io/config.mirror": "x"}));
    case("terminating", 0, |pod| pod["metadata"]["deletionTimestamp"] = "2026-03-01T01:02:00Z".into());
    case("finished", 0, |pod| pod["status"]["phase"] = "Succeeded".into());
    case("unready", 0, |pod| pod["status"]["conditions"][0]["status"] = "False".into());
    case("elsewhere", 0, |pod| pod["spec"]["nodeName"] = "worker-1".into());
    case("other-namespace", 0, |pod| pod["metadata"]["namespace"] = "other".into());
    cluster.add_budget("doubled-too", "doubled", 1);
    cluster.add_budget("unselective", "", 0)["spec"]["selector"] = Value::Null;

    assert_eq!(cluster.status(65).subjects("drain_blocked"), [""; 0]);
    assert_eq!(cluster.status(66).subjects("drain_blocked"), ["shop/doubled", "shop/doubled-too", "shop/refusing"]);
    assert!(cluster.remove("Pod").status(66).notes().contains("oc get pods,poddisruptionbudgets"));
}

#[test]
fn a_pool_that_has_stopped_names_its_slow_node_its_own_fault_or_else_itself() {
    let first_finding = |cluster: &Cluster| {
        let finding = cluster.status(110).0["findings"][0].clone();
        [&finding["kind"], &finding["subject"], &finding["message"]].map(crate::support::text).join(" | ")
    };
    let mut cluster = Cluster::new();
    cluster.reach_workers(60);
    assert_eq!(
        first_finding(&cluster),
        "pool_slow | worker | Pool worker has updated 0 of 2 nodes, and none of its nodes shows why it stopped."
    );
    assert_eq!(
        first_finding(cluster.clone().pick("worker-1", 61)),
        "node_slow | worker-1 | Node worker-1 of pool worker has been draining for 49m."
    );
    cluster.condition("MachineConfigPool", "worker", "RenderDegraded", "True", 61)["message"] = "no such kernel".into();
    assert_eq!(first_finding(&cluster), "pool_degraded | worker | Pool worker is Degraded: no such kernel.");
}

#[test]
fn a_layered_pool_that_waits_for_its_image_says_so() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).condition("MachineConfigPool", "worker", "Updating", "True", 59)["message"] =
        "Pool is waiting for OS image build to start".into();
    let report = cluster.status(120);
    assert_eq!(report.cause(), "pool_slow worker image_build");
    assert!(report.first("message").ends_with("OS image build to start."));
}

#[test]
fn nothing_is_at_rest_while_an_object_that_cannot_be_decoded_may_owe_the_upgrade() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).finish("worker-0", 70).pick("worker-1", 70);
    let mut tape = crate::support::tape::Tape::start(cluster.clone().remove("worker"), 70);
    cluster.object("MachineConfigPool", "worker")["status"]["machineCount"] = "two".into();
    assert_eq!(cluster.status(200).standing(), "null unknown");
    tape.line(70, json!({"type": "ADDED", "object": cluster.object("MachineConfigPool", "worker")}));
    assert_eq!(tape.verdicts_until(80), "unknown@70");
    assert!(crate::postmortem::told(&["-"], &tape.text).contains("MachineConfigPool worker"));

    let mut cluster = Cluster::new();
    cluster.reach_workers(60).finish("worker-0", 70).object("Node", "worker-1")["spec"]["unschedulable"] = "yes".into();
    assert_eq!(crate::support::tape::Tape::start(&cluster, 70).verdicts_until(72), "unknown@70");
}
