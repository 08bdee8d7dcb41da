//! How long the next upgrade would take, once nothing blocks it.

use crate::model::progress::pace::shares::Shares;
use crate::model::progress::pace::{Pace, Range, WaveBasis};
use crate::model::progress::status::Status;
use crate::model::view::pool::PoolView;
use crate::prose;
use jiff::SignedDuration;
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Forecast {
    pub low_seconds: i64,
    pub likely_seconds: i64,
    pub high_seconds: i64,
    pub basis: String,
    /// The drains of the workers will wait for virtual machines to migrate, which the figures leave out.
    pub is_lower_bound: bool,
    pub control_plane_seconds: i64,
    /// The pools that would roll, side by side.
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
    /// Of one update, in which the pools that are not paused begin with the masters.
    pub(super) fn of(status: &Status) -> Self {
        let view = status.situation.view;
        let workers = view.pools_of_upgrade().filter(|pool| !pool.is_control_plane && pool.total > 0);
        let (paused, rolling): (Vec<_>, Vec<_>) =
            workers.map(|pool| (pool, pool.total)).partition(|(pool, _)| pool.paused);
        let (control_plane, pools) = (Self::of_control_plane(status), Self::of_pools(status, &rolling));
        let until_reboots = control_plane.range().times(Shares::of(view).before_reboots());
        let total = control_plane.range().alongside(until_reboots.then(pools.range()));
        let mut whole = Self { until_reboots: until_reboots.likely, ..control_plane.then(&pools).lasting(total) };
        if !view.has_pools_of_upgrade() {
            whole.basis += " Workers are not included.";
        } else if !paused.is_empty() {
            whole.basis += " Paused pools are not included.";
        }
        whole
    }

    pub(super) fn of_control_plane(status: &Status) -> Self {
        let (pace, seconds) = (status.pace(), status.pace().control_plane());
        let basis = control_plane_basis(&pace);
        Self { basis, control_plane_seconds: seconds, until_reboots: seconds, ..Self::default() }
            .lasting(Range::around(seconds))
    }

    /// Each pool comes with the number of its nodes that would roll.
    pub(super) fn of_pools(status: &Status, pools: &[(&PoolView, u32)]) -> Self {
        let (mut forecast, mut bases) = (Self::default(), Vec::new());
        for &(pool, nodes) in pools {
            let (name, wave, slots) = (pool.name(), status.pace().wave(pool), pool.max_unavailable);
            let rollout = wave.length.times(nodes.div_ceil(slots).into());
            let source = match wave.basis {
                WaveBasis::OwnNodes => "as in its last rollout",
                WaveBasis::Masters => "as the masters last took",
                WaveBasis::Assumed => "assumed",
            };
            let (count, each) = (prose::count(nodes as usize, "node"), prose::seconds(wave.length.likely));
            bases.push(format!("Pool {name}: {count}, {slots} at a time, {each} each ({source})."));
            forecast.pools.push(PoolForecast {
                name: name.to_owned(),
                nodes,
                max_unavailable: slots,
                wave_seconds: wave.length.likely,
                measured: wave.basis == WaveBasis::OwnNodes,
                likely_seconds: rollout.likely,
            });
            let total = forecast.range().alongside(rollout);
            forecast = forecast.lasting(total);
        }
        Self { basis: bases.join(" "), ..forecast }
    }

    pub(super) fn with_migrations(self) -> Self {
        let basis = format!(
            "{} The cluster runs virtual machines, so the time for its workers is a lower bound: each drain waits for them to migrate.",
            self.basis
        );
        Self { basis, is_lower_bound: true, ..self }
    }

    /// One after the other.
    pub(super) fn then(mut self, next: &Self) -> Self {
        if !self.basis.ends_with(&next.basis) {
            self.basis = format!("{} {}", self.basis, next.basis).trim_start().to_owned();
        }
        self.control_plane_seconds += next.control_plane_seconds;
        self.until_reboots += next.until_reboots;
        self.pools.extend_from_slice(&next.pools);
        let total = self.range().then(next.range());
        self.lasting(total)
    }

    fn range(&self) -> Range {
        Range { low: self.low_seconds, likely: self.likely_seconds, high: self.high_seconds }
    }

    fn lasting(self, Range { low, likely, high }: Range) -> Self {
        Self { low_seconds: low, likely_seconds: likely, high_seconds: high, ..self }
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
