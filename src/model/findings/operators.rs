//! Findings about operators.

use super::release::VERSION_OPERATOR_LOGS;
use super::{explanation, lasting};
use crate::model::levels::VERSION;
use crate::model::memory::Memory;
use crate::model::operators::Operator;
use crate::model::reading::Reading;
use crate::model::report::{Finding, FindingKind, Phase, Verdict};
use crate::model::verdict::Judgement;
use crate::prose;
use crate::resource::condition::Type;

pub fn findings(reading: &Reading, memory: &Memory, judgement: &Judgement) -> Vec<Finding> {
    let operators = &reading.operators;
    let troubled = matches!(judgement.verdict, Verdict::Slow | Verdict::Stalled);
    let mut findings = Vec::new();
    for operator in &operators.all {
        let awaited = operators.waiting_on.contains(&operator.name);
        let regressed = regressed(reading, memory, operator);
        let explained = regressed.is_some();
        findings.extend(regressed.map(|finding| finding.blocking(awaited)));
        match unhealthy(reading, operator, awaited) {
            Some(finding) => findings.push(finding.blocking(awaited)),
            None if awaited && troubled && !explained => findings.push(slow(reading, operator).blocking(true)),
            None => {}
        }
    }
    for name in operators.named.iter().filter(|name| troubled && !reading.snapshot.operators.contains_key(**name)) {
        let message = format!("The cluster-version operator waits on {name}, of which nothing else is known.");
        findings.push(Finding::new(FindingKind::OperatorSlow, name, message, describe(name)).blocking(true));
    }

    let quiet = troubled || reading.age(judgement.last_progress).is_some_and(|age| age >= reading.thresholds.blip);
    let someone_works = operators.awaited_objects().any(|operator| operator.object.progressing().is_some())
        || operators.named.iter().any(|name| operators.waiting_on.contains(name))
        || findings.iter().any(|finding| finding.blocking && finding.kind == FindingKind::VersionRegressed)
        || operators.machine_config.is_rolling()
        || operators.version_failure.is_some();
    let message = match reading.upgrade.phase {
        Some(Phase::Requested) if troubled => {
            "The release was asked for, but the cluster-version operator has not begun to apply it."
        }
        Some(Phase::ControlPlane) if quiet && !someone_works && !operators.waiting_on.is_empty() => {
            "No awaited operator is Progressing or named by the cluster-version operator. \
             Check that it is running: if it dies, its last status stays and looks plausible."
        }
        _ => return findings,
    };
    findings.push(
        Finding::new(FindingKind::VersionOperatorSilent, VERSION, message.into(), VERSION_OPERATOR_LOGS).blocking(true),
    );
    findings
}

fn regressed(reading: &Reading, memory: &Memory, operator: &Operator) -> Option<Finding> {
    let regression = memory.operators.get(operator.name)?.regression(reading.thresholds, reading.now)?;
    // Once the update is history, an operator that is left on an old version is a leftover.
    let current = reading.upgrade.is(Phase::ControlPlane) || reading.upgrade.is(Phase::Workers);
    let message = format!(
        "{} reached the target and then went back to {} ({}). An old pod of it may still be running.",
        operator.name,
        regression.version,
        prose::count(regression.times, "time"),
    );
    let next = format!("oc get pods -A -o wide | grep -F -- {}", prose::shell_word(operator.name));
    current.then(|| Finding::new(FindingKind::VersionRegressed, operator.name, message, next))
}

/// Only an awaited operator can be a cause. Faults of the others are in their stuck conditions.
fn unhealthy(reading: &Reading, operator: &Operator, awaited: bool) -> Option<Finding> {
    let fault = operator.object.faults().next().filter(|_| awaited)?;
    let state = if fault.r#type == Type::Degraded { "Degraded" } else { "unavailable" };
    let message = match lasting(reading, fault.last_transition_time) {
        lasting if lasting.is_empty() => format!("{} is {state}{}.", operator.name, explanation(fault)),
        lasting => format!("{} has been {state}{lasting}{}.", operator.name, explanation(fault)),
    };
    Some(Finding::new(FindingKind::OperatorUnhealthy, operator.name, message, describe(operator.name)))
}

fn slow(reading: &Reading, operator: &Operator) -> Finding {
    let name = operator.name;
    let message = match (operator.object.progressing(), operator.object.version()) {
        (Some(progressing), _) => format!(
            "{name} has been Progressing{} without finishing{}.",
            lasting(reading, progressing.last_transition_time),
            explanation(progressing)
        ),
        (None, None) => format!("{name} has not reported a version."),
        (None, Some(version)) if operator.lagging => {
            format!("{name} is still on {version}. It is its turn, but it reports neither progress nor an error.")
        }
        (None, Some(_)) => format!("{name} reports the target version, but the update has not moved past it."),
    };
    Finding::new(FindingKind::OperatorSlow, name, message, describe(name))
}

fn describe(name: &str) -> String {
    format!("oc describe clusteroperator {}", prose::shell_word(name))
}
