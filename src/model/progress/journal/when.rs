//! When something happened, as closely as can be known. Only this file knows what it means that a thing was watched,
//! found after an outage, or found at first sight.

use crate::model::progress::thresholds::Thresholds;
use crate::model::view::milestone::{Evidence, Milestone, Subject};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// Clocks on different machines differ by less than this. A time further in the future says nothing.
pub const CLOCKS_DIFFER_BY: SignedDuration = SignedDuration::from_mins(5);
/// A silent connection is noticed this late at most, so an outage began before it is said to.
const NOTICED_WITHIN: SignedDuration = SignedDuration::from_mins(2);
/// An outage no longer than this hides nothing that matters, so that a restart changes no answer.
const BRIEF_OUTAGE: SignedDuration = SignedDuration::from_mins(3);
/// One node that comes or goes resets many conditions within this time, so they are not separate witnesses.
const ONE_EVENT: SignedDuration = SignedDuration::from_mins(5);
/// A span no wider than this can be shown as one time.
const CLOSE_ENOUGH: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct When {
    pub earliest: Timestamp,
    pub latest: Timestamp,
}

impl When {
    /// As `earliest`: nothing limits how long ago it was.
    pub const ANY_TIME: Timestamp = Timestamp::UNIX_EPOCH;

    pub fn at(time: Timestamp) -> Self {
        Self { earliest: time, latest: time }
    }

    pub fn until(latest: Timestamp) -> Self {
        Self { earliest: Self::ANY_TIME.min(latest), latest }
    }

    /// When the last of several things happened.
    pub fn last_of(all: impl IntoIterator<Item = impl Into<Option<Self>>>) -> Option<Self> {
        all.into_iter().filter_map(Into::into).reduce(Self::or_later)
    }

    pub fn or_later(self, other: Self) -> Self {
        Self { earliest: self.earliest.max(other.earliest), latest: self.latest.max(other.latest) }
    }

    pub fn is_certain(self) -> bool {
        self.earliest == self.latest
    }

    /// One time to show for it, unless that would mislead.
    pub fn roughly(self) -> Option<Timestamp> {
        (self.latest.duration_since(self.earliest) <= CLOSE_ENOUGH).then_some(self.latest)
    }
}

/// A time in which something was the case. It has no `until` while it still is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Period {
    pub since: Timestamp,
    pub until: Option<Timestamp>,
}

impl Period {
    /// How much of it lies between `from` and `to`.
    pub fn between(self, from: Timestamp, to: Timestamp) -> SignedDuration {
        self.until.unwrap_or(to).min(to).duration_since(self.since.max(from)).max(SignedDuration::ZERO)
    }
}

/// How what is seen now relates to what was seen before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Look {
    #[default]
    First,
    AfterOutage {
        since: Timestamp,
    },
    Watching,
}

impl Look {
    /// `self` is the look that is due. Takes it unless something is out of sight: only current data is written down.
    pub fn take(&mut self, lost_since: Option<Timestamp>) -> Option<Self> {
        let due = *self;
        match lost_since {
            None => *self = Self::Watching,
            Some(since) if due == Self::Watching => *self = Self::AfterOutage { since },
            Some(_) => {}
        }
        lost_since.is_none().then_some(due)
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
    pub fn new(
        look: Look,
        now: Timestamp,
        started: Option<Timestamp>,
        can_wait: bool,
        thresholds: &'a Thresholds,
    ) -> Self {
        Self { look, now, started, can_wait, thresholds }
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
            Some(since) => since.saturating_sub(NOTICED_WITHIN).unwrap_or(since),
            None if self.is_first() => self.started.and_then(|started| self.own(started)).unwrap_or(When::ANY_TIME),
            None => self.now,
        };
        When { earliest: earliest.min(self.now), latest: self.now }
    }

    /// One of the cluster's own times, by our clock.
    pub fn own(self, time: Timestamp) -> Option<Timestamp> {
        (time.duration_since(self.now) <= CLOCKS_DIFFER_BY).then_some(time.min(self.now))
    }

    /// When a state began that is new in this look, and that the cluster dates from `own`. It may predate the upgrade.
    pub fn began(self, own: Option<Timestamp>) -> Option<Timestamp> {
        match own {
            Some(own) if !self.is_unbroken() => Some(own.min(self.now)),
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
        let known = known.map_or(self.unseen().earliest, |known| known.latest);
        let timed: Vec<_> = milestones.iter().map(|each| self.by_own_time(each, milestones, known)).collect();
        let last_timed = timed.iter().flatten().map(|when| when.latest).fold(known, Timestamp::max);
        let all = milestones.iter().zip(timed);
        all.map(|(milestone, timed)| timed.or_else(|| self.without_time(milestone.evidence, last_timed))).collect()
    }

    fn by_own_time(self, milestone: &Milestone, others: &[Milestone], known: Timestamp) -> Option<When> {
        let unseen = self.unseen();
        let (time, is_exact) = match milestone.evidence {
            Evidence::At(time) => (time, true),
            Evidence::Condition(time) => (time, self.is_confirmed(milestone, time, others, known)),
            Evidence::Before(time) => (time, false),
            Evidence::Prompt | Evidence::AfterSteps(_) => return None,
        };
        let Some(time) = self.own(time) else { return Some(unseen) };
        let earliest = if is_exact { time } else { unseen.earliest };
        (time >= unseen.earliest).then_some(When { earliest, latest: time })
    }

    /// A condition's time is believed if another time lies within a stall limit of it. Alone, it may be a blip's.
    fn is_confirmed(self, milestone: &Milestone, time: Timestamp, others: &[Milestone], known: Timestamp) -> bool {
        let limit = match &milestone.subject {
            Subject::Operator(name) => self.thresholds.stall.of_operator(name),
            _ => self.thresholds.stall.general(),
        };
        let confirms = |other: &Milestone| {
            let (Evidence::At(witness) | Evidence::Condition(witness)) = other.evidence else { return false };
            let apart = time.duration_since(witness).abs();
            apart < limit && (apart > ONE_EVENT || other.step != milestone.step)
        };
        time.duration_since(known) < limit || others.iter().any(confirms)
    }

    fn without_time(self, evidence: Evidence, last_timed: Timestamp) -> Option<When> {
        let unseen = self.unseen();
        match evidence {
            _ if !self.is_first() => Some(unseen),
            Evidence::AfterSteps(_) if self.can_wait => Some(unseen),
            // A step that took longer than the limit would have been a stall itself.
            Evidence::AfterSteps(steps) => {
                let allowed = self.thresholds.stall.general().saturating_mul(steps.try_into().unwrap_or(i32::MAX));
                let latest = last_timed.checked_add(allowed).map_or(self.now, |latest| latest.min(self.now));
                Some(When { latest, ..unseen })
            }
            _ => None,
        }
    }
}

/// The first look of a watcher. Some states come and go, and it may have fallen in a moment when one was gone.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Arrival(When);

impl Arrival {
    /// No blip lasts longer.
    const SETTLES_WITHIN: SignedDuration = SignedDuration::from_mins(10);

    pub fn of(dating: Dating) -> Option<Self> {
        dating.can_wait.then_some(Self(dating.unseen()))
    }

    pub fn time(self) -> Timestamp {
        self.0.latest
    }

    /// Whether such a state, seen to begin at `time`, may have been there before anyone watched.
    pub fn may_have_missed(self, time: Timestamp) -> bool {
        let came_late = self.0.latest.duration_since(self.0.earliest) > Self::SETTLES_WITHIN;
        came_late && time.duration_since(self.0.latest) <= Self::SETTLES_WITHIN
    }

    /// When such a state really began.
    pub fn doubt(self, time: Timestamp) -> When {
        if self.may_have_missed(time) {
            When { earliest: self.0.earliest.min(time), latest: time }
        } else {
            When::at(time)
        }
    }
}
