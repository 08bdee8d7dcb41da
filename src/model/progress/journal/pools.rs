//! Which pools have yet to take the upgrade.
//!
//! Nodes owe the upgrade, not pools: a node on a configuration of the old release takes its debt to whichever pool it
//! moves to, such as a canary pool that is made after the control plane has finished.

use super::pool::{MachineConfigRecord, PoolRecord};
use super::reached::Reached;
use super::when::{Dating, When};
use crate::model::platform::Facts;
use crate::model::platform::census::Group;
use crate::model::platform::node_pools::Standing;
use crate::model::platform::pool::PoolFacts;
use crate::resource::{Kind, non_empty};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pools {
    /// The masters have one even while their pool is out of sight.
    records: BTreeMap<String, PoolRecord>,
    /// The rendered configurations that are known to be of an earlier release.
    old_configurations: BTreeSet<String>,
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

    pub(super) fn forget_deleted(&mut self, facts: &Facts) {
        self.records.retain(|name, _| facts.pool(name).is_some());
    }

    pub(super) fn observe_target(&mut self, pool: &PoolFacts, facts: &Facts, turn: Option<When>, dating: Dating) {
        let record = self.records.entry(pool.name().to_owned()).or_default();
        record.observe_target(pool, facts, turn, dating);

        let (object, old) = (&pool.object, &mut self.old_configurations);
        if !record.rendered {
            let groups = facts.nodes.census(pool.name()).groups.keys();
            old.extend(
                groups.filter_map(|group| non_empty(&group.configuration)).chain(object.target()).map(str::to_owned),
            );
            return;
        }
        if object.is_rolling_out() && record.takes_part(pool, facts) {
            old.extend(non_empty(&object.status.configuration.name).map(str::to_owned));
        }
        // A rollback renders the old name again, and so does a release that changes nothing on the nodes.
        if let Some(target) = object.target() {
            old.remove(target);
        }
    }

    pub(super) fn observe_part(
        &mut self,
        pool: &PoolFacts,
        facts: &Facts,
        machine_config: MachineConfigRecord,
        reached: &mut Reached,
        dating: Dating,
    ) {
        let Some(record) = self.get(pool.name()) else { return };
        let in_upgrade = match pool.node_pool {
            // Its last node has the new kubelet before it is done.
            Some(Standing::Current) => record.pending && pool.unfinished,
            Some(standing) => standing == Standing::Moves,
            None => record.takes_part(pool, facts) || self.has_debtors(record, pool, facts),
        };
        self.record(pool.name()).observe_part(pool, in_upgrade, machine_config, reached, dating);
    }

    fn has_debtors(&self, record: &PoolRecord, pool: &PoolFacts, facts: &Facts) -> bool {
        if !pool.unfinished || facts.upgrade.is_installing() {
            return false;
        }
        if facts.visibility.unseen(Kind::Node).is_some() {
            // The nodes that owed when last seen may have moved here since.
            return record.pending || facts.nodes.groups().any(|group| self.is_old(&group.configuration));
        }
        let owes = |group: &Group| {
            let is_joining = pool.by_nodes && group.configuration.is_empty();
            if is_joining || Some(group.configuration.as_str()) == pool.object.target() {
                return false;
            }
            // A watcher that came late knows few configurations by name, but the kubelet comes with the release.
            self.is_old(&group.configuration) || (!record.left && facts.nodes.trails_masters(&group.kubelet))
        };
        facts.nodes.census(pool.name()).groups.keys().any(owes)
    }
}
