//! Which operators belong to the release, which of them lag, and whose turn it is.

use super::levels::{self, Levels};
use super::upgrade::Upgrade;
use crate::resource::{ClusterOperator, progressing, version};
use crate::snapshot::Snapshot;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Operator {
    pub object: Arc<ClusterOperator>,
    pub level: u8,
    /// It is part of the release. Third parties and leftovers are not.
    pub counted: bool,
    /// It counts, and its `operator` version is not the target.
    pub lagging: bool,
}

impl Operator {
    pub fn name(&self) -> &str {
        &self.object.metadata.name
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Operators {
    /// In the order of their names.
    pub all: Vec<Operator>,
    pub levels: Levels,
    /// Those that the ClusterVersion's Progressing message names.
    pub named: Vec<String>,
    /// The lowest run level that has not finished.
    pub frontier: Option<u8>,
}

impl Operators {
    pub(super) fn read(snapshot: &Snapshot, upgrade: &Upgrade) -> Self {
        let levels = Levels::of(upgrade.target.as_deref());
        let named = if upgrade.is_applied() { Vec::new() } else { progressing::named_operators(upgrade.message()) };
        let read = |object: &Arc<ClusterOperator>| {
            let name = object.metadata.name.as_str();
            let counted = named.contains(&name) || is_of_release(object, upgrade, levels);
            let lagging = counted && upgrade.target.is_some() && !upgrade.is_target(object.version());
            Operator { object: Arc::clone(object), level: levels.level(name), counted, lagging }
        };
        let all: Vec<_> = snapshot.objects().even_if_stale().iter().map(read).collect();
        let frontier = all.iter().filter(|operator| operator.lagging).map(|operator| operator.level).min();
        Self { all, levels, named: named.into_iter().map(str::to_owned).collect(), frontier }
    }

    pub fn get(&self, name: &str) -> Option<&Operator> {
        let index = self.all.binary_search_by(|operator| operator.name().cmp(name)).ok()?;
        Some(&self.all[index])
    }

    pub fn counted(&self) -> impl Iterator<Item = &Operator> + Clone {
        self.all.iter().filter(|operator| operator.counted)
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.named.iter().any(|named| named == name)
    }

    pub fn lowest_named_level(&self) -> Option<u8> {
        self.named.iter().map(|name| self.levels.level(name)).min()
    }

    /// The unfinished operators whose turn it is.
    pub fn at_frontier(&self) -> impl Iterator<Item = &Operator> {
        self.all.iter().filter(|operator| operator.lagging && Some(operator.level) == self.frontier)
    }

    pub fn networking_lags(&self) -> bool {
        self.all.iter().any(|operator| operator.lagging && levels::is_networking(operator.name()))
    }
}

fn is_of_release(operator: &ClusterOperator, upgrade: &Upgrade, levels: Levels) -> bool {
    let shipped = operator.has_release_mark() || levels.known(&operator.metadata.name).is_some();
    let Some(version) = operator.version() else {
        // Operators created in mid-update start with no status.
        return shipped && !upgrade.is_applied();
    };
    if upgrade.is_target(Some(version)) {
        return true;
    }
    let history = upgrade.history();
    let Some(last_completed) = history.iter().position(|entry| entry.is_completed()) else {
        return shipped || Some(version) == upgrade.from.as_deref();
    };
    // An operator that a release drops stays behind on its last version, marks and all.
    match history.iter().position(|entry| entry.version == version) {
        Some(index) => index <= last_completed,
        None => shipped && !upgrade.is_applied() && !version::is_older(version, &history[last_completed].version),
    }
}
