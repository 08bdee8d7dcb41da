//! What readiness did not look at, and that does not keep it from `ready`.

use super::question::{Question, Way};
use super::{budgets, webhooks};
use crate::model::platform::upgrade;
use crate::model::view::ClusterView;
use crate::resource::Kind;
use crate::resource::condition::Type;
use crate::snapshot::{Sight, Snapshot};

const NEVER: &str = "Firing alerts, the etcd backup, use of removed APIs, and spare capacity.";

pub fn all(view: &ClusterView, snapshot: &Snapshot, question: &Question) -> Vec<String> {
    let mut unchecked = Vec::new();
    if view.is_hosted {
        unchecked.push("Node pools: a hosted cluster's are updated separately, from its management cluster.".into());
    } else {
        unchecked.extend(why_no_webhooks(view, snapshot).map(|why| format!("Webhooks: {why}.")));
    }
    if !view.coverage.live && !budgets::are_checked(view, snapshot) {
        let has = if snapshot.has_any(Kind::Budget) { "only the platform's, as archives do" } else { "none" };
        unchecked.push(format!("Disruption budgets: the input has {has}. Add `oc get pdb -A -o json`."));
    }
    if let (Way::Via(via), Some(to)) = (&question.way, &question.to) {
        unchecked.push(format!(
            "Most of the second hop: operators, admin acks and risks speak of {to} only once the cluster is at {via}. \
             Run `preflight --to {to}` then, and `preflight --unpause` before the last step."
        ));
    }
    if question.way == Way::Unpause {
        unchecked.push("Firing alerts, and spare capacity.".into());
        return unchecked;
    } else if question.to.is_none() {
        unchecked.push("The risks of a particular release: `preflight --to VERSION` checks them.".into());
    } else if upgrade::conditions(snapshot).when_true(Type::RetrievedUpdates).is_none() {
        let why = if view.coverage.times {
            "there is no answer from an update service, as is normal for a disconnected cluster"
        } else {
            "that is not read from a paste"
        };
        unchecked.push(format!("Whether the release is recommended: {why}."));
    }
    unchecked.push(NEVER.into());
    unchecked
}

fn why_no_webhooks<'a>(view: &ClusterView, snapshot: &'a Snapshot) -> Option<&'a str> {
    Some(match snapshot.sight(&webhooks::scope()) {
        Some(Sight::Lost { loss, .. }) if loss.forbidden => {
            "reading them is forbidden. Grant `get` on kubeapiservers/cluster "
        }
        Some(Sight::Lost { loss, .. }) => &loss.why,
        _ if snapshot.has_any(Kind::KubeApiServer) => return None,
        _ if view.coverage.live => "the cluster has not shown them",
        _ => "add `oc get kubeapiserver cluster -o json` to the input",
    })
}
