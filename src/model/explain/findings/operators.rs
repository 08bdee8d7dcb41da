//! What is wrong with an operator, or with the release that was asked for.

use super::finding::{Finding, FindingKind};
use super::trouble::Trouble;
use super::wording::{coded_explanation, explanation, has_been};
use super::{Words, commands};
use crate::model::platform::download;
use crate::model::platform::homes::Home;
use crate::model::progress::status::situation::Situation;
use crate::model::view::ClusterView;
use crate::model::view::condition::Condition;
use crate::model::view::levels::VERSION;
use crate::model::view::operator::Operator;
use crate::prose;
use crate::resource::UNNAMED;
use crate::resource::condition::Type;

pub fn unhealthy(situation: &Situation, operator: &Operator) -> Option<Finding> {
    let (name, fault) = (operator.name.as_str(), operator.faults.first()?);
    let reason = if fault.name == Type::Degraded.as_str() { Trouble::Degraded } else { Trouble::Unavailable };
    let words = |fault: &Condition| {
        let state = if fault.name == Type::Degraded.as_str() { "Degraded" } else { "unavailable" };
        has_been(situation, state, fault.since).then(coded_explanation(fault)).then(".")
    };
    let mut message = Words::from(if name == UNNAMED { "An operator" } else { name }).then(" ").then(words(fault));
    // Available often says only that it is not, and Degraded why.
    for other in operator.faults.iter().filter(|other| !fault.message.contains(&other.message)) {
        message = message.then(" It ").then(words(other));
    }
    let next = commands::describe_operator(name);
    Some(Finding::new(FindingKind::OperatorUnhealthy, reason, name, message, next).since(fault.since))
}

pub fn unmanaged(view: &ClusterView, operator: &Operator) -> Option<Finding> {
    let (name, home) = (operator.name.as_str(), Home::of(&operator.name, view.operators.levels)?);
    let (namespace, deployment) = (home.namespace(), home.deployment);
    if !operator.is_unmanaged {
        return None;
    }
    let message = format!(
        "An override in the ClusterVersion keeps Deployment {namespace}/{deployment} on the old release, so {name} \
         cannot update until the override is removed."
    );
    let finding = Finding::new(FindingKind::OperatorUnmanaged, Trouble::Overridden, name, message, commands::OVERRIDES);
    Some(finding.explaining(name))
}

pub fn refused_release(situation: &Situation) -> Option<Finding> {
    let request = situation.view.request.as_ref()?;
    let (release, refusal) = (request.release.as_deref(), request.refusal.as_ref()?);
    let mut why = why_refused(refusal);
    let mut message = format!("The cluster refuses {}{}.", release.unwrap_or("the request"), reasons(refusal));
    let mut next = commands::UPGRADE;
    let download_error = situation.journal.request.as_ref().and_then(|record| record.download_error.as_deref());
    if let (Trouble::Download, Some(error)) = (why, download_error) {
        message += &format!(" Its download pod last failed with: {}.", prose::quote(error));
        next = commands::pods_in(download::NAMESPACE);
    }
    let lacks_signature =
        ["signature validation failed", "SignatureValidationFailed"].iter().any(|words| message.contains(words));
    if why == Trouble::Download && lacks_signature {
        why = Trouble::Signature;
    }
    message += " The cluster keeps retrying, so the update may start unattended.";
    if !situation.view.is_hosted {
        message += " `oc adm upgrade --clear` withdraws the request.";
    }

    Some(Finding::new(FindingKind::ReleaseRefused, why, release.unwrap_or(VERSION), message, next))
}

/// One excerpt of a list of failed preconditions would drop those in the middle.
fn reasons(refusal: &Condition) -> String {
    let preconditions: Vec<_> = refusal.message.split("* Precondition ").skip(1).map(prose::quote).collect();
    if preconditions.is_empty() {
        explanation(refusal)
    } else {
        format!(": precondition {}", preconditions.join("; precondition "))
    }
}

/// A signature that fails has the reason code of a download that does.
pub fn why_refused(refusal: &Condition) -> Trouble {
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
