//! Which disruption budget refuses a drain. From 4.11 on, neither the node nor its pool says.

use super::commands;
use super::finding::{Finding, FindingKind};
use crate::model::facts::membership::Member;
use crate::model::facts::node::Step;
use crate::model::status::Status;
use crate::model::status::clocks::pool_progress;
use crate::model::status::situation::Situation;
use crate::model::status::thresholds::Subject;
use crate::resource::{Budget, Kind, Pod};
use crate::snapshot::{Query, Scope, Snapshot};
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};

/// Bounds the requests when a large pool is stuck everywhere at once.
const MOST_NODES_LISTED: usize = 10;

pub struct Drain<'a> {
    pub node: &'a str,
    pub pool: &'a str,
    pub since: Option<Timestamp>,
}

/// Oldest first. Short drains are left alone: a budget at zero is normal while a replacement pod starts.
pub fn long_drains<'a>(situation: &Situation<'a>) -> Vec<Drain<'a>> {
    let (facts, ledger) = (situation.facts, situation.ledger);
    if facts.visibility.only_nodes_are_stale {
        return Vec::new();
    }
    let long_drain = |Member { node, pool }: &'a Member| {
        let in_flight = ledger.nodes.get(&node.metadata.name)?.in_flight.filter(|each| each.step == Step::Draining)?;
        // An undated drain is at least as old as its pool's last progress.
        let since = in_flight.since.or_else(|| pool_progress(situation, ledger.pools.get(pool)?).last);
        let is_long = node.is_degraded() || situation.has_lasted(since, situation.thresholds.drain);
        is_long.then_some(Drain { node: &node.metadata.name, pool, since })
    };
    let mut drains: Vec<_> = facts.nodes.picked().filter_map(long_drain).collect();
    drains.sort_by_key(|drain| drain.since);
    drains
}

/// First the pods of each node, then the budgets of their namespaces, and then the pods again with the labels that
/// those budgets select on.
pub fn queries(drains: &[Drain], snapshot: &Snapshot) -> BTreeSet<Query> {
    let pods = pods_to_evict(snapshot);
    let budgets = snapshot.objects::<Budget>().even_if_stale();
    let mut queries = BTreeSet::new();
    for drain in drains.iter().take(MOST_NODES_LISTED) {
        let of_node = pods.get(drain.node).into_iter().flatten();
        let namespaces: BTreeSet<&str> = of_node.map(|pod| pod.metadata.namespace.as_str()).collect();
        let nearby = budgets.iter().filter(|budget| namespaces.contains(budget.metadata.namespace.as_str()));
        let selected = nearby.flat_map(|budget| &budget.spec.selector).flat_map(|selector| selector.keys());
        queries.insert(Query { scope: Scope::pods_on(drain.node), pod_labels: selected.map(str::to_owned).collect() });
        queries.extend(namespaces.iter().map(|namespace| Scope::in_namespace(Kind::Budget, namespace).into()));
    }
    queries
}

/// An outage leaves the last evidence standing, as it does the stall that it explains.
pub fn findings(status: &Status, drains: &[Drain], snapshot: &Snapshot) -> Vec<Finding> {
    if drains.is_empty() {
        return Vec::new();
    }
    let (pods, concerned) = (pods_to_evict(snapshot), status.pools_concerned());
    let budgets = snapshot.objects::<Budget>().even_if_stale();
    let mut findings = Vec::new();
    for drain in drains {
        for pod in pods.get(drain.node).into_iter().flatten() {
            let covering: Vec<_> = budgets.iter().filter(|budget| budget.covers(pod)).collect();
            // A pod under two budgets cannot be evicted, whatever they allow.
            let overlapping = covering.len() > 1;
            for budget in covering.into_iter().filter(|budget| overlapping || budget.refuses(pod)) {
                findings.push(
                    refusal(budget, pod, overlapping)
                        .since(drain.since)
                        .blocking(concerned.contains(&drain.pool) && holds_its_pool(&status.situation, drain)),
                );
            }
        }
    }
    findings
}

/// In a pool that has failed on another node, a drain may only be taking its usual time.
fn holds_its_pool(situation: &Situation, drain: &Drain) -> bool {
    let degraded = &situation.facts.nodes.census(drain.pool).degraded;
    let limit = situation.thresholds.stall.of(Subject::Pool(drain.pool));
    degraded.is_empty() || degraded.contains_key(drain.node) || situation.has_lasted(drain.since, limit)
}

/// By node.
fn pods_to_evict(snapshot: &Snapshot) -> BTreeMap<&str, Vec<&Pod>> {
    let mut by_node: BTreeMap<&str, Vec<&Pod>> = BTreeMap::new();
    for pod in snapshot.objects::<Pod>().even_if_stale().iter().filter(|pod| pod.needs_eviction()) {
        by_node.entry(&pod.spec.node_name).or_default().push(pod);
    }
    by_node
}

fn refusal(budget: &Budget, pod: &Pod, overlapping: bool) -> Finding {
    let (namespace, node) = (&budget.metadata.namespace, &pod.spec.node_name);
    let subject = format!("{namespace}/{}", budget.metadata.name);
    let why = if overlapping {
        "the pod is under more than one budget, which no eviction can satisfy".into()
    } else {
        let (healthy, required) = (budget.status.current_healthy, budget.status.desired_healthy);
        format!("it allows no disruption ({healthy} healthy, {required} required)")
    };
    let message =
        format!("PodDisruptionBudget {subject} refuses to evict pod {} from node {node}: {why}.", pod.metadata.name);
    Finding::new(FindingKind::DrainBlocked, &subject, message, commands::budgets_in(namespace)).on_node(node)
}
