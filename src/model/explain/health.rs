//! What is unhealthy now, whether or not an upgrade waits on it.

use crate::model::progress::status::Status;
use crate::model::progress::status::nodes::COMES_OR_GOES_WITHIN;
use crate::model::progress::status::pool::Pool;
use crate::model::view::node::NodeView;

const MOST_NODES: usize = 20;

pub fn unhealthy(status: &Status) -> Vec<String> {
    let (situation, view) = (&status.situation, status.situation.view);
    let operators = view.operators.counted().filter(|operator| operator.is_unhealthy());
    let mut names: Vec<_> = operators.map(|operator| operator.name.clone()).collect();
    names.extend(view.upgrade.failing.as_ref().map(|_| "ClusterVersion".to_owned()));
    names.extend(view.pools.values().filter(|pool| pool.is_degraded()).map(|pool| format!("pool {}", pool.name())));

    let is_expected = |node: &NodeView| {
        let pool = &node.pool;
        let is_rebooting =
            node.is_picked() && Pool::named(situation, pool).is_some_and(|pool| pool.record.is_rolling());
        let is_joining = node.configuration.is_empty()
            && !view.is_hosted
            && situation.is_recent(node.created_at, COMES_OR_GOES_WITHIN);
        is_rebooting || is_joining
    };
    let down = view.nodes.down().filter(|node| !is_expected(node)).take(MOST_NODES);
    names.extend(down.map(|node| format!("node {}", node.name)));
    names
}
