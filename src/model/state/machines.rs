//! Format 1 of the journal's pools and nodes.

use super::common::{Fault, Period, Step, When, is_false};
use super::mirror::{Mirror, mirror, mirror_enum};
use crate::model::progress::journal::pauses::{PauseState, Pauses};
use crate::model::progress::journal::pool::{PoolRecord, PoolStage, Target, TargetKind};
use crate::model::progress::journal::pool_clock::PoolClock;
use crate::model::progress::journal::waves::Waves;
use crate::model::progress::journal::{node, nodes, pools};
use crate::model::view;
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

mirror! {
    Pools = pools::Pools {
        records: BTreeMap<String, Pool>,
        old_configurations: BTreeSet<String>,
        #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
        new_configurations: BTreeSet<String>,
    }
    Nodes = nodes::Nodes { records: BTreeMap<String, Node>, slowest: Vec<FinishedTrip> }
    FinishedTrip = nodes::FinishedTrip { node: String, pool: String, began_at: Timestamp, finished_at: Timestamp }
    Node = node::NodeRecord {
        #[serde(rename = "on")]
        origin: Option<u32>,
        #[serde(rename = "trips")]
        finished_trips: u8,
        #[serde(skip_serializing_if = "Option::is_none")]
        trip: Option<Box<Trip>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        out_since: Option<Timestamp>,
        #[serde(default, skip_serializing_if = "is_false")]
        is_out: bool,
    }
    Trip = node::Trip {
        pool: String,
        began_at: Option<Timestamp>,
        step: Step,
        progress: Option<When>,
        activity: Activity,
        activity_since: Option<Timestamp>,
        failed_at: Option<Step>,
        ready_changed: Option<Timestamp>,
        was_held_up: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        evictions: Option<Evictions>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        drain_moved_at: Option<Timestamp>,
    }
    Evictions = node::Evictions { at_first: u32, fewest: u32 }
}

mirror_enum! {
    #[serde(rename_all = "snake_case")]
    Activity = view::node::Activity { Draining, Updating, Rebooting }
}

impl Nodes {
    /// Release 0.3.0 gave each hosted node pool the target `new`, and its nodes fingerprints of invented names. Those
    /// would make every node seem to have finished a trip, which would lift a stall.
    pub fn migrate_node_pools(&mut self, pools: &Pools) {
        if pools.records.values().any(|pool| pool.target.as_deref() == Some("new")) {
            self.records.values_mut().for_each(|node| node.origin = None);
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pool {
    target: Option<String>,
    target_since: Option<When>,
    rendered: bool,
    left: bool,
    pending: bool,
    rolling: bool,
    has_nodes: bool,
    paused: bool,
    spec_has_paused: bool,
    pauses: Vec<Period>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first_paused: Option<When>,
    fault: Option<Fault>,
    progress: Option<When>,
    counted: Option<When>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    set_out_at: Option<Timestamp>,
    mended: Option<When>,
    steps_since_finish: Vec<Step>,
    rounds: u8,
    fewest_behind: Option<u32>,
    #[serde(default)]
    on_target_then: u32,
    on_target: u32,
    /// The progress of the nodes in flight, in halves of a trip.
    rebooted: u32,
    timed_trips: Vec<i64>,
    wave_by_reboots: Option<i64>,
}

impl Mirror<PoolRecord> for Pool {
    fn save(record: &PoolRecord) -> Self {
        let PoolRecord { target, pauses, clock, waves, .. } = record;
        let steps = clock.steps_since_finish.iter().flat_map(|(step, times)| vec![Step::save(step); *times]);
        Self {
            target: target.as_ref().and_then(|target| target.name.clone()),
            target_since: target.as_ref().map(|target| When::save(&target.since)),
            rendered: record.is_rendered(),
            left: record.has_left(),
            pending: record.is_pending(),
            rolling: record.is_rolling(),
            has_nodes: record.has_part(),
            paused: pauses.is_paused(),
            spec_has_paused: matches!(pauses.state, PauseState::Paused | PauseState::Unpaused),
            pauses: Mirror::save(&pauses.periods),
            first_paused: Mirror::save(&pauses.first_paused),
            fault: Mirror::save(&record.fault),
            progress: Mirror::save(&clock.by_steps),
            counted: Mirror::save(&clock.by_counts),
            set_out_at: clock.set_out_at,
            mended: Mirror::save(&clock.mended),
            steps_since_finish: steps.collect(),
            rounds: clock.rounds,
            fewest_behind: clock.fewest_behind,
            on_target_then: clock.on_target_then,
            on_target: record.updated,
            rebooted: record.tenths_in_flight / 5,
            timed_trips: waves.timed_trips.clone(),
            wave_by_reboots: waves.by_reboots,
        }
    }

    fn restore(self) -> PoolRecord {
        let stage = match self {
            Self { rolling: true, .. } => PoolStage::Rolling,
            Self { pending: true, .. } => PoolStage::Queued,
            Self { has_nodes: true, .. } => PoolStage::Done,
            _ => PoolStage::Apart,
        };
        let kind = match self {
            Self { left: true, .. } => TargetKind::Reached,
            Self { rendered: true, .. } => TargetKind::Rendered,
            _ => TargetKind::OfOldRelease,
        };
        let state = match (self.paused, self.spec_has_paused) {
            (false, false) => PauseState::NeverPaused,
            (true, false) => PauseState::SaidPaused,
            (true, true) => PauseState::Paused,
            (false, true) => PauseState::Unpaused,
        };
        let clock = PoolClock {
            by_steps: self.progress.restore(),
            by_counts: self.counted.restore(),
            set_out_at: self.set_out_at,
            mended: self.mended.restore(),
            steps_since_finish: self.steps_since_finish.into_iter().map(Step::restore).counts().into_iter().collect(),
            rounds: self.rounds,
            fewest_behind: self.fewest_behind,
            on_target_then: self.on_target_then,
        };
        PoolRecord {
            stage,
            target: self.target_since.map(|since| Target { name: self.target, since: since.restore(), kind }),
            pauses: Pauses { state, periods: self.pauses.restore(), first_paused: self.first_paused.restore() },
            fault: self.fault.restore(),
            clock,
            waves: Waves { timed_trips: self.timed_trips, by_reboots: self.wave_by_reboots },
            updated: if self.rendered { self.on_target } else { 0 },
            tenths_in_flight: self.rebooted.saturating_mul(5),
        }
    }
}
