//! What a look with no memory finds must give neither a false stall nor a false `ok`.

use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::run;
use crate::support::tape::Tape;

#[test]
fn a_degraded_node_that_has_gone_down_for_its_reboot_is_not_a_stall() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).pick("worker-0", 60).drained("worker-0").degrade("worker-0", 65);
    assert_eq!(cluster.status(120).verdict(), "stalled");
    cluster.ready("worker-0", "Unknown", 118);
    assert_eq!(cluster.status(120).verdict(), "unknown");
    assert_eq!(Tape::start(&cluster, 120).verdicts_until(170), "unknown@120 stalled@163");
}

#[test]
fn a_persons_reboot_of_an_undrained_node_is_not_progress() {
    let mut cluster = Cluster::new();
    cluster.reach_workers(60).finish("worker-1", 70).pick("worker-0", 70);
    cluster.ready("worker-0", "False", 100).ready("worker-0", "True", 101);
    cluster.object("Node", "worker-0")["spec"]["taints"][0]["timeAdded"].take();
    assert_eq!(Tape::start(&cluster, 120).verdicts_until(150), "unknown@120 stalled@146");
}

#[test]
fn an_operator_that_blinks_may_have_made_the_last_progress() {
    let mut cluster = Cluster::new();
    cluster.stick_on_ingress().update("console", 40);
    assert_eq!(
        [60, 84, 85].map(|minute| cluster.status(minute).0["verdict"].take()),
        ["unknown", "unknown", "stalled"]
    );
}

#[test]
fn two_blips_after_a_long_silence_do_not_make_a_watcher_say_ok() {
    let mut cluster = Cluster::new();
    cluster.stick_on_ingress().update("monitoring", 180).update("cloud-credential", 195);
    assert_eq!(Tape::start(&cluster, 200).verdicts_until(210), "unknown@200");
}

#[test]
fn a_dead_nodes_heartbeat_does_not_date_the_input() {
    let dated = |ready, heartbeat| {
        let mut cluster = Cluster::new();
        let heartbeat = cluster.time(heartbeat);
        cluster.stick_on_ingress().condition("Node", "worker-0", "Ready", ready, 1)["lastHeartbeatTime"] =
            heartbeat.into();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, cluster.set("dns", "Degraded", "True", 40).list().to_string()).unwrap();
        let report = run(["status", file.path().to_str().unwrap(), "-o", "json"], "").report().0;
        (report["at"] == cluster.time(40), report["atSource"].as_str().unwrap().to_owned())
    };
    assert_eq!(dated("Unknown", 0), (true, "newest_time".into()));
    assert_eq!(dated("True", 0), (true, "newest_time".into()), "the nodes were listed long before the rest");
    assert_eq!(dated("True", 37), (true, "heartbeat".into()));
}

#[test]
fn without_pools_paused_workers_that_had_a_blip_do_not_look_updated_to_a_watcher() {
    let mut tape = Tape::start(Cluster::new().begin(NEW, 0).remove("MachineConfigPool"), 0);
    tape.line(0, serde_json::json!({"type": "LOST", "resource": "machineconfigpools", "forbidden": true}));
    tape.at(20, |c| c.update_through("network", 20));
    tape.at(25, |c| {
        ["worker-0", "worker-1"].iter().fold(c, |c, node| c.ready(node, "False", 25).ready(node, "True", 25))
    });
    tape.at(40, |c| {
        let name = [("currentConfig", "rendered-master-2"), ("desiredConfig", "rendered-master-2")];
        ["master-0", "master-1", "master-2"].iter().fold(c.finish_control_plane(40), |c, node| c.annotate(node, &name))
    });
    assert!(tape.replay_until(50).pop().unwrap().0["phase"].is_null());
}
