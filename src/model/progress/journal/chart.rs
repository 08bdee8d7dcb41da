//! The percentages that have been given, so that a joining node or a new operator cannot pull them back.

use jiff::Timestamp;

const MOST_SAMPLES: usize = 240;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub at: Timestamp,
    pub progress: f64,
    /// The cluster's own figure.
    pub reported: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub highest_overall: f64,
    pub highest_control_plane: f64,
    pub samples: Vec<Sample>,
}

impl Chart {
    pub fn add(&mut self, sample: Sample) {
        if self.samples.last().is_some_and(|last| (last.progress, last.reported) == (sample.progress, sample.reported))
        {
            return;
        }
        if self.samples.len() >= MOST_SAMPLES {
            self.samples = self.samples.iter().step_by(2).copied().collect();
        }
        self.samples.push(sample);
    }
}
