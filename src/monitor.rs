//! A tracker that one task feeds while others ask it for reports.

mod intake;
pub mod live;
pub mod playback;
mod state;

pub use state::Monitor;
