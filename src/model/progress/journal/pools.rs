//! Which pools have yet to take the upgrade.
//!
//! Nodes owe the upgrade, not pools: a node on a configuration of the old release takes its debt to whichever pool it
//! moves to, such as a canary pool that is made after the control plane has finished.

use super::dating::Dating;
use super::faults::Fault;
use super::machine_config::MachineConfigRecord;
use super::pool::PoolRecord;
use super::reached::Reached;
use super::when::When;
use crate::model::view::ClusterView;
use crate::model::view::census::Group;
use crate::model::view::pool::{PoolView, Standing};
use crate::model::view::visibility::Watched;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default)]
pub struct Pools {
    /// The masters have one even while their pool is out of sight.
    pub records: BTreeMap<String, PoolRecord>,
    /// The rendered configurations that are known to be of an earlier release.
    pub old_configurations: BTreeSet<String>,
}

impl Pools {
    pub fn get(&self, name: &str) -> Option<&PoolRecord> {
        self.records.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &PoolRecord)> + Clone {
        self.records.iter().map(|(name, record)| (name.as_str(), record))
    }

    pub fn is_old(&self, configuration: &str) -> bool {
        self.old_configurations.contains(configuration)
    }

    pub(super) fn record(&mut self, name: &str) -> &mut PoolRecord {
        self.records.entry(name.to_owned()).or_default()
    }

    pub(super) fn forget_deleted(&mut self, view: &ClusterView) {
        self.records.retain(|name, _| view.pool(name).is_some());
    }

    pub(super) fn observe_target(&mut self, pool: &PoolView, view: &ClusterView, turn: Option<When>, dating: Dating) {
        let record = self.records.entry(pool.name().to_owned()).or_default();
        record.observe_target(pool, view, turn, dating);

        let old = &mut self.old_configurations;
        if !record.is_rendered() {
            let groups = view.nodes.census(&pool.name).groups.keys().map(|group| &group.configuration);
            old.extend(groups.filter(|name| !name.is_empty()).chain(&pool.target).cloned());
            return;
        }
        if pool.is_rolling_out() && record.takes_part(pool, view) {
            old.extend(pool.origin.clone());
        }
        // A rollback renders the old name again, and so does a release that changes nothing on the nodes.
        if let Some(target) = &pool.target {
            old.remove(target);
        }
    }

    pub(super) fn observe_part(
        &mut self,
        pool: &PoolView,
        view: &ClusterView,
        machine_config: MachineConfigRecord,
        reached: &mut Reached,
        dating: Dating,
    ) {
        let Some(record) = self.get(pool.name()) else { return };
        let in_upgrade = match pool.own_schedule {
            // Its last node has the new kubelet before it is done.
            Some(Standing::Current) => record.is_pending() && pool.unfinished,
            Some(standing) => standing == Standing::Moves,
            None => record.takes_part(pool, view) || self.has_debtors(record, pool, view),
        };
        let record = self.record(pool.name());
        let was_rolling = record.is_rolling();
        record.observe_stage(pool, in_upgrade, machine_config);
        record.observe_milestones(pool, was_rolling, view, machine_config, reached, dating);
        record.fault = Fault::after(record.fault, &pool.fault, dating);
    }

    fn has_debtors(&self, record: &PoolRecord, pool: &PoolView, view: &ClusterView) -> bool {
        if !pool.unfinished || view.upgrade.is_installing() {
            return false;
        }
        if view.visibility.unseen(Watched::Nodes).is_some() {
            // The nodes that owed when last seen may have moved here since.
            return record.is_pending() || view.nodes.groups().any(|group| self.is_old(&group.configuration));
        }
        let owes = |group: &Group| {
            let is_joining = pool.by_nodes && group.configuration.is_empty();
            if is_joining || pool.is_target(&group.configuration) {
                return false;
            }
            // A watcher that came late knows few configurations by name, but the kubelet comes with the release.
            self.is_old(&group.configuration) || (!record.has_left() && view.nodes.trails_masters(&group.kubelet))
        };
        view.nodes.census(pool.name()).groups.keys().any(owes)
    }
}
