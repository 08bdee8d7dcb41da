//! What the upgrade is waiting on.

use super::clock::Stalls;
use super::phase::Phase;
use super::pool::Pool;
use super::situation::Situation;
use super::{message, rest};
use crate::model::progress::journal::control_plane::VersionFailure;
use crate::model::view::levels::{MACHINE_CONFIG, VERSION};
use crate::model::view::operator::Operator;

#[derive(Default)]
pub struct Awaited<'a> {
    /// Sorted. May hold names that have no object: `version`, a deleted one, or one that the input leaves out.
    pub operators: Vec<&'a str>,
    pub pools: Vec<Pool<'a>>,
    /// The worker pools that are at work while the control plane still is. Each has a clock of its own.
    pub beside: Vec<Pool<'a>>,
    /// The cluster-version operator's lasting failure to apply a manifest.
    pub version_failure: Option<&'a VersionFailure>,
    /// The cluster-version operator still names operators that finished long ago.
    pub message_is_outdated: bool,
}

impl<'a> Awaited<'a> {
    pub fn of(situation: &Situation<'a>, phase: Option<Phase>, stalls: &Stalls) -> Self {
        let mut awaited = match phase {
            Some(Phase::Installing) => Self { operators: in_install(situation), ..Self::default() },
            Some(Phase::ControlPlane) => {
                Self { beside: beside_control_plane(situation, stalls), ..Self::in_control_plane(situation) }
            }
            Some(Phase::Workers) => {
                let pools = Pool::all(situation)
                    .filter(|pool| pool.record.is_pending() && !rest::is_set_aside(situation, *pool, stalls));
                Self { pools: pools.collect(), ..Self::default() }
            }
            _ => Self::default(),
        };
        awaited.operators.sort_unstable();
        awaited.operators.dedup();
        awaited
    }

    fn in_control_plane(situation: &Situation<'a>) -> Self {
        let (view, journal) = (situation.view, situation.journal);
        if journal.machine_config.is_updating_nodes() {
            // Rebooting masters make victims of etcd, of other operators, and of the cluster-version operator.
            return Self {
                operators: vec![MACHINE_CONFIG],
                pools: holding_machine_config(situation),
                ..Self::default()
            };
        }
        let version_failure = journal.control_plane.version_failure_at(situation.now);
        if version_failure.is_none() && message::is_outdated(situation) {
            return Self { operators: vec![VERSION], message_is_outdated: true, ..Self::default() };
        }
        let mut operators = at_lowest_level(situation);
        let version_failure = version_failure
            .filter(|failure| situation.has_lasted(failure.fault.since, situation.thresholds.failing_after));
        let nothing_else = operators.is_empty() && view.coverage.all_operators && !view.operators.all.is_empty();
        match version_failure {
            Some(failure) => operators.extend(failure.shown.blamed.iter().map(String::as_str)),
            None if nothing_else => operators.push(VERSION),
            None => {}
        }
        let waits_on_pools = journal.machine_config.finished && operators.contains(&MACHINE_CONFIG);
        let pools = if waits_on_pools { holding_machine_config(situation) } else { Vec::new() };
        Self { operators, pools, version_failure, ..Self::default() }
    }

    pub fn has(&self, operator: &str) -> bool {
        self.operators.contains(&operator)
    }

    /// The awaited operators that have an object.
    pub fn objects(&self, situation: &Situation<'a>) -> impl Iterator<Item = &'a Operator> + Clone {
        let operators = &situation.view.operators;
        self.operators.iter().filter_map(|name| operators.get(name)).filter(|operator| operator.counted)
    }
}

/// Before its render, a pool matters only if a node is stuck in some earlier change, which the upgrade will queue behind.
fn beside_control_plane<'a>(situation: &Situation<'a>, stalls: &Stalls) -> Vec<Pool<'a>> {
    if !situation.view.can_date_progress() {
        return Vec::new();
    }
    let is_at_work = |pool: &Pool<'a>| {
        let has_target = pool.record.is_rendered() || pool.view.own_schedule.is_some();
        (pool.record.is_rolling() && has_target) || pool.stuck_nodes(situation).next().is_some()
    };
    let workers = Pool::all(situation).filter(|pool| !pool.is_control_plane() && pool.record.is_pending());
    workers.filter(is_at_work).filter(|pool| !rest::is_set_aside(situation, *pool, stalls)).collect()
}

/// An install applies everything at once, and waits only for Available.
fn in_install<'a>(situation: &Situation<'a>) -> Vec<&'a str> {
    let operators = &situation.view.operators;
    let is_unready = |operator: &&Operator| operator.lagging || !operator.is_available;
    operators
        .counted()
        .filter(is_unready)
        .map(|operator| operator.name.as_str())
        .chain(operators.named.iter().map(String::as_str))
        .collect()
}

/// The cluster-version operator goes through the run levels in order, and stops at the first that is not in order.
fn at_lowest_level<'a>(situation: &Situation<'a>) -> Vec<&'a str> {
    let operators = &situation.view.operators;
    let is_reached =
        |operator: &Operator| operators.frontier.is_none_or(|frontier| situation.level(&operator.name) <= frontier);
    let holds = |operator: &&Operator| is_reached(operator) && (operator.unfinished || operator.is_unhealthy());
    let mut awaited: Vec<&str> = operators.counted().filter(holds).map(|operator| operator.name.as_str()).collect();
    awaited.extend(operators.named.iter().map(String::as_str));
    let is_passing = |name: &&str| operators.get(name).is_some_and(|operator| message::is_passing(situation, operator));
    if !awaited.iter().all(is_passing) || unsettled(situation).next().is_some() {
        awaited.retain(|name| !is_passing(name));
    }
    awaited.extend(unsettled(situation));
    awaited.extend(situation.journal.control_plane.deleted().map(|(name, _)| name));

    let lowest = awaited.iter().map(|name| situation.level(name)).min();
    awaited.retain(|name| Some(situation.level(name)) == lowest);
    // A broken network takes the console down, and must not hide behind it.
    let has_broken = |operator: &&Operator| {
        let since = situation.journal.control_plane.fault(&operator.name).and_then(|fault| fault.since);
        let is_old = since.is_some() && situation.view.upgrade.since_start(since).is_none();
        let is_blip = situation.is_younger(since, situation.thresholds.failing_after);
        let is_at_work = situation.turn_has_come() && operator.progressing.is_some();
        operator.is_unhealthy() && (is_at_work || !(is_old || is_blip))
    };
    awaited.extend(operators.in_turn().filter(has_broken).map(|operator| operator.name.as_str()));
    awaited
}

/// Operators that went backward stay awaited for a while after they return, unless the upgrade has moved on since.
fn unsettled<'a>(situation: &Situation<'a>) -> impl Iterator<Item = &'a str> {
    let (operators, journal) = (&situation.view.operators, &situation.journal.control_plane);
    let moved = journal.progress.and_then(|progress| progress.earliest);
    let recent = journal.regressions.recent(situation.now);
    let unsettled = recent.filter(move |(_, regression)| moved <= Some(regression.at)).map(|(name, _)| name);
    unsettled.filter(|name| operators.get(name).is_some_and(|operator| operator.counted))
}

/// machine-config waits for the masters. Once they are done, any degraded pool holds it back.
fn holding_machine_config<'a>(situation: &Situation<'a>) -> Vec<Pool<'a>> {
    let pools = Pool::all(situation);
    // A master that is updated, but cordoned or not Ready, keeps Updated False.
    let is_incomplete = |pool: &Pool| pool.view.is_updated == Some(false);
    let mut required: Vec<_> = pools
        .clone()
        .filter(|pool| pool.is_control_plane() && (pool.record.is_pending() || is_incomplete(pool)))
        .collect();
    if required.iter().any(|pool| !pool.view.follows_masters && pool.record.is_pending()) {
        // From 4.23 the arbiter waits for the masters, so it is not to blame. The exception is an arbiter node that is
        // out of service, because no master is updated until it is back.
        let has_node_out = |pool: &Pool| {
            let census = situation.view.nodes.census(pool.name());
            pool.view.is_degraded() || !census.picked.is_empty() || !census.unavailable.is_empty()
        };
        required.retain(|pool| !pool.view.follows_masters || has_node_out(pool));
    }
    if required.is_empty() { pools.filter(|pool| pool.view.is_degraded()).collect() } else { required }
}
