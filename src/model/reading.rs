//! What one snapshot shows at one time: the upgrade, its operators and its pools.

use super::memory::Memory;
use super::operators::Operators;
use super::pools::{self, Rollout};
use super::report::Phase;
use super::thresholds::Thresholds;
use super::upgrade::Upgrade;
use crate::resource::Kind;
use crate::resource::condition::Condition;
use crate::resource::pool::MASTER;
use crate::snapshot::{Origin, Snapshot};
use jiff::{SignedDuration, Timestamp};

pub struct Reading<'a> {
    pub snapshot: &'a Snapshot,
    pub thresholds: &'a Thresholds,
    pub now: Timestamp,
    pub upgrade: Upgrade<'a>,
    pub operators: Operators<'a>,
    pub pools: Vec<Rollout<'a>>,
}

impl<'a> Reading<'a> {
    pub fn new(snapshot: &'a Snapshot, memory: &Memory, thresholds: &'a Thresholds, now: Timestamp) -> Self {
        let mut upgrade = Upgrade::read(snapshot);
        let operators = Operators::read(snapshot, &upgrade, memory, thresholds, now);
        let pools = pools::read(snapshot, &upgrade, &operators.machine_config, memory, now);
        if upgrade.is(Phase::Idle) && pools.iter().any(|pool| pool.pending) {
            upgrade.phase = Some(Phase::Workers);
        }
        Self { snapshot, thresholds, now, upgrade, operators, pools }
    }

    /// A time later than the report's is unknown.
    pub fn past(&self, time: Option<Timestamp>) -> Option<Timestamp> {
        time.filter(|time| *time <= self.now)
    }

    pub fn age(&self, time: Option<Timestamp>) -> Option<SignedDuration> {
        self.past(time).map(|time| self.now.duration_since(time))
    }

    pub fn outlasts_blip(&self, condition: &Condition) -> bool {
        self.age(condition.last_transition_time).is_some_and(|age| age >= self.thresholds.blip)
    }

    pub fn masters(&self) -> Option<&Rollout<'a>> {
        self.pools.iter().find(|pool| pool.name == MASTER)
    }

    pub fn has_current_pools(&self) -> bool {
        self.snapshot.is_current(Kind::Pool) && self.masters().is_some()
    }

    /// The input cannot date progress: a paste, or files without the ClusterVersion or the operators.
    pub fn is_sparse(&self) -> bool {
        let snapshot = self.snapshot;
        let incomplete = snapshot.cluster_version.is_none() || snapshot.operators.is_empty();
        snapshot.origin == Origin::Tables || (snapshot.origin == Origin::Files && incomplete)
    }

    /// The pools that the upgrade is waiting on.
    pub fn awaited_pools(&self) -> Vec<&Rollout<'a>> {
        let pools = self.pools.iter();
        if self.upgrade.is(Phase::Workers) {
            return pools.filter(|pool| pool.pending && !pool.is_held()).collect();
        }
        if !self.operators.waits_on_machine_config() || !self.operators.machine_config.has_begun() {
            return Vec::new();
        }
        let required: Vec<_> = pools.clone().filter(|pool| pool.pending && pool.pool.is_control_plane()).collect();
        // Once the masters are done, any degraded pool holds machine-config back.
        if required.is_empty() { pools.filter(|pool| pool.is_degraded()).collect() } else { required }
    }
}
