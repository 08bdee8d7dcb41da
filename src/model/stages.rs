//! The upgrade as stages in run-level order, and how long each took.

use super::levels::STAGES;
use super::memory::Memory;
use super::progress::has_arrived;
use super::reading::Reading;
use super::report::{Phase, Stage, StageState};

pub fn stages(reading: &Reading, memory: &Memory) -> Vec<Stage> {
    let operators = &reading.operators;
    let dated = !reading.is_sparse() && (reading.upgrade.is(Phase::ControlPlane) || reading.upgrade.is_applied());
    let mut previous_end = reading.past(reading.upgrade.started).filter(|_| dated);
    let mut stages = Vec::new();
    for stage in &STAGES {
        let mut members: Vec<_> =
            operators.counted().filter(|operator| stage.levels.contains(&operator.level)).collect();
        members.sort_by_key(|operator| operator.level);
        if members.is_empty() {
            continue;
        }
        let state = match () {
            () if members.iter().any(|operator| operators.waiting_on.contains(&operator.name)) => StageState::Active,
            () if reading.upgrade.is(Phase::Requested) => StageState::Queued,
            () if members.iter().all(|operator| has_arrived(reading, memory, operator)) => StageState::Done,
            () => StageState::Queued,
        };
        let last_arrival = members.iter().filter_map(|operator| memory.operators.get(operator.name)?.arrived_at).max();
        // dns and network cannot date themselves once nodes reboot, but machine-config began when they were done.
        let next_began = operators.machine_config.began_at.filter(|_| stage.levels.contains(&70));
        let finished_at = last_arrival.or(next_began).filter(|_| dated && state == StageState::Done);
        // An end later than the next stage's means that an operator went Progressing again for reasons of its own.
        let started_at =
            previous_end.filter(|start| state != StageState::Queued && finished_at.is_none_or(|end| *start <= end));
        previous_end = finished_at;
        let operators = members.iter().map(|operator| operator.name.to_owned()).collect();
        stages.push(Stage { name: stage.name, state, started_at, finished_at, operators });
    }
    stages
}
