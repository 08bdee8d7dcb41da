//! The saved state. docs/state.md defines the format, which every later release must open.
//!
//! The format has structs of its own, so that the model can change without changing what is on disk.

mod common;
mod journal;
mod machines;
mod memory;
mod mirror;
mod times;
mod unknown;

use super::progress::memory::Memory;
use super::progress::thresholds::Thresholds;
use jiff::{SignedDuration, Timestamp};
use mirror::Mirror;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use unknown::Carried;

const FORMAT: u64 = 1;
const ONLY_STRING_KEYS: &str = "the state has string keys only";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedState {
    format: u64,
    pub cluster_id: Option<String>,
    pub saved_at: Timestamp,
    thresholds: memory::Thresholds,
    memory: memory::Memory,
    #[serde(skip)]
    pub(super) carried: Carried,
}

#[derive(Debug, PartialEq)]
pub enum Unusable {
    Damaged,
    Newer { format: u64 },
}

impl SavedState {
    pub(super) fn new(
        cluster_id: Option<String>,
        saved_at: Timestamp,
        thresholds: &Thresholds,
        memory: &Memory,
        carried: Carried,
    ) -> Self {
        let (thresholds, memory) = (Mirror::save(thresholds), Mirror::save(memory));
        Self { format: FORMAT, cluster_id, saved_at, thresholds, memory, carried }
    }

    pub fn from_json(json: &str) -> Result<Self, Unusable> {
        /// A newer format may have changed everything else.
        #[derive(Deserialize)]
        struct Numbered {
            format: u64,
        }
        if let Ok(Numbered { format }) = serde_json::from_str(json)
            && format > FORMAT
        {
            return Err(Unusable::Newer { format });
        }
        let mut state: Self = serde_json::from_str(json).map_err(|_| Unusable::Damaged)?;
        // Comparing the texts first spares a large state the memory of two JSON trees.
        if state.to_json() != json {
            let read = serde_json::from_str(json).map_err(|_| Unusable::Damaged)?;
            state.carried = Carried::between(read, state.to_value());
        }
        Ok(state)
    }

    pub fn to_json(&self) -> String {
        if self.carried.is_empty() {
            return serde_json::to_string(self).expect(ONLY_STRING_KEYS);
        }
        let mut state = self.to_value();
        self.carried.add_to(&mut state);
        state.to_string()
    }

    /// The same state with no time after `now`. It may have been saved by a clock that was fast.
    pub fn no_later_than(self, now: Timestamp) -> Self {
        if self.saved_at > now { self.changed(|state| times::clamp(state, now)) } else { self }
    }

    /// The same state, once the clock that it was saved by has stepped forward.
    pub fn after_step(self, step: SignedDuration) -> Self {
        self.changed(|state| times::widen(state, step))
    }

    fn changed(self, change: impl FnOnce(&mut Value)) -> Self {
        let mut state = self.to_value();
        change(&mut state);
        Self { carried: self.carried, ..serde_json::from_value(state).expect("only times were changed") }
    }

    fn to_value(&self) -> Value {
        serde_json::to_value(self).expect(ONLY_STRING_KEYS)
    }

    pub(super) fn thresholds(&self) -> Thresholds {
        self.thresholds.clone().restore()
    }

    pub(super) fn into_memory(self) -> Memory {
        self.memory.restore()
    }

    /// It changes with everything but the mere passing of time.
    pub fn fingerprint(&self) -> u32 {
        let memory::Memory { journal, episodes, watch, earlier } = &self.memory;
        let outlines: Vec<_> = episodes.all.iter().map(|episode| (&episode.verdict, &episode.period)).collect();
        let substance = (journal, outlines, episodes.sightings.len(), &episodes.verdict, watch, earlier.len());
        let mut sum = flate2::Crc::new();
        sum.update(&serde_json::to_vec(&substance).expect(ONLY_STRING_KEYS));
        sum.sum()
    }
}

pub fn thresholds_to_json(thresholds: &Thresholds) -> String {
    serde_json::to_string(&memory::Thresholds::save(thresholds)).expect(ONLY_STRING_KEYS)
}

pub fn thresholds_from_json(json: &str) -> Option<Thresholds> {
    serde_json::from_str(json).ok().map(memory::Thresholds::restore)
}
