//! How far the machine-config operator has come, by what was seen before as well as now.

use super::dating::Dating;
use super::reached::Reached;
use super::when::When;
use crate::model::view::ClusterView;
use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::milestone::{Step, Subject};
use jiff::SignedDuration;

/// machine-config says Progressing this long after its turn has come, at most.
const SPEAKS_WITHIN: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MachineConfigRecord {
    /// When its turn came.
    pub turn: Option<When>,
    /// It has said that it is at work, or has rendered the masters' configuration, which it does first.
    pub begun: bool,
    pub finished: bool,
}

impl MachineConfigRecord {
    pub(super) fn observe(&mut self, view: &ClusterView, reached: &Reached, dating: Dating) {
        let turn = Step::Turn(view.operators.level(MACHINE_CONFIG));
        if self.turn.is_none() && reached.furthest(&Subject::Upgrade) >= Some(turn) {
            // If the turn has no time of its own, it came when the last operator before it finished.
            let when = reached.when(&Subject::Upgrade, turn).or(reached.last_of_control_plane());
            let mut when = when.unwrap_or(dating.unseen());
            let others = view.operators.counted().filter(|operator| operator.name != MACHINE_CONFIG);
            let finishes = others.map(|each| reached.when(&Subject::Operator(each.name.clone()), Step::Finished));
            if let Some(before) = When::last_of(finishes) {
                // An earlier operator that was briefly unhealthy may have hidden the turn, until machine-config went
                // Progressing or the ClusterVersion named it.
                when.earliest = when.earliest.min(before.earliest.max(when.latest.saturating_sub(SPEAKS_WITHIN).ok()));
            }
            self.turn = Some(when);
        }
        self.begun |= view.machine_config.at_work;
        self.finished = view.machine_config.finished;
    }

    /// It may have finished before anyone saw it begin.
    pub fn has_begun(self) -> bool {
        self.begun || self.finished
    }

    pub fn is_updating_nodes(self) -> bool {
        self.begun && !self.finished
    }
}
