//! How long a fault has lasted. A condition's own time cannot say: many flip back for a few seconds at each retry.

use super::dating::Dating;
use crate::model::view::condition::Condition;
use jiff::{SignedDuration, Timestamp};

/// A fault that returns within this time never ended.
const IGNORED_GAP: SignedDuration = SignedDuration::from_mins(2);

/// The latest fault of one operator or pool.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    /// `None` if the input has no times.
    pub since: Option<Timestamp>,
    /// When it was last seen to clear, unless it holds now.
    pub cleared_at: Option<Timestamp>,
}

impl Fault {
    /// The fault that follows `known`, given the subject's bad conditions now.
    pub(super) fn after<'a>(
        mut known: Option<Self>,
        conditions: impl IntoIterator<Item = &'a Condition>,
        dating: Dating,
    ) -> Option<Self> {
        if let (Some(fault), Some(lost)) = (&mut known, dating.outage_since()) {
            // It may have cleared unseen. If it has not, its own time will show that.
            fault.cleared_at.get_or_insert(lost);
        }
        let Some(own) = conditions.into_iter().map(|condition| condition.since).reduce(earlier) else {
            return known.map(|fault| Self { cleared_at: fault.cleared_at.or(Some(dating.now)), ..fault });
        };
        let began = dating.began(own);
        let goes_on = known.filter(|fault| began.is_some_and(|began| fault.may_hold_at(began)));
        Some(Self { since: goes_on.and_then(|fault| fault.since).or(began), cleared_at: None })
    }

    pub fn holds(self) -> bool {
        self.cleared_at.is_none()
    }

    /// Whether it holds at `time`, or may only be pausing.
    pub fn may_hold_at(self, time: Timestamp) -> bool {
        self.cleared_at.is_none_or(|cleared| time.duration_since(cleared) < IGNORED_GAP)
    }
}

fn earlier(one: Option<Timestamp>, other: Option<Timestamp>) -> Option<Timestamp> {
    one.into_iter().chain(other).min()
}
