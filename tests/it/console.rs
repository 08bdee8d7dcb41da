//! The console's dashboard: the rules by which OpenShift's monitoring plugin reads it, and its queries on a real Prometheus.

use crate::deploy::kustomize;
use crate::support::prometheus::{Prometheus, scrapes_of};
use crate::support::{items, read, repository, text};
use serde_json::Value;
use std::collections::BTreeMap;

const END: f64 = 1_772_366_400.0;

fn dashboard() -> Value {
    serde_json::from_str(&read("deploy/chart/console/dashboard.json")).unwrap()
}

fn panels(dashboard: &Value) -> impl Iterator<Item = &Value> {
    items(&dashboard["rows"]).iter().flat_map(|row| items(&row["panels"]))
}

#[test]
fn it_is_where_the_console_looks_and_uses_only_what_the_console_draws() {
    need!("kubectl");
    let [object] = &kustomize(&repository("deploy/console"))[..] else { panic!("not one object") };
    assert_eq!(object["metadata"]["namespace"], "openshift-config-managed");
    assert_eq!(object["metadata"]["labels"]["console.openshift.io/dashboard"], "true");
    let [json] = Vec::from_iter(object["data"].as_object().unwrap().values())[..] else { panic!("not one value") };
    assert!(!text(json).contains("${") && !text(json).contains("datasource"));

    let dashboard: Value = serde_json::from_str(text(json)).unwrap();
    for variable in items(&dashboard["templating"]["list"]) {
        assert!(variable["type"] == "query" && text(&variable["query"]).starts_with("label_values("));
        assert_eq!(variable["hide"], 0, "the console hides any other variable");
    }
    for row in items(&dashboard["rows"]) {
        assert_eq!(items(&row["panels"]).iter().map(|panel| panel["span"].as_u64().unwrap()).sum::<u64>() % 12, 0);
    }
    for panel in panels(&dashboard) {
        let title = text(&panel["title"]);
        assert!(["graph", "singlestat", "table"].contains(&text(&panel["type"])), "{title}");
        assert!(items(&panel["valueMaps"]).iter().all(|map| map["op"] == "="), "{title}");
        for target in items(&panel["targets"]).iter().filter(|_| panel["type"] == "table") {
            let patterns: Vec<_> = items(&panel["styles"]).iter().map(|style| text(&style["pattern"])).collect();
            let labels = text(&target["expr"]).split_once(" by (").unwrap().1.split_once(')').unwrap().0;
            assert!(labels.split(", ").all(|label| patterns.contains(&label)), "{title} hides a label");
            assert!(patterns.contains(&format!("Value #{}", text(&target["refId"])).as_str()), "{title}");
            assert!(items(&panel["styles"]).iter().all(|style| style["alias"].is_string()), "{title}");
        }
    }
}

/// The console takes the colour of the last threshold that is strictly below the value.
#[test]
fn only_ok_and_ready_are_green() {
    let dashboard = dashboard();
    let mut colours = Vec::new();
    for panel in panels(&dashboard).filter(|panel| panel["options"].is_object()) {
        for map in items(&panel["valueMaps"]) {
            let value: f64 = text(&map["value"]).parse().unwrap();
            let thresholds = items(&panel["options"]["fieldOptions"]["thresholds"]);
            let threshold = thresholds.iter().rfind(|each| each["value"].as_f64().unwrap() < value).unwrap();
            colours.push(format!("{} {}", text(&map["text"]), text(&threshold["color"])));
        }
    }
    assert_eq!(
        colours.join(", "),
        "OK green, Paused blue, Unknown yellow, Slow yellow, Refused red, Stalled red, Ready green, Unknown yellow, Blocked red"
    );
}

#[test]
fn every_panel_shows_its_own_exporter_once_however_many_replicas_it_has() {
    need!("prometheus", "promtool");
    let (stalled, unready, moving) = (scrapes_of("blocked-drain"), scrapes_of("not-ready"), scrapes_of("healthy"));
    let timelines = [
        (r#"job="stalled",pod="a""#, &stalled[..]),
        (r#"job="stalled",pod="b""#, &stalled),
        (r#"job="unready""#, &unready),
        (r#"job="moving""#, &moving[..61]),
    ];
    let (prometheus, dashboard) = (Prometheus::holding(&timelines, END), dashboard());
    let shown = |job: &str| -> BTreeMap<&str, String> {
        let of_panel = |panel: &Value| {
            let queries = items(&panel["targets"]).iter().map(|target| text(&target["expr"]).replace("$job", job));
            let rows = queries.flat_map(|query| prometheus.query(&query, Some(END))).collect::<Vec<_>>().join(" ");
            let map = items(&panel["valueMaps"]).iter().find(|map| rows == format!("={}", text(&map["value"])));
            map.map_or(rows, |map| text(&map["text"]).to_owned())
        };
        panels(&dashboard).map(|panel| (text(&panel["title"]), of_panel(panel))).collect()
    };

    let mut stalled = shown("stalled");
    let cause = stalled.remove("Cause").unwrap();
    assert!(cause.contains("PDB payments/ledger refuses") && cause.matches("Next").count() == 1);
    let expected = [
        ("Verdict", "Stalled"),
        ("Complete", "=0.8"),
        ("Phase", "Control plane"),
        ("Likely minutes left", ""),
        ("Cluster", "demo=1"),
        ("Waiting on", "pool master=1"),
        ("Minutes since progress", "=79"),
        ("Releases", "4.19.14/4.20.2=1"),
        ("Progress, in percent", "=80.52 =78.72 =87"),
        ("Awaited operators", "machine-config=1"),
        ("Stuck conditions", "Degraded/machine-config=59 Progressing/machine-config=92"),
        ("Pools", "master=3 worker=6 master=1 worker=6 master=1 worker=0 master=1 worker=0 master=0 worker=0"),
        ("Readiness", ""),
        ("Likely minutes", ""),
        ("Before the next upgrade", ""),
    ];
    assert_eq!(stalled, expected.map(|(title, rows)| (title, rows.to_owned())).into());

    let (unready, moving) = (shown("unready"), shown("moving"));
    assert_eq!([&unready["Verdict"], &unready["Readiness"], &unready["Likely minutes"]], ["OK", "Blocked", "=106"]);
    assert!(unready["Before the next upgrade"].contains("stalls/budget_blocks_drain/payments/ledger"));
    assert_eq!([&moving["Awaited operators"], &moving["Cause"]], ["dns=1 network=1", ""]);
    assert!((40..80).contains(&moving["Likely minutes left"][1..].parse::<u32>().unwrap()));
    assert_eq!(shown("gone")["Verdict"], "");
}
