//! Findings about operators. Only an awaited one can be a cause; faults of the others are in their stuck conditions.

use super::commands;
use super::finding::{Finding, FindingKind};
use super::version_operator;
use super::wording::{explanation, lasting};
use crate::model::facts::operators::Operator;
use crate::model::status::Status;
use crate::model::status::phase::Phase;
use crate::prose;
use crate::resource::condition::Type;

pub fn findings(status: &Status) -> Vec<Finding> {
    let mut findings = regressed(status);
    let troubled = status.judgement.verdict.is_slow_or_stalled();
    // An operator that has yet to finish is a likelier cause than one that has, and comes first.
    let mut awaited: Vec<_> = status.awaited.objects(&status.situation).collect();
    awaited.sort_by_key(|operator| !operator.unfinished);
    let network_is_broken =
        awaited.iter().any(|each| each.name() == "network" && each.unfinished && each.object.is_unhealthy());
    let waits_for_version = version_operator::is_the_cause(status);
    for operator in awaited {
        let has_regressed = findings.iter().any(|finding| finding.subject == operator.name());
        if let Some(finding) = unhealthy(status, operator) {
            findings.push(finding.blocking(operator.unfinished || !network_is_broken));
        } else if troubled && !has_regressed {
            findings
                .push(slow(status, operator).blocking(!waits_for_version || operator.object.progressing().is_some()));
        }
    }
    let operators = &status.situation.facts.operators;
    for name in operators.named.iter().filter(|name| troubled && operators.get(name).is_none()) {
        let message = format!("The cluster-version operator waits on {name}, of which nothing else is known.");
        findings.push(
            Finding::new(FindingKind::OperatorSlow, name, message, commands::describe_operator(name)).blocking(true),
        );
    }
    findings
}

fn regressed(status: &Status) -> Vec<Finding> {
    // Once the update is history, an operator that is left on an old version is a leftover.
    if !status.is(Phase::ControlPlane) && !status.is(Phase::Workers) {
        return Vec::new();
    }
    let regressions = status.situation.ledger.control_plane.regressions.recent(status.situation.now);
    let findings = regressions.map(|(name, regression)| {
        let message = format!(
            "{name} reached the target and then went back to {} ({}). An old pod of it may still be running.",
            regression.version,
            prose::count(regression.times, "time"),
        );
        Finding::new(FindingKind::VersionRegressed, name, message, commands::pods_of_operator(name))
            .blocking(status.awaited.has(name))
    });
    findings.collect()
}

fn unhealthy(status: &Status, operator: &Operator) -> Option<Finding> {
    let (name, fault) = (operator.name(), operator.object.faults().next()?);
    let state = if fault.r#type == Type::Degraded { "Degraded" } else { "unavailable" };
    let message = match lasting(&status.situation, fault.last_transition_time) {
        lasting if lasting.is_empty() => format!("{name} is {state}{}.", explanation(fault)),
        lasting => format!("{name} has been {state}{lasting}{}.", explanation(fault)),
    };
    Some(Finding::new(FindingKind::OperatorUnhealthy, name, message, commands::describe_operator(name)))
}

fn slow(status: &Status, operator: &Operator) -> Finding {
    let name = operator.name();
    let message = match (operator.object.progressing(), operator.object.version()) {
        (Some(progressing), _) => format!(
            "{name} has been Progressing{} without finishing{}.",
            lasting(&status.situation, progressing.last_transition_time),
            explanation(progressing)
        ),
        (None, None) => format!("{name} has not reported a version."),
        (None, Some(version)) if operator.lagging => {
            format!("{name} is still on {version}. It is its turn, but it reports neither progress nor an error.")
        }
        (None, Some(_)) if operator.unfinished => {
            format!("{name} reports the target version, but one of its operands does not.")
        }
        (None, Some(_)) => format!("{name} reports the target version, but the update has not moved past it."),
    };
    Finding::new(FindingKind::OperatorSlow, name, message, commands::describe_operator(name))
}
