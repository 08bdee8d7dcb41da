//! How far the machine-config operator has come. It renders the pools' configurations, and so reboots the nodes.

use crate::model::view::ClusterView;
use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::operator::MachineConfig;
use crate::model::view::pool::MASTER;
use crate::resource::condition::Type;
use crate::resource::{Pool, progressing};
use crate::snapshot::Snapshot;
use std::sync::Arc;

pub(super) fn read(
    snapshot: &Snapshot,
    ClusterView { upgrade, operators, coverage, .. }: &ClusterView,
) -> MachineConfig {
    let operator = operators.get(MACHINE_CONFIG).filter(|operator| operator.counted);
    let (Some(operator), true) = (operator, upgrade.is_applying()) else {
        // A paste may have no row for the operator, and still show that the masters are taking the release.
        let masters_roll = !coverage.times && upgrade.is_applying() && super::upgrade::masters_differ(snapshot);
        return MachineConfig {
            at_work: upgrade.masters_differ || masters_roll,
            finished: upgrade.is_applied(),
            ..MachineConfig::default()
        };
    };
    let progressing = operator.progressing.as_ref();
    let changed = upgrade.since_start(operator.progressing_since().or(operator.idle_since));

    // Progressing keeps its old time through a retarget or a rollback, and a paste has none.
    let lower_levels_done = operators.frontier.is_none_or(|frontier| frontier >= operator.level);
    let its_turn = lower_levels_done && (operator.lagging || upgrade.keeps_version());
    let undated = progressing.is_some_and(|condition| condition.since.is_none());
    let named_in_paste = undated && operators.is_named(MACHINE_CONFIG);
    // It names the release that it works towards, so any other message is about other work.
    let is_other_work = |message: &str| !message.is_empty() && progressing::release(message).is_none() && !undated;
    let says_so = progressing.is_some_and(|condition| !is_other_work(&condition.message))
        && (changed.is_some() || its_turn || named_in_paste);
    let at_work = (says_so || upgrade.masters_differ) && !operators.networking_lags();

    let finished = if upgrade.keeps_version() {
        let updated_since = |pool: &Arc<Pool>| upgrade.since_start(pool.status.conditions.true_since(Type::Updated));
        let masters_done = snapshot.objects::<Pool>().get(MASTER).is_none_or(|pool| updated_since(pool).is_some());
        !operator.lagging && progressing.is_none() && changed.is_some() && masters_done
    } else {
        !operator.lagging
    };
    MachineConfig { at_work, began_at: if at_work { changed } else { None }, finished }
}
