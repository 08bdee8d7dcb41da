//! The simulated API server: what the controllers write, and the time.

use crate::resource::{Kind, Object};
use crate::snapshot::Change;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Time since the simulation began.
pub type Seconds = i64;

pub const MINUTE: Seconds = 60;
pub const HOUR: Seconds = 60 * MINUTE;
pub const DAY: Seconds = 24 * HOUR;
/// Every controller acts once in each tick.
pub const TICK: Seconds = 15;
/// When the cluster was last changed.
pub const LONG_AGO: Seconds = -20 * DAY;

pub struct Api {
    begin: Timestamp,
    pub now: Seconds,
    objects: BTreeMap<(Kind, String), Object>,
    /// Since the last tick.
    pub changes: Vec<Change>,
}

impl Api {
    pub fn new(begin: Timestamp) -> Self {
        Self { begin, now: 0, objects: BTreeMap::new(), changes: Vec::new() }
    }

    pub fn time(&self, seconds: Seconds) -> Timestamp {
        self.begin + SignedDuration::from_secs(seconds)
    }

    /// `object` is in the API's own shape, and is decoded as a real one would be. Returns its key.
    pub fn put(&mut self, kind: Kind, object: Value) -> String {
        let object = Object::from_value(kind, object).expect("the simulator writes valid objects");
        let key = object.key();
        if self.objects.insert((kind, key.clone()), object.clone()).as_ref() != Some(&object) {
            self.changes.push(Change::Put(object));
        }
        key
    }

    pub fn delete(&mut self, kind: Kind, key: &str) {
        if self.objects.remove(&(kind, key.to_owned())).is_some() {
            self.changes.push(Change::Delete(kind, key.to_owned()));
        }
    }

    pub fn list(&self, kind: Kind) -> Vec<Change> {
        let of_kind = self.objects.iter().filter(|((of, _), _)| *of == kind);
        of_kind.map(|(_, object)| Change::Put(object.clone())).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Condition {
    status: &'static str,
    /// `Reason: message`, or just a message.
    text: String,
    since: Seconds,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conditions(BTreeMap<&'static str, Condition>);

impl Conditions {
    pub fn set(&mut self, r#type: &'static str, holds: bool, text: &str, now: Seconds) {
        self.set_status(r#type, if holds { "True" } else { "False" }, text, now);
    }

    /// The time moves only with the status, as in a real cluster.
    pub fn set_status(&mut self, r#type: &'static str, status: &'static str, text: &str, now: Seconds) {
        let since = self.0.get(r#type).filter(|old| old.status == status).map_or(now, |old| old.since);
        self.0.insert(r#type, Condition { status, text: text.to_owned(), since });
    }

    pub fn holds(&self, r#type: &str) -> bool {
        self.0.get(r#type).is_some_and(|condition| condition.status == "True")
    }

    pub fn to_json(&self, api: &Api) -> Value {
        let conditions = self.0.iter().map(|(r#type, Condition { status, text, since })| {
            let (reason, message) = text.split_once(": ").filter(|(reason, _)| !reason.contains(' ')).unwrap_or(("", text));
            json!({"type": r#type, "status": status, "reason": reason, "message": message, "lastTransitionTime": api.time(*since)})
        });
        conditions.collect()
    }
}

/// What a controller shows of itself. It is written to the API only when it has changed.
#[derive(Debug, Default)]
pub struct Shown<T>(Option<T>);

impl<T: Clone + PartialEq> Shown<T> {
    pub fn has_changed(&mut self, now: &T) -> bool {
        let changed = self.0.as_ref() != Some(now);
        if changed {
            self.0 = Some(now.clone());
        }
        changed
    }
}
