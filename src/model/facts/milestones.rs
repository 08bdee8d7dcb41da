//! The control plane's milestones. Each is written once here, for watching and for first sight alike. The counts
//! within an operator's rollout need a memory to be told from noise, and are in `ledger::rollouts`.
//!
//! A milestone is a step along a track, and reaching a further step than before is progress. An upgrade has finitely
//! many tracks and steps, so nothing that repeats can hide a stall.

use super::levels::{self, MACHINE_CONFIG};
use super::machine_config::MachineConfig;
use super::operators::{Operator, Operators};
use super::upgrade::Upgrade;
use crate::resource::condition::Type;
use jiff::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Track {
    Started,
    /// Its steps are run levels: each is reached when that level's turn comes.
    Turn,
    MachineConfigBegan,
    /// An entry of an unfinished operator's `status.versions` is on the target.
    Version {
        operator: String,
        entry: String,
    },
    Finished {
        operator: String,
    },
}

impl Track {
    pub fn finished(operator: &str) -> Self {
        Self::Finished { operator: operator.to_owned() }
    }

    pub fn operator(&self) -> Option<&str> {
        match self {
            Self::Started | Self::Turn | Self::MachineConfigBegan => None,
            Self::Version { operator, .. } | Self::Finished { operator } => Some(operator),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Milestone {
    pub track: Track,
    pub step: u32,
    /// The cluster's own time for it, where there is one that can be trusted.
    pub at: Option<Timestamp>,
    /// A higher run level has a time, so this was not the last progress, whatever `at` says. Operators go Progressing
    /// again for reasons of their own.
    pub overtaken: bool,
}

impl Milestone {
    fn new(track: Track, at: Option<Timestamp>) -> Self {
        Self { track, step: 0, at, overtaken: false }
    }
}

pub fn reached(upgrade: &Upgrade, operators: &Operators, machine_config: MachineConfig) -> Vec<Milestone> {
    let finished = operators.counted().filter(|operator| !operator.unfinished);
    let finished: Vec<_> =
        finished.map(|operator| (operator, finish_time(operator, upgrade, operators, machine_config))).collect();
    let began = machine_config.began_at.map(|time| (operators.levels.level(MACHINE_CONFIG), time));
    let dated = finished.iter().filter_map(|(operator, time)| Some((operator.level, (*time)?)));
    let furthest = dated.chain(began).max();

    let mut milestones = vec![Milestone::new(Track::Started, start_time(upgrade, operators))];
    milestones.extend(turn(operators, furthest));
    if machine_config.at_work {
        milestones.push(Milestone::new(Track::MachineConfigBegan, machine_config.began_at));
    }
    for operator in operators.counted().filter(|operator| operator.unfinished) {
        for entry in operator.object.status.versions.iter().filter(|entry| upgrade.is_target(Some(entry.release()))) {
            let track = Track::Version { operator: operator.name().to_owned(), entry: entry.name.clone() };
            milestones.push(Milestone::new(track, None));
        }
    }
    for (operator, time) in finished {
        let overtaken = furthest.is_some_and(|(level, _)| operator.level < level);
        let track = Track::finished(operator.name());
        // A version can move a moment before the operator goes Progressing for its operand. It then finishes twice.
        let is_awaited = operators.is_named(operator.name()) && !operator.object.is_unhealthy();
        let step = (time.is_some() && is_awaited && !levels::blinks(operator.name())).into();
        milestones.push(Milestone { step, overtaken, ..Milestone::new(track, time) });
    }
    milestones
}

/// Whether the last thing that happened was the end of the longest level, at a time that nothing shows.
pub fn end_of_networking_is_undated(milestones: &[Milestone], upgrade: &Upgrade, operators: &Operators) -> bool {
    let is_network = |milestone: &&Milestone| milestone.track == Track::finished("network");
    let is_undated = milestones.iter().find(is_network).is_some_and(|finish| finish.at.is_none() && !finish.overtaken);
    is_undated
        && !upgrade.is_invisible_in_versions()
        && operators.frontier.is_none_or(|level| level == operators.levels.level(MACHINE_CONFIG))
}

fn start_time(upgrade: &Upgrade, operators: &Operators) -> Option<Timestamp> {
    let conditions = upgrade.conditions();
    // Before ReleaseAccepted, the start includes any time spent refused; Failing turned False when that ended.
    if conditions.get(Type::ReleaseAccepted).is_none() && operators.counted().all(|operator| operator.lagging) {
        return upgrade.started.max(conditions.false_since(Type::Failing));
    }
    upgrade.started
}

/// A level's turn came when the level below finished, and no later than its operators went Progressing.
/// `furthest` is the highest level that has a time, with that time.
fn turn(operators: &Operators, furthest: Option<(u8, Timestamp)>) -> Option<Milestone> {
    let level = operators.turn?;
    // A level in which an operator has finished began before that, whatever blinks in it now.
    let is_under_way = furthest.is_some_and(|(dated_level, _)| dated_level == level);
    let began = operators.in_turn().filter_map(|operator| operator.object.progressing()?.last_transition_time).max();
    let finished = furthest.map(|(_, time)| time);
    let time = if is_under_way { finished } else { began.max(finished) };
    Some(Milestone { step: level.into(), ..Milestone::new(Track::Turn, time) })
}

/// No field says when a version changed, but most operators stop Progressing at that moment.
fn finish_time(
    operator: &Operator,
    upgrade: &Upgrade,
    operators: &Operators,
    machine_config: MachineConfig,
) -> Option<Timestamp> {
    let nodes_untouched = !machine_config.at_work && !machine_config.finished && !upgrade.keeps_version();
    // network and dns blink too, but nothing else can date the end of their level.
    let ends_networking = levels::is_networking(operator.name()) && !operators.networking_lags() && nodes_untouched;
    if levels::blinks(operator.name()) && !ends_networking {
        return None;
    }
    upgrade.since_start(operator.object.status.conditions.false_since(Type::Progressing))
}
