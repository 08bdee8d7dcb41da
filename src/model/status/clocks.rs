//! Which clocks run in each phase, what moves them, and which limits they get.

use super::awaited::Awaited;
use super::clock::{Clock, Limit, LimitReason};
use super::failing;
use super::phase::Phase;
use super::situation::Situation;
use super::thresholds::{Setting, Subject};
use crate::model::facts::levels::{MACHINE_CONFIG, VERSION};
use crate::model::facts::operators::Operator;
use crate::model::ledger::held::ClockName;
use crate::model::ledger::nodes::NodeProgress;
use crate::model::ledger::pool::PoolRecord;
use crate::resource::Kind;
use crate::resource::condition::Type;
use crate::resource::pool::MASTER;
use jiff::SignedDuration;

/// An operator that has been Progressing this long is rolling out, and not reacting to a node that came or went.
const ROLLING_OUT_AFTER: SignedDuration = SignedDuration::from_mins(10);

pub fn running(situation: &Situation, phase: Option<Phase>, awaited: &Awaited) -> Vec<Clock> {
    match phase {
        Some(Phase::Requested) => request(situation).into_iter().collect(),
        Some(Phase::ControlPlane) => vec![control_plane(situation, awaited)],
        Some(Phase::Workers) => awaited.pools.iter().map(|each| pool(situation, each)).collect(),
        _ => Vec::new(),
    }
}

fn request(situation: &Situation) -> Option<Clock> {
    if situation.facts.request.as_ref()?.refusal.is_some() {
        return None;
    }
    let record = situation.ledger.request.as_ref()?;
    let is_undated = record.made_at.is_none() && situation.facts.coverage.continues;
    Some(Clock {
        name: ClockName::Request,
        last_progress: record.made_at,
        undated_until: is_undated.then_some(record.first_seen_at),
        slow_after: situation.thresholds.slow.general(),
        limit: Limit::new(situation.thresholds.stall.general(), LimitReason::Ordinary),
        shorter_limits: Vec::new(),
        doubted_limit: None,
    })
}

fn control_plane(situation: &Situation, awaited: &Awaited) -> Clock {
    let (thresholds, ledger) = (situation.thresholds, &situation.ledger.control_plane);
    let pace_setters = pace_setters(situation, awaited);
    let longest = |length_of: &dyn Fn(&str) -> SignedDuration, setting: &Setting| {
        pace_setters.iter().map(|name| length_of(name)).max().unwrap_or(setting.general())
    };
    let limits = pace_setters.iter().map(|name| stall_limit(situation, name));
    let ordinary = Limit::new(thresholds.stall.general(), LimitReason::Ordinary);
    let failing = failing::control_plane(situation, awaited).map(|since| {
        let length = longest(&|name| length_for(&thresholds.failing_stall, name), &thresholds.failing_stall);
        Limit::new(length, LimitReason::Failing).from(since)
    });

    let masters = masters_progress(situation, awaited);
    Clock {
        name: ClockName::ControlPlane,
        last_progress: ledger.last_progress.map(|operators| operators.max(masters.last.unwrap_or(operators))),
        undated_until: masters.undated_until.max(ledger.undated_until()),
        slow_after: longest(&|name| slow_after(situation, name), &thresholds.slow),
        limit: limits.max_by_key(|limit| limit.length).unwrap_or(ordinary),
        shorter_limits: [failing, limit_by_counts(situation, &pace_setters)].into_iter().flatten().collect(),
        doubted_limit: doubted_limit(situation, awaited),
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
            counting_since = counting_since.max(Some(situation.ledger.control_plane.rollouts.counting_since(name)?));
        } else {
            length = length.max(limit.length);
        }
    }
    Some(Limit::new(length, LimitReason::Ordinary).from(counting_since?))
}

fn slow_after(situation: &Situation, operator: &str) -> SignedDuration {
    let slow = &situation.thresholds.slow;
    let counting_since = situation.ledger.control_plane.rollouts.counting_since(operator);
    if situation.has_lasted(counting_since, slow.general()) {
        own_setting(slow, operator).unwrap_or(slow.general())
    } else {
        length_for(slow, operator)
    }
}

/// The awaited operators, and those in a long rollout above them: a console blip must not cut network's time short.
fn pace_setters<'a>(situation: &Situation<'a>, awaited: &Awaited<'a>) -> Vec<&'a str> {
    // The next level's turn comes and goes with a version that keeps flipping, and nothing there has begun.
    let mut regressions = situation.ledger.control_plane.regressions.recent(situation.now);
    let turn_is_real = !awaited.message_is_outdated && !regressions.any(|(_, regression)| regression.times > 1);
    let rolling_out = situation.facts.operators.in_turn().filter(|operator| {
        let since = operator.object.status.conditions.true_since(Type::Progressing);
        situation.has_lasted(since, ROLLING_OUT_AFTER) && turn_is_real
    });
    rolling_out.map(Operator::name).chain(awaited.operators.iter().copied()).collect()
}

/// A setting for the master pool applies while machine-config is awaited.
fn own_setting(setting: &Setting, operator: &str) -> Option<SignedDuration> {
    let of_masters = if operator == MACHINE_CONFIG { setting.set_for(Subject::Pool(MASTER)) } else { None };
    setting.set_for(Subject::Operator(operator)).or(of_masters)
}

fn length_for(setting: &Setting, operator: &str) -> SignedDuration {
    own_setting(setting, operator).unwrap_or(setting.of(Subject::Operator(operator)))
}

fn stall_limit(situation: &Situation, operator: &str) -> Limit {
    let stall = &situation.thresholds.stall;
    if let Some(length) = own_setting(stall, operator) {
        return Limit::new(length, LimitReason::Ordinary);
    }
    let masters_are_unseen = situation.facts.visibility.lost_since(&[Kind::Pool, Kind::Node]).is_some()
        || situation.ledger.pools.get(MASTER).is_none();
    if operator == MACHINE_CONFIG && masters_are_unseen {
        return unseen_limit(situation);
    }
    let length = stall.of(Subject::Operator(operator));
    Limit::new(length, if length > stall.general() { LimitReason::UncountedRollout } else { LimitReason::Ordinary })
}

fn unseen_limit(situation: &Situation) -> Limit {
    Limit::new(situation.thresholds.stall.general().max(situation.thresholds.unseen_stall), LimitReason::Unseen)
}

/// Masters also roll for a plain configuration change, which says nothing of an operator that is stuck.
fn masters_progress(situation: &Situation, awaited: &Awaited) -> NodeProgress {
    let (facts, ledger) = (situation.facts, situation.ledger);
    // After a retarget they go on with the abandoned release, while the operators start again.
    let at_work = facts.operators.get(MACHINE_CONFIG).is_some_and(|operator| operator.object.progressing().is_some());
    if !(ledger.rollout.has_begun() || at_work || awaited.has(MACHINE_CONFIG)) {
        return NodeProgress::default();
    }
    let mut progress = ledger.nodes.progress(MASTER);
    for pool in ledger.pools.iter().filter(|pool| pool.is_control_plane()) {
        progress = progress.merge(pool_progress(situation, pool));
    }
    // Without their pool, what the masters finished while nobody watched cannot be told from what they have yet to do.
    let is_unexplored = !ledger.has_seen_pools() || is_late(situation, Kind::Node);
    if is_late(situation, Kind::Pool) && is_unexplored {
        progress.undated_until = facts.visibility.essentials_since;
    }
    progress
}

/// Whether `kind` has yet to arrive after a start or an outage, so that a watcher has lost track of it.
fn is_late(situation: &Situation, kind: Kind) -> bool {
    let (coverage, visibility) = (situation.facts.coverage, &situation.facts.visibility);
    coverage.continues
        && visibility.unseen(kind).is_some_and(|gap| gap.may_return && Some(gap.since) <= visibility.essentials_since)
}

fn doubted_limit(situation: &Situation, awaited: &Awaited) -> Option<SignedDuration> {
    let (thresholds, ledger) = (situation.thresholds, &situation.ledger.control_plane);
    if failing::may_predate_watching(situation) {
        Some(length_for(&thresholds.failing_stall, VERSION))
    } else if awaited.has(MACHINE_CONFIG) && (is_late(situation, Kind::Node) || is_late(situation, Kind::Pool)) {
        Some(length_for(&thresholds.stall, MACHINE_CONFIG))
    } else if ledger.undated_until() > ledger.last_progress {
        Some(thresholds.stall.general())
    } else {
        None
    }
}

fn pool(situation: &Situation, pool: &PoolRecord) -> Clock {
    let (thresholds, subject) = (situation.thresholds, Subject::Pool(pool.name()));
    let limit = match thresholds.stall.set_for(subject) {
        None if situation.facts.visibility.unseen(Kind::Node).is_some() => unseen_limit(situation),
        length => Limit::new(length.unwrap_or(thresholds.stall.general()), LimitReason::Ordinary),
    };
    let failing = failing::pool(situation, pool).map(|since| {
        let length = thresholds.failing_stall.of(subject);
        if pool.facts.object.status.conditions.when_true(Type::NodeDegraded).is_some() {
            Limit::new(length, LimitReason::DegradedNode).from(since.max(pool.last_milestone.unwrap_or(since)))
        } else {
            Limit::new(length, LimitReason::Failing).from(since)
        }
    });
    let progress = pool_progress(situation, pool);
    Clock {
        name: ClockName::Pool(pool.name().to_owned()),
        last_progress: progress.last,
        undated_until: progress.undated_until,
        slow_after: thresholds.slow.of(subject),
        limit,
        shorter_limits: failing.into_iter().collect(),
        doubted_limit: is_late(situation, Kind::Node).then(|| thresholds.stall.of(subject)),
    }
}

/// By the pool's own milestones, its nodes', and without nodes its counts.
pub fn pool_progress(situation: &Situation, pool: &PoolRecord) -> NodeProgress {
    let mut progress = situation.ledger.nodes.progress(pool.name());
    progress.last = progress.last.max(pool.last_milestone).max(pool.counted.last_rose);

    let (Some((waves, found_at)), Some(began)) = (pool.counted.found, pool.last_milestone) else { return progress };
    if is_late(situation, Kind::Node) {
        progress.undated_until = Some(found_at);
    } else if pool.pending && !pool.paused {
        // Counts carry no times, so each finished wave gets as long as it could have taken without being a stall.
        let limit = situation.thresholds.stall.of(Subject::Pool(pool.name()));
        let allowance = limit.saturating_mul(waves.try_into().unwrap_or(i32::MAX));
        progress.last =
            progress.last.max(Some(began.checked_add(allowance).map_or(found_at, |time| time.min(found_at))));
    }
    progress
}
