//! The ClusterVersion: what was asked for, and the history of what was applied.

use super::api::{Name, Need, Path, Resource, api_enum, api_structs};
use super::condition::{Condition, Conditions, Type};
use jiff::Timestamp;

/// The cluster-version operator reads only the ClusterVersion of this name.
pub const NAME: &str = "version";
/// The parts of Upgradeable that are the ClusterVersion's own. They are shown up to 4.22, when there are several.
pub const UPGRADEABLE_PARTS: [Type; 3] =
    [Type::UpgradeableAdminAckRequired, Type::UpgradeableClusterVersionOverrides, Type::UpgradeableDeletesInProgress];

/// The update service answers, but the cluster's channel lacks the release that it is on.
pub const VERSION_NOT_FOUND: &str = "VersionNotFound";

api_enum!(UpdateState { Completed, Partial });

api_structs! {
    pub struct ClusterVersion {
        pub metadata: Name,
        pub spec: Spec,
        pub status: Status,
    }

    pub struct Spec {
        #[serde(rename = "clusterID")]
        pub cluster_id: String,
        pub channel: String,
        /// Stays set after the update completes, so its presence means nothing.
        pub desired_update: Option<Release>,
        pub overrides: Vec<Override>,
    }

    /// With `unmanaged`, the cluster-version operator skips this manifest, and any wait for it.
    pub struct Override {
        pub kind: String,
        pub namespace: String,
        pub name: String,
        pub unmanaged: bool,
    }

    pub struct Release {
        pub version: String,
        pub image: String,
        pub architecture: String,
        /// The channels that the release is in, as far as the update service has said.
        pub channels: Vec<String>,
    }

    pub struct Status {
        pub desired: Release,
        /// Newest first.
        pub history: Vec<HistoryEntry>,
        pub conditions: Conditions,
        pub available_updates: Vec<Offer>,
        pub conditional_updates: Vec<ConditionalUpdate>,
    }

    pub struct Offer {
        pub version: String,
        pub image: String,
    }

    pub struct ConditionalUpdate {
        pub release: Offer,
        /// All that are declared, and not only those that apply.
        pub risks: Vec<Name>,
        pub conditions: Conditions,
    }

    pub struct HistoryEntry {
        pub state: UpdateState,
        pub version: String,
        pub image: String,
        pub started_time: Option<Timestamp>,
        /// On a Partial entry, when it was abandoned.
        pub completion_time: Option<Timestamp>,
    }
}

impl Resource for ClusterVersion {
    const PATH: Path =
        Path { api_version: "config.openshift.io/v1", kind: "ClusterVersion", resource: "clusterversions" };
    const NEED: Need = Need::Essential;

    fn key(&self) -> String {
        self.metadata.name.clone()
    }

    fn messages(&mut self) -> Vec<&mut String> {
        let Status { desired, history, conditions, available_updates, conditional_updates } = &mut self.status;
        // Someone may have written a registry's password into a pull spec.
        let releases = self.spec.desired_update.iter_mut().chain([desired]).map(|release| &mut release.image);
        let mut texts: Vec<_> =
            releases.chain(history.iter_mut().map(|entry| &mut entry.image)).chain(conditions.texts()).collect();
        texts.extend(available_updates.iter_mut().map(|offer| &mut offer.image));
        for update in conditional_updates {
            texts.extend(update.conditions.texts().chain([&mut update.release.image]));
        }
        texts
    }

    fn slim(mut self) -> Self {
        self.spec.overrides.retain(|each| each.unmanaged);
        let status = &mut self.status;
        let of_update = [Type::Progressing, Type::Failing, Type::ReleaseAccepted, Type::Invalid];
        let of_readiness = [Type::RetrievedUpdates, Type::Upgradeable];
        let types = [&of_update[..], &of_readiness, &UPGRADEABLE_PARTS].concat();
        status.conditions.keep(&types, |condition| {
            condition.r#type != Type::RetrievedUpdates || condition.reason == VERSION_NOT_FOUND
        });
        // They can take 180 kB, and an update in flight rewrites the object hundreds of times.
        if !status.history.first().is_some_and(HistoryEntry::is_completed) {
            (status.available_updates, status.conditional_updates) = Default::default();
        }
        for update in &mut status.conditional_updates {
            update.conditions.keep(&[Type::Recommended], Condition::is_false);
        }
        self
    }
}

impl HistoryEntry {
    /// Completed covers the control plane only; workers may follow for hours.
    pub fn is_completed(&self) -> bool {
        self.state == UpdateState::Completed
    }
}
