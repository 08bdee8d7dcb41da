//! The simulated API server: what the controllers write, and the time.

use crate::resource::{Kind, Need, Object};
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

/// How far what an exporter sees is from what happens.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub seed: u64,
    /// At most.
    pub writes_late_by: Seconds,
    /// For each watched kind.
    pub watches_lag_by: [Seconds; 4],
    pub clock_ahead_by: Seconds,
}

pub struct Api {
    begin: Timestamp,
    pub now: Seconds,
    timing: Timing,
    objects: BTreeMap<(Kind, String), Object>,
    /// What controllers have decided and not yet written, each with when they will. `None` is a deletion.
    unwritten: Vec<(Seconds, Kind, String, Option<Object>)>,
    /// Since the last tick.
    pub changes: Vec<Change>,
}

impl Api {
    pub fn new(begin: Timestamp, timing: Timing) -> Self {
        Self { begin, now: 0, timing, objects: BTreeMap::new(), unwritten: Vec::new(), changes: Vec::new() }
    }

    /// By the cluster's clock.
    pub fn time(&self, seconds: Seconds) -> Timestamp {
        self.true_time(seconds + self.timing.clock_ahead_by)
    }

    pub fn true_time(&self, seconds: Seconds) -> Timestamp {
        self.begin + SignedDuration::from_secs(seconds)
    }

    /// `object` is in the API's own shape, and is decoded as a real one would be. Returns its key.
    pub fn put(&mut self, kind: Kind, object: Value) -> String {
        let object = Object::from_value(kind, object).expect("the simulator writes valid objects");
        let key = object.key();
        self.unwritten.push((self.due(kind, &key), kind, key.clone(), Some(object)));
        key
    }

    pub fn delete(&mut self, kind: Kind, key: &str) {
        self.unwritten.push((self.due(kind, key), kind, key.to_owned(), None));
    }

    /// Each object's controller is late by a time of its own.
    fn due(&self, kind: Kind, key: &str) -> Seconds {
        if self.now == 0 || kind.need() == Need::Optional {
            return self.now;
        }
        let seed = key.bytes().fold(self.timing.seed, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
        self.now + fastrand::Rng::with_seed(seed).i64(0..=self.timing.writes_late_by)
    }

    pub fn write_what_is_due(&mut self) {
        let now = self.now;
        for (_, kind, key, object) in self.unwritten.extract_if(.., |(due, ..)| *due <= now) {
            let change = match object {
                Some(object) if self.objects.insert((kind, key.clone()), object.clone()).as_ref() != Some(&object) => {
                    Change::Put(object)
                }
                None if self.objects.remove(&(kind, key.clone())).is_some() => Change::Delete(kind, key),
                _ => continue,
            };
            self.changes.push(change);
        }
    }

    pub fn list(&self, kind: Kind) -> Vec<Change> {
        let of_kind = self.objects.iter().filter(|((of, _), _)| *of == kind);
        of_kind.map(|(_, object)| Change::Put(object.clone())).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    status: &'static str,
    /// `Reason: message`, or just a message.
    text: String,
    pub since: Seconds,
}

impl Condition {
    pub fn holds(&self) -> bool {
        self.status == "True"
    }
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
        self.0.get(r#type).is_some_and(Condition::holds)
    }

    pub fn get_mut(&mut self, r#type: &str) -> Option<&mut Condition> {
        self.0.get_mut(r#type)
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
