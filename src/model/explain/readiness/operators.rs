//! The operators at which the update would stop.

use crate::model::explain::findings::wording::{coded_explanation, has_been};
use crate::model::explain::findings::{Finding, FindingKind, Trouble, commands, operators};
use crate::model::progress::status::faults::{self, Culprit};
use crate::model::progress::status::situation::Situation;
use crate::model::view::condition::Condition;
use crate::model::view::levels::VERSION;
use crate::model::view::operator::Operator;

pub fn findings(situation: &Situation) -> Vec<Finding> {
    let view = situation.view;
    let mut findings: Vec<_> =
        view.operators.all.iter().filter_map(|operator| unhealthy(situation, operator)).collect();
    let unmanaged = view.operators.counted().filter_map(|operator| operators::unmanaged(view, operator));
    findings.extend(unmanaged.map(|finding| finding.blocking(true)));
    findings.extend(failing(situation));
    findings
}

fn may_pass(situation: &Situation, fault: &Condition) -> bool {
    situation.is_recent(fault.since, situation.thresholds.failing_after)
}

fn unhealthy(situation: &Situation, operator: &Operator) -> Option<Finding> {
    let finding = operators::unhealthy(situation, operator)?;
    if !operator.counted {
        return Some(finding.remedy("This operator is not part of OpenShift, so the update will not wait for it."));
    }
    if operator.faults.iter().all(|fault| may_pass(situation, fault)) {
        return Some(
            finding
                .remedy("This is recent and may clear by itself. If it lasts, the update will stop at this operator."),
        );
    }
    let remedy = match faults::culprit(situation, operator, &Vec::from_iter(situation.view.operators.counted())) {
        Some(Culprit::Operator(other)) => format!("This operator depends on {other}, so fix {other} first."),
        Some(Culprit::Reboot) => "A master is rebooting, so check again when it is back.".into(),
        None => "Fix this before you upgrade, because the update stops at an unhealthy operator.".into(),
    };
    Some(finding.remedy(&remedy).blocking(true))
}

fn failing(situation: &Situation) -> Option<Finding> {
    let view = situation.view;
    let fault = view.upgrade.failing.as_ref()?;
    let blames_operators = fault.reason.starts_with("ClusterOperator");
    let is_a_refusal = view.request.as_ref().is_some_and(|request| request.refusal.as_ref() == Some(fault));
    if is_a_refusal || (blames_operators && view.coverage.all_operators) {
        return None;
    }
    let (since, next) = (fault.since, commands::version_operator(view));
    let message = has_been(situation, "Failing", since)
        .within(|state| format!("The ClusterVersion {state}{}.", coded_explanation(fault)));
    let finding = Finding::new(FindingKind::VersionOperatorFailing, Trouble::ManifestRejected, VERSION, message, next);
    let finding =
        finding.since(since).remedy("Fix this before you upgrade, because the update would fail at the same place.");
    Some(finding.blocking(!may_pass(situation, fault)))
}
