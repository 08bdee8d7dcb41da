//! How far the machine-config operator has come. It renders the pools' configurations, and so reboots the nodes.

use super::levels::MACHINE_CONFIG;
use super::operators::Operators;
use super::upgrade::Upgrade;
use crate::resource::Pool;
use crate::resource::condition::Type;
use jiff::Timestamp;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MachineConfig {
    /// It is Progressing towards this upgrade's target.
    pub at_work: bool,
    pub began_at: Option<Timestamp>,
    pub finished: bool,
}

impl MachineConfig {
    pub(super) fn read(upgrade: &Upgrade, operators: &Operators, masters: Option<&Arc<Pool>>) -> Self {
        let operator = operators.get(MACHINE_CONFIG).filter(|operator| operator.counted);
        let (Some(operator), true) = (operator, upgrade.is_applying()) else {
            return Self { at_work: upgrade.masters_differ, finished: upgrade.is_applied(), ..Self::default() };
        };
        let progressing = operator.object.progressing();
        let changed = upgrade.since_start(operator.object.status.conditions.changed(Type::Progressing));

        // Progressing keeps its old time through a retarget or a rollback, and a paste has none.
        let lower_levels_done = operators.frontier.is_none_or(|frontier| frontier >= operator.level);
        let its_turn = lower_levels_done && (operator.lagging || upgrade.keeps_version());
        let undated = progressing.is_some_and(|condition| condition.last_transition_time.is_none());
        let named_in_paste = undated && operators.is_named(MACHINE_CONFIG);
        let says_so = progressing.is_some() && (changed.is_some() || its_turn || named_in_paste);
        let at_work = (says_so || upgrade.masters_differ) && !operators.networking_lags();

        let finished = if upgrade.keeps_version() {
            let updated_since =
                |pool: &Arc<Pool>| upgrade.since_start(pool.status.conditions.true_since(Type::Updated));
            let masters_done = masters.is_none_or(|pool| updated_since(pool).is_some());
            !operator.lagging && progressing.is_none() && changed.is_some() && masters_done
        } else {
            !operator.lagging
        };
        Self { at_work, began_at: if at_work { changed } else { None }, finished }
    }
}
