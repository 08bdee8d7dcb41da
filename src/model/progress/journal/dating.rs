//! Gives a time to what a look at the cluster finds.
//!
//! What was watched happened just now. What is found at the first look, or after an outage, happened at some time in the
//! span that nobody saw, and the cluster's own times may narrow that span. Only this file tells those three looks apart.

use super::when::When;
use crate::model::progress::thresholds::Thresholds;
use crate::model::view::ClusterView;
use crate::model::view::milestone::{Evidence, Milestone, Step, Subject};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

/// Clocks on different machines differ by less than this.
const CLOCKS_DIFFER_BY: SignedDuration = SignedDuration::from_mins(5);
/// A silent connection is noticed this late at most, so an outage began before it is said to.
const NOTICED_WITHIN: SignedDuration = SignedDuration::from_mins(2);
/// An outage no longer than this hides nothing that matters, so that a restart changes no answer.
const BRIEF_OUTAGE: SignedDuration = SignedDuration::from_mins(3);
/// One node that comes or goes resets many conditions within this time, so times this close count as one event.
const ONE_EVENT: SignedDuration = SignedDuration::from_mins(5);

/// One of the cluster's own times, by our clock. A time a little in the future means that clocks differ, and is now. A
/// time further in the future says nothing.
pub fn by_our_clock(time: Timestamp, now: Timestamp) -> Option<Timestamp> {
    (time.duration_since(now) <= CLOCKS_DIFFER_BY).then_some(time.min(now))
}

/// How what is seen now relates to what was seen before.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Look {
    #[default]
    First,
    AfterOutage {
        since: Timestamp,
    },
    Watching,
}

/// How much of one part of the view has been seen so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Seen(Look);

impl Seen {
    /// Of a part that has been seen, and that may have gone out of sight since.
    pub fn until(lost_since: Option<Timestamp>) -> Self {
        Self(lost_since.map_or(Look::Watching, |since| Look::AfterOutage { since }))
    }

    pub fn ever(self) -> bool {
        self.0 != Look::First
    }

    pub fn lost_since(self) -> Option<Timestamp> {
        if let Look::AfterOutage { since } = self.0 { Some(since) } else { None }
    }

    pub fn lose(&mut self, since: Timestamp) {
        if self.0 == Look::Watching {
            self.0 = Look::AfterOutage { since };
        }
    }

    /// The dating for a look at this part, unless it is out of sight: only current data is written down.
    pub fn look<'a>(&mut self, lost_since: Option<Timestamp>, watching: Dating<'a>) -> Option<Dating<'a>> {
        if let Some(since) = lost_since {
            self.lose(since);
            return None;
        }
        Some(Dating { look: std::mem::replace(&mut self.0, Look::Watching), ..watching })
    }
}

/// Gives a time to what one look finds.
#[derive(Clone, Copy)]
pub struct Dating<'a> {
    look: Look,
    pub now: Timestamp,
    /// When the upgrade started, as the cluster has it.
    started: Option<Timestamp>,
    /// More looks will follow, so waiting can settle a doubt.
    can_wait: bool,
    pub thresholds: &'a Thresholds,
}

impl<'a> Dating<'a> {
    /// The dating of a watcher that has missed nothing.
    pub fn watching(view: &ClusterView, thresholds: &'a Thresholds, now: Timestamp) -> Self {
        Self { look: Look::Watching, now, started: view.upgrade.started, can_wait: view.coverage.continues, thresholds }
    }

    /// Only what the last events touched can be new.
    pub fn follows_events(self) -> bool {
        self.look == Look::Watching
    }

    /// Whatever is new has only just happened.
    pub fn is_unbroken(self) -> bool {
        !self.is_first() && self.outage_since().is_none()
    }

    /// Nothing was seen before, so whatever is found may be old.
    pub fn is_first(self) -> bool {
        self.look == Look::First
    }

    /// When sight was lost, if it has just returned.
    pub fn outage_since(self) -> Option<Timestamp> {
        match self.look {
            Look::AfterOutage { since } if self.now.duration_since(since) > BRIEF_OUTAGE => Some(since),
            _ => None,
        }
    }

    /// The span in which whatever is new in this look has happened.
    pub fn unseen(self) -> When {
        let earliest = match self.outage_since() {
            Some(since) => since.saturating_sub(NOTICED_WITHIN).ok(),
            None if self.is_first() => self.started.and_then(|started| by_our_clock(started, self.now)),
            None => Some(self.now),
        };
        When { earliest: earliest.min(Some(self.now)), latest: self.now }
    }

    /// When a state began that is new in this look, and that the cluster dates from `own`. It may predate the upgrade.
    pub fn began(self, own: Option<Timestamp>) -> Option<Timestamp> {
        match own {
            Some(own) if !self.is_unbroken() => by_our_clock(own, self.now).or(Some(self.now)),
            None if self.is_first() => None,
            _ => Some(self.now),
        }
    }

    /// Dates milestones that are new in this look, and that move one clock. `known` is that clock's progress so far.
    /// A milestone gets no time if it has no bearing on that clock.
    pub fn date(self, milestones: &[Milestone], known: Option<When>) -> Vec<Option<When>> {
        if self.is_unbroken() {
            return vec![Some(self.unseen()); milestones.len()];
        }
        let known = known.map_or(self.unseen().earliest, |known| Some(known.latest));
        let believed_until = self.believed_until(milestones, known);
        let timed: Vec<_> = milestones.iter().map(|each| self.by_own_time(each, believed_until)).collect();
        let last_timed = timed.iter().flatten().map(|when| when.latest).max().max(known);
        let all = milestones.iter().zip(timed);
        all.map(|(milestone, timed)| timed.or_else(|| self.without_time(milestone.evidence, last_timed))).collect()
    }

    fn by_own_time(self, milestone: &Milestone, believed_until: Option<Timestamp>) -> Option<When> {
        let unseen = self.unseen();
        let (time, is_exact) = match milestone.evidence {
            Evidence::At(time) => (time, true),
            Evidence::Condition(time) => (time, Some(time.min(self.now)) <= believed_until),
            Evidence::Before(time) => (time, false),
            Evidence::Prompt | Evidence::AfterSteps(_) | Evidence::Perhaps(_) => return None,
        };
        let Some(time) = by_our_clock(time, self.now) else { return Some(unseen) };
        let earliest = if is_exact { Some(time) } else { unseen.earliest };
        (Some(time) >= unseen.earliest).then_some(When { earliest, latest: time })
    }

    /// A condition's time also moves when its object is briefly unhealthy. So that time is believed only if other
    /// progress came less than a stall limit before it. `status` cannot wait for better evidence, so it also believes
    /// two such times that are far enough apart to have different causes.
    fn believed_until(self, milestones: &[Milestone], known: Option<Timestamp>) -> Option<Timestamp> {
        let timed = milestones.iter().filter_map(|milestone| match milestone.evidence {
            Evidence::At(time) | Evidence::Condition(time) => Some((by_our_clock(time, self.now)?, milestone)),
            _ => None,
        });
        let (mut believed, mut previous) = (known, None::<(Timestamp, Step)>);
        for (time, milestone) in timed.sorted_by_key(|(time, _)| *time) {
            let limit = match &milestone.subject {
                Subject::Operator(name) => self.thresholds.stall.of_operator(name),
                _ => self.thresholds.stall.general(),
            };
            let follows = |earlier: Timestamp| time.duration_since(earlier) < limit;
            let has_witness = previous.is_some_and(|(earlier, step)| {
                follows(earlier) && (time.duration_since(earlier) > ONE_EVENT || step != milestone.step)
            });
            if matches!(milestone.evidence, Evidence::At(_))
                || believed.is_some_and(follows)
                || (has_witness && !self.can_wait)
            {
                believed = believed.max(Some(time));
            }
            if previous.is_none_or(|(earlier, _)| time.duration_since(earlier) > ONE_EVENT) {
                previous = Some((time, milestone.step));
            }
        }
        believed
    }

    fn without_time(self, evidence: Evidence, last_timed: Option<Timestamp>) -> Option<When> {
        let unseen = self.unseen();
        // A step that took longer than the limit would have been a stall itself.
        let after = |steps: u32| {
            let allowed = self.thresholds.stall.general().saturating_mul(steps.try_into().unwrap_or(i32::MAX));
            last_timed.and_then(|last| last.checked_add(allowed).ok()).map_or(self.now, |latest| latest.min(self.now))
        };
        match evidence {
            _ if !self.is_first() => Some(unseen),
            Evidence::AfterSteps(_) if self.can_wait => Some(unseen),
            Evidence::AfterSteps(steps) => Some(When { latest: after(steps), ..unseen }),
            Evidence::Perhaps(time) if time <= after(1) => Some(When { latest: time, ..unseen }),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests;
