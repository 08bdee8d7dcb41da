//! Findings about the workloads, pods and webhooks that a suspect's messages name.

use super::suspects::Suspect;
use crate::model::explain::findings::commands::{self, Command};
use crate::model::explain::findings::link::LinkKind;
use crate::model::explain::findings::wording::{after_colon, without_preemption};
use crate::model::explain::findings::{Finding, FindingKind, Trouble};
use crate::model::platform::homes::Home;
use crate::prose;
use crate::resource::api::key;
use crate::resource::mentions::{self, Webhook};
use crate::resource::pod::WITHOUT_A_USER;

pub fn workloads(suspect: &Suspect) -> Vec<Finding> {
    let lines = suspect.complaints.iter().flat_map(|message| message.lines());
    let named = lines.flat_map(|line| mentions::stuck_workloads(line).into_iter().map(move |each| (line, each)));
    let findings = named.filter_map(|(line, workload)| {
        let namespace = workload.namespace.or_else(|| Some(suspect.home?.operand_namespace()))?;
        // One message of the cluster-version operator may be about several operators.
        if Home::owning(&namespace, &workload.name).is_some_and(|home| home.operator != suspect.name) {
            return None;
        }
        let subject = key(&namespace, &workload.name);
        let reason = if line.contains("FailedCreate") { Trouble::PodsNotCreated } else { Trouble::RolloutStuck };
        let message = format!("A workload of {} is not rolling out{}.", suspect.title(), after_colon(line));
        let next = commands::describe(&workload.kind, &namespace, &workload.name);
        Some(
            Finding::new(FindingKind::WorkloadStuck, reason, &subject, message, next)
                .then(LinkKind::Workload, &subject),
        )
    });
    findings.collect()
}

pub fn pods(suspect: &Suspect) -> Vec<Finding> {
    let Some(home) = suspect.home else { return Vec::new() };
    let mut findings = Vec::new();
    for message in &suspect.complaints {
        for pod in mentions::failing_pods(message) {
            let namespace = pod.namespace.unwrap_or_else(|| home.operand_namespace());
            let subject = key(&namespace, &pod.name);
            // ingress puts each of its conditions in brackets, one after another.
            let words = without_preemption(pod.trouble.split(".)").next().unwrap_or_default());
            let message = format!("{} reports this about pod {subject}: {}.", suspect.name, prose::quote(words));
            let next = commands::describe("pod", &namespace, &pod.name);
            findings.push(pod_finding(trouble_in(&pod.trouble), &subject, message, next));
        }
        for node in mentions::nodes_without_operand(message) {
            // A static pod is named after its node.
            let opening = if suspect.name == "kube-scheduler" { "openshift-kube-scheduler" } else { suspect.name };
            let subject = key(&home.operand_namespace(), &format!("{opening}-{node}"));
            let message =
                format!("{} finds no pod on master {node}, so its kubelet has not started {subject}.", suspect.name);
            findings.push(pod_finding(
                Trouble::Missing,
                &subject,
                message,
                commands::pods_in(&home.operand_namespace()),
            ));
        }
    }
    findings
}

fn pod_finding(reason: Trouble, subject: &str, message: String, next: Command) -> Finding {
    Finding::new(FindingKind::PodFailing, reason, subject, message, next).then(LinkKind::Pod, subject)
}

fn trouble_in(words: &str) -> Trouble {
    if words.starts_with("cannot be scheduled") {
        Trouble::Unschedulable
    } else if words.contains(WITHOUT_A_USER) {
        Trouble::WrongScc
    } else if words.contains("ImagePull") {
        Trouble::ImagePull
    } else if words.to_lowercase().contains("crashloop") {
        Trouble::Crashing
    } else {
        Trouble::NotStarting
    }
}

/// `has_failing_pod` says that the suspect has one. A webhook that the suspect serves itself then fails for that reason.
pub fn webhooks(suspect: &Suspect, has_failing_pod: bool) -> Vec<Finding> {
    let serves = |webhook: &Webhook| {
        let mut namespaces = suspect.home.into_iter().flat_map(Home::namespaces);
        namespaces.any(|namespace| webhook.detail.contains(&format!(".{namespace}.svc")))
    };
    let named = suspect.messages().flat_map(mentions::webhooks);
    let causes = named.filter(|each| !(has_failing_pod && serves(each)));
    causes.map(|each| webhook(&each, suspect.title()).then(LinkKind::Webhook, &each.name)).collect()
}

/// `victim` is what it stops.
pub fn webhook(webhook: &Webhook, victim: &str) -> Finding {
    let (reason, words) =
        if webhook.denies { (Trouble::Denied, "denies a request") } else { (Trouble::Unreachable, "does not answer") };
    let message = format!("Webhook {} {words}, which stops {victim}{}.", webhook.name, after_colon(&webhook.detail));
    Finding::new(FindingKind::WebhookFailing, reason, &webhook.name, message, commands::WEBHOOKS)
}
