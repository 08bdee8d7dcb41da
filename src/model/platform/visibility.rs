//! What the input can show, and which of the watched kinds are out of sight.

use super::topology::Topology;
use crate::model::view::visibility::{Coverage, Unseen, Visibility, Watched};
use crate::resource::{Kind, cluster_version};
use crate::snapshot::{Origin, Scope, Sight, Snapshot};

/// The kind of object behind each part of the view.
const PARTS: [(Watched, Kind); 4] = [
    (Watched::Version, Kind::ClusterVersion),
    (Watched::Operators, Kind::ClusterOperator),
    (Watched::Pools, Kind::Pool),
    (Watched::Nodes, Kind::Node),
];

pub fn kind(part: Watched) -> Kind {
    PARTS[part as usize].1
}

pub fn part(kind: Kind) -> Option<Watched> {
    PARTS.into_iter().find(|(_, each)| *each == kind).map(|(part, _)| part)
}

pub(super) fn coverage(snapshot: &Snapshot) -> Coverage {
    let origin = snapshot.origin;
    Coverage {
        times: origin != Origin::Tables,
        all_operators: snapshot.has_every_operator(),
        continues: matches!(origin, Origin::Watch | Origin::Simulation),
        live: matches!(origin, Origin::Watch | Origin::Simulation | Origin::Look),
        simulated: origin == Origin::Simulation,
    }
}

pub(super) fn read(snapshot: &Snapshot, coverage: Coverage, topology: Topology) -> Visibility {
    let current_since = |kind| match snapshot.sight(&Scope::all(kind)) {
        Some(Sight::Current { since }) => Some(*since),
        _ => None,
    };
    let loss = Kind::watched().flat_map(|kind| snapshot.losses(kind)).next();
    let is_lost = |kind| snapshot.losses(kind).next().is_some();
    let expected = PARTS.into_iter().filter(|(part, _)| *part != Watched::Pools || topology == Topology::Standalone);
    Visibility {
        unseen: expected.filter_map(|(part, _)| unseen(snapshot, part, coverage)).collect(),
        // Only the cause is kept. The rest of the message is advice, which a post-mortem does not need.
        why: loss.and_then(|loss| loss.why.split("; ").next()).unwrap_or_default().to_owned(),
        essentials_since: Kind::watched().filter(|kind| kind.is_essential()).filter_map(current_since).max(),
        only_nodes_are_stale: is_lost(Kind::Node) && !is_lost(Kind::Pool),
        malformed: snapshot.malformed.keys().filter_map(|(kind, _)| part(*kind)).collect(),
    }
}

fn unseen(snapshot: &Snapshot, part: Watched, coverage: Coverage) -> Option<Unseen> {
    let (kind, began) = (kind(part), snapshot.began_at?);
    let unseen = Unseen { kind: part, since: began, seen_before: false, forbidden: false, may_return: true };
    match snapshot.sight(&Scope::all(kind)) {
        Some(Sight::Lost { since, loss, seen_before }) => {
            let forbidden = loss.forbidden;
            Some(Unseen { kind: part, since: *since, seen_before: *seen_before, forbidden, may_return: !forbidden })
        }
        Some(Sight::Absent { since }) if kind == Kind::Pool => Some(Unseen { since: *since, ..unseen }),
        _ if kind == Kind::ClusterVersion => {
            let undecodable = snapshot.malformed.get(&(kind, cluster_version::NAME.to_owned()))?;
            Some(Unseen { since: undecodable.since, seen_before: snapshot.has_any(kind), ..unseen })
        }
        _ if snapshot.has_any(kind) || !coverage.live => None,
        _ if kind == Kind::Pool => Some(Unseen { may_return: false, ..unseen }),
        None if kind.is_essential() => Some(unseen),
        _ => None,
    }
}
