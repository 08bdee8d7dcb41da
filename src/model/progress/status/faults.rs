//! Which faults count. An operator is often only the victim of a rebooting master, or of another operator.
//!
//! Masters reboot outside machine-config's turn too: for a plain configuration change, or for an abandoned release.

use super::situation::Situation;
use crate::model::progress::journal::faults::Fault;
use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::operator::Operator;
use crate::model::view::pool::MASTER;
use jiff::Timestamp;

/// For each operator here, the other operator whose pods its own pods depend on.
const NEEDS: [(&str, &str); 3] = [("console", "ingress"), ("console", "authentication"), ("authentication", "ingress")];

/// What an operator is the victim of.
#[derive(Clone, Copy, PartialEq)]
pub enum Culprit<'a> {
    Reboot,
    Operator(&'a str),
}

/// `None` if its trouble is its own. Of other operators, only those `among` count.
pub fn culprit<'a>(situation: &Situation, operator: &Operator, among: &[&'a Operator]) -> Option<Culprit<'a>> {
    let breaks_it = |other: &&&Operator| {
        if other.name == "network" {
            return other.unfinished && other.is_unhealthy() && !operator.unfinished;
        }
        let cannot_be_dated = !situation.view.coverage.times && other.is_unhealthy();
        NEEDS.contains(&(operator.name.as_str(), other.name.as_str()))
            && (cannot_be_dated || of_operator(situation, other).is_some())
    };
    let other = among.iter().find(breaks_it).map(|other| Culprit::Operator(&other.name));
    other.or_else(|| is_victim_of_reboot(situation, operator).then_some(Culprit::Reboot))
}

/// Since when `operator` has been failing.
pub fn of_operator(situation: &Situation, operator: &Operator) -> Option<Timestamp> {
    let since = counted(situation, situation.journal.control_plane.fault(&operator.name))?;
    let predates_upgrade = situation.view.upgrade.since_start(Some(since)).is_none();
    let rollout_may_heal_it = predates_upgrade && operator.unfinished && operator.progressing.is_some();
    if rollout_may_heal_it || culprit(situation, operator, &[]).is_some() {
        None
    } else if operator.unfinished || operator.name == MACHINE_CONFIG {
        Some(since)
    } else {
        own_since(situation, operator, Some(since))
    }
}

/// A fault that has just cleared may be back in a moment, but it may also be over, so it declares nothing meanwhile.
pub fn counted(situation: &Situation, fault: Option<Fault>) -> Option<Timestamp> {
    let since = fault.filter(|fault| fault.holds())?.since;
    if situation.has_lasted(since, situation.thresholds.failing_after) { since } else { None }
}

/// A finished operator's fault counts only from the last step of a master, because that master's reboot may have caused
/// it. A fault that began well before the masters did is the operator's own.
pub fn own_since(situation: &Situation, operator: &Operator, since: Option<Timestamp>) -> Option<Timestamp> {
    let (moved, limit) = (masters_last_moved(situation), situation.thresholds.stall.of_pool(MASTER));
    let is_older = moved.zip(since).is_some_and(|(moved, since)| moved.duration_since(since) >= limit);
    let is_own = (is_older || predates_reboots(situation, since)) && !operator.misses_a_master;
    if is_own { since } else { since.max(moved) }
}

/// Whether a fault that began at `since` already counted when the masters set out.
fn predates_reboots(situation: &Situation, since: Option<Timestamp>) -> bool {
    let began = situation.journal.pools.get(MASTER).and_then(|masters| masters.clock.set_out_at);
    began.zip(since).is_some_and(|(began, since)| began.duration_since(since) >= situation.thresholds.failing_after)
}

fn masters_last_moved(situation: &Situation) -> Option<Timestamp> {
    situation.journal.pools.get(MASTER)?.progress()?.earliest
}

/// A reboot that has taken longer than the stall limit no longer explains an operator's fault.
fn is_victim_of_reboot(situation: &Situation, operator: &Operator) -> bool {
    let picked = &situation.view.nodes.census(MASTER).picked;
    let limit = situation.thresholds.stall.of_pool(MASTER);
    if picked.is_empty() || situation.has_lasted(masters_last_moved(situation), limit) {
        return false;
    }
    let fell_ill = situation.journal.control_plane.fault(&operator.name).and_then(|fault| fault.since);
    let was_ill_before = situation.has_lasted(fell_ill, limit) || predates_reboots(situation, fell_ill);
    let is_newly_ill = operator.is_unhealthy() && !was_ill_before;
    let is_bystander = !operator.unfinished && is_newly_ill && picked.values().any(|master| master.is_down);
    is_bystander || operator.misses_a_master
}
