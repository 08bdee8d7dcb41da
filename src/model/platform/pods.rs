//! Counts the pods that each drain must still evict.

use crate::model::view::pods::PodsToEvict;
use crate::resource::{Kind, Pod};
use crate::snapshot::{Scope, Selector, Sight, Snapshot};
use std::collections::BTreeMap;

/// Only a listing that is current counts. Pods also vanish from the snapshot when nobody asks for them any more.
pub(super) fn to_evict(snapshot: &Snapshot) -> PodsToEvict {
    let is_current = |scope: &Scope| matches!(snapshot.sight(scope), Some(Sight::Current { .. }));
    let is_complete = is_current(&Scope::all(Kind::Pod));
    let mut by_node = BTreeMap::new();
    for scope in snapshot.scopes().filter(|scope| is_current(scope)) {
        if let Some(Selector::Node(node)) = &scope.selector {
            by_node.insert(node.clone(), 0);
        }
    }
    for pod in snapshot.objects::<Pod>().iter().filter(|pod| pod.needs_eviction()) {
        match by_node.get_mut(&pod.spec.node_name) {
            Some(count) => *count += 1,
            None if is_complete => _ = by_node.insert(pod.spec.node_name.clone(), 1),
            None => {}
        }
    }
    PodsToEvict { by_node, is_complete }
}
