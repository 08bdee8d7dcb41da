//! One plain view of a cluster: its upgrade, operators, pools and nodes, as they are now.
//!
//! The view has no memory, no thresholds and no clock. It holds no Kubernetes type, so the rules that read it are the
//! same for every kind of cluster and input. `platform` fills it in.

pub mod census;
pub mod condition;
pub mod levels;
pub mod milestone;
pub mod node;
pub mod operator;
pub mod pods;
pub mod pool;
pub mod upgrade;
pub mod visibility;

use census::Nodes;
use jiff::Timestamp;
use milestone::Milestone;
use operator::{MachineConfig, Operators};
use pods::PodsToEvict;
use pool::PoolView;
use std::collections::{BTreeMap, BTreeSet};
use upgrade::{Request, Upgrade};
use visibility::{Coverage, Visibility, Watched};

/// What is out of sight stays here as it was last seen. `visibility` says which parts those are.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterView {
    pub coverage: Coverage,
    pub visibility: Visibility,
    pub upgrade: Upgrade,
    /// A release that was asked for, and of which nothing has been applied.
    pub request: Option<Request>,
    pub operators: Operators,
    pub machine_config: MachineConfig,
    /// The furthest step that each operator shows, and the latest run level whose turn has come.
    pub milestones: Vec<Milestone>,
    pub pools: BTreeMap<String, PoolView>,
    pub nodes: Nodes,
    pub pods_to_evict: PodsToEvict,
    pub rest: Rest,
    /// The control plane runs in another cluster. That changes what is said, and never how time is kept.
    pub is_hosted: bool,
}

/// Whether the input could show that every node has finished, once the control plane has and no pool is rolling.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Rest {
    #[default]
    Shown,
    /// The input has no pools, but the kubelets show that some nodes lack the release.
    NodesTrail,
    InDoubt,
    /// The input is about the control plane only.
    LeftOut,
}

/// The parts of the view that one update has read again.
#[derive(Debug, Default)]
pub struct Changed {
    pub control_plane: bool,

    /// Any node may have changed, or be in another pool now.
    pub every_node: bool,
    /// The pools that changed. If either flag above is set, this is every pool.
    pub pools: BTreeSet<String>,
    pub nodes: Vec<String>,
}

impl ClusterView {
    pub fn pool(&self, name: &str) -> Option<&PoolView> {
        self.pools.get(name)
    }

    /// The pools that an upgrade of the control plane rolls.
    pub fn pools_of_upgrade(&self) -> impl Iterator<Item = &PoolView> + Clone {
        self.pools.values().filter(|pool| pool.own_schedule.is_none())
    }

    pub fn has_pools_of_upgrade(&self) -> bool {
        self.pools_of_upgrade().next().is_some()
    }

    /// The kind of object that pools are read from: Nodes in a hosted cluster, and MachineConfigPools in any other.
    pub fn pools_are_shown_by(&self) -> Watched {
        if self.is_hosted { Watched::Nodes } else { Watched::Pools }
    }

    /// The nodes that were seen, or those that the pools count if they are more.
    pub fn size(&self) -> usize {
        self.nodes.len().max(self.pools.values().map(|pool| pool.declared_total as usize).sum())
    }

    /// When `pool` last began a rollout or ended one. If the pool does not say, the first step of its nodes does.
    pub fn rollout_changed(&self, pool: &PoolView) -> Option<Timestamp> {
        if pool.own_schedule.is_none() || !pool.unfinished {
            return pool.updated_changed;
        }
        let members = self.nodes.iter().filter(|node| node.pool == pool.name);
        let steps = members.filter_map(|node| match &node.flight {
            Some(_) => node.cordoned_at,
            None if pool.is_target(&node.configuration) => node.ready_changed,
            None => None,
        });
        steps.min()
    }

    /// Whether the input can say when the upgrade last moved. It needs times, the ClusterVersion and the operators.
    pub fn can_date_progress(&self) -> bool {
        let has_essentials = self.upgrade.has_history() && !self.operators.all.is_empty();
        self.coverage.times && (self.coverage.continues || has_essentials)
    }
}
