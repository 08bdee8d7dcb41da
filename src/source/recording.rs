//! Recordings: JSON Lines of timestamped changes. docs/recording.md defines the format, which is a public contract.

mod line;
mod reader;
mod writer;

pub use reader::Reader;
pub use writer::Writer;
