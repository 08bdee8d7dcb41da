//! Whether an operator has finished. Once it has, no blip and no version that goes back undoes that.

use super::situation::Situation;
use crate::model::facts::levels::MACHINE_CONFIG;
use crate::model::facts::milestones::Track;
use crate::model::facts::operators::Operator;
use jiff::Timestamp;

pub fn has_finished(situation: &Situation, operator: &Operator) -> bool {
    let (upgrade, ledger) = (&situation.facts.upgrade, situation.ledger);
    if upgrade.is_applied() {
        true
    } else if operator.name() == MACHINE_CONFIG {
        ledger.rollout.finished
    } else if upgrade.is_invisible_in_versions() {
        ledger.rollout.has_begun() || Some(operator.level.into()) < ledger.control_plane.step_of(&Track::Turn)
    } else {
        !operator.unfinished || ledger.control_plane.has_reached(&Track::finished(operator.name()))
    }
}

pub fn finished_at(situation: &Situation, operator: &Operator) -> Option<Timestamp> {
    if situation.facts.upgrade.is_invisible_in_versions() {
        return None;
    }
    situation.ledger.control_plane.time_of(&Track::finished(operator.name()))
}
