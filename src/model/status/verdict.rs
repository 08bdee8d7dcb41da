//! Whether the upgrade is moving: each running clock against its limits.

use super::awaited::Awaited;
use super::clock::{Clock, Limit, LimitReason};
use super::clocks;
use super::phase::Phase;
use super::rest::Workers;
use super::sight::Blindness;
use super::situation::Situation;
use crate::model::words::public_enum;
use crate::resource::progressing;
use jiff::{SignedDuration, Timestamp};
use std::cmp::Reverse;

/// An upgrade this old that the cluster itself calls `Unable to apply` is stalled, whatever else a paste lacks.
const UNABLE_FOR: SignedDuration = SignedDuration::from_hours(3);

public_enum!(Verdict {
    Ok = "ok",
    Slow = "slow",
    Stalled = "stalled",
    Refused = "refused",
    Paused = "paused",
    Unknown = "unknown",
});

public_enum!(
    /// What a verdict rests on.
    Reason {
        AtRest = "at_rest",
        /// The input says nothing of the nodes.
        ControlPlaneAtRest = "control_plane_at_rest",
        Installing = "installing",
        Moving = "moving",
        /// The input cannot date progress, but the whole upgrade is younger than any limit.
        TooRecent = "too_recent",
        NoProgress = "no_progress",
        DegradedNodes = "degraded_nodes",
        /// The input cannot date progress, but the upgrade is old and failing.
        Overdue = "overdue",
        Refused = "refused",
        OnlyPausedPools = "only_paused_pools",
        OutOfSight = "out_of_sight",
        Undated = "undated",
    }
);

impl Verdict {
    pub fn is_slow_or_stalled(self) -> bool {
        matches!(self, Self::Slow | Self::Stalled)
    }

    fn severity(self) -> u8 {
        match self {
            Self::Ok | Self::Paused => 0,
            Self::Unknown => 1,
            Self::Slow => 2,
            Self::Stalled | Self::Refused => 3,
        }
    }
}

pub struct Judgement {
    pub verdict: Verdict,
    pub reason: Reason,
    /// Of the clock that decides the verdict, as is `limit`.
    pub last_progress: Option<Timestamp>,
    pub limit: Option<Limit>,
    pub clocks: Vec<(Clock, Verdict)>,
}

impl Judgement {
    fn bare(verdict: Verdict, reason: Reason) -> Self {
        Self { verdict, reason, last_progress: None, limit: None, clocks: Vec::new() }
    }

    fn voided(self, reason: Reason) -> Self {
        Self { verdict: Verdict::Unknown, reason, ..self }
    }
}

pub fn judge(
    situation: &Situation,
    phase: Option<Phase>,
    workers: Option<Workers>,
    awaited: &Awaited,
    blindness: &Blindness,
) -> Judgement {
    let clocks = clocks::running(situation, phase, awaited);
    let has_clocks = !clocks.is_empty();
    let judgement = if !has_clocks {
        without_clocks(situation, phase, workers)
    } else if situation.facts.can_date_progress() {
        by_clocks(situation, clocks, blindness.since())
    } else {
        by_age_alone(situation, &clocks, awaited)
    };

    if judgement.verdict != Verdict::Stalled && blindness.voids_verdict(situation) {
        judgement.voided(Reason::OutOfSight)
    } else if judgement.verdict == Verdict::Ok && has_clocks && situation.time_is_a_guess() {
        judgement.voided(Reason::Undated)
    } else {
        judgement
    }
}

fn without_clocks(situation: &Situation, phase: Option<Phase>, workers: Option<Workers>) -> Judgement {
    let facts = situation.facts;
    let is_refused = facts.request.as_ref().is_some_and(|request| request.refusal.is_some());
    match phase {
        Some(Phase::Idle) if workers == Some(Workers::LeftOut) => {
            Judgement::bare(Verdict::Ok, Reason::ControlPlaneAtRest)
        }
        Some(Phase::Idle) => Judgement::bare(Verdict::Ok, Reason::AtRest),
        Some(Phase::Installing) => Judgement::bare(Verdict::Ok, Reason::Installing),
        Some(Phase::Requested) if is_refused => Judgement::bare(Verdict::Refused, Reason::Refused),
        Some(Phase::Workers) if workers == Some(Workers::SetAside) => {
            // The pause began to matter when the last thing that could move had finished.
            let of_pools = situation.ledger.pools.iter().filter_map(|pool| {
                let paused_at = situation.past(pool.facts.last_changed()).filter(|_| pool.pending);
                clocks::pool_progress(situation, pool).last.max(paused_at)
            });
            let last_progress = of_pools.max().max(situation.past(facts.upgrade.completed()));
            Judgement { last_progress, ..Judgement::bare(Verdict::Paused, Reason::OnlyPausedPools) }
        }
        _ if facts.coverage.live => Judgement::bare(Verdict::Unknown, Reason::OutOfSight),
        _ => Judgement::bare(Verdict::Unknown, Reason::Undated),
    }
}

fn by_clocks(situation: &Situation, clocks: Vec<Clock>, blind_since: Option<Timestamp>) -> Judgement {
    let with_verdict = |clock: Clock| {
        let verdict = of_clock(situation, &clock, blind_since);
        (clock, verdict)
    };
    let clocks: Vec<_> = clocks.into_iter().map(with_verdict).collect();
    let worst = clocks.iter().min_by_key(|(clock, verdict)| (Reverse(verdict.severity()), clock.last_progress));
    let (clock, verdict) = worst.expect("the caller has checked that a clock runs");
    let limit = clock.latest_progress().map(|progress| clock.limit_after(progress));
    let reason = match verdict {
        Verdict::Ok => Reason::Moving,
        Verdict::Unknown => Reason::Undated,
        Verdict::Stalled if limit.is_some_and(|limit| limit.reason == LimitReason::DegradedNode) => {
            Reason::DegradedNodes
        }
        _ => Reason::NoProgress,
    };
    // A stall has lasted since the latest time that progress could have been, at the least.
    let last_progress = if *verdict == Verdict::Stalled { clock.latest_progress() } else { clock.last_progress };
    Judgement { verdict: *verdict, reason, last_progress, limit, clocks }
}

/// Out of sight, a stall holds and no new one is declared.
fn of_clock(situation: &Situation, clock: &Clock, blind_since: Option<Timestamp>) -> Verdict {
    let Some(latest) = clock.latest_progress() else { return Verdict::Unknown };
    let is_overdue = blind_since.is_none() && situation.now >= clock.deadline_after(latest);
    if is_overdue || situation.ledger.held.is_stalled(&clock.name, latest) {
        return Verdict::Stalled;
    }

    let seen_until = blind_since.unwrap_or(situation.now);
    let is_slow_after = |progress| seen_until.duration_since(progress) >= clock.slow_after;
    let Some(earliest) = clock.last_progress else { return Verdict::Unknown };
    let was_stalled = situation.ledger.held.is_stalled(&clock.name, earliest);
    let may_be_overdue =
        earliest < latest && (was_stalled || is_slow_after(earliest) || seen_until >= clock.deadline_after(earliest));
    if may_be_overdue || clock.doubted_limit.is_some_and(|limit| seen_until.duration_since(earliest) >= limit) {
        // It may be moving, and it may have stalled before we came. Either claim could be a false one.
        Verdict::Unknown
    } else if is_slow_after(latest) {
        Verdict::Slow
    } else {
        Verdict::Ok
    }
}

/// With no time but the upgrade's age, only the clear cases get an answer.
fn by_age_alone(situation: &Situation, clocks: &[Clock], awaited: &Awaited) -> Judgement {
    let facts = situation.facts;
    let began = match &facts.request {
        Some(request) if facts.upgrade.is_applied() && awaited.pools.is_empty() => request.since,
        _ => facts.upgrade.started.or(facts.upgrade.completed()),
    };
    let older_than = |limit| situation.has_lasted(began, limit);
    let unhealthy = awaited.objects(situation).any(|operator| operator.object.is_unhealthy())
        || awaited.pools.iter().any(|pool| pool.facts.is_degraded());
    let message = facts.upgrade.message();

    if situation.past(began).is_some() && !clocks.iter().any(|clock| older_than(clock.slow_after)) {
        Judgement::bare(Verdict::Ok, Reason::TooRecent)
    } else if progressing::says_overdue(message)
        || (unhealthy && clocks.iter().any(|clock| older_than(clock.limit.length)))
        || (older_than(UNABLE_FOR) && progressing::says_unable(message))
    {
        Judgement::bare(Verdict::Stalled, Reason::Overdue)
    } else {
        Judgement::bare(Verdict::Unknown, Reason::Undated)
    }
}
