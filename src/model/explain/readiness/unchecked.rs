//! What readiness did not look at, and that does not keep it from `ready`.

use super::question::{Question, Way};
use super::{budgets, databases, webhooks};
use crate::model::platform::offers::Offers;
use crate::model::view::ClusterView;
use crate::resource::Kind;
use crate::snapshot::{Scope, Sight, Snapshot};

const NEVER: [&str; 3] = [
    "Whether the release's images and signatures are in the cluster's mirror, if it uses one.",
    "OLM subscriptions: whether each installed operator has a version for the new release.",
    "Firing alerts, the etcd backup, use of removed APIs, and spare capacity.",
];

pub fn all(view: &ClusterView, snapshot: &Snapshot, question: &Question) -> Vec<String> {
    let mut unchecked = Vec::new();
    if view.is_hosted {
        unchecked.push("Node pools: a hosted cluster's are updated separately, from its management cluster.".into());
    } else if !snapshot.has_any(Kind::KubeApiServer) {
        let why = why_unread(&webhooks::scope(), "oc get kubeapiserver cluster", view, snapshot);
        unchecked.push(format!(
            "Admission webhooks: {}.",
            why.unwrap_or("the cluster has no kubeapiservers/cluster".into())
        ));
    }
    if !budgets::is_single_node(view) {
        unchecked.extend(workloads(view, snapshot));
    }
    if let (Way::Via(_), Some(to)) = (&question.way, &question.to) {
        unchecked.push(format!(
            "Most of each hop after the first, because operators, admin acks and risks only cover the next minor release. Run \
             `preflight --to` before each hop up to {to}, and `preflight --unpause` before the last step."
        ));
    }
    if question.way == Way::Unpause {
        unchecked.push("Firing alerts, and spare capacity.".into());
        return unchecked;
    }
    match (&question.to, Offers::of(view, snapshot)) {
        (None, _) if question.to_latest => {}
        (None, _) => unchecked.push("The risks of a particular release: `preflight --to VERSION` checks them.".into()),
        (Some(_), None) => unchecked.push("Whether the release is recommended: that is not read from pasted text.".into()),
        (Some(_), Some(offers)) if offers.service_answers() => {}
        (Some(_), Some(_)) => unchecked.push(
            "Whether the release is recommended: there is no answer from an update service, as is normal for a disconnected cluster.".into(),
        ),
    }
    unchecked.extend(NEVER.map(String::from));
    unchecked
}

fn workloads(view: &ClusterView, snapshot: &Snapshot) -> Vec<String> {
    let mut unchecked = Vec::new();
    if !view.coverage.live && !budgets::are_checked(view, snapshot) {
        let has = if snapshot.has_any(Kind::Budget) { "only those of the platform" } else { "none" };
        unchecked.push(format!("PDBs: the input has {has}; add `oc get pdb -A -o json` to it."));
    }
    if view.coverage.live || !snapshot.has_any(Kind::VirtualMachine) {
        let why = why_unread(&Scope::all(Kind::VirtualMachine), "oc get vmi -A", view, snapshot);
        unchecked
            .extend(why.map(|why| format!("Virtual machines that cannot migrate, if the cluster runs any: {why}.")));
    }
    let input_lacks_pods = !view.coverage.live && snapshot.sight(&Scope::all(Kind::Pod)).is_none();
    if input_lacks_pods || databases::lack_pods(view, snapshot) {
        let scope = databases::scope(snapshot).unwrap_or(Scope::all(Kind::Pod));
        let why =
            why_unread(&scope, "oc get pods -A", view, snapshot).unwrap_or("the primary's pod was not found".into());
        unchecked.push(format!("Whether each CloudNativePG primary has a replica to switch to: {why}."));
    }
    unchecked
}

/// `None` if the cluster has answered. `command` gets the objects for an input that lacks them.
fn why_unread(scope: &Scope, command: &str, view: &ClusterView, snapshot: &Snapshot) -> Option<String> {
    let resource = scope.kind.resource();
    Some(match snapshot.sight(scope) {
        _ if !view.coverage.live => format!("the input lacks the {resource}; add `{command} -o json` to it"),
        Some(Sight::Lost { loss, .. }) if loss.forbidden => {
            format!("there is no permission to read {resource}, which the default install grants")
        }
        Some(Sight::Lost { loss, .. }) => loss.why.clone(),
        Some(Sight::Current { .. } | Sight::Absent { .. }) => return None,
        None => format!("the {resource} have not been read yet"),
    })
}
