//! Findings about the ClusterVersion itself.

use crate::model::explain::findings::operators::{refused_release, why_refused};
use crate::model::explain::findings::{Finding, FindingKind, Trouble, commands};
use crate::model::platform::{download, upgrade};
use crate::model::progress::status::Status;
use crate::model::progress::status::phase::Phase;
use crate::model::view::levels::VERSION;
use crate::resource::condition::Type;
use crate::snapshot::{Scope, Snapshot};

pub fn findings(status: &Status, snapshot: &Snapshot) -> Vec<Finding> {
    let refusal = refused_release(&status.situation);
    let mut findings = Vec::from_iter(refusal.map(|refusal| refusal.blocking(status.is(Phase::Requested))));
    if status.is(Phase::ControlPlane) {
        findings.extend([disagrees(snapshot), previous_incomplete(status)].into_iter().flatten());
    }
    findings
}

/// The download pod is worth listing while the release cannot be downloaded. A hosted cluster has no such pod.
pub fn scope(status: &Status) -> Option<Scope> {
    let view = status.situation.view;
    let cannot_download = why_refused(view.request.as_ref()?.refusal.as_ref()?) == Trouble::Download;
    (cannot_download && !view.is_hosted).then(|| Scope::unready_pods_in(download::NAMESPACE))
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
