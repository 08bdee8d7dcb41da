//! Since when what is awaited has been visibly failing.

use super::awaited::Awaited;
use super::faults;
use super::faults::counted;
use super::pool::Pool;
use super::situation::Situation;
use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::operator::Operator;
use crate::model::view::pool::MASTER;
use crate::model::view::visibility::Watched;
use jiff::Timestamp;

/// The start of the oldest fault that counts against the control plane.
pub fn control_plane(situation: &Situation, awaited: &Awaited) -> Option<Timestamp> {
    let of_operators = awaited.objects(situation).filter_map(|each| match each.name.as_str() {
        MACHINE_CONFIG => machine_config(situation, awaited, each),
        _ => faults::of_operator(situation, each),
    });
    of_operators.chain(counted(situation, awaited.version_failure.map(|failure| failure.fault))).min()
}

pub fn pool(situation: &Situation, pool: Pool) -> Option<Timestamp> {
    let since = counted(&situation.as_last_seen(&[Watched::Pools]), pool.record.fault)?;
    (!pool.is_only_recovering(situation)).then_some(since)
}

/// machine-config goes Degraded on slow but healthy masters, so once they roll, only a pool can show a failure.
pub fn masters_roll(situation: &Situation) -> bool {
    Pool::named(situation, MASTER)
        .is_some_and(|masters| masters.updated(situation) > 0 || masters.view.is_updated == Some(false))
}

fn machine_config(situation: &Situation, awaited: &Awaited, machine_config: &Operator) -> Option<Timestamp> {
    if situation.view.visibility.unseen(Watched::Pools).is_some() || situation.view.pool(MASTER).is_none() {
        return None;
    }
    let own = if masters_roll(situation) { None } else { faults::of_operator(situation, machine_config) };
    awaited.pools.iter().filter_map(|each| pool(situation, *each)).chain(own).min()
}
