//! How long the next upgrade would take, once nothing blocks it.

use crate::model::pace::shares::Shares;
use crate::model::pace::{Pace, Range, WaveBasis};
use crate::model::status::Status;
use crate::prose;
use jiff::SignedDuration;
use serde::Serialize;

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

impl Forecast {
    pub(super) fn of(status: &Status) -> Option<Self> {
        let (facts, pace) = (status.situation.facts, status.pace());
        facts.upgrade.state?;
        let control_plane = Range::around(pace.control_plane());
        let until_reboots = control_plane.times(Shares::of(facts).before_masters());
        let (mut total, mut basis, mut pools) = (control_plane, control_plane_basis(&pace), Vec::new());
        for pool in facts.counts.values() {
            if pool.object.is_control_plane() || pool.object.spec.paused || pool.total == 0 {
                continue;
            }
            let (name, wave) = (pool.name(), pace.wave(pool));
            let rollout = wave.length.times(pool.waves());
            total = total.alongside(until_reboots.then(rollout));
            let source = match wave.basis {
                WaveBasis::OwnNodes => "as in its last rollout",
                WaveBasis::Masters => "as the masters last took",
                WaveBasis::Assumed => "assumed",
            };
            let (nodes, slots) = (prose::count(pool.total as usize, "node"), pool.max_unavailable);
            basis += &format!(
                " Pool {name}: {nodes}, {slots} at a time, {} each ({source}).",
                prose::seconds(wave.length.likely)
            );
            pools.push(PoolForecast {
                name: name.to_owned(),
                nodes: pool.total,
                max_unavailable: slots,
                wave_seconds: wave.length.likely,
                measured: wave.basis == WaveBasis::OwnNodes,
                likely_seconds: rollout.likely,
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
            until_reboots: until_reboots.likely,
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

fn control_plane_basis(pace: &Pace) -> String {
    let source = match pace.past_lengths().len() {
        0 => "usual for its size; it has no past upgrade to go by".into(),
        1 => "as in its one past upgrade".into(),
        count => format!("the median of {count} past upgrades"),
    };
    format!("Control plane: {} ({source}).", prose::seconds(pace.control_plane()))
}
