//! When an input was taken. docs/inputs.md has the order of the evidence.

use jiff::{SignedDuration, Timestamp};

/// A paste with a time as new as this may have been made a moment ago.
const RECENT: SignedDuration = SignedDuration::from_hours(1);

/// A kubelet reports at least every five minutes. An older heartbeat is not of the moment when the input was taken.
const HEARTBEAT_IS_STALE_AFTER: SignedDuration = SignedDuration::from_mins(10);

/// Where an input's time comes from, from the best evidence to the worst.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dated {
    Given,
    Archive,
    Now,
    Heartbeat,
    NewestTime,
}

pub struct Evidence<'a> {
    pub given: Option<Timestamp>,
    /// When a must-gather began and ended.
    pub gather_times: &'a [Timestamp],
    pub heartbeat: Option<Timestamp>,
    pub newest: Option<Timestamp>,
    pub is_piped: bool,
    pub is_whole_dump: bool,
    pub is_paste: bool,
}

impl Evidence<'_> {
    pub fn time(&self, now: Timestamp) -> (Timestamp, Dated) {
        let latest = self.newest.max(self.heartbeat);
        // Objects are gathered soon after the start. Dating them by the end would age every clock by the whole gather.
        let gathered = self.gather_times.iter().min().zip(self.gather_times.iter().max());
        let gathered =
            gathered.map(|(start, end)| latest.filter(|time| time <= end).map_or(*start, |time| time.max(*start)));
        // What is piped in whole has just been asked for. Anything less may be from a ticket of years ago.
        let looks_recent = latest.is_none_or(|time| now.duration_since(time) < RECENT);
        let is_fresh = (self.is_piped && self.is_whole_dump) || ((self.is_piped || self.is_paste) && looks_recent);
        let has_fresh_heartbeat = self
            .heartbeat
            .zip(latest)
            .is_some_and(|(beat, latest)| latest.duration_since(beat) <= HEARTBEAT_IS_STALE_AFTER);
        let choices = [
            (self.given, Dated::Given),
            (gathered, Dated::Archive),
            (is_fresh.then_some(now), Dated::Now),
            (if has_fresh_heartbeat { latest } else { None }, Dated::Heartbeat),
            (self.newest, Dated::NewestTime),
        ];
        choices.into_iter().find_map(|(time, dated)| Some((time?, dated))).unwrap_or((now, Dated::NewestTime))
    }
}
