//! Findings about operators. Only an awaited one can be a cause; faults of the others are in their stuck conditions.

use super::{suspects, version_operator};
use crate::model::explain::findings::operators::{unhealthy, unmanaged};
use crate::model::explain::findings::wording::{coded_explanation, lasting};
use crate::model::explain::findings::{Finding, FindingKind, Trouble, commands};
use crate::model::progress::status::phase::Phase;
use crate::model::progress::status::{Status, failing};
use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::operator::Operator;
use crate::prose;
use crate::snapshot::Snapshot;

pub fn findings(status: &Status, snapshot: &Snapshot) -> Vec<Finding> {
    let mut findings = regressed(status);
    let (troubled, in_question) = (status.may_be_stuck(), suspects::in_question(status));
    let waits_for_version = version_operator::is_the_cause(status, snapshot);
    for operator in &in_question {
        let has_regressed = findings.iter().any(|finding| finding.subject == operator.name);
        if let Some(finding) = unhealthy(&status.situation, operator) {
            let is_victim = !operator.unfinished && suspects::is_victim(status, operator, &in_question);
            let is_routine = operator.name == MACHINE_CONFIG && !troubled && failing::masters_roll(&status.situation);
            let is_bystander = says_nothing(operator) && in_question.iter().any(|other| is_on_an_old_version(other));
            findings.push(finding.blocking(!is_victim && !is_routine && !is_bystander));
        } else if troubled && !has_regressed {
            findings.push(slow(status, operator).blocking(!waits_for_version || operator.progressing.is_some()));
        }
    }
    let operators = &status.situation.view.operators;
    let deleted =
        status.situation.journal.control_plane.deleted().map(|(name, _)| name).filter(|name| status.awaited.has(name));
    let missing =
        operators.named.iter().map(String::as_str).chain(deleted).filter(|name| operators.get(name).is_none());
    for name in if troubled { missing.collect() } else { Vec::new() } {
        let (lack, remedy, next) = if status.situation.view.coverage.all_operators {
            (
                "there is no ClusterOperator of that name",
                "Check that the operator's pod is running.",
                commands::DESCRIBE_VERSION,
            )
        } else {
            (
                "the input does not show that operator",
                "Add that operator to the input.",
                commands::describe_operator(name),
            )
        };
        let message = format!("The upgrade is waiting on {name}, but {lack}.");
        let finding = Finding::new(FindingKind::OperatorSlow, Trouble::NoProgress, name, message, next);
        findings.push(finding.remedy(remedy).blocking(true));
    }
    // An override is known from the start, and holds the upgrade once its operator's turn comes.
    for operator in operators.counted().filter(|operator| operator.lagging && status.is(Phase::ControlPlane)) {
        let finding = unmanaged(status.situation.view, operator);
        findings.extend(finding.map(|finding| finding.blocking(status.awaited.has(&operator.name))));
    }
    findings
}

/// An operator with no version and no message may never have run. That is weaker evidence than a version that lags.
fn says_nothing(operator: &Operator) -> bool {
    let has_no_version = operator.version.is_none() && !operator.version_is_unknown;
    has_no_version && operator.faults.iter().all(|fault| fault.message.is_empty())
}

fn is_on_an_old_version(operator: &Operator) -> bool {
    operator.lagging && operator.version.is_some()
}

fn regressed(status: &Status) -> Vec<Finding> {
    // Once the update is history, an operator that is left on an old version is a leftover.
    if !status.is(Phase::ControlPlane) && !status.is(Phase::Workers) {
        return Vec::new();
    }
    let regressions = status.situation.journal.control_plane.regressions.recent(status.situation.now);
    let findings = regressions.map(|(name, regression)| {
        let message = format!(
            "{name} reached the target and then went back to {} ({}). An old pod of this operator may still be running.",
            regression.version,
            prose::count(regression.times, "time"),
        );
        Finding::new(
            FindingKind::VersionRegressed,
            Trouble::WentBack,
            name,
            message,
            commands::pods_of_operator(status.situation.view, name),
        )
        .blocking(status.awaited.has(name))
    });
    findings.collect()
}

fn slow(status: &Status, operator: &Operator) -> Finding {
    let name = operator.name.as_str();
    let progressing = operator.progressing.as_ref();
    let explanation = progressing.map(coded_explanation).unwrap_or_default();
    let message = match (progressing, &operator.version) {
        _ if operator.version_is_unknown && operator.progressing_since().is_none() => {
            format!("The upgrade is waiting on {name}{explanation}.").into()
        }
        (Some(progressing), _) => lasting(&status.situation, progressing.since)
            .within(|lasting| format!("{name} has been Progressing{lasting} without finishing{explanation}.")),
        (None, None) => format!("{name} has not reported a version.").into(),
        (None, Some(version)) if operator.lagging => format!(
            "{name} is still on {version}. It should be updating now, but it reports neither progress nor an error."
        )
        .into(),
        (None, Some(_)) if operator.unfinished => {
            format!("{name} reports the target version, but one of its operands does not.").into()
        }
        (None, Some(_)) => format!("{name} reports the target version, but the update has not moved past it.").into(),
    };
    // An operator that says nothing has nothing to describe, so its pod is the next place to look.
    let is_mute = operator.lagging && operator.progressing.is_none() && !status.situation.view.is_hosted;
    let next = if is_mute {
        commands::pods_of_operator(status.situation.view, name)
    } else {
        commands::describe_operator(name)
    };
    Finding::new(FindingKind::OperatorSlow, Trouble::NoProgress, name, message, next)
}
