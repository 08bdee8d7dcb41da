//! The dashboards, without Grafana: its schema package, a layout lint, and every query on a real Prometheus.

use crate::docs::assert_known_metrics;
use crate::support::process::{command, succeed};
use crate::support::prometheus::{Prometheus, scrapes_of};
use crate::support::{items, read, repository, text};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const END: f64 = 1_772_366_400.0;

pub fn dashboard(name: &str) -> Value {
    serde_json::from_str(&read(&format!("dashboards/{name}.json"))).unwrap()
}

/// Every query's result by `TITLE/REF`, with the variables filled in as Grafana would.
pub fn results(
    prometheus: &Prometheus,
    name: &str,
    label: &str,
    cluster: &str,
    time: Option<f64>,
) -> BTreeMap<String, Vec<String>> {
    let mut results = BTreeMap::new();
    for panel in items(&dashboard(name)["panels"]) {
        for target in items(&panel["targets"]) {
            let query = text(&target["expr"]).replace("$cluster_label", label).replace("$cluster", cluster);
            results.insert(
                format!("{}/{}", text(&panel["title"]), text(&target["refId"])),
                prometheus.query(&query, time),
            );
        }
    }
    results
}

#[test]
fn they_fit_grafanas_own_schema() {
    need!("node", "tsc");
    succeed(command("node").arg(repository("tests/web/dashboards.mjs")));
}

#[test]
fn panels_use_real_metrics_known_units_and_the_grid_once() {
    for name in ["cluster", "fleet"] {
        let dashboard = dashboard(name);
        assert_known_metrics(&dashboard.to_string());
        let (mut ids, mut cells) = (BTreeSet::new(), BTreeSet::new());
        for panel in items(&dashboard["panels"]) {
            let title = text(&panel["title"]);
            assert!(ids.insert(panel["id"].as_u64()) && panel["datasource"]["uid"] == "${datasource}", "{title}");
            let overrides =
                items(&panel["fieldConfig"]["overrides"]).iter().flat_map(|each| items(&each["properties"]));
            let units = overrides.filter(|property| property["id"] == "unit").map(|property| &property["value"]);
            let mut units = units.chain([&panel["fieldConfig"]["defaults"]["unit"]]).filter_map(Value::as_str);
            assert!(units.all(|unit| ["none", "percentunit", "dtdhms", "s"].contains(&unit)), "{title}");
            let [x, y, w, h] = ["x", "y", "w", "h"].map(|key| panel["gridPos"][key].as_u64().unwrap());
            assert!(x + w <= 24 && (x..x + w).all(|x| (y..y + h).all(|y| cells.insert((x, y)))), "{title} overlaps");
        }
    }
    assert!(read("dashboards/fleet.json").contains(&format!("/d/{}?", text(&dashboard("cluster")["uid"]))));
}

#[test]
fn every_cluster_panel_shows_a_replayed_upgrade_with_and_without_a_cluster_label() {
    need!("prometheus", "promtool");
    let (blocked, healthy) = (scrapes_of("blocked-drain"), scrapes_of("healthy"));
    let timelines = [
        (r#"pod="a""#, &blocked[..]),
        (r#"pod="a",site="east""#, &blocked),
        (r#"pod="b",site="east""#, &blocked),
        (r#"site="west""#, &healthy[..61]),
    ];
    let prometheus = Prometheus::holding(&timelines, END);
    let stuck = results(&prometheus, "cluster", "site", "east", Some(END));
    assert_eq!(stuck, results(&prometheus, "cluster", "site", "", Some(END)));

    let resources = |value: &str| {
        ["clusteroperators", "clusterversions", "machineconfigpools", "nodes"]
            .map(|name| format!("{name}={value}"))
            .join(" ")
    };
    let expected = [
        ("Verdict/A", "=6"),
        ("Upgrade/A", "4.19.14/4.20.2=1"),
        ("Upgrade/B", ""),
        ("Phase/A", "control_plane=1"),
        ("Phase/B", ""),
        ("Phase/C", ""),
        ("Waiting on/A", "machine-config=1"),
        ("Waiting on/B", "master=1"),
        ("Waiting on/C", ""),
        ("Waiting on/D", ""),
        ("Waiting on/E", ""),
        (
            "Cause/A",
            "drain_blocked/oc get poddisruptionbudgets,pods -n payments -o wide/budget_at_zero/payments/ledger=1",
        ),
        ("Complete/A", "=0.8052"),
        ("The cluster says/A", "=0.87"),
        ("Since last progress/A", "=4770"),
        ("Estimated time left/A", ""),
        ("Progress/A", "=0.8052"),
        ("Progress/B", "=0.7872"),
        ("Progress/C", "=0.87"),
        ("Findings/A", "drain_blocked/payments/ledger=1 node_degraded/master-1=1 operator_unhealthy/machine-config=1"),
        ("The next upgrade would take/A", ""),
        ("Before the next upgrade/A", ""),
        ("Stuck conditions/A", "Progressing/machine-config=5565 Degraded/machine-config=3570"),
        ("Pools/A", "master=1 worker=6"),
        ("Pools/B", "master=3 worker=6"),
        ("Pools/C", "master=1 worker=0"),
        ("Pools/D", "master=1 worker=0"),
        ("Pools/E", "master=0 worker=0"),
        ("Exporter health/A", &resources("1")),
        ("Exporter health/B", &resources("0")),
        ("Exporter health/C", &resources("0")),
    ];
    for (query, rows) in expected {
        assert_eq!(stuck[query].join(" "), rows, "{query}");
    }
    let durations: Vec<_> = stuck["Past upgrades/A"].iter().map(|row| row.rsplit('/').next().unwrap()).collect();
    assert_eq!(durations, ["4.19.14=5700", "4.18.9=7680", "4.18.22=4200"]);
    assert!(["etcd=0", "machine-config=2"].iter().all(|row| stuck["Operators/A"].iter().any(|each| each == row)));
    assert_eq!(stuck.len(), expected.len() + 2, "a query has no expectation");

    let moving = results(&prometheus, "cluster", "site", "west", Some(END));
    assert_eq!([&moving["Verdict/A"][0], &moving["Waiting on/A"].join(" ")], ["=1", "dns=1 network=1"]);
    assert!((2400.0..4800.0).contains(&moving["Estimated time left/A"][0][1..].parse::<f64>().unwrap()), "{moving:?}");
    let timeline = |minutes_ago: f64| {
        results(&prometheus, "cluster", "site", "west", Some(END - minutes_ago * 60.0)).remove("Operators/A").unwrap()
    };
    assert!(
        [(50.0, "kube-scheduler=1"), (26.0, "kube-scheduler=2"), (0.0, "kube-scheduler=0")]
            .iter()
            .all(|(ago, row)| timeline(*ago).contains(&(*row).to_owned()))
    );
}

#[test]
fn the_fleet_table_puts_the_worst_first_and_shows_a_cluster_that_went_silent() {
    need!("prometheus", "promtool");
    let (stall, healthy) = (scrapes_of("operator-stall"), scrapes_of("healthy"));
    let mut vanished = scrapes_of("refused-release");
    vanished[20..].iter_mut().for_each(|scrape| scrape.samples.clear());
    let prometheus = Prometheus::holding(
        &[(r#"site="a""#, &healthy[..61]), (r#"site="b""#, &stall), (r#"site="c""#, &vanished)],
        END,
    );
    let fleet = results(&prometheus, "fleet", "site", ".*", Some(END));
    let expected = [
        ("Clusters/A", "=2"),
        ("Upgrading/A", "=2"),
        ("Stuck/A", "=1"),
        ("Slow/A", "=0"),
        ("Silent/A", "=1"),
        ("Clusters, worst first/A", "b=6 c=4.5 a=1"),
        ("Clusters, worst first/B", "a/4.19.14/4.20.2=1 b/4.19.14/4.20.2=1"),
        ("Clusters, worst first/C", "a/control_plane=1 b/control_plane=1"),
        ("Clusters, worst first/D", "a=0.4766 b=0.4192"),
        ("Clusters, worst first/E", "a=0 b=4785"),
        ("Clusters, worst first/G", ""),
        ("Stalls by operator and release/A", "ingress/4.20.2=1"),
        ("Causes/A", "b/operator_slow/oc get pods -n openshift-ingress-operator -o wide/no_progress/ingress=1"),
        ("Findings/A", "b/operator_slow/ingress=1"),
    ];
    for (query, rows) in expected {
        assert_eq!(fleet[query].join(" "), rows, "{query}");
    }
    assert!(matches!(&fleet["Clusters, worst first/F"][..], [only] if only.starts_with("a=")));
    assert_eq!(fleet.len(), expected.len() + 1, "a query has no expectation");

    let alone = results(&Prometheus::holding(&[(r#"pod="a""#, &stall)], END), "fleet", "cluster", ".*", Some(END));
    assert_eq!([&alone["Clusters/A"][..], &alone["Clusters, worst first/A"]].concat(), ["=1", "=6"]);
}

#[test]
fn both_show_how_the_next_upgrade_would_go() {
    need!("prometheus", "promtool");
    let (ready, blocked) = (scrapes_of("healthy"), scrapes_of("not-ready"));
    let prometheus = Prometheus::holding(&[(r#"site="a""#, &ready), (r#"site="b""#, &blocked)], END);
    assert_eq!(results(&prometheus, "fleet", "site", ".*", Some(END))["Clusters, worst first/G"], ["a=1", "b=3"]);
    let panels = results(&prometheus, "cluster", "site", "b", Some(END));
    assert_eq!(
        panels["Before the next upgrade/A"],
        ["refuses/not_upgradeable/version=1", "stalls/budget_blocks_drain/payments/ledger=1"]
    );
    assert_eq!(panels["The next upgrade would take/A"], ["=6400"]);
}

/// Grafana draws nothing for `noValue` where a panel shows names, so each state needs a series of its own.
#[test]
fn a_panel_that_shows_names_is_never_blank() {
    need!("prometheus", "promtool");
    let (healthy, mut blind) = (scrapes_of("healthy"), scrapes_of("refused-release"));
    for scrape in &mut blind {
        scrape.samples = vec![(r#"openshift_upgrade_verdict{verdict="unknown"}"#.into(), 1.0)];
    }
    let prometheus = Prometheus::holding(&[(r#"site="idle""#, &healthy), (r#"site="blind""#, &blind)], END);
    let shown = |site| {
        let (results, dashboard) = (results(&prometheus, "cluster", "site", site, Some(END)), dashboard("cluster"));
        let mut names = Vec::new();
        for panel in items(&dashboard["panels"]).iter().filter(|panel| panel["options"]["textMode"] == "name") {
            let has_series =
                |target: &&Value| !results[&format!("{}/{}", text(&panel["title"]), text(&target["refId"]))].is_empty();
            names.extend(
                items(&panel["targets"])
                    .iter()
                    .filter(has_series)
                    .map(|target| text(&target["legendFormat"]).to_owned()),
            );
        }
        names
    };
    assert_eq!(shown("idle"), ["{{from}} → {{target}}", "{{phase}}", "No operator or pool"]);
    assert_eq!(shown("blind"), ["No data", "Unknown", "Unknown"]);
    assert_eq!(shown("never-seen"), ["No data"; 3]);
}

/// Federation drops staleness markers, as these blocks do, so a cluster's last two releases overlap for five minutes.
#[test]
fn a_cluster_that_starts_an_upgrade_breaks_no_join_and_shows_its_new_target() {
    need!("prometheus", "promtool");
    let (stall, healthy) = (scrapes_of("operator-stall"), scrapes_of("healthy"));
    let prometheus = Prometheus::holding(&[(r#"site="a""#, &healthy[..4]), (r#"site="b""#, &stall)], END);
    assert_eq!(prometheus.query(r#"count(openshift_upgrade_info{site="a"})"#, Some(END)), ["=2"]);
    let fleet = results(&prometheus, "fleet", "site", ".*", Some(END));
    assert_eq!(fleet["Stalls by operator and release/A"], ["ingress/4.20.2=1"]);
    assert_eq!(fleet["Clusters, worst first/B"], ["a/4.19.14/4.20.2=1", "b/4.19.14/4.20.2=1"]);
    assert_eq!(results(&prometheus, "cluster", "site", "a", Some(END))["Upgrade/A"], ["4.19.14/4.20.2=1"]);
}
