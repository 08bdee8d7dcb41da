//! Copies the layers' answers into a report.

use super::explain::diagnosis::Diagnosis;
use super::explain::readiness::{self, Question, Readiness};
use super::explain::{health, stuck};
use super::past::History;
use super::platform::visibility;
use super::progress::episodes::Episodes;
use super::progress::history::Account;
use super::progress::journal::times::Times;
use super::progress::pace::past::past_upgrades;
use super::progress::status::clock::Verdict;
use super::progress::status::estimate::Estimate;
use super::progress::status::percent::Percent;
use super::progress::status::phase::Phase;
use super::progress::status::pool::Pool;
use super::progress::status::{Status, nodes, operators, stages};
use super::report::{Between, Cluster, Report, Sample, Source, Standing, Updates};
use super::view::operator::Operator;
use super::view::visibility::Watched;
use super::{report, view};
use crate::snapshot::Snapshot;
use jiff::Timestamp;

pub struct Accounts {
    pub this_upgrade: Option<Account>,
    pub last_upgrade: Option<Account>,
    pub attempts: Vec<Account>,
    pub history: History,
}

pub fn standing(status: &Status) -> Standing {
    Standing {
        phase: status.phase,
        verdict: status.judgement.verdict,
        target: status.target().map(str::to_owned),
        waiting_on: status.awaited.operators.iter().map(|name| (*name).to_owned()).collect(),
        waiting_on_pools: status.pools_concerned().into_iter().map(str::to_owned).collect(),
    }
}

pub fn report(
    status: &Status,
    snapshot: &Snapshot,
    diagnosis: Diagnosis,
    episodes: &Episodes,
    Accounts { this_upgrade, last_upgrade, attempts, history }: Accounts,
    last_batch_at: Option<Timestamp>,
    question: &Question,
) -> Report {
    let (situation, judgement) = (&status.situation, &status.judgement);
    let (view, journal) = (situation.view, situation.journal);
    let Standing { phase, verdict, target, waiting_on, waiting_on_pools } = standing(status);
    let estimate: Estimate = diagnosis.estimate(status).unwrap_or_default();
    let (next, cause_is_suspect) = (diagnosis.next(status), diagnosis.cause_is_suspect(status));
    let Diagnosis { findings, chain, notes } = diagnosis;
    let (percent, times) = (status.percent(), Times::of(journal));
    let stalls = stalls(status, episodes);
    let completed = view.upgrade.history.iter().filter(|entry| entry.is_completed);

    Report {
        cluster: Cluster::of(snapshot),
        at: status.now,
        at_source: situation.shown_time_source(),
        as_of: situation.now,
        is_as_last_seen: situation.is_as_last_seen,
        last_known: None,
        limits_from_exporter: false,
        simulated: view.coverage.simulated,
        phase,
        verdict,
        verdict_reason: judgement.reason,
        limit: judgement.limit.map(|limit| report::Limit { seconds: limit.length.as_secs(), reason: limit.reason }),
        freshness: status.blindness.freshness,
        forbidden: status.blindness.forbidden.map(|part| visibility::kind(part).resource()),
        from: status.from().map(str::to_owned),
        target,
        update_kind: status.update_kind(),
        updates: Updates::of(view, snapshot),
        request: view
            .request
            .as_ref()
            .map(|request| report::Request { release: request.release.clone(), refused: request.refusal.is_some() }),
        progress: percent.overall,
        control_plane_progress: percent.control_plane,
        progress_is_lower_bound: status.percent_is_lower_bound(),
        reported_progress: view.upgrade.reported_progress,
        started_at: status.started_at(),
        last_progress_at: judgement.last_progress(),
        stuck_since: status.stuck_since(),
        last_progress_of: judgement.clock.clone(),
        last_progress_between: judgement.progress.and_then(Between::of),
        estimated_completion_at: estimate.end,
        estimated_completion_between: estimate.range,
        stalled_at: stalls.iter().filter_map(|(_, since)| *since).min(),
        stalls,
        refused_at: journal.request.as_ref().and_then(|request| request.refused_at),
        waiting_on,
        waiting_on_pools,
        chain,
        findings,
        cause_is_suspect,
        next,
        notes,
        unhealthy: health::unhealthy(status),
        completed_releases: completed.map(|entry| entry.version.clone()).collect(),
        operators: view.operators.all.iter().map(|each| operator(status, snapshot, each, &times)).collect(),
        version_stuck: stuck::of_version(situation, snapshot),
        stages: stages::stages(status, &times),
        pools: Pool::all(situation).map(|each| pool(status, each, &times)).collect(),
        timeline: this_upgrade.iter().chain(&last_upgrade).flat_map(|account| account.timeline.clone()).collect(),
        this_upgrade,
        last_upgrade,
        attempts,
        history,
        past_upgrades: past_upgrades(status.finished_history()),
        sources: Source::all(view, snapshot),
        details: None,
        readiness: readiness::is_at_rest(status).then(|| Readiness::of(status, snapshot, question)),
        samples: samples(status, percent, last_batch_at),

        nodes_seen_at: view.visibility.lost_since(&[Watched::Nodes]),
        lost_in_control_plane_at: if status.is(Phase::ControlPlane) { view.visibility.lost_since(&[]) } else { None },
    }
}

/// A phase whose clock says `unknown` is left out, so that its alert neither starts nor ends.
fn stalls(status: &Status, episodes: &Episodes) -> Vec<(Phase, Option<Timestamp>)> {
    let judgement = &status.judgement;
    let of_phase = |phase: Phase| {
        let readings = judgement.readings.iter().filter(|reading| reading.clock.name.phase() == phase);
        let worst = readings.map(|reading| reading.verdict).max_by_key(|verdict| verdict.severity());
        match worst.or(status.is(phase).then_some(judgement.verdict)) {
            Some(Verdict::Unknown) => None,
            Some(Verdict::Stalled) => Some((phase, episodes.stalled_at(phase).or(judgement.last_progress()))),
            _ => Some((phase, None)),
        }
    };
    if status.phase.is_none() || judgement.verdict == Verdict::Unknown {
        return Vec::new();
    }
    [Phase::Requested, Phase::ControlPlane, Phase::Workers].into_iter().filter_map(of_phase).collect()
}

fn samples(status: &Status, percent: Percent, last_batch_at: Option<Timestamp>) -> Vec<Sample> {
    let Some(present) = last_batch_at.and_then(|at| status.sample(percent, at.min(status.situation.now))) else {
        return Vec::new();
    };
    let mut chart = status.situation.journal.chart.clone();
    chart.add(present);
    chart.samples
}

fn operator(status: &Status, snapshot: &Snapshot, operator: &Operator, times: &Times) -> report::Operator {
    let (has_times, level) = (operator.counted && status.has_times(), status.situation.level(&operator.name));
    report::Operator {
        name: operator.name.clone(),
        version: operator.version.clone(),
        state: operators::state(status, operator),
        lagging: operators::is_lagging(status, operator),
        level: operator.counted.then_some(level),
        started_at: if has_times { status.situation.past(times.level_began(level)) } else { None },
        updated_at: if has_times { times.operator_finished(&operator.name) } else { None },
        rollout: operators::rollout(status, operator),
        stuck: stuck::of_operator(&status.situation, snapshot, &operator.name),
    }
}

fn pool(status: &Status, pool: Pool, times: &Times) -> report::Pool {
    let has_times = pool.record.has_part() && status.has_times() && status.situation.journal.machine_config.has_begun();
    // Without machine-config's row, a paste cannot show whether a pool's count is of this upgrade.
    let view = status.situation.view;
    let count_may_be_old = view.upgrade.is_applying()
        && !view.coverage.times
        && !pool.record.is_rendered()
        && view.operators.get(view::levels::MACHINE_CONFIG).is_none();
    report::Pool {
        name: pool.name().to_owned(),
        paused: pool.record.is_paused(),
        trails: pool.view.own_schedule == Some(view::pool::Lag::Trails),
        release: pool.held_on(&status.situation).or(pool.coming_from(&status.situation)),
        counted: pool.view.is_counted && !count_may_be_old,
        is_control_plane: pool.is_control_plane(),
        total: pool.view.total,
        updated: status.updated_in(pool),
        degraded: pool.view.degraded,
        max_unavailable: pool.view.max_unavailable,
        started_at: if has_times { times.pool_began(pool.name()) } else { None },
        last_progress_at: if has_times && pool.record.is_rolling() { pool.last_moved() } else { None },
        finished_at: if has_times { times.pool_finished(pool.name()) } else { None },
        in_flight: nodes::in_flight(&status.situation, pool),
    }
}
