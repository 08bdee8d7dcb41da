//! What is unhealthy now, whether or not an upgrade waits on it.

use super::Status;
use super::nodes::COMES_OR_GOES_WITHIN;
use super::pool::Pool;
use crate::model::platform::membership::Member;
use crate::resource::condition::Type;

const MOST_NODES: usize = 20;

pub fn unhealthy(status: &Status) -> Vec<String> {
    let (situation, facts) = (&status.situation, status.situation.facts);
    let operators = facts.operators.counted().filter(|operator| operator.object.is_unhealthy());
    let mut names: Vec<_> = operators.map(|operator| operator.name().to_owned()).collect();
    names.extend(facts.upgrade.conditions().when_true(Type::Failing).map(|_| "ClusterVersion".to_owned()));
    names.extend(facts.counts.values().filter(|pool| pool.is_degraded()).map(|pool| format!("pool {}", pool.name())));

    let is_expected = |Member { node, pool }: &Member| {
        let is_rebooting = node.is_picked() && Pool::named(situation, pool).is_some_and(|pool| pool.record.rolling);
        let is_joining = node.metadata.annotations.current_config.is_empty()
            && !facts.is_hosted()
            && situation.is_recent(node.metadata.creation_timestamp, COMES_OR_GOES_WITHIN);
        is_rebooting || is_joining
    };
    let down = facts.nodes.down().filter(|member| !is_expected(member)).take(MOST_NODES);
    names.extend(down.map(|member| format!("node {}", member.node.metadata.name)));
    names
}
