//! A tracker that one task feeds while others ask it for reports.

mod archive;
mod intake;
pub mod keeper;
pub mod live;
pub mod playback;
mod recorder;
mod recording;
mod state;

pub use archive::Archive;
pub use keeper::Keeper;
pub use recorder::Recorder;
pub use recording::Recording;
pub use state::Monitor;
