//! The demo's scenarios.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Scenario {
    /// The usual blips, and the cluster's own percentage falling back
    #[default]
    Healthy,
    /// ingress never updates and reports nothing wrong, while an autoscaler makes others blink
    OperatorStall,
    /// A disruption budget refuses to let a master drain
    BlockedDrain,
    /// A precondition refuses the release
    RefusedRelease,
    /// The control plane finishes and the worker pool stays paused
    PausedWorkers,
    /// A disruption budget refuses to let a worker drain
    BlockedWorkerDrain,
    /// An old cloud-credential pod writes its version back every few minutes
    VersionRegression,
    /// Healthy and slow: network takes 75 minutes, 3 masters 50 each, and 20 workers 25 each
    BareMetal,
    /// Healthy: the worker pool is paused for a day, then unpaused
    UnpausedWorkers,
}
