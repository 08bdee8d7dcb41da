//! The drains that are taking long, and what to list to explain them.

use crate::model::progress::status::Status;
use crate::model::progress::status::pool::Pool;
use crate::model::view::ClusterView;
use crate::model::view::node::{Activity, NodeView};
use crate::model::view::visibility::Watched;
use crate::resource::{Budget, Kind, Pod};
use crate::snapshot::{Scope, Sight, Snapshot};
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};

/// Bounds the requests when a large pool is stuck everywhere at once.
const MOST_NODES_LISTED: usize = 10;

pub struct Drain<'a> {
    pub node: &'a str,
    pub pool: &'a str,
    pub since: Option<Timestamp>,
    /// The pods on the node that it has yet to be rid of.
    pub pods: Vec<&'a Pod>,
    /// It has outlasted its pool's slow limit, or failed.
    pub is_slow: bool,
    pub holds_upgrade: bool,
    /// Listing its pods has failed, or the files have none. Under the default permissions it always fails.
    pub pods_are_unseen: bool,
}

fn are_listed(node: &str, view: &ClusterView, snapshot: &Snapshot) -> bool {
    match snapshot.sight(&Scope::pods_on(node)) {
        Some(sight) => !matches!(sight, Sight::Lost { .. }),
        None => view.coverage.live || snapshot.sight(&Scope::all(Kind::Pod)).is_some(),
    }
}

/// Oldest first. Short drains are left alone: a budget at zero is normal while a replacement pod starts.
///
/// An outage leaves the last evidence standing, as it does the stall that it explains.
pub fn long_drains<'a>(status: &Status<'a>, snapshot: &'a Snapshot) -> Vec<Drain<'a>> {
    let situation = &status.situation.as_last_seen(&[Watched::Nodes]);
    let (view, thresholds) = (situation.view, situation.thresholds);
    if view.visibility.only_nodes_are_stale {
        return Vec::new();
    }
    let (mut pods, concerned) = (pods_by_node(snapshot), status.pools_concerned());
    let long_drain = |node: &'a NodeView| {
        let pool = &node.pool;
        let name = node.name.as_str();
        let trip = situation.journal.nodes.trip(name).filter(|trip| trip.activity == Activity::Draining)?;
        let its_pool = Pool::named(situation, pool);
        // An undated drain is at least as old as its pool's last progress.
        let since = trip.activity_since.or_else(|| its_pool?.last_moved());
        let has_outlasted = |limit| node.is_degraded() || situation.has_lasted(since, limit);
        has_outlasted(thresholds.drain).then(|| Drain {
            node: name,
            pool,
            since,
            pods_are_unseen: !pods.contains_key(name) && !are_listed(name, view, snapshot),
            pods: pods.remove(name).unwrap_or_default(),
            is_slow: has_outlasted(thresholds.slow.of_pool(pool)),
            holds_upgrade: concerned.contains(&pool.as_str())
                && its_pool.is_some_and(|pool| pool.may_wait_for(situation, name)),
        })
    };
    let mut drains: Vec<_> = view.nodes.picked().filter_map(long_drain).collect();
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
/// that refuses. Without pods, it is every budget.
pub fn scopes(drains: &[Drain], snapshot: &Snapshot) -> Vec<Scope> {
    let budgets = snapshot.objects::<Budget>();
    let mut scopes = Vec::new();
    for drain in drains.iter().take(MOST_NODES_LISTED) {
        scopes.push(Scope::pods_on(drain.node));
        scopes.extend(drain.pods_are_unseen.then(|| Scope::all(Kind::Budget)));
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
