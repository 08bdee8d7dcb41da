//! How each watched kind stands in sight, as a report has it.

use crate::model::platform::visibility;
use crate::model::view::ClusterView;
use crate::model::words::{public_enum, whole_seconds};
use crate::resource::Kind;
use crate::snapshot::{Scope, Sight, Snapshot};
use jiff::Timestamp;

public_enum!(SourceState { Up = "up", Down = "down", Forbidden = "forbidden", Absent = "absent" });

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub resource: &'static str,
    pub state: SourceState,
    #[serde(serialize_with = "whole_seconds")]
    pub lost_at: Option<Timestamp>,
    pub malformed: usize,
}

impl Source {
    /// Files have none: they are not a connection that can be up or down.
    pub fn all(view: &ClusterView, snapshot: &Snapshot) -> Vec<Self> {
        if view.coverage.live {
            Kind::watched().map(|kind| Self::of(kind, view, snapshot)).collect()
        } else {
            Vec::new()
        }
    }

    fn of(kind: Kind, view: &ClusterView, snapshot: &Snapshot) -> Self {
        let (state, lost_at) = match (
            snapshot.sight(&Scope::all(kind)),
            visibility::part(kind).and_then(|part| view.visibility.unseen(part)),
        ) {
            (Some(Sight::Current { .. }), _) => (SourceState::Up, None),
            (Some(Sight::Lost { since, loss, .. }), _) if loss.forbidden => (SourceState::Forbidden, Some(*since)),
            (Some(Sight::Lost { since, .. }), _) => (SourceState::Down, Some(*since)),
            (_, Some(unseen)) => (SourceState::Down, Some(unseen.since)),
            (None, None) if snapshot.began_at.is_none() => (SourceState::Down, None),
            (Some(Sight::Absent { .. }) | None, None) => (SourceState::Absent, None),
        };
        let malformed = snapshot.malformed.keys().filter(|(of, _)| *of == kind).count();
        Self { resource: kind.resource(), state, lost_at, malformed }
    }
}
