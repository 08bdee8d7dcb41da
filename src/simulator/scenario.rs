//! The demo's scenarios: fixed settings of the simulator.

use super::api::{DAY, MINUTE, Timing};
use super::plan::{Blocker, Fault, Pace, Pause, Plan, PodFault, PoolPlan, Release};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Scenario {
    /// Healthy: operators are briefly Degraded as usual, and the cluster's own percentage falls back
    #[default]
    Healthy,
    /// ingress never updates and reports nothing wrong, while an autoscaler makes other operators look busy
    OperatorStall,
    /// A PDB refuses to let a master drain
    BlockedDrain,
    /// A precondition refuses the release
    RefusedRelease,
    /// The control plane finishes and the worker pool stays paused
    PausedWorkers,
    /// A PDB refuses to let a worker drain
    BlockedWorkerDrain,
    /// An old cloud-credential pod writes its version back every few minutes
    VersionRegression,
    /// Healthy and slow: network takes 75 minutes, 3 masters 50 each, and 20 workers 25 each
    BareMetal,
    /// Healthy: the worker pool is paused for a day, then unpaused
    UnpausedWorkers,
    /// Healthy: 4.18 to 4.20 in two hops, with the workers paused until the day after
    Eus,
    /// monitoring says only that a deadline passed, because a Prometheus pod fits on no node
    UnschedulablePod,
    /// The day before: an admin ack is due, and a PDB can never allow a drain
    NotReady,
}

impl Scenario {
    pub fn plan(self) -> Plan {
        let usual = Plan {
            seed: None,
            release: Release { minor: 20, is_patch: false },
            masters: 3,
            pools: vec![PoolPlan { name: "worker", size: 6, max_unavailable: 1 }],
            pace: Pace {
                operators: 1.0,
                network: 28 * MINUTE,
                master: 10 * MINUTE,
                worker: 7 * MINUTE,
                long_drains: 0,
                migrations: 0,
                render: 3 * MINUTE,
                machine_config_speaks: 0,
            },
            timing: Timing::default(),
            blinkers: vec!["node-tuning", "storage"],
            stranger: None,
            past: [95, 70, 128].map(|minutes| minutes * MINUTE),
            is_requested: true,
            ack_is_due: false,
            harmless_budgets: false,
            blips: false,
            churn: false,
            old_faults: false,
            pause: None,
            second_hop_after: None,
            node_pool: None,
            second_configuration_at: None,
            second_request: None,
            blind_spots: Vec::new(),
            sleep: None,
            replaces_workers: false,
            fault: None,
            push_after: None,
            fault_is_old: false,
            repair_after: None,
            // Past the hour after which a blocked drain turns its node Degraded.
            stuck_for: 80 * MINUTE,
        };
        let with_fault = |fault| Plan { fault: Some(fault), ..usual.clone() };
        let paused =
            |unpaused_after| Plan { pause: Some(Pause { canary_after: None, unpaused_after }), ..usual.clone() };
        match self {
            Self::Healthy => Plan { blips: true, ..usual },
            Self::OperatorStall => Plan { churn: true, ..with_fault(Fault::SilentOperator("ingress")) },
            Self::BlockedDrain => with_fault(Fault::BlockedDrain("master-1".into(), Blocker::Budget)),
            Self::RefusedRelease => with_fault(Fault::Refused),
            Self::PausedWorkers => paused(None),
            Self::BlockedWorkerDrain => with_fault(Fault::BlockedDrain("worker-4".into(), Blocker::Budget)),
            Self::VersionRegression => with_fault(Fault::VersionRegression("cloud-credential")),
            Self::BareMetal => Plan {
                pools: vec![PoolPlan { name: "worker", size: 20, max_unavailable: 1 }],
                pace: Pace { network: 75 * MINUTE, master: 50 * MINUTE, worker: 25 * MINUTE, ..usual.pace },
                ..usual
            },
            Self::UnpausedWorkers => paused(Some(DAY)),
            Self::Eus => Plan {
                release: Release { minor: 19, is_patch: false },
                second_hop_after: Some(90 * MINUTE),
                ..paused(Some(DAY))
            },
            Self::UnschedulablePod => with_fault(Fault::OperandFails("monitoring", PodFault::Unschedulable)),
            Self::NotReady => Plan {
                is_requested: false,
                ack_is_due: true,
                harmless_budgets: true,
                fault_is_old: true,
                ..with_fault(Fault::BlockedDrain("worker-4".into(), Blocker::Budget))
            },
        }
    }
}
