//! Puts the report together.

use super::memory::Memory;
use super::operators::Operator;
use super::pools::Rollout;
use super::reading::Reading;
use super::report::{self, NodeInFlight, Phase, Report, Stuck, TimeSource, Verdict};
use super::thresholds::Thresholds;
use super::{estimate, findings, gaps, progress, stages, verdict};
use crate::resource::condition::Conditions;
use crate::resource::condition::{Status, Type};
use crate::resource::{non_empty, progressing};
use crate::snapshot::{Origin, Snapshot};
use jiff::Timestamp;

pub fn assess(snapshot: &Snapshot, memory: &Memory, thresholds: &Thresholds, now: Timestamp) -> Report {
    let reading = &Reading::new(snapshot, memory, thresholds, now);
    let upgrade = &reading.upgrade;
    let judgement = verdict::judge(reading, memory);
    let progress = progress::measure(reading, memory);
    let in_flight = !upgrade.is(Phase::Idle);
    let past_upgrades = estimate::past_upgrades(upgrade.history);
    let moving =
        progress.zip(judgement.last_progress).filter(|_| matches!(judgement.verdict, Verdict::Ok | Verdict::Slow));
    let simulated = snapshot.origin == Origin::Simulation;

    Report {
        at: now,
        at_source: if simulated { TimeSource::Simulation } else { TimeSource::Now },
        simulated,
        phase: upgrade.phase,
        verdict: judgement.verdict,
        from: upgrade.from.map(str::to_owned),
        target: upgrade.target.map(str::to_owned),
        progress: progress.map(|progress| progress.overall),
        control_plane_progress: progress.map(|progress| progress.control_plane),
        progress_is_lower_bound: reading.operators.partial
            && (upgrade.is(Phase::ControlPlane) || upgrade.is(Phase::Installing)),
        reported_progress: progressing::reported_progress(upgrade.message()),
        started_at: reading.past(upgrade.started).filter(|_| in_flight),
        last_progress_at: judgement.last_progress,
        estimated_completion_at: moving.and_then(|(progress, last_progress)| {
            estimate::completion(reading, memory, &past_upgrades, progress.control_plane, last_progress)
        }),
        refused_at: upgrade.refusal.as_ref().and_then(|refusal| reading.past(refusal.condition.last_transition_time)),
        waiting_on: reading.operators.waiting_on.iter().map(|name| (*name).to_owned()).collect(),
        waiting_on_pools: awaited_pools(reading, &judgement),
        findings: findings::all(reading, memory, &judgement),
        notes: gaps::notes(reading, memory),
        operators: reading.operators.all.iter().map(|each| operator(reading, memory, each)).collect(),
        version_stuck: stuck(
            reading,
            upgrade.conditions,
            &[(Type::Failing, Status::True), (Type::ReleaseAccepted, Status::False)],
        ),
        stages: stages::stages(reading, memory),
        pools: reading.pools.iter().map(|each| pool(reading, memory, each)).collect(),
        past_upgrades,
        sources: gaps::sources(snapshot),
        samples: if upgrade.is(Phase::Requested) { Vec::new() } else { memory.samples.clone() },
    }
}

/// When some pools have stalled, the ones that still move are not what to look at.
fn awaited_pools(reading: &Reading, judgement: &verdict::Judgement) -> Vec<String> {
    let pools = reading.awaited_pools().into_iter().filter(|pool| judgement.concerns(pool.name));
    pools.map(|pool| pool.name.to_owned()).collect()
}

fn operator(reading: &Reading, memory: &Memory, operator: &Operator) -> report::Operator {
    let bad = [(Type::Available, Status::False), (Type::Degraded, Status::True), (Type::Progressing, Status::True)];
    let versions_tell = !reading.upgrade.is(Phase::Requested) && !reading.upgrade.is_invisible_in_versions();
    report::Operator {
        name: operator.name.to_owned(),
        version: operator.object.version().map(str::to_owned),
        state: reading.operators.state(operator),
        lagging: operator.lagging,
        level: operator.counted.then_some(operator.level),
        updated_at: memory.operators.get(operator.name).and_then(|o| o.arrived_at).filter(|_| versions_tell),
        stuck: stuck(reading, &operator.object.status.conditions, &bad),
    }
}

fn stuck(reading: &Reading, conditions: &Conditions, bad: &[(Type, Status)]) -> Vec<Stuck> {
    let stuck = bad.iter().filter_map(|(r#type, status)| {
        let condition = conditions.get(*r#type).filter(|condition| condition.status == *status)?;
        Some(Stuck {
            condition: r#type.as_str(),
            since: reading.past(condition.last_transition_time),
            seconds: reading.age(condition.last_transition_time).map(|age| age.as_secs()),
            reason: non_empty(&condition.reason).map(str::to_owned),
            message: non_empty(&condition.message).map(str::to_owned),
        })
    });
    stuck.collect()
}

fn pool(reading: &Reading, memory: &Memory, rollout: &Rollout) -> report::Pool {
    let dated = !reading.upgrade.is(Phase::Requested) && !reading.is_sparse() && rollout.total > 0;
    let remembered = memory.pools.get(rollout.name);
    let times = remembered.filter(|_| dated);
    let in_flight = rollout.in_flight().filter_map(|node| {
        let (step, since) = remembered?.step(node)?;
        Some(NodeInFlight {
            name: node.metadata.name.clone(),
            step,
            since: reading.past(since),
            degraded: node.is_degraded(),
        })
    });
    let mut in_flight: Vec<_> = in_flight.collect();
    in_flight.sort_by_key(|node| (!node.degraded, node.since));
    report::Pool {
        name: rollout.name.to_owned(),
        paused: rollout.pool.spec.paused,
        total: rollout.total,
        updated: rollout.updated,
        degraded: rollout.degraded_count(),
        max_unavailable: rollout.max_unavailable(),
        started_at: times.and_then(|pool| pool.started_at),
        last_progress_at: times.and_then(|pool| pool.last_progress()).filter(|_| rollout.rolling),
        finished_at: times.and_then(|pool| pool.finished_at),
        in_flight,
    }
}
