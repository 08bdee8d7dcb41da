//! Nodes that are not Ready, as the cause of an operator's trouble.

use super::commands;
use super::finding::{Finding, FindingKind};
use super::nodes::COMES_OR_GOES_WITHIN;
use super::wording::lasting;
use crate::model::status::Status;
use crate::model::status::phase::Phase;
use crate::model::status::thresholds::Subject;
use crate::resource::condition::Type;
use crate::resource::pool::MASTER;

/// While machine-config is under way, the pools' findings cover the masters.
pub fn findings(status: &Status) -> Vec<Finding> {
    let situation = &status.situation;
    let has_victim = status.is(Phase::ControlPlane)
        && situation.facts.operators.counted().any(|operator| operator.object.misses_a_master());
    if !has_victim || situation.ledger.rollout.is_under_way() || situation.facts.visibility.only_nodes_are_stale {
        return Vec::new();
    }
    let masters = situation.facts.nodes.census(MASTER);
    let down = masters.picked.iter().chain(&masters.unavailable).filter(|(_, node)| node.is_down());
    let findings = down.filter_map(|(name, node)| {
        let since = node.status.conditions.changed(Type::Ready);
        let normal =
            if node.is_picked() { situation.thresholds.slow.of(Subject::Pool(MASTER)) } else { COMES_OR_GOES_WITHIN };
        if situation.age(since).is_some_and(|age| age < normal) {
            return None;
        }
        let message = format!(
            "Master {name} has been NotReady{}, which degrades the operators that run on it.",
            lasting(situation, since)
        );
        Some(
            Finding::new(FindingKind::NodeUnavailable, name, message, commands::describe_node(name))
                .on_node(name)
                .since(since)
                .blocking(true),
        )
    });
    findings.collect()
}
