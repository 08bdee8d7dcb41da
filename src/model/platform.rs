//! Turns a snapshot into the view. Everything that knows OpenShift's objects, annotations and messages is here.
//!
//! [`Platform::update`] reads again only what a batch touched, and gives what reading everything would.

pub mod condition;
pub mod download;
pub mod homes;
mod machine_config;
pub mod machine_config_pools;
mod milestones;
mod node;
mod node_pools;
pub mod offers;
mod operators;
mod pods;
mod request;
mod rest;
mod topology;
pub mod upgrade;
pub mod visibility;

use super::view::pool::MASTER;
use super::view::{Changed, ClusterView};
use crate::resource::{Kind, Need};
use crate::snapshot::{Snapshot, Touched};
use machine_config_pools::MachineConfigPools;
use node_pools::NodePools;
use std::collections::BTreeSet;
use topology::Topology;

#[derive(Clone, Debug, Default)]
pub struct Platform {
    pub view: ClusterView,
    /// `None` until the first update.
    topology: Option<Topology>,
    pools: Pools,
}

/// The two ways in which a cluster groups its nodes. Each keeps the view's pools and nodes up to date.
#[derive(Clone, Debug)]
enum Pools {
    MachineConfig(MachineConfigPools),
    Hosted(NodePools),
}

impl Platform {
    pub fn update(&mut self, snapshot: &Snapshot, touched: BTreeSet<Touched>) -> Changed {
        let mut changed = Changed::default();
        let pods_changed = touched.iter().any(is_about_pods);
        for subject in touched {
            match subject {
                Touched::Object(Kind::Pool, name) => _ = changed.pools.insert(name),
                Touched::Object(Kind::Node, name) => changed.nodes.push(name),
                Touched::Object(kind, _) => changed.control_plane |= kind.is_essential(),
                Touched::Sight(scope) => changed.control_plane |= scope.kind.need() != Need::Optional,
                Touched::Observer => {}
                Touched::Everything => self.topology = None,
            }
        }
        changed.control_plane |= changed.pools.contains(MASTER) || (pods_changed && self.view.request.is_some());

        let view = &mut self.view;
        view.coverage = visibility::coverage(snapshot);
        let topology = Topology::of(snapshot, view.coverage);
        view.is_hosted = topology == Topology::Hosted;
        view.visibility = visibility::read(snapshot, view.coverage, topology);
        if self.topology != Some(topology) {
            (self.topology, self.pools) = (Some(topology), Pools::of(topology));
            (changed.control_plane, changed.every_node) = (true, true);
        }
        if changed.control_plane {
            read_control_plane(view, snapshot);
            changed.pools.extend(view.pools.keys().cloned());
        }
        match &mut self.pools {
            Pools::MachineConfig(pools) => pools.update(view, snapshot, &mut changed),
            Pools::Hosted(pools) => pools.update(view, snapshot, &mut changed),
        }
        view.rest = rest::read(view);
        if pods_changed {
            let before = std::mem::replace(&mut view.pods_to_evict, pods::to_evict(snapshot));
            let recounted =
                view.nodes.picked().filter(|node| before.on(&node.name) != view.pods_to_evict.on(&node.name));
            changed.nodes.extend(recounted.map(|node| node.name.clone()));
        }
        changed
    }
}

impl Default for Pools {
    fn default() -> Self {
        Self::of(Topology::Standalone)
    }
}

impl Pools {
    fn of(topology: Topology) -> Self {
        match topology {
            Topology::Standalone => Self::MachineConfig(MachineConfigPools::default()),
            Topology::Hosted | Topology::Unknown => Self::Hosted(NodePools::default()),
        }
    }
}

fn is_about_pods(touched: &Touched) -> bool {
    match touched {
        Touched::Object(kind, _) => *kind == Kind::Pod,
        Touched::Sight(scope) => scope.kind == Kind::Pod,
        Touched::Everything => true,
        Touched::Observer => false,
    }
}

/// Each step reads what the steps before it have put in the view.
fn read_control_plane(view: &mut ClusterView, snapshot: &Snapshot) {
    (view.upgrade, view.request) = request::read(snapshot, view.coverage);
    if let Some(request) = &mut view.request {
        request.download_error = download::error(request.release.as_deref(), snapshot);
    }
    view.operators = operators::read(snapshot, view);
    view.machine_config = machine_config::read(snapshot, view);
    view.upgrade.accepted = upgrade::accepted(snapshot, view);
    view.upgrade.manifest_failure = upgrade::manifest_failure(view);
    view.operators.turn_has_begun = milestones::turn_has_begun(view);
    view.milestones = milestones::read(view);
}
