//! The rules for pasted text, and for files that leave objects out. docs/pastes.md describes them.
//!
//! Such an input cannot date progress, so the clocks answer `unknown` and the diagnosis finds little. These rules add
//! what can still be said. They change nothing for an input that is whole.

mod leads;
mod next_step;
mod notes;
mod verdict;

pub use verdict::judge;

use super::explain::diagnosis::Diagnosis;
use super::progress::status::Status;
use crate::snapshot::Snapshot;

pub fn diagnosis(status: &Status, snapshot: &Snapshot) -> Diagnosis {
    let view = status.situation.view;
    let mut diagnosis = Diagnosis::of(status, snapshot, leads::all(status, snapshot));
    for finding in &mut diagnosis.findings {
        if let Some(next) = next_step::beyond_input(finding, view, snapshot) {
            finding.next = next;
        }
    }
    if !view.coverage.live {
        diagnosis.notes.splice(..0, notes::all(status));
    }
    diagnosis
}
