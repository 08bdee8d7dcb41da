//! Recordings: JSON Lines of timestamped changes. docs/recording.md defines the format, which is a public contract.

mod folder;
mod input;
mod line;
mod lines;
mod reader;
mod ready_pods;
mod writer;

pub use folder::Folder;
pub use input::Input;
pub use line::is_recording;
pub use lines::lines;
#[cfg(test)]
pub use reader::Reader;
pub use writer::Writer;
