//! Where each operator stands with the release that the answers are about.

use super::Status;
use crate::model::view::operator::{Operator, Rollout};
use crate::model::words::public_enum;

public_enum!(OperatorState { Updated = "updated", Awaited = "awaited", Queued = "queued", Ignored = "ignored" });

/// While a release is only requested, every operator lags behind it.
pub fn is_lagging(status: &Status, operator: &Operator) -> bool {
    if operator.version_is_unknown {
        operator.lagging
    } else {
        operator.counted && status.target().is_some() && operator.version.as_deref() != status.target()
    }
}

pub fn state(status: &Status, operator: &Operator) -> OperatorState {
    if !operator.counted {
        OperatorState::Ignored
    } else if status.awaited.has(&operator.name) {
        OperatorState::Awaited
    } else if is_lagging(status, operator) || operator.unfinished {
        OperatorState::Queued
    } else {
        OperatorState::Updated
    }
}

/// Outside its turn, an operator's counts are of nodes that joined.
pub fn rollout(status: &Status, operator: &Operator) -> Option<Rollout> {
    status.situation.view.operators.in_turn().find(|each| each.name == operator.name)?.leading_rollout().cloned()
}
