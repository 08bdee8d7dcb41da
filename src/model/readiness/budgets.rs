//! The disruption budgets that would refuse a drain, told from their status alone.

use super::finding::{Effect, Finding, Kind};
use crate::model::diagnosis::commands;
use crate::model::diagnosis::wording::{explanation, lasting};
use crate::model::facts::Facts;
use crate::model::status::situation::Situation;
use crate::resource::Budget;
use crate::resource::api::Resource;
use crate::resource::budget::Design;
use crate::resource::condition::Type;
use crate::resource::pool::MASTER;
use crate::snapshot::Snapshot;
use jiff::SignedDuration;
use std::collections::HashMap;

/// A budget is at zero for a while in any rollout of its application.
const STAYS_AT_ZERO_AFTER: SignedDuration = SignedDuration::from_hours(1);

/// Why a budget would refuse a drain.
struct Block {
    why: String,
    remedy: &'static str,
    is_certain: bool,
}

pub fn findings(situation: &Situation, snapshot: &Snapshot) -> Vec<Finding> {
    let facts = situation.facts;
    if is_single_node(facts) {
        return Vec::new();
    }
    // A hosted cluster's nodes update separately, and a cluster with one master may not drain at all.
    let update_drains = !facts.is_hosted() && facts.pool(MASTER).is_none_or(|masters| masters.total != 1);
    let mut by_selector = HashMap::new();
    let mut findings = Vec::new();
    for budget in snapshot.objects::<Budget>().iter() {
        let has_pods = budget.status.expected_pods.is_some_and(|expected| expected > 0);
        let selector = (&budget.metadata.namespace, &budget.spec.selector);
        let twin = if has_pods && budget.design().is_none() { by_selector.insert(selector, budget) } else { None };
        let Some(block) = twin.map(|twin| overlap(twin)).or_else(|| block(situation, budget)) else { continue };
        let (key, next) = (budget.key(), commands::budgets_in(&budget.metadata.namespace));
        let effect = Effect::stalls_if(block.is_certain && update_drains);
        let message = format!("PodDisruptionBudget {key} {}.", block.why);
        findings.push(Finding::new(Kind::BudgetBlocksDrain, &key, effect, message, block.remedy, next));
    }
    findings
}

/// It is never drained.
pub fn is_single_node(facts: &Facts) -> bool {
    let in_pools = facts.pools.values().map(|pool| pool.status.machine_count as usize).sum();
    !facts.is_hosted() && facts.nodes.len().max(in_pools) == 1
}

fn overlap(twin: &Budget) -> Block {
    let why = format!("selects the same pods as {}, and a pod under two budgets cannot be evicted", twin.metadata.name);
    Block { why, remedy: "Delete one of the two.", is_certain: true }
}

fn block(situation: &Situation, budget: &Budget) -> Option<Block> {
    let status = &budget.status;
    let at_zero = status.conditions.when_false(Type::DisruptionAllowed);
    let masters_roll = || situation.facts.pool(MASTER).is_some_and(|masters| masters.unfinished);
    match budget.design() {
        _ if status.disruptions_allowed > 0 => return None,
        Some(Design::VirtualMachine) => return None,
        Some(Design::Guard) if masters_roll() => return None,
        _ => {}
    }
    if let Some(failure) = at_zero.filter(|condition| condition.reason == "SyncFailed") {
        let why = format!("cannot be computed, so it allows no eviction{}", explanation(failure));
        let remedy = "Give it an integer minAvailable, which needs no controller with a scale.";
        return Some(Block { why, remedy, is_certain: true });
    }

    let expected = status.expected_pods.filter(|expected| *expected > 0)?;
    let (healthy, required) = (status.current_healthy, status.desired_healthy);
    if healthy == 0 && budget.lets_unhealthy_pods_go() {
        return None;
    }
    let is_managed = budget.design().is_some_and(|design| design != Design::Guard);
    if is_managed || (required >= expected && budget.design().is_none() && !budget.metadata.owner_references.is_empty())
    {
        let why = "is kept at zero by an operator, which has to make way when a drain asks".into();
        return Some(Block {
            why,
            remedy: "Check that its pods have a healthy replica to move to.",
            is_certain: false,
        });
    }
    if required >= expected && budget.design().is_none() {
        let why = format!("can never allow a drain: it requires {required} healthy of {expected}");
        return Some(Block { why, remedy: "Add a replica, or relax the budget.", is_certain: true });
    }

    let since = at_zero.and_then(|condition| condition.last_transition_time);
    let is_certain = situation.has_lasted(since, STAYS_AT_ZERO_AFTER);
    let is_undated = since.is_none() || situation.time_is_a_guess();
    let lasting = lasting(situation, since);
    let why =
        format!("allows no disruption{lasting}: {healthy} of {expected} pods are healthy, and it requires {required}");
    (is_certain || is_undated).then_some(Block { why, remedy: "Mend the pods that are not ready.", is_certain })
}
