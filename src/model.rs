//! From changes to a [`Report`]. No I/O, and no clock of its own. docs/model.md has the rules.
//!
//! ```text
//! snapshot ─► facts ─► ledger ─► status ─► diagnosis ─► readiness ─► report
//! ```
//!
//! Each layer imports only those to its left.

mod assemble;
pub mod details;
mod diagnosis;
mod facts;
mod ledger;
pub mod readiness;
pub mod report;
mod status;
mod words;

pub use report::Report;
pub use status::thresholds::Thresholds;

use crate::snapshot::{Batch, Query, Snapshot, Subject};
use details::Details;
use facts::Facts;
use jiff::Timestamp;
use ledger::Ledger;
use readiness::{Question, Readiness};
use report::{Phase, Standing, TimeSource};
use status::Status;
use status::situation::Situation;
use std::collections::BTreeSet;

/// Folds batches into the layers. Reports change nothing, so a replay gives what the live run gave.
#[derive(Clone, Debug, Default)]
pub struct Tracker {
    snapshot: Snapshot,
    facts: Facts,
    ledger: Ledger,
    thresholds: Thresholds,
    question: Question,
}

impl Tracker {
    pub fn new(thresholds: Thresholds) -> Self {
        Self { thresholds, ..Self::default() }
    }

    pub fn asking(self, question: Question) -> Self {
        Self { question, ..self }
    }

    pub fn apply(&mut self, batch: Batch) {
        let at = batch.at;
        self.hold_answers(at);
        let touched = self.snapshot.apply(batch);
        if touched.contains(&Subject::Everything) {
            self.ledger = Ledger::default();
        }
        let changed = self.facts.update(&self.snapshot, touched);
        self.ledger.observe(&self.facts, &changed, at);
    }

    /// What was true in the quiet time up to `now` must outlast whatever the next batch changes.
    fn hold_answers(&mut self, now: Timestamp) {
        let Some(since) = self.ledger.last_batch_at else { return };
        let status = self.status(now, TimeSource::Now);
        let stalls = status.stalls();
        let percent = status.percent();
        let is_measured = matches!(status.phase, Some(Phase::Installing | Phase::ControlPlane | Phase::Workers));
        let sample = assemble::sample(&status, percent, since);

        let held = &mut self.ledger.held;
        for (clock, last_progress) in stalls {
            held.hold_stall(clock, last_progress);
        }
        if is_measured {
            held.overall = percent.overall.unwrap_or(held.overall);
            held.control_plane = percent.control_plane.unwrap_or(held.control_plane);
        }
        if let Some(sample) = sample {
            held.add_sample(sample);
        }
    }

    pub fn report(&self, now: Timestamp, time_source: TimeSource) -> Report {
        assemble::report(&self.status(now, time_source), &self.snapshot, &self.question)
    }

    pub fn readiness(&self, now: Timestamp, time_source: TimeSource) -> Readiness {
        Readiness::of(&self.status(now, time_source), &self.snapshot, &self.question)
    }

    pub fn detailed_report(&self, now: Timestamp, time_source: TimeSource) -> Report {
        Report { details: Some(Details::of(&self.status(now, time_source))), ..self.report(now, time_source) }
    }

    pub fn standing(&self, now: Timestamp) -> Standing {
        assemble::standing(&self.status(now, TimeSource::Now))
    }

    /// Everything that a live source should be running now.
    pub fn queries(&self, now: Timestamp) -> BTreeSet<Query> {
        let status = self.status(now, TimeSource::Now);
        let mut queries = diagnosis::queries(&status, &self.snapshot);
        queries.extend(readiness::queries(&status));
        queries.extend(Query::standing());
        queries
    }

    /// Mistakes in the set-up that show only once the cluster has been seen. Reports have them among their notes.
    pub fn warnings(&self, now: Timestamp) -> Vec<String> {
        diagnosis::unused_thresholds(&self.status(now, TimeSource::Now))
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Whether the facts that were updated piece by piece are those of the whole snapshot read afresh.
    #[cfg(test)]
    pub fn facts_are_whole(&self) -> bool {
        let mut afresh = Facts::default();
        afresh.update(&self.snapshot, [Subject::Everything].into());
        afresh == self.facts
    }

    fn status(&self, now: Timestamp, time_source: TimeSource) -> Status<'_> {
        Status::of(Situation {
            facts: &self.facts,
            ledger: &self.ledger,
            thresholds: &self.thresholds,
            now,
            time_source,
        })
    }
}
