//! Which pools have yet to take the upgrade.
//!
//! This is tracked by node. If a node that is still on the old release moves to another pool, such as a canary pool
//! that is made after the control plane has finished, that pool now has the upgrade to take.

use super::dating::Dating;
use super::faults::Fault;
use super::machine_config::MachineConfigRecord;
use super::pool::PoolRecord;
use super::pool_clock::MOST_ROUNDS;
use super::reached::Reached;
use super::when::When;
use crate::model::view::ClusterView;
use crate::model::view::census::Group;
use crate::model::view::node::NodeView;
use crate::model::view::pool::{Lag, PoolView};
use crate::model::view::visibility::Watched;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default)]
pub struct Pools {
    /// The master pool has a record even while its object cannot be read.
    pub records: BTreeMap<String, PoolRecord>,
    /// The rendered configurations that are known to be of an earlier release.
    pub old_configurations: BTreeSet<String>,
    /// Those that are known to be of this one.
    pub new_configurations: BTreeSet<String>,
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

    /// Whether `node` has the release. A later configuration change does not take that away.
    pub fn has_release(&self, node: &NodeView, view: &ClusterView) -> bool {
        view.pool(&node.pool).is_some_and(|pool| self.group_has_release(&Group::of(node), pool, view))
    }

    /// How many nodes of `pool` have the release.
    pub fn updated_in(&self, pool: &PoolView, view: &ClusterView) -> u32 {
        match self.get(&pool.name).filter(|record| record.is_rendered()) {
            None => 0,
            Some(_) if pool.by_nodes => {
                view.nodes.census(&pool.name).count(|group| self.group_has_release(group, pool, view))
            }
            Some(record) => pool.on_target.max(record.updated).min(pool.total),
        }
    }

    fn group_has_release(&self, group: &Group, pool: &PoolView, view: &ClusterView) -> bool {
        let Some(record) = self.get(&pool.name).filter(|record| record.is_rendered()) else { return false };
        if pool.own_schedule.is_some() {
            // A node has the new kubelet before it is done, and keeps it through any later change.
            return pool.is_target(&group.configuration) && (group.done || !record.is_pending());
        }
        if pool.is_target(&group.configuration) {
            return group.done;
        }
        // To a watcher that came late, only a kubelet of a new minor version shows the release.
        let has_new_kubelet = group.done && view.upgrade.brings_kubelet(&group.kubelet);
        let is_known =
            self.new_configurations.contains(&group.configuration) || (record.has_left() && !record.is_pending());
        !group.configuration.is_empty() && (has_new_kubelet || (is_known && !view.nodes.trails_masters(&group.kubelet)))
    }

    pub(super) fn record(&mut self, name: &str) -> &mut PoolRecord {
        self.records.entry(name.to_owned()).or_default()
    }

    /// These nodes are seen before the render, so their configurations are of the old release.
    pub(super) fn note_old<'a>(&mut self, groups: impl Iterator<Item = &'a Group>) {
        self.old_configurations.extend(groups.map(|group| group.configuration.clone()).filter(|name| !name.is_empty()));
    }

    pub(super) fn forget_deleted(&mut self, view: &ClusterView) {
        self.records.retain(|name, _| view.pool(name).is_some());
    }

    pub(super) fn observe_target(&mut self, pool: &PoolView, view: &ClusterView, turn: Option<When>, dating: Dating) {
        let record = self.records.entry(pool.name().to_owned()).or_default();
        record.observe_target(pool, view, turn, dating);

        if !record.is_rendered() {
            self.note_old(view.nodes.census(&pool.name).groups.keys());
            self.old_configurations.extend(pool.target.clone());
            return;
        }
        let old = &mut self.old_configurations;
        if pool.is_rolling_out() && record.takes_part(pool, view) {
            old.extend(pool.origin.clone().filter(|origin| !self.new_configurations.contains(origin)));
        }
        // A rollback renders the old name again, and so does a release that changes nothing on the nodes.
        if let Some(target) = &pool.target {
            old.remove(target);
            // A target that no node has to move to may only seem rendered. The limit on rounds keeps the state small.
            if pool.unfinished
                && !record.has_left()
                && record.clock.rounds <= MOST_ROUNDS
                && pool.own_schedule.is_none()
            {
                self.new_configurations.insert(target.clone());
            }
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
            Some(Lag::Current) => record.is_pending() && pool.unfinished,
            Some(lag) => lag == Lag::Moves,
            None => record.takes_part(pool, view) || self.has_debtors(record, pool, view),
        };
        let updated = self.updated_in(pool, view);
        let in_flight =
            view.nodes.census(&pool.name).groups.iter().filter(|(group, _)| pool.by_nodes && group.tenths_of_trip > 0);
        let owing = in_flight.filter(|(group, _)| !self.group_has_release(group, pool, view));
        let tenths = owing.map(|(group, size)| group.tenths_of_trip * size).sum();

        let record = self.record(pool.name());
        record.tenths_in_flight = if record.updated == updated { record.tenths_in_flight.max(tenths) } else { tenths };
        record.updated = updated;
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
            // Nodes that lacked the release when they were last seen may have moved into this pool since.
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
