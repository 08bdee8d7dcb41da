//! The release that is being applied, or was applied last. History decides, not the Progressing condition.

use super::levels::{Levels, MACHINE_CONFIG};
use crate::model::words::public_enum;
use crate::resource::cluster_version::{HistoryEntry, Override};
use crate::resource::condition::{Conditions, Type};
use crate::resource::{ClusterOperator, ClusterVersion, Node, non_empty};
use crate::snapshot::Snapshot;
use crate::version;
use jiff::Timestamp;
use std::collections::BTreeSet;
use std::sync::Arc;

static NO_CONDITIONS: Conditions = Conditions(Vec::new());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Installing,
    Applying,
    /// The control plane is on the target. Workers may follow for hours.
    Applied,
}

public_enum!(UpdateKind {
    NewVersion = "new_version",
    /// The same version, from a release image for several architectures.
    MultiArchitecture = "multi_architecture",
    /// The same version, from another release image.
    NewImage = "new_image",
    /// Back to the last completed version, from an update that was abandoned.
    Rollback = "rollback",
});

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Upgrade {
    /// `None` when the input shows nothing of it.
    pub state: Option<State>,
    pub from: Option<String>,
    pub target: Option<String>,
    /// As the cluster dates it, which may be later than the report's time.
    pub started: Option<Timestamp>,
    /// There is no history to go by, so all of this comes from operators and nodes.
    pub is_inferred: bool,
    /// In an inferred upgrade: only some masters have taken it.
    pub masters_differ: bool,
    cluster_version: Option<Arc<ClusterVersion>>,
    /// Where this upgrade stands in the history. Entries before it are requests that were never applied.
    index: usize,
}

impl Upgrade {
    pub(super) fn at_entry(cluster_version: &Arc<ClusterVersion>, index: usize) -> Self {
        let history = &cluster_version.status.history[index..];
        let entry = history.first();
        let desired = &cluster_version.status.desired;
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
        Self {
            state: Some(state),
            from: earlier.and_then(|entry| non_empty(&entry.version)).map(str::to_owned),
            target: names.into_iter().flatten().find(|name| !name.is_empty()).cloned(),
            started: entry.and_then(|entry| entry.started_time),
            cluster_version: Some(Arc::clone(cluster_version)),
            index,
            ..Self::default()
        }
    }

    /// Without a history, the newest release that an operator is on or names is the target, and any other means an
    /// update. So do masters on different kubelets. `cluster_version` has only conditions.
    pub(super) fn inferred_from(snapshot: &Snapshot, cluster_version: Option<&Arc<ClusterVersion>>) -> Self {
        let of_release = snapshot.objects::<ClusterOperator>().iter().filter(|operator| {
            operator.has_release_mark() || Levels::of(None).known(&operator.metadata.name).is_some()
        });
        let mut versions: BTreeSet<&str> = of_release.clone().filter_map(|operator| operator.version()).collect();
        let named = of_release.clone().filter_map(|operator| operator.target()).next();
        let masters = snapshot.objects::<Node>().iter().filter(|node| node.is_master());
        let kubelets: BTreeSet<_> =
            masters.filter_map(|node| non_empty(&node.status.node_info.kubelet_version)).collect();
        let masters_differ = kubelets.len() > 1;

        // While masters roll, machine-config alone is still on the release before.
        let shows_target =
            |operator: &&Arc<ClusterOperator>| !masters_differ || operator.metadata.name != MACHINE_CONFIG;
        let reported = of_release.filter(shows_target).filter_map(|operator| operator.version());
        let target = version::newest(reported.chain(named));
        versions.retain(|version| Some(*version) != target);
        let is_applying = masters_differ || named.is_some() || !versions.is_empty();
        Self {
            state: match target {
                None if !masters_differ => None,
                _ => Some(if is_applying { State::Applying } else { State::Applied }),
            },
            from: if versions.len() == 1 { versions.first().map(|only| (*only).to_owned()) } else { None },
            target: target.map(str::to_owned),
            is_inferred: true,
            masters_differ,
            cluster_version: cluster_version.cloned(),
            ..Self::default()
        }
    }

    pub fn has_cluster_version(&self) -> bool {
        self.cluster_version.is_some() && !self.is_inferred
    }

    /// From this upgrade's entry back to the oldest.
    pub fn history(&self) -> &[HistoryEntry] {
        self.cluster_version.as_ref().map_or(&[], |version| &version.status.history[self.index..])
    }

    pub fn conditions(&self) -> &Conditions {
        self.cluster_version.as_ref().map_or(&NO_CONDITIONS, |version| &version.status.conditions)
    }

    pub fn cluster_version(&self) -> Option<&ClusterVersion> {
        self.cluster_version.as_deref()
    }

    pub fn overrides(&self) -> impl Iterator<Item = &Override> {
        self.cluster_version.iter().flat_map(|version| &version.spec.overrides)
    }

    /// Whether an override takes this object out of the cluster-version operator's hands.
    pub fn is_unmanaged(&self, kind: &str, namespace: &str, name: &str) -> bool {
        self.overrides().any(|each| each.kind == kind && each.namespace == namespace && each.name == name)
    }

    pub fn message(&self) -> &str {
        self.conditions().get(Type::Progressing).map_or("", |condition| &condition.message)
    }

    pub fn is_installing(&self) -> bool {
        self.state == Some(State::Installing)
    }

    pub fn is_applying(&self) -> bool {
        self.state == Some(State::Applying)
    }

    pub fn is_applied(&self) -> bool {
        self.state == Some(State::Applied)
    }

    pub fn completed(&self) -> Option<Timestamp> {
        self.history().first().filter(|entry| entry.is_completed())?.completion_time
    }

    /// False of the install, which no node has to catch up with.
    pub fn follows_a_release(&self) -> bool {
        self.history().iter().skip(1).any(HistoryEntry::is_completed)
    }

    /// The attempts between the last Completed update and this one.
    pub fn abandoned(&self) -> impl Iterator<Item = &HistoryEntry> {
        self.history().iter().skip(1).take_while(|entry| !entry.is_completed())
    }

    pub fn is_target(&self, version: Option<&str>) -> bool {
        version.is_some() && version == self.target.as_deref()
    }

    /// A multi-arch migration, a rebuilt image or a rollback: being on the target version does not show a rollout.
    pub fn keeps_version(&self) -> bool {
        self.is_target(self.from.as_deref())
    }

    /// Every operator is on the target version from the first second.
    pub fn is_invisible_in_versions(&self) -> bool {
        self.keeps_version() && self.abandoned().all(|entry| self.is_target(Some(&entry.version)))
    }

    pub fn kind(&self) -> UpdateKind {
        if !self.keeps_version() {
            UpdateKind::NewVersion
        } else if !self.is_invisible_in_versions() {
            UpdateKind::Rollback
        } else {
            self.kind_within_version()
        }
    }

    /// Of an update that keeps the version, be it only asked for.
    pub fn kind_within_version(&self) -> UpdateKind {
        let versions = self.cluster_version.iter();
        let mut releases =
            versions.flat_map(|version| version.spec.desired_update.iter().chain([&version.status.desired]));
        if releases.any(|release| release.architecture == "Multi") {
            UpdateKind::MultiArchitecture
        } else {
            UpdateKind::NewImage
        }
    }

    /// `time`, if it is within this upgrade.
    pub fn since_start(&self, time: Option<Timestamp>) -> Option<Timestamp> {
        time.filter(|time| self.started.is_none_or(|started| *time >= started))
    }
}
