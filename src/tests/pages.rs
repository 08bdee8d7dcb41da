//! A sample of generated upgrades through the shipped alert rules: no page without a stall, and one page for each.

use super::invariants::watch;
use super::support::epoch;
use crate::output::metrics;
use crate::simulator::plan::{Fault, Plan};
use crate::simulator::{MINUTE, Timeline, View, generate, simulate};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::Write;
use std::process::Command;

const OF_EACH_SORT: usize = 5;
/// promtool's time grows with the length of a run.
const MOST_MINUTES: i64 = 450;

/// The series that the page rests on, from a new pod after each restart.
fn input_series(timeline: &Timeline) -> Vec<Value> {
    let (mut series, mut pod) = (BTreeMap::<String, Vec<String>>::new(), 0);
    for (minute, (moments, report)) in watch(timeline).enumerate() {
        pod += moments.iter().filter(|moment| moment.view == View::Restarted).count();
        if moments[moments.len() - 1].view == View::NotRunning {
            continue;
        }
        let scrape = metrics::render(&report, None);
        for line in scrape.lines().filter(|line| line.starts_with("openshift_upgrade_stall_seconds{")) {
            let (name, value) = line.split_once("} ").unwrap();
            let values = series.entry(format!("{name},pod=\"{pod}\"}}")).or_default();
            values.resize(minute, "_".into());
            values.extend([value.to_owned(), "stale".into()]);
        }
    }
    series.iter().map(|(name, values)| json!({"series": name, "values": values.join(" ")})).collect()
}

fn assert_pages(seed: u64, timeline: &Timeline, pages: u32) {
    let firing =
        |offset| format!(r#"count(ALERTS{{alertname="OpenShiftUpgradeStalled", alertstate="firing"}} {offset})"#);
    let beginnings = format!("count_over_time(({} unless {})[1d:1m]) or vector(0)", firing(""), firing("offset 1m"));
    let end = format!("{}s", timeline.truth.last().unwrap().at);
    let check = json!({"expr": beginnings, "eval_time": end, "exp_samples": [{"labels": "{}", "value": pages}]});
    let test = json!({"interval": "1m", "input_series": input_series(timeline), "promql_expr_test": [check]});
    let rules = concat!(env!("CARGO_MANIFEST_DIR"), "/alerts/rules.yaml");
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "{}", json!({"rule_files": [rules], "evaluation_interval": "1m", "tests": [test]})).unwrap();
    let output = Command::new("promtool").args(["test", "rules"]).arg(file.path()).output().unwrap();
    assert!(
        output.status.success(),
        "seed {seed}: {}",
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
    );
}

/// The first plans that `is_wanted`, of those with an outage or a restart.
fn sample(is_wanted: impl Fn(&Plan, &Timeline) -> bool) -> impl Iterator<Item = (u64, Timeline)> {
    let plans = (0..).map(|seed| (seed, generate(seed))).filter(|(_, plan)| !plan.blind_spots.is_empty());
    let runs = plans.map(|(seed, plan)| (seed, simulate(plan.clone(), epoch()), plan));
    let wanted = runs.filter(move |(_, timeline, plan)| {
        timeline.truth.last().unwrap().at < MOST_MINUTES * MINUTE && is_wanted(plan, timeline)
    });
    wanted.map(|(seed, timeline, _)| (seed, timeline)).take(OF_EACH_SORT)
}

#[test]
fn a_healthy_upgrade_never_pages_and_one_stall_pages_once() {
    if Command::new("promtool").arg("--version").output().is_err() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "promtool is missing");
        // Past the test harness, which would hide it.
        return writeln!(std::io::stderr(), "NOT RUN: generated upgrades through the rules; promtool is missing")
            .unwrap();
    }
    for (seed, timeline) in sample(|plan, _| plan.fault.is_none()) {
        assert_pages(seed, &timeline, 0);
    }
    let stalls_once = |plan: &Plan, timeline: &Timeline| {
        let last = timeline.truth.last().unwrap();
        // A retarget begins a new stall, and a restart lets a flipping version through for a moment.
        last.stuck_since.is_some()
            && plan.second_request.is_none()
            && !matches!(plan.fault, Some(Fault::VersionRegression(_)))
    };
    for (seed, timeline) in sample(stalls_once) {
        assert_pages(seed, &timeline, 1);
    }
}
