//! How long it would take, and whether that fits.

use super::{ask, preflight};
use crate::support::cluster::{Cluster, NEW};
use crate::support::exporter::run;
use crate::support::tape::Tape;
use serde_json::json;

/// Its past upgrades took 60, 90, 80 and, stalled, 2,000 minutes, and its twelve workers came back ten minutes apart.
fn experienced() -> Cluster {
    let mut cluster = Cluster::new();
    for (patch, began, minutes) in [(15, -9000, 60), (16, -8000, 90), (17, -7000, 2000), (18, -3000, 80)] {
        let version = format!("4.19.{patch}");
        cluster.begin(&version, began).update_through("machine-config", began + 9).complete(began + minutes);
    }
    for index in 0..12 {
        let name = format!("worker-{index}");
        cluster.remove(&name).add_node(&name, &["worker"], "old");
        cluster.ready(&name, "False", -2950).ready(&name, "True", -2940 + 10 * index);
    }
    cluster
}

#[test]
fn past_upgrades_that_stalled_for_a_day_set_the_pace_of_neither_the_forecast_nor_the_estimate() {
    let mut cluster = Cluster::new();
    cluster.begin("4.19.15", -9000).complete(-7200).begin("4.19.16", -5000).update_through("machine-config", -4000);
    let forecast = ask(cluster.complete(-3200), &[]).0["forecast"]["likelySeconds"].as_i64().unwrap();
    let estimate = cluster.begin(NEW, 0).status(0).0["estimatedCompletionAt"].take();
    assert_eq!((forecast, estimate), (75 * 60, cluster.time(75).into()));
}

#[test]
fn it_comes_from_the_clusters_own_history_and_its_pools_last_rollout() {
    let forecast = ask(&experienced(), &[]).0["forecast"].take();
    assert_eq!([&forecast["controlPlaneSeconds"], &forecast["pools"][0]["waveSeconds"]], [80 * 60, 10 * 60]);
    let minutes = ["lowSeconds", "likelySeconds", "highSeconds"].map(|field| forecast[field].as_i64().unwrap() / 60);
    assert_eq!(minutes, [87, 175, 350]);
    assert!(forecast["basis"].to_string().contains("median of 3 past upgrades"), "{forecast}");

    let fresh = ask(&Cluster::new(), &[]).0["forecast"].take();
    assert_eq!((&fresh["likelySeconds"], &fresh["pools"][0]["measured"]), (&json!(75 * 60), &json!(false)));
}

#[test]
fn the_least_max_unavailable_that_would_fit_a_window_is_named_and_does_fit() {
    let mut cluster = experienced();
    let missed = ask(&cluster, &["--window", "100m"]);
    assert_eq!(missed.summary(), "blocked");
    assert_eq!(missed.0["window"]["wouldFitWith"], json!([{"pool": "worker", "maxUnavailable": 3}]));
    assert!(preflight(&cluster, &["--window", "100m"]).stdout.contains("maxUnavailable of 3 on pool worker"));
    assert!(preflight(&cluster, &["--window", "70m"]).stdout.contains("no maxUnavailable would make it fit"));
    for (setting, answer) in [(2, "blocked"), (3, "ready")] {
        cluster.object("MachineConfigPool", "worker")["spec"]["maxUnavailable"] = setting.into();
        assert_eq!(ask(&cluster, &["--window", "100m"]).summary(), answer);
    }
}

#[test]
fn a_stall_that_was_watched_is_left_out_of_the_forecast() {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress(), 10);
    tape.at(100, |c| c.update_through("network", 100).render("new", 100));
    tape.at(130, |c| c.finish_control_plane(130).finish("worker-0", 130).finish("worker-1", 130));
    let scrapes = run(["replay", "-", "-o", "metrics"], &tape.text).stdout;
    let forecast = scrapes.lines().rfind(|line| line.starts_with("openshift_upgrade_forecast_seconds "));
    assert!(forecast.is_some_and(|line| line.ends_with(" 2458.0")), "{forecast:?}");
}
