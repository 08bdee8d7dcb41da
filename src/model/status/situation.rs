//! Everything that a judgement is made from.

use super::thresholds::Thresholds;
use crate::model::facts::Facts;
use crate::model::ledger::Ledger;
use crate::model::words::public_enum;
use jiff::{SignedDuration, Timestamp};

public_enum!(
    /// Where the report's time comes from.
    TimeSource {
        Now = "now",
        Given = "given",
        Archive = "archive",
        Heartbeat = "heartbeat",
        NewestTime = "newest_time",
        Recording = "recording",
        Simulation = "simulation",
    }
);

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub facts: &'a Facts,
    pub ledger: &'a Ledger,
    pub thresholds: &'a Thresholds,
    pub now: Timestamp,
    pub time_source: TimeSource,
}

impl Situation<'_> {
    /// A time later than the report's is unknown.
    pub fn past(&self, time: Option<Timestamp>) -> Option<Timestamp> {
        time.filter(|time| *time <= self.now)
    }

    pub fn age(&self, time: Option<Timestamp>) -> Option<SignedDuration> {
        self.past(time).map(|time| self.now.duration_since(time))
    }

    /// False if `since` is unknown.
    pub fn has_lasted(&self, since: Option<Timestamp>, span: SignedDuration) -> bool {
        self.age(since).is_some_and(|age| age >= span)
    }

    pub fn shown_time_source(&self) -> TimeSource {
        if self.facts.coverage.simulated { TimeSource::Simulation } else { self.time_source }
    }

    /// `now` is only the newest time in the input, so no quiet time can show.
    pub fn time_is_a_guess(&self) -> bool {
        self.time_source == TimeSource::NewestTime
    }
}
