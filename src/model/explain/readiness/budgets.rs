//! The disruption budgets that would refuse a drain.

use super::databases;
use crate::model::explain::diagnosis::permissions::has_only_the_platforms;
use crate::model::explain::findings::budgets::{self, Block, Outlook};
use crate::model::explain::findings::remedies::SEPARATE_THE_BUDGETS;
use crate::model::explain::findings::{Finding, FindingKind, Trouble, commands};
use crate::model::progress::status::situation::Situation;
use crate::model::view::ClusterView;
use crate::resource::api::Resource;
use crate::resource::budget::Design;
use crate::resource::pool::MASTER;
use crate::resource::{Budget, Kind};
use crate::snapshot::{Scope, Sight, Snapshot};
use std::collections::HashMap;

pub fn findings(situation: &Situation, snapshot: &Snapshot) -> Vec<Finding> {
    let (view, masters) = (situation.view, situation.view.pool(MASTER));
    if is_single_node(view) {
        return Vec::new();
    }
    let mut by_selector = HashMap::new();
    let mut findings = Vec::new();
    for budget in snapshot.objects::<Budget>().iter() {
        let selector = (&budget.metadata.namespace, &budget.spec.selector);
        let twin = match budget.design() {
            Some(Design::VirtualMachine) => continue,
            Some(Design::Guard) if masters.is_some_and(|masters| masters.unfinished) => continue,
            None if budget.status.expected_pods > Some(0) => by_selector.insert(selector, budget),
            _ => None,
        };
        let (reason, block) = match (twin, budgets::block(situation, budget)) {
            (Some(twin), _) => (Trouble::OverlappingBudgets, overlap(twin)),
            (None, None) => continue,
            (None, Some(block)) if block.outlook == Outlook::Recent && budget.design().is_some() => continue,
            (None, Some(block)) => match databases::has_replica(budget, view, snapshot) {
                Some(true) => continue,
                Some(false) => (Trouble::NoReplica, without_replica()),
                None => (Trouble::BudgetAtZero, block),
            },
        };
        let (key, next) = (budget.key(), commands::budgets_in(&budget.metadata.namespace));
        let message = block.words.within(|words| format!("PDB {key} {words}."));
        let finding = Finding::new(FindingKind::BudgetBlocksDrain, reason, &key, message, next).remedy(block.remedy);
        findings.push(finding.blocking(update_drains(view) && block.outlook <= Outlook::Unlikely));
    }
    findings
}

/// A hosted cluster's nodes update separately, and a cluster with one master may not drain at all.
pub fn update_drains(view: &ClusterView) -> bool {
    !view.is_hosted && view.pool(MASTER).is_none_or(|masters| masters.total != 1)
}

/// It is never drained.
pub fn is_single_node(view: &ClusterView) -> bool {
    view.has_pools_of_upgrade() && view.size() == 1
}

pub fn are_checked(view: &ClusterView, snapshot: &Snapshot) -> bool {
    if is_single_node(view) {
        true
    } else if view.coverage.live {
        matches!(snapshot.sight(&Scope::all(Kind::Budget)), Some(Sight::Current { .. }))
    } else {
        snapshot.has_any(Kind::Budget) && !has_only_the_platforms(snapshot)
    }
}

fn without_replica() -> Block {
    Block {
        words: "protects a CloudNativePG primary that has no ready replica on another node to switch over to".into(),
        remedy: "Add an instance to the database, or set its `spec.enablePDB` to false and accept the downtime.",
        outlook: Outlook::Never,
    }
}

fn overlap(twin: &Budget) -> Block {
    let words = format!("selects the same pods as {}, and a pod under two PDBs cannot be evicted", twin.metadata.name);
    Block { words: words.into(), remedy: SEPARATE_THE_BUDGETS, outlook: Outlook::Never }
}
