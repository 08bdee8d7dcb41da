//! `replay`, and the recording format.

use crate::support::cluster::Cluster;
use crate::support::exporter::{Exporter, Report, run};
use crate::support::packing::gzip;
use crate::support::tape::Tape;
use crate::support::{repository, text};
use serde_json::json;

fn tape() -> Tape {
    let mut tape = Tape::start(Cluster::new().stick_on_ingress(), 10);
    tape.at(20, |c| c.update("ingress", 20)).line(33, json!({"type": "BOOKMARK"}));
    tape
}

fn replay(text: &str) -> Vec<Report> {
    let outcome = run(["replay", "-", "-o", "json", "--every", "10m"], text);
    assert_eq!(outcome.code, 0, "{outcome:?}");
    outcome.stdout.lines().map(|line| Report(serde_json::from_str(line).unwrap())).collect()
}

#[test]
fn reports_come_at_the_first_event_at_each_step_and_at_the_last_and_include_their_instant() {
    let reports = replay(&tape().text);
    let seen: Vec<_> = reports
        .iter()
        .map(|report| format!("{} {}", &text(&report.0["at"])[11..16], report.0["waitingOn"][0]))
        .collect();
    assert_eq!(seen, [r#"00:10 "ingress""#, r#"00:20 "dns""#, r#"00:30 "dns""#, r#"00:33 "dns""#]);
}

#[test]
fn unknown_types_a_missing_start_and_windows_encodings_change_nothing() {
    let clean = tape().text;
    let novel = clean.replacen('\n', "\n{\"time\":\"2026-03-01T00:10:00Z\",\"type\":\"NOVEL\",\"resource\":7}\n", 1);
    for variant in
        [novel.as_str(), clean.split_once('\n').unwrap().1, &format!("\u{feff}{}", clean.replace('\n', "\r\n"))]
    {
        assert_eq!(replay(variant), replay(&clean));
    }
}

#[test]
fn a_gzipped_recording_replays_like_the_plain_one() {
    let replay = |bytes: &[u8]| run(["replay", "-", "-o", "json"], bytes).stdout;
    let plain = tape().text.into_bytes();
    assert!(replay(&plain).contains("ingress"));
    assert_eq!(replay(&gzip(&plain)), replay(&plain));
}

#[test]
fn a_torn_last_line_is_reported_and_other_damage_is_an_error() {
    let clean = tape().text;
    let torn = run(["replay", "-"], clean.clone() + "{\"time\":\"2026-03-01T00:4");
    assert!(torn.code == 0 && torn.stderr.contains(&format!("line {}", clean.lines().count() + 1)), "{torn:?}");
    for (text, cause) in [
        (clean.replacen('\n', "\n{\"time\n", 1), "line 2 is not a recorded event"),
        (clean.replace("\"format\":1", "\"format\":2"), "newer release"),
        (tape().line(5, json!({"type": "BOOKMARK"})).text.clone(), "time order"),
        (format!("{:#}", Cluster::new().list()), "`status` reads"),
        (String::new(), "no recorded event"),
    ] {
        run(["replay", "-"], text).fails_with(1, &[cause]);
    }
}

/// The file was written by the second release and is never regenerated.
#[test]
fn a_format_1_recording_with_pods_and_a_name_opens_whole() {
    let story =
        crate::postmortem::told(&[repository("tests/recordings/format-1-with-pods.jsonl.gz").to_str().unwrap()], "");
    crate::postmortem::assert_in_order(
        &story,
        &["stalled when last seen; 1 stall cost", "Cluster demo", "Insufficient memory"],
    );
}

/// The file was written by the first release and is never regenerated: what users stored must keep opening.
#[test]
fn a_format_1_recording_opens_whole_and_can_be_served() {
    let path = repository("tests/recordings/format-1.jsonl");
    let reports = replay(&std::fs::read_to_string(&path).unwrap());
    let mut standings: Vec<_> = reports.iter().map(Report::standing).collect();
    standings.dedup();
    assert_eq!(standings.first().unwrap(), "idle ok");
    assert_eq!(standings.last().unwrap(), "control_plane stalled machine-config");
    assert_eq!(reports.last().unwrap().subjects("drain_blocked"), ["payments/ledger"]);
    Exporter::start(["replay", path.to_str().unwrap(), "--speed", "1e9"])
        .reaches("control_plane stalled machine-config");
}
