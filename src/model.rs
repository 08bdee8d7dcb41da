//! From changes to a [`Report`] or a [`Readiness`]. No I/O, and no clock of its own. docs/model.md has the rules.
//!
//! ```text
//! snapshot ─► facts ─► ledger ─► status ─► diagnosis ─► history, readiness ─► report
//! ```
//!
//! Each layer imports only those to its left.

mod assemble;
pub mod details;
mod diagnosis;
mod facts;
pub mod history;
mod ledger;
pub mod readiness;
pub mod report;
mod status;
mod words;

pub use report::Report;
pub use status::thresholds::Thresholds;

use crate::resource::Object;
use crate::snapshot::{Batch, Change, Query, Snapshot, Touched};
use details::Details;
use facts::Facts;
use history::{Account, History};
use jiff::Timestamp;
use ledger::Ledger;
use readiness::{Question, Readiness};
use report::{Standing, TimeSource};
use status::Status;
use status::situation::Situation;
use std::collections::BTreeSet;

/// Folds batches into the layers. Reports change nothing, so a replay gives what the live run gave.
#[derive(Clone, Debug, Default)]
pub struct Tracker {
    snapshot: Snapshot,
    facts: Facts,
    ledger: Ledger,
    history: History,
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
        let mut history = std::mem::take(&mut self.history);
        if let Some(since) = self.ledger.last_batch_at {
            // What was true in the quiet time up to now must outlast whatever the batch changes.
            let status = self.status(at, TimeSource::Now);
            if self.facts.coverage.continues {
                history.pass_time(&status, &self.snapshot, |time| self.status(time, TimeSource::Now));
            }
            if batch.changes.iter().any(may_reset_ledger) {
                history.keep_times(&status);
            }
            let answers = assemble::answers(&status, since);
            self.ledger.held.hold(answers);
        }

        let touched = self.snapshot.apply(batch);
        if touched.contains(&Touched::Everything) {
            self.ledger = Ledger::default();
        }
        let changed = self.facts.update(&self.snapshot, touched);
        self.ledger.observe(&self.facts, &changed, at);

        // One look is judged only when its report says what its time is worth.
        if self.facts.coverage.continues {
            history.note_nodes(&self.facts, &changed, at);
            history.note(&self.status(at, TimeSource::Now), &self.snapshot);
        }
        self.history = history;
    }

    pub fn report(&self, now: Timestamp, time_source: TimeSource) -> Report {
        let (status, mut history) = (self.status(now, time_source), self.history.clone());
        history.pass_time(&status, &self.snapshot, |time| self.status(time, time_source));
        history.keep_times(&status);
        assemble::report(&status, &self.snapshot, &history, &self.question)
    }

    /// Counts the upgrades and requests that have been seen.
    pub fn chapter(&self) -> u64 {
        self.history.chapter
    }

    /// The same, while the last of them goes on.
    pub fn open_chapter(&self) -> Option<u64> {
        self.history.is_open().then_some(self.history.chapter)
    }

    /// The accounts of the chapter before this one, and of this one up to the last batch.
    pub fn accounts(&self) -> [Option<Account>; 2] {
        let mut history = self.history.clone();
        self.ledger.last_batch_at.inspect(|at| history.keep_times(&self.status(*at, TimeSource::Now)));
        [history.previous(), history.current()]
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
        afresh.update(&self.snapshot, [Touched::Everything].into());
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

fn may_reset_ledger(change: &Change) -> bool {
    matches!(change, Change::Start(_) | Change::Put(Object::ClusterVersion(_)))
}
