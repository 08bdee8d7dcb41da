//! How far the ClusterVersion's message can be believed.
//!
//! It names the earliest unhealthy operator, which may be a passing blip and not the cause. And it has no heartbeat: if
//! the cluster-version operator dies, its last words stay.

use super::finished::{finished_at, has_finished};
use super::situation::Situation;
use super::victims::is_victim_of_reboot;
use crate::model::facts::levels::blinks;
use crate::model::facts::operators::Operator;
use crate::model::ledger::faults::Fault;
use crate::resource::condition::Type;
use crate::resource::pool::MASTER;
use jiff::{SignedDuration, Timestamp};

/// One pass of the cluster-version operator takes up to eight minutes, and its message can trail by that much.
const TRAILS_BY: SignedDuration = SignedDuration::from_mins(10);

/// Whether a finished operator's trouble is too new to be why the upgrade stopped long before.
pub fn is_passing(situation: &Situation, operator: &Operator) -> bool {
    let (ledger, thresholds) = (&situation.ledger.control_plane, situation.thresholds);
    let has_stopped = situation.has_lasted(ledger.last_progress, thresholds.failing_stall.general());
    if !has_stopped || operator.unfinished || !has_finished(situation, operator) {
        return false;
    }
    if is_victim_of_reboot(situation, operator) {
        return true;
    }
    let is_younger = |since, span| situation.age(since).is_some_and(|age| age < span);
    match ledger.fault(operator.name()) {
        Some(fault) if fault.cleared_at.is_none() => {
            // Until a master last moved, it may have been only that master's victim.
            let own_since = fault.since.max(situation.ledger.nodes.progress(MASTER).last);
            fault.began_in_sight && is_younger(own_since, thresholds.failing_after)
        }
        _ => is_younger(ledger.named_since, TRAILS_BY),
    }
}

/// Whether all that the message names has long been finished and healthy, and the next level shows no sign of
/// having been reached.
pub fn is_outdated(situation: &Situation) -> bool {
    let (facts, ledger) = (situation.facts, &situation.ledger.control_plane);
    let operators = &facts.operators;
    let can_tell =
        facts.can_date_progress() && !facts.upgrade.is_invisible_in_versions() && !operators.named.is_empty();
    let is_long_done = |name: &String| {
        operators.get(name).is_some_and(|operator| situation.has_lasted(in_order_since(situation, operator), TRAILS_BY))
    };
    let has_been_reached = |operator: &Operator| {
        let has_counted = ledger.rollouts.share(operator.name()) > 0.0;
        let has_failed = facts.upgrade.since_start(failing_since(situation, operator)).is_some();
        has_failed || (operator.object.progressing().is_some() && (has_counted || !blinks(operator.name())))
    };
    can_tell && operators.named.iter().all(is_long_done) && !operators.in_turn().any(has_been_reached)
}

fn failing_since(situation: &Situation, operator: &Operator) -> Option<Timestamp> {
    let fault = situation.ledger.control_plane.fault(operator.name())?;
    let has_lasted =
        fault.cleared_at.is_none() && situation.has_lasted(fault.since, situation.thresholds.failing_after);
    if has_lasted && !operator.object.misses_a_master() { fault.since } else { None }
}

/// Since when the message has named `operator` with nothing in it to wait for.
fn in_order_since(situation: &Situation, operator: &Operator) -> Option<Timestamp> {
    let ledger = &situation.ledger.control_plane;
    let has_regressed = ledger.regressions.recent(situation.now).any(|(name, _)| name == operator.name());
    if operator.unfinished || !has_finished(situation, operator) || has_regressed {
        return None;
    }
    let named_and_finished = finished_at(situation, operator).or(ledger.last_progress).max(ledger.named_since)?;
    let fault = ledger.fault(operator.name());
    let came_too_late = |fault: &Fault| {
        fault.began_in_sight && fault.since.is_some_and(|since| since.duration_since(named_and_finished) >= TRAILS_BY)
    };
    if fault.is_some_and(came_too_late) {
        return Some(named_and_finished);
    }

    let conditions = &operator.object.status.conditions;
    let healthy_since = conditions.true_since(Type::Available)?.max(conditions.false_since(Type::Degraded)?);
    // A spell that fell wholly within an outage would have changed the message of one that is alive.
    let passed_unseen = fault.is_none_or(|fault| fault.cleared_at.is_some_and(|cleared| cleared < healthy_since))
        && Some(healthy_since) > ledger.first_seen_at;
    Some(if passed_unseen { named_and_finished } else { named_and_finished.max(healthy_since) })
}
