//! Which nodes of one pool are worth naming. Here `blocking` means that the node holds its pool.

use crate::model::explain::findings::{Finding, MOST_OF_A_KIND, nodes};
use crate::model::progress::status::nodes::COMES_OR_GOES_WITHIN;
use crate::model::progress::status::pool::Pool;
use crate::model::progress::status::situation::Situation;
use jiff::SignedDuration;

/// In a pool that has stopped, a node that has been at one step this long is worth naming.
const STEP_IS_LONG_AFTER: SignedDuration = SignedDuration::from_mins(10);

pub fn degraded<'a>(situation: &Situation<'a>, pool: Pool<'a>) -> Vec<Finding> {
    pool.failed_nodes(situation)
        .take(MOST_OF_A_KIND)
        .filter_map(|node| Some(nodes::failure(node)?.blocking(true)))
        .collect()
}

/// One cordoned node can stop a pool with nothing Degraded. While another node is in flight, the pool waits for that one.
pub fn unavailable(situation: &Situation, pool: Pool) -> Vec<Finding> {
    if !pool.view.by_nodes {
        return Vec::new();
    }
    let holds_pool = situation.view.nodes.census(pool.name()).picked.is_empty();
    let has_lasted = |node: &Finding| !situation.is_younger(node.since.or(pool.last_moved()), COMES_OR_GOES_WITHIN);
    let lasting = nodes::never_picked(situation, pool.view).into_iter().filter(has_lasted);
    lasting.map(|node| node.blocking(holds_pool)).collect()
}

/// `is_at_fault` says that the pool holds a slow or stalled upgrade. The longest at its step comes first.
pub fn slow<'a>(situation: &Situation<'a>, pool: Pool<'a>, is_at_fault: bool) -> Vec<Finding> {
    let slow_after = situation.thresholds.slow.of_pool(pool.name());
    let has_stopped = is_at_fault && situation.has_lasted(pool.last_moved(), slow_after.min(STEP_IS_LONG_AFTER));
    let long_after = if has_stopped { slow_after.min(STEP_IS_LONG_AFTER) } else { slow_after };
    let stuck: Vec<_> = pool.stuck_nodes(situation).map(|(name, _)| name).collect();
    let failed: Vec<_> = pool.failed_nodes(situation).map(|node| &node.name).collect();
    let picked = situation.view.nodes.census(pool.name()).picked.keys().filter(|name| !failed.contains(name));
    let findings = picked.filter_map(|name| {
        let (trip, is_stuck) = (situation.journal.nodes.trip(name)?, stuck.contains(&name.as_str()));
        let is_long = situation.has_lasted(trip.activity_since.or(pool.last_moved()), long_after);
        let holds_pool = is_stuck || (has_stopped && stuck.is_empty() && failed.is_empty());
        (is_stuck || is_long).then(|| nodes::slow(situation, name, trip).blocking(holds_pool))
    });
    let mut findings: Vec<_> = findings.collect();
    findings.sort_by_key(|finding| finding.since);
    findings
}
