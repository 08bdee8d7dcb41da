//! Copies the layers' answers into a report. It decides nothing.

use super::diagnosis::Diagnosis;
use super::facts::operators::Operator;
use super::history::History;
use super::ledger::held::Answers;
use super::ledger::pool::PoolRecord;
use super::readiness::{self, Question, Readiness};
use super::report::{self, Cluster, NodeInFlight, OperatorState, Phase, Report, Sample, SourceState, Standing, Stuck};
use super::status::percent::Percent;
use super::status::situation::Situation;
use super::status::{Status, clocks, finished, past, stages};
use crate::resource::condition::{self, Conditions, Type};
use crate::resource::{Kind, non_empty, progressing};
use crate::snapshot::{Scope, Sight, Snapshot};
use jiff::Timestamp;

type Bad = [(Type, condition::Status)];
const BAD_IN_OPERATORS: &Bad = &[
    (Type::Available, condition::Status::False),
    (Type::Degraded, condition::Status::True),
    (Type::Progressing, condition::Status::True),
];
const BAD_IN_VERSION: &Bad =
    &[(Type::Failing, condition::Status::True), (Type::ReleaseAccepted, condition::Status::False)];

pub fn standing(status: &Status) -> Standing {
    Standing {
        phase: status.phase,
        verdict: status.judgement.verdict,
        target: status.target().map(str::to_owned),
        waiting_on: status.awaited.operators.iter().map(|name| (*name).to_owned()).collect(),
        waiting_on_pools: status.pools_concerned().into_iter().map(str::to_owned).collect(),
    }
}

/// `since` is the time of the last batch.
pub fn answers(status: &Status, since: Timestamp) -> Answers {
    let percent = status.percent();
    let is_measured = matches!(status.phase, Some(Phase::Installing | Phase::ControlPlane | Phase::Workers));
    Answers {
        stalls: status.stalls(),
        overall: percent.overall.filter(|_| is_measured),
        control_plane: percent.control_plane.filter(|_| is_measured),
        sample: sample(status, percent, since),
    }
}

pub fn report(status: &Status, snapshot: &Snapshot, history: &History, question: &Question) -> Report {
    let (situation, judgement) = (&status.situation, &status.judgement);
    let (facts, ledger) = (situation.facts, situation.ledger);
    let Standing { phase, verdict, target, waiting_on, waiting_on_pools } = standing(status);
    let diagnosis = Diagnosis::of(status, snapshot);
    let estimated_completion_at = if diagnosis.has_blocker() { None } else { status.estimated_completion() };
    let (next, cause_is_suspect) = (diagnosis.next(status), diagnosis.cause_is_suspect(status));
    let Diagnosis { findings, chain, notes } = diagnosis;
    let level_starts = stages::level_starts(situation);
    let percent = status.percent();
    let started_at = match phase {
        None | Some(Phase::Idle) => None,
        Some(Phase::Requested) => facts.request.as_ref().and_then(|request| request.since),
        Some(_) => facts.upgrade.started,
    };
    let this_upgrade = if history.is_open() { history.current() } else { None };
    let last_upgrade = if status.is(Phase::Idle) { history.last_upgrade(status) } else { None };
    let timeline = this_upgrade.iter().chain(&last_upgrade).flat_map(|account| account.timeline.clone()).collect();
    let mut past_upgrades = past::past_upgrades(facts.upgrade.history());
    // The history calls it Completed, but its workers are still on their way.
    past_upgrades.retain(|past| !status.is(Phase::Workers) || Some(past.started_at) != facts.upgrade.started);

    Report {
        cluster: Cluster::of(facts, snapshot),
        at: situation.now,
        at_source: situation.shown_time_source(),
        simulated: facts.coverage.simulated,
        phase,
        verdict,
        verdict_reason: judgement.reason,
        limit: judgement.limit.map(|limit| report::Limit { seconds: limit.length.as_secs(), reason: limit.reason }),
        freshness: status.blindness.freshness(situation),
        forbidden: status.blindness.forbidden(situation).map(Kind::resource),
        from: if status.is(Phase::Requested) { facts.upgrade.target.clone() } else { facts.upgrade.from.clone() },
        target,
        update_kind: status.update_kind(),
        request: facts
            .request
            .as_ref()
            .map(|request| report::Request { release: request.release.clone(), refused: request.refusal.is_some() }),
        progress: percent.overall,
        control_plane_progress: percent.control_plane,
        progress_is_lower_bound: !facts.coverage.all_operators
            && matches!(phase, Some(Phase::ControlPlane | Phase::Installing)),
        reported_progress: progressing::reported_progress(facts.upgrade.message()),
        started_at: situation.past(started_at),
        last_progress_at: judgement.last_progress,
        estimated_completion_at,
        refused_at: ledger.request.as_ref().and_then(|request| request.refused_at),
        waiting_on,
        waiting_on_pools,
        chain,
        findings,
        cause_is_suspect,
        next,
        notes,
        unhealthy: facts.unhealthy(),
        operators: facts
            .operators
            .all
            .iter()
            .map(|each| operator(status, each, level_starts.get(&each.level).copied()))
            .collect(),
        version_stuck: stuck(situation, facts.upgrade.conditions(), BAD_IN_VERSION),
        stages: stages::stages(situation, phase, &status.awaited),
        pools: ledger.pools.iter().map(|each| pool(status, each)).collect(),
        timeline,
        this_upgrade,
        last_upgrade,
        past_upgrades,
        sources: Kind::watched().filter_map(|kind| source(situation, snapshot, kind)).collect(),
        details: None,
        readiness: readiness::is_at_rest(status).then(|| Readiness::of(status, snapshot, question)),
        samples: samples(status, percent),
    }
}

/// The present point of the chart. An upgrade that was over at first sight has no chart.
fn sample(status: &Status, percent: Percent, at: Timestamp) -> Option<Sample> {
    let (facts, ledger) = (status.situation.facts, status.situation.ledger);
    let is_charted = match status.phase? {
        Phase::ControlPlane | Phase::Workers => true,
        Phase::Idle => !ledger.held.samples.is_empty(),
        Phase::Installing | Phase::Requested => false,
    };
    let progress = if is_charted { percent.overall? } else { return None };
    Some(Sample { at, progress, reported: progressing::reported_progress(facts.upgrade.message()) })
}

fn samples(status: &Status, percent: Percent) -> Vec<Sample> {
    let ledger = status.situation.ledger;
    let Some(present) = ledger.last_batch_at.and_then(|at| sample(status, percent, at)) else { return Vec::new() };
    let mut samples = ledger.held.samples.clone();
    if samples.last().is_none_or(|last| !last.reads_like(&present)) {
        samples.push(present);
    }
    samples
}

fn operator(status: &Status, operator: &Operator, level_began: Option<Timestamp>) -> report::Operator {
    let (situation, name, version) = (&status.situation, operator.name(), operator.object.version());
    let lagging = if operator.version_is_unknown {
        operator.lagging
    } else {
        operator.counted && status.target().is_some() && version != status.target()
    };
    let state = if !operator.counted {
        OperatorState::Ignored
    } else if status.awaited.has(name) {
        OperatorState::Awaited
    } else if lagging || operator.unfinished {
        OperatorState::Queued
    } else {
        OperatorState::Updated
    };
    let dated = operator.counted
        && situation.facts.can_date_progress()
        && !matches!(status.phase, Some(Phase::Requested | Phase::Installing));
    let has_turn = situation.facts.operators.in_turn().any(|each| each.name() == name);
    report::Operator {
        name: name.to_owned(),
        version: version.map(str::to_owned),
        state,
        lagging,
        level: operator.counted.then_some(operator.level),
        started_at: if dated { level_began } else { None },
        updated_at: if dated { finished::finished_at(situation, operator) } else { None },
        rollout: if has_turn { operator.leading_rollout() } else { None },
        stuck: stuck(situation, &operator.object.status.conditions, BAD_IN_OPERATORS),
    }
}

fn stuck(situation: &Situation, conditions: &Conditions, bad: &Bad) -> Vec<Stuck> {
    let stuck = bad.iter().filter_map(|(r#type, status)| {
        let condition = conditions.get(*r#type).filter(|condition| condition.status == *status)?;
        Some(Stuck {
            condition: r#type.as_str(),
            since: situation.past(condition.last_transition_time),
            seconds: situation.age(condition.last_transition_time).map(|age| age.as_secs()),
            reason: non_empty(&condition.reason).map(str::to_owned),
            message: non_empty(&condition.message).map(str::to_owned),
        })
    });
    stuck.collect()
}

fn pool(status: &Status, pool: &PoolRecord) -> report::Pool {
    let situation = &status.situation;
    let dated = !matches!(status.phase, Some(Phase::Requested | Phase::Installing))
        && situation.facts.can_date_progress()
        && pool.facts.total > 0;
    let if_dated = |time| if dated { time } else { None };
    report::Pool {
        name: pool.name().to_owned(),
        paused: pool.paused,
        counted: !pool.facts.object.status.uncounted,
        total: pool.facts.total,
        updated: status.updated_in(pool),
        degraded: pool.facts.degraded,
        max_unavailable: pool.facts.max_unavailable,
        started_at: if_dated(pool.started_at),
        last_progress_at: if pool.rolling { if_dated(clocks::pool_progress(situation, pool).last) } else { None },
        finished_at: if_dated(pool.finished_at),
        in_flight: in_flight(situation, pool),
    }
}

fn in_flight(situation: &Situation, pool: &PoolRecord) -> Vec<NodeInFlight> {
    if !pool.rolling || situation.facts.visibility.only_nodes_are_stale {
        return Vec::new();
    }
    let nodes = situation.facts.nodes.census(pool.name()).picked.iter().filter_map(|(name, node)| {
        let in_flight = situation.ledger.nodes.get(name)?.in_flight?;
        Some(NodeInFlight {
            name: name.clone(),
            step: in_flight.step,
            since: situation.past(in_flight.since),
            degraded: node.is_degraded(),
        })
    });
    let mut nodes: Vec<_> = nodes.collect();
    nodes.sort_by_key(|node| (!node.degraded, node.since));
    nodes
}

/// Files have no sources: they are not a connection that can be up or down.
fn source(situation: &Situation, snapshot: &Snapshot, kind: Kind) -> Option<report::Source> {
    if !snapshot.coverage().live {
        return None;
    }
    let (state, lost_at) = match (snapshot.sight(&Scope::all(kind)), situation.facts.visibility.unseen(kind)) {
        (Some(Sight::Current { .. }), _) => (SourceState::Up, None),
        (Some(Sight::Lost { since, loss, .. }), _) if loss.forbidden => (SourceState::Forbidden, Some(*since)),
        (Some(Sight::Lost { since, .. }), _) => (SourceState::Down, Some(*since)),
        (_, Some(gap)) => (SourceState::Down, Some(gap.since)),
        (None, None) if snapshot.began_at.is_none() => (SourceState::Down, None),
        (Some(Sight::Absent { .. }) | None, None) => (SourceState::Absent, None),
    };
    let malformed = snapshot.malformed.keys().filter(|(of, _)| *of == kind).count();
    Some(report::Source { resource: kind.resource(), state, lost_at, malformed })
}
