//! What a paste leaves out is unknown, and a report says only what the paste does.

use super::{operators, status, text_report};
use crate::support::cluster::NEW;
use crate::support::exporter::run;

const AT_REST: &str = "version 4.19.14 True False 30d Cluster version is 4.19.14\n";

#[test]
fn an_operator_whose_version_was_not_pasted_is_still_of_the_release() {
    let paste = "ClusterVersion: Stable at \"4.19.14\"\nClusterOperators:\n\tclusteroperator/console is degraded because no route\n";
    assert!(status(paste).operators("ignored").is_empty());
    let text = text_report(paste);
    assert!(text.contains("console") && !text.contains("not of this release"), "{text}");
}

#[test]
fn upgradeable_false_counts_without_the_command_above_it() {
    let paste = "Cluster version is 4.19.14\n\nUpgradeable=False\n\n  Reason: AdminAckRequired\n  Message: Some APIs go away.\n";
    let outcome = run(["preflight", "-", "--to", NEW, "--at", "2026-03-01T12:00:00Z"], paste);
    assert!(outcome.stdout.contains("BLOCKED") && outcome.stdout.contains("Some APIs go away"), "{}", outcome.stdout);
}

#[test]
fn pieces_of_a_history_are_no_request() {
    let entry = |version, year| {
        format!(
            "  - completionTime: \"{year}-01-02T02:00:00Z\"\n    startedTime: \"{year}-01-02T00:00:00Z\"\n    \
             state: Completed\n    version: {version}\n"
        )
    };
    let spec = "spec:\n  desiredUpdate:\n    version: 4.19.14\n";
    let report = status(&format!("{AT_REST}\n{spec}\n{}{}", entry("4.19.14", 2026), entry("4.18.3", 2025)));
    assert_eq!(report.standing(), "idle ok");
}

#[test]
fn the_last_operator_unavailable_for_hours_is_a_stall() {
    let verdict = |since| {
        let row = format!("machine-config 4.19.14 False True True {since}");
        status(&operators(NEW, &[&row])).standing()
    };
    assert_eq!(verdict("8h"), "control_plane stalled machine-config");
    assert_eq!(verdict("20m"), "control_plane unknown machine-config");
}

#[test]
fn an_operator_that_lags_in_its_turn_leads_one_without_a_version() {
    let rows = [
        "console False True True 2h",
        "ingress 4.19.14 True True True 2h",
        "machine-config 4.19.14 True False False 9d",
    ];
    assert_eq!(status(&operators(NEW, &rows)).first("subject"), "ingress");
}

#[test]
fn a_quoted_message_ends_before_the_prose_after_it() {
    for paste in [
        "The pool says \"Node m-0 is reporting: unexpected on-disk state\" and our boss wants it mended by Friday.",
        "Node m-0 is reporting: \"unexpected on-disk state\" and our boss wants it mended by Friday.",
        "Node m-0 is reporting: unexpected on-disk state\nOur boss wants it mended by Friday.",
    ] {
        let text = text_report(paste);
        assert!(text.contains("unexpected on-disk state") && !text.contains("Friday"), "{paste}\n{text}");
    }
}
