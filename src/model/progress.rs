//! Keeps time: the journal of milestones, the clocks and their episodes, the pace, the percentage and the history.
//!
//! It reads nothing but the view, so the same rules judge every kind of cluster and input. It holds no prose.
//! docs/timekeeping.md defines the words that are used here, such as blip, turn, trip and sight.

pub mod episodes;
pub mod history;
pub mod journal;
pub mod memory;
pub mod merging;
pub mod pace;
pub mod status;
pub mod thresholds;
