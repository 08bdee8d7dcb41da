//! The evidence that `ready` needs. What is forbidden, failing, left out or undecodable makes the answer `unknown`.

use super::budgets;
use super::question::Question;
use crate::model::explain::findings::{Finding, FindingKind, MOST_OF_A_KIND, Trouble, commands, objects};
use crate::model::view::ClusterView;
use crate::model::view::visibility::Watched;
use crate::resource::Kind;
use crate::resource::pool::MASTER;
use crate::snapshot::{Scope, Sight, Snapshot};

/// Someone may accept each of these by name.
pub fn findings(view: &ClusterView, snapshot: &Snapshot) -> Vec<Finding> {
    let lacks_pools = view.visibility.unseen(Watched::Pools).is_some() || view.pool(MASTER).is_none();

    let lacks_nodes = if view.coverage.live {
        view.visibility.unseen(Watched::Nodes).is_some() || (view.nodes.len() == 0 && !view.is_hosted)
    } else {
        view.nodes.len() < view.size().max(1)
    };
    let lacking = [
        (Kind::Pool, lacks_pools && !view.is_hosted),
        (Kind::Node, lacks_nodes),
        (Kind::Budget, view.coverage.live && !budgets::are_checked(view, snapshot)),
    ];
    let not_seen = lacking.into_iter().filter(|(_, lacks)| *lacks).map(|(kind, _)| not_seen(kind, view, snapshot));
    let malformed = snapshot.malformed.iter().filter(|((kind, _), _)| *kind != Kind::Pod).take(MOST_OF_A_KIND);
    let malformed = malformed.map(|((kind, key), object)| objects::malformed(*kind, key, &object.why));
    let accept = |finding: Finding| {
        let remedy = format!("To go on anyway, add `--ignore {}`.", finding.subject);
        finding.remedy(&remedy)
    };
    not_seen.chain(malformed).map(accept).collect()
}

fn not_seen(kind: Kind, view: &ClusterView, snapshot: &Snapshot) -> Finding {
    let resource = kind.resource();
    let message = match snapshot.sight(&Scope::all(kind)) {
        Some(Sight::Lost { loss, .. }) if !loss.why.is_empty() => {
            format!("The {resource} cannot be read: {}.", loss.why)
        }
        _ if view.coverage.live => format!("The {resource} have not been read from the cluster yet."),
        _ => format!("The input lacks some or all of the {resource}."),
    };
    Finding::new(FindingKind::NotSeen, Trouble::OutOfSight, resource, message, commands::list(kind))
}

/// Why a cluster at rest cannot be called ready. `unseen` is without what was accepted.
pub fn doubt(view: &ClusterView, question: &Question, unseen: &[Finding]) -> Option<String> {
    let doubt = if view.visibility.lost_since(&[]).is_some() {
        "the cluster cannot be read"
    } else if !view.upgrade.has_history() {
        "the input lacks the ClusterVersion object; pass `oc get clusterversion,co,nodes -o json`"
    } else if view.operators.all.is_empty() || !view.coverage.all_operators {
        "the input lacks the operators; add `oc get co -o json`"
    } else if view.request.is_some() {
        "a release has been requested, and may start at any moment"
    } else if !unseen.is_empty() {
        let subjects = crate::prose::names(unseen.iter().map(|finding| &finding.subject), 3);
        return Some(format!("these could not be read: {subjects}"));
    } else if question.window.is_some() && !view.has_pools_of_upgrade() && !view.is_hosted {
        "without the pools there is no telling whether it fits the window; add `oc get mcp -o json`"
    } else {
        return None;
    };
    Some(doubt.into())
}
