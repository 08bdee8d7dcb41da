//! The dashboards, without Grafana: its schema package, the rules by which it draws, and every query on a real Prometheus.

use crate::docs::assert_known_metrics;
use crate::support::process::{command, succeed};
use crate::support::prometheus::{Prometheus, Scrape, scrapes_of};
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
            // Not `dtdhms`: its 01:18:55 reads as a time of day.
            assert!(
                units.all(|unit| ["none", "percentunit", "dtdurations", "s", "time:ddd HH:mm"].contains(&unit)),
                "{title}"
            );
            let [x, y, w, h] = ["x", "y", "w", "h"].map(|key| panel["gridPos"][key].as_u64().unwrap());
            assert!(x + w <= 24 && (x..x + w).all(|x| (y..y + h).all(|y| cells.insert((x, y)))), "{title} overlaps");
        }
    }
    assert!(read("dashboards/fleet.json").contains(&format!("/d/{}?", text(&dashboard("cluster")["uid"]))));
}

/// With Grafana's menu docked on a laptop, the 24 grid columns are this many pixels wide, and 16 rows are in view.
const BOARD_PIXELS: u64 = 1110;
const FIRST_SCREEN_ROWS: u64 = 16;

fn panel(name: &str, title: &str) -> Value {
    items(&dashboard(name)["panels"]).iter().find(|panel| panel["title"] == title).expect(title).clone()
}

fn column_property<'a>(panel: &'a Value, column: &str, id: &str) -> Option<&'a Value> {
    let overrides =
        items(&panel["fieldConfig"]["overrides"]).iter().filter(|each| each["matcher"]["options"] == column);
    overrides.flat_map(|each| items(&each["properties"])).find(|each| each["id"] == id).map(|each| &each["value"])
}

fn column_pixels(panel: &Value, column: &str) -> u64 {
    let width = column_property(panel, column, "custom.width").or(column_property(panel, column, "custom.minWidth"));
    width.and_then(Value::as_u64).unwrap_or(150)
}

#[test]
fn no_column_falls_off_the_right_edge() {
    for name in ["cluster", "fleet"] {
        for panel in items(&dashboard(name)["panels"]).iter().filter(|panel| panel["type"] == "table") {
            let columns =
                items(&panel["transformations"]).last().unwrap()["options"]["renameByName"].as_object().unwrap();
            let needed: u64 = columns.values().map(|column| column_pixels(panel, text(column))).sum();
            let padding = 20;
            assert!(
                needed + padding <= BOARD_PIXELS * panel["gridPos"]["w"].as_u64().unwrap() / 24,
                "{}",
                panel["title"]
            );
        }
    }
}

#[test]
fn the_first_screen_says_how_far_whether_stuck_on_what_and_until_when() {
    let cluster =
        ["Complete", "Verdict", "Waiting on", "Cause", "Expected end", "Range of the end", "Next upgrade", "Pools"];
    let fleet = ["Stuck", "Unknown", "Silent", "Behind", "Causes, worst first"];
    for (name, titles) in [("cluster", &cluster[..]), ("fleet", &fleet)] {
        for title in titles {
            let place = &panel(name, title)["gridPos"];
            assert!(place["y"].as_u64().unwrap() + place["h"].as_u64().unwrap() <= FIRST_SCREEN_ROWS, "{title}");
        }
    }
    assert_eq!(panel("cluster", "Next upgrade")["options"]["colorMode"], "background");
}

#[test]
fn a_cause_wraps_in_old_and_new_versions_of_grafana_and_has_room_for_its_command() {
    for panel in [panel("cluster", "Cause"), panel("fleet", "Causes, worst first")] {
        assert_eq!(column_property(&panel, "Cause", "custom.cellOptions").unwrap()["wrapText"], true);
        assert_eq!(column_property(&panel, "Cause", "custom.wrapText").unwrap(), true);
        assert!(panel["gridPos"]["w"] == 24 && panel["options"]["showHeader"] == false);
        assert!(column_pixels(&panel, "Cause") >= 480);
    }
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
    let mut stuck = results(&prometheus, "cluster", "site", "east", Some(END));
    assert_eq!(stuck, results(&prometheus, "cluster", "site", "", Some(END)));

    let [cause] = &stuck.remove("Cause/A").unwrap()[..] else { panic!("not one cause") };
    assert!(cause.contains("payments/ledger refuses") && cause.contains("-n payments -o wide`"), "{cause}");
    let past = stuck.remove("Past upgrades/A").unwrap();
    let durations: Vec<_> = past.iter().map(|row| row.rsplit('/').next().unwrap()).collect();
    assert_eq!(durations, ["4.19.14=5700", "4.18.9=7680", "4.18.22=4200"]);
    // Grafana keeps Prometheus's order, which is by label.
    let operators = stuck.remove("Operators/A").unwrap();
    let place = |name: &str| operators.iter().position(|row| row.contains(&format!("/{name}="))).expect(name);
    assert!(["etcd", "kube-scheduler", "console", "dns", "machine-config"].map(place).is_sorted(), "{operators:?}");
    assert!(operators[place("etcd")].ends_with("=0") && operators[place("machine-config")].ends_with("=2"));

    let resources = |value: &str| {
        ["clusteroperators", "clusterversions", "machineconfigpools", "nodes"]
            .map(|name| format!("{name}={value}"))
            .join(" ")
    };
    let expected = [
        ("Verdict/A", "=6"),
        // Grafana would round 80.52% up.
        ("Complete/A", "=0.8"),
        ("Upgrade/A", "4.19.14/4.20.2=1"),
        ("Phase/A", "control plane=1"),
        ("Waiting on/A", "pool master=1"),
        ("Since last progress/A", "=4770"),
        ("Last known verdict, and its age/A", "stalled=0"),
        ("Progress/A", "=0.8"),
        ("Progress/B", "=0.78"),
        ("Progress/C", "=0.87"),
        ("Findings/A", "drain_blocked/payments/ledger=1 node_degraded/master-1=1 operator_unhealthy/machine-config=1"),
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
    assert_eq!(with_rows(stuck), expected.map(|(query, rows)| (query.to_owned(), rows.to_owned())).into());

    let moving = results(&prometheus, "cluster", "site", "west", Some(END));
    assert_eq!([&moving["Verdict/A"][0], &moving["Waiting on/A"].concat()], ["=1", "dns, network=1"]);
    assert_eq!(moving["Cause/A"], ["Nothing is slow, stalled or refused.=1"]);
    let ends = ["Range of the end/A", "Expected end/A", "Range of the end/B"];
    let seconds_left = ends.map(|query| moving[query][0][1..].parse::<f64>().unwrap() / 1000.0 - END);
    assert!(seconds_left.is_sorted() && (2400.0..4800.0).contains(&seconds_left[1]), "{seconds_left:?}");
    for (minutes_ago, state) in [(50.0, 1), (26.0, 2), (0.0, 0)] {
        let then = results(&prometheus, "cluster", "site", "west", Some(END - minutes_ago * 60.0));
        assert!(then["Operators/A"].iter().any(|row| row.ends_with(&format!("/kube-scheduler={state}"))));
        let is_brief =
            |row: &String| !row.starts_with("None") && row.rsplit('=').next().unwrap().parse::<u32>().unwrap() < 300;
        assert!(!then["Stuck conditions/A"].iter().any(is_brief));
    }
}

/// The queries that have rows, with the rows joined.
fn with_rows(results: BTreeMap<String, Vec<String>>) -> BTreeMap<String, String> {
    results.into_iter().filter(|(_, rows)| !rows.is_empty()).map(|(query, rows)| (query, rows.join(" "))).collect()
}

/// A stall whose last 20 minutes have only these samples.
fn stall_that_ends_with(samples: &[(&str, f64)]) -> Vec<Scrape> {
    let mut scrapes = scrapes_of("operator-stall");
    for scrape in scrapes.iter_mut().rev().take(20) {
        scrape.samples = samples.iter().map(|(series, value)| ((*series).to_owned(), *value)).collect();
    }
    scrapes
}

const BLIND: [(&str, f64); 2] =
    [(r#"openshift_upgrade_verdict{verdict="unknown"}"#, 1.0), (r#"openshift_upgrade_verdict{verdict="ok"}"#, 0.0)];

#[test]
fn the_fleet_puts_the_worst_first_and_remembers_a_cluster_that_stalled_and_went_silent() {
    need!("prometheus", "promtool");
    let (stall, healthy, refused) =
        (scrapes_of("operator-stall"), scrapes_of("healthy"), scrapes_of("refused-release"));
    let (silent, blind) = (stall_that_ends_with(&[]), stall_that_ends_with(&BLIND));
    let timelines = [
        (r#"site="a""#, &healthy[..61]),
        (r#"site="b""#, &refused),
        (r#"site="c""#, &silent),
        (r#"site="d""#, &blind),
        (r#"site="e""#, &stall),
    ];
    let prometheus = Prometheus::holding(&timelines, END);
    let fleet = results(&prometheus, "fleet", "site", ".*", Some(END));
    let expected = [
        ("Clusters/A", "=5"),
        ("Upgrading/A", "=3"),
        ("Stuck/A", "=4"),
        ("Slow/A", "=0"),
        ("Unknown/A", "=1"),
        ("Silent/A", "=1"),
        ("Clusters, worst first/A", "e=6 b=5 c=4.5 d=3 a=1"),
        // Without a staleness marker, Prometheus repeats the last sample for five minutes.
        ("Clusters, worst first/B", "c/stalled=960 d/stalled=960"),
        ("Clusters, worst first/C", "a/control_plane=1 b/requested=1 e/control_plane=1"),
        ("Clusters, worst first/D", "a/4.20.2=1 b/4.20.2=1 e/4.20.2=1"),
        ("Clusters, worst first/E", "a=0.47 b=0 e=0.41"),
        ("Stalls by operator and release/A", "ingress/4.20.2=1"),
        ("Findings/A", "b/release_refused/4.20.2=1 e/operator_slow/ingress=1"),
    ];
    for (query, rows) in expected {
        assert_eq!(fleet[query].join(" "), rows, "{query}");
    }
    assert!(fleet["Clusters, worst first/F"].contains(&"e=4785".into()));
    assert!(matches!(&fleet["Clusters, worst first/G"][..], [only] if only.starts_with("a=")));
    let phases = column_property(&panel("fleet", "Clusters, worst first"), "Phase", "mappings").unwrap().clone();
    assert_eq!(phases[0]["options"]["control_plane"]["text"], "control plane");

    let causes = &fleet["Causes, worst first/A"];
    assert!(causes.len() == 4 && causes[3].starts_with("b/"), "{causes:?}");
    assert!(causes.iter().any(|row| row.starts_with("c/When last known: Waiting on ingress")), "{causes:?}");
    assert!(causes.iter().any(|row| row.starts_with("e/Waiting on ingress")), "{causes:?}");

    let alone = results(&Prometheus::holding(&[(r#"pod="a""#, &stall)], END), "fleet", "cluster", ".*", Some(END));
    assert_eq!([&alone["Clusters/A"][..], &alone["Clusters, worst first/A"]].concat(), ["=1", "=6"]);
}

#[test]
fn nothing_reassures_when_nothing_is_known() {
    need!("prometheus", "promtool");
    let (silent, blind) = (stall_that_ends_with(&[]), stall_that_ends_with(&BLIND));
    let prometheus = Prometheus::holding(&[(r#"site="silent""#, &silent), (r#"site="blind""#, &blind)], END);
    for (site, verdict) in [("silent", "=4.5"), ("blind", "=3")] {
        let mut shown = with_rows(results(&prometheus, "cluster", "site", site, Some(END)));
        assert!(shown.remove("Cause/A").unwrap().starts_with("When last known: Waiting on ingress"));
        // Grafana draws nothing for `noValue` where a panel shows names, so each B query is a series named Unknown.
        let expected = [
            ("Verdict/A", verdict),
            ("Last known verdict, and its age/A", "stalled=900"),
            ("Upgrade/B", "=1"),
            ("Phase/B", "=1"),
            ("Waiting on/B", "=1"),
        ];
        assert_eq!(shown, expected.map(|(query, rows)| (query.to_owned(), rows.to_owned())).into());
    }
    assert_eq!(with_rows(results(&prometheus, "fleet", "site", "never-seen", Some(END))), BTreeMap::new());

    let admits_ignorance =
        ["–", "No data", "Unknown", "Not checked", "No estimate", "No range", "No forecast", "known"];
    for name in ["cluster", "fleet"] {
        for panel in items(&dashboard(name)["panels"]) {
            let defaults = &panel["fieldConfig"]["defaults"];
            let is_honest = |words: &str| admits_ignorance.iter().any(|each| words.contains(each));
            assert!(defaults["noValue"].as_str().is_none_or(is_honest), "{}", panel["title"]);
            assert_ne!(defaults["thresholds"]["steps"][0]["color"], "green", "{}", panel["title"]);
        }
    }
}

#[test]
fn waiting_on_is_one_short_phrase_in_every_minute() {
    need!("prometheus", "promtool");
    let scrapes = scrapes_of("paused-workers");
    let prometheus = Prometheus::holding(&[(r#"site="a""#, &scrapes)], END);
    let panel = panel("cluster", "Waiting on");
    let query = text(&panel["targets"][0]["expr"]).replace("$cluster_label", "site").replace("$cluster", "a");
    let at = |minutes_ago: u32| prometheus.query(&query, Some(END - f64::from(minutes_ago) * 60.0));
    let shown: Vec<_> = (0..u32::try_from(scrapes.len()).unwrap()).map(at).collect();
    assert!(shown.iter().all(|rows| rows.len() <= 1 && rows.concat().len() < 64), "{shown:?}");
    assert!(shown.iter().any(|rows| rows.concat().contains("operators, such as")), "{shown:?}");
    assert_eq!(shown[0], ["paused pool worker=1"]);
}

#[test]
fn at_rest_they_show_the_next_upgrade_the_last_one_and_who_is_behind() {
    need!("prometheus", "promtool");
    let (ready, mut blocked) = (scrapes_of("healthy"), scrapes_of("not-ready"));
    for scrape in &mut blocked {
        scrape.samples.retain(|(series, _)| !series.contains("channel_info") && !series.contains("patch_available"));
        scrape
            .samples
            .push((r#"openshift_upgrade_channel_info{channel="eus-4.20",newest_patch="4.19.20"}"#.into(), 1.0));
        scrape.samples.push(("openshift_upgrade_patch_available".into(), 1.0));
    }
    let prometheus = Prometheus::holding(&[(r#"site="a""#, &ready), (r#"site="b""#, &blocked)], END);
    let fleet = results(&prometheus, "fleet", "site", ".*", Some(END));
    assert_eq!(fleet["Clusters, worst first/H"], ["a=1", "b=3"]);
    assert_eq!(
        [&fleet["Behind/A"][..], &fleet["Clusters that are behind/A"]].concat(),
        ["=1", "b/eus-4.20/4.19.20/4.19.14=1"]
    );
    assert!(fleet["Last upgrades/A"][0].starts_with("a/4.20.2="));
    assert_eq!(fleet["Last upgrades/B"], ["a/4.20.2=0"]);

    let panels = results(&prometheus, "cluster", "site", "b", Some(END));
    assert_eq!(panels["Next upgrade/A"], ["=3"]);
    assert_eq!(
        panels["Before the next upgrade/A"],
        ["refuses/not_upgradeable/version=1", "stalls/budget_blocks_drain/payments/ledger=1"]
    );
    assert_eq!(panels["The next upgrade would take/A"], ["=6400"]);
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
    assert_eq!(fleet["Clusters, worst first/D"], ["a/4.20.2=1", "b/4.20.2=1"]);
    assert_eq!(results(&prometheus, "cluster", "site", "a", Some(END))["Upgrade/A"], ["4.19.14/4.20.2=1"]);
}
