//! One operator's way to the target version, and any way back.

use crate::model::first_sight;
use crate::model::operators::Operator;
use crate::model::reading::Reading;
use crate::model::thresholds::Thresholds;
use jiff::Timestamp;

#[derive(Clone, Debug, Default)]
pub struct OperatorMemory {
    seen: bool,
    had_version: bool,
    /// It has been on the target at some time.
    pub arrived: bool,
    pub arrived_at: Option<Timestamp>,
    /// The arrival was watched, and so moves the clock.
    is_progress: bool,
    regression: Option<Regression>,
}

#[derive(Clone, Debug)]
pub struct Regression {
    /// When it last went back, and to which version.
    pub at: Timestamp,
    pub version: String,
    pub times: usize,
    returned_at: Option<Timestamp>,
}

/// What a look at an operator means for the estimated part of the clock.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Insight {
    None,
    /// It has a past that was not watched, which may move the estimate forward.
    UnwatchedPast,
    /// The estimate took it for updated, and must be made afresh.
    Misjudged,
}

impl OperatorMemory {
    pub fn progress(&self) -> Option<Timestamp> {
        self.arrived_at.filter(|_| self.is_progress)
    }

    /// The operator is back on an old version, or was until less than a blip ago.
    pub fn regression(&self, thresholds: &Thresholds, now: Timestamp) -> Option<&Regression> {
        self.regression
            .as_ref()
            .filter(|r| r.returned_at.is_none_or(|returned| now.duration_since(returned) < thresholds.blip))
    }

    pub(super) fn observe(&mut self, reading: &Reading, operator: &Operator, joined_at: Option<Timestamp>) -> Insight {
        let now = reading.now;
        let watched = std::mem::replace(&mut self.seen, true);
        let Some(version) = operator.object.version() else { return Insight::None };
        let had_version = std::mem::replace(&mut self.had_version, true);

        if Some(version) == reading.upgrade.target {
            if !self.arrived {
                (self.arrived, self.is_progress) = (true, watched);
                self.arrived_at = if watched { Some(now) } else { first_sight::arrival(reading, operator) };
            }
            if let Some(regression) = &mut self.regression {
                regression.returned_at.get_or_insert(now);
            }
            return if watched { Insight::None } else { Insight::UnwatchedPast };
        }
        if self.arrived && self.regression.as_ref().is_none_or(|regression| regression.returned_at.is_some()) {
            let times = self.regression.as_ref().map_or(1, |regression| regression.times + 1);
            self.regression = Some(Regression { at: now, version: version.to_owned(), times, returned_at: None });
            // Just after a restart, what looked like a first arrival was more likely one flip of many.
            if times == 1 && joined_at.is_some_and(|joined| now.duration_since(joined) / 2 < reading.thresholds.blip) {
                self.is_progress = false;
                return Insight::Misjudged;
            }
        }
        if had_version { Insight::None } else { Insight::UnwatchedPast }
    }
}
