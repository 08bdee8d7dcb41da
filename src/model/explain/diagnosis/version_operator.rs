//! Findings about the cluster-version operator: it fails to apply a manifest, or seems to be down.

use super::lease;
use super::lease::Heartbeat;
use crate::model::explain::findings::wording::{explanation, lasting};
use crate::model::explain::findings::{Finding, FindingKind, Trouble, commands};
use crate::model::platform::homes::Home;
use crate::model::progress::journal::control_plane::VersionFailure;
use crate::model::progress::status::Status;
use crate::model::progress::status::phase::Phase;
use crate::model::view::levels::VERSION;
use crate::prose;
use crate::resource::{Lease, mentions};
use crate::snapshot::Snapshot;
use jiff::SignedDuration;

/// It goes through its manifests at least this often, and would have named what it waits for.
const SILENT_AFTER: SignedDuration = SignedDuration::from_mins(10);

pub fn findings(status: &Status, snapshot: &Snapshot) -> Option<Finding> {
    let next = commands::version_operator(status.situation.view);
    let finding = match (lease::heartbeat(status, snapshot), own_failure(status)) {
        (Heartbeat::Expired(lease), _) => expired(status, lease),
        (_, Some(failure)) => {
            let (lasting, why) =
                (lasting(&status.situation, failure.fault.since), explanation(&failure.shown.condition));
            let message =
                lasting.within(|lasting| format!("The cluster-version operator has been failing{lasting}{why}."));
            Finding::new(FindingKind::VersionOperatorFailing, Trouble::ManifestRejected, VERSION, message, next)
                .since(failure.fault.since)
        }
        (heartbeat, None) => {
            let remedy = match heartbeat {
                Heartbeat::Renewed => {
                    "It is running, because it renews its Lease. Check its log for errors in writing its status."
                }
                _ if status.situation.view.is_hosted => {
                    "Check in the management cluster that the cluster-version operator is running."
                }
                _ => {
                    "Check that the cluster-version operator is running. If it dies, its last status stays and looks normal."
                }
            };
            Finding::new(FindingKind::VersionOperatorSilent, Trouble::NoProgress, VERSION, silence(status)?, next)
                .remedy(remedy)
        }
    };
    Some(finding.blocking(is_the_cause(status, snapshot)))
}

fn expired(status: &Status, lease: &Lease) -> Finding {
    let holder = lease.holding_host().map(|host| format!(" It last ran on {host}.")).unwrap_or_default();
    let message = lasting(&status.situation, lease.spec.renew_time).within(|lasting| {
        format!("The cluster-version operator is down: it has not renewed its Lease{lasting}.{holder}")
    });
    let next = commands::describe("deployment", &lease.metadata.namespace, "cluster-version-operator");
    Finding::new(FindingKind::VersionOperatorSilent, Trouble::LeaseExpired, VERSION, message, next)
        .since(lease.spec.renew_time)
        .explaining(VERSION)
}

/// Whether operators that lag and are not at work are only waiting for it.
pub fn is_the_cause(status: &Status, snapshot: &Snapshot) -> bool {
    let operators = &status.situation.view.operators;
    // Where one operator of a level has moved, the cluster-version operator did get that far.
    let level_is_untouched =
        operators.counted().filter(|operator| Some(operator.level) == operators.turn).all(|operator| operator.lagging);
    let is_silent = status.verdict_of_phase().is_slow_or_stalled() && silence(status).is_some();
    is_the_proven_cause(status, snapshot) || (is_silent && level_is_untouched)
}

/// The same, by evidence and not by silence. While masters roll, it is down only because its own master is.
pub fn is_the_proven_cause(status: &Status, snapshot: &Snapshot) -> bool {
    let is_down = matches!(lease::heartbeat(status, snapshot), Heartbeat::Expired(_));
    status.awaited.has(VERSION)
        || own_failure(status).is_some()
        || (is_down && !status.situation.journal.machine_config.is_updating_nodes())
}

/// What the ClusterVersion says has failed, if that is the trouble of `operator`, or of `version` itself.
pub fn complaint_about<'a>(status: &Status<'a>, operator: &str) -> Option<&'a str> {
    if let Some(failure) = failure(status) {
        return failure.shown.blames(operator).then_some(&failure.shown.condition.message);
    }
    // A table has no Failing condition, only its short form.
    let view = status.situation.view;
    let is_its_own = |workload: &mentions::Workload| {
        let home = workload.namespace.as_ref().and_then(|namespace| Home::owning(namespace, &workload.name));
        home.is_some_and(|home| home.operator == operator)
    };
    let message = view.upgrade.message.as_str();
    (!view.coverage.times && mentions::stuck_workloads(message).iter().any(is_its_own)).then_some(message)
}

/// Whose trouble its failure is, if it has one.
pub fn blamed<'a>(status: &Status<'a>) -> impl Iterator<Item = &'a str> {
    failure(status).into_iter().flat_map(|failure| &failure.shown.blamed).map(String::as_str)
}

fn own_failure<'a>(status: &Status<'a>) -> Option<&'a VersionFailure> {
    failure(status).filter(|failure| failure.shown.blames(VERSION))
}

/// Each retry resets the condition's time, so at first sight a failure looks new. In a stopped upgrade it is not.
fn failure<'a>(status: &Status<'a>) -> Option<&'a VersionFailure> {
    let (situation, journal) = (&status.situation, status.situation.journal);
    let has_stopped = (status.is(Phase::ControlPlane) || status.is_unplaced()) && status.may_be_stuck();
    if has_stopped && !journal.machine_config.is_updating_nodes() {
        journal.control_plane.version_failure_at(situation.now)
    } else {
        status.awaited.version_failure
    }
}

fn silence(status: &Status) -> Option<String> {
    let troubled = status.verdict_of_phase().is_slow_or_stalled();
    let quiet = troubled || status.situation.has_lasted(status.last_progress_of_phase(), SILENT_AFTER);
    match status.phase? {
        Phase::Requested if troubled => {
            Some("The release was requested, but the cluster-version operator has not begun to apply it.".into())
        }
        Phase::ControlPlane if status.awaited.message_is_outdated => {
            let named = prose::names(&status.situation.view.operators.named, 5);
            Some(format!(
                "The cluster-version operator still says that it is waiting on {named}, although that work has finished."
            ))
        }
        Phase::ControlPlane if quiet && !status.awaited.operators.is_empty() && !shows_life(status) => {
            Some("None of the operators that should be updating is Progressing, and the cluster-version operator names none of them.".into())
        }
        _ => None,
    }
}

fn shows_life(status: &Status) -> bool {
    let (situation, awaited) = (&status.situation, &status.awaited);
    let (view, journal) = (situation.view, situation.journal);
    // An operator that the input leaves out may be at work, and a ClusterVersion that it leaves out may name one.
    !view.coverage.all_operators
        || view.upgrade.is_inferred
        || awaited.objects(situation).any(|operator| operator.progressing.is_some())
        || !view.operators.named.is_empty()
        || view.upgrade.failing.as_ref().is_some()
        || journal.control_plane.version_failure_at(situation.now).is_some()
        || journal.control_plane.regressions.recent(situation.now).any(|(name, _)| awaited.has(name))
        || journal.machine_config.is_updating_nodes()
}
