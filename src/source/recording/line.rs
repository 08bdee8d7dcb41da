//! One line of a recording.

use jiff::Timestamp;
use serde_json::value::RawValue;

pub const FORMAT: u64 = 1;

/// Every field that any type of line has. `O` is the object: borrowed text when reading, a tree when writing.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Line<O> {
    #[serde(serialize_with = "fixed_width")]
    pub time: Timestamp,
    pub r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub simulated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unready: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forbidden: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<O>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Box<RawValue>>,
}

/// Whether `text` opens as a recording does, even one whose first lines are lost.
pub fn is_recording(text: &str) -> bool {
    let first = serde_json::from_str::<Line<&RawValue>>(text.trim_start().lines().next().unwrap_or_default());
    first.is_ok_and(|line| line.format.is_some() || line.object.is_some())
}

/// So that times sort as text too.
fn fixed_width<S: serde::Serializer>(time: &Timestamp, output: S) -> Result<S::Ok, S::Error> {
    output.collect_str(&format_args!("{time:.6}"))
}
