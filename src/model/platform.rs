//! What one snapshot shows: the upgrade, its operators, pools and nodes, and the milestones that they have reached.
//!
//! Facts have no memory, no thresholds and no clock. They are kept between batches only to save work: [`Facts::update`]
//! reads again what a batch touched, and gives what reading everything would.

pub mod census;
pub mod cluster;
pub mod control_plane;
pub mod homes;
pub mod levels;
pub mod machine_config;
pub mod membership;
pub mod milestones;
pub mod node;
pub mod node_pools;
pub mod operators;
pub mod pool;
pub mod reboots;
pub mod request;
pub mod source;
pub mod upgrade;
pub mod visibility;

use crate::resource::pool::MASTER;
use crate::resource::{Kind, Need, Node, Pool};
use crate::snapshot::{Coverage, Snapshot, Touched};
use homes::Home;
use machine_config::MachineConfig;
use membership::Membership;
use node_pools::NodePools;
use operators::Operators;
use pool::PoolFacts;
use request::Request;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use upgrade::Upgrade;
use visibility::Visibility;

/// Objects that are out of sight stay here as last seen. `visibility` says which those are.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    pub coverage: Coverage,
    pub visibility: Visibility,
    pub upgrade: Upgrade,
    /// A release that was asked for, and of which nothing has been applied.
    pub request: Option<Request>,
    pub operators: Operators,
    pub machine_config: MachineConfig,
    pub pools: BTreeMap<String, Arc<Pool>>,
    node_pools: NodePools,
    pub nodes: Membership,
    /// Of the MachineConfigPools, or of a hosted cluster's node pools, by name.
    pub counts: BTreeMap<String, PoolFacts>,
}

/// What an update read again.
#[derive(Debug, Default)]
pub struct Changed {
    pub control_plane: bool,
    pub has_new_objects: bool,
    /// Any node may be in another pool now.
    pub membership: bool,
    /// All of them, if either of the above has changed.
    pub pools: BTreeSet<String>,
    pub nodes: Vec<String>,
}

impl Facts {
    pub fn update(&mut self, snapshot: &Snapshot, touched: BTreeSet<Touched>) -> Changed {
        let mut changed = Changed::default();
        let objects_before = self.object_count();
        for subject in touched {
            match subject {
                Touched::Object(Kind::Pool, name) => self.update_pool(snapshot, name, &mut changed),
                Touched::Object(Kind::Node, name) => changed.nodes.push(name),
                Touched::Object(kind, _) => changed.control_plane |= kind.is_essential(),
                Touched::Sight(scope) => changed.control_plane |= scope.kind.need() != Need::Optional,
                Touched::Observer => {}
                Touched::Everything => {
                    let pools = snapshot.objects::<Pool>();
                    self.pools = pools.iter().map(|pool| (pool.metadata.name.clone(), Arc::clone(pool))).collect();
                    (changed.control_plane, changed.membership) = (true, true);
                }
            }
        }

        self.coverage = snapshot.coverage();
        self.visibility = Visibility::of(snapshot);
        if changed.control_plane {
            (self.upgrade, self.request) = request::read(snapshot);
            self.operators = Operators::read(snapshot, &self.upgrade);
            self.machine_config = MachineConfig::read(&self.upgrade, &self.operators, self.pools.get(MASTER));
        }
        if changed.control_plane || changed.membership || !changed.nodes.is_empty() {
            self.update_nodes(snapshot, &mut changed);
        }
        if changed.control_plane || changed.membership {
            changed
                .pools
                .extend(self.pools.keys().chain(self.node_pools.pools.keys()).chain(self.counts.keys()).cloned());
        }
        changed.pools.iter().for_each(|name| self.count(name));
        changed.has_new_objects = self.object_count() > objects_before;
        changed
    }

    fn update_nodes(&mut self, snapshot: &Snapshot, changed: &mut Changed) {
        let nodes = snapshot.objects::<Node>();
        // One node of a node pool can change what all the others stand for.
        if let Some((node_pools, nodes)) = NodePools::read(snapshot, &self.upgrade) {
            self.nodes = Membership::of(nodes.iter(), &node_pools.pools);
            (self.node_pools, changed.membership) = (node_pools, true);
        } else if changed.membership || !self.node_pools.pools.is_empty() {
            self.nodes = Membership::of(nodes.iter(), &self.pools);
            (self.node_pools, changed.membership) = (NodePools::default(), true);
        } else {
            for name in &changed.nodes {
                changed.pools.extend(self.nodes.replace(name, nodes.get(name), &self.pools));
            }
        }
    }

    fn object_count(&self) -> usize {
        self.operators.all.len() + self.pools.len() + self.nodes.len()
    }

    fn update_pool(&mut self, snapshot: &Snapshot, name: String, changed: &mut Changed) {
        let new = snapshot.objects::<Pool>().get(&name);
        let old = match new {
            Some(pool) => self.pools.insert(name.clone(), Arc::clone(pool)),
            None => self.pools.remove(&name),
        };
        changed.membership |=
            old.as_ref().map(|pool| &pool.spec.node_selector) != new.map(|pool| &pool.spec.node_selector);
        changed.control_plane |= name == MASTER;
        changed.pools.insert(name);
    }

    fn count(&mut self, name: &str) {
        let Some(pool) = self.pools.get(name).or(self.node_pools.pools.get(name)) else {
            self.counts.remove(name);
            return;
        };
        let census = self.nodes.census(name);
        // A dump may hold only some of the nodes.
        let has_every_node = self.coverage.continues || census.total >= pool.status.machine_count;
        let by_nodes =
            has_every_node && census.has_daemons() && pool.target().is_some() && !self.visibility.only_nodes_are_stale;
        let counts = if by_nodes { PoolFacts::from_nodes(pool, census) } else { PoolFacts::from_status(pool) };
        self.counts
            .insert(name.to_owned(), PoolFacts { node_pool: self.node_pools.standings.get(name).copied(), ..counts });
    }

    pub fn pool(&self, name: &str) -> Option<&PoolFacts> {
        self.counts.get(name)
    }

    /// A node pool is none: an upgrade of the cluster does not roll it.
    pub fn machine_config_pools(&self) -> impl Iterator<Item = &PoolFacts> + Clone {
        self.counts.values().filter(|pool| pool.node_pool.is_none())
    }

    /// Where an operator runs in the target release.
    pub fn home(&self, operator: &str) -> Option<&'static Home> {
        Home::of(operator, self.operators.levels)
    }

    /// Its control plane, with the cluster-version operator, runs in another cluster, and it has no pool API.
    pub fn is_hosted(&self) -> bool {
        let has_every_operator = self.coverage.all_operators && !self.operators.all.is_empty();
        has_every_operator && self.pools.is_empty() && self.operators.get(levels::MACHINE_CONFIG).is_none()
    }

    /// Whether the input can say when the upgrade last moved. A paste cannot, nor files that lack an essential kind.
    pub fn can_date_progress(&self) -> bool {
        let has_essentials = self.upgrade.has_cluster_version() && !self.operators.all.is_empty();
        self.coverage.times && (self.coverage.continues || has_essentials)
    }
}
