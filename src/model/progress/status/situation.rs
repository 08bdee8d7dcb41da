//! Everything that a judgement is made from.

use crate::model::progress::journal::Journal;
use crate::model::progress::journal::dating::by_our_clock;
use crate::model::progress::journal::when::When;
use crate::model::progress::thresholds::Thresholds;
use crate::model::view::ClusterView;
use crate::model::view::milestone::{Step, Subject};
use crate::model::view::operator::Operator;
use crate::model::view::visibility::Watched;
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
    pub view: &'a ClusterView,
    pub journal: &'a Journal,
    pub thresholds: &'a Thresholds,
    pub now: Timestamp,
    pub time_source: TimeSource,
    /// `now` is when sight was lost.
    pub is_as_last_seen: bool,
}

impl Situation<'_> {
    /// Sets the present to when the essential kinds, or `others`, were last read, so that no duration grows during an
    /// outage.
    pub fn as_last_seen(self, others: &[Watched]) -> Self {
        self.stopped_at(self.view.visibility.lost_since(others))
    }

    pub fn stopped_at(self, lost: Option<Timestamp>) -> Self {
        match lost {
            Some(lost) => Self { now: lost.min(self.now), is_as_last_seen: true, ..self },
            None => self,
        }
    }

    /// Converts one of the cluster's times to our clock. It can lie in the future if `--at` is earlier than the file.
    pub fn past(&self, time: Option<Timestamp>) -> Option<Timestamp> {
        let time = time?;
        by_our_clock(time, self.now).or(self.view.coverage.continues.then_some(self.now))
    }

    /// When a state really began that was seen to begin at `time`.
    pub fn began(&self, time: Timestamp) -> When {
        if Some(time) <= self.journal.settles(self.view) { When::until(time) } else { When::at(time) }
    }

    pub fn age(&self, time: Option<Timestamp>) -> Option<SignedDuration> {
        self.past(time).map(|time| self.now.duration_since(time))
    }

    /// False if `since` is unknown.
    pub fn has_lasted(&self, since: Option<Timestamp>, span: SignedDuration) -> bool {
        self.age(since).is_some_and(|age| age >= span)
    }

    /// False if `since` is unknown.
    pub fn is_younger(&self, since: Option<Timestamp>, span: SignedDuration) -> bool {
        self.age(since).is_some_and(|age| age < span)
    }

    /// The same, and false too if the present is only a guess.
    pub fn is_recent(&self, since: Option<Timestamp>, span: SignedDuration) -> bool {
        !self.time_is_a_guess() && since.is_some() && !self.has_lasted(since, span)
    }

    pub fn has_finished(&self, operator: &Operator) -> bool {
        self.view.upgrade.is_applied() || self.journal.has_finished(&operator.name)
    }

    /// The run level of an operator. What the journal has learnt of it goes before what one look suggests.
    pub fn level(&self, name: &str) -> u8 {
        let known = self.journal.control_plane.operators.get(name);
        known.map_or_else(|| self.view.operators.level(name), |record| record.level)
    }

    /// Whether the cluster-version operator is known to have reached the lowest level that has not finished.
    pub fn turn_has_come(&self) -> bool {
        self.journal.reached.furthest(&Subject::Upgrade) >= self.view.operators.turn.map(Step::Turn)
    }

    pub fn shown_time_source(&self) -> TimeSource {
        if self.view.coverage.simulated { TimeSource::Simulation } else { self.time_source }
    }

    /// `now` is only the newest time in the input, so no quiet time can show.
    pub fn time_is_a_guess(&self) -> bool {
        self.time_source == TimeSource::NewestTime
    }
}
