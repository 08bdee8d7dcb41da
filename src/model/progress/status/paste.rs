//! The rules of the status for a paste, or for files that lack an essential kind. They cannot date progress, so only the
//! clear cases get an answer.

use super::clock::{Clock, Verdict};
use super::pool::Pool;
use super::situation::Situation;
use crate::model::platform::operators::Operator;
use crate::resource::condition::Type;
use crate::resource::pool::MASTER;
use crate::resource::progressing;
use jiff::SignedDuration;

/// An upgrade that has been `Unable to apply` this long is stalled, and so is one whose awaited operator has been
/// unavailable this long, whatever else a paste lacks.
const HOPELESS_AFTER: SignedDuration = SignedDuration::from_hours(3);

/// `operators` and `pools` are those that are awaited.
pub fn verdict(situation: &Situation, clocks: &[Clock], operators: &[&Operator], pools: &[Pool]) -> Verdict {
    let facts = situation.facts;
    let began = match &facts.request {
        Some(request) if facts.upgrade.is_applied() && pools.is_empty() => request.since,
        _ => facts.upgrade.started.or(facts.upgrade.completed()),
    };
    let older_than = |limit| situation.has_lasted(began, limit);
    let unhealthy = operators.iter().any(|operator| operator.object.is_unhealthy())
        || pools.iter().any(|pool| pool.facts.is_degraded());
    let is_long_unavailable = |operator: &Operator| {
        let since = operator.object.status.conditions.false_since(Type::Available);
        operator.lagging && situation.has_lasted(since, HOPELESS_AFTER)
    };
    let message = facts.upgrade.message();

    if situation.past(began).is_some() && !clocks.iter().any(|clock| older_than(clock.slow_after)) {
        Verdict::Ok
    } else if progressing::says_overdue(message)
        || (unhealthy && clocks.iter().any(|clock| older_than(clock.limit.length)))
        || (older_than(HOPELESS_AFTER) && progressing::says_unable(message))
        || operators.iter().copied().any(is_long_unavailable)
    {
        Verdict::Stalled
    } else {
        Verdict::Unknown
    }
}

/// Without pools, only kubelets show that workers have yet to take the release.
pub fn kubelets_trail(situation: &Situation) -> bool {
    let facts = situation.facts;
    !facts.coverage.times
        && facts.pools.is_empty()
        && facts.nodes.groups().any(|group| facts.nodes.trails_masters(&group.kubelet))
}

/// Whether a paste, or a dump without a ClusterVersion, falls short of showing a cluster at rest.
pub fn leaves_doubt(situation: &Situation) -> bool {
    let facts = situation.facts;
    let operators_show_rest =
        facts.coverage.all_operators && facts.operators.all.iter().all(|operator| operator.object.is_settled());
    if facts.upgrade.is_inferred && !operators_show_rest {
        return true;
    }
    // Only kubelets that match the masters' can show that a rollout is of a mere configuration change.
    let may_owe_update = |pool: Pool| {
        let has_kubelets = |name: &str| facts.nodes.census(name).groups.keys().any(|group| !group.kubelet.is_empty());
        pool.facts.is_degraded() || (pool.facts.unfinished && !(has_kubelets(pool.name()) && has_kubelets(MASTER)))
    };
    let has_no_dates = !facts.coverage.times || facts.upgrade.is_inferred;
    has_no_dates
        && (Pool::all(situation).any(may_owe_update) || facts.nodes.iter().any(|member| member.node.is_degraded()))
}
