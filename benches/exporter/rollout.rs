//! What an event costs: `replay` of a worker rollout, by the number of nodes and of pools.

use crate::measure::{cpu_time, median};
use crate::support::cluster::{Cluster, LONG_AGO, NEW};
use crate::support::exporter::binary;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use std::io::Write;
use std::time::Duration;

const WAVE: SignedDuration = SignedDuration::from_mins(8);
const STEPS: [fn(&mut Cluster, &str, i64); 5] = [
    |cluster, node, minute| _ = cluster.pick(node, minute),
    |cluster, node, _| _ = cluster.drained(node),
    |cluster, node, minute| _ = cluster.ready(node, "Unknown", minute),
    |cluster, node, minute| _ = cluster.ready(node, "True", minute),
    |cluster, node, minute| _ = cluster.finish(node, minute),
];

/// Each node takes five events, and each event has an instant of its own and is followed by one of its pool.
fn recording(nodes: usize, pools: usize, at_once: usize) -> tempfile::NamedTempFile {
    let mut cluster = Cluster::new();
    let pools: Vec<_> = (0..pools).map(|index| format!("pool{index:02}")).collect();
    for index in 0..20 {
        cluster.add_operator(&format!("operator-{index}"), NEW);
    }
    cluster.remove("worker-0").remove("worker-1");
    for pool in &pools {
        cluster.add_pool(pool, nodes / pools.len());
        cluster.object("MachineConfigPool", pool)["spec"]["maxUnavailable"] = at_once.div_ceil(pools.len()).into();
    }
    cluster.reach_workers(60);

    let began: Timestamp = cluster.time(60).parse().unwrap();
    let mut events: Vec<(Timestamp, Value)> = cluster.objects.iter().map(|object| (began, object.clone())).collect();
    for index in 0..nodes {
        let pool = &pools[index % pools.len()];
        let name = format!("{pool}-{}", index / pools.len());
        for (at, node) in trip(&mut cluster, &name, began, index as f64 / at_once as f64) {
            events.push((at, node));
            let status = cluster.object("MachineConfigPool", pool);
            status["status"]["updatedMachineCount"] = (index / pools.len()).into();
            events.push((at + SignedDuration::from_millis(1), status.clone()));
        }
    }
    written(events)
}

/// The nodes of a hosted cluster are updated in place, a tenth at a time.
fn hosted_recording(nodes: usize) -> tempfile::NamedTempFile {
    let mut cluster = Cluster::new().hosted();
    for index in 3..nodes {
        cluster.join_node_pool(&format!("apps-{index}"), "v1.32.8", LONG_AGO);
    }
    let began: Timestamp = cluster.time(60).parse().unwrap();
    let mut events: Vec<(Timestamp, Value)> = cluster.objects.iter().map(|object| (began, object.clone())).collect();
    for index in 0..nodes {
        let name = format!("apps-{index}");
        let mut trip = trip(&mut cluster, &name, began, index as f64 * 10.0 / nodes as f64);
        trip.last_mut().unwrap().1["status"]["nodeInfo"]["kubeletVersion"] = "v1.33.5".into();
        events.extend(trip);
    }
    written(events)
}

/// The events of a node that is picked so many `waves` after the rollout `began`.
fn trip(cluster: &mut Cluster, name: &str, began: Timestamp, waves: f64) -> Vec<(Timestamp, Value)> {
    // The builder's steps cost as much as the cluster is large, so each node goes through them alone.
    let mut alone = Cluster::new();
    alone.objects = vec![cluster.object("Node", name).clone()];
    let picked = began + SignedDuration::from_secs(5) + WAVE.mul_f64(waves);
    let steps = (0..).zip(STEPS).map(|(count, step)| {
        let at = picked + WAVE * count / 5;
        step(&mut alone, name, 60 + at.duration_since(began).as_mins());
        (at, alone.objects[0].clone())
    });
    steps.collect()
}

fn written(mut events: Vec<(Timestamp, Value)>) -> tempfile::NamedTempFile {
    events.sort_by_key(|(at, _)| *at);
    let mut file = tempfile::NamedTempFile::new().unwrap();
    for (at, object) in events {
        writeln!(file, "{}", json!({"time": at, "type": "MODIFIED", "object": object})).unwrap();
    }
    file
}

/// User and system time. An ended child that has not been waited for still shows it.
fn cpu(recording: &tempfile::NamedTempFile, format: &str) -> Duration {
    median(5, |_| {
        let mut replay = binary();
        replay.arg("replay").arg(recording.path()).args(["-o", format]).stdout(std::process::Stdio::null());
        let mut child = replay.spawn().unwrap();
        while !std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap().contains("zombie") {
            std::thread::sleep(Duration::from_millis(2));
        }
        let used = cpu_time(child.id());
        assert!(child.wait().unwrap().success());
        used
    })
}

pub fn by_nodes_and_pools() {
    for (pace, of_200, of_2000) in [("a tenth at a time", 20, 200), ("one at a time", 1, 1)] {
        let recordings = [recording(200, 1, of_200), recording(2000, 1, of_2000), recording(2000, 50, of_2000.max(50))];
        for format in ["text", "json"] {
            let [small, large, pools] = recordings.each_ref().map(|recording| cpu(recording, format));
            println!(
                "rollout, {pace}, {format}: 200 nodes {small:.0?}; 2,000 nodes {large:.0?} ({:.1} times); \
                 in 50 pools {pools:.0?} ({:.1} times that)",
                large.div_duration_f64(small),
                pools.div_duration_f64(large),
            );
        }
    }
    let [small, large] = [200, 2000].map(|nodes| cpu(&hosted_recording(nodes), "text") / (nodes * STEPS.len()) as u32);
    println!("rollout, hosted, for each event: 200 nodes {small:.0?}; 2,000 nodes {large:.0?}");
    println!("rollout, 2,000 nodes all at once, text: {:.0?}", cpu(&recording(2000, 1, 2000), "text"));
}
