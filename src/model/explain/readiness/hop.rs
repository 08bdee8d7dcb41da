//! All that would refuse or stall one update of the control plane.

use super::target::Target;
use super::{budgets, machines, operators, refusals, virtual_machines, webhooks};
use crate::model::explain::findings::Finding;
use crate::model::progress::status::Status;
use crate::snapshot::Snapshot;

/// `pauses_workers` says that every pool but the control plane's would be paused first.
pub fn findings(status: &Status, snapshot: &Snapshot, target: Option<&Target>, pauses_workers: bool) -> Vec<Finding> {
    let (situation, view) = (&status.situation, status.situation.view);
    let mut findings = refusals::findings(situation, snapshot, target);
    findings.extend(target.iter().flat_map(|target| target.findings(view, snapshot)));
    findings.extend(machines::findings(situation, snapshot, pauses_workers));
    findings.extend(
        view.upgrade.target.iter().filter_map(|from| machines::unlabelled_masters(view, snapshot, from, target)),
    );
    findings.extend(operators::findings(situation));
    // Only pods would show whether a budget holds a master or a worker, and applications run on workers.
    let has_workers = view.pools_of_upgrade().any(|pool| !pool.is_control_plane && pool.total > 0);
    let holds_masters = |budget: &Finding| budget.subject.starts_with("openshift") || !(pauses_workers && has_workers);
    findings.extend(budgets::findings(situation, snapshot).into_iter().filter(holds_masters));
    let is_paused =
        |name: &str| view.pool(name).is_some_and(|pool| !pool.is_control_plane && (pauses_workers || pool.paused));
    findings.extend(virtual_machines::findings(view, snapshot, |pool| !is_paused(pool)));
    if !pauses_workers {
        findings.extend(
            virtual_machines::findings(view, snapshot, is_paused).into_iter().map(|finding| finding.blocking(false)),
        );
    }
    findings.extend(webhooks::findings(situation, snapshot));
    findings
}
