//! Where objects come from. Every source speaks in `snapshot::Change`, and none knows the model.

pub mod cluster;
pub mod compression;
pub mod files;
mod private;
pub mod recording;
pub mod state;
