//! The upgrade as stages in run-level order, and how long each took.

use super::phase::Phase;
use super::{Status, faults};
use crate::model::progress::journal::times::Times;
use crate::model::progress::pace::shares::STAGES;
use crate::model::view::operator::Operator;
use crate::model::words::{public_enum, whole_seconds};
use jiff::Timestamp;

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

pub fn stages(status: &Status, times: &Times) -> Vec<Stage> {
    let mut stages = Vec::new();
    for stage in &STAGES {
        let operators = status.situation.view.operators.counted();
        let mut members: Vec<_> =
            operators.filter(|operator| stage.levels.contains(&status.situation.level(&operator.name))).collect();
        members.sort_by_key(|operator| status.situation.level(&operator.name));
        if members.is_empty() {
            continue;
        }
        let state = state(status, &members);
        let (started_at, finished_at) = match state {
            _ if !status.has_times() => (None, None),
            StageState::Queued => (None, None),
            StageState::Active => (times.levels_began(&stage.levels), None),
            StageState::Done => (times.levels_began(&stage.levels), times.levels_ended(&stage.levels)),
        };
        let operators = members.iter().map(|operator| operator.name.clone()).collect();
        stages.push(Stage {
            name: stage.name,
            state,
            started_at: status.situation.past(started_at),
            finished_at,
            operators,
        });
    }
    stages
}

fn state(status: &Status, members: &[&Operator]) -> StageState {
    let (situation, awaited) = (&status.situation, &status.awaited);
    let is_finished = |operator: &&Operator| situation.has_finished(operator);
    let is_awaited = |operator: &&&Operator| awaited.has(&operator.name);
    // A blip does not reopen a finished stage, but a fault or a version that holds the upgrade does.
    let holds = |operator: &&Operator| {
        !is_finished(operator) || operator.unfinished || faults::of_operator(situation, operator).is_some()
    };
    let has_turn =
        members.iter().any(|operator| Some(operator.level) == situation.view.operators.turn && !is_finished(operator));
    if status.is(Phase::Requested) {
        StageState::Queued
    } else if has_turn || members.iter().filter(is_awaited).any(holds) {
        StageState::Active
    } else if members.iter().all(is_finished) {
        StageState::Done
    } else {
        StageState::Queued
    }
}
