//! Which clocks run in each phase, what moves them, and which limits they get.

use super::awaited::Awaited;
use super::clock::{Clock, ClockName, Limit, LimitReason};
use super::failing;
use super::phase::Phase;
use super::pool::Pool;
use super::situation::Situation;
use crate::model::progress::journal::when::When;
use crate::model::progress::thresholds::Setting;
use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::milestone::{Step, Subject};
use crate::model::view::pool::MASTER;
use crate::model::view::visibility::Watched;
use jiff::SignedDuration;

/// An operator that has been Progressing this long is rolling out, and not reacting to a node that came or went.
const ROLLING_OUT_AFTER: SignedDuration = SignedDuration::from_mins(10);

pub fn running<'a>(situation: &Situation<'a>, phase: Option<Phase>, awaited: &Awaited<'a>) -> Vec<Clock<'a>> {
    match phase {
        Some(Phase::Requested) => request(situation).into_iter().collect(),
        Some(Phase::ControlPlane) => {
            let workers = awaited.beside.iter().map(|each| pool(situation, *each));
            [control_plane(situation, awaited)].into_iter().chain(workers).collect()
        }
        Some(Phase::Workers) => awaited.pools.iter().map(|each| pool(situation, *each)).collect(),
        _ => Vec::new(),
    }
}

fn request<'a>(situation: &Situation) -> Option<Clock<'a>> {
    if situation.view.request.as_ref()?.refusal.is_some() {
        return None;
    }
    let record = situation.journal.request.as_ref()?;
    Some(Clock {
        name: ClockName::Request(record.release.clone()),
        progress: Some(record.made),
        pauses: &[],
        slow_after: situation.thresholds.slow.general(),
        node_stuck_since: None,
        limit: Limit::new(situation.thresholds.stall.general(), LimitReason::Ordinary),
        shorter_limits: Vec::new(),
    })
}

fn control_plane<'a>(situation: &Situation<'a>, awaited: &Awaited<'a>) -> Clock<'a> {
    let (thresholds, journal) = (situation.thresholds, situation.journal);
    let pace_setters = pace_setters(situation, awaited);
    let longest = |setting: &Setting| {
        pace_setters.iter().map(|name| setting.of_operator(name)).max().unwrap_or(setting.general())
    };
    let limits = pace_setters.iter().map(|name| stall_limit(situation, name));
    let limit = limits.max_by_key(|limit| limit.length);
    let limit = limit.unwrap_or(Limit::new(thresholds.stall.general(), LimitReason::Ordinary));

    let failing = Limit::new(longest(&thresholds.failing_stall), LimitReason::Failing);
    let mut shorter_limits = Vec::from_iter(limit_by_counts(situation, &pace_setters));
    shorter_limits.extend(failing::control_plane(situation, awaited).map(|since| failing.from(When::at(since))));
    // Each retry resets the time of a manifest's failure, so one that is there from the first look may be much older.
    let failure = journal.control_plane.version_failure_at(situation.now).and_then(|failure| failure.fault.since);
    if failure.is_some_and(|since| !situation.began(since).is_certain()) && !journal.machine_config.is_updating_nodes()
    {
        shorter_limits.push(failing.in_doubt());
    }

    let mut progress = When::last_of([journal.control_plane.progress, masters_progress(situation, awaited)]);
    // Whatever clock dated it, no progress can be older than the upgrade itself.
    let started = situation.view.upgrade.started.filter(|started| *started <= situation.now);
    progress = progress.and_then(|progress| When::last_of([Some(progress), started.map(When::at)]));
    if awaited.has(MACHINE_CONFIG) {
        allow_for_late_kinds(situation, longest(&thresholds.stall), &mut progress, &mut shorter_limits);
    }
    // A master that is stuck in an earlier change counts too, because the upgrade will have to wait for it.
    let masters = Pool::all(situation).filter(|pool| pool.is_control_plane());
    Clock {
        name: ClockName::ControlPlane,
        progress,
        pauses: &[],
        slow_after: pace_setters
            .iter()
            .map(|name| slow_after(situation, name))
            .max()
            .unwrap_or(thresholds.slow.general()),
        node_stuck_since: masters.flat_map(|pool| pool.stuck_nodes(situation)).map(|(_, since)| since).min(),
        limit,
        shorter_limits,
    }
}

/// network and dns have long limits only because their progress may not show. While they count, it does.
///
/// The ordinary limit runs from when the counts appeared, since a node that joins brings some for a minute.
fn limit_by_counts(situation: &Situation, pace_setters: &[&str]) -> Option<Limit> {
    let (mut length, mut counting_since) = (situation.thresholds.stall.general(), None);
    for name in pace_setters {
        let limit = stall_limit(situation, name);
        if limit.reason == LimitReason::UncountedRollout {
            counting_since = counting_since.max(Some(situation.journal.control_plane.rollouts.counting_since(name)?));
        } else {
            length = length.max(limit.length);
        }
    }
    Some(Limit::new(length, LimitReason::Ordinary).from(situation.began(counting_since?)))
}

fn slow_after(situation: &Situation, operator: &str) -> SignedDuration {
    let slow = &situation.thresholds.slow;
    let counting_since = situation.journal.control_plane.rollouts.counting_since(operator);
    if situation.has_lasted(counting_since, slow.general()) {
        slow.set_for_operator(operator).unwrap_or(slow.general())
    } else {
        slow.of_operator(operator)
    }
}

/// The awaited operators, and any at a later level that are in a long rollout. If the console is briefly unhealthy
/// while network rolls out, network's longer limit must still apply.
fn pace_setters<'a>(situation: &Situation<'a>, awaited: &Awaited<'a>) -> Vec<&'a str> {
    let operators = &situation.view.operators;
    let rolling_out = operators.in_turn().filter(|operator| {
        let since = operator.progressing_since();
        situation.turn_has_come() && situation.has_lasted(since, ROLLING_OUT_AFTER)
    });
    rolling_out.map(|operator| operator.name.as_str()).chain(awaited.operators.iter().copied()).collect()
}

fn stall_limit(situation: &Situation, operator: &str) -> Limit {
    let stall = &situation.thresholds.stall;
    if let Some(length) = stall.set_for_operator(operator) {
        return Limit::new(length, LimitReason::Ordinary);
    }
    let masters_are_unseen = situation.view.visibility.lost_since(&[Watched::Pools, Watched::Nodes]).is_some()
        || Pool::named(situation, MASTER).is_none();
    if operator == MACHINE_CONFIG && masters_are_unseen {
        return unseen_limit(situation);
    }
    let length = stall.of_operator(operator);
    Limit::new(length, if length > stall.general() { LimitReason::UncountedRollout } else { LimitReason::Ordinary })
}

fn unseen_limit(situation: &Situation) -> Limit {
    Limit::new(situation.thresholds.stall.general().max(situation.thresholds.unseen_stall), LimitReason::Unseen)
}

/// While pools or nodes are late, nodes may have moved in any time that nobody saw, and `ordinary` may have run out.
fn allow_for_late_kinds(
    situation: &Situation,
    ordinary: SignedDuration,
    progress: &mut Option<When>,
    limits: &mut Vec<Limit>,
) {
    let visibility = &situation.view.visibility;
    if visibility.is_late(Watched::Nodes) || visibility.is_late(Watched::Pools) {
        *progress = When::last_of([*progress, visibility.essentials_since.map(When::until)]);
        limits.push(Limit::new(ordinary, LimitReason::Ordinary).in_doubt());
    }
}

/// Masters also roll for a plain configuration change, which says nothing of an operator that is stuck.
fn masters_progress(situation: &Situation, awaited: &Awaited) -> Option<When> {
    let (view, journal) = (situation.view, situation.journal);
    // After a retarget they go on with the abandoned release, while the operators start again.
    let at_work = view.upgrade.abandoned().next().is_some()
        && view.operators.get(MACHINE_CONFIG).is_some_and(|operator| operator.progressing.is_some());
    if !(journal.machine_config.has_begun() || at_work || awaited.has(MACHINE_CONFIG)) {
        return None;
    }
    let masters = journal.pools.get(MASTER)?;
    // Once the masters are done, a failed node of any pool holds machine-config.
    let mended = journal.pools.iter().map(|(_, pool)| if masters.is_pending() { None } else { pool.clock.mended });
    let others = Pool::all(situation).filter(|pool| pool.is_control_plane()).map(|pool| pool.record.progress());
    When::last_of(others.chain(mended).chain([masters.progress()]))
}

fn pool<'a>(situation: &Situation<'a>, pool: Pool<'a>) -> Clock<'a> {
    let (thresholds, name) = (situation.thresholds, pool.name());
    let limit = match thresholds.stall.set_for_pool(name) {
        None if situation.view.visibility.unseen(Watched::Nodes).is_some() => unseen_limit(situation),
        length => Limit::new(length.unwrap_or(thresholds.stall.general()), LimitReason::Ordinary),
    };
    // Even if the pool was stuck before, its clock starts no earlier than this upgrade did.
    let upgrade_began = situation.journal.reached.when(&Subject::Upgrade, Step::Began);
    let failing = failing::pool(situation, pool).map(|since| {
        let length = thresholds.failing_stall.of_pool(name);
        if !pool.view.blames_nodes {
            return Limit::new(length, LimitReason::Failing).from(When::at(since));
        }
        let began = situation
            .journal
            .reached
            .time(&Subject::Pool(name.to_owned()), Step::Began)
            .or(upgrade_began.and_then(When::roughly));
        Limit::new(length, LimitReason::DegradedNode).from(When::at(began.map_or(since, |began| began.max(since))))
    });
    let (mut progress, mut shorter_limits) = (pool.record.progress(), Vec::from_iter(failing));
    if !pool.record.is_rolling() {
        progress = When::last_of([progress, upgrade_began]);
    }
    allow_for_late_kinds(situation, thresholds.stall.of_pool(name), &mut progress, &mut shorter_limits);
    Clock {
        name: ClockName::Pool(name.to_owned()),
        progress,
        pauses: &pool.record.pauses.periods,
        slow_after: thresholds.slow.of_pool(name),
        node_stuck_since: pool.stuck_nodes(situation).map(|(_, since)| since).min(),
        limit,
        shorter_limits,
    }
}
