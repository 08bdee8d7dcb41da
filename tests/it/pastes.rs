//! Text as it arrives in tickets and chat.

mod doubt;
pub mod forms;
mod mangling;
mod merging;
mod order;
mod quotes;
mod sections;
mod tables;

use crate::support::cluster::OPERATORS;
use crate::support::exporter::{Report, run};

fn status(paste: &str) -> Report {
    run(["status", "-", "-o", "json", "--at", "2026-03-01T12:00:00Z"], paste).report()
}

fn text_report(paste: &str) -> String {
    let text = run(["status", "-", "--at", "2026-03-01T12:00:00Z"], paste).stdout;
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `oc get co` with every operator well and on `version`, but for `rows`.
fn operators(version: &str, rows: &[&str]) -> String {
    let mut names = OPERATORS;
    names.sort_unstable();
    let row = |name: &str| match rows.iter().find(|row| row.split(' ').next() == Some(name)) {
        Some(row) => format!("{row}\n"),
        None => format!("{name} {version} True False False 9d\n"),
    };
    format!("NAME VERSION AVAILABLE PROGRESSING DEGRADED SINCE MESSAGE\n{}", names.map(row).concat())
}
