//! Where each operator stands with the release that the answers are about.

use super::Status;
use super::situation::Situation;
use crate::model::platform::operators::Operator;
use crate::model::words::{public_enum, whole_seconds};
use crate::resource::condition::{self, Conditions, Type};
use crate::resource::non_empty;
use crate::resource::rollout::Rollout;
use jiff::Timestamp;

public_enum!(OperatorState { Updated = "updated", Awaited = "awaited", Queued = "queued", Ignored = "ignored" });

/// A condition that is not as it is at rest.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Stuck {
    pub condition: &'static str,
    #[serde(serialize_with = "whole_seconds")]
    pub since: Option<Timestamp>,
    pub seconds: Option<i64>,
    pub reason: Option<String>,
    pub message: Option<String>,
}

/// While a release is only requested, every operator lags behind it.
pub fn is_lagging(status: &Status, operator: &Operator) -> bool {
    if operator.version_is_unknown {
        operator.lagging
    } else {
        operator.counted && status.target().is_some() && operator.object.version() != status.target()
    }
}

pub fn state(status: &Status, operator: &Operator) -> OperatorState {
    if !operator.counted {
        OperatorState::Ignored
    } else if status.awaited.has(operator.name()) {
        OperatorState::Awaited
    } else if is_lagging(status, operator) || operator.unfinished {
        OperatorState::Queued
    } else {
        OperatorState::Updated
    }
}

/// Outside its turn, an operator's counts are of nodes that joined.
pub fn rollout(status: &Status, operator: &Operator) -> Option<Rollout> {
    status.situation.facts.operators.in_turn().find(|each| each.name() == operator.name())?.leading_rollout()
}

pub fn stuck(situation: &Situation, operator: &Operator) -> Vec<Stuck> {
    let bad = [(Type::Available, false), (Type::Degraded, true), (Type::Progressing, true)];
    stuck_among(situation, &operator.object.status.conditions, &bad)
}

pub fn version_stuck(situation: &Situation) -> Vec<Stuck> {
    stuck_among(
        situation,
        situation.facts.upgrade.conditions(),
        &[(Type::Failing, true), (Type::ReleaseAccepted, false)],
    )
}

fn stuck_among(situation: &Situation, conditions: &Conditions, bad: &[(Type, bool)]) -> Vec<Stuck> {
    let stuck = bad.iter().filter_map(|(r#type, holds)| {
        let condition = conditions.get(*r#type).filter(|each| each.status == condition::Status::from(*holds))?;
        Some(Stuck {
            condition: r#type.as_str(),
            since: situation.past(condition.last_transition_time),
            seconds: situation.age(condition.last_transition_time).map(|age| age.as_secs()),
            reason: non_empty(&condition.reason).map(str::to_owned),
            message: non_empty(&condition.message).map(str::to_owned),
        })
    });
    stuck.collect()
}
