//! Which operators belong to the release, which of them lag, and whose turn it is.

use super::homes::Home;
use super::levels;
use super::levels::{DEFAULT_LEVEL, Levels, MACHINE_CONFIG};
use super::upgrade::Upgrade;
use crate::resource::condition::Type;
use crate::resource::rollout::{self, Rollout};
use crate::resource::{ClusterOperator, UNNAMED, mentions, progressing};
use crate::snapshot::Snapshot;
use crate::version;
use jiff::Timestamp;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Operator {
    pub object: Arc<ClusterOperator>,
    pub level: u8,
    /// It is part of the release. Third parties, leftovers and those whose wait an override skips are not.
    pub counted: bool,
    /// It counts, and its `operator` version is not the target.
    pub lagging: bool,
    /// It lags, or one of its operands does. openshift-apiserver's takes six minutes longer than its operator.
    pub unfinished: bool,
    /// A paste speaks of it, and has no row for it.
    pub version_is_unknown: bool,
}

impl Operator {
    pub fn name(&self) -> &str {
        &self.object.metadata.name
    }

    pub fn healthy_since(&self) -> Option<Timestamp> {
        let conditions = &self.object.status.conditions;
        Some(conditions.true_since(Type::Available)?.max(conditions.false_since(Type::Degraded)?))
    }

    /// When it went Progressing, if that was in this upgrade.
    pub fn at_work_since(&self, upgrade: &Upgrade) -> Option<Timestamp> {
        upgrade.since_start(self.object.status.conditions.true_since(Type::Progressing))
    }

    /// The counts in its Progressing message.
    pub fn rollouts(&self) -> Vec<Rollout> {
        self.object.progressing().map(|condition| rollout::in_message(&condition.message)).unwrap_or_default()
    }

    /// The rollout that says most about how far the operator is.
    pub fn leading_rollout(&self) -> Option<Rollout> {
        self.rollouts().into_iter().max_by_key(|rollout| (self.is_main_workload(rollout), rollout.remaining()))
    }

    /// network rolls out a dozen workloads, and nearly all of its time goes on the plugin's own.
    pub fn is_main_workload(&self, rollout: &Rollout) -> bool {
        self.name() != "network" || matches!(rollout.workload.as_str(), "ovnkube-node" | "sdn")
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Operators {
    /// In the order of their names.
    pub all: Vec<Operator>,
    pub(super) levels: Levels,
    /// Those that the ClusterVersion's Progressing message names, or that a paste shows in its place.
    pub named: Vec<String>,
    /// The lowest run level that has not finished.
    pub frontier: Option<u8>,
    /// The run level that is being updated.
    pub turn: Option<u8>,
}

impl Operators {
    pub(super) fn read(snapshot: &Snapshot, upgrade: &Upgrade) -> Self {
        let levels = Levels::of(upgrade.target.as_deref());
        let (named, is_paste) = (named(snapshot, upgrade), !snapshot.coverage().times);
        let read = |object: &Arc<ClusterOperator>| {
            let name = object.metadata.name.as_str();
            let is_skipped = upgrade.is_unmanaged("ClusterOperator", "", name);
            let version_is_unknown = is_paste && object.status.versions.is_empty();
            let may_be_of_release = (version_is_unknown && name != UNNAMED) || is_of_release(object, upgrade, levels);
            let counted = named.contains(&name) || (may_be_of_release && !is_skipped);
            let is_behind = match &upgrade.target {
                // machine-config is the last to finish.
                _ if version_is_unknown => {
                    upgrade.is_applying() && (name == MACHINE_CONFIG || object.progressing().is_some())
                }
                None => upgrade.masters_differ && name == MACHINE_CONFIG,
                Some(_) => !upgrade.is_target(object.version()),
            };
            let (level, lagging) = (levels.level(name), counted && is_behind);
            Operator { object: Arc::clone(object), level, counted, lagging, unfinished: lagging, version_is_unknown }
        };
        let all: Vec<_> = snapshot.objects().iter().map(read).collect();
        let named = named.into_iter().map(str::to_owned).collect();
        let mut operators = Self { all, levels, named, frontier: None, turn: None };

        if upgrade.is_applying() {
            operators.place_strangers();
            // The cluster-version operator waits only for the entries that a manifest names, and those are not visible.
            let passed = operators.highest_level_begun(upgrade);
            let shows_operands = operators.all.iter().any(|operator| operator.object.status.versions.len() > 1);
            if is_paste {
                for operator in operators.all.iter_mut().filter(|operator| Some(operator.level) < passed) {
                    operator.unfinished &= !is_idle_blank_row(operator, &operators.named);
                }
            }
            for operator in
                operators.all.iter_mut().filter(|operator| operator.counted && Some(operator.level) >= passed)
            {
                operator.unfinished |= has_old_operand(&operator.object, upgrade)
                    || (!shows_operands && has_hidden_operand(operator, upgrade, &operators.named))
                    || is_turning_back(&operator.object, upgrade);
            }
        }
        operators.frontier =
            operators.all.iter().filter(|operator| operator.unfinished).map(|operator| operator.level).min();
        operators.turn = match operators.frontier {
            _ if !upgrade.is_applying() => None,
            // No version shows how far such an update is; only the cluster-version operator's message does.
            None if upgrade.keeps_version() => operators.lowest_named_level(),
            frontier => frontier,
        };
        operators
    }

    /// Only the cluster-version operator's message shows the run level of an operator that no known release has.
    fn place_strangers(&mut self) {
        let known = || self.counted().filter(|operator| self.levels.known(operator.name()).is_some());
        let named_level = known().filter(|operator| self.is_named(operator.name())).map(|each| each.level).min();
        let frontier = known().filter(|operator| operator.lagging).map(|operator| operator.level).min();
        for stranger in self.all.iter_mut().filter(|operator| self.levels.known(operator.name()).is_none()) {
            if self.named.iter().any(|name| name == stranger.name()) {
                let before_frontier = frontier.map_or(DEFAULT_LEVEL, |frontier| DEFAULT_LEVEL.min(frontier - 1));
                stranger.level = named_level.unwrap_or(before_frontier);
            } else if let (true, Some(named_level)) = (stranger.lagging, named_level) {
                stranger.level = DEFAULT_LEVEL.max(named_level + 1);
            }
        }
    }

    /// Also of an operator that has no object.
    pub fn level(&self, name: &str) -> u8 {
        self.get(name).map_or(self.levels.level(name), |operator| operator.level)
    }

    fn highest_level_begun(&self, upgrade: &Upgrade) -> Option<u8> {
        let known = self.counted().filter(|operator| self.levels.known(operator.name()).is_some());
        let moved =
            known.filter(|operator| !operator.lagging && !operator.version_is_unknown && !upgrade.keeps_version());
        moved.map(|operator| operator.level).max().max(self.lowest_named_level())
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
        self.named.iter().map(|name| self.level(name)).min()
    }

    /// The unfinished operators of the level whose turn it is.
    pub fn in_turn(&self) -> impl Iterator<Item = &Operator> + Clone {
        let at_level = self.counted().filter(|operator| Some(operator.level) == self.turn);
        at_level.filter(|operator| operator.unfinished || (self.frontier.is_none() && self.is_named(operator.name())))
    }

    /// The same, and any that the cluster-version operator names: a release may order them otherwise than we know.
    pub fn being_updated(&self) -> impl Iterator<Item = &Operator> {
        let out_of_turn = self.counted().filter(|operator| operator.unfinished && Some(operator.level) != self.turn);
        self.in_turn().chain(out_of_turn.filter(|operator| self.is_named(operator.name())))
    }

    pub fn networking_lags(&self) -> bool {
        self.all.iter().any(|operator| operator.unfinished && levels::is_networking(operator.name()))
    }
}

/// A paste may have only a workload's name, or the masters, to show whose turn it is.
fn named<'a>(snapshot: &Snapshot, upgrade: &'a Upgrade) -> Vec<&'a str> {
    if upgrade.is_applied() {
        return Vec::new();
    }
    let mut named = progressing::named_operators(upgrade.message());
    if !snapshot.coverage().times {
        let workloads = mentions::stuck_workloads(upgrade.message()).into_iter();
        named.extend(workloads.filter_map(|each| Some(Home::owning(&each.namespace?, &each.name)?.operator)));
    }
    named.extend(upgrade.masters_differ.then_some(MACHINE_CONFIG));
    named
}

/// A row with an empty VERSION, below a level that has begun, is of an operator that has never had one. Unless
/// something says that it is awaited: an object that was deleted comes back without a version too.
fn is_idle_blank_row(operator: &Operator, named: &[String]) -> bool {
    let is_blank = operator.object.version().is_none() && !operator.version_is_unknown;
    let is_named = named.iter().any(|name| name == operator.name());
    is_blank && !is_named && operator.object.is_settled()
}

fn has_old_operand(operator: &ClusterOperator, upgrade: &Upgrade) -> bool {
    let is_old = |release: &str| {
        let is_earlier =
            upgrade.from.as_deref() == Some(release) || upgrade.abandoned().any(|entry| entry.version == release);
        is_earlier && !upgrade.is_target(Some(release))
    };
    operator.status.versions.iter().any(|entry| is_old(entry.release()))
}

/// Old recordings and logs have no operand versions. The cluster-version operator waiting on a healthy operator that is
/// at work says the same.
fn has_hidden_operand(operator: &Operator, upgrade: &Upgrade, named: &[String]) -> bool {
    let is_awaited = operator.at_work_since(upgrade).is_some() && named.iter().any(|name| name == operator.name());
    is_awaited && !levels::blinks(operator.name()) && !operator.object.is_unhealthy() && !upgrade.keeps_version()
}

/// In a rollback, an operator that was half-way to the abandoned release still reports the version that is now the target.
fn is_turning_back(operator: &ClusterOperator, upgrade: &Upgrade) -> bool {
    let since = operator.status.conditions.true_since(Type::Progressing);
    upgrade.keeps_version() && !upgrade.is_invisible_in_versions() && since.is_some() && since < upgrade.started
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
