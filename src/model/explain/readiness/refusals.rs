//! What makes the cluster, or `oc`, refuse to begin. Each operator's own Upgradeable condition is read, since the
//! ClusterVersion's copy of them trails by minutes.

use super::acks;
use super::target::Target;
use crate::model::explain::findings::commands::{self, Command};
use crate::model::explain::findings::operators::refused_release;
use crate::model::explain::findings::wording::{after_colon, coded_explanation};
use crate::model::explain::findings::{Finding, FindingKind, Trouble, Words};
use crate::model::platform::upgrade;
use crate::model::progress::status::situation::Situation;
use crate::model::view::ClusterView;
use crate::model::view::levels::VERSION;
use crate::resource::ClusterOperator;
use crate::resource::cluster_version::UPGRADEABLE_PARTS;
use crate::resource::condition::{Condition, Type};
use crate::snapshot::Snapshot;
use crate::{prose, version};
use itertools::Itertools;

/// From 4.23 the ClusterVersion gives this reason for an admin ack, and for its copy of an operator's refusal.
const UNNAMED_REASON: &str = "RiskNameNotCompatibleWithReasonProperty";

/// By a part of the reason or, where a bullet has none, of the message. Each release adds reasons, and their own
/// messages then have to do.
const REMEDIES: [(&[&str], &str); 11] = [
    (
        &["AdminAckRequired"],
        "Do what the gate with this text asks. Then set its key to \"true\" in the ConfigMap admin-acks of openshift-config.",
    ),
    (&["IncompatibleOperatorsInstalled"], "Update those operators to versions that support the next release."),
    (
        &["MissingUpgradeableAnnotation"],
        "Prepare the new release's credentials, then set the annotation that the message names.",
    ),
    (&["MissingRootCredential"], "Restore the Secret that the message names."),
    (&["KubeletMinorVersion"], "Let the nodes catch up first. Unpausing their pools drains and reboots them."),
    (&["DegradedPool"], "Fix the degraded pool."),
    (&["PoolUpdating"], "Wait for the pools to finish."),
    (&["OpenShiftSDNConfigured"], "Plan the migration to OVN-Kubernetes, which reboots every node."),
    (&["NoUpgrade"], "This feature set cannot be undone, so a new minor release needs a new cluster."),
    (
        &["UnsupportedConfigOverrides"],
        "Find out why the operator has `spec.unsupportedConfigOverrides`, and then remove them.",
    ),
    (&["ResourceDelet", "resource deletions"], "Wait for the deletions. If they do not end, find out what holds them."),
];

pub fn findings(situation: &Situation, snapshot: &Snapshot, target: Option<&Target>) -> Vec<Finding> {
    let view = situation.view;
    let is_patch = target.is_some_and(Target::is_patch);
    let mut findings = Vec::from_iter(overrides(view, snapshot, is_patch));
    let due = acks::due(view, snapshot);
    for reason in own_reasons(view, snapshot) {
        let may_be_a_gate = ["AdminAckRequired", UNNAMED_REASON].contains(&reason.reason.as_str());
        let next = if may_be_a_gate { commands::ADMIN_GATES } else { commands::UPGRADE };
        let finding = not_upgradeable(VERSION, "The cluster", &reason, is_patch, next);
        let is_of_gates =
            reason.reason == "AdminAckRequired" || due.iter().any(|(_, text)| reason.message.contains(text.trim()));
        findings.push(if is_of_gates && !due.is_empty() { acks::with_command(finding, &due) } else { finding });
    }
    for operator in snapshot.objects::<ClusterOperator>().iter() {
        let (name, refusal) =
            (operator.metadata.name.as_str(), operator.status.conditions.when_false(Type::Upgradeable));
        let (who, next) = (format!("Operator {name}"), commands::describe_operator(name));
        findings.extend(refusal.map(|condition| not_upgradeable(name, &who, condition, is_patch, next)));
    }
    if let Some(refusal) = refused_release(situation) {
        let is_the_target = target.is_some_and(|target| target.name == refusal.subject);
        findings.push(refusal.blocking(is_the_target));
    }
    if target.is_some()
        && !view.is_hosted
        && !findings.iter().any(|finding| finding.kind == FindingKind::ReleaseRefused && finding.blocking)
    {
        findings.extend(client_refusal(snapshot));
    }
    findings
}

fn refusal(subject: &str, message: impl Into<Words>, next: Command) -> Finding {
    Finding::new(FindingKind::NotUpgradeable, Trouble::Precondition, subject, message, next)
}

fn not_upgradeable(subject: &str, who: &str, condition: &Condition, is_patch: bool, next: Command) -> Finding {
    let verb = if is_patch { "allows this patch, but" } else { "allows" };
    let items = incompatible_operators(condition);
    let why = if items.is_empty() {
        coded_explanation(&condition.into())
    } else {
        let names = items.iter().flat_map(|item| item.split_whitespace()).filter(|word| word.contains('/'));
        let names = prose::names(names.map(|name| name.trim_end_matches([':', ',', '.'])), 3);
        format!(" ({}), because of these OLM operators{}", condition.reason, after_colon(&names))
    };
    let message = format!("{who} {verb} no new minor release{why}.");
    let text = if condition.reason.is_empty() { &condition.message } else { &condition.reason };
    let known = REMEDIES.iter().find(|(signs, _)| signs.iter().any(|sign| text.contains(sign)));
    let remedy = known.map_or("Do what the message asks, or fix the cause that it names.", |(_, remedy)| remedy);
    Finding { items, ..refusal(subject, message, next).remedy(remedy).blocking(!is_patch) }
}

/// OLM lists them on lines of their own from 4.18, and with commas before that.
fn incompatible_operators(condition: &Condition) -> Vec<String> {
    // The ClusterVersion's copy starts with words of its own.
    let message = condition.message.split_once("minor versions: ").map_or(condition.message.as_str(), |(_, own)| own);
    let list = message.split_once(':').filter(|_| condition.reason == "IncompatibleOperatorsInstalled");
    let Some((_, list)) = list else { return Vec::new() };
    let entries = if list.contains("\n- ") { list.split("\n- ") } else { list.split(",") };
    entries.map(prose::quote).filter(|entry| !entry.is_empty()).collect()
}

/// `oc` is stricter than the cluster.
fn client_refusal(snapshot: &Snapshot) -> Option<Finding> {
    let conditions = upgrade::conditions(snapshot);
    let state = [Type::Failing, Type::Invalid, Type::Progressing]
        .into_iter()
        .find(|state| conditions.when_true(*state).is_some())?;
    let message =
        format!("`oc adm upgrade --to` refuses while the ClusterVersion is {}, however briefly.", state.as_str());
    let remedy = "Wait for that to clear, or fix its cause. `--allow-upgrade-with-warnings` overrides this check, but fixes nothing.";
    Some(refusal(VERSION, message, commands::UPGRADE).remedy(remedy).blocking(true))
}

/// The ClusterVersion's reasons, without those that are reported from their source.
fn own_reasons(view: &ClusterView, snapshot: &Snapshot) -> Vec<Condition> {
    let conditions = upgrade::conditions(snapshot);
    let Some(whole) = conditions.when_false(Type::Upgradeable) else { return Vec::new() };
    let parts = Vec::from_iter(UPGRADEABLE_PARTS.iter().filter_map(|r#type| conditions.when_false(*r#type)));
    let mut listed = if whole.reason == "MultipleReasons" { bullets(whole) } else { vec![whole.clone()] };
    listed.retain(|each| parts.iter().all(|part| part.reason != each.reason));

    let has_overrides = !upgrade::overrides(snapshot).is_empty();
    let is_reported = |each: &Condition| {
        let is_of_overrides =
            each.reason.starts_with("ClusterVersionOverrides") || each.message.contains("version overrides");
        let is_of_update = ["UpdateInProgress", "ClusterVersionUpdating"].contains(&each.reason.as_str());
        is_of_update || (is_of_overrides && has_overrides) || is_a_copy(each, view, snapshot)
    };
    parts.into_iter().cloned().chain(listed).filter(|each| !is_reported(each)).collect()
}

/// Up to 4.22 the first line ends with a reason for each bullet, and the operators' bullet has bullets of its own.
fn bullets(whole: &Condition) -> Vec<Condition> {
    let mut parts = whole.message.split("\n* ");
    let listed = parts.next().and_then(|first| first.split_once("for multiple reasons: ")).map_or("", |(_, list)| list);
    let mut among_operators = false;
    let messages = parts.filter(|part| {
        let is_nested = among_operators && part.starts_with("Cluster operator ");
        among_operators |= part.starts_with("Multiple cluster operators");
        !is_nested
    });
    let reasons = listed.split(',').map(str::trim).filter(|reason| !reason.is_empty());
    let pairs = reasons.zip_longest(messages).map(|pair| pair.or_default());
    let bullets: Vec<_> = pairs
        .map(|(reason, message)| Condition { reason: reason.into(), message: message.into(), ..whole.clone() })
        .collect();
    if bullets.is_empty() { vec![whole.clone()] } else { bullets }
}

fn is_a_copy(reason: &Condition, view: &ClusterView, snapshot: &Snapshot) -> bool {
    let operators = snapshot.objects::<ClusterOperator>().iter();
    let mut refusals = operators.filter_map(|operator| operator.status.conditions.when_false(Type::Upgradeable));
    let speaks_of_operators = reason.reason == "ClusterOperatorsNotUpgradeable"
        || (reason.message.starts_with("Cluster operator ") && reason.message.contains("should not be upgraded"));
    // A table of operators has no column for Upgradeable.
    let shows_every_refusal = view.coverage.all_operators && view.coverage.times;
    let is_alike = |own: &str, copy: &str| !own.is_empty() && own.trim() == copy.trim();
    (speaks_of_operators && shows_every_refusal)
        || refusals.any(|own| is_alike(&own.reason, &reason.reason) || is_alike(&own.message, &reason.message))
}

fn overrides(view: &ClusterView, snapshot: &Snapshot, is_patch: bool) -> Option<Finding> {
    upgrade::overrides(snapshot).first()?;
    let names = prose::names(upgrade::overrides(snapshot).iter().map(|each| format!("{} {}", each.kind, each.name)), 3);
    let current = view.upgrade.target.as_deref().and_then(version::parse);
    let refuses_patches = current.is_some_and(|current| current.major == 4 && (6..=21).contains(&current.minor));
    let what = if refuses_patches { "no update at all" } else { "no new minor release" };
    let message = format!("The cluster allows {what} while overrides leave {names} unmanaged.");
    let remedy = "Find out why the overrides were set, because removing them undoes any change to those objects.";
    Some(refusal(VERSION, message, commands::OVERRIDES).remedy(remedy).blocking(refuses_patches || !is_patch))
}
