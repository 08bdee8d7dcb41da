//! Lists the pods of a few draining nodes, and the budgets of those pods' namespaces.

use super::connection::Connection;
use super::failure::Failure;
use crate::resource::{Budget, Kind, Object, Pod};
use crate::snapshot::Change;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Bounds the requests when a large pool is stuck everywhere at once.
const MOST_NODES: usize = 10;

/// The pods that a budget covers, and those budgets. Nothing else of a pod is kept, since it may be recorded.
pub async fn drain_evidence(mut connection: Connection, nodes: &[String]) -> Result<[Vec<Change>; 2], Failure> {
    connection.reopen().await;
    let mut pods = Vec::new();
    for node in nodes.iter().take(MOST_NODES) {
        let listing = connection.list(Kind::Pod, None, Some(format!("spec.nodeName={node}"))).await?;
        pods.extend(listing.changes.into_iter().filter_map(|change| match change {
            Change::Put(Object::Pod(pod)) if pod.needs_eviction() => Some(Arc::unwrap_or_clone(pod)),
            _ => None,
        }));
    }
    let mut budgets = Vec::new();
    for namespace in pods.iter().map(|pod| &pod.metadata.namespace).collect::<BTreeSet<_>>() {
        let listing = connection.list(Kind::Budget, Some(namespace), None).await?;
        budgets.extend(listing.changes.into_iter().filter_map(|change| match change {
            Change::Put(Object::Budget(budget)) if pods.iter().any(|pod| budget.covers(pod)) => {
                Some(Arc::unwrap_or_clone(budget))
            }
            _ => None,
        }));
    }
    let pods = pods.into_iter().filter_map(|pod| with_selected_labels(pod, &budgets));
    let pods = pods.map(|pod| Change::Put(pod.into())).collect();
    Ok([pods, budgets.into_iter().map(|budget| Change::Put(budget.into())).collect()])
}

fn with_selected_labels(mut pod: Pod, budgets: &[Budget]) -> Option<Pod> {
    let nearby = budgets.iter().filter(|budget| budget.metadata.namespace == pod.metadata.namespace);
    let selected: BTreeSet<&str> =
        nearby.flat_map(|budget| &budget.spec.selector).flat_map(|selector| selector.keys()).collect();
    pod.metadata.labels = pod.metadata.labels.iter().filter(|(key, _)| selected.contains(key)).collect();
    budgets.iter().any(|budget| budget.covers(&pod)).then_some(pod)
}
