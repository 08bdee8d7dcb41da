//! What the upgrade is waiting on.

use super::clock::Stalls;
use super::phase::Phase;
use super::pool::Pool;
use super::situation::Situation;
use super::{message, rest};
use crate::model::platform::homes::Home;
use crate::model::platform::levels::{MACHINE_CONFIG, VERSION};
use crate::model::platform::operators::Operator;
use crate::model::progress::journal::control_plane::VersionFailure;
use crate::resource::condition::Type;
use crate::resource::mentions::{self, Workload};

#[derive(Default)]
pub struct Awaited<'a> {
    /// Sorted. May hold names that have no object: `version`, a deleted one, or a row that a paste left out.
    pub operators: Vec<&'a str>,
    pub pools: Vec<Pool<'a>>,
    /// The cluster-version operator's lasting failure to apply a manifest.
    pub version_failure: Option<&'a VersionFailure>,
    /// The cluster-version operator still names operators that finished long ago.
    pub message_is_outdated: bool,
}

impl<'a> Awaited<'a> {
    pub fn of(situation: &Situation<'a>, phase: Option<Phase>, stalls: &Stalls) -> Self {
        let mut awaited = match phase {
            Some(Phase::Installing) => Self { operators: in_install(situation), ..Self::default() },
            Some(Phase::ControlPlane) => Self::in_control_plane(situation),
            Some(Phase::Workers) => {
                let pools = Pool::all(situation)
                    .filter(|pool| pool.record.pending && !rest::is_set_aside(situation, *pool, stalls));
                Self { pools: pools.collect(), ..Self::default() }
            }
            _ => Self::default(),
        };
        awaited.operators.sort_unstable();
        awaited.operators.dedup();
        awaited
    }

    fn in_control_plane(situation: &Situation<'a>) -> Self {
        let (facts, journal) = (situation.facts, situation.journal);
        if journal.machine_config.is_under_way() {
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
        let nothing_else = operators.is_empty() && facts.coverage.all_operators && !facts.operators.all.is_empty();
        match version_failure {
            Some(failure) => operators.extend(blamed_for(situation, failure)),
            None if nothing_else => operators.push(VERSION),
            None => {}
        }
        let waits_on_pools = journal.machine_config.finished && operators.contains(&MACHINE_CONFIG);
        let pools = if waits_on_pools { holding_machine_config(situation) } else { Vec::new() };
        Self { operators, pools, version_failure, message_is_outdated: false }
    }

    pub fn has(&self, operator: &str) -> bool {
        self.operators.contains(&operator)
    }

    /// The awaited operators that have an object.
    pub fn objects(&self, situation: &Situation<'a>) -> impl Iterator<Item = &'a Operator> + Clone {
        let operators = &situation.facts.operators;
        self.operators.iter().filter_map(|name| operators.get(name)).filter(|operator| operator.counted)
    }
}

/// An operator's Deployment that does not roll out is that operator's trouble. Any other failure of the
/// cluster-version operator is its own.
pub fn blamed_for(situation: &Situation, failure: &VersionFailure) -> Vec<&'static str> {
    let message = &failure.condition.message;
    let owner = |workload: Workload| {
        let home = Home::owning(&workload.namespace?, &workload.name)?;
        let operator = situation.facts.operators.get(home.operator);
        operator.map_or(!situation.facts.coverage.all_operators, |operator| operator.counted).then_some(home.operator)
    };
    let mut blamed: Vec<_> =
        mentions::stuck_workloads(message).into_iter().map(|workload| owner(workload).unwrap_or(VERSION)).collect();
    if blamed.is_empty() || message.contains("Could not update ") {
        blamed.push(VERSION);
    }
    blamed
}

/// An install applies everything at once, and waits only for Available.
fn in_install<'a>(situation: &Situation<'a>) -> Vec<&'a str> {
    let operators = &situation.facts.operators;
    let is_unready = |operator: &&Operator| {
        operator.lagging || operator.object.status.conditions.when_true(Type::Available).is_none()
    };
    operators
        .counted()
        .filter(is_unready)
        .map(Operator::name)
        .chain(operators.named.iter().map(String::as_str))
        .collect()
}

/// The cluster-version operator goes through the run levels in order, and stops at the first that is not in order.
fn at_lowest_level<'a>(situation: &Situation<'a>) -> Vec<&'a str> {
    let operators = &situation.facts.operators;
    let is_reached = |operator: &Operator| operators.frontier.is_none_or(|frontier| operator.level <= frontier);
    let holds = |operator: &&Operator| is_reached(operator) && (operator.unfinished || operator.object.is_unhealthy());
    let mut awaited: Vec<&str> = operators.counted().filter(holds).map(Operator::name).collect();
    awaited.extend(operators.named.iter().map(String::as_str));
    let is_passing = |name: &&str| operators.get(name).is_some_and(|operator| message::is_passing(situation, operator));
    if !awaited.iter().all(is_passing) || unsettled(situation).next().is_some() {
        awaited.retain(|name| !is_passing(name));
    }
    awaited.extend(unsettled(situation));
    awaited.extend(situation.journal.control_plane.deleted().map(|(name, _)| name));

    let records = &situation.journal.control_plane.operators;
    let level = |name: &str| records.get(name).map_or(operators.level(name), |record| record.level);
    let lowest = awaited.iter().map(|name| level(name)).min();
    awaited.retain(|name| Some(level(name)) == lowest);
    // A broken network takes the console down, and must not hide behind it.
    let has_broken = |operator: &&Operator| {
        let since = situation.journal.control_plane.fault(operator.name()).and_then(|fault| fault.since);
        let is_old = since.is_some() && situation.facts.upgrade.since_start(since).is_none();
        let is_blip = situation.is_younger(since, situation.thresholds.failing_after);
        let is_at_work = situation.turn_has_come() && operator.object.progressing().is_some();
        operator.object.is_unhealthy() && (is_at_work || !(is_old || is_blip))
    };
    awaited.extend(operators.in_turn().filter(has_broken).map(Operator::name));
    awaited
}

/// Operators that went backward stay awaited for a while after they return, unless the upgrade has moved on since.
fn unsettled<'a>(situation: &Situation<'a>) -> impl Iterator<Item = &'a str> {
    let (operators, journal) = (&situation.facts.operators, &situation.journal.control_plane);
    let moved = journal.progress.map(|progress| progress.earliest);
    let recent = journal.regressions.recent(situation.now);
    let unsettled = recent.filter(move |(_, regression)| moved <= Some(regression.at)).map(|(name, _)| name);
    unsettled.filter(|name| operators.get(name).is_some_and(|operator| operator.counted))
}

/// machine-config waits for the masters. Once they are done, any degraded pool holds it back.
fn holding_machine_config<'a>(situation: &Situation<'a>) -> Vec<Pool<'a>> {
    let pools = Pool::all(situation);
    // A master that is updated, but cordoned or not Ready, keeps Updated False.
    let is_incomplete = |pool: &Pool| pool.facts.object.status.conditions.when_false(Type::Updated).is_some();
    let required: Vec<_> =
        pools.clone().filter(|pool| pool.is_control_plane() && (pool.record.pending || is_incomplete(pool))).collect();
    if required.is_empty() { pools.filter(|pool| pool.facts.is_degraded()).collect() } else { required }
}
