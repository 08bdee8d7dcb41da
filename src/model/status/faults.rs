//! Operators that are unhealthy only because a master is rebooting.
//!
//! Masters do that outside machine-config's turn too: for a plain configuration change, or for an abandoned release.

use super::situation::Situation;
use crate::model::facts::operators::Operator;
use crate::resource::pool::MASTER;
use jiff::Timestamp;

pub fn masters_last_moved(situation: &Situation) -> Option<Timestamp> {
    Some(situation.journal.pools.get(MASTER)?.progress()?.earliest)
}

/// A reboot that has outlasted the stall limit excuses nothing.
pub fn is_victim_of_reboot(situation: &Situation, operator: &Operator) -> bool {
    let picked = &situation.facts.nodes.census(MASTER).picked;
    let limit = situation.thresholds.stall.of_pool(MASTER);
    if picked.is_empty() || situation.has_lasted(masters_last_moved(situation), limit) {
        return false;
    }
    let is_bystander =
        !operator.unfinished && operator.object.is_unhealthy() && picked.values().any(|master| master.is_down());
    is_bystander || operator.object.misses_a_master()
}
