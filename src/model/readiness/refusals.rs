//! What makes the cluster refuse to begin. Each operator's own Upgradeable condition is read, since the ClusterVersion's
//! copy of them trails by minutes.

use super::finding::{Effect, Finding, Kind};
use super::target::Target;
use crate::model::diagnosis::commands;
use crate::model::diagnosis::wording::{coded_explanation, explanation};
use crate::model::facts::Facts;
use crate::model::facts::levels::VERSION;
use crate::prose;
use crate::resource::cluster_version::UPGRADEABLE_PARTS;
use crate::resource::condition::{Condition, Type};
use crate::resource::version;

const ADMIN_ACK: &str = "AdminAckRequired";
const OVERRIDES_SET: &str = "ClusterVersionOverridesSet";

/// By a part of the reason. Each release adds reasons, and their own messages then have to do.
const REMEDIES: [(&str, &str); 10] = [
    ("IncompatibleOperatorsInstalled", "Update or remove the operators that it names."),
    ("MissingUpgradeableAnnotation", "Prepare the new release's credentials, then set the annotation that it names."),
    ("MissingRootCredential", "Restore the Secret that it names."),
    ("KubeletMinorVersion", "Unpause the pools, and let their nodes catch up first."),
    ("DegradedPool", "Mend the degraded pool."),
    ("PoolUpdating", "Wait for the pools to finish."),
    ("OpenShiftSDNConfigured", "Migrate the network to OVN-Kubernetes."),
    ("NoUpgrade", "This feature set cannot be undone, so a new minor release needs a new cluster."),
    ("UnsupportedConfigOverrides", "Remove `spec.unsupportedConfigOverrides` from the operator's configuration."),
    ("ResourceDeletesInProgress", "Wait for the deletions, and look for finalizers if they do not end."),
];

pub fn findings(facts: &Facts, target: Option<&Target>) -> Vec<Finding> {
    let is_patch = target.is_some_and(Target::is_patch);
    let mut findings = Vec::from_iter(overrides(facts, is_patch));
    for condition in own_reasons(facts) {
        let mut finding = not_upgradeable(VERSION, "The cluster", &condition, is_patch, commands::UPGRADE.into());
        if condition.reason == ADMIN_ACK {
            finding = with_acknowledgement(finding, facts);
        }
        findings.push(finding);
    }
    for operator in &facts.operators.all {
        let (name, refusal) = (operator.name(), operator.object.status.conditions.when_false(Type::Upgradeable));
        let (who, next) = (format!("Operator {name}"), commands::describe_operator(name));
        findings.extend(refusal.map(|condition| not_upgradeable(name, &who, condition, is_patch, next)));
    }
    findings.extend(refused_request(facts, target));
    findings
}

fn not_upgradeable(subject: &str, who: &str, condition: &Condition, is_patch: bool, next: String) -> Finding {
    let (effect, verb) =
        if is_patch { (Effect::Advice, "allows this patch, but") } else { (Effect::Refuses, "allows") };
    let message = format!("{who} {verb} no new minor release{}.", coded_explanation(condition));
    let known = REMEDIES.iter().find(|(reason, _)| condition.reason.contains(reason));
    let remedy = known.map_or("Clear the cause that it names.", |(_, remedy)| remedy);
    Finding::new(Kind::NotUpgradeable, subject, effect, message, remedy, next)
}

/// The ClusterVersion's reasons, without those that are reported from their source.
fn own_reasons(facts: &Facts) -> Vec<Condition> {
    let conditions = facts.upgrade.conditions();
    let Some(whole) = conditions.when_false(Type::Upgradeable) else { return Vec::new() };
    let mut reasons =
        Vec::from_iter(UPGRADEABLE_PARTS.iter().filter_map(|r#type| conditions.when_false(*r#type)).cloned());
    let listed = if whole.reason == "MultipleReasons" { bullets(whole) } else { vec![whole.clone()] };
    for reason in listed {
        if !reasons.iter().any(|known| known.reason == reason.reason) {
            reasons.push(reason);
        }
    }
    let has_overrides = facts.upgrade.overrides().next().is_some();
    reasons.retain(|each| {
        each.reason != "UpdateInProgress" && !(each.reason == OVERRIDES_SET && has_overrides) && !is_a_copy(each, facts)
    });
    reasons
}

/// The first line ends with the reasons, and a bullet follows for each. The operators' bullet has bullets of its own.
fn bullets(whole: &Condition) -> Vec<Condition> {
    let mut parts = whole.message.split("\n* ");
    let Some((_, reasons)) = parts.next().and_then(|first| first.split_once("for multiple reasons: ")) else {
        return vec![whole.clone()];
    };
    let mut among_operators = false;
    let mut messages = parts.filter(|part| {
        let is_nested = among_operators && part.starts_with("Cluster operator ");
        among_operators |= part.starts_with("Multiple cluster operators");
        !is_nested
    });
    let condition = |reason: &str| Condition {
        reason: reason.trim().to_owned(),
        message: messages.next().unwrap_or_default().to_owned(),
        ..whole.clone()
    };
    reasons.split(',').map(condition).collect()
}

fn is_a_copy(reason: &Condition, facts: &Facts) -> bool {
    let operators = facts.operators.all.iter();
    let mut refusals = operators.filter_map(|operator| operator.object.status.conditions.when_false(Type::Upgradeable));
    let speaks_of_operators = reason.reason == "ClusterOperatorsNotUpgradeable"
        || (reason.message.starts_with("Cluster operator ") && reason.message.contains("should not be upgraded"));
    // A table of operators has no column for Upgradeable.
    let shows_every_refusal = facts.coverage.all_operators && facts.coverage.times;
    (speaks_of_operators && shows_every_refusal) || refusals.any(|own| own.reason == reason.reason)
}

/// The condition's message lacks the key that acknowledges it.
fn with_acknowledgement(finding: Finding, facts: &Facts) -> Finding {
    let key = match current_minor(facts) {
        Some(minor @ (8 | 11 | 12 | 13 | 15 | 18)) => {
            format!("ack-4.{minor}-kube-1.{}-api-removals-in-4.{}", minor + 14, minor + 1)
        }
        Some(19) => "ack-4.19-admissionregistration-v1beta1-api-removals-in-4.20".into(),
        _ => {
            let remedy = "Do what each gate asks, then set its key to \"true\" in the ConfigMap admin-acks.";
            return Finding { remedy: remedy.into(), next: commands::ADMIN_GATES.into(), ..finding };
        }
    };
    let remedy = "Check that nothing uses the APIs that go away (`oc get apirequestcounts`), then acknowledge.";
    Finding::new(finding.kind, VERSION, finding.effect, finding.message, remedy, commands::acknowledge(&key))
}

fn overrides(facts: &Facts, is_patch: bool) -> Option<Finding> {
    facts.upgrade.overrides().next()?;
    let names = prose::names(facts.upgrade.overrides().map(|each| format!("{} {}", each.kind, each.name)), 3);
    let refuses_patches = current_minor(facts).is_some_and(|minor| (6..=21).contains(&minor));
    let what = if refuses_patches { "no update at all" } else { "no new minor release" };
    let effect = if is_patch && !refuses_patches { Effect::Advice } else { Effect::Refuses };
    let message = format!("The cluster allows {what} while overrides leave {names} unmanaged.");
    Some(Finding::new(Kind::NotUpgradeable, VERSION, effect, message, "Remove the overrides.", commands::OVERRIDES))
}

fn refused_request(facts: &Facts, target: Option<&Target>) -> Option<Finding> {
    let request = facts.request.as_ref()?;
    let (release, why) = (request.release.as_deref().unwrap_or(VERSION), explanation(request.refusal.as_ref()?));
    let effect = if target.is_some_and(|target| target.name == release) { Effect::Refuses } else { Effect::Advice };
    let message = format!("The cluster is refusing a request for {release}{why}.");
    let remedy =
        "It keeps retrying, so the update may start unattended; `oc adm upgrade --clear` withdraws the request.";
    Some(Finding::new(Kind::ReleaseRefused, release, effect, message, remedy, commands::UPGRADE))
}

/// Of a release 4.y.
fn current_minor(facts: &Facts) -> Option<u64> {
    let current = version::parse(facts.upgrade.target.as_deref()?)?;
    (current.major == 4).then_some(current.minor)
}
