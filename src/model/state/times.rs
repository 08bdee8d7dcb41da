//! Corrects the times in a saved state after the system clock has stepped.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

/// These are the cluster's own times, and are compared with what it says later.
const OF_THE_CLUSTER: [&str; 2] = ["upgrade", "ready_changed"];

/// The clock was fast. Times that lie in the future become `now`.
pub fn clamp(state: &mut Value, now: Timestamp) {
    change_each(state, "", &|_, time| time.min(now));
}

/// The clock may have been slow, so each milestone may be later than it was dated, by as much as the clock has stepped.
pub fn widen(state: &mut Value, step: SignedDuration) {
    change_each(state, "", &|field, time| {
        if field == "latest" { time.saturating_add(step).unwrap_or(time) } else { time }
    });
}

fn change_each(value: &mut Value, field: &str, change: &impl Fn(&str, Timestamp) -> Timestamp) {
    match value {
        _ if OF_THE_CLUSTER.contains(&field) => {}
        Value::Object(record) => record.iter_mut().for_each(|(field, value)| change_each(value, field, change)),
        Value::Array(list) => list.iter_mut().for_each(|entry| change_each(entry, field, change)),
        Value::String(text) => {
            if let Ok(time) = text.parse() {
                *text = change(field, time).to_string();
            }
        }
        _ => {}
    }
}
