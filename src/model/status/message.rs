//! How far the ClusterVersion's message can be believed.
//!
//! It names the earliest unhealthy operator, which may be a passing blip and not the cause. And it has no heartbeat: if
//! the cluster-version operator dies, its last words stay.

use super::finished::{finished_at, has_finished};
use super::situation::Situation;
use crate::model::facts::levels::blinks;
use crate::model::facts::operators::Operator;
use crate::resource::condition::Type;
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
    let is_younger = |since, span| situation.age(since).is_some_and(|age| age < span);
    match ledger.fault(operator.name()) {
        Some(fault) if fault.cleared_at.is_none() => {
            fault.began_in_sight && is_younger(fault.since, thresholds.failing_after)
        }
        _ => is_younger(ledger.named_since, TRAILS_BY),
    }
}

/// Whether all that the message names has long been finished and healthy, and nothing else is at work.
pub fn is_outdated(situation: &Situation) -> bool {
    let (facts, ledger) = (situation.facts, &situation.ledger.control_plane);
    let operators = &facts.operators;
    let can_tell =
        facts.can_date_progress() && !facts.upgrade.is_invisible_in_versions() && !operators.named.is_empty();
    let is_unchanged = ledger.named_since.is_none() || situation.has_lasted(ledger.named_since, TRAILS_BY);
    let is_long_done = |name: &String| {
        operators.get(name).is_some_and(|operator| situation.has_lasted(in_order_since(situation, operator), TRAILS_BY))
    };
    let is_at_work = |operator: &Operator| {
        let progressing = operator.object.status.conditions.true_since(Type::Progressing);
        situation.has_lasted(progressing, if blinks(operator.name()) { TRAILS_BY } else { SignedDuration::ZERO })
    };
    can_tell && is_unchanged && operators.named.iter().all(is_long_done) && !operators.in_turn().any(is_at_work)
}

/// Since when there has been nothing in `operator` for the cluster-version operator to wait for.
fn in_order_since(situation: &Situation, operator: &Operator) -> Option<Timestamp> {
    let ledger = &situation.ledger.control_plane;
    let conditions = &operator.object.status.conditions;
    let is_healthy = conditions.when_true(Type::Available).and(conditions.when_false(Type::Degraded)).is_some();
    let has_regressed = ledger.regressions.recent(situation.now).any(|(name, _)| name == operator.name());
    if operator.unfinished
        || !has_finished(situation, operator)
        || has_regressed
        || !(is_healthy || is_passing(situation, operator))
    {
        return None;
    }
    let recovered = match ledger.fault(operator.name()) {
        Some(fault) => fault.cleared_at.filter(|_| fault.lasted(situation.thresholds.failing_after)),
        None => conditions.changed(Type::Available).max(conditions.changed(Type::Degraded)),
    };
    finished_at(situation, operator).or(ledger.last_progress).max(recovered)
}
