//! What holds a drain when no budget in sight does: a pod that will not end, a virtual machine that has not
//! migrated, or a refusal in the machine-config controller's log.

use super::drains::Drain;
use super::named;
use crate::model::explain::findings::link::LinkKind;
use crate::model::explain::findings::wording::{after_colon, lasting};
use crate::model::explain::findings::{Finding, FindingKind, Trouble, Words, commands, virtual_machines};
use crate::model::progress::status::situation::Situation;
use crate::prose;
use crate::resource::api::Resource;
use crate::resource::pod::VIRTUAL_MACHINE;
use crate::resource::{Eviction, Kind, Pod, VirtualMachine, mentions};
use crate::snapshot::Snapshot;
use jiff::SignedDuration;

/// The controller tries again at least every five minutes, so a refusal that it has not repeated for this long is over.
const REPEATED_WITHIN: SignedDuration = SignedDuration::from_mins(15);

pub fn terminating(situation: &Situation, drain: &Drain) -> Vec<Finding> {
    let is_lingering = |pod: &&&Pod| situation.has_lasted(pod.terminating_since(), situation.thresholds.drain);
    let findings = drain.pods.iter().filter(is_lingering).map(|pod| {
        let (metadata, since) = (&pod.metadata, pod.terminating_since());
        let grace_left = metadata.deletion_timestamp.filter(|end| *end > situation.now);
        let (reason, why) = match (&metadata.finalizers[..], grace_left) {
            ([], Some(end)) => {
                let left = prose::duration(end.duration_since(situation.now));
                (
                    Trouble::GracePeriod,
                    Words::new(format!("its grace period has {left} to run"), "its grace period has not ended"),
                )
            }
            ([], None) => (Trouble::GracePeriod, "its grace period is over, and it is still there".into()),
            (finalizers, _) => {
                (Trouble::Finalizer, format!("it is kept by finalizer {}", prose::names(finalizers, 3)).into())
            }
        };
        let (subject, lasting) = (pod.key(), lasting(situation, since));
        let message = lasting
            .within(|lasting| format!("Pod {subject} has been terminating{lasting}, "))
            .then(why.within(|why| format!("and holds up the drain of node {}: {why}.", drain.node)));
        Finding::new(FindingKind::PodTerminating, reason, &subject, message, commands::as_yaml(Kind::Pod, &subject))
            .on_node(drain.node)
            .then(LinkKind::Pod, &subject)
    });
    findings.collect()
}

/// The virtual machines that the drain waits for, as `NAMESPACE/NAME`.
pub fn migrating(drain: &Drain) -> Vec<String> {
    let machines = drain.pods.iter().filter(|pod| pod.needs_eviction());
    machines
        .filter_map(|pod| Some(format!("{}/{}", pod.metadata.namespace, pod.owner(VIRTUAL_MACHINE)?.name)))
        .collect()
}

/// Only the VirtualMachineInstance shows this. Its pod and its budget look like those of any other.
pub fn not_migratable(drain: &Drain, snapshot: &Snapshot) -> Vec<Finding> {
    let on_node = snapshot.objects::<VirtualMachine>().iter().filter(|machine| machine.status.node_name == drain.node);
    on_node.filter_map(|machine| virtual_machines::not_migratable(machine, FindingKind::DrainBlocked)).collect()
}

/// From 2025 KubeVirt makes no budgets, and a webhook refuses the eviction until the machine has migrated.
pub fn unmigrated(drain: &Drain) -> Vec<Finding> {
    let pods = drain.pods.iter().filter(|pod| drain.is_slow && pod.needs_eviction());
    let findings = pods.filter_map(|pod| {
        let machine = &pod.owner(VIRTUAL_MACHINE)?.name;
        let message =
            format!("Virtual machine {machine} has not migrated off node {}, so pod {} stays.", drain.node, pod.key());
        let next = commands::describe("virtualmachineinstance", &pod.metadata.namespace, machine);
        let finding = Finding::new(FindingKind::DrainBlocked, Trouble::NotMigrated, &pod.key(), message, next);
        Some(finding.on_node(drain.node).then(LinkKind::Pod, &pod.key()))
    });
    findings.collect()
}

/// `is_alone` says that no other drain is long, so that refusals without a node must be this one's.
pub fn logged(drain: &Drain, is_alone: bool, snapshot: &Snapshot) -> Vec<Finding> {
    let evictions = snapshot.objects::<Eviction>();
    let newest = evictions.iter().filter_map(|eviction| eviction.last_tried).max();
    let is_current = |eviction: &Eviction| {
        eviction
            .last_tried
            .zip(newest)
            .is_none_or(|(tried, newest)| Some(tried) >= drain.since && newest.duration_since(tried) < REPEATED_WITHIN)
    };
    let is_its_own = |eviction: &Eviction| eviction.node == drain.node || (eviction.node.is_empty() && is_alone);
    // A virtual machine's pod is refused for as long as it migrates.
    let is_expected = |eviction: &Eviction| eviction.metadata.name.starts_with("virt-launcher-") && !drain.is_slow;
    let refused = evictions.iter().filter(|each| is_current(each) && is_its_own(each) && !is_expected(each));
    refused.map(|eviction| refusal(drain, eviction)).collect()
}

fn refusal(drain: &Drain, eviction: &Eviction) -> Finding {
    let (subject, node) = (eviction.key(), drain.node);
    if let Some(webhook) = mentions::webhooks(&eviction.error).first() {
        let finding = named::webhook(webhook, &format!("the eviction of pod {subject} from node {node}"));
        return finding.on_node(node).then(LinkKind::Webhook, &webhook.name);
    }
    let why = after_colon(&eviction.error);
    let message = format!("The machine-config controller cannot evict pod {subject} from node {node}{why}.");
    let next = commands::budgets_in(&eviction.metadata.namespace);
    Finding::new(FindingKind::DrainBlocked, Trouble::EvictionRefused, &subject, message, next)
        .on_node(node)
        .then(LinkKind::Pod, &subject)
}
