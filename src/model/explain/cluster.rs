//! Which cluster a report is about.

use crate::model::platform::upgrade;
use crate::resource::non_empty;
use crate::snapshot::Snapshot;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Cluster {
    pub id: Option<String>,
    pub name: Option<String>,
}

impl Cluster {
    pub fn of(snapshot: &Snapshot) -> Self {
        let id = upgrade::cluster_version(snapshot).and_then(|version| non_empty(&version.spec.cluster_id));
        Self { id: id.map(str::to_owned), name: snapshot.name.clone() }
    }
}
