//! The settings of one simulated upgrade.

use super::api::{MINUTE, Seconds, Timing};
use std::ops::Range;

/// When the release is asked for.
pub const REQUESTED_AT: Seconds = MINUTE;

#[derive(Clone, Debug)]
pub struct Plan {
    /// Varies the length of each piece of work, and places blips and churn. Without one, work takes its usual time.
    pub seed: Option<u64>,
    pub release: Release,
    /// None on a hosted cluster, which has no pools either.
    pub masters: usize,
    pub pools: Vec<PoolPlan>,
    pub pace: Pace,
    pub timing: Timing,
    /// The operators that go Progressing whenever a node comes or goes, beside network and dns.
    pub blinkers: Vec<&'static str>,
    /// The run level of an operator that no release has had so far.
    pub stranger: Option<u8>,
    /// The lengths of its past control-plane updates, newest first.
    pub past: [Seconds; 3],
    /// If not, the cluster stays at rest.
    pub is_requested: bool,
    pub ack_is_due: bool,
    pub harmless_budgets: bool,

    /// Operators and nodes are unhealthy for a few minutes at a time.
    pub blips: bool,
    /// An autoscaler adds and removes workers.
    pub churn: bool,
    /// network is Degraded from weeks before until its rollout heals it, and a third party's operator for ever.
    pub old_faults: bool,
    pub pause: Option<Pause>,
    /// The next minor release is asked for this long after the first hop. The pause's times count from its end.
    pub second_hop_after: Option<Seconds>,
    pub node_pool: Option<NodePoolUpdate>,
    /// Someone applies a MachineConfig, which every node must reboot for.
    pub second_configuration_at: Option<Seconds>,
    pub second_request: Option<SecondRequest>,
    pub blind_spots: Vec<BlindSpot>,
    /// The cluster is powered off and out of sight.
    pub sleep: Option<Range<Seconds>>,
    /// Once the control plane is done, the remaining workers are cordoned and replaced by new machines.
    pub replaces_workers: bool,

    pub fault: Option<Fault>,
    /// It has shown for weeks, if it is of a kind that can show at rest.
    pub fault_is_old: bool,
    /// How long after the fault strikes someone mends it.
    pub repair_after: Option<Seconds>,
    /// How long after the fault strikes someone pauses the stuck pool, or deletes the stuck ClusterOperator, for a minute.
    pub push_after: Option<Seconds>,
    /// How long the run goes on once it is stuck for good.
    pub stuck_for: Seconds,
}

impl Plan {
    /// From something happening to an exporter seeing it.
    pub fn greatest_delay(&self) -> Seconds {
        self.timing.writes_late_by + self.timing.watches_lag_by.into_iter().max().unwrap_or_default()
    }
    /// The nodes of such a pool carry none of the machine-config daemon's annotations.
    pub fn replaces_hosted_nodes(&self) -> bool {
        self.node_pool.is_some_and(|update| update.replaces_nodes)
    }

    /// Without spot nodes.
    pub fn nodes(&self) -> usize {
        self.masters + self.pools.iter().map(|pool| pool.size).sum::<usize>()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Release {
    /// Of the target, which is 4.`minor`.2.
    pub minor: u8,
    pub is_patch: bool,
}

impl Release {
    pub fn from(self) -> String {
        if self.is_patch { format!("4.{}.1", self.minor) } else { format!("4.{}.14", self.minor - 1) }
    }

    pub fn target(self) -> String {
        format!("4.{}.2", self.minor)
    }

    pub fn next_patch(self) -> String {
        format!("4.{}.3", self.minor)
    }

    pub fn next_minor(self) -> String {
        format!("4.{}.0", self.minor + 1)
    }

    pub fn has_release_accepted(self) -> bool {
        self.minor >= 11
    }

    pub fn has_drain_annotations(self) -> bool {
        self.minor >= 11
    }

    pub fn has_lease(self) -> bool {
        self.minor >= 11
    }

    pub fn dns_counts_pods(self) -> bool {
        self.minor >= 12
    }

    pub fn dates_cordons(self) -> bool {
        self.minor >= 18
    }
}

#[derive(Clone, Debug)]
pub struct PoolPlan {
    pub name: &'static str,
    pub size: usize,
    pub max_unavailable: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// A factor on the usual time of each operator.
    pub operators: f64,
    pub network: Seconds,
    pub master: Seconds,
    pub worker: Seconds,
    /// One drain in six takes this much longer, under a budget that is at zero meanwhile.
    pub long_drains: Seconds,
    /// The drain of `worker-1` takes this much longer, while its virtual machines migrate one after another.
    pub migrations: Seconds,
    /// From machine-config's turn to its render, and to its saying that it is Progressing.
    pub render: Seconds,
    pub machine_config_speaks: Seconds,
}

/// The worker pool is paused beforehand. Times count from the control plane's end.
#[derive(Clone, Copy, Debug)]
pub struct Pause {
    /// Two workers move to a new pool, which is not paused.
    pub canary_after: Option<Seconds>,
    pub unpaused_after: Option<Seconds>,
}

/// A hosted cluster's owner updates its nodes, this long after the control plane's end.
#[derive(Clone, Copy, Debug)]
pub struct NodePoolUpdate {
    pub after: Seconds,
    pub replaces_nodes: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum SecondRequest {
    /// A retarget, or if the control plane is done by then, an upgrade that overlaps the workers'.
    NextPatch { at: Seconds },
    /// It is made only if the control plane is not done by then.
    Rollback { at: Seconds },
    /// The next minor release is asked for this long after the control plane's end, and refused.
    RefusedMinor { after: Seconds },
}

/// A time in which the exporter sees nothing.
#[derive(Clone, Copy, Debug)]
pub struct BlindSpot {
    pub at: Seconds,
    pub length: Seconds,
    /// The exporter itself is down, and forgets everything.
    pub is_restart: bool,
    /// How much later than the others each watched kind returns.
    pub late: [Seconds; 4],
}

/// What stops an upgrade until someone acts.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Refused,
    /// It never begins, and reports nothing wrong.
    SilentOperator(&'static str),
    DegradedOperator(&'static str),
    /// It reports the new version, and is Degraded from then on.
    DegradedOnceUpdated(&'static str),
    /// It says only that a deadline has passed.
    OperandFails(&'static str, PodFault),
    /// It is silent, and the cluster-version operator reports its Deployment.
    OperatorImageMissing(&'static str),
    WebhookDown(&'static str),
    /// An override keeps its Deployment on the old release.
    UnmanagedOperator(&'static str),
    /// It has been NotReady for weeks, so network's daemon sets never finish.
    DeadWorker(String),
    /// Its rollout stops after this share, and it reports nothing wrong.
    RolloutStops(&'static str, f64),
    /// An old pod writes its version back every few minutes.
    VersionRegression(&'static str),
    /// A manifest of this run level cannot be applied.
    ManifestFails(u8),
    /// It dies after starting this run level.
    VersionOperatorDies(u8),
    PausedMasters,
    /// The layered pool's image cannot be built.
    ImageBuildFails(&'static str),
    CordonedNode(String),
    BlockedDrain(String, Blocker),
    NodeUpdateFails(String),
    NodeNeverReturns(String),
    /// No node of this pool boots the new release, and a health check replaces each with one on the old.
    NodesReplacedForEver(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PodFault {
    Unschedulable,
    ImageMissing,
    Crashes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blocker {
    Budget,
    /// The budget would allow the drain if another replica were not crashing.
    SickReplica,
    Finalizer,
}
