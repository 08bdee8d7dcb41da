//! Findings about operators. Only an awaited one can be a cause; faults of the others are in their stuck conditions.

use super::commands;
use super::finding::{Finding, FindingKind};
use super::trouble::Trouble;
use super::version_operator;
use super::wording::{coded_explanation, lasting};
use crate::model::facts::homes::Home;
use crate::model::facts::operators::Operator;
use crate::model::status::Status;
use crate::model::status::phase::Phase;
use crate::prose;
use crate::resource::condition::Type;
use crate::snapshot::Snapshot;

pub fn findings(status: &Status, snapshot: &Snapshot) -> Vec<Finding> {
    let mut findings = regressed(status);
    let troubled = status.judgement.verdict.is_slow_or_stalled();
    // An operator that has yet to finish is a likelier cause than one that has, and comes first.
    let mut awaited: Vec<_> = status.awaited.objects(&status.situation).collect();
    awaited.sort_by_key(|operator| !operator.unfinished);
    let network_is_broken =
        awaited.iter().any(|each| each.name() == "network" && each.unfinished && each.object.is_unhealthy());
    let waits_for_version = version_operator::is_the_cause(status, snapshot);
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
        // If no operator was left out, there is no such object to describe.
        let next = if status.situation.facts.coverage.all_operators {
            commands::DESCRIBE_VERSION.into()
        } else {
            commands::describe_operator(name)
        };
        findings.push(Finding::new(FindingKind::OperatorSlow, Trouble::NoProgress, name, message, next).blocking(true));
    }
    findings.extend(operators.counted().filter_map(|operator| unmanaged(status, operator)));
    findings
}

/// It is known from the start, and holds the upgrade once the operator's turn comes.
fn unmanaged(status: &Status, operator: &Operator) -> Option<Finding> {
    let (name, upgrade) = (operator.name(), &status.situation.facts.upgrade);
    let home = Home::of(name).filter(|_| operator.lagging && status.is(Phase::ControlPlane))?;
    if !upgrade.is_unmanaged("Deployment", &home.namespace(), home.deployment) {
        return None;
    }
    let message = format!(
        "An override in the ClusterVersion keeps Deployment {}/{} on the old release, so {name} cannot update until \
         the override is removed.",
        home.namespace(),
        home.deployment
    );
    let finding = Finding::new(FindingKind::OperatorUnmanaged, Trouble::Overridden, name, message, commands::OVERRIDES);
    Some(finding.explaining(name).blocking(status.awaited.has(name)))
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
        Finding::new(FindingKind::VersionRegressed, Trouble::WentBack, name, message, commands::pods_of_operator(name))
            .blocking(status.awaited.has(name))
    });
    findings.collect()
}

fn unhealthy(status: &Status, operator: &Operator) -> Option<Finding> {
    let (name, fault) = (operator.name(), operator.object.faults().next()?);
    let (reason, state) = if fault.r#type == Type::Degraded {
        (Trouble::Degraded, "Degraded")
    } else {
        (Trouble::Unavailable, "unavailable")
    };
    let message = match lasting(&status.situation, fault.last_transition_time) {
        lasting if lasting.is_empty() => format!("{name} is {state}{}.", coded_explanation(fault)),
        lasting => format!("{name} has been {state}{lasting}{}.", coded_explanation(fault)),
    };
    let finding =
        Finding::new(FindingKind::OperatorUnhealthy, reason, name, message, commands::describe_operator(name));
    Some(finding.since(fault.last_transition_time))
}

fn slow(status: &Status, operator: &Operator) -> Finding {
    let name = operator.name();
    let message = match (operator.object.progressing(), operator.object.version()) {
        (Some(progressing), _) => format!(
            "{name} has been Progressing{} without finishing{}.",
            lasting(&status.situation, progressing.last_transition_time),
            coded_explanation(progressing)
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
    // An operator that says nothing has nothing to describe, so its pod is the next place to look.
    let is_mute = operator.lagging && operator.object.progressing().is_none() && !status.situation.facts.is_hosted();
    let next = if is_mute { commands::pods_of_operator(name) } else { commands::describe_operator(name) };
    Finding::new(FindingKind::OperatorSlow, Trouble::NoProgress, name, message, next)
}
