//! The stages of a control-plane update, and the share of its time that each takes.

use crate::model::view::ClusterView;
use crate::model::view::pool::MASTER;
use std::ops::RangeInclusive;

/// Neighbouring levels that people think of as one step.
pub struct StageShare {
    pub name: &'static str,
    pub levels: RangeInclusive<u8>,
    /// Its share of the control plane's time in real upgrades of small clusters, in percent.
    with_three_masters: f64,
    with_one_master: f64,
    /// How many operators a current release has here, which bounds what a cut-down input may claim.
    pub usual_size: usize,
}

const fn stage(name: &'static str, levels: RangeInclusive<u8>, shares: [f64; 2], usual_size: usize) -> StageShare {
    StageShare { name, levels, with_three_masters: shares[0], with_one_master: shares[1], usual_size }
}

const NETWORKING: StageShare = stage("Network and DNS", 70..=79, [14.0, 18.0], 2);
const MASTERS: StageShare = stage("Masters", 80..=u8::MAX, [38.0, 27.0], 1);

pub const STAGES: [StageShare; 6] = [
    stage("etcd and API server", 0..=20, [18.0, 16.5], 3),
    stage("Controllers and scheduler", 21..=25, [9.0, 6.5], 2),
    stage("Machine and cloud APIs", 26..=49, [7.0, 17.5], 4),
    stage("Cluster services", 50..=69, [14.0, 14.5], 22),
    NETWORKING,
    MASTERS,
];

/// A small cluster's control plane, if it has no past upgrade: between the medians of two long-lived clusters.
const USUAL_SECONDS: f64 = 75.0 * 60.0;
const USUAL_SECONDS_WITH_ONE_MASTER: f64 = 50.0 * 60.0;
/// The size of the clusters that the shares were taken from.
const SMALL_CLUSTER: f64 = 6.0;
/// One wave of workers takes about this share of such a cluster's control-plane time: five minutes in seventy.
const WAVE: f64 = 0.07;
/// machine-config needs about half as long to render the new configurations as one master needs to take its own.
pub const RENDER_IN_MASTERS: f64 = 0.5;

/// The shares for one cluster.
#[derive(Clone, Copy)]
pub struct Shares {
    /// The masters and the arbiter.
    control_plane_nodes: u32,
    /// network and dns roll over every node, a tenth at a time: 28 minutes on 6 nodes, and up to 80 on 62.
    networking_growth: f64,
}

impl Shares {
    pub fn of(view: &ClusterView) -> Self {
        let in_pools = view.pools.values().filter(|pool| pool.is_control_plane).map(|pool| pool.total).sum();
        // A file may hold only some of the masters.
        let seen = if view.coverage.live { view.nodes.census(MASTER).total } else { 0 };
        let control_plane_nodes = match seen.max(in_pools) {
            0 => 3,
            known => known,
        };
        Self { control_plane_nodes, networking_growth: (view.size() as f64 / SMALL_CLUSTER).cbrt().max(1.0) }
    }

    pub fn of_stage(self, stage: &StageShare) -> f64 {
        let share = if self.control_plane_nodes == 1 { stage.with_one_master } else { stage.with_three_masters };
        if stage.levels == NETWORKING.levels { share * self.networking_growth } else { share }
    }

    /// How long this control plane takes, if it has no past upgrade to go by.
    pub fn usual_seconds(self) -> i64 {
        let usual = if self.control_plane_nodes == 1 { USUAL_SECONDS_WITH_ONE_MASTER } else { USUAL_SECONDS };
        (usual * self.whole() / 100.0) as i64
    }

    /// One wave of workers, as a share of this control plane's time.
    pub fn wave(self) -> f64 {
        WAVE * USUAL_SECONDS / self.usual_seconds() as f64
    }

    /// The share of the control plane's time that comes before the first node is picked.
    pub fn before_reboots(self) -> f64 {
        let nodes = f64::from(self.control_plane_nodes);
        1.0 - self.of_stage(&MASTERS) / self.whole() * nodes / (nodes + RENDER_IN_MASTERS)
    }

    fn whole(self) -> f64 {
        STAGES.iter().map(|stage| self.of_stage(stage)).sum()
    }
}
