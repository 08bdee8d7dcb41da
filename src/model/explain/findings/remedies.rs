//! What usually fixes each kind of trouble. A finding that knows more about its case replaces this.

use super::trouble::Trouble;

pub const RELAX_THE_BUDGET: &str = "Ask the owner of the PDB to add a replica or to relax the PDB.";
pub const SEPARATE_THE_BUDGETS: &str = "Ask the owners of the PDBs to leave each pod under only one of them.";

pub fn usual(trouble: Trouble) -> Option<&'static str> {
    use Trouble::*;
    Some(match trouble {
        Download => "Check that the release image is in the registry or mirror, and that the masters can pull it.",
        Signature => "Mirror the release's signatures along with its images.",
        Precondition | NotAccepted => "Fix what the message names, or withdraw the request.",

        BudgetAtZero | BudgetSyncFailed => RELAX_THE_BUDGET,
        SuspectBudget => "First check that this PDB covers a pod on the node.",
        SickReplica => "Get the replica that is not ready running again. The drain then goes on by itself.",

        OverlappingBudgets => SEPARATE_THE_BUDGETS,
        BudgetOutdated => "Check that kube-controller-manager is running.",

        NotMigratable => {
            "Ask the owner of the virtual machine to shut it down for the drain. To have future drains shut it down, \
             set its evictionStrategy to LiveMigrateIfPossible and restart it."
        }
        NotMigrated => "Find out why the migration has not finished. Another node needs room for the virtual machine.",
        EvictionRefused | DrainFailed => {
            "Find out what keeps the pods on the node, which is usually a PDB. Do not delete a pod to get around its PDB."
        }
        Finalizer => "Fix the controller that owns the finalizer. Removing the finalizer by hand skips its clean-up.",
        GracePeriod => "Wait for the grace period to end. If it has ended, check the kubelet on the pod's node.",

        UpdateFailed => "Fix what the message names. The machine-config daemon then retries by itself.",
        Draining => "See which pods are left on the node, and whether a PDB or a finalizer keeps them there.",
        Updating => "Look for a failing image pull or OS update in the log of the node's update.",
        Rebooting => "Open the node's console to see whether it boots, and whether its kubelet starts.",
        Cordoned => "Find out why the node was cordoned. When it can take pods again, run `oc adm uncordon` on it.",
        NotReady => "Read its conditions and events to see why it is not ready, and fix that.",
        NoDaemon => "Find out why the machine-config-daemon pod does not run on that node.",
        SeveralPools => "Remove all but one of the node's custom roles. It then drains and reboots into that pool.",
        ImageBuild => {
            "The build's log has the reason: `oc logs -n openshift-machine-config-operator --all-containers job/build-NAME`."
        }

        Unschedulable => "Make room for the pod on a node that it may run on, or correct its node selector.",
        ImagePull => "Check that the image is in the registry or mirror, and that the pull secret is valid for it.",
        Crashing => "Read the log of the container's last run, and fix what it complains about.",
        OutOfMemory => "Find out why the container needs more memory than its limit or its node allows.",
        NotStarting => "Read the pod's events, which name the volume, Secret or setting that it is waiting for.",
        WrongScc => {
            "The pod's annotation openshift.io/scc names the SCC that admitted it. Remove that SCC's priority or its \
             grant to the pod's service account, or restore it if it is an edited default SCC. Then delete the pod."
        }
        Missing => "Check the kubelet and CRI-O on that master.",
        PodsNotCreated => "Read the workload's events, which name the quota, SCC or webhook that rejects its pods.",
        RolloutStuck => "Find the workload's pods that are not ready, and fix what their events or logs name.",
        Unreachable => "Bring the webhook's service back, or exempt the platform's namespaces from the webhook.",
        Denied => "Change the webhook's policy so that it allows the request, or exempt the platform's namespaces.",

        Overridden => "Find out why the override was set, because removing it undoes any change to that Deployment.",
        Degraded | Unavailable | ManifestRejected => {
            "Fix the problem that its conditions report. The cluster then retries by itself."
        }
        WentBack => "Delete the operator's old pod. If its node is unreachable, bring that node back first.",
        NoProgress => {
            "Look for a pod or a node that is stuck. If there is none, run `oc adm must-gather` and open a support case."
        }
        LeaseExpired => "Get the cluster-version operator's pod running again. The upgrade then goes on by itself.",

        // These need no repair, or one that only the finding itself can give.
        NoReplica | EtcdMemberDown | Risk | NotOffered | Paused | Inconsistent | Abandoned | Undecodable
        | OutOfSight => return None,
    })
}
