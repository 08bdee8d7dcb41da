//! The stages of a control-plane update, and the share of its time that each takes.

/// Neighbouring levels that people think of as one step.
pub struct Stage {
    pub name: &'static str,
    pub levels: std::ops::RangeInclusive<u8>,
    /// Its share of control-plane time in captured upgrades, in percent.
    pub share: f64,
    /// How many operators a current release has here, which bounds what a cut-down input may claim.
    pub usual_size: usize,
}

pub const MASTERS_SHARE: f64 = 33.0;

pub const STAGES: [Stage; 6] = [
    Stage { name: "etcd and API server", levels: 0..=20, share: 21.0, usual_size: 3 },
    Stage { name: "Controllers and scheduler", levels: 21..=25, share: 7.0, usual_size: 2 },
    Stage { name: "Machine and cloud APIs", levels: 26..=49, share: 7.0, usual_size: 4 },
    Stage { name: "Cluster services", levels: 50..=69, share: 12.0, usual_size: 22 },
    Stage { name: "Network and DNS", levels: 70..=79, share: 19.0, usual_size: 2 },
    Stage { name: "Masters", levels: 80..=u8::MAX, share: MASTERS_SHARE, usual_size: 1 },
];
