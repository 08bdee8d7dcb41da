//! How far the ClusterVersion's message can be believed.
//!
//! It names the earliest unhealthy operator, which may be a passing blip and not the cause. And it has no heartbeat: if
//! the cluster-version operator dies, its last words stay.

use super::faults;
use super::situation::Situation;
use crate::model::view::levels;
use crate::model::view::milestone::{Step, Subject};
use crate::model::view::operator::Operator;
use crate::model::view::upgrade::VERSION_OPERATOR_TRAILS_BY as TRAILS_BY;
use jiff::{SignedDuration, Timestamp};

const LONGEST_BLINK: SignedDuration = SignedDuration::from_mins(5);

/// Whether a finished operator's trouble is too new to be why the upgrade stopped long before.
pub fn is_passing(situation: &Situation, operator: &Operator) -> bool {
    let (journal, thresholds) = (&situation.journal.control_plane, situation.thresholds);
    let moved = journal.progress.and_then(|progress| progress.earliest);
    if !situation.has_lasted(moved, thresholds.failing_stall.general())
        || operator.unfinished
        || !situation.has_finished(operator)
    {
        return false;
    }
    if faults::culprit(situation, operator, &[]).is_some() {
        return true;
    }
    match journal.fault(&operator.name) {
        Some(fault) if fault.holds() => {
            // A fault that keeps flapping looks young too, unless it was seen to begin or the upgrade has gone past it.
            let is_new = began_in_sight(situation, fault.since) || level_is_reached(situation);
            is_new
                && situation.is_younger(faults::own_since(situation, operator, fault.since), thresholds.failing_after)
        }
        // The message is updated minutes late, so it may still name an operator that has just recovered.
        over => situation.is_younger(journal.named_since.max(over.and_then(|fault| fault.cleared_at)), TRAILS_BY),
    }
}

/// Whether the cluster-version operator has reached the level whose turn it is.
fn level_is_reached(situation: &Situation) -> bool {
    let view = situation.view;
    let is_at_work = |operator: &Operator| {
        !levels::blinks(&operator.name) && situation.has_lasted(operator.at_work_since(&view.upgrade), LONGEST_BLINK)
    };
    view.operators.turn_has_begun || view.operators.in_turn().any(is_at_work)
}

fn began_in_sight(situation: &Situation, since: Option<Timestamp>) -> bool {
    situation.view.coverage.continues && since > situation.journal.first_sight
}

/// Whether all that the message names has long been finished and healthy, and the next level shows no sign of
/// having been reached.
pub fn is_outdated(situation: &Situation) -> bool {
    let (view, operators) = (situation.view, &situation.view.operators);
    let can_tell = view.can_date_progress() && !view.upgrade.is_invisible_in_versions() && !operators.named.is_empty();
    let is_long_done = |name: &String| {
        operators.get(name).is_some_and(|operator| situation.has_lasted(in_order_since(situation, operator), TRAILS_BY))
    };
    let has_been_reached = |operator: &Operator| {
        let has_counted = situation.journal.control_plane.rollouts.share(&operator.name) > 0.0;
        let has_failed = view.upgrade.since_start(faults::of_operator(situation, operator)).is_some();
        has_counted || (has_failed && !operator.misses_a_master)
    };
    can_tell
        && operators.named.iter().all(is_long_done)
        && !level_is_reached(situation)
        && !operators.in_turn().any(has_been_reached)
}

/// Since when the message has named `operator` with nothing in it to wait for.
fn in_order_since(situation: &Situation, operator: &Operator) -> Option<Timestamp> {
    let journal = &situation.journal.control_plane;
    let has_regressed = journal.regressions.recent(situation.now).any(|(name, _)| name == operator.name);
    if operator.unfinished || !situation.has_finished(operator) || has_regressed {
        return None;
    }
    let finished = situation.journal.reached.time(&Subject::Operator(operator.name.clone()), Step::Finished);
    let named_and_finished =
        finished.or(journal.progress.and_then(|progress| progress.earliest)).max(journal.named_since)?;
    // A spell of bad health that began long after that is not what the message is about.
    let fault = journal.fault(&operator.name);
    let fell_ill = fault.map_or(operator.healthy_since, |fault| fault.since);
    let is_unrelated = began_in_sight(situation, fell_ill)
        && fell_ill.is_some_and(|since| since.duration_since(named_and_finished) >= TRAILS_BY);
    if is_unrelated { Some(named_and_finished) } else { Some(named_and_finished.max(operator.healthy_since?)) }
}
