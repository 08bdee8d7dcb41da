//! Findings about the ClusterVersion itself.

use crate::model::explain::findings::operators::refused_release;
use crate::model::explain::findings::{Finding, FindingKind, Trouble, commands};
use crate::model::platform::levels::VERSION;
use crate::model::progress::status::Status;
use crate::model::progress::status::phase::Phase;
use crate::resource::condition::Type;
use crate::resource::non_empty;

pub fn findings(status: &Status) -> Vec<Finding> {
    let refusal = refused_release(status.situation.facts);
    let mut findings = Vec::from_iter(refusal.map(|refusal| refusal.blocking(status.is(Phase::Requested))));
    if status.is(Phase::ControlPlane) {
        findings.extend([disagrees(status), previous_incomplete(status)].into_iter().flatten());
    }
    findings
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
