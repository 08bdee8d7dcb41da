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

/// What was said at one moment.
pub struct Answers {
    /// The clocks that were stalled, each with its last progress.
    pub stalls: Vec<(ClockName, Timestamp)>,
    pub overall: Option<f64>,
    pub control_plane: Option<f64>,
    pub sample: Option<Sample>,
}

impl Held {
    pub fn hold(&mut self, answers: Answers) {
        self.stalls.extend(answers.stalls);
        self.overall = answers.overall.unwrap_or(self.overall);
        self.control_plane = answers.control_plane.unwrap_or(self.control_plane);
        answers.sample.into_iter().for_each(|sample| self.add_sample(sample));
    }

    /// A stall holds until there is progress: a page must not resolve itself.
    pub fn is_stalled(&self, clock: &ClockName, last_progress: Timestamp) -> bool {
        self.stalls.get(clock).is_some_and(|stalled_after| *stalled_after >= last_progress)
    }

    fn add_sample(&mut self, sample: Sample) {
        if self.samples.last().is_some_and(|last| last.reads_like(&sample)) {
            return;
        }
        if self.samples.len() >= MOST_SAMPLES {
            self.samples = self.samples.iter().step_by(2).copied().collect();
        }
        self.samples.push(sample);
    }
}
