//! Findings about the ClusterVersion itself.

use super::{explanation, lasting};
use crate::model::levels::VERSION;
use crate::model::reading::Reading;
use crate::model::report::{Finding, FindingKind, Phase};
use crate::resource::condition::Type;
use crate::resource::non_empty;

pub const VERSION_OPERATOR_LOGS: &str =
    "oc logs -n openshift-cluster-version deployment/cluster-version-operator --tail=100";
const HISTORY: &str = "oc get clusterversion version -o jsonpath='{.status.history}'";

pub fn findings(reading: &Reading) -> Vec<Finding> {
    let upgrade = &reading.upgrade;
    let mut findings = Vec::new();
    if let Some(refusal) = &upgrade.refusal {
        let release = refusal.release.unwrap_or(VERSION);
        let message = format!(
            "The cluster refuses {}{}. It keeps retrying, so the update may start unattended; \
             `oc adm upgrade --clear` withdraws the request.",
            refusal.release.unwrap_or("the request"),
            explanation(refusal.condition),
        );
        let finding = Finding::new(FindingKind::ReleaseRefused, release, message, "oc adm upgrade");
        findings.push(finding.blocking(upgrade.is(Phase::Requested)));
    }
    if let Some(failure) = reading.operators.version_failure {
        let message = format!(
            "The cluster-version operator has been failing{}{}.",
            lasting(reading, failure.last_transition_time),
            explanation(failure)
        );
        findings.push(
            Finding::new(FindingKind::VersionOperatorFailing, VERSION, message, VERSION_OPERATOR_LOGS).blocking(true),
        );
    }
    if !upgrade.is(Phase::ControlPlane) {
        return findings;
    }
    if upgrade.conditions.when_false(Type::Progressing).is_some() {
        let message = "The ClusterVersion says that it is not progressing, but the update has not completed.".into();
        findings.push(Finding::new(FindingKind::StatusDisagrees, VERSION, message, HISTORY));
    }
    if let Some(entry) = upgrade.abandoned().next() {
        let release = non_empty(&entry.version).unwrap_or(&entry.image);
        let message =
            format!("The update to {release} never completed, so operators may start from different versions.");
        findings.push(Finding::new(FindingKind::PreviousIncomplete, release, message, HISTORY));
    }
    findings
}
