//! How long a fault has lasted. A condition's own time cannot say: many flip back for a few seconds at each retry.

use super::dating::{Dating, Look};
use crate::resource::condition::Condition;
use jiff::{SignedDuration, Timestamp};

/// A fault that returns within this time never ended.
pub const IGNORED_GAP: SignedDuration = SignedDuration::from_mins(2);

#[derive(Clone, Debug)]
pub struct Fault {
    /// `None` in a paste.
    pub since: Option<Timestamp>,
    /// It was not there yet at first sight. Of one that was, `since` may only be its latest retry.
    pub began_in_sight: bool,
    /// As it last read while it held.
    pub condition: Condition,
    /// When it was last seen to clear, unless it holds now.
    pub cleared_at: Option<Timestamp>,
}

/// The latest fault of one operator or pool.
#[derive(Clone, Debug, Default)]
pub struct FaultSpan(Option<Fault>);

impl FaultSpan {
    /// `holding` are the subject's bad conditions now, the most telling first.
    pub(super) fn observe<'a>(&mut self, holding: impl IntoIterator<Item = &'a Condition>, dating: Dating) {
        if let (Some(fault), Look::AfterOutage { since }) = (&mut self.0, dating.look) {
            // It may have cleared unseen. If it has not, its own time will show that.
            fault.cleared_at.get_or_insert(since);
        }
        let holding: Vec<_> = holding.into_iter().collect();
        let Some(condition) = holding.first() else {
            if let Some(fault) = &mut self.0 {
                fault.cleared_at.get_or_insert(dating.now);
            }
            return;
        };
        let own = holding.iter().filter_map(|condition| condition.last_transition_time).min();
        let began = if dating.is_first() { own } else { own.or(Some(dating.now)) };
        let (since, began_in_sight) = match began.and_then(|began| self.at(began)) {
            Some(earlier) => (earlier.since.or(began), earlier.began_in_sight),
            None => (began, !dating.is_first()),
        };
        self.0 = Some(Fault { since, began_in_sight, condition: (*condition).clone(), cleared_at: None });
    }

    pub fn latest(&self) -> Option<&Fault> {
        self.0.as_ref()
    }

    /// The fault, if it holds at `time` or may only be pausing.
    pub fn at(&self, time: Timestamp) -> Option<&Fault> {
        self.0
            .as_ref()
            .filter(|fault| fault.cleared_at.is_none_or(|cleared| time.duration_since(cleared) < IGNORED_GAP))
    }
}
