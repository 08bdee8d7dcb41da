//! What is wrong with a pool itself.

use super::commands;
use super::finding::{Finding, FindingKind};
use super::trouble::Trouble;
use super::wording::explanation;
use crate::model::view::ClusterView;
use crate::model::view::pool::PoolView;
use crate::prose;
use crate::resource::condition::Type;
use crate::version::Minor;

/// For a pool whose degraded nodes, if it has any, cannot be read.
pub fn degraded(pool: &PoolView) -> Option<Finding> {
    let (name, fault) = (pool.name(), pool.fault.as_ref());
    let (kind, state) = if pool.degraded > 0 {
        (FindingKind::NodeDegraded, format!("has {}", prose::count(pool.degraded as usize, "degraded node")))
    } else if pool.blames_nodes {
        (FindingKind::NodeDegraded, "has a degraded node".into())
    } else if fault.is_some() {
        (FindingKind::PoolDegraded, "is Degraded".into())
    } else {
        return None;
    };
    let message = format!("Pool {name} {state}{}.", fault.map(explanation).unwrap_or_default());
    if fault.is_some_and(|fault| fault.name == Type::ImageBuildDegraded.as_str()) {
        return Some(Finding::new(kind, Trouble::ImageBuild, name, message, commands::IMAGE_BUILDS));
    }
    Some(Finding::new(kind, Trouble::Degraded, name, message, commands::describe_pool(name)))
}

/// `remaining` of its nodes have yet to take the upgrade.
pub fn paused(pool: &PoolView, remaining: u32) -> Finding {
    let name = pool.name();
    let nodes = if pool.total == 0 { "nodes".into() } else { prose::count(remaining as usize, "node") };
    let message = format!("Pool {name} is paused with {nodes} yet to update.");
    Finding::new(FindingKind::PoolPaused, Trouble::Paused, name, message, commands::describe_pool(name))
}

/// The minor release to go on to, if the cluster is between two EUS releases and the pool's nodes may stay behind.
pub fn next_hop(view: &ClusterView, pool: &PoolView) -> Option<Minor> {
    let current = Minor::of(view.upgrade.target.as_deref()?)?;
    let release = pool.release(view.nodes.census(pool.name()), &view.upgrade).or(view.upgrade.from.clone())?;
    let of_nodes = Minor::of(&release)?;
    let is_between = view.upgrade.is_applied() && of_nodes < current && !current.is_eus();
    (is_between && current.next().accepts_kubelets(of_nodes.kubernetes()?)).then(|| current.next())
}

/// A layered pool picks no node until its image is built.
pub fn awaits_image(pool: &PoolView, kind: FindingKind) -> Option<Finding> {
    let message =
        format!("Pool {} has no image for its nodes yet{}.", pool.name(), explanation(pool.image_build.as_ref()?));
    Some(Finding::new(kind, Trouble::ImageBuild, pool.name(), message, commands::IMAGE_BUILDS))
}
