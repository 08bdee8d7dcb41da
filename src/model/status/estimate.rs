//! When the upgrade should end: this cluster's past upgrades, blended with the pace of this one.

use super::clocks::pool_progress;
use super::past::{PastUpgrade, past_upgrades};
use super::percent::{WAVE_SHARE, share_done};
use super::shares::MASTERS_SHARE;
use super::situation::Situation;
use crate::model::ledger::pool::PoolRecord;
use crate::resource::pool::MASTER;
use jiff::{SignedDuration, Timestamp};

/// Control-plane seconds for a cluster with no past upgrade, between the medians of two long-lived clusters.
const USUAL: f64 = 75.0 * 60.0;
/// No node reboots faster; a quicker pace comes from nodes that finished before a pause.
const QUICKEST_WAVE: f64 = 120.0;
/// The share of control-plane time that comes before the first node reboots.
const BEFORE_MASTERS: f64 = 1.0 - MASTERS_SHARE / 100.0;

/// `done` is the control plane's share that is complete.
pub fn completion(situation: &Situation, done: f64, last_progress: Timestamp) -> Option<Timestamp> {
    let (upgrade, pools) = (&situation.facts.upgrade, &situation.ledger.pools);
    let started = situation.past(upgrade.started)?;
    // All times below are seconds since the start.
    let offset = |time: Timestamp| time.duration_since(started).as_secs_f64();
    let now = offset(situation.now);
    // Work that is overdue is not finished: at least half of what remained is still to come.
    let finish = |since: f64, remaining: f64| (since + remaining).max(now + remaining / 2.0);

    let whole = match upgrade.completed() {
        None => blend(&past_upgrades(upgrade.history()), offset(last_progress), done),
        Some(completed) => offset(completed).min(2.0 * USUAL),
    };
    let reboots_begin = match pools.iter().any(|pool| pool.rolling) {
        true => None,
        false => Some(finish(offset(last_progress), (BEFORE_MASTERS - done).max(0.0) * whole)),
    };
    let pool_end = |pool: &PoolRecord| {
        let since = reboots_begin.or(pool_progress(situation, pool).last.map(offset)).unwrap_or(now);
        let waves_done = share_done(pool) * pool.facts.waves();
        let began = pool.facts.last_changed().max(pool.started_at);
        let measured =
            began.filter(|_| waves_done >= 1.0).map(|began| ((since - offset(began)) / waves_done).max(QUICKEST_WAVE));
        let wave = if pool.is_control_plane() { measured? } else { measured.unwrap_or(WAVE_SHARE * whole) };
        Some(finish(since, (pool.facts.waves() - waves_done) * wave))
    };

    let by_masters = pools.get(MASTER).filter(|masters| masters.pending).and_then(pool_end);
    let control_plane = by_masters.unwrap_or_else(|| finish(offset(last_progress), (1.0 - done) * whole));
    let workers = pools.iter().filter(|pool| pool.pending && !pool.paused && !pool.is_control_plane());
    let end = workers.filter_map(pool_end).fold(control_plane.max(now + 60.0), f64::max);
    started.checked_add(SignedDuration::try_from_secs_f64(end.round()).ok()?).ok()
}

/// The control plane's whole duration. The more is done, the more this upgrade's own pace counts.
fn blend(past: &[PastUpgrade], elapsed: f64, done: f64) -> f64 {
    let mut durations: Vec<i64> = past.iter().map(|upgrade| upgrade.seconds).collect();
    durations.sort_unstable();
    let median = durations.get(durations.len().saturating_sub(1) / 2);
    let prior = median.map_or(USUAL, |seconds| SignedDuration::from_secs(*seconds).as_secs_f64());
    if done < 0.1 {
        return prior;
    }
    let trust = done.sqrt();
    trust * elapsed / done + (1.0 - trust) * prior
}
