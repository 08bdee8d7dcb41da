//! The changes that every source describes a cluster in.

use super::coverage::Origin;
use super::query::Scope;
use super::sight::Loss;
use crate::resource::{Kind, Malformed, Object, non_empty};
use jiff::Timestamp;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// An observer began, knowing nothing; a full listing follows.
    Start(Origin),
    /// What people call the cluster.
    Named(String),
    Put(Object),
    Delete(Kind, String),
    Malformed(Malformed),
    Lost(Scope, Loss),
    /// The server has no such API, which is normal for pools on a hosted cluster.
    Absent(Scope),
    Synced(Scope),
    /// Nobody asks for this scope any more.
    Dropped(Scope),
    Memo(Memo),
}

/// What an observer brings along, as JSON that only the model reads.
#[derive(Clone, Debug, PartialEq)]
pub enum Memo {
    Thresholds(Arc<str>),
    /// What it saved before it stopped.
    OwnState(Arc<str>),
    /// What another observer has saved, which may still be running.
    BorrowedState(Arc<str>),
    /// What it finds in place of its own state: another replica's, or one from a backup.
    RivalState(Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touched {
    Everything,
    /// Something about the observer, and not the cluster.
    Observer,
    Object(Kind, String),
    Sight(Scope),
}

impl Change {
    pub fn touches(&self) -> Touched {
        match self {
            Self::Start(_) => Touched::Everything,
            Self::Named(_) | Self::Memo(_) => Touched::Observer,
            Self::Put(object) => Touched::Object(object.kind(), object.key()),
            Self::Delete(kind, key) | Self::Malformed(Malformed { kind, key, .. }) => {
                Touched::Object(*kind, key.clone())
            }
            Self::Lost(scope, _) | Self::Absent(scope) | Self::Synced(scope) | Self::Dropped(scope) => {
                Touched::Sight(scope.clone())
            }
        }
    }
}

impl From<Result<Object, Malformed>> for Change {
    fn from(decoded: Result<Object, Malformed>) -> Self {
        decoded.map_or_else(Self::Malformed, Self::Put)
    }
}

/// The changes of one instant. The model sees them all or none.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    pub at: Timestamp,
    pub changes: Vec<Change>,
}

impl Batch {
    /// The ID in the ClusterVersion that it brings, if it brings one.
    pub fn cluster_id(&self) -> Option<&str> {
        self.changes.iter().find_map(|change| match change {
            Change::Put(Object::ClusterVersion(version)) => non_empty(&version.spec.cluster_id),
            _ => None,
        })
    }

    /// The cluster goes out of sight.
    pub fn blind(at: Timestamp, loss: Loss) -> Self {
        let essential = Kind::watched().filter(|kind| kind.is_essential());
        Self { at, changes: essential.map(|kind| Change::Lost(Scope::all(kind), loss.clone())).collect() }
    }
}
