//! A clock measures the time since the last progress of one thing that is awaited. One rule reads every clock.

use super::phase::Phase;
use crate::model::progress::journal::when::{Period, When};
use crate::model::words::public_enum;
use jiff::{SignedDuration, Timestamp};

public_enum!(Verdict {
    Ok = "ok",
    Slow = "slow",
    Stalled = "stalled",
    Refused = "refused",
    Paused = "paused",
    Unknown = "unknown",
});

public_enum!(
    /// Why a limit applies.
    LimitReason {
        Ordinary = "ordinary",
        /// network or dns is rolling over every node, and does not say how far it is.
        UncountedRollout = "uncounted_rollout",
        /// The steps of a node rollout are out of sight.
        Unseen = "unseen",
        Failing = "failing",
        /// A node has failed, which its pool cannot finish without, however the others move.
        DegradedNode = "degraded_node",
    }
);

impl Verdict {
    pub fn is_slow_or_stalled(self) -> bool {
        matches!(self, Self::Slow | Self::Stalled)
    }

    /// `unknown` may be a stall, so `slow` must not hide it.
    pub fn severity(self) -> u8 {
        match self {
            Self::Ok | Self::Paused => 0,
            Self::Slow => 1,
            Self::Unknown => 2,
            Self::Stalled | Self::Refused => 3,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClockName {
    /// Of the request for this release.
    Request(Option<String>),
    ControlPlane,
    Pool(String),
}

impl ClockName {
    /// The phase that its stall belongs to. A pool's belongs to the workers, even while the masters still roll.
    pub fn phase(&self) -> Phase {
        match self {
            Self::Request(_) => Phase::Requested,
            Self::ControlPlane => Phase::ControlPlane,
            Self::Pool(_) => Phase::Workers,
        }
    }
}

/// What the episodes give back to the clocks.
#[derive(Clone, Default)]
pub struct Stalls {
    /// The clocks that are stalled, each with the latest that its last progress can have been.
    pub open: Vec<(ClockName, Timestamp)>,
    /// The control plane's, in this upgrade and in earlier ones.
    pub of_control_plane: Vec<Period>,
}

/// How long the upgrade may go without progress before it is stalled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub length: SignedDuration,
    pub reason: LimitReason,

    pub applies: Applies,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Applies {
    Always,
    /// The limit runs from then, or from the last progress if that is later.
    From(When),
    /// This limit would apply if everything could be read. When it runs out, the verdict is `unknown` rather than
    /// `stalled`.
    Perhaps,
}

impl Limit {
    pub fn new(length: SignedDuration, reason: LimitReason) -> Self {
        Self { length, reason, applies: Applies::Always }
    }

    pub fn from(self, when: When) -> Self {
        Self { applies: Applies::From(when), ..self }
    }

    pub fn in_doubt(self) -> Self {
        Self { applies: Applies::Perhaps, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Clock<'a> {
    pub name: ClockName,
    pub progress: Option<When>,
    /// The pauses, in which the clock stands still.
    pub pauses: &'a [Period],
    pub slow_after: SignedDuration,
    /// Since when one of its nodes has been stuck, which is slow however the others move.
    pub node_stuck_since: Option<Timestamp>,
    pub limit: Limit,
    /// They apply only while their reasons do.
    pub shorter_limits: Vec<Limit>,
}

/// What a clock says.
#[derive(Clone, Debug)]
pub struct Reading<'a> {
    pub clock: Clock<'a>,
    pub verdict: Verdict,
}

impl Clock<'_> {
    /// Stalled if even the latest that progress can have been is overdue, and unknown if only the earliest is.
    /// A stall holds until there is proof of progress, so that a page cannot resolve itself.
    pub fn read(&self, now: Timestamp, may_declare: bool, stalls: &Stalls) -> Verdict {
        let (Some(progress), Some((_, deadline))) = (self.progress, self.deadline()) else { return Verdict::Unknown };
        let is_held = stalls.open.iter().any(|(name, after)| *name == self.name && progress.earliest <= Some(*after));
        if is_held || (may_declare && now >= deadline.latest) {
            Verdict::Stalled
        } else if Some(now) >= deadline.earliest {
            Verdict::Unknown
        } else if self.slow_from().is_some_and(|slow| now >= slow) {
            Verdict::Slow
        } else {
            Verdict::Ok
        }
    }

    pub fn slow_from(&self) -> Option<Timestamp> {
        let by_progress = self.runs_out(self.progress?.latest, self.slow_after);
        Some(self.node_stuck_since.map_or(by_progress, |stuck| stuck.min(by_progress)))
    }

    /// When the first limit runs out, and the limit that is sure to.
    pub fn deadline(&self) -> Option<(Limit, When)> {
        let progress = self.progress?;
        let of_limit = |limit: &Limit| {
            let from = match limit.applies {
                Applies::From(since) if limit.reason == LimitReason::DegradedNode => since,
                Applies::From(since) => since.or_later(progress),
                Applies::Always | Applies::Perhaps => progress,
            };
            let earliest = from.earliest.map(|time| self.runs_out(time, limit.length));
            (*limit, When { earliest, latest: self.runs_out(from.latest, limit.length) })
        };
        let all = self.shorter_limits.iter().chain([&self.limit]).map(of_limit);
        let earliest = all.clone().map(|(_, when)| when.earliest).min()?;
        let (limit, sure) =
            all.filter(|(limit, _)| limit.applies != Applies::Perhaps).min_by_key(|(_, when)| when.latest)?;
        Some((limit, When { earliest, ..sure }))
    }

    /// When the clock has run for `length` since `from`.
    pub fn runs_out(&self, from: Timestamp, length: SignedDuration) -> Timestamp {
        let add = |time: Timestamp, length| time.checked_add(length).unwrap_or(Timestamp::MAX);
        let mut end = add(from, length);
        for pause in self.pauses {
            if let Some(until) = pause.until.filter(|until| *until > from && pause.since <= end) {
                end = add(end, pause.between(from, until));
            }
        }
        end
    }

    pub fn is_failing(&self) -> bool {
        let is_sure = |limit: &&Limit| limit.applies != Applies::Perhaps;
        let mut reasons = self.shorter_limits.iter().filter(is_sure).map(|limit| limit.reason);
        reasons.any(|reason| matches!(reason, LimitReason::Failing | LimitReason::DegradedNode))
    }
}

#[cfg(test)]
mod tests;
