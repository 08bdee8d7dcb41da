//! The milestones that the ClusterVersion and the operators show.

use crate::model::view::ClusterView;
use crate::model::view::levels::{self, MACHINE_CONFIG};
use crate::model::view::milestone::{Evidence, Milestone, Step, Subject};
use crate::model::view::operator::Operator;
use crate::model::view::upgrade::VERSION_OPERATOR_TRAILS_BY;
use jiff::Timestamp;

/// The furthest step of each operator, and the latest turn that has come.
pub fn read(view: &ClusterView) -> Vec<Milestone> {
    let operators = view.operators.counted();
    let times: Vec<_> =
        operators.clone().filter_map(|operator| Some((operator.level, finish_time(view, operator)?))).collect();
    let finishes = times.iter().copied().filter(|finish| is_in_order(*finish, &times));
    let began = view.machine_config.began_at.map(|time| (view.operators.level(MACHINE_CONFIG), time));
    let furthest = finishes.chain(began).max();
    operators.filter_map(|operator| of_operator(view, operator, furthest)).chain(turn(view, furthest)).collect()
}

/// An operator that never says Progressing for its own update keeps the time of a blink from before its turn. Most of the
/// levels below then have later times.
fn is_in_order((level, time): (u8, Timestamp), all: &[(u8, Timestamp)]) -> bool {
    let below = all.iter().filter(|(other, _)| *other < level);
    2 * below.clone().filter(|(_, other)| *other > time).count() <= below.count()
}

/// `furthest` is the highest level that has a time, with that time. Lower levels ended before it.
fn of_operator(view: &ClusterView, operator: &Operator, furthest: Option<(u8, Timestamp)>) -> Option<Milestone> {
    if operator.unfinished {
        let on_target = operator.versions_on_target;
        return (on_target > 0)
            .then(|| Milestone::of_operator(operator.name.as_str(), Step::Versions(on_target), Evidence::Prompt));
    }
    let own = finish_time(view, operator);
    let (blinks_since, idle_since) =
        (operator.at_work_since(&view.upgrade), view.upgrade.since_start(operator.idle_since));
    let evidence = match (furthest, blinks_since, idle_since) {
        (Some((level, time)), ..) if operator.level < level && own.is_none_or(|own| own > time) => {
            Evidence::Before(time)
        }
        // The operator is Progressing again because of a node, so the time at which it finished is gone.
        (_, Some(blink), _) if ends_networking(view, operator) => Evidence::Before(blink),
        // This operator's time may only be that of a node coming or going, but it may also be the real end of its
        // level.
        (.., Some(idle)) if own.is_none() && Some(operator.level) == view.operators.turn => Evidence::Perhaps(idle),
        _ => Evidence::condition(own),
    };
    Some(Milestone::of_operator(&operator.name, Step::Finished, evidence))
}

/// No field says when a version changed, but most operators stop Progressing at that moment.
fn finish_time(view: &ClusterView, operator: &Operator) -> Option<Timestamp> {
    if operator.unfinished || (levels::blinks(&operator.name) && !ends_networking(view, operator)) {
        return None;
    }
    view.upgrade.since_start(operator.idle_since)
}

/// network and dns blink too, but until machine-config begins, nothing else can date the end of their level.
fn ends_networking(view: &ClusterView, operator: &Operator) -> bool {
    let machine_config = view.machine_config;
    let nodes_untouched = !machine_config.at_work && !machine_config.finished && !view.upgrade.keeps_version();
    levels::is_networking(&operator.name) && !view.operators.networking_lags() && nodes_untouched
}

/// A level's turn comes when the levels below are finished and healthy, and the cluster-version operator has left them.
fn turn(view: &ClusterView, furthest: Option<(u8, Timestamp)>) -> Option<Milestone> {
    let operators = &view.operators;
    let level = if view.machine_config.at_work { operators.level(MACHINE_CONFIG) } else { operators.turn? };
    let mut below = operators.counted().filter(|operator| operator.level < level);
    let is_held = below.any(|operator| operator.is_unhealthy() || operators.is_named(&operator.name));
    let has_finisher = furthest.filter(|(dated_level, _)| *dated_level == level && !view.machine_config.at_work);
    let evidence = match has_finisher {
        _ if is_held && !operators.turn_has_begun => return None,
        Some((_, finished)) => Evidence::Before(finished),
        None => turn_time(view, level),
    };
    Some(Milestone { subject: Subject::Upgrade, step: Step::Turn(level), evidence })
}

/// Whether the level whose turn it is shows that the cluster-version operator has reached it. Progressing alone does
/// not: any operator may blink.
pub fn turn_has_begun(view: &ClusterView) -> bool {
    let (upgrade, operators) = (&view.upgrade, &view.operators);
    let has_begun = |operator: &Operator| {
        // A DaemonSet also reports a count when a node joins, but that count is nearly complete from the start.
        let counts_from_the_start = operator.rollouts.iter().any(|rollout| rollout.share() <= 0.5);
        let has_moved = !operator.lagging && !upgrade.keeps_version();
        has_moved
            || operators.is_named(&operator.name)
            || (operator.at_work_since(upgrade).is_some() && counts_from_the_start)
    };
    view.machine_config.at_work
        || operators.counted().filter(|operator| Some(operator.level) == operators.turn).any(has_begun)
}

/// Its operators went Progressing then. If the level below held it up, that one's recovery came just before.
fn turn_time(view: &ClusterView, level: u8) -> Evidence {
    let (upgrade, operators) = (&view.upgrade, view.operators.counted());
    let at_level = operators.clone().filter(|operator| operator.level == level);
    let began = at_level.filter_map(|operator| operator.progressing_since()).max();
    let previous = operators.clone().map(|operator| operator.level).filter(|other| *other < level).max();
    let recoveries =
        operators.filter(|operator| Some(operator.level) == previous).filter_map(|operator| operator.healthy_since);
    match (upgrade.since_start(began), upgrade.since_start(recoveries.max())) {
        (Some(began), Some(recovered)) if began.duration_since(recovered).abs() < VERSION_OPERATOR_TRAILS_BY => {
            Evidence::At(began)
        }
        (None, Some(recovered)) => Evidence::Before(recovered),
        (began, _) => Evidence::condition(began),
    }
}
