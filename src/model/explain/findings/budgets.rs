//! Why a disruption budget refuses evictions, told from its status alone.

use super::Words;
use super::remedies::RELAX_THE_BUDGET;
use super::wording::{explanation, lasting};
use crate::model::progress::status::situation::Situation;
use crate::resource::Budget;
use crate::resource::budget::Design;
use crate::resource::condition::Type;
use jiff::SignedDuration;

/// A budget is at zero for a while in any rollout of its application.
const STAYS_AT_ZERO_AFTER: SignedDuration = SignedDuration::from_hours(1);

/// Whether it will make way by itself. The least likely to comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outlook {
    Never,
    /// Its pods have been unhealthy for long.
    Unlikely,
    Undated,
    Recent,
    /// An operator keeps it at zero, and makes way when a drain asks.
    ByDesign,
}

pub struct Block {
    /// They follow the budget's name.
    pub words: Words,
    pub remedy: &'static str,
    pub outlook: Outlook,
}

/// `None` if it allows an eviction, or has no pod to protect.
pub fn block(situation: &Situation, budget: &Budget) -> Option<Block> {
    let status = &budget.status;
    let (healthy, required, expected) = (status.current_healthy, status.desired_healthy, status.expected_pods);
    let at_zero = status.conditions.when_false(Type::DisruptionAllowed);
    let block = |outlook, words: Words, remedy| Some(Block { words, remedy, outlook });
    if status.disruptions_allowed > 0 {
        return None;
    }
    let counted_by_integer = "Ask the owner of the PDB to set minAvailable to a whole number, which works without counting the pods of a controller.";
    if let Some(failure) = budget.sync_failure() {
        let words = format!("cannot count its pods, so it allows no eviction{}", explanation(&failure.into()));
        return block(Outlook::Never, words.into(), counted_by_integer);
    }
    if healthy == 0 && (budget.lets_unhealthy_pods_go() || expected.is_none_or(|expected| expected == 0)) {
        return None;
    }

    let words = format!("allows no disruption ({healthy} healthy, {required} required)");
    let needs_every_pod = expected.is_some_and(|expected| required >= expected);
    let is_by_design = match budget.design() {
        Some(design) => design != Design::Guard,
        None => needs_every_pod && expected > Some(0) && !budget.metadata.owner_references.is_empty(),
    };
    if is_by_design {
        let words = format!("{words}, which is deliberate: its operator makes way when a drain begins");
        block(Outlook::ByDesign, words.into(), "Check that the workload has a healthy replica on another node.")
    } else if expected == Some(0) {
        block(
            Outlook::Never,
            format!("can never allow a drain: its {healthy} pods have no controller").into(),
            counted_by_integer,
        )
    } else if needs_every_pod && budget.design().is_none() {
        block(Outlook::Never, format!("{words}, and never will").into(), RELAX_THE_BUDGET)
    } else {
        let since = at_zero.and_then(|condition| condition.last_transition_time);
        let outlook = if situation.has_lasted(since, STAYS_AT_ZERO_AFTER) {
            Outlook::Unlikely
        } else if situation.is_recent(since, STAYS_AT_ZERO_AFTER) {
            Outlook::Recent
        } else {
            Outlook::Undated
        };
        block(
            outlook,
            Words::from(words).then(lasting(situation, since)),
            "Fix the pods under this PDB that are not ready.",
        )
    }
}
