//! Which disruption budget refuses a drain, and why. From 4.11 on, neither the node nor its pool says.

use super::ailment::Ailment;
use super::commands;
use super::drains::Drain;
use super::finding::{Finding, FindingKind};
use super::link::LinkKind;
use super::trouble::Trouble;
use crate::model::status::situation::Situation;
use crate::prose;
use crate::resource::api::Resource;
use crate::resource::pod::VIRTUAL_MACHINE;
use crate::resource::{Budget, Pod};
use crate::snapshot::Snapshot;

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
                let why = "the pod is under more than one budget, which no eviction can satisfy";
                finding(Trouble::OverlappingBudgets, budget, pod, why)
            })),
        }
    }
    findings
}

fn refusal(situation: &Situation, budget: &Budget, pod: &Pod, snapshot: &Snapshot) -> Finding {
    if let Some(machine) = pod.owner(VIRTUAL_MACHINE) {
        let why = format!("virtual machine {} has to migrate first, and has not", machine.name);
        let next = commands::describe("virtualmachineinstance", &pod.metadata.namespace, &machine.name);
        return Finding { next, ..finding(Trouble::NotMigrated, budget, pod, &why) };
    }
    if budget.is_outdated() {
        let why = "the controller manager has not processed its latest change";
        return finding(Trouble::BudgetOutdated, budget, pod, why);
    }

    let (healthy, required) = (budget.status.current_healthy, budget.status.desired_healthy);
    let at_zero = format!("it allows no disruption ({healthy} healthy, {required} required)");
    let replicas = snapshot.objects::<Pod>().iter().filter(|replica| budget.covers(replica));
    let mut sick = replicas.filter_map(|replica| Some((replica, Ailment::of(situation, replica)?)));
    let Some((replica, ailment)) = sick.next() else { return finding(Trouble::BudgetAtZero, budget, pod, &at_zero) };
    let mut why = format!("{at_zero}, because replica {} {}", replica.metadata.name, ailment.words);
    let others = prose::names(sick.map(|(other, _)| &other.metadata.name), 3);
    if !others.is_empty() {
        why += &format!(". Also not ready: {others}");
    }
    Finding { next: ailment.next, ..finding(Trouble::SickReplica, budget, pod, &why) }
        .then(LinkKind::Pod, &replica.key())
}

fn finding(reason: Trouble, budget: &Budget, pod: &Pod, why: &str) -> Finding {
    let (subject, node) = (budget.key(), &pod.spec.node_name);
    let message =
        format!("PodDisruptionBudget {subject} refuses to evict pod {} from node {node}: {why}.", pod.metadata.name);
    Finding::new(FindingKind::DrainBlocked, reason, &subject, message, commands::budgets_in(&budget.metadata.namespace))
        .on_node(node)
        .then(LinkKind::Budget, &subject)
}
