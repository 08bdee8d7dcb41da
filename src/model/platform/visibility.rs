//! Which of the watched kinds are out of sight.

use super::levels::MACHINE_CONFIG;
use crate::resource::{Kind, cluster_version};
use crate::snapshot::{Scope, Sight, Snapshot};
use jiff::Timestamp;
use std::collections::BTreeSet;

/// A kind that the cluster has, and that cannot be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unseen {
    pub kind: Kind,
    pub since: Timestamp,
    pub seen_before: bool,
    pub forbidden: bool,
    /// It is being retried, and may be back in a moment.
    pub may_return: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Visibility {
    pub unseen: Vec<Unseen>,
    /// The first reason that a source gives for any of them.
    pub why: String,
    /// When the last of the essential kinds came into sight.
    pub essentials_since: Option<Timestamp>,
    /// The pools' own counts are then newer than the nodes.
    pub only_nodes_are_stale: bool,
    /// The kinds of which some object cannot be decoded.
    malformed: BTreeSet<Kind>,
}

impl Visibility {
    pub(super) fn of(snapshot: &Snapshot) -> Self {
        let current_since = |kind| match snapshot.sight(&Scope::all(kind)) {
            Some(Sight::Current { since }) => Some(*since),
            _ => None,
        };
        let loss = Kind::watched().flat_map(|kind| snapshot.losses(kind)).next();
        let is_lost = |kind| snapshot.losses(kind).next().is_some();
        Self {
            unseen: Kind::watched().filter_map(|kind| unseen(snapshot, kind)).collect(),
            // The rest is a remedy.
            why: loss.and_then(|loss| loss.why.split("; ").next()).unwrap_or_default().to_owned(),
            essentials_since: Kind::watched().filter(|kind| kind.is_essential()).filter_map(current_since).max(),
            only_nodes_are_stale: is_lost(Kind::Node) && !is_lost(Kind::Pool),
            malformed: snapshot.malformed.keys().map(|(kind, _)| *kind).collect(),
        }
    }

    pub fn unseen(&self, kind: Kind) -> Option<&Unseen> {
        self.unseen.iter().find(|unseen| unseen.kind == kind)
    }

    pub fn has_malformed(&self, kind: Kind) -> bool {
        self.malformed.contains(&kind)
    }

    /// Whether `kind` is out of sight, and may be back in a moment.
    pub fn is_late(&self, kind: Kind) -> bool {
        self.unseen(kind).is_some_and(|unseen| unseen.may_return)
    }

    /// Since when an essential kind, or one of `others`, has been out of sight.
    pub fn lost_since(&self, others: &[Kind]) -> Option<Timestamp> {
        let needed = self.unseen.iter().filter(|unseen| unseen.kind.is_essential() || others.contains(&unseen.kind));
        needed.map(|unseen| unseen.since).min()
    }
}

fn unseen(snapshot: &Snapshot, kind: Kind) -> Option<Unseen> {
    if kind == Kind::Pool && is_hosted(snapshot) {
        return None;
    }
    let began = snapshot.began_at?;
    let unseen = Unseen { kind, since: began, seen_before: false, forbidden: false, may_return: true };
    match snapshot.sight(&Scope::all(kind)) {
        Some(Sight::Lost { since, loss, seen_before }) => {
            let forbidden = loss.forbidden;
            Some(Unseen { kind, since: *since, seen_before: *seen_before, forbidden, may_return: !forbidden })
        }
        Some(Sight::Absent { since }) if kind == Kind::Pool => Some(Unseen { since: *since, ..unseen }),
        _ if kind == Kind::ClusterVersion => {
            let undecodable = snapshot.malformed.get(&(kind, cluster_version::NAME.to_owned()))?;
            Some(Unseen { since: undecodable.since, seen_before: snapshot.has_any(kind), ..unseen })
        }
        _ if snapshot.has_any(kind) || !snapshot.coverage().live => None,
        _ if kind == Kind::Pool => Some(Unseen { may_return: false, ..unseen }),
        None if kind.is_essential() => Some(unseen),
        _ => None,
    }
}

/// A cluster with a machine-config operator has pools, whatever one request for them answers.
fn is_hosted(snapshot: &Snapshot) -> bool {
    !snapshot.has_any(Kind::Pool) && !snapshot.contains(Kind::ClusterOperator, MACHINE_CONFIG)
}
