//! When the upgrade should end: this cluster's past upgrades, blended with the pace of this one.

use super::memory::Memory;
use super::pools::Rollout;
use super::progress::{self, BEFORE_MASTERS, WAVE_SHARE};
use super::reading::Reading;
use super::report::{PastUpgrade, Phase};
use crate::resource::cluster_version::HistoryEntry;
use crate::resource::condition::Type;
use crate::resource::non_empty;
use jiff::{SignedDuration, Timestamp};

/// Control-plane seconds for a cluster with no past upgrade, between the medians of two long-lived clusters.
const USUAL: f64 = 75.0 * 60.0;
/// No node reboots faster; a quicker pace comes from nodes that finished before a pause.
const QUICKEST_WAVE: f64 = 120.0;
const MOST_PAST_UPGRADES: usize = 10;

/// Completed upgrades, newest first. The oldest Completed entry is the install, or has lost its predecessor to pruning.
pub fn past_upgrades(history: &[HistoryEntry]) -> Vec<PastUpgrade> {
    let completed: Vec<_> = history.iter().filter(|entry| entry.is_completed()).collect();
    let upgrades = completed.windows(2).filter_map(|pair| {
        let (entry, before) = (pair[0], pair[1]);
        // Clearing a refused request adds an entry for the release that the cluster never left.
        let changed = (&entry.version, &entry.image) != (&before.version, &before.image);
        let seconds = entry.completion_time?.duration_since(entry.started_time?).as_secs();
        (changed && seconds > 0).then_some(PastUpgrade {
            from: before.version.clone(),
            target: non_empty(&entry.version).unwrap_or(&entry.image).to_owned(),
            started_at: entry.started_time?,
            seconds,
        })
    });
    upgrades.take(MOST_PAST_UPGRADES).collect()
}

pub fn completion(
    reading: &Reading,
    memory: &Memory,
    past: &[PastUpgrade],
    done: f64,
    last_progress: Timestamp,
) -> Option<Timestamp> {
    let started = reading.past(reading.upgrade.started)?;
    // All times below are seconds since the start.
    let offset = |time: Timestamp| time.duration_since(started).as_secs_f64();
    let now = offset(reading.now);
    // Work that is overdue is not finished: at least half of what remained is still to come.
    let finish = |since: f64, remaining: f64| (since + remaining).max(now + remaining / 2.0);

    let whole = match reading.upgrade.phase? {
        Phase::ControlPlane => blend(past, offset(last_progress), done),
        Phase::Workers => offset(reading.upgrade.completed()?).min(2.0 * USUAL),
        _ => return None,
    };
    let reboots_begin = match reading.pools.iter().any(|pool| pool.rolling) {
        true => None,
        false => Some(finish(offset(last_progress), (BEFORE_MASTERS - done).max(0.0) * whole)),
    };
    let pool_end = |pool: &Rollout| {
        let remembered = memory.pools.get(pool.name);
        let since = reboots_begin.or(memory.pool_progress(pool.name).map(offset)).unwrap_or(now);
        let waves_done = progress::share_done(pool, memory) * pool.waves();
        let began =
            pool.pool.status.conditions.changed(Type::Updating).max(remembered.and_then(|pool| pool.started_at));
        let measured =
            began.filter(|_| waves_done >= 1.0).map(|began| ((since - offset(began)) / waves_done).max(QUICKEST_WAVE));
        let wave = if pool.pool.is_control_plane() { measured? } else { measured.unwrap_or(WAVE_SHARE * whole) };
        Some(finish(since, (pool.waves() - waves_done) * wave))
    };

    let by_masters = reading.masters().filter(|masters| masters.pending).and_then(pool_end);
    let control_plane = by_masters.unwrap_or_else(|| finish(offset(last_progress), (1.0 - done) * whole));
    let workers = reading.pools.iter().filter(|pool| pool.pending && !pool.is_held() && !pool.pool.is_control_plane());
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
