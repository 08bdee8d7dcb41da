//! Carries along the fields of a saved state that this release does not know, so that a rollback loses nothing.
//!
//! A field stays with the record that it was found in, and goes when that record goes.

use serde_json::{Map, Value};

/// The fields that tell one upgrade, or one entry of any list in the state, from the others.
const IDENTIFYING: [&str; 12] = [
    "/watch/since",
    "/period/since",
    "/since",
    "/at",
    "/began_at",
    "/clock",
    "/node",
    "/kind",
    "/subject",
    "/step",
    "/finding/kind",
    "/finding/subject",
];

/// What another release has saved, and this one does not know.
#[derive(Clone, Debug, Default)]
pub struct Carried {
    outside_memory: Option<Unknown>,
    /// By when each upgrade began to be watched, so that its fields follow it when it becomes an earlier one.
    in_upgrades: Vec<(Value, Unknown)>,
}

impl Carried {
    /// What `read` has, and `written` lacks. `written` is the same state, as this release writes it.
    pub fn between(mut read: Value, mut written: Value) -> Self {
        let pairs = take_upgrades(&mut read).into_iter().zip(take_upgrades(&mut written));
        let in_upgrades =
            pairs.filter_map(|(read, written)| Some((identity(&written), Unknown::between(&read, &written)?)));
        Self { in_upgrades: in_upgrades.collect(), outside_memory: Unknown::between(&read, &written) }
    }

    pub fn is_empty(&self) -> bool {
        self.outside_memory.is_none() && self.in_upgrades.is_empty()
    }

    pub fn add_to(&self, state: &mut Value) {
        let mut upgrades = take_upgrades(state);
        for (of, unknown) in &self.in_upgrades {
            upgrades.iter_mut().filter(|upgrade| identity(upgrade) == *of).for_each(|upgrade| unknown.add_to(upgrade));
        }
        self.outside_memory.iter().for_each(|unknown| unknown.add_to(state));
        state["memory"] = upgrades.remove(0);
        state["memory"]["earlier"] = upgrades.into();
    }
}

/// The latest upgrade, and then the earlier ones.
fn take_upgrades(state: &mut Value) -> Vec<Value> {
    let mut latest = state.get_mut("memory").map(Value::take).unwrap_or_default();
    let earlier = latest.get_mut("earlier").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
    [latest].into_iter().chain(earlier).collect()
}

fn identity(entry: &Value) -> Value {
    IDENTIFYING.iter().map(|field| entry.pointer(field).cloned()).collect()
}

#[derive(Clone, Debug)]
enum Unknown {
    /// The unknown fields of a record, and what is unknown within its other fields.
    InRecord { fields: Map<String, Value>, within: Vec<(String, Unknown)> },
    /// The identity of each entry, with what is unknown within it.
    InList(Vec<(Value, Unknown)>),
}

impl Unknown {
    fn between(read: &Value, written: &Value) -> Option<Self> {
        match (read, written) {
            (Value::Object(read), Value::Object(written)) => {
                let (mut fields, mut within) = (Map::new(), Vec::new());
                for (name, value) in read {
                    match written.get(name) {
                        Some(known) => within.extend(Self::between(value, known).map(|inner| (name.clone(), inner))),
                        None => _ = fields.insert(name.clone(), value.clone()),
                    }
                }
                (!fields.is_empty() || !within.is_empty()).then_some(Self::InRecord { fields, within })
            }
            (Value::Array(read), Value::Array(written)) => {
                let pairs = read.iter().zip(written);
                let entries: Vec<_> =
                    pairs.filter_map(|(read, known)| Some((identity(known), Self::between(read, known)?))).collect();
                (!entries.is_empty()).then_some(Self::InList(entries))
            }
            _ => None,
        }
    }

    fn add_to(&self, state: &mut Value) {
        match (self, state) {
            (Self::InRecord { fields, within }, Value::Object(record)) => {
                for (name, value) in fields {
                    record.entry(name).or_insert_with(|| value.clone());
                }
                for (name, unknown) in within {
                    record.get_mut(name).into_iter().for_each(|value| unknown.add_to(value));
                }
            }
            (Self::InList(entries), Value::Array(list)) => {
                for (of, unknown) in entries {
                    list.iter_mut().filter(|entry| identity(entry) == *of).for_each(|entry| unknown.add_to(entry));
                }
            }
            _ => {}
        }
    }
}
