//! Reads the release that is being applied. History decides, not the Progressing condition.

use super::homes::Home;
use crate::model::view::ClusterView;
use crate::model::view::condition::Condition;
use crate::model::view::levels::{Levels, MACHINE_CONFIG, VERSION};
use crate::model::view::upgrade::{Attempt, ManifestFailure, State, Upgrade};
use crate::resource::cluster_version::{self, HistoryEntry, Override};
use crate::resource::condition::{Conditions, Type};
use crate::resource::mentions::{self, Workload};
use crate::resource::{ClusterOperator, ClusterVersion, Node, non_empty, progressing};
use crate::snapshot::Snapshot;
use crate::version;
use jiff::Timestamp;
use std::collections::BTreeSet;
use std::sync::Arc;

static NO_CONDITIONS: Conditions = Conditions(Vec::new());

pub fn cluster_version(snapshot: &Snapshot) -> Option<&ClusterVersion> {
    let versions = snapshot.objects::<ClusterVersion>();
    versions.get(cluster_version::NAME).or(versions.iter().next()).map(Arc::as_ref)
}

/// The conditions of the ClusterVersion, or none if it has not been seen.
pub fn conditions(snapshot: &Snapshot) -> &Conditions {
    cluster_version(snapshot).map_or(&NO_CONDITIONS, |version| &version.status.conditions)
}

/// The objects that are taken out of the cluster-version operator's hands.
pub fn overrides(snapshot: &Snapshot) -> &[Override] {
    cluster_version(snapshot).map_or(&[], |version| &version.spec.overrides)
}

/// The upgrade of one entry of the history. Entries before `index` are requests that were never applied.
pub(super) fn at_entry(cluster_version: &ClusterVersion, index: usize) -> Upgrade {
    let history = &cluster_version.status.history[index..];
    let (entry, desired) = (history.first(), &cluster_version.status.desired);
    let names = [
        entry.map(|entry| &entry.version),
        Some(&desired.version),
        entry.map(|entry| &entry.image),
        Some(&desired.image),
    ];
    let earlier = history.iter().skip(1).find(|entry| entry.is_completed());
    let state = match (entry.is_some_and(HistoryEntry::is_completed), earlier) {
        (true, _) => State::Applied,
        (false, Some(_)) => State::Applying,
        (false, None) => State::Installing,
    };
    Upgrade {
        state: Some(state),
        from: earlier.and_then(|entry| non_empty(&entry.version)).map(str::to_owned),
        target: names.into_iter().flatten().find(|name| !name.is_empty()).cloned(),
        started: entry.and_then(|entry| entry.started_time),
        history: history.iter().map(attempt).collect(),
        ..without_history(cluster_version)
    }
}

fn attempt(entry: &HistoryEntry) -> Attempt {
    Attempt {
        version: entry.version.clone(),
        image: entry.image.clone(),
        is_completed: entry.is_completed(),
        started: entry.started_time,
        ended: entry.completion_time,
    }
}

fn without_history(ClusterVersion { spec, status, .. }: &ClusterVersion) -> Upgrade {
    let message = status.conditions.get(Type::Progressing).map_or("", |condition| &condition.message);
    let mut releases = spec.desired_update.iter().chain([&status.desired]);
    Upgrade {
        is_multi_architecture: releases.any(|release| release.architecture == "Multi"),
        message: message.to_owned(),
        reported_progress: progressing::reported_progress(message),
        failing: status.conditions.when_true(Type::Failing).map(Condition::from),
        ..Upgrade::default()
    }
}

/// Without a history, the newest release that an operator is on or names is the target, and any other means an
/// update. So do masters on different kubelets.
pub(super) fn inferred_from(snapshot: &Snapshot) -> Upgrade {
    let of_release = snapshot
        .objects::<ClusterOperator>()
        .iter()
        .filter(|operator| operator.has_release_mark() || Levels::of(None).known(&operator.metadata.name).is_some());
    let mut versions: BTreeSet<&str> = of_release.clone().filter_map(|operator| operator.version()).collect();
    let named = of_release.clone().filter_map(|operator| operator.target()).next();
    let masters_differ = masters_differ(snapshot);

    // While masters roll, machine-config alone is still on the release before.
    let shows_target = |operator: &&Arc<ClusterOperator>| !masters_differ || operator.metadata.name != MACHINE_CONFIG;
    let reported = of_release.filter(shows_target).filter_map(|operator| operator.version());
    let target = version::newest(reported.chain(named));
    versions.retain(|version| Some(*version) != target);
    let is_applying = masters_differ || named.is_some() || !versions.is_empty();
    Upgrade {
        state: match target {
            None if !masters_differ => None,
            _ => Some(if is_applying { State::Applying } else { State::Applied }),
        },
        from: if versions.len() == 1 { versions.first().map(|only| (*only).to_owned()) } else { None },
        target: target.map(str::to_owned),
        is_inferred: true,
        masters_differ,
        ..cluster_version(snapshot).map(without_history).unwrap_or_default()
    }
}

/// Whether the masters are on different kubelets, as they are while they take a new release.
pub(super) fn masters_differ(snapshot: &Snapshot) -> bool {
    let masters = snapshot.objects::<Node>().iter().filter(|node| node.is_master());
    let kubelets: BTreeSet<_> = masters.filter_map(|node| non_empty(&node.status.node_info.kubelet_version)).collect();
    kubelets.len() > 1
}

/// Before ReleaseAccepted, history's start includes any time spent refused. Failing turned False when that ended.
pub(super) fn accepted(snapshot: &Snapshot, view: &ClusterView) -> Option<Timestamp> {
    let conditions = conditions(snapshot);
    if conditions.get(Type::ReleaseAccepted).is_none() && view.operators.counted().all(|operator| operator.lagging) {
        view.upgrade.started.max(conditions.false_since(Type::Failing))
    } else {
        view.upgrade.started
    }
}

pub(super) fn manifest_failure(view: &ClusterView) -> Option<ManifestFailure> {
    let failing = view.upgrade.failing.as_ref()?;
    let is_refusal = view.request.as_ref().is_some_and(|request| request.refusal.as_ref() == Some(failing));
    let is_own = failing.reason.starts_with("UpdatePayload")
        || failing.reason.starts_with("Workload")
        || (failing.reason.is_empty() && !mentions::stuck_workloads(&failing.message).is_empty())
        || (matches!(failing.reason.as_str(), "MultipleErrors" | "")
            && ["Could not update ", "* deployment "].iter().any(|words| failing.message.contains(words)));
    let is_in_release = |name: &str| view.operators.get(name).map_or(!view.coverage.all_operators, |each| each.counted);
    (is_own && !is_refusal)
        .then(|| ManifestFailure { condition: failing.clone(), blamed: blamed_in(&failing.message, is_in_release) })
}

/// An operator's Deployment that does not roll out is that operator's trouble. Any other failure of the
/// cluster-version operator is its own.
pub fn blamed_in(message: &str, is_in_release: impl Fn(&str) -> bool) -> Vec<String> {
    let owner = |workload: Workload| {
        Some(Home::owning(&workload.namespace?, &workload.name)?.operator).filter(|name| is_in_release(name))
    };
    let workloads = mentions::stuck_workloads(message).into_iter();
    let mut blamed: Vec<_> = workloads.map(|workload| owner(workload).unwrap_or(VERSION).to_owned()).collect();
    if blamed.is_empty() || message.contains("Could not update ") {
        blamed.push(VERSION.to_owned());
    }
    blamed
}
