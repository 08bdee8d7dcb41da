//! Which disruption budget refuses a drain. From 4.11 on, neither the node nor its pool says.

use super::memory::Memory;
use super::pools::Rollout;
use super::reading::Reading;
use super::report::Step;
use crate::resource::{Budget, Node, Pod};
use crate::snapshot::Snapshot;

/// Short drains are left alone: a budget at zero is normal while a replacement pod starts.
pub fn long_drains<'r, 'a>(
    reading: &'r Reading<'a>,
    memory: &'r Memory,
) -> impl Iterator<Item = (&'r Rollout<'a>, &'a Node)> {
    let in_flight = reading.pools.iter().flat_map(|pool| pool.in_flight().map(move |node| (pool, node)));
    in_flight.filter(|(pool, node)| {
        let Some((Step::Draining, since)) = memory.pools.get(pool.name).and_then(|pool| pool.step(node)) else {
            return false;
        };
        // An undated drain is at least as old as its pool's last progress.
        let age = reading.age(since.or(memory.pool_progress(pool.name)));
        node.is_degraded() || age.is_some_and(|age| age >= reading.thresholds.drain)
    })
}

pub struct Refusal<'a> {
    pub budget: &'a Budget,
    pub pod: &'a Pod,
    /// A pod under two budgets cannot be evicted, whatever they allow.
    pub overlapping: bool,
}

pub fn refusals<'a>(snapshot: &'a Snapshot, node: &Node) -> Vec<Refusal<'a>> {
    let pods = snapshot.pods.values().filter(|pod| pod.spec.node_name == node.metadata.name && pod.needs_eviction());
    pods.flat_map(|pod| {
        let budgets: Vec<_> = snapshot.budgets.values().filter(|budget| budget.covers(pod)).collect();
        let overlapping = budgets.len() > 1;
        let refusing = budgets.into_iter().filter(move |budget| overlapping || budget.refuses(pod));
        refusing.map(move |budget| Refusal { budget, pod, overlapping })
    })
    .collect()
}
