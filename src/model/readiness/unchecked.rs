//! What readiness could not look at, and when that is too much for `ready`.

use super::question::Question;
use super::{budgets, webhooks};
use crate::model::diagnosis::permissions::has_only_the_platforms;
use crate::model::facts::Facts;
use crate::model::status::Status;
use crate::prose;
use crate::resource::Kind;
use crate::resource::condition::Type;
use crate::snapshot::{Scope, Sight, Snapshot};

const NEVER: &str = "Firing alerts, the etcd backup, use of removed APIs, and spare capacity.";

pub fn doubt(status: &Status, snapshot: &Snapshot, question: &Question, is_judged: bool) -> Option<String> {
    let facts = status.situation.facts;
    // A recording that never lists them is of a release that did not know of readiness.
    let awaits_budgets = match snapshot.sight(&Scope::all(Kind::Budget)) {
        Some(Sight::Lost { loss, seen_before, .. }) => !loss.forbidden && !seen_before,
        Some(_) => false,
        None => facts.coverage.live,
    };
    let doubt = if !is_judged {
        "an upgrade is in flight, and readiness can be judged only at rest; `status` says how that one is doing"
    } else if facts.visibility.lost_since(&[]).is_some() {
        "the cluster is out of sight"
    } else if !facts.upgrade.has_cluster_version() || !facts.coverage.history {
        "the input lacks the ClusterVersion object; pass `oc get clusterversion,co,nodes -o json`"
    } else if facts.operators.all.is_empty() || !facts.coverage.all_operators {
        "the input lacks the operators; add `oc get co -o json`"
    } else if status.phase.is_none() {
        "the pools are out of sight, so the last upgrade may not have ended"
    } else if facts.request.is_some() {
        "a release has been asked for, and may start at any moment"
    } else if malformed(snapshot).next().is_some() {
        "some objects could not be decoded"
    } else if awaits_budgets {
        "the disruption budgets have not been listed"
    } else if question.window.is_some() && facts.pools.is_empty() && !facts.is_hosted() {
        "without the pools there is no telling whether it fits the window; add `oc get mcp -o json`"
    } else {
        return None;
    };
    Some(doubt.into())
}

pub fn all(facts: &Facts, snapshot: &Snapshot, question: &Question) -> Vec<String> {
    let missing = |what: &str, scope: Scope, resource: &str, grant: &str| match snapshot.sight(&scope) {
        Some(Sight::Lost { loss, .. }) if loss.forbidden => {
            Some(format!("{what}: reading them is forbidden. Grant {grant}."))
        }
        Some(Sight::Lost { loss, .. }) => Some(format!("{what}: {}.", loss.why)),
        _ if snapshot.has_any(scope.kind) => None,
        Some(_) if scope.kind == Kind::Budget => None,
        _ if facts.coverage.live => Some(format!("{what}: the cluster has not shown them.")),
        _ => Some(format!("{what}: add `oc get {resource} -o json` to the input.")),
    };
    let watched = |what, kind, resource| missing(what, Scope::all(kind), resource, "`list`, as deploy/rbac does");

    let mut unchecked = Vec::from_iter(watched("Operators", Kind::ClusterOperator, "co"));
    unchecked.extend(watched("Nodes", Kind::Node, "nodes"));
    if facts.is_hosted() {
        unchecked.push("Node pools: a hosted cluster's are updated separately, from its management cluster.".into());
    } else {
        unchecked.extend(watched("Pools", Kind::Pool, "mcp"));
        let grant = "`get` on kubeapiservers/cluster (the webhook-check component)";
        unchecked.extend(missing("Webhooks", webhooks::scope(), "kubeapiserver cluster", grant));
    }
    if !budgets::is_single_node(facts) {
        unchecked.extend(watched("Disruption budgets", Kind::Budget, "pdb -A"));
        if !facts.coverage.live && snapshot.has_any(Kind::Budget) && has_only_the_platforms(snapshot) {
            let why = "the input has only the platform's, as archives do. Add `oc get pdb -A -o json`";
            unchecked.push(format!("Applications' disruption budgets: {why}."));
        }
    }
    if question.to.is_none() {
        unchecked.push("The risks of a particular release: `preflight --to VERSION` checks them.".into());
    } else if facts.upgrade.conditions().when_true(Type::RetrievedUpdates).is_none() {
        let why = "there is no answer from an update service, as is normal for a disconnected cluster";
        unchecked.push(format!("Whether the release is recommended: {why}."));
    }
    let malformed = prose::names(malformed(snapshot), 5);
    unchecked.extend((!malformed.is_empty()).then(|| format!("What could not be decoded: {malformed}.")));
    unchecked.push(NEVER.into());
    unchecked
}

fn malformed(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let in_use = snapshot.malformed.keys().filter(|(kind, _)| *kind != Kind::Pod);
    in_use.map(|(kind, key)| format!("{} {key}", kind.name()))
}
