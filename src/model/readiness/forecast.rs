//! How long the next upgrade would take, once nothing blocks it.

use super::pace;
use crate::model::facts::Facts;
use crate::model::status::estimate::USUAL;
use crate::model::status::past::{median_length, past_upgrades};
use crate::model::status::shares::Shares;
use crate::prose;
use crate::resource::pool::MASTER;
use jiff::SignedDuration;
use serde::Serialize;

// All lengths in this file are seconds.

/// A past upgrade that took longer had stalled, and says nothing of the cluster's pace.
const LONGEST_USUAL: i64 = 10 * 3600;
/// A node takes five minutes or more in a cloud, and its reboot alone over fifteen on bare metal.
const UNMEASURED_WAVE: Range = Range { low: 5 * 60, likely: 7 * 60, high: 20 * 60 };

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Forecast {
    pub low_seconds: i64,
    pub likely_seconds: i64,
    pub high_seconds: i64,
    pub basis: String,
    pub control_plane_seconds: i64,
    /// The pools that would roll alongside the masters, and perhaps outlast them.
    pub pools: Vec<PoolForecast>,
    #[serde(skip)]
    until_reboots: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PoolForecast {
    pub name: String,
    pub nodes: u32,
    pub max_unavailable: u32,
    pub wave_seconds: i64,
    /// The wave is of its own last rollout.
    pub measured: bool,
    pub likely_seconds: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Window {
    pub seconds: i64,
    /// The likely time does.
    pub fits: bool,
    /// The least `maxUnavailable` for each pool that is too slow. Empty if the control plane alone is.
    pub would_fit_with: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Setting {
    pub pool: String,
    pub max_unavailable: u32,
}

#[derive(Clone, Copy)]
struct Range {
    low: i64,
    likely: i64,
    high: i64,
}

impl Range {
    /// Real clusters' upgrades are within half and twice their median about three times in four.
    fn around(likely: i64) -> Self {
        Self { low: likely / 2, likely, high: 2 * likely }
    }
}

impl Forecast {
    pub(super) fn of(facts: &Facts) -> Option<Self> {
        facts.upgrade.state?;
        let (control_plane, mut basis) = control_plane(facts);
        let until_reboots = |whole: i64| (whole as f64 * Shares::of(facts).before_masters()) as i64;
        let (measured, mut total, mut pools) = (pace::waves(facts), control_plane, Vec::new());
        for pool in facts.pools.keys().filter_map(|name| facts.pool(name)) {
            if pool.object.is_control_plane() || pool.object.spec.paused || pool.total == 0 {
                continue;
            }
            let (name, waves) = (pool.name(), pool.waves() as i64);
            let (wave, source) = match (measured.get(name), measured.get(MASTER)) {
                (Some(own), _) => (Range::around(*own), "as in its last rollout"),
                (None, Some(of_masters)) => (Range::around(*of_masters), "as the masters last took"),
                (None, None) => (UNMEASURED_WAVE, "assumed"),
            };
            total = Range {
                low: total.low.max(until_reboots(control_plane.low) + waves * wave.low),
                likely: total.likely.max(until_reboots(control_plane.likely) + waves * wave.likely),
                high: total.high.max(until_reboots(control_plane.high) + waves * wave.high),
            };
            let (nodes, slots) = (prose::count(pool.total as usize, "node"), pool.max_unavailable);
            basis +=
                &format!(" Pool {name}: {nodes}, {slots} at a time, {} each ({source}).", prose::seconds(wave.likely));
            pools.push(PoolForecast {
                name: name.to_owned(),
                nodes: pool.total,
                max_unavailable: slots,
                wave_seconds: wave.likely,
                measured: measured.contains_key(name),
                likely_seconds: waves * wave.likely,
            });
        }
        if facts.pools.is_empty() {
            basis += " Workers are not included.";
        } else if facts.pools.values().any(|pool| pool.spec.paused && !pool.is_control_plane()) {
            basis += " Paused pools are not included.";
        }
        Some(Self {
            low_seconds: total.low,
            likely_seconds: total.likely,
            high_seconds: total.high,
            basis,
            control_plane_seconds: control_plane.likely,
            pools,
            until_reboots: until_reboots(control_plane.likely),
        })
    }

    pub(super) fn against(&self, window: SignedDuration) -> Window {
        let seconds = window.as_secs();
        let for_pools = seconds - self.until_reboots;
        let setting = |pool: &PoolForecast| {
            let waves = u32::try_from(for_pools / pool.wave_seconds).ok().filter(|waves| *waves > 0)?;
            Some(Setting { pool: pool.name.clone(), max_unavailable: pool.nodes.div_ceil(waves) })
        };
        let too_slow = self.pools.iter().filter(|pool| pool.likely_seconds > for_pools);
        let settings = if self.control_plane_seconds <= seconds { too_slow.map(setting).collect() } else { None };
        Window { seconds, fits: self.likely_seconds <= seconds, would_fit_with: settings.unwrap_or_default() }
    }
}

fn control_plane(facts: &Facts) -> (Range, String) {
    let mut past = past_upgrades(facts.upgrade.history());
    past.retain(|past| past.seconds <= LONGEST_USUAL);
    let likely = median_length(&past).unwrap_or((USUAL * Shares::of(facts).stretch()) as i64);
    let source = match past.len() {
        0 => "usual for its size; it has no past upgrade to go by".into(),
        1 => "as in its one past upgrade".into(),
        count => format!("the median of its last {count} upgrades"),
    };
    (Range::around(likely), format!("Control plane: {} ({source}).", prose::seconds(likely)))
}
