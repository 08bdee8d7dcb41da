//! Recordings: JSON Lines of timestamped changes. docs/recording.md defines the format, which is a public contract.

mod reader;
mod writer;

pub use reader::Reader;
pub use writer::Writer;

use jiff::Timestamp;

const FORMAT: u64 = 1;

/// Every field that any type of line has. `O` is the object: borrowed text when reading, a tree when writing.
#[derive(serde::Serialize, serde::Deserialize)]
struct Line<O> {
    #[serde(serialize_with = "fixed_width")]
    time: Timestamp,
    r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    simulated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    forbidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<O>,
}

/// So that times sort as text too.
fn fixed_width<S: serde::Serializer>(time: &Timestamp, output: S) -> Result<S::Ok, S::Error> {
    output.collect_str(&format_args!("{time:.6}"))
}
