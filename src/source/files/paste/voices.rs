//! Whose a message is, and of which condition, by how it begins.

use super::clue::Topic;
use crate::resource::condition::Type;
use crate::resource::{mentions, progressing};

const MACHINE_CONFIG: &str = "machine-config";

/// The message is of the condition's bad state.
pub struct Voice {
    /// `Unknown` is some operator.
    pub topic: Topic,
    pub r#type: Type,
}

/// An operator, or none for the ClusterVersion.
const OPENINGS: &[(&str, Option<&str>, Type)] = &[
    ("Precondition \"", None, Type::ReleaseAccepted),
    ("Preconditions failed for payload", None, Type::ReleaseAccepted),
    ("Multiple precondition checks failed", None, Type::ReleaseAccepted),
    ("Retrieving payload failed", None, Type::ReleaseAccepted),
    ("Loading payload failed", None, Type::ReleaseAccepted),
    ("Verifying payload failed", None, Type::ReleaseAccepted),
    ("The update cannot be verified", None, Type::ReleaseAccepted),
    ("Multiple errors are preventing progress", None, Type::Failing),
    ("Some cluster operators are still updating", None, Type::Failing),
    ("Cluster not available for ", Some(MACHINE_CONFIG), Type::Available),
    ("Failed to resync ", Some(MACHINE_CONFIG), Type::Degraded),
    ("error during syncRequiredMachineConfigPools", Some(MACHINE_CONFIG), Type::Degraded),
    ("timed out waiting for the condition during sync", Some(MACHINE_CONFIG), Type::Degraded),
    ("pool master has not progressed", Some(MACHINE_CONFIG), Type::Degraded),
    ("The \"default\" ingress controller reports Available", Some("ingress"), Type::Available),
    ("The \"default\" ingress controller reports Degraded", Some("ingress"), Type::Degraded),
    ("DNS \"default\" is unavailable", Some("dns"), Type::Available),
    ("DNS \"default\" reports Progressing", Some("dns"), Type::Progressing),
    ("Failed to rollout the stack", Some("monitoring"), Type::Degraded),
    ("Rollout of the monitoring stack failed", Some("monitoring"), Type::Degraded),
];

/// Most operators start each line with the controller that it is from, as in `EtcdMembersDegraded:`.
const CONTROLLERS: &[(&str, &str)] = &[
    ("Etcd", "etcd"),
    ("ClusterMember", "etcd"),
    ("OAuth", "authentication"),
    ("WellKnown", "authentication"),
    ("RouterCerts", "authentication"),
    ("RouteHealth", "console"),
    ("SyncLoopRefresh", "console"),
    ("ImagePruner", "image-registry"),
    ("NodeCADaemon", "image-registry"),
];

/// Several operators share the other controllers, and then only what the line names can tell.
const OPERANDS: &[(&str, &str)] = &[
    ("openshift-oauth-apiserver", "authentication"),
    ("openshift-apiserver", "openshift-apiserver"),
    ("kube-controller-manager", "kube-controller-manager"),
    ("kube-scheduler", "kube-scheduler"),
    ("kube-apiserver", "kube-apiserver"),
    ("etcd", "etcd"),
];

pub fn of(message: &str) -> Option<Voice> {
    let voice = |operator: Option<&str>, r#type| {
        Some(Voice { topic: operator.map_or(Topic::Version, |name| Topic::Operator(name.into())), r#type })
    };
    let begins = |openings: &[&str]| openings.iter().any(|opening| message.starts_with(opening));
    let start = &message[..message.floor_char_boundary(300)];
    if let Some((_, operator, r#type)) = OPENINGS.iter().find(|(opening, ..)| message.starts_with(opening)) {
        voice(*operator, *r#type)
    } else if begins(&["Cluster operator "]) && mentions::not_upgradeable(start).is_some() {
        voice(None, Type::Upgradeable)
    } else if begins(&["Unable to apply "]) {
        is_machine_configs(start).then(|| voice(Some(MACHINE_CONFIG), Type::Degraded))?
    } else if begins(&["Could not update "]) && start.split(' ').nth(4).is_some_and(|name| name.starts_with('"'))
        || begins(&["Cluster operator"]) && !mentions::troubled_operators(start).is_empty()
        || begins(&["deployment openshift-"]) && !mentions::stuck_workloads(start).is_empty()
    {
        voice(None, Type::Failing)
    } else if begins(&["DaemonSet \"", "Deployment \""]) && start.split(' ').nth(1)?.contains("openshift-") {
        voice(Some("network"), if start.contains("not making progress") { Type::Degraded } else { Type::Progressing })
    } else if begins(&["failed calling webhook \"", "admission webhook \""]) {
        Some(Voice { topic: Topic::Unknown, r#type: Type::Degraded })
    } else {
        of_controller(start)
    }
}

/// It says `Unable to apply V:` as the ClusterVersion does, but goes on in words of its own.
fn is_machine_configs(message: &str) -> bool {
    let Some(sentence) = progressing::sentence(message) else { return false };
    let ends_early = progressing::release(sentence).is_some_and(|release| sentence.ends_with(release));
    let words = ["error during", "timed out waiting", "sync", "pool", "failed to", "machine-config", "MachineConfig"];
    ends_early && message[sentence.len()..].starts_with(": ") && words.iter().any(|word| message.contains(word))
}

fn of_controller(message: &str) -> Option<Voice> {
    let controller =
        message.split(' ').next()?.strip_suffix(':').filter(|word| word.starts_with(char::is_uppercase))?;
    let is_its_end = |r#type: &Type| controller.strip_suffix(r#type.as_str()).is_some_and(|rest| !rest.is_empty());
    let r#type = [Type::Degraded, Type::Available, Type::Progressing].into_iter().find(is_its_end)?;
    let by_controller = CONTROLLERS.iter().find(|(opening, _)| controller.starts_with(opening));
    let operator = by_controller.or_else(|| OPERANDS.iter().find(|(operand, _)| message.contains(operand)));
    Some(Voice { topic: operator.map_or(Topic::Unknown, |(_, name)| Topic::Operator((*name).into())), r#type })
}
