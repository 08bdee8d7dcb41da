//! The upgrade as stages in run-level order, and how long each took.

use super::awaited::Awaited;
use super::failing;
use super::finished::{finished_at, has_finished};
use super::phase::Phase;
use super::shares::STAGES;
use super::situation::Situation;
use crate::model::facts::levels::is_networking;
use crate::model::facts::operators::Operator;
use crate::model::words::{public_enum, whole_seconds};
use jiff::Timestamp;
use std::collections::BTreeMap;

public_enum!(StageState { Done = "done", Active = "active", Queued = "queued" });

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stage {
    pub name: &'static str,
    pub state: StageState,
    #[serde(serialize_with = "whole_seconds")]
    pub started_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub finished_at: Option<Timestamp>,
    pub operators: Vec<String>,
}

pub fn stages(situation: &Situation, phase: Option<Phase>, awaited: &Awaited) -> Vec<Stage> {
    let (facts, ledger) = (situation.facts, situation.ledger);
    let dated = facts.can_date_progress() && !matches!(phase, Some(Phase::Requested | Phase::Installing));
    let mut previous_end = situation.past(facts.upgrade.started).filter(|_| dated);
    let mut stages = Vec::new();
    for stage in &STAGES {
        let mut members: Vec<_> =
            facts.operators.counted().filter(|operator| stage.levels.contains(&operator.level)).collect();
        members.sort_by_key(|operator| operator.level);
        if members.is_empty() {
            continue;
        }
        let state = state(situation, phase, awaited, &members);
        let last_finish = members.iter().filter_map(|operator| finished_at(situation, operator)).max();
        // dns and network cannot date themselves once nodes reboot, but machine-config began when they were done.
        let next_began = ledger.rollout.began_at.filter(|_| is_networking(members[0].name()));
        let finished_at = last_finish.or(next_began).filter(|_| dated && state == StageState::Done);
        // An end later than the next stage's means that an operator went Progressing again for reasons of its own.
        let started_at =
            previous_end.filter(|start| state != StageState::Queued && finished_at.is_none_or(|end| *start <= end));
        previous_end = finished_at;
        let operators = members.iter().map(|operator| operator.name().to_owned()).collect();
        stages.push(Stage { name: stage.name, state, started_at, finished_at, operators });
    }
    stages
}

fn state(situation: &Situation, phase: Option<Phase>, awaited: &Awaited, members: &[&Operator]) -> StageState {
    let is_finished = |operator: &&Operator| has_finished(situation, operator);
    let is_awaited = |operator: &&&Operator| awaited.has(operator.name());
    // A blip does not reopen a finished stage, but a fault or a version that holds the upgrade does.
    let holds = |operator: &&Operator| {
        !is_finished(operator) || operator.unfinished || failing::operator(situation, operator).is_some()
    };
    let has_turn =
        members.iter().any(|operator| Some(operator.level) == situation.facts.operators.turn && !is_finished(operator));
    if phase == Some(Phase::Requested) {
        StageState::Queued
    } else if has_turn || members.iter().filter(is_awaited).any(holds) {
        StageState::Active
    } else if members.iter().all(is_finished) {
        StageState::Done
    } else {
        StageState::Queued
    }
}

/// When each run level's turn came, for those whose turn has: when the last operator of the level below finished.
pub fn level_starts(situation: &Situation) -> BTreeMap<u8, Timestamp> {
    let mut levels: BTreeMap<u8, Vec<&Operator>> = BTreeMap::new();
    for operator in situation.facts.operators.counted() {
        levels.entry(operator.level).or_default().push(operator);
    }
    let mut starts = BTreeMap::new();
    let mut start = situation.past(situation.facts.upgrade.started);
    for (level, operators) in levels {
        starts.extend(start.map(|start| (level, start)));
        if !operators.iter().all(|operator| !operator.unfinished && has_finished(situation, operator)) {
            break;
        }
        start = operators.iter().filter_map(|operator| finished_at(situation, operator)).max();
    }
    starts
}
