//! Findings about the ClusterVersion itself.

use super::commands;
use super::finding::{Finding, FindingKind};
use super::trouble::Trouble;
use super::wording::{explanation, quote};
use crate::model::facts::levels::VERSION;
use crate::model::status::Status;
use crate::model::status::phase::Phase;
use crate::resource::condition::{Condition, Type};
use crate::resource::non_empty;

pub fn findings(status: &Status) -> Vec<Finding> {
    let mut findings: Vec<_> = refused(status).into_iter().collect();
    if status.is(Phase::ControlPlane) {
        findings.extend([disagrees(status), previous_incomplete(status)].into_iter().flatten());
    }
    findings
}

fn refused(status: &Status) -> Option<Finding> {
    let request = status.situation.facts.request.as_ref()?;
    let refusal = request.refusal.as_ref()?;
    let message = format!(
        "The cluster refuses {}{}. It keeps retrying, so the update may start unattended; \
         `oc adm upgrade --clear` withdraws the request.",
        request.release.as_deref().unwrap_or("the request"),
        reasons(refusal),
    );
    let subject = request.release.as_deref().unwrap_or(VERSION);
    Some(
        Finding::new(FindingKind::ReleaseRefused, why_refused(refusal), subject, message, commands::UPGRADE)
            .blocking(status.is(Phase::Requested)),
    )
}

/// One excerpt of a list of failed preconditions would drop those in the middle.
fn reasons(refusal: &Condition) -> String {
    let preconditions: Vec<_> = refusal.message.split("* Precondition ").skip(1).map(quote).collect();
    if preconditions.is_empty() {
        explanation(refusal)
    } else {
        format!(": precondition {}", preconditions.join("; precondition "))
    }
}

/// A signature that fails has the reason code of a download that does.
fn why_refused(refusal: &Condition) -> Trouble {
    let text = format!("{} {}", refusal.reason, refusal.message);
    let says = |words: &[&str]| words.iter().any(|word| text.contains(word));
    if says(&["Precondition", "safe to apply"]) {
        Trouble::Precondition
    } else if says(&["cannot be verified", "ImageVerification", "safe to use"]) {
        Trouble::Signature
    } else if says(&["Retriev", "download"]) {
        Trouble::Download
    } else {
        Trouble::NotAccepted
    }
}

fn disagrees(status: &Status) -> Option<Finding> {
    status.situation.facts.upgrade.conditions().when_false(Type::Progressing)?;
    let message = "The ClusterVersion says that it is not progressing, but the update has not completed.".into();
    Some(Finding::new(FindingKind::StatusDisagrees, Trouble::Inconsistent, VERSION, message, commands::HISTORY))
}

fn previous_incomplete(status: &Status) -> Option<Finding> {
    let entry = status.situation.facts.upgrade.abandoned().next()?;
    let release = non_empty(&entry.version).unwrap_or(&entry.image);
    let message = format!("The update to {release} never completed, so operators may start from different versions.");
    Some(Finding::new(FindingKind::PreviousIncomplete, Trouble::Abandoned, release, message, commands::HISTORY))
}
