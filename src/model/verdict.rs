//! Whether the upgrade is moving: each running clock against its limits.

use super::levels::MACHINE_CONFIG;
use super::memory::Memory;
use super::pools::Rollout;
use super::reading::Reading;
use super::report::{Phase, Verdict};
use super::thresholds::{Limit, Subject};
use crate::resource::condition::Type;
use crate::resource::{Kind, pool::MASTER, progressing};
use crate::snapshot::Sight;
use jiff::{SignedDuration, Timestamp};

/// After an outage the watches return one by one, each after its own backoff.
const RESYNC: SignedDuration = SignedDuration::from_mins(1);
/// An upgrade this old that the cluster itself calls `Unable to apply` is stalled, whatever else a paste lacks.
const UNABLE_FOR: SignedDuration = SignedDuration::from_hours(3);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClockName {
    Request,
    ControlPlane,
    Pool(String),
}

pub struct Judgement {
    pub verdict: Verdict,
    /// Of the clock that decides the verdict.
    pub last_progress: Option<Timestamp>,
    /// The clocks that are stalled now, each with its last progress.
    pub stalls: Vec<(ClockName, Timestamp)>,
}

impl Judgement {
    /// Whether the verdict is about `pool`: it has stalled, or no pool has.
    pub fn concerns(&self, pool: &str) -> bool {
        let mut stalled = self.stalls.iter().filter_map(|(clock, _)| match clock {
            ClockName::Pool(name) => Some(name),
            _ => None,
        });
        stalled.clone().next().is_none() || stalled.any(|name| name == pool)
    }
}

struct Clock {
    name: ClockName,
    last_progress: Option<Timestamp>,
    slow_after: SignedDuration,
    stall_after: SignedDuration,
    /// Stalled whatever the time of the last progress.
    broken: bool,
}

pub fn judge(reading: &Reading, memory: &Memory) -> Judgement {
    let blind_since = blind_since(reading);
    let mut judgement = match clocks(reading, memory) {
        clocks if clocks.is_empty() => without_clock(reading, memory),
        clocks if reading.is_sparse() => {
            Judgement { verdict: from_sparse_input(reading, &clocks), last_progress: None, stalls: Vec::new() }
        }
        clocks => by_clocks(clocks, reading, memory, blind_since),
    };

    let snapshot = reading.snapshot;
    let never_seen =
        snapshot.origin.is_continuous() && snapshot.operators.is_empty() && !snapshot.is_current(Kind::ClusterOperator);
    let too_long = reading.age(blind_since).is_some_and(|age| age >= reading.thresholds.unknown);
    if reading.upgrade.phase.is_none() || never_seen || (too_long && judgement.verdict != Verdict::Stalled) {
        judgement.verdict = Verdict::Unknown;
    }
    judgement
}

fn without_clock(reading: &Reading, memory: &Memory) -> Judgement {
    let (verdict, last_progress) = match reading.upgrade.phase {
        Some(Phase::Requested) if reading.upgrade.refusal.is_some() => (Verdict::Refused, None),
        Some(Phase::Workers) => {
            // The pause began to matter when the last thing that could move had finished.
            let finished = memory.pools.values().filter_map(|pool| pool.last_progress()).max();
            (Verdict::Paused, reading.past(reading.upgrade.completed()).max(finished))
        }
        _ => (Verdict::Ok, None),
    };
    Judgement { verdict, last_progress, stalls: Vec::new() }
}

fn by_clocks(clocks: Vec<Clock>, reading: &Reading, memory: &Memory, blind_since: Option<Timestamp>) -> Judgement {
    let verdict_of = |clock: &Clock| {
        let Some(last_progress) = clock.last_progress else {
            return if clock.broken { Verdict::Stalled } else { Verdict::Unknown };
        };
        let quiet = blind_since.unwrap_or(reading.now).duration_since(last_progress);
        let overdue = blind_since.is_none() && (clock.broken || quiet >= clock.stall_after);
        match () {
            () if overdue || memory.is_held(&clock.name, last_progress) => Verdict::Stalled,
            () if quiet >= clock.slow_after => Verdict::Slow,
            () => Verdict::Ok,
        }
    };
    let judged: Vec<_> = clocks.into_iter().map(|clock| (verdict_of(&clock), clock)).collect();
    let rank =
        |verdict| [Verdict::Stalled, Verdict::Slow, Verdict::Unknown, Verdict::Ok].iter().position(|v| *v == verdict);
    let worst = judged.iter().min_by_key(|(verdict, clock)| (rank(*verdict), clock.last_progress));
    let (verdict, last_progress) =
        worst.map_or((Verdict::Ok, None), |(verdict, clock)| (*verdict, clock.last_progress));
    let stalled = judged.into_iter().filter(|(verdict, _)| *verdict == Verdict::Stalled);
    Judgement {
        verdict,
        last_progress,
        stalls: stalled.filter_map(|(_, c)| Some((c.name, c.last_progress?))).collect(),
    }
}

/// With no times but the upgrade's age, only the clear cases get an answer.
fn from_sparse_input(reading: &Reading, clocks: &[Clock]) -> Verdict {
    let upgrade = &reading.upgrade;
    let age = reading.age(upgrade.started.or(upgrade.completed()));
    let older_than = |limit: SignedDuration| age.is_some_and(|age| age >= limit);
    let unhealthy = reading.operators.awaited_objects().any(|operator| operator.object.is_unhealthy())
        || reading.awaited_pools().iter().any(|pool| pool.is_degraded());

    if age.is_some() && !clocks.iter().any(|clock| older_than(clock.slow_after)) {
        Verdict::Ok
    } else if progressing::says_overdue(upgrade.message())
        || (unhealthy && clocks.iter().any(|clock| older_than(clock.stall_after)))
        || (older_than(UNABLE_FOR) && progressing::says_unable(upgrade.message()))
    {
        Verdict::Stalled
    } else {
        Verdict::Unknown
    }
}

fn clocks(reading: &Reading, memory: &Memory) -> Vec<Clock> {
    let thresholds = reading.thresholds;
    match reading.upgrade.phase {
        Some(Phase::Requested) if reading.upgrade.refusal.is_none() && memory.request.is_some() => vec![Clock {
            name: ClockName::Request,
            last_progress: memory.request.as_ref().map(|(_, made)| *made),
            slow_after: thresholds.slow.general(),
            stall_after: thresholds.stall.general(),
            broken: false,
        }],
        Some(Phase::ControlPlane) => vec![control_plane_clock(reading, memory)],
        Some(Phase::Workers) => {
            reading.awaited_pools().into_iter().map(|pool| pool_clock(reading, memory, pool)).collect()
        }
        _ => Vec::new(),
    }
}

fn control_plane_clock(reading: &Reading, memory: &Memory) -> Clock {
    let thresholds = reading.thresholds;
    let pace_setters = pace_setters(reading);
    let longest = |limit: &Limit, unseen_rollout: SignedDuration| {
        let of = |name: &&str| match (*name, limit.set_for(Subject::Operator(name))) {
            (_, Some(set)) => set,
            (MACHINE_CONFIG, None) => {
                limit.set_for(Subject::Pool(MASTER)).unwrap_or(limit.general().max(unseen_rollout))
            }
            (name, None) => limit.of(Subject::Operator(name)),
        };
        pace_setters.iter().map(of).max().unwrap_or(limit.general())
    };
    let masters_unseen = !reading.has_current_pools() || reading.snapshot.lost_since(Kind::Node).is_some();
    let mut stall_after =
        longest(&thresholds.stall, if masters_unseen { thresholds.unseen_stall } else { SignedDuration::ZERO });
    if !reading.is_sparse() && is_visibly_failing(reading) {
        stall_after = stall_after.min(longest(&thresholds.failing_stall, SignedDuration::ZERO));
    }

    let control_plane_pools = reading.pools.iter().filter(|pool| pool.pool.is_control_plane());
    let node_progress = control_plane_pools.filter_map(|pool| memory.pool_progress(pool.name)).max();
    Clock {
        name: ClockName::ControlPlane,
        last_progress: memory.operator_progress().map(|operators| operators.max(node_progress.unwrap_or(operators))),
        slow_after: longest(&thresholds.slow, SignedDuration::ZERO),
        stall_after,
        broken: false,
    }
}

/// The awaited operators, and those in a long rollout above them: a console blip must not cut network's time short.
fn pace_setters<'a>(reading: &Reading<'a>) -> Vec<&'a str> {
    let operators = &reading.operators;
    let frontier = operators.lowest_lagging_level();
    let rolling = operators.counted().filter(|operator| {
        operator.lagging
            && Some(operator.level) == frontier
            && operator.object.progressing().is_some_and(|progressing| {
                reading.outlasts_blip(progressing)
                    && reading.upgrade.since_start(progressing.last_transition_time).is_some()
            })
    });
    rolling.map(|operator| operator.name).chain(operators.waiting_on.iter().copied()).collect()
}

fn is_visibly_failing(reading: &Reading) -> bool {
    let operators = &reading.operators;
    operators.version_failure.is_some()
        || operators.awaited_objects().any(|operator| {
            let lasting_fault = operator.object.faults().any(|fault| reading.outlasts_blip(fault));
            if operator.name == MACHINE_CONFIG {
                is_machine_config_failing(reading, lasting_fault)
            } else {
                lasting_fault
            }
        })
}

/// machine-config goes Degraded on slow but healthy masters, so once they roll, only a pool can confirm a failure.
fn is_machine_config_failing(reading: &Reading, lasting_fault: bool) -> bool {
    let Some(masters) = reading.masters().filter(|_| reading.has_current_pools()) else { return false };
    let confirms = |pool: &&Rollout| {
        pool.is_degraded() && (lasting_fault || pool.pool.fault().is_some_and(|fault| reading.outlasts_blip(fault)))
    };
    let masters_roll = masters.updated > 0 || masters.pool.status.conditions.when_false(Type::Updated).is_some();
    (lasting_fault && !masters_roll) || reading.awaited_pools().iter().any(confirms)
}

fn pool_clock(reading: &Reading, memory: &Memory, rollout: &Rollout) -> Clock {
    let (thresholds, subject) = (reading.thresholds, Subject::Pool(rollout.name));
    let degraded = rollout.pool.status.conditions.when_true(Type::NodeDegraded).and_then(|c| c.last_transition_time);
    let degraded_for = reading.age(degraded.map(|since| since.max(reading.upgrade.started.unwrap_or(since))));
    let least =
        if reading.snapshot.lost_since(Kind::Node).is_some() { thresholds.unseen_stall } else { SignedDuration::ZERO };
    Clock {
        name: ClockName::Pool(rollout.name.to_owned()),
        last_progress: memory.pool_progress(rollout.name),
        slow_after: thresholds.slow.of(subject),
        stall_after: thresholds.stall.set_for(subject).unwrap_or(thresholds.stall.general().max(least)),
        broken: degraded_for.is_some_and(|age| age >= thresholds.failing_stall.of(subject)),
    }
}

/// Since when something that the verdict rests on has been out of sight.
fn blind_since(reading: &Reading) -> Option<Timestamp> {
    let snapshot = reading.snapshot;
    let just_back = Kind::watched().filter(|kind| kind.is_essential()).any(|kind| match snapshot.sight.get(&kind) {
        Some(Sight::Current { since }) => reading.now.duration_since(*since) < RESYNC,
        _ => false,
    });
    let needed = |kind: &Kind| {
        let yet_to_return =
            matches!(snapshot.sight.get(kind), Some(Sight::Lost { loss, .. }) if just_back && !loss.forbidden);
        kind.is_essential() || yet_to_return || (*kind == Kind::Pool && reading.upgrade.is(Phase::Workers))
    };
    let unreadable_version = snapshot.malformed.get(&(Kind::ClusterVersion, "version".into())).map(|(_, since)| *since);
    Kind::watched().filter(needed).filter_map(|kind| snapshot.lost_since(kind)).chain(unreadable_version).min()
}
