//! The rules and the fleet dashboard on 200 simulated clusters.

use crate::dashboards::results;
use crate::support::exporter::Exporter;
use crate::support::process::within;
use crate::support::prometheus::Prometheus;
use serde_json::json;

#[test]
fn two_hundred_clusters_give_one_alert_each_and_one_roll_up() {
    need!("prometheus");
    let mix =
        [("healthy", 180), ("paused-workers", 10), ("operator-stall", 5), ("blocked-drain", 2), ("refused-release", 3)];
    let exporters = mix.map(|(scenario, count)| (scenario, count, Exporter::after_demo(scenario)));
    let targets = exporters.iter().flat_map(|(scenario, count, exporter)| {
        (0..*count).map(move |index| (exporter.address(), json!({"cluster": format!("{scenario}-{index}")})))
    });
    let prometheus = Prometheus::scraping(&targets.collect::<Vec<_>>(), "10s", None);

    let firing = || {
        prometheus
            .query(r#"count by (alertname, severity) (ALERTS{alertstate="firing"})"#, None)
            .join(" ")
            .replace("OpenShiftUpgrade", "")
    };
    let expected =
        "DrainBlocked/warning=2 InProgress/info=7 ReleaseRefused/warning=3 Stalled/critical=7 WaveStalled/warning=1";
    within(180, expected, || firing() == expected);
    assert_eq!(
        prometheus.query(r#"count by (operator, target) (ALERTS{alertname="OpenShiftUpgradeWaveStalled"})"#, None),
        ["ingress/4.20.2=1"]
    );
    prometheus.assert_rules_are_healthy();

    let fleet = results(&prometheus, "fleet", "cluster", ".*", None);
    assert_eq!(
        ["Clusters/A", "Upgrading/A", "Stuck/A", "Silent/A"].map(|query| fleet[query].concat()),
        ["=200", "=20", "=10", "=0"]
    );
    let table = &fleet["Clusters, worst first/A"];
    assert!(table.len() == 200 && table[..7].iter().all(|row| row.ends_with("=6")), "{table:?}");
    assert_eq!(fleet["Stalls by operator and release/A"], ["ingress/4.20.2=5", "machine-config/4.20.2=2"]);

    let allowed = crate::deploy::acm_allowlist().join("|");
    for (what, names) in [("all", "(openshift_upgrade|process)_.+"), ("allowlisted", allowed.as_str())] {
        let counts = format!(r#"count by (cluster) ({{__name__=~"{names}"}})"#);
        let figures = ["min", "max", "sum"].map(|each| prometheus.query(&format!("{each}({counts})"), None).concat());
        println!("{what} series for each cluster (least, most) and in all: {figures:?}");
        assert!(figures[1][1..].parse::<u32>().unwrap() < 250);
    }
}
