//! Notes on the evidence that is missing below operators and drains, and on the permission or input that would add it.

use super::drains::Drain;
use super::suspects::Suspect;
use crate::model::explain::findings::{Finding, FindingKind, Trouble};
use crate::model::progress::status::Status;
use crate::model::view::ClusterView;
use crate::prose;
use crate::resource::{Budget, Kind, Pod};
use crate::snapshot::{Scope, Snapshot};

pub fn notes(
    status: &Status,
    snapshot: &Snapshot,
    drains: &[Drain],
    suspects: &[Suspect],
    findings: &[Finding],
) -> Vec<String> {
    let is_explained = |drain: &Drain| {
        let mut on_node = findings.iter().filter(|finding| finding.node.as_deref() == Some(drain.node));
        findings.iter().any(|finding| finding.reason == Trouble::EtcdMemberDown)
            || on_node.any(|finding| {
                matches!(finding.kind, FindingKind::DrainBlocked | FindingKind::PodTerminating)
                    && !matches!(finding.reason, Trouble::EvictionRefused | Trouble::SuspectBudget)
            })
    };
    let mut notes = Vec::new();
    if !drains.iter().filter(|drain| drain.is_held).all(is_explained) {
        notes.extend(for_a_drain(status.situation.view, snapshot, drains));
    }
    // Pods add nothing once a deeper cause is known.
    if findings.first().is_none_or(|first| !first.blocking || first.kind > FindingKind::PodFailing) && drains.is_empty()
    {
        notes.extend(for_operators(status, snapshot, suspects));
    }
    let doubts_version = findings.iter().any(|finding| finding.kind == FindingKind::VersionOperatorSilent);
    if doubts_version && snapshot.losses(Kind::Lease).any(|loss| loss.forbidden) {
        notes.push(
            "Granting `get` on the Lease named version (as deploy/rbac does) would show whether the cluster-version \
             operator is running."
                .into(),
        );
    }
    notes
}

fn for_a_drain(view: &ClusterView, snapshot: &Snapshot, drains: &[Drain]) -> Option<String> {
    const ADD: &str = "Add `oc get pods,poddisruptionbudgets -A -o yaml` to the input to see what blocks it.";
    let remedy = match snapshot.losses(Kind::Pod).chain(snapshot.losses(Kind::Budget)).next() {
        Some(loss) if loss.forbidden => "The exporter may not list pods or PDBs, so it cannot tell what holds the drain, or whether the drain is moving. \
 Grant `list` on both, as the default install does.".into(),
        Some(loss) => format!("Its pods cannot be listed: {}.", loss.why),
        None if view.coverage.live => return None,
        None if has_only_the_platforms(snapshot) => format!(
            "The input has the pods and PDBs of the platform's namespaces only, as must-gathers and Insights archives do, \
                 so an application's PDB would be missing from it. {ADD}"
        ),
        None if !snapshot.has_any(Kind::Budget) || drains.iter().any(|drain| drain.pods.is_empty()) => ADD.into(),
        None => return None,
    };
    Some(format!("A drain is taking long. {remedy}"))
}

pub fn has_only_the_platforms(snapshot: &Snapshot) -> bool {
    let of_pods = snapshot.objects::<Pod>().iter().map(|pod| &pod.metadata.namespace);
    let of_budgets = snapshot.objects::<Budget>().iter().map(|budget| &budget.metadata.namespace);
    let mut namespaces = of_pods.chain(of_budgets).peekable();
    let is_the_platforms =
        |name: &String| name == "default" || name.starts_with("openshift") || name.starts_with("kube-");
    namespaces.peek().is_some() && namespaces.all(is_the_platforms)
}

fn for_operators(status: &Status, snapshot: &Snapshot, suspects: &[Suspect]) -> Option<String> {
    let coverage = status.situation.view.coverage;
    let known = suspects.iter().filter(|suspect| suspect.home.is_some());
    let names = prose::names(known.map(Suspect::title), 3);
    match snapshot.losses(Kind::Pod).next() {
        _ if names.is_empty() => None,
        Some(loss) if loss.forbidden => Some(format!(
            "Granting `list` on pods, as the default install does, would let this report name a failing pod of {names}."
        )),
        Some(loss) => Some(format!("The pods of {names} cannot be listed: {}.", loss.why)),
        None if !coverage.live && coverage.times && snapshot.sight(&Scope::all(Kind::Pod)).is_none() => {
            Some(format!("Add `oc get pods -A -o yaml` to the input to name a failing pod of {names}."))
        }
        None => None,
    }
}
