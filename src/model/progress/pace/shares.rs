//! The stages of a control-plane update, and the share of its time that each takes.

use crate::model::view::ClusterView;
use std::ops::RangeInclusive;

/// Neighbouring levels that people think of as one step.
pub struct StageShare {
    pub name: &'static str,
    pub levels: RangeInclusive<u8>,
    /// Its share of control-plane time in captured upgrades of small clusters, in percent.
    share: f64,
    /// How many operators a current release has here, which bounds what a cut-down input may claim.
    pub usual_size: usize,
}

const NETWORKING: StageShare = StageShare { name: "Network and DNS", levels: 70..=79, share: 19.0, usual_size: 2 };
const MASTERS: StageShare = StageShare { name: "Masters", levels: 80..=u8::MAX, share: 33.0, usual_size: 1 };

pub const STAGES: [StageShare; 6] = [
    StageShare { name: "etcd and API server", levels: 0..=20, share: 21.0, usual_size: 3 },
    StageShare { name: "Controllers and scheduler", levels: 21..=25, share: 7.0, usual_size: 2 },
    StageShare { name: "Machine and cloud APIs", levels: 26..=49, share: 7.0, usual_size: 4 },
    StageShare { name: "Cluster services", levels: 50..=69, share: 12.0, usual_size: 22 },
    NETWORKING,
    MASTERS,
];

/// The size of the clusters that the shares were taken from.
const SMALL_CLUSTER: f64 = 6.0;
/// One wave of workers takes about this share of such a cluster's control-plane time: five minutes in seventy.
const WAVE: f64 = 0.07;

/// The shares for one cluster.
#[derive(Clone, Copy)]
pub struct Shares {
    /// network and dns roll over every node, a tenth at a time: 28 minutes on 6 nodes, and up to 80 on 62.
    networking_growth: f64,
}

impl Shares {
    pub fn of(view: &ClusterView) -> Self {
        let nodes = match view.nodes.len() {
            0 => view.pools.values().map(|pool| f64::from(pool.declared_total)).sum(),
            seen => seen as f64,
        };
        Self { networking_growth: (nodes / SMALL_CLUSTER).cbrt().max(1.0) }
    }

    pub fn of_stage(self, stage: &StageShare) -> f64 {
        if stage.levels == NETWORKING.levels { stage.share * self.networking_growth } else { stage.share }
    }

    /// How many times longer this control plane takes than a small cluster's.
    pub fn stretch(self) -> f64 {
        self.whole() / STAGES.iter().map(|stage| stage.share).sum::<f64>()
    }

    /// What one wave of workers weighs in the percentage, as a share of this control plane.
    pub fn wave(self) -> f64 {
        WAVE / self.stretch()
    }

    /// The share of control-plane time that comes before the first node reboots.
    pub fn before_masters(self) -> f64 {
        1.0 - MASTERS.share / self.whole()
    }

    fn whole(self) -> f64 {
        STAGES.iter().map(|stage| self.of_stage(stage)).sum()
    }
}
