//! What only watching can tell about one upgrade: real progress, versions going backward, and stalls that must hold.

mod node;
mod operator;
mod pool;

pub use operator::OperatorMemory;
pub use pool::PoolMemory;

use super::reading::Reading;
use super::report::{Phase, Sample};
use super::thresholds::Thresholds;
use super::upgrade::Upgrade;
use super::verdict::ClockName;
use super::{first_sight, progress};
use crate::resource::{non_empty, progressing};
use crate::snapshot::Snapshot;
use jiff::Timestamp;
use operator::Insight;
use std::collections::BTreeMap;

const MOST_SAMPLES: usize = 240;

#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// The history entry that all of this is about: its release and its start.
    entry: Option<(String, Option<Timestamp>)>,
    /// When watching began, if that was in mid-upgrade.
    joined_at: Option<Timestamp>,
    /// The pending request, and when it was made or first seen.
    pub request: Option<(Option<String>, Timestamp)>,
    /// The control plane's clock, apart from what `operators` and the master pool add.
    clock: Option<Timestamp>,
    pub machine_config_began: Option<Timestamp>,
    /// The highest level named so far, the only sign of progress when versions do not change.
    pub named_level: Option<u8>,
    pub operators: BTreeMap<String, OperatorMemory>,
    pub pools: BTreeMap<String, PoolMemory>,
    /// For each clock that has stalled, the last progress before it did.
    stalls: BTreeMap<ClockName, Timestamp>,
    /// So that a joining node or a new operator does not pull the percentage back.
    pub high_water: progress::Progress,
    pub samples: Vec<Sample>,
}

impl Memory {
    pub fn observe(&mut self, snapshot: &Snapshot, thresholds: &Thresholds, now: Timestamp) {
        let upgrade = Upgrade::read(snapshot);
        // The version of an entry that was asked for by image is filled in later.
        let entry =
            upgrade.history.first().map(|e| (non_empty(&e.image).unwrap_or(&e.version).to_owned(), e.started_time));
        if entry != self.entry {
            let under_way = upgrade.started.is_some_and(|started| now.duration_since(started) >= thresholds.blip);
            let joined_at = (self.entry.is_none() && under_way).then_some(now);
            *self = Self { entry, joined_at, ..Self::default() };
        }

        let reading = Reading::new(snapshot, self, thresholds, now);
        if upgrade.is(Phase::Requested) {
            let release = upgrade.target.map(str::to_owned);
            if self.request.as_ref().is_none_or(|(known, _)| *known != release) {
                // The condition that dates a request keeps its time when one request replaces another.
                let made = if self.request.is_some() { Some(now) } else { first_sight::start(&reading) };
                self.request = made.map(|made| (release, made));
            }
            return;
        }
        if self.request.take().is_some() && upgrade.is(Phase::ControlPlane) {
            self.clock = Some(now);
        }
        if upgrade.is(Phase::ControlPlane) || upgrade.is_applied() {
            self.observe_control_plane(&reading);
            self.observe_pools(&reading);
            self.observe_percentage(&reading);
        }
    }

    pub fn hold(&mut self, stalls: Vec<(ClockName, Timestamp)>) {
        self.stalls.extend(stalls);
    }

    /// A stall holds until there is progress: a page must not resolve itself.
    pub fn is_held(&self, clock: &ClockName, last_progress: Timestamp) -> bool {
        self.stalls.get(clock).is_some_and(|stalled_after| *stalled_after >= last_progress)
    }

    pub fn operator_progress(&self) -> Option<Timestamp> {
        self.operators.values().filter_map(OperatorMemory::progress).max().max(self.clock)
    }

    pub fn pool_progress(&self, name: &str) -> Option<Timestamp> {
        self.pools.get(name)?.last_progress()
    }

    pub fn has_left(&self, pool: &str) -> bool {
        self.pools.get(pool).is_some_and(|pool| pool.left)
    }

    /// An operator that went backward stays awaited for a while after it returns, so that the verdict cannot flap.
    pub fn is_unsettled(&self, operator: &str, thresholds: &Thresholds, now: Timestamp) -> bool {
        let regression = self.operators.get(operator).and_then(|operator| operator.regression(thresholds, now));
        regression.is_some_and(|regression| self.operator_progress().is_none_or(|progress| progress <= regression.at))
    }

    fn observe_control_plane(&mut self, reading: &Reading) {
        let (operators, now) = (&reading.operators, reading.now);
        let mut insight = if self.operators.is_empty() { Insight::UnwatchedPast } else { Insight::None };
        for operator in &operators.all {
            if operator.counted && !self.operators.contains_key(operator.name) {
                self.operators.insert(operator.name.to_owned(), OperatorMemory::default());
            }
            if let Some(memory) = self.operators.get_mut(operator.name) {
                insight = insight.max(memory.observe(reading, operator, self.joined_at));
            }
        }
        if !reading.upgrade.is(Phase::ControlPlane) {
            return;
        }
        let revealed = insight != Insight::None;
        if revealed {
            // Whatever was concluded from fewer operators no longer stands.
            self.clock = self.clock.filter(|_| insight != Insight::Misjudged).max(first_sight::control_plane(reading));
            self.high_water = progress::Progress::default();
            self.stalls.remove(&ClockName::ControlPlane);
        }

        if operators.machine_config.begun && self.machine_config_began.is_none() {
            self.machine_config_began = operators.machine_config.began_at.or(self.clock);
            if !revealed {
                self.clock = Some(now);
            }
        }
        let named_level = operators.named.iter().map(|name| operators.levels.level(name)).min();
        if reading.upgrade.is_invisible_in_versions() && named_level > self.named_level {
            self.named_level = named_level;
            if !revealed && !operators.machine_config.begun {
                self.clock = Some(now);
            }
        }
    }

    fn observe_pools(&mut self, reading: &Reading) {
        self.pools.retain(|name, _| reading.snapshot.pools.contains_key(name));
        let machine_config = reading.operators.machine_config;
        for rollout in reading.pools.iter().filter(|_| machine_config.has_begun()) {
            if let Some(memory) = self.pools.get_mut(rollout.name) {
                memory.observe(reading, rollout);
            } else if rollout.rolling || rollout.updated == rollout.total || reading.upgrade.is(Phase::ControlPlane) {
                let mut memory = PoolMemory::new(reading, rollout);
                memory.observe(reading, rollout);
                self.pools.insert(rollout.name.to_owned(), memory);
            }
        }
    }

    fn observe_percentage(&mut self, reading: &Reading) {
        let Some(progress) = progress::measure(reading, self) else { return };
        if reading.upgrade.is(Phase::Idle) && self.samples.is_empty() {
            return;
        }
        if !reading.upgrade.is(Phase::Idle) {
            self.high_water = progress;
        }
        let reported = progressing::reported_progress(reading.upgrade.message());
        if self.samples.last().is_none_or(|last| (last.progress, last.reported) != (progress.overall, reported)) {
            if self.samples.len() >= MOST_SAMPLES {
                self.samples = self.samples.iter().step_by(2).copied().collect();
            }
            self.samples.push(Sample { at: reading.now, progress: progress.overall, reported });
        }
    }
}
