//! Which pools have yet to take the upgrade.
//!
//! Nodes owe the upgrade, not pools: a node on a configuration of the old release takes its debt to whichever pool it
//! moves to, such as a canary pool that is made after the control plane has finished.

use super::dating::Dating;
use super::pool::{PoolRecord, Rollout};
use crate::model::facts::Facts;
use crate::model::facts::census::Group;
use crate::resource::{Kind, non_empty};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default)]
pub struct Pools {
    records: BTreeMap<String, PoolRecord>,
    /// The rendered configurations that are known to be of an earlier release.
    old_configurations: BTreeSet<String>,
}

impl Pools {
    pub fn get(&self, name: &str) -> Option<&PoolRecord> {
        self.records.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &PoolRecord> + Clone {
        self.records.values()
    }

    pub fn is_old(&self, configuration: &str) -> bool {
        self.old_configurations.contains(configuration)
    }

    pub(super) fn observe(&mut self, names: &BTreeSet<String>, facts: &Facts, rollout: Rollout, dating: Dating) {
        // One pool's configuration can put the nodes of another in debt, so all are read before any is settled.
        let mut datings = Vec::new();
        for name in names {
            let Some(pool) = facts.pool(name) else {
                self.records.remove(name);
                continue;
            };
            let dating = if self.records.contains_key(name) { dating } else { dating.at_first_sight() };
            let record = self.records.entry(name.clone()).or_insert_with(|| PoolRecord::new(pool.clone()));
            record.observe(pool, facts, rollout, dating);
            note_configurations(&mut self.old_configurations, record, facts);
            datings.push((name, dating));
        }
        for (name, dating) in datings {
            let record = &self.records[name];
            let in_upgrade = record.takes_part(facts) || self.has_debtors(record, facts);
            self.records.entry(name.clone()).and_modify(|record| record.settle(in_upgrade, rollout, dating));
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.records.keys()
    }

    fn has_debtors(&self, pool: &PoolRecord, facts: &Facts) -> bool {
        if !pool.facts.unfinished || facts.upgrade.is_installing() {
            return false;
        }
        if facts.visibility.unseen(Kind::Node).is_some() && facts.nodes.iter().next().is_some() {
            // The nodes that owed when last seen may have moved here since.
            return facts.nodes.groups().any(|group| self.is_old(&group.configuration));
        }
        let owes = |group: &Group| {
            let is_joining = pool.facts.by_nodes && group.configuration.is_empty();
            if is_joining || Some(group.configuration.as_str()) == pool.facts.object.target() {
                return false;
            }
            // A watcher that came late knows few configurations by name, but the kubelet comes with the release.
            self.is_old(&group.configuration) || (!pool.left && facts.nodes.trails_masters(&group.kubelet))
        };
        facts.nodes.census(pool.name()).groups.keys().any(owes)
    }
}

fn note_configurations(old: &mut BTreeSet<String>, pool: &PoolRecord, facts: &Facts) {
    let object = &pool.facts.object;
    if !pool.rendered {
        let in_use = facts.nodes.census(pool.name()).groups.keys().filter_map(|group| non_empty(&group.configuration));
        old.extend(in_use.chain(object.target()).map(str::to_owned));
        return;
    }
    if object.is_rolling_out() && pool.takes_part(facts) {
        old.extend(non_empty(&object.status.configuration.name).map(str::to_owned));
    }
    // A rollback renders the old name again, and so does a release that changes nothing on the nodes.
    if let Some(target) = object.target() {
        old.remove(target);
    }
}
