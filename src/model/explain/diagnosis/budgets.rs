//! Which disruption budget refuses a drain, and why. From 4.11 on, neither the node nor its pool says.

use super::ailment::Ailment;
use super::drains::Drain;
use crate::model::explain::findings::budgets::{self, Outlook};
use crate::model::explain::findings::link::LinkKind;
use crate::model::explain::findings::wording::lasting;
use crate::model::explain::findings::{Finding, FindingKind, Trouble, Words, commands};
use crate::model::progress::status::situation::Situation;
use crate::prose;
use crate::resource::api::Resource;
use crate::resource::budget::Design;
use crate::resource::pod::VIRTUAL_MACHINE;
use crate::resource::pool::MASTER;
use crate::resource::{Budget, Pod};
use crate::snapshot::Snapshot;
use std::sync::Arc;

const MOST_SUSPECTS: usize = 5;

pub fn findings(situation: &Situation, drain: &Drain, snapshot: &Snapshot) -> Vec<Finding> {
    let budgets = snapshot.objects::<Budget>();
    let mut findings = Vec::new();
    for pod in drain.pods.iter().filter(|pod| pod.needs_eviction()) {
        let covering: Vec<_> =
            budgets.in_namespace(&pod.metadata.namespace).filter(|budget| budget.covers(pod)).collect();
        match covering[..] {
            [] => {}
            [budget] if !budget.refuses(pod) || (budget.design().is_some() && !drain.is_slow) => {}
            [budget] => findings.push(refusal(situation, budget, pod, snapshot)),
            // A pod under two budgets cannot be evicted, whatever they allow.
            _ => findings.extend(covering.iter().map(|budget| {
                let why = "more than one PDB covers the pod, and Kubernetes never evicts such a pod";
                finding(Trouble::OverlappingBudgets, budget, pod, why)
            })),
        }
    }
    findings
}

/// Without pods, any budget that allows no disruption may be the one. The least likely to make way comes first.
pub fn suspects(situation: &Situation, drain: &Drain, snapshot: &Snapshot) -> Vec<Finding> {
    let may_hold_it = |budget: &&Arc<Budget>| match budget.design() {
        None => true,
        Some(design) => drain.is_slow && (design != Design::Guard || drain.pool == MASTER),
    };
    let all = snapshot.objects::<Budget>().iter().filter(may_hold_it);
    let mut blocks: Vec<_> = all.filter_map(|budget| Some((budget, budgets::block(situation, budget)?))).collect();
    blocks.retain(|(_, block)| drain.is_slow || block.outlook != Outlook::ByDesign);
    // A master's own drain puts the guards at zero.
    blocks.sort_by_key(|(budget, block)| (budget.design().is_some(), block.outlook));

    let are_several = blocks.len() > 1;
    let findings = blocks.into_iter().take(MOST_SUSPECTS).map(|(budget, block)| {
        let (subject, node, lasting) = (budget.key(), drain.node, lasting(situation, drain.since));
        let message = lasting
            .within(|lasting| format!("Node {node} has been draining{lasting}, perhaps because of PDB {subject}, "))
            .then(block.words.within(|words| format!("which {words}.")));
        // The pods on the node show which of several it is.
        let next = if are_several { commands::pods_on(node) } else { commands::budgets_in(&budget.metadata.namespace) };
        let finding = Finding::new(FindingKind::DrainBlocked, Trouble::SuspectBudget, &subject, message, next);
        let remedy = finding.remedy.as_ref().map(|check| format!("{check} {}", block.remedy));
        Finding { remedy, ..finding }.on_node(node).then(LinkKind::Budget, &subject)
    });
    findings.collect()
}

fn refusal(situation: &Situation, budget: &Budget, pod: &Pod, snapshot: &Snapshot) -> Finding {
    if let Some(machine) = pod.owner(VIRTUAL_MACHINE) {
        let why = format!("virtual machine {} has to migrate first, and has not", machine.name);
        let next = commands::describe("virtualmachineinstance", &pod.metadata.namespace, &machine.name);
        return Finding { next, ..finding(Trouble::NotMigrated, budget, pod, why) };
    }
    let block = budgets::block(situation, budget);
    let at_zero =
        block.as_ref().map_or("it allows no disruption".into(), |block| Words::from("it ").then(block.words.clone()));
    let with_remedy = |finding: Finding| match &block {
        Some(block) => finding.remedy(block.remedy),
        None => finding,
    };
    if budget.sync_failure().is_some() {
        return with_remedy(finding(Trouble::BudgetSyncFailed, budget, pod, at_zero));
    }
    if budget.is_outdated() {
        let why = "the controller manager has not processed its latest change";
        return finding(Trouble::BudgetOutdated, budget, pod, why);
    }

    let replicas =
        snapshot.objects::<Pod>().in_namespace(&budget.metadata.namespace).filter(|replica| budget.covers(replica));
    let mut sick = replicas.filter_map(|replica| Some((replica, Ailment::of(situation, replica)?)));
    let Some((replica, ailment)) = sick.next() else {
        return with_remedy(finding(Trouble::BudgetAtZero, budget, pod, at_zero));
    };
    let mut why = at_zero.then(format!(", because replica {} ", replica.metadata.name)).then(ailment.words);
    let others = prose::names(sick.map(|(other, _)| &other.metadata.name), 3);
    if !others.is_empty() {
        why = why.then(format!(". Also not ready: {others}"));
    }
    Finding { next: ailment.next, ..finding(Trouble::SickReplica, budget, pod, why) }
        .then(LinkKind::Pod, &replica.key())
}

fn finding(reason: Trouble, budget: &Budget, pod: &Pod, why: impl Into<Words>) -> Finding {
    let (subject, node) = (budget.key(), &pod.spec.node_name);
    let message = why
        .into()
        .within(|why| format!("PDB {subject} refuses to evict pod {} from node {node}: {why}.", pod.metadata.name));
    Finding::new(FindingKind::DrainBlocked, reason, &subject, message, commands::budgets_in(&budget.metadata.namespace))
        .on_node(node)
        .then(LinkKind::Budget, &subject)
}
