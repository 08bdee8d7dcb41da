//! Which operators belong to the release, which of them lag, and whose turn it is.

use super::homes::Home;
use super::upgrade;
use crate::model::view::ClusterView;
use crate::model::view::condition::Condition;
use crate::model::view::levels::{self, DEFAULT_LEVEL, Levels, MACHINE_CONFIG};
use crate::model::view::operator::{Operator, Operators, Rollout};
use crate::model::view::upgrade::Upgrade;
use crate::resource::condition::Type;
use crate::resource::{ClusterOperator, UNNAMED, mentions, progressing, rollout};
use crate::snapshot::Snapshot;
use crate::version;
use jiff::Timestamp;

pub(super) fn read(snapshot: &Snapshot, view: &ClusterView) -> Operators {
    let upgrade = &view.upgrade;
    let named = named(view).into_iter().map(str::to_owned).collect();
    let mut operators = Operators { levels: Levels::of(upgrade.target.as_deref()), named, ..Operators::default() };
    let objects = snapshot.objects::<ClusterOperator>();
    operators.all = objects.iter().map(|object| read_one(object, &operators, snapshot, view)).collect();

    if upgrade.is_applying() {
        place_strangers(&mut operators);
        // The cluster-version operator waits only for the entries that a manifest names, and those are not visible.
        let passed = highest_level_begun(&operators, upgrade);
        let shows_operands = objects.iter().any(|object| object.status.versions.len() > 1);
        for (operator, object) in operators.all.iter_mut().zip(objects.iter()) {
            if Some(operator.level) < passed {
                operator.unfinished &= view.coverage.times || !is_idle_blank_row(operator, &operators.named);
            } else if operator.counted {
                operator.unfinished |= has_old_operand(object, upgrade)
                    || (!shows_operands && has_hidden_operand(operator, upgrade, &operators.named))
                    || is_turning_back(operator, upgrade);
            }
        }
    }
    operators.frontier = operators.all.iter().filter(|operator| operator.unfinished).map(|each| each.level).min();
    operators.turn = match operators.frontier {
        _ if !upgrade.is_applying() => None,
        // If an update keeps the version, only the cluster-version operator's message shows how far it is.
        None if upgrade.keeps_version() => operators.lowest_named_level(),
        frontier => frontier,
    };
    operators
}

fn read_one(object: &ClusterOperator, operators: &Operators, snapshot: &Snapshot, view: &ClusterView) -> Operator {
    let (name, upgrade, conditions) = (object.metadata.name.as_str(), &view.upgrade, &object.status.conditions);
    let overrides = upgrade::overrides(snapshot);
    let is_overridden = |kind: &str, namespace: &str, name: &str| {
        overrides.iter().any(|each| each.kind == kind && each.namespace == namespace && each.name == name)
    };
    let version_is_unknown = !view.coverage.times && object.status.versions.is_empty();
    let may_be_of_release = (version_is_unknown && name != UNNAMED) || is_of_release(object, upgrade, operators.levels);
    let counted = operators.is_named(name) || (may_be_of_release && !is_overridden("ClusterOperator", "", name));
    let is_behind = match &upgrade.target {
        // machine-config is the last to finish.
        _ if version_is_unknown => upgrade.is_applying() && (name == MACHINE_CONFIG || object.progressing().is_some()),
        None => upgrade.masters_differ && name == MACHINE_CONFIG,
        Some(_) => !upgrade.is_target(object.version()),
    };
    let home = if overrides.is_empty() { None } else { Home::of(name, operators.levels) };
    let message = object.progressing().map_or("", |condition| &condition.message);
    let rollouts = rollouts(name, message);
    let healthy = conditions.true_since(Type::Available).zip(conditions.false_since(Type::Degraded));
    Operator {
        name: name.to_owned(),
        version: object.version().map(str::to_owned),
        version_is_unknown,
        versions_on_target: object
            .status
            .versions
            .iter()
            .filter(|each| upgrade.is_target(Some(each.release())))
            .count(),
        level: operators.levels.level(name),
        counted,
        lagging: counted && is_behind,
        unfinished: counted && is_behind,
        is_unmanaged: home.is_some_and(|home| is_overridden("Deployment", &home.namespace(), home.deployment)),
        faults: object.faults().map(Condition::from).collect(),
        misses_a_master: object.misses_a_master(),
        is_available: conditions.when_true(Type::Available).is_some(),
        healthy_since: healthy.map(|(available, not_degraded)| available.max(not_degraded)),
        progressing: object.progressing().map(Condition::from),
        idle_since: conditions.false_since(Type::Progressing),
        names_a_workload: rollout::names_a_workload(message),
        workload_changed: workload_changed(object, &rollouts),
        rollouts,
    }
}

fn rollouts(operator: &str, message: &str) -> Vec<Rollout> {
    let read = |rollout::Rollout { workload, updated, total }| {
        // network rolls out a dozen workloads, and nearly all of its time goes on the plugin's own.
        let is_main = operator != "network" || matches!(workload.as_str(), "ovnkube-node" | "sdn");
        Rollout { workload, updated, total, is_main }
    };
    rollout::in_message(message).into_iter().map(read).collect()
}

/// When network itself last saw a change, in the workload that is furthest behind or else in any.
fn workload_changed(object: &ClusterOperator, rollouts: &[Rollout]) -> Option<Timestamp> {
    let changes = object.workload_changes();
    let furthest_behind = rollouts.iter().max_by_key(|rollout| rollout.remaining());
    furthest_behind.and_then(|rollout| changes.get(&rollout.workload)).or(changes.values().max()).copied()
}

/// Only the cluster-version operator's message shows the run level of an operator that no known release has.
fn place_strangers(operators: &mut Operators) {
    let levels = operators.levels;
    let known = || operators.counted().filter(|operator| levels.known(&operator.name).is_some());
    let named_level = known().filter(|operator| operators.is_named(&operator.name)).map(|each| each.level).min();
    let frontier = known().filter(|operator| operator.lagging).map(|operator| operator.level).min();
    for stranger in operators.all.iter_mut().filter(|operator| levels.known(&operator.name).is_none()) {
        if operators.named.contains(&stranger.name) {
            let before_frontier = frontier.map_or(DEFAULT_LEVEL, |frontier| DEFAULT_LEVEL.min(frontier - 1));
            stranger.level = named_level.unwrap_or(before_frontier);
        } else if let (true, Some(named_level)) = (stranger.lagging, named_level) {
            stranger.level = DEFAULT_LEVEL.max(named_level + 1);
        }
    }
}

fn highest_level_begun(operators: &Operators, upgrade: &Upgrade) -> Option<u8> {
    let known = operators.counted().filter(|operator| operators.levels.known(&operator.name).is_some());
    let moved = known.filter(|operator| !operator.lagging && !operator.version_is_unknown && !upgrade.keeps_version());
    moved.map(|operator| operator.level).max().max(operators.lowest_named_level())
}

/// A paste may have only a workload's name, or the masters, to show whose turn it is.
fn named(ClusterView { upgrade, coverage, .. }: &ClusterView) -> Vec<&str> {
    if upgrade.is_applied() {
        return Vec::new();
    }
    let mut named = progressing::named_operators(&upgrade.message);
    if !coverage.times {
        let workloads = mentions::stuck_workloads(&upgrade.message).into_iter();
        named.extend(workloads.filter_map(|each| Some(Home::owning(&each.namespace?, &each.name)?.operator)));
    }
    named.extend(upgrade.masters_differ.then_some(MACHINE_CONFIG));
    named
}

/// A row with an empty VERSION, below a level that has begun, is of an operator that has never had one. Unless
/// something says that it is awaited: an object that was deleted comes back without a version too.
fn is_idle_blank_row(operator: &Operator, named: &[String]) -> bool {
    let is_blank = operator.version.is_none() && !operator.version_is_unknown;
    let is_named = named.iter().any(|name| name == &operator.name);
    is_blank && !is_named && operator.is_settled()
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
    let is_awaited = operator.at_work_since(upgrade).is_some() && named.iter().any(|name| name == &operator.name);
    is_awaited && !levels::blinks(&operator.name) && !operator.is_unhealthy() && !upgrade.keeps_version()
}

/// In a rollback, an operator that was half-way to the abandoned release still reports the version that is now the target.
fn is_turning_back(operator: &Operator, upgrade: &Upgrade) -> bool {
    let since = operator.progressing_since();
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
    let history = &upgrade.history;
    let Some(last_completed) = history.iter().position(|entry| entry.is_completed) else {
        return shipped || Some(version) == upgrade.from.as_deref();
    };
    // The ClusterOperator of an operator that a release drops stays on its last version, and keeps its release
    // annotations.
    match history.iter().position(|entry| entry.version == version) {
        Some(index) => index <= last_completed,
        None => shipped && !upgrade.is_applied() && !version::is_older(version, &history[last_completed].version),
    }
}
