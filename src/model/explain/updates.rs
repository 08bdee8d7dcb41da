//! The cluster's channel, and whether it is behind on patches.

use crate::model::platform::offers::{NewestPatch, Offers};
use crate::model::view::ClusterView;
use crate::snapshot::Snapshot;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Updates {
    pub channel: Option<String>,
    /// The newest recommended patch of the cluster's own minor release, if that is newer than the cluster.
    pub newest_patch: Option<String>,
    /// `None` if no update service says.
    pub up_to_date: Option<bool>,
}

impl Updates {
    pub fn of(view: &ClusterView, snapshot: &Snapshot) -> Self {
        let Some(offers) = Offers::of(view, snapshot) else { return Self::default() };
        let (newest_patch, up_to_date) = match offers.newest_patch() {
            NewestPatch::Is(release) => (Some(release.to_owned()), Some(false)),
            NewestPatch::UpToDate => (None, Some(true)),
            NewestPatch::Unknown => (None, None),
        };
        Self { channel: offers.channel().map(str::to_owned), newest_patch, up_to_date }
    }
}
