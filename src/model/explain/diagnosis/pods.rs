//! Findings about the pods of a suspect and of its operands.

use super::absent_nodes;
use super::ailment::Ailment;
use super::suspects::Suspect;
use crate::model::explain::findings::link::LinkKind;
use crate::model::explain::findings::{Finding, FindingKind, MOST_OF_A_KIND, Trouble};
use crate::model::platform::homes::Home;
use crate::model::progress::status::Status;
use crate::model::view::levels::VERSION;
use crate::resource::api::Resource;
use crate::resource::{Pod, non_empty};
use crate::snapshot::{Scope, Snapshot};

/// Bounds the requests when a whole run level is stuck. network alone has eight.
const MOST_NAMESPACES: usize = 16;

pub fn scopes(status: &Status, suspects: &[Suspect]) -> Vec<Scope> {
    let is_here = |suspect: &&Suspect| suspect.name != VERSION || !status.situation.view.is_hosted;
    let homes = suspects.iter().filter(is_here).filter_map(|suspect| suspect.home);
    homes.flat_map(Home::namespaces).take(MOST_NAMESPACES).map(|name| Scope::unready_pods_in(&name)).collect()
}

/// The likeliest cause first. A pod that is unready because its node is gives a finding about the node.
pub fn findings(status: &Status, suspect: &Suspect, snapshot: &Snapshot) -> Vec<Finding> {
    let (situation, view) = (&status.situation, status.situation.view);
    let Some(home) = suspect.home else { return Vec::new() };
    let (mut findings, mut ailing) = (Vec::new(), Vec::new());
    for pod in snapshot.objects::<Pod>().iter().filter(|pod| pod.is_unready()) {
        if !is_part_of(home, pod) || is_beside_the_rollout(status, pod) {
            continue;
        }
        match view.nodes.get(&pod.spec.node_name).filter(|node| node.is_down) {
            Some(node) => findings.extend(absent_nodes::under_pod(status, node, pod)),
            None => ailing.extend(Ailment::of(situation, pod).filter(|each| each.is_lasting).map(|each| (pod, each))),
        }
    }
    ailing.sort_by_key(|(pod, ailment)| {
        let gives_no_reason = ailment.trouble == Trouble::NotReady;
        let predates_upgrade = ailment.since.is_some() && view.upgrade.since_start(ailment.since).is_none();
        let is_operand = !pod.metadata.name.starts_with(home.deployment);
        (gives_no_reason, is_operand, predates_upgrade)
    });
    findings.extend(ailing.into_iter().take(MOST_OF_A_KIND).map(|(pod, ailment)| finding(pod, ailment)));
    findings
}

pub fn finding(pod: &Pod, ailment: Ailment) -> Finding {
    let message = ailment.words.within(|words| format!("Pod {} {words}.", pod.key()));
    let finding = Finding::new(FindingKind::PodFailing, ailment.trouble, &pod.key(), message, ailment.next);
    let finding = finding.since(ailment.since).then(LinkKind::Pod, &pod.key());
    // A pod under the wrong SCC can also crash, and then nothing but the SCC's name hints at that.
    match non_empty(&pod.metadata.annotations.scc) {
        Some(scc) if matches!(ailment.trouble, Trouble::Crashing | Trouble::NotStarting) => {
            finding.and(format!("It runs under SCC {scc}."))
        }
        _ => finding,
    }
}

/// Pods that no workload owns are not: catalog pods fail to pull for good in a disconnected cluster, failed installers
/// linger, and guards only mirror another pod's health.
fn is_part_of(home: &Home, pod: &Pod) -> bool {
    let (namespace, name) = (&pod.metadata.namespace, &pod.metadata.name);
    let has_workload = ["ReplicaSet", "DaemonSet", "StatefulSet", "Node"].iter().any(|kind| pod.owner(kind).is_some());
    let downloads_the_release = home.operator == VERSION && name.starts_with("version-");
    (has_workload || pod.is_mirror() || downloads_the_release)
        && Home::owning(namespace, name).is_some_and(|owner| owner.operator == home.operator)
}

/// While machine-config waits for pools, it needs its daemon only on the nodes that they have in hand.
fn is_beside_the_rollout(status: &Status, pod: &Pod) -> bool {
    let rolling = status.awaited.pools.iter().filter(|pool| pool.record.is_rendered());
    let mut picked = rolling.flat_map(|pool| status.situation.view.nodes.census(pool.name()).picked.keys()).peekable();
    pod.owner("DaemonSet").is_some() && picked.peek().is_some() && !picked.any(|node| *node == pod.spec.node_name)
}
