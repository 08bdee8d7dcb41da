//! A clock measures the time since the last progress of one thing that is awaited, against its limits.

use crate::model::ledger::held::ClockName;
use crate::model::words::public_enum;
use jiff::{SignedDuration, Timestamp};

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

/// How long the upgrade may go without progress before it is stalled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub length: SignedDuration,
    pub reason: LimitReason,
    /// When the reason began to apply. The limit runs from then, or from the last progress if that is later.
    pub applies_from: Option<Timestamp>,
}

impl Limit {
    pub fn new(length: SignedDuration, reason: LimitReason) -> Self {
        Self { length, reason, applies_from: None }
    }

    pub fn from(self, time: Timestamp) -> Self {
        Self { applies_from: Some(time), ..self }
    }

    pub fn expires(self, last_progress: Timestamp) -> Timestamp {
        let runs_from = match self.applies_from {
            Some(from) if self.reason == LimitReason::DegradedNode => from,
            Some(from) => from.max(last_progress),
            None => last_progress,
        };
        runs_from.checked_add(self.length).unwrap_or(Timestamp::MAX)
    }
}

#[derive(Clone, Debug)]
pub struct Clock {
    pub name: ClockName,
    pub last_progress: Option<Timestamp>,
    /// There was progress that nothing dates, and it may have been as late as this.
    pub undated_until: Option<Timestamp>,
    pub slow_after: SignedDuration,
    pub limit: Limit,
    /// They apply only while their reasons do.
    pub shorter_limits: Vec<Limit>,
    /// The limit that might apply to someone who had seen everything. Past it, a verdict short of a stall is unknown.
    pub doubted_limit: Option<SignedDuration>,
}

impl Clock {
    /// The latest that the last progress can have been.
    pub fn latest_progress(&self) -> Option<Timestamp> {
        self.last_progress.max(self.undated_until)
    }

    pub fn is_failing(&self) -> bool {
        self.shorter_limits.iter().any(|limit| matches!(limit.reason, LimitReason::Failing | LimitReason::DegradedNode))
    }

    /// The limit that expires first.
    pub fn limit_after(&self, last_progress: Timestamp) -> Limit {
        let limits = self.shorter_limits.iter().copied();
        limits.chain([self.limit]).min_by_key(|limit| limit.expires(last_progress)).unwrap_or(self.limit)
    }

    pub fn deadline_after(&self, last_progress: Timestamp) -> Timestamp {
        self.limit_after(last_progress).expires(last_progress)
    }
}
