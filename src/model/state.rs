//! The saved state. docs/state.md defines the format, which every later release must open.

use super::progress::memory::Memory;
use super::progress::thresholds::Thresholds;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const FORMAT: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedState {
    format: u64,
    pub cluster_id: Option<String>,
    pub saved_at: Timestamp,
    pub(super) thresholds: Thresholds,
    pub(super) memory: Memory,
}

/// A state that a tracker may go on from.
#[derive(Clone, Debug)]
pub(super) struct Offer {
    pub state: SavedState,
    /// It is that of another exporter, which may still be running.
    pub is_borrowed: bool,
}

#[derive(Debug, PartialEq)]
pub enum Unusable {
    Damaged,
    Newer { format: u64 },
}

impl SavedState {
    pub(super) fn new(cluster_id: Option<String>, saved_at: Timestamp, thresholds: Thresholds, memory: Memory) -> Self {
        Self { format: FORMAT, cluster_id, saved_at, thresholds, memory }
    }

    pub fn from_json(json: &str) -> Result<Self, Unusable> {
        /// A newer format may have changed everything else.
        #[derive(Deserialize)]
        struct Numbered {
            format: u64,
        }
        match serde_json::from_str(json) {
            Ok(Numbered { format }) if format > FORMAT => Err(Unusable::Newer { format }),
            _ => serde_json::from_str(json).map_err(|_| Unusable::Damaged),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("the state has string keys only")
    }

    /// For a recording, which is of one upgrade.
    pub fn of_latest_upgrade(mut self) -> Self {
        self.memory.forget_earlier(self.saved_at);
        self
    }

    /// It changes with everything but the mere passing of time.
    pub fn fingerprint(&self) -> u32 {
        let Memory { journal, episodes, .. } = &self.memory;
        let outlines: Vec<_> = episodes.all.iter().map(|episode| (episode.verdict, episode.period)).collect();
        let substance = (journal, outlines, episodes.sightings.len(), episodes.verdict, self.memory.is_watching());
        let mut sum = flate2::Crc::new();
        sum.update(&serde_json::to_vec(&substance).expect("the state has string keys only"));
        sum.sum()
    }
}
