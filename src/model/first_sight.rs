//! Estimates each clock from the cluster's own times, because the exporter is evicted in the upgrade that it watches.

use super::levels::{blinks, is_networking};
use super::operators::Operator;
use super::pools::Rollout;
use super::reading::Reading;
use super::thresholds::Subject;
use crate::resource::Node;
use crate::resource::condition::Type;
use jiff::{SignedDuration, Timestamp};

/// Clocks on different machines disagree a little; dropping the newest evidence for that would age the estimate.
const SKEW: SignedDuration = SignedDuration::from_mins(1);

fn latest(reading: &Reading, times: impl IntoIterator<Item = Option<Timestamp>>) -> Option<Timestamp> {
    let within_upgrade = times.into_iter().filter_map(|time| reading.upgrade.since_start(time));
    within_upgrade.filter(|time| time.duration_since(reading.now) <= SKEW).max().map(|time| time.min(reading.now))
}

/// When the upgrade started. A watcher with no usable start counts from the moment it began to watch.
pub fn start(reading: &Reading) -> Option<Timestamp> {
    latest(reading, [reading.upgrade.started]).or(reading.snapshot.origin.is_continuous().then_some(reading.now))
}

/// When an operator that is already on the target got there, if its Progressing condition can be trusted to say.
pub fn arrival(reading: &Reading, operator: &Operator) -> Option<Timestamp> {
    let operators = &reading.operators;
    let nodes_untouched = !operators.machine_config.has_begun();
    let trusted =
        !blinks(operator.name) || (is_networking(operator.name) && !operators.networking_lags() && nodes_untouched);
    let rested =
        operator.object.status.conditions.when_false(Type::Progressing).filter(|_| trusted && !operator.lagging)?;
    latest(reading, [rested.last_transition_time])
}

pub fn control_plane(reading: &Reading) -> Option<Timestamp> {
    let (upgrade, operators) = (&reading.upgrade, &reading.operators);
    let working = operators.awaited_objects().filter(|operator| operator.lagging || upgrade.keeps_version());
    let mut times: Vec<_> = working.filter_map(|o| o.object.progressing()).map(|c| c.last_transition_time).collect();

    // Rebooting masters make every operator blink, and lower levels go Progressing for reasons of their own.
    if !operators.machine_config.is_rolling() || operators.machine_config.began_at.is_none() {
        let arrivals = operators.counted().filter_map(|operator| Some((operator.level, arrival(reading, operator)?)));
        times.push(arrivals.max().map(|(_, time)| time));
    }
    // Before ReleaseAccepted, the start includes any time spent refused; Failing turned False when that ended.
    if upgrade.conditions.get(Type::ReleaseAccepted).is_none() && operators.counted().all(|operator| operator.lagging) {
        times.push(upgrade.conditions.when_false(Type::Failing).and_then(|c| c.last_transition_time));
    }
    latest(reading, times).max(start(reading))
}

/// When the pool's present rollout began, or was unpaused.
pub fn rollout_start(reading: &Reading, rollout: &Rollout) -> Option<Timestamp> {
    let conditions = &rollout.pool.status.conditions;
    let times = [
        conditions.changed(Type::Updated),
        conditions.changed(Type::Updating),
        reading.operators.machine_config.began_at,
    ];
    latest(reading, times)
}

pub fn pool(reading: &Reading, rollout: &Rollout) -> Option<Timestamp> {
    let began = rollout_start(reading, rollout).or(start(reading))?;
    let conditions = &rollout.pool.status.conditions;
    let status_says_paused =
        conditions.when_false(Type::Updated).is_some() && conditions.when_false(Type::Updating).is_some();
    if status_says_paused && !rollout.pool.spec.paused && reading.snapshot.origin.is_continuous() {
        // Unpaused a moment ago: the controller has yet to answer.
        return Some(reading.now);
    }
    if rollout.by_nodes || !rollout.pending || rollout.is_held() {
        return Some(began);
    }
    // Counts carry no times, so give each finished wave as long as it could have taken without being a stall.
    let waves = rollout.updated.div_ceil(rollout.max_unavailable()).try_into().unwrap_or(i32::MAX);
    let allowance = reading.thresholds.stall.of(Subject::Pool(rollout.name)).saturating_mul(waves);
    Some(began.checked_add(allowance).map_or(reading.now, |time| time.min(reading.now)))
}

/// The last progress that a node can date. One that joined during the rollout went Ready for another reason.
pub fn node(reading: &Reading, rollout: &Rollout, node: &Node, finished: bool) -> Option<Timestamp> {
    let conditions = &rollout.pool.status.conditions;
    let rollout_began = conditions.when_false(Type::Updated).and_then(|c| c.last_transition_time);
    let rollout_began = reading.operators.machine_config.began_at.or(rollout_began.max(reading.upgrade.started));
    let is_new = node.metadata.creation_timestamp.zip(rollout_began).is_some_and(|(created, began)| created > began);
    let cordoned = node.cordoned_at().filter(|_| node.is_picked());
    let ready = node.status.conditions.changed(Type::Ready).filter(|_| !is_new && (node.is_picked() || finished));
    latest(reading, [cordoned, ready])
}
