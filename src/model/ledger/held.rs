//! Answers that must not be taken back: a stall, and the percentage.

use jiff::Timestamp;
use std::collections::BTreeMap;

const MOST_SAMPLES: usize = 240;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClockName {
    Request,
    ControlPlane,
    Pool(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub at: Timestamp,
    pub progress: f64,
    /// The cluster's own figure.
    pub reported: Option<f64>,
}

impl Sample {
    pub fn reads_like(&self, other: &Self) -> bool {
        (self.progress, self.reported) == (other.progress, other.reported)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Held {
    /// For each clock that has stalled, the last progress before it did.
    stalls: BTreeMap<ClockName, Timestamp>,
    /// The highest ratios so far, so that a joining node or a new operator does not pull them back.
    pub overall: f64,
    pub control_plane: f64,
    pub samples: Vec<Sample>,
}

impl Held {
    pub fn hold_stall(&mut self, clock: ClockName, last_progress: Timestamp) {
        self.stalls.insert(clock, last_progress);
    }

    /// A stall holds until there is progress: a page must not resolve itself.
    pub fn is_stalled(&self, clock: &ClockName, last_progress: Timestamp) -> bool {
        self.stalls.get(clock).is_some_and(|stalled_after| *stalled_after >= last_progress)
    }

    pub fn add_sample(&mut self, sample: Sample) {
        if self.samples.last().is_some_and(|last| last.reads_like(&sample)) {
            return;
        }
        if self.samples.len() >= MOST_SAMPLES {
            self.samples = self.samples.iter().step_by(2).copied().collect();
        }
        self.samples.push(sample);
    }
}
