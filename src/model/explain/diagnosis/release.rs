//! Findings about the ClusterVersion itself.

use crate::model::explain::findings::operators::refused_release;
use crate::model::explain::findings::{Finding, FindingKind, Trouble, commands};
use crate::model::platform::upgrade;
use crate::model::progress::status::Status;
use crate::model::progress::status::phase::Phase;
use crate::model::view::levels::VERSION;
use crate::resource::condition::Type;
use crate::snapshot::Snapshot;

pub fn findings(status: &Status, snapshot: &Snapshot) -> Vec<Finding> {
    let refusal = refused_release(status.situation.view);
    let mut findings = Vec::from_iter(refusal.map(|refusal| refusal.blocking(status.is(Phase::Requested))));
    if status.is(Phase::ControlPlane) {
        findings.extend([disagrees(snapshot), previous_incomplete(status)].into_iter().flatten());
    }
    findings
}

fn disagrees(snapshot: &Snapshot) -> Option<Finding> {
    upgrade::conditions(snapshot).when_false(Type::Progressing)?;
    let message = "The ClusterVersion says that it is not progressing, but the update has not completed.";
    Some(Finding::new(FindingKind::StatusDisagrees, Trouble::Inconsistent, VERSION, message, commands::HISTORY))
}

fn previous_incomplete(status: &Status) -> Option<Finding> {
    let entry = status.situation.view.upgrade.abandoned().next()?;
    let release = entry.release();
    let message = format!("The update to {release} never completed, so operators may start from different versions.");
    Some(Finding::new(FindingKind::PreviousIncomplete, Trouble::Abandoned, release, message, commands::HISTORY))
}
