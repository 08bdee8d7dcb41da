//! Whether the upgrade is moving: the worst that any running clock says, or what is known without one.

use super::awaited::Awaited;
use super::clock::{Clock, ClockName, Limit, LimitReason, Reading, Stalls, Verdict};
use super::clocks;
use super::phase::Phase;
use super::pool::Pool;
use super::rest::Workers;
use super::sight::Blindness;
use super::situation::Situation;
use crate::model::progress::journal::when::When;
use crate::model::view::pool::MASTER;
use crate::model::view::visibility::Watched;
use crate::model::words::public_enum;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use std::cmp::Reverse;

/// The masters of a cluster that is powered on are Ready this close to each other, and to its API's first answer.
const BOOTS_WITHIN: SignedDuration = SignedDuration::from_mins(5);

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
        /// A node has gone a whole limit without a step, while others move.
        StuckNodes = "stuck_nodes",
        /// The input cannot date progress, but the upgrade is old and failing.
        Overdue = "overdue",
        Refused = "refused",
        OnlyPausedPools = "only_paused_pools",
        OutOfSight = "out_of_sight",
        /// Overdue, but just after an outage so long that the cluster may have been asleep.
        JustWoken = "just_woken",
        Undated = "undated",
    }
);

pub struct Judgement<'a> {
    pub verdict: Verdict,
    pub reason: Reason,
    /// The one that decides the verdict. `progress` and `limit` are its own.
    pub clock: Option<ClockName>,
    pub progress: Option<When>,
    pub limit: Option<Limit>,
    pub readings: Vec<Reading<'a>>,
}

impl Judgement<'_> {
    pub fn bare(verdict: Verdict, reason: Reason) -> Self {
        Self { verdict, reason, clock: None, progress: None, limit: None, readings: Vec::new() }
    }

    /// What the clock of the pool `name` says, if it has one.
    pub fn of_pool(&self, name: &str) -> Option<Verdict> {
        let is_its_own = |reading: &&Reading| matches!(&reading.clock.name, ClockName::Pool(pool) if pool == name);
        self.readings.iter().find(is_its_own).map(|reading| reading.verdict)
    }

    fn voided(self, reason: Reason) -> Self {
        Self { verdict: Verdict::Unknown, reason, ..self }
    }

    /// The one time for the last progress that is on the safe side of the verdict.
    pub fn last_progress(&self) -> Option<Timestamp> {
        let progress = self.progress?;
        let is_quiet_for_sure = self.verdict.is_slow_or_stalled() || self.verdict == Verdict::Paused;
        if is_quiet_for_sure { Some(progress.latest) } else { progress.earliest }
    }
}

/// `situation` is as last seen.
pub fn judge<'a>(
    situation: &Situation<'a>,
    phase: Option<Phase>,
    workers: Option<Workers>,
    awaited: &Awaited<'a>,
    blindness: &Blindness,
    stalls: &Stalls,
) -> Judgement<'a> {
    let clocks = clocks::running(situation, phase, awaited);
    let has_clocks = !clocks.is_empty();
    let judgement = if !has_clocks {
        without_clocks(situation, phase, workers)
    } else if situation.view.can_date_progress() {
        by_clocks(situation, clocks, blindness.since(), stalls)
    } else {
        Judgement::bare(Verdict::Unknown, Reason::Undated)
    };

    if judgement.verdict != Verdict::Stalled && blindness.voids_verdict {
        judgement.voided(Reason::OutOfSight)
    } else if judgement.verdict == Verdict::Ok && has_clocks && situation.time_is_a_guess() {
        judgement.voided(Reason::Undated)
    } else {
        judgement
    }
}

fn without_clocks<'a>(situation: &Situation, phase: Option<Phase>, workers: Option<Workers>) -> Judgement<'a> {
    let view = situation.view;
    let is_refused = view.request.as_ref().is_some_and(|request| request.refusal.is_some());
    match phase {
        Some(Phase::Idle) if workers == Some(Workers::LeftOut) => {
            Judgement::bare(Verdict::Ok, Reason::ControlPlaneAtRest)
        }
        Some(Phase::Idle) => Judgement::bare(Verdict::Ok, Reason::AtRest),
        Some(Phase::Installing) => Judgement::bare(Verdict::Ok, Reason::Installing),
        Some(Phase::Requested) if is_refused => Judgement::bare(Verdict::Refused, Reason::Refused),
        Some(Phase::Workers) if workers == Some(Workers::SetAside) => {
            // The pause began to matter when the last thing that could move had finished.
            let of_pools = Pool::all(situation)
                .map(|pool| pool.record.progress().and_then(|when| when.earliest).max(pool.set_aside_since()));
            let since = situation.past(of_pools.flatten().chain(view.upgrade.completed()).max());
            let progress = since.filter(|_| view.coverage.times || view.upgrade.started.is_some()).map(When::at);
            Judgement { progress, ..Judgement::bare(Verdict::Paused, Reason::OnlyPausedPools) }
        }
        _ if view.coverage.live || view.visibility.has_malformed(Watched::Pools) => {
            Judgement::bare(Verdict::Unknown, Reason::OutOfSight)
        }
        _ => Judgement::bare(Verdict::Unknown, Reason::Undated),
    }
}

/// Out of sight, the clocks stand still and no new stall is declared.
fn by_clocks<'a>(
    situation: &Situation,
    clocks: Vec<Clock<'a>>,
    blind_since: Option<Timestamp>,
    stalls: &Stalls,
) -> Judgement<'a> {
    let (now, has_just_woken) = (blind_since.unwrap_or(situation.now), has_just_woken(situation));
    let may_declare = blind_since.is_none() && !has_just_woken;
    let read = |clock: Clock<'a>| Reading { verdict: clock.read(now, may_declare, stalls), clock };
    let readings: Vec<_> = clocks.into_iter().map(read).collect();
    let oldest = |reading: &Reading| reading.clock.progress.and_then(|progress| progress.earliest);
    // Of two that say the same, the control plane's decides: its stall is a page, and a pool's only a warning.
    let is_of_pool = |reading: &Reading| reading.clock.name != ClockName::ControlPlane;
    let worst = readings
        .iter()
        .min_by_key(|reading| (Reverse(reading.verdict.severity()), is_of_pool(reading), oldest(reading)));
    let Reading { clock, verdict } = worst.expect("the caller has checked that a clock runs");

    let limit = clock.deadline().map(|(limit, _)| limit);
    let is_quiet = clock.progress.is_some_and(|progress| now >= clock.runs_out(progress.latest, clock.slow_after));
    let reason = match verdict {
        Verdict::Ok => Reason::Moving,
        Verdict::Unknown if has_just_woken => Reason::JustWoken,
        Verdict::Unknown => Reason::Undated,
        Verdict::Slow if !is_quiet => Reason::StuckNodes,
        Verdict::Stalled if limit.is_some_and(|limit| limit.reason == LimitReason::DegradedNode) => {
            Reason::DegradedNodes
        }
        _ => Reason::NoProgress,
    };
    Judgement { verdict: *verdict, reason, clock: Some(clock.name.clone()), progress: clock.progress, limit, readings }
}

/// After an outage longer than the stall limit the cluster may have been asleep, and gets time to move again.
fn has_just_woken(situation: &Situation) -> bool {
    let thresholds = situation.thresholds;
    let mut long_gaps =
        situation.journal.gaps.iter().filter(|gap| !gap.is_partial && gap.length() > thresholds.stall.general());
    let Some(woke_at) = long_gaps.next_back().and_then(|gap| gap.period.until) else { return false };
    if Some(woke_at) <= situation.journal.first_sight || !situation.view.coverage.continues {
        return false;
    }
    // If most masters have just become Ready together, the cluster was shut down, and the step in progress starts over.
    let masters = situation.view.nodes.iter().filter(|node| node.pool == MASTER);
    let boots = masters.filter_map(|node| node.ready_changed).sorted().collect_vec();
    let are_together = |most: &[Timestamp]| {
        let (first, last) = (most[0], most[most.len() - 1]);
        woke_at.duration_since(first) < BOOTS_WITHIN && last.duration_since(first) < BOOTS_WITHIN
    };
    let has_slept = boots.windows(boots.len() / 2 + 1).any(are_together);
    let grace = if has_slept { &thresholds.stall } else { &thresholds.failing_stall };
    situation.is_younger(Some(woke_at), grace.general())
}
