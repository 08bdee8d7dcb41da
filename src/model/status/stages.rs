//! The upgrade as stages in run-level order, and how long each took.

use super::awaited::Awaited;
use super::percent::has_finished;
use super::phase::Phase;
use super::shares::STAGES;
use super::situation::Situation;
use crate::model::facts::levels::is_networking;
use crate::model::facts::milestones::Track;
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
        let state = if members.iter().any(|operator| awaited.has(operator.name())) {
            StageState::Active
        } else if phase != Some(Phase::Requested) && members.iter().all(|operator| has_finished(situation, operator)) {
            StageState::Done
        } else {
            StageState::Queued
        };
        let last_finish =
            members.iter().filter_map(|operator| ledger.control_plane.time_of(&Track::finished(operator.name()))).max();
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
