//! What the input can show at all, and which parts of it are out of sight now.

use jiff::Timestamp;
use std::collections::BTreeSet;

/// What an input can show. The rules ask this, and never where the input came from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coverage {
    /// Conditions say when they changed, and the ClusterVersion has its spec and its real history.
    pub times: bool,
    pub all_operators: bool,
    /// Later changes will follow, so waiting can settle what one look cannot.
    pub continues: bool,
    /// Every kind was asked for, so one that is missing is a failure and not something that a person left out.
    pub live: bool,
    pub simulated: bool,
}

/// The parts of the view that come into sight and go out of it separately.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watched {
    Version,
    Operators,
    Pools,
    Nodes,
}

impl Watched {
    /// No verdict can do without it.
    pub fn is_essential(self) -> bool {
        matches!(self, Self::Version | Self::Operators)
    }
}

/// A part that the cluster has, and that cannot be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unseen {
    pub kind: Watched,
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
    /// When the last of the essential parts came into sight.
    pub essentials_since: Option<Timestamp>,
    /// The pools' own counts are then newer than the nodes.
    pub only_nodes_are_stale: bool,
    /// The parts of which some object cannot be decoded.
    pub malformed: BTreeSet<Watched>,
}

impl Visibility {
    pub fn unseen(&self, kind: Watched) -> Option<&Unseen> {
        self.unseen.iter().find(|unseen| unseen.kind == kind)
    }

    pub fn has_malformed(&self, kind: Watched) -> bool {
        self.malformed.contains(&kind)
    }

    /// Whether `kind` is out of sight, and may be back in a moment.
    pub fn is_late(&self, kind: Watched) -> bool {
        self.unseen(kind).is_some_and(|unseen| unseen.may_return)
    }

    /// Since when an essential part, or one of `others`, has been out of sight.
    pub fn lost_since(&self, others: &[Watched]) -> Option<Timestamp> {
        let needed = self.unseen.iter().filter(|unseen| unseen.kind.is_essential() || others.contains(&unseen.kind));
        needed.map(|unseen| unseen.since).min()
    }
}
