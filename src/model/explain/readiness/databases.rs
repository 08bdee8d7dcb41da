//! A CloudNativePG primary. Its budget is always at zero, and it makes way only if it has a replica to switch to.

use crate::model::view::ClusterView;
use crate::resource::budget::Design;
use crate::resource::pod::DATABASE;
use crate::resource::{Budget, Pod};
use crate::snapshot::{Scope, Snapshot};
use std::sync::Arc;

/// The name of the database, if this is the budget of its primary.
fn database(budget: &Budget) -> Option<&str> {
    if budget.design() == Some(Design::Primary) {
        budget.spec.selector.as_ref()?.match_labels.get(DATABASE)
    } else {
        None
    }
}

pub fn scope(snapshot: &Snapshot) -> Option<Scope> {
    snapshot.objects::<Budget>().iter().any(|budget| database(budget).is_some()).then(|| Scope::pods_labelled(DATABASE))
}

/// `None` if `budget` is not a primary's, or if the primary's pod has not been seen.
pub fn has_replica(budget: &Budget, view: &ClusterView, snapshot: &Snapshot) -> Option<bool> {
    let name = database(budget)?;
    let pods = snapshot.objects::<Pod>().in_namespace(&budget.metadata.namespace);
    let instances: Vec<_> = pods.filter(|pod| pod.metadata.labels.get(DATABASE) == Some(name)).collect();
    let primary = instances.iter().find(|pod| budget.covers(pod))?;
    let can_take_over = |pod: &&Arc<Pod>| {
        let node = &pod.spec.node_name;
        let is_replica = pod.metadata.labels.iter().any(|(_, value)| value == "replica");
        let is_elsewhere = *node != primary.spec.node_name && view.nodes.get(node).is_none_or(|node| !node.is_cordoned);
        is_replica && pod.is_ready() && is_elsewhere
    };
    Some(instances.iter().any(can_take_over))
}

/// Whether some primary could not be judged.
pub fn lack_pods(view: &ClusterView, snapshot: &Snapshot) -> bool {
    let mut primaries = snapshot
        .objects::<Budget>()
        .iter()
        .filter(|budget| database(budget).is_some() && budget.status.current_healthy > 0);
    primaries.any(|budget| has_replica(budget, view, snapshot).is_none())
}
