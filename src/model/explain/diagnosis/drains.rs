//! The drains that are taking long, and what to list to explain them.

use crate::model::progress::status::Status;
use crate::model::progress::status::pool::Pool;
use crate::model::view::ClusterView;
use crate::model::view::node::{Activity, NodeView};
use crate::model::view::visibility::Watched;
use crate::resource::pod::VIRTUAL_MACHINE;
use crate::resource::{Budget, Kind, Pod};
use crate::snapshot::{Scope, Sight, Snapshot};
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};

/// Bounds the requests, and the work of a scrape, when a large pool is stuck everywhere at once.
const MOST_DRAINS: usize = 10;

pub struct Drain<'a> {
    pub node: &'a str,
    pub pool: &'a str,
    /// When it began or, if it has been seen to move, when it last did.
    pub since: Option<Timestamp>,
    /// It has been still for so long that a budget which allows no eviction is worth naming.
    pub is_held: bool,
    /// The pods on the node that it has yet to be rid of.
    pub pods: Vec<&'a Pod>,
    /// It has been still for its pool's slow limit, or has failed.
    pub is_slow: bool,
    pub holds_upgrade: bool,
    /// Listing its pods has failed, or the files have none.
    pub pods_are_unseen: bool,
}

fn are_listed(node: &str, view: &ClusterView, snapshot: &Snapshot) -> bool {
    match snapshot.sight(&Scope::pods_on(node)) {
        Some(sight) => !matches!(sight, Sight::Lost { .. }),
        None => view.coverage.live || snapshot.sight(&Scope::all(Kind::Pod)).is_some(),
    }
}

/// The oldest, with those of the awaited pools first. Short drains are left alone: a budget at zero is normal while a replacement pod starts.
///
/// During an outage the last pods that were listed stay in use, just as the stall that they explain stays.
pub fn long_drains<'a>(status: &Status<'a>, snapshot: &'a Snapshot) -> Vec<Drain<'a>> {
    let situation = &status.situation.as_last_seen(&[Watched::Nodes]);
    let (view, thresholds) = (situation.view, situation.thresholds);
    if view.visibility.only_nodes_are_stale {
        return Vec::new();
    }
    let long_drain = |node: &'a NodeView| {
        let trip = situation.journal.nodes.trip(&node.name).filter(|trip| trip.activity == Activity::Draining)?;
        // An undated drain is at least as old as its pool's last progress.
        let began = trip.activity_since.or_else(|| Pool::named(situation, &node.pool)?.last_moved());
        (node.is_degraded() || situation.has_lasted(began, thresholds.drain)).then_some((began, node, trip))
    };
    let mut long: Vec<_> = view.nodes.picked().filter_map(long_drain).collect();
    let concerned = status.pools_concerned();
    long.sort_by_key(|(began, node, _)| (!concerned.contains(&node.pool.as_str()), *began));
    long.truncate(MOST_DRAINS);

    let mut pods = pods_on(long.iter().map(|(_, node, _)| node.name.as_str()), snapshot);
    let mut culprits = BTreeMap::new();
    let mut drains = Vec::new();
    for (began, node, trip) in long {
        let (name, pool) = (node.name.as_str(), node.pool.as_str());
        let since = began.max(trip.drain_moved_at);
        let has_failed = node.is_degraded() && trip.drain_moved_at.is_none();
        let is_still_for = |limit| has_failed || situation.has_lasted(since, limit);
        let culprits =
            culprits.entry(pool).or_insert_with(|| Pool::named(situation, pool).map(|pool| pool.culprits(situation)));
        let may_be_awaited = culprits.as_ref().is_some_and(|culprits| culprits.is_empty() || culprits.contains(name));
        let pods = pods.remove(name).unwrap_or_default();
        drains.push(Drain {
            node: name,
            pool,
            since,
            is_held: is_still_for(thresholds.drain),
            is_slow: is_still_for(thresholds.slow.of_pool(pool)),
            holds_upgrade: concerned.contains(&pool) && may_be_awaited,
            pods_are_unseen: pods.is_empty() && !are_listed(name, view, snapshot),
            pods,
        });
    }
    drains
}

fn pods_on<'a>(nodes: impl Iterator<Item = &'a str>, snapshot: &'a Snapshot) -> BTreeMap<&'a str, Vec<&'a Pod>> {
    let mut by_node: BTreeMap<&str, Vec<&Pod>> = nodes.map(|node| (node, Vec::new())).collect();
    for pod in snapshot.objects::<Pod>().iter() {
        if let Some(pods) = by_node.get_mut(pod.spec.node_name.as_str())
            && pod.holds_drains()
        {
            pods.push(pod);
        }
    }
    by_node
}

/// Each answer leads to the next: a node's pods, the budgets and virtual machines of their namespaces, and the unready
/// pods beside a budget that refuses. If pods cannot be listed, all budgets and virtual machines are listed instead.
pub fn scopes(drains: &[Drain], snapshot: &Snapshot) -> Vec<Scope> {
    let budgets = snapshot.objects::<Budget>();
    let mut scopes = Vec::new();
    for drain in drains {
        scopes.push(Scope::pods_on(drain.node));
        if drain.pods_are_unseen {
            scopes.extend([Kind::Budget, Kind::VirtualMachine].map(Scope::all));
        }
        for pod in drain.pods.iter().filter(|pod| pod.needs_eviction()) {
            scopes.push(Scope::in_namespace(Kind::Budget, &pod.metadata.namespace));
            if pod.owner(VIRTUAL_MACHINE).is_some() {
                scopes.push(Scope::in_namespace(Kind::VirtualMachine, &pod.metadata.namespace));
            }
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
