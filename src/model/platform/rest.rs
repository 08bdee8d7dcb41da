//! Whether an input that may leave things out could show a cluster at rest.

use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::operator::Operator;
use crate::model::view::pool::{MASTER, PoolView};
use crate::model::view::{ClusterView, Rest};

pub fn read(view: &ClusterView) -> Rest {
    let may_have_pools = view.operators.get(MACHINE_CONFIG).is_some() || !view.coverage.all_operators;
    let lacks_hosted_nodes = view.nodes.len() == 0 && !view.coverage.live;
    if kubelets_trail(view) {
        Rest::NodesTrail
    } else if leaves_doubt(view) {
        Rest::InDoubt
    } else if view.pools.is_empty() && (may_have_pools || lacks_hosted_nodes) {
        Rest::LeftOut
    } else {
        Rest::Shown
    }
}

/// Without pools or times, only kubelets show that workers have yet to take the release.
fn kubelets_trail(view: &ClusterView) -> bool {
    !view.coverage.times
        && !view.has_pools_of_upgrade()
        && view.nodes.groups().any(|group| view.nodes.trails_masters(&group.kubelet))
}

/// Without times or a history, any sign of work may be of an upgrade.
fn leaves_doubt(view: &ClusterView) -> bool {
    if view.coverage.times && !view.upgrade.is_inferred {
        return false;
    }
    let operators_show_rest = view.coverage.all_operators && view.operators.all.iter().all(Operator::is_settled);
    // Only kubelets that match the masters' can show that a rollout is of a mere configuration change.
    let has_kubelets = |name: &str| view.nodes.census(name).kubelets().any(|kubelet| !kubelet.is_empty());
    let may_owe_update = |pool: &PoolView| {
        pool.is_degraded() || (pool.unfinished && !(has_kubelets(&pool.name) && has_kubelets(MASTER)))
    };
    (view.upgrade.is_inferred && !operators_show_rest)
        || view.pools.values().any(may_owe_update)
        || view.nodes.iter().any(|node| node.is_degraded())
}
