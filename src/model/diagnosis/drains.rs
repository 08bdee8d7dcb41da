//! The drains that are taking long, and what to list to explain them.

use crate::model::facts::membership::Member;
use crate::model::facts::node::Step;
use crate::model::status::Status;
use crate::model::status::clocks::pool_progress;
use crate::model::status::thresholds::Subject;
use crate::resource::{Budget, Kind, Pod};
use crate::snapshot::{Scope, Snapshot};
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};

/// Bounds the requests when a large pool is stuck everywhere at once.
const MOST_NODES_LISTED: usize = 10;

pub struct Drain<'a> {
    pub node: &'a str,
    pub since: Option<Timestamp>,
    /// The pods on the node that it has yet to be rid of.
    pub pods: Vec<&'a Pod>,
    /// It has outlasted its pool's slow limit, or failed.
    pub is_slow: bool,
    pub holds_upgrade: bool,
}

/// Oldest first. Short drains are left alone: a budget at zero is normal while a replacement pod starts.
///
/// An outage leaves the last evidence standing, as it does the stall that it explains.
pub fn long_drains<'a>(status: &Status<'a>, snapshot: &'a Snapshot) -> Vec<Drain<'a>> {
    let situation = &status.situation;
    let (facts, ledger, thresholds) = (situation.facts, situation.ledger, situation.thresholds);
    if facts.visibility.only_nodes_are_stale {
        return Vec::new();
    }
    let (mut pods, concerned) = (pods_by_node(snapshot), status.pools_concerned());
    let long_drain = |Member { node, pool }: &'a Member| {
        let name = node.metadata.name.as_str();
        let in_flight = ledger.nodes.get(name)?.in_flight.filter(|each| each.step == Step::Draining)?;
        // An undated drain is at least as old as its pool's last progress.
        let since = in_flight.since.or_else(|| pool_progress(situation, ledger.pools.get(pool)?).last);
        let has_outlasted = |limit| node.is_degraded() || situation.has_lasted(since, limit);
        // In a pool that has failed on another node, a drain may only be taking its usual time.
        let holds_its_pool =
            facts.nodes.census(pool).degraded.is_empty() || has_outlasted(thresholds.stall.of(Subject::Pool(pool)));
        has_outlasted(thresholds.drain).then(|| Drain {
            node: name,
            since,
            pods: pods.remove(name).unwrap_or_default(),
            is_slow: has_outlasted(thresholds.slow.of(Subject::Pool(pool))),
            holds_upgrade: holds_its_pool && concerned.contains(&pool.as_str()),
        })
    };
    let mut drains: Vec<_> = facts.nodes.picked().filter_map(long_drain).collect();
    drains.sort_by_key(|drain| drain.since);
    drains
}

fn pods_by_node(snapshot: &Snapshot) -> BTreeMap<&str, Vec<&Pod>> {
    let mut by_node: BTreeMap<&str, Vec<&Pod>> = BTreeMap::new();
    for pod in snapshot.objects::<Pod>().iter().filter(|pod| pod.holds_drains()) {
        by_node.entry(&pod.spec.node_name).or_default().push(pod);
    }
    by_node
}

/// Each answer leads to the next: a node's pods, the budgets of their namespaces, and the unready pods beside a budget
/// that refuses.
pub fn scopes(drains: &[Drain], snapshot: &Snapshot) -> Vec<Scope> {
    let budgets = snapshot.objects::<Budget>();
    let mut scopes = Vec::new();
    for drain in drains.iter().take(MOST_NODES_LISTED) {
        scopes.push(Scope::pods_on(drain.node));
        for pod in drain.pods.iter().filter(|pod| pod.needs_eviction()) {
            scopes.push(Scope::in_namespace(Kind::Budget, &pod.metadata.namespace));
            if budgets.in_namespace(&pod.metadata.namespace).any(|budget| budget.covers(pod) && budget.refuses(pod)) {
                scopes.push(Scope::unready_pods_in(&pod.metadata.namespace));
            }
        }
    }
    scopes
}

/// The labels that pods must keep for the budgets in sight to be matched to them.
pub fn selected_labels(snapshot: &Snapshot) -> BTreeSet<String> {
    let selectors = snapshot.objects::<Budget>().iter().flat_map(|budget| &budget.spec.selector);
    selectors.flat_map(|selector| selector.keys()).map(str::to_owned).collect()
}
