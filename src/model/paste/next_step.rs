//! In a paste, what a finding would ask for may be just what was pasted. It then asks for the step after that.

use crate::model::explain::findings::commands::{self, Command};
use crate::model::explain::findings::{Finding, FindingKind, Trouble};
use crate::model::platform::download;
use crate::model::platform::homes::Home;
use crate::model::view::ClusterView;
use crate::resource::condition::{Conditions, Type};
use crate::resource::{ClusterOperator, Node, Pod, Pool, mentions};
use crate::snapshot::Snapshot;

pub fn beyond_input(finding: &Finding, view: &ClusterView, snapshot: &Snapshot) -> Option<Command> {
    use FindingKind::*;
    let subject = finding.subject.as_str();
    if view.coverage.live || view.can_date_progress() || finding.next.changes_cluster {
        return None;
    }
    match (finding.kind, finding.reason) {
        (ReleaseRefused, _) => after_download_pod(snapshot).or_else(|| after_refusal(finding, view)),
        // If no operator was left out, there is no such object to ask about.
        (OperatorSlow, _) if view.coverage.all_operators && view.operators.get(subject).is_none() => None,
        (OperatorUnhealthy | OperatorSlow, _) => after_operator(subject, view, snapshot),
        (PoolDegraded | PoolPaused, _) | (PoolSlow, Trouble::NoProgress) | (NodeDegraded, Trouble::Degraded) => {
            Some(about_pool(subject, snapshot))
        }
        (NodeUnavailable | NodeUnmanaged, _) | (NodeSlow, Trouble::Rebooting) => {
            is_described(&snapshot.objects::<Node>().get(subject)?.status.conditions)
                .then(|| commands::pods_on(subject))
        }
        _ => None,
    }
}

/// A row dates no condition but Available.
fn is_described(conditions: &Conditions) -> bool {
    conditions.0.iter().any(|condition| condition.r#type != Type::Available && condition.last_transition_time.is_some())
}

/// If the download pod's row was pasted, its events are what is left to read.
fn after_download_pod(snapshot: &Snapshot) -> Option<Command> {
    let mut pods = snapshot.objects::<Pod>().in_namespace(download::NAMESPACE);
    let pod = pods.find(|pod| pod.metadata.name.starts_with("version-") && pod.is_unready())?;
    Some(commands::describe("pod", download::NAMESPACE, &pod.metadata.name))
}

/// A table has only the short form of a refusal. Any other shows all that `oc adm upgrade` would.
fn after_refusal(finding: &Finding, view: &ClusterView) -> Option<Command> {
    let refusal =
        view.request.as_ref()?.refusal.as_ref().filter(|refusal| refusal.name != Type::Progressing.as_str())?;
    Some(match (finding.reason, mentions::not_upgradeable(&refusal.message)) {
        (Trouble::Signature, _) => commands::SIGNATURES,
        (Trouble::Download, _) => commands::pods_in("openshift-cluster-version"),
        _ if refusal.message.contains("overrides") => commands::OVERRIDES,
        (_, Some(operator)) => commands::describe_operator(&operator),
        (_, None) => commands::DESCRIBE_VERSION,
    })
}

fn after_operator(name: &str, view: &ClusterView, snapshot: &Snapshot) -> Option<Command> {
    let status = snapshot.objects::<ClusterOperator>().get(name).map(|operator| &operator.status);
    let mut messages = status.into_iter().flat_map(|status| &status.conditions.0).map(|condition| &condition.message);
    if let Some(pool) = messages.find_map(|message| mentions::awaited_pool(message)) {
        return Some(about_pool(&pool, snapshot));
    }
    if !status.is_some_and(|status| status.was_described || is_described(&status.conditions)) {
        return Some(commands::describe_operator(name));
    }
    let is_its_own = |pod: &Pod| {
        let (namespace, pod) = (&pod.metadata.namespace, &pod.metadata.name);
        namespace.is_empty() || Home::owning(namespace, pod).is_some_and(|home| home.operator == name)
    };
    let has_its_pods = snapshot.objects::<Pod>().iter().any(|pod| is_its_own(pod));
    Some(if has_its_pods { commands::log_of_operator(view, name) } else { commands::pods_of_operator(view, name) })
}

fn about_pool(name: &str, snapshot: &Snapshot) -> Command {
    if snapshot
        .objects::<Pool>()
        .get(name)
        .is_some_and(|pool| pool.status.was_described || is_described(&pool.status.conditions))
    {
        commands::NODE_STATES
    } else {
        commands::describe_pool(name)
    }
}
