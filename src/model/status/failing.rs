//! Since when what is awaited has been visibly failing.

use super::awaited::Awaited;
use super::situation::Situation;
use super::victims::is_victim_of_reboot;
use crate::model::facts::levels::MACHINE_CONFIG;
use crate::model::facts::operators::Operator;
use crate::model::ledger::faults::{self, Fault};
use crate::model::ledger::pool::PoolRecord;
use crate::resource::Kind;
use crate::resource::condition::Type;
use crate::resource::pool::MASTER;
use jiff::Timestamp;

/// The start of the oldest fault that counts against the control plane.
pub fn control_plane(situation: &Situation, awaited: &Awaited) -> Option<Timestamp> {
    let of_operators = awaited.objects(situation).filter_map(|each| match each.name() {
        MACHINE_CONFIG => machine_config(situation, awaited, each),
        _ => operator(situation, each),
    });
    of_operators.chain(counted(situation, awaited.version_failure)).min()
}

pub fn operator(situation: &Situation, operator: &Operator) -> Option<Timestamp> {
    let since = counted(situation, situation.ledger.control_plane.fault(operator.name()))?;
    let predates_upgrade = situation.facts.upgrade.since_start(Some(since)).is_none();
    let rollout_may_heal_it = predates_upgrade && operator.unfinished && operator.object.progressing().is_some();
    if rollout_may_heal_it || is_victim_of_reboot(situation, operator) {
        return None;
    }
    // Until a master last moved, a finished operator may have been only its victim.
    let masters_moved = situation.ledger.nodes.progress(MASTER).last;
    if operator.unfinished || operator.name() == MACHINE_CONFIG { Some(since) } else { masters_moved.max(Some(since)) }
}

/// Each retry resets the time of a manifest's failure, so one that a watcher met on arrival may be much older.
pub fn may_predate_watching(situation: &Situation) -> bool {
    let ledger = &situation.ledger.control_plane;
    let failure = ledger.version_failure.at(situation.now).filter(|_| !situation.ledger.rollout.is_under_way());
    let met_on_arrival = |(joined, fault): (Timestamp, &Fault)| {
        fault.since.is_some_and(|since| since.duration_since(joined) < faults::IGNORED_GAP)
    };
    situation.facts.coverage.continues && ledger.first_seen_at.zip(failure).is_some_and(met_on_arrival)
}

pub fn pool(situation: &Situation, pool: &PoolRecord) -> Option<Timestamp> {
    counted(situation, pool.fault.at(situation.now))
}

/// machine-config goes Degraded on slow but healthy masters, so once they roll, only a pool can show a failure.
fn machine_config(situation: &Situation, awaited: &Awaited, machine_config: &Operator) -> Option<Timestamp> {
    if situation.facts.visibility.unseen(Kind::Pool).is_some() {
        return None;
    }
    let masters = situation.ledger.pools.get(MASTER)?;
    let masters_roll =
        masters.updated() > 0 || masters.facts.object.status.conditions.when_false(Type::Updated).is_some();
    let own = if masters_roll { None } else { operator(situation, machine_config) };
    awaited.pools.iter().filter_map(|each| pool(situation, each)).chain(own).min()
}

/// A fault that has just cleared may be back in a moment, but it may also be over, so it declares nothing meanwhile.
fn counted(situation: &Situation, fault: Option<&Fault>) -> Option<Timestamp> {
    let since = fault.filter(|fault| fault.cleared_at.is_none())?.since;
    if situation.has_lasted(since, situation.thresholds.failing_after) { since } else { None }
}
