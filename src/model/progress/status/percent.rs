//! Percent complete, weighted by time. It rests on milestones, so blinking conditions cannot move it.

use super::awaited::Awaited;
use super::phase::Phase;
use super::pool::Pool;
use super::situation::Situation;
use crate::model::progress::pace::shares::{RENDER_IN_MASTERS, STAGES, Shares, StageShare};
use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::operator::Operator;
use crate::model::view::pool::MASTER;

/// Nothing is 100% before the end: manifests without an operator come last.
const ALMOST: f64 = 0.99;

#[derive(Clone, Copy, Debug, Default)]
pub struct Percent {
    /// Unknown until the pools have been seen: they can be most of the work.
    pub overall: Option<f64>,
    pub control_plane: Option<f64>,
}

impl Percent {
    fn uniform(ratio: f64) -> Self {
        Self { overall: Some(ratio), control_plane: Some(ratio) }
    }
}

pub fn measure(situation: &Situation, phase: Option<Phase>, awaited: &Awaited) -> Percent {
    let (view, chart) = (situation.view, &situation.journal.chart);
    let control_plane = match phase {
        None => {
            return Percent {
                overall: None,
                control_plane: (view.upgrade.is_applied() && !view.upgrade.is_inferred).then_some(1.0),
            };
        }
        Some(Phase::Idle) => return Percent::uniform(1.0),
        Some(Phase::Requested) => return Percent::uniform(0.0),
        Some(Phase::Workers) if view.pools.is_empty() => return Percent { overall: None, control_plane: Some(1.0) },
        Some(Phase::Workers) => 1.0,
        _ if view.operators.counted().next().is_none() && view.operators.named.is_empty() => {
            return Percent::default();
        }
        Some(Phase::Installing) => {
            return Percent::uniform(
                rounded(installed(situation, awaited)).max(chart.highest_control_plane).min(ALMOST),
            );
        }
        Some(Phase::ControlPlane) => match control_plane(situation) {
            Some(ratio) => ratio.min(ALMOST),
            None => return Percent::default(),
        },
    };
    if view.visibility.lost_since(&[]).is_some() && !view.upgrade.is_applied() {
        // New operators beside an old ClusterVersion, or the reverse, could show more than is true.
        return Percent {
            overall: Pool::are_known(situation).then_some(chart.highest_overall),
            control_plane: situation.journal.control_plane.progress.and(Some(chart.highest_control_plane)),
        };
    }
    let overall = Pool::are_known(situation).then(|| with_workers(situation, control_plane).min(ALMOST));
    Percent {
        overall: overall.map(|ratio| rounded(ratio).max(chart.highest_overall)),
        control_plane: Some(rounded(control_plane).max(chart.highest_control_plane)),
    }
}

/// Workers roll beside the masters and beside each other, so only the waves that outlast the masters add time. A pool
/// that is paused, or has its own schedule, rolls after them.
fn with_workers(situation: &Situation, control_plane: f64) -> f64 {
    let shares = Shares::of(situation.view);
    let (mut whole, mut left) = (1.0_f64, 1.0 - control_plane);
    for pool in Pool::all(situation).filter(|pool| !pool.is_control_plane()) {
        let rolls_after =
            pool.record.is_paused() || !pool.record.pauses.periods.is_empty() || pool.view.own_schedule.is_some();
        let begins = if rolls_after { 1.0 } else { shares.before_reboots() };
        let length = pool.view.waves() * shares.wave();
        whole = whole.max(begins + length);
        left = left.max((begins - control_plane).max(0.0) + length * (1.0 - pool.share_done()));
    }
    1.0 - left / whole
}

/// `None` if no operator is in sight.
fn control_plane(situation: &Situation) -> Option<f64> {
    let shares = Shares::of(situation.view);
    let (mut done, mut whole) = (0.0, 0.0);
    for stage in &STAGES {
        if let Some(share) = share_of_stage(situation, stage) {
            done += shares.of_stage(stage) * share;
            whole += shares.of_stage(stage);
        }
    }
    (whole > 0.0).then(|| done / whole)
}

/// Stages that a cluster lacks drop out. Rows that an input lacks are not done, unless the upgrade is known to be past them.
fn share_of_stage(situation: &Situation, stage: &StageShare) -> Option<f64> {
    let (view, operators) = (situation.view, &situation.view.operators);
    let at_work = view.machine_config.at_work.then_some(MACHINE_CONFIG);
    let in_hand = operators.named.iter().map(String::as_str).chain(at_work).map(|name| situation.level(name)).max();
    let share_of_unseen = if in_hand > Some(*stage.levels.end()) { 1.0 } else { 0.0 };

    let is_shown = |operator: &&Operator| !operator.version_is_unknown || operator.unfinished;
    let members =
        operators.counted().filter(is_shown).filter(|operator| stage.levels.contains(&situation.level(&operator.name)));
    let deleted = situation.journal.control_plane.deleted().filter(|(_, record)| stage.levels.contains(&record.level));
    let shown = members.clone().count() + deleted.count();
    let size = shown.max(if view.coverage.all_operators { 0 } else { stage.usual_size });
    let done = members.map(|operator| share_of_operator(situation, operator)).sum::<f64>();
    (size > 0).then(|| (done + share_of_unseen * (size - shown) as f64) / size as f64)
}

fn share_of_operator(situation: &Situation, operator: &Operator) -> f64 {
    if situation.has_finished(operator) {
        1.0
    } else if operator.name == MACHINE_CONFIG {
        share_of_masters(situation)
    } else {
        situation.journal.control_plane.rollouts.share(&operator.name)
    }
}

/// machine-config renders the configurations, and then waits for every master and for the arbiter.
fn share_of_masters(situation: &Situation) -> f64 {
    let pools = Pool::all(situation).filter(|pool| pool.is_control_plane());
    let nodes: f64 = pools.clone().map(|pool| f64::from(pool.view.total)).sum();
    let done: f64 = pools.map(|pool| f64::from(pool.view.total) * pool.share_done()).sum();
    let is_rendered = Pool::named(situation, MASTER).is_some_and(|masters| masters.record.is_rendered());
    if is_rendered && nodes > 0.0 { (RENDER_IN_MASTERS + done) / (RENDER_IN_MASTERS + nodes) } else { 0.0 }
}

fn installed(situation: &Situation, awaited: &Awaited) -> f64 {
    let view = situation.view;
    let least_size = if view.coverage.all_operators { 0 } else { STAGES.iter().map(|stage| stage.usual_size).sum() };
    let total = view.operators.counted().count();
    (total - awaited.objects(situation).count()) as f64 / total.max(least_size).max(1) as f64
}

fn rounded(ratio: f64) -> f64 {
    // Adding zero turns the -0.0 of an empty sum into 0.0.
    (ratio * 10_000.0).round() / 10_000.0 + 0.0
}
