//! Everything that a judgement is made from.

use crate::model::progress::journal::Journal;
use crate::model::progress::journal::when::CLOCKS_DIFFER_BY;
use crate::model::progress::thresholds::Thresholds;
use crate::model::view::ClusterView;
use crate::model::view::levels::MACHINE_CONFIG;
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
    /// Out of sight, nothing grows old. This stops the time where the essential kinds, or `others`, were last seen.
    pub fn as_last_seen(self, others: &[Watched]) -> Self {
        match self.view.visibility.lost_since(others) {
            Some(lost) => Self { now: lost.min(self.now), is_as_last_seen: true, ..self },
            None => self,
        }
    }

    /// A time in the future means that clocks differ, and is now. A file may instead be judged at too early a time.
    pub fn past(&self, time: Option<Timestamp>) -> Option<Timestamp> {
        let time = time?;
        (self.view.coverage.continues || time.duration_since(self.now) <= CLOCKS_DIFFER_BY)
            .then_some(time.min(self.now))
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

    /// Once it has, no blip and no version that goes back undoes that.
    pub fn has_finished(&self, operator: &Operator) -> bool {
        let (upgrade, journal) = (&self.view.upgrade, self.journal);
        if upgrade.is_applied() {
            true
        } else if operator.name == MACHINE_CONFIG {
            journal.machine_config.finished
        } else if upgrade.is_invisible_in_versions() {
            journal.machine_config.has_begun()
                || Some(Step::Turn(operator.level)) < journal.reached.furthest(&Subject::Upgrade)
        } else {
            !operator.unfinished
                || journal.reached.furthest(&Subject::Operator(operator.name.clone())) == Some(Step::Finished)
        }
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
