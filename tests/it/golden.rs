//! What `replay` says of each demo scenario, against the files in tests/golden.
//!
//! After a deliberate change, run `INSTA_UPDATE=always cargo test golden` and read the diff.

use crate::docs::scenarios;
use crate::support::exporter::run;
use crate::support::{items, text};
use serde_json::Value;

/// The scenarios that get this far are rebooting masters then, so most fields and series have a value.
const MINUTE_IN_FULL: usize = 100;

fn replay(scenario: &str, format: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("recording.jsonl");
    let file = file.to_str().unwrap();
    assert_eq!(run(["demo", scenario, "--start", "2026-03-01T00:00:00Z", "--save", file], "").code, 0);
    let outcome = run(["replay", file, "-o", format], "");
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    outcome.stdout
}

/// The answers of one report, on one line.
fn answers(report: &Value) -> String {
    let joined = |field: &str, word: &dyn Fn(&Value) -> String| {
        items(&report[field]).iter().map(word).collect::<Vec<_>>().join(",")
    };
    format!(
        "{} {} {} since={} on=[{}] pools=[{}] findings=[{}]",
        text(&report["phase"]),
        text(&report["verdict"]),
        report["progress"],
        report["lastProgressAt"].as_str().map_or("-", |time| &time[8..19]),
        joined("waitingOn", &|name| text(name).to_owned()),
        joined("pools", &|pool| format!("{}/{}", pool["updated"], pool["total"])),
        joined("findings", &|finding| format!("{}:{}", text(&finding["kind"]), text(&finding["subject"]))),
    )
}

fn assert_golden(name: String, text: &str) {
    insta::with_settings!({snapshot_path => "../golden", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}

#[test]
fn each_scenario_gives_its_golden_reports() {
    for scenario in scenarios() {
        let reports: Vec<Value> =
            replay(&scenario, "json").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let mut changes: Vec<_> = reports.iter().map(answers).enumerate().collect();
        changes.dedup_by(|(_, later), (_, earlier)| later == earlier);
        let story: Vec<_> = changes.iter().map(|(minute, answers)| format!("{minute:4} {answers}")).collect();
        assert_golden(format!("{scenario}-minutes"), &story.join("\n"));

        let in_full = &reports[MINUTE_IN_FULL.min(reports.len() - 1)];
        let fields = in_full.as_object().unwrap().iter().flat_map(|(name, value)| match items(value) {
            [] => vec![format!("{name}: {value}")],
            items => items.iter().map(|item| format!("{name}[]: {item}")).collect(),
        });
        assert_golden(format!("{scenario}-report"), &fields.collect::<Vec<_>>().join("\n"));
    }
}

#[test]
fn a_finished_a_stalled_and_a_blocked_cluster_end_on_their_golden_scrapes() {
    for scenario in ["healthy", "blocked-drain", "not-ready"] {
        let scrapes = replay(scenario, "metrics");
        let last = scrapes.split_terminator("\n\n").last().unwrap();
        let series = last.lines().filter(|line| !line.starts_with('#') && !line.contains("build_info"));
        assert_golden(format!("{scenario}-scrape"), &series.collect::<Vec<_>>().join("\n"));
    }
}
