//! Percent complete, weighted by time. It rests on versions and node states, so blinking conditions cannot move it.

use super::levels::{MACHINE_CONFIG, MASTERS_SHARE, STAGES, Stage};
use super::memory::Memory;
use super::operators::Operator;
use super::pools::{Rollout, count};
use super::reading::Reading;
use super::report::Phase;

/// Nothing is 100% before the end: manifests without an operator come last.
const ALMOST: f64 = 0.99;
/// One wave of workers takes about this share of the control plane's time: five minutes in seventy.
pub const WAVE_SHARE: f64 = 0.07;

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub overall: f64,
    pub control_plane: f64,
}

pub fn measure(reading: &Reading, memory: &Memory) -> Option<Progress> {
    let uniform = |ratio| Some(Progress { overall: ratio, control_plane: ratio });
    let control_plane = match reading.upgrade.phase? {
        Phase::Idle => return uniform(1.0),
        Phase::Requested => return uniform(0.0),
        Phase::Workers => 1.0,
        _ if reading.operators.counted().next().is_none() => return None,
        Phase::Installing => return uniform(rounded(installed(reading).min(ALMOST))),
        Phase::ControlPlane => control_plane(reading, memory).min(ALMOST),
    };

    // Pools roll side by side, so the longest sets the time that they take together.
    let workers = || reading.pools.iter().filter(|pool| !pool.pool.is_control_plane());
    let weight = workers().map(Rollout::waves).fold(0.0, f64::max) * WAVE_SHARE;
    let waves: f64 = workers().map(Rollout::waves).sum();
    let waves_done: f64 = workers().map(|pool| pool.waves() * share_done(pool, memory)).sum();
    let overall = (control_plane + weight * waves_done / waves.max(1.0)) / (1.0 + weight);
    Some(Progress {
        overall: rounded(overall.min(ALMOST)).max(memory.high_water.overall),
        control_plane: rounded(control_plane).max(memory.high_water.control_plane),
    })
}

/// A node that has reached its reboot counts as half.
pub fn share_done(pool: &Rollout, memory: &Memory) -> f64 {
    if !pool.pending {
        return 1.0;
    }
    let remembered = memory.pools.get(pool.name);
    let rebooted = count(pool.in_flight().filter(|node| remembered.is_some_and(|pool| pool.has_gone_down(node))));
    ((f64::from(pool.updated) + f64::from(rebooted) / 2.0) / f64::from(pool.total.max(1))).min(1.0)
}

/// The share of control-plane time that comes before the first node reboots.
pub const BEFORE_MASTERS: f64 = 1.0 - MASTERS_SHARE / 100.0;

pub fn has_arrived(reading: &Reading, memory: &Memory, operator: &Operator) -> bool {
    let machine_config = reading.operators.machine_config;
    match () {
        () if reading.upgrade.is_applied() => true,
        () if operator.name == MACHINE_CONFIG => machine_config.finished,
        () if reading.upgrade.is_invisible_in_versions() => {
            machine_config.has_begun() || Some(operator.level) < memory.named_level
        }
        () => !operator.lagging || memory.operators.get(operator.name).is_some_and(|operator| operator.arrived),
    }
}

fn control_plane(reading: &Reading, memory: &Memory) -> f64 {
    let done = |operator: &Operator| match operator.name {
        _ if has_arrived(reading, memory, operator) => 1.0,
        MACHINE_CONFIG => reading.masters().filter(|pool| pool.total > 0).map_or(0.0, |pool| share_done(pool, memory)),
        _ => 0.0,
    };
    let share_of = |stage: &Stage| {
        let members = reading.operators.counted().filter(|operator| stage.levels.contains(&operator.level));
        // Stages that a cluster lacks drop out, but rows that an input lacks are not done.
        let size = count(members.clone()).max(if reading.operators.partial { stage.usual_size } else { 0 });
        (size > 0).then(|| (stage.share * members.map(done).sum::<f64>() / f64::from(size), stage.share))
    };
    let (done, whole) =
        STAGES.iter().filter_map(share_of).fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    done / whole
}

fn installed(reading: &Reading) -> f64 {
    let operators = &reading.operators;
    let usual = if operators.partial { STAGES.iter().map(|stage| stage.usual_size).sum() } else { 0 };
    let total = count(operators.counted());
    f64::from(total - count(operators.awaited_objects())) / f64::from(total.max(usual))
}

fn rounded(ratio: f64) -> f64 {
    // Adding zero turns the -0.0 of an empty sum into 0.0.
    (ratio * 10_000.0).round() / 10_000.0 + 0.0
}
