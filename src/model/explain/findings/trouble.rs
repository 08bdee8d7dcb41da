//! What is wrong with a finding's subject, in one word from a closed set. It becomes a label, so two states that
//! alternate, such as pulling an image and backing off, share a word.

use crate::model::words::public_enum;

public_enum!(Trouble {
    Precondition = "precondition",
    Signature = "signature",
    Download = "download",
    NotAccepted = "not_accepted",
    Risk = "risk",
    NotOffered = "not_offered",

    BudgetAtZero = "budget_at_zero",
    SuspectBudget = "suspect_budget",
    SickReplica = "sick_replica",
    NoReplica = "no_replica",
    OverlappingBudgets = "overlapping_budgets",
    BudgetOutdated = "budget_outdated",
    BudgetSyncFailed = "budget_sync_failed",
    EtcdMemberDown = "etcd_member_down",
    NotMigrated = "vm_not_migrated",
    NotMigratable = "vm_not_migratable",
    EvictionRefused = "eviction_refused",
    Finalizer = "finalizer",
    GracePeriod = "grace_period",

    UpdateFailed = "update_failed",
    DrainFailed = "drain_failed",
    Cordoned = "cordoned",
    NotReady = "not_ready",
    NoDaemon = "no_daemon",
    Draining = "draining",
    Updating = "updating",
    Rebooting = "rebooting",
    Paused = "paused",
    SeveralPools = "several_pools",
    ImageBuild = "image_build",

    Unschedulable = "unschedulable",
    ImagePull = "image_pull",
    Crashing = "crashing",
    OutOfMemory = "out_of_memory",
    NotStarting = "not_starting",
    WrongScc = "wrong_scc",
    Missing = "missing",
    PodsNotCreated = "pods_not_created",
    RolloutStuck = "rollout_stuck",
    Unreachable = "unreachable",
    Denied = "denied",

    Overridden = "overridden",
    Degraded = "degraded",
    Unavailable = "unavailable",
    WentBack = "went_back",
    NoProgress = "no_progress",
    ManifestRejected = "manifest_rejected",
    LeaseExpired = "lease_expired",
    Inconsistent = "inconsistent",
    Abandoned = "abandoned",
    Undecodable = "undecodable",
    OutOfSight = "out_of_sight",
});

#[cfg(test)]
mod tests {
    #[test]
    fn every_reason_is_documented() {
        let page = include_str!("../../../../docs/causes.md");
        for reason in super::Trouble::ALL {
            assert!(page.contains(&format!("`{}`", reason.as_str())), "{reason:?}");
        }
    }
}
