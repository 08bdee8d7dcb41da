//! The progress model: snapshot + memory + thresholds + a time → [`Report`]. No I/O, and no clock of its own.
//!
//! [`Reading`] is what one snapshot shows, [`Memory`] is what only watching can tell. docs/model.md has the rules.

mod assess;
mod drain;
mod estimate;
mod findings;
mod first_sight;
mod gaps;
mod levels;
mod memory;
mod operators;
mod pools;
mod progress;
mod reading;
pub mod report;
mod stages;
pub mod thresholds;
mod upgrade;
mod verdict;

pub use report::Report;
pub use thresholds::Thresholds;

use crate::snapshot::{Batch, Change, Snapshot};
use jiff::Timestamp;
use memory::Memory;
use reading::Reading;

/// Folds batches into a snapshot and a memory. Reports change neither, so a replay gives what the live run gave.
#[derive(Clone, Debug, Default)]
pub struct Tracker {
    snapshot: Snapshot,
    memory: Memory,
    thresholds: Thresholds,
}

impl Tracker {
    pub fn new(thresholds: Thresholds) -> Self {
        Self { thresholds, ..Self::default() }
    }

    pub fn apply(&mut self, Batch { at, changes }: Batch) {
        // A stall that began in the quiet time before this batch must outlast whatever the batch changes.
        let reading = Reading::new(&self.snapshot, &self.memory, &self.thresholds, at);
        let stalls = verdict::judge(&reading, &self.memory).stalls;
        self.memory.hold(stalls);

        for change in changes {
            if matches!(change, Change::Start(_)) {
                self.memory = Memory::default();
            }
            self.snapshot.apply(at, change);
        }
        self.memory.observe(&self.snapshot, &self.thresholds, at);
    }

    pub fn report(&self, now: Timestamp) -> Report {
        assess::assess(&self.snapshot, &self.memory, &self.thresholds, now)
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// The nodes that have been draining long enough for their pods to be worth a look.
    pub fn long_drains(&self, now: Timestamp) -> Vec<String> {
        let reading = Reading::new(&self.snapshot, &self.memory, &self.thresholds, now);
        drain::long_drains(&reading, &self.memory).map(|(_, node)| node.metadata.name.clone()).collect()
    }
}
