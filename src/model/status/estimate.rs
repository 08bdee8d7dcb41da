//! How long the upgrade has to go: this cluster's past upgrades, blended with the pace of this one.
//!
//! It depends on the work that is left and on the times of past progress, and not on the present. So the time left stands
//! still while nothing moves, and does not count down through a stall.

use super::clocks::pool_progress;
use super::past::{median_length, past_upgrades};
use super::percent::share_done;
use super::shares::Shares;
use super::situation::Situation;
use crate::model::ledger::pool::PoolRecord;
use crate::resource::pool::MASTER;
use jiff::{SignedDuration, Timestamp};

// All lengths in this file are seconds.

/// A small cluster's control plane, if it has no past upgrade: between the medians of two long-lived clusters.
pub const USUAL: f64 = 75.0 * 60.0;
/// No node reboots faster; a quicker pace comes from nodes that finished before a pause.
const QUICKEST_WAVE: f64 = 120.0;
/// An upgrade that is not over has something left.
const LEAST_LEFT: f64 = 60.0;
/// Until this much is done, the upgrade's own pace says nothing.
const PACE_SHOWS_FROM: f64 = 0.1;

/// `done` is the share of the control plane that is complete.
pub fn time_left(situation: &Situation, done: f64, last_progress: Timestamp) -> Option<SignedDuration> {
    let (upgrade, pools) = (&situation.facts.upgrade, &situation.ledger.pools);
    let (started, shares) = (situation.past(upgrade.started)?, Shares::of(situation.facts));
    let whole = match upgrade.completed() {
        None => control_plane_length(situation, seconds(started, last_progress), done),
        // A control plane that stalled says nothing of how fast its workers are.
        Some(completed) => seconds(started, completed).min(2.0 * USUAL * shares.stretch()),
    };

    let masters = pools.get(MASTER).filter(|masters| masters.pending);
    let masters_left = masters.and_then(|masters| Some(waves_left(masters) * measured_wave(situation, masters)?));
    let mut left = masters_left.unwrap_or((1.0 - done) * whole);

    let until_reboots =
        if situation.ledger.rollout.has_begun() { 0.0 } else { (shares.before_masters() - done).max(0.0) * whole };
    for pool in pools.iter().filter(|pool| pool.pending && !pool.paused && !pool.is_control_plane()) {
        let wave = measured_wave(situation, pool).unwrap_or(shares.wave() * whole);
        left = left.max(until_reboots + waves_left(pool) * wave);
    }
    SignedDuration::try_from_secs_f64(left.max(LEAST_LEFT).round()).ok()
}

/// The more is done, the more this upgrade's own pace counts.
fn control_plane_length(situation: &Situation, elapsed: f64, done: f64) -> f64 {
    let median = median_length(&past_upgrades(situation.facts.upgrade.history()));
    let prior = median.map_or(USUAL * Shares::of(situation.facts).stretch(), |length| length as f64);
    if done < PACE_SHOWS_FROM {
        return prior;
    }
    let trust = done.sqrt();
    trust * elapsed / done + (1.0 - trust) * prior
}

fn waves_left(pool: &PoolRecord) -> f64 {
    (1.0 - share_done(pool)) * pool.facts.waves()
}

/// The pool's own pace, once it has finished a wave.
fn measured_wave(situation: &Situation, pool: &PoolRecord) -> Option<f64> {
    let rounds_before = f64::from(pool.updated_before) / f64::from(pool.facts.total.max(1));
    let waves_done = (rounds_before + share_done(pool)) * pool.facts.waves();
    let took = seconds(pool.last_milestone?, pool_progress(situation, pool).last?);
    (waves_done >= 1.0).then(|| (took / waves_done).max(QUICKEST_WAVE))
}

fn seconds(from: Timestamp, to: Timestamp) -> f64 {
    to.duration_since(from).as_secs_f64()
}
