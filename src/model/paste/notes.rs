//! What the input lacks, and what to add to it.

use crate::model::explain::findings::commands;
use crate::model::progress::status::Status;
use crate::model::progress::status::phase::Phase;
use crate::model::progress::status::pool::Pool;
use crate::model::progress::status::verdict::Reason;
use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::node::NodeView;
use crate::prose;

pub fn all(status: &Status) -> impl Iterator<Item = String> {
    old_kubelets(status).into_iter().chain(no_times(status)).chain(left_out(status).into_iter().map(str::to_owned))
}

/// Without pools, nothing else says how far the nodes are.
fn old_kubelets(status: &Status) -> Option<String> {
    let view = status.situation.view;
    let is_awaited = |node: &&NodeView| node.is_master || status.is(Phase::Workers);
    let behind = view.nodes.iter().filter(is_awaited);
    let behind = behind.filter(|node| !view.has_pools_of_upgrade() && view.nodes.trails_masters(&node.kubelet));
    let names = prose::names(behind.map(|node| &node.name), 3);
    (!names.is_empty()).then(|| format!("These nodes still have an older kubelet than the newest master: {names}."))
}

fn no_times(status: &Status) -> Option<String> {
    let view = status.situation.view;
    (!view.coverage.times && !status.is(Phase::Idle)).then(|| {
        format!(
            "Pasted tables and messages do not show when an upgrade last made progress. \
             For a firm verdict, pass the output of `{}`.",
            commands::dump(view).text
        )
    })
}

/// What a person did not put in the files or the paste.
fn left_out(status: &Status) -> Vec<&'static str> {
    let (view, at_rest) = (status.situation.view, status.is(Phase::Idle));
    let mut notes = Vec::new();
    if !view.upgrade.has_history() {
        notes.push(
            "The input has no ClusterVersion, so the upgrade's age is unknown and its target is taken from the newest operator version. Add `oc get clusterversion`.",
        );
    }
    if view.operators.all.is_empty() && !at_rest && !status.is(Phase::Workers) {
        notes.push("The input has no ClusterOperators, so it cannot show how far the upgrade is. Add `oc get co`.");
    }
    if !view.operators.all.is_empty() && !view.coverage.all_operators {
        notes.push(
            "The input lists only some operators. Missing ones are not counted as done, and may be the real blockers.",
        );
    }
    let pools_matter = status.judgement.reason == Reason::ControlPlaneAtRest || status.awaited.has(MACHINE_CONFIG);
    if view.is_hosted && pools_matter {
        notes.push("The input has no Nodes, so it cannot show whether node pools are still updating. Add `oc get nodes -o json`.");
    } else if !view.has_pools_of_upgrade() && pools_matter {
        notes.push("The input has no MachineConfigPools, so it cannot show whether nodes are still updating. Add `oc get mcp`.");
    }
    if !view.coverage.times
        && Pool::all(&status.situation).any(|pool| pool.view.unfinished && !pool.record.is_pending())
    {
        notes.push(if view.nodes.groups().all(|group| group.kubelet.is_empty()) {
            "A pool has not finished updating. Add `oc get nodes`, whose kubelet versions show whether an upgrade is the reason."
        } else {
            "A pool has not finished updating, but the kubelet versions do not show that an upgrade is the reason."
        });
    }
    notes
}
