//! What the report cannot see, and what would let it.

use crate::model::progress::status::Status;
use crate::model::progress::status::phase::Phase;
use crate::model::progress::status::pool::Pool;
use crate::model::progress::status::verdict::Reason;
use crate::model::view::levels::VERSION;
use crate::model::view::visibility::Watched;
use crate::prose;
use crate::resource::Kind;
use crate::snapshot::{Scope, Sight, Snapshot};

pub fn all(status: &Status, snapshot: &Snapshot) -> Vec<String> {
    let mut notes = lost(snapshot);
    notes.extend(trailing_node_pools(status));
    notes.extend(no_pool_api(status, snapshot).map(str::to_owned));
    notes.extend(undated(status).into_iter().map(str::to_owned));
    notes.extend(unused_thresholds(status));
    notes
}

/// A misspelt name would leave the default in force without a word.
pub fn unused_thresholds(status: &Status) -> Vec<String> {
    let view = status.situation.view;
    let pools_are_known =
        view.visibility.unseen(Watched::Pools).is_none() && (view.coverage.live || view.has_pools_of_upgrade());
    let operators_are_known = view.coverage.all_operators && !view.operators.all.is_empty();
    let may_be_operator = |name: &str| !operators_are_known || name == VERSION || view.operators.get(name).is_some();
    let may_be_pool = |name: &str| !pools_are_known || view.pools.contains_key(name);
    let lists = if view.is_hosted { "`oc get co`" } else { "`oc get co` and `oc get mcp`" };
    let warning = |name| {
        format!(
            "A threshold is set for {name}, but the cluster has no such operator or pool, so it has no effect. \
             Check the name against {lists}."
        )
    };
    status.situation.thresholds.unmatched(may_be_operator, may_be_pool).into_iter().map(warning).collect()
}

/// One note for each cause: an outage takes every resource at once.
fn lost(snapshot: &Snapshot) -> Vec<String> {
    let mut causes: Vec<(&str, Vec<&str>)> = Vec::new();
    for kind in Kind::watched() {
        let Some(loss) = snapshot.losses(kind).next() else { continue };
        match causes.iter_mut().find(|(why, _)| *why == loss.why) {
            Some((_, resources)) => resources.push(kind.resource()),
            None => causes.push((&loss.why, vec![kind.resource()])),
        }
    }
    let note = |(why, resources): (&str, Vec<&str>)| match why {
        "" => format!("Cannot read {}.", resources.join(", ")),
        why => format!("Cannot read {}: {why}.", resources.join(", ")),
    };
    causes.into_iter().map(note).collect()
}

fn trailing_node_pools(status: &Status) -> Option<String> {
    let trailing = Pool::all(&status.situation).filter(|pool| pool.view.own_schedule.is_some());
    let named = trailing.filter_map(|pool| Some(format!("{} on {}", pool.name(), pool.held_on(&status.situation)?)));
    let names = prose::names(named, 5);
    (!names.is_empty()).then(|| {
        format!(
            "Some node pools are on an older release than the control plane, which is allowed: {names}. Update them from the management cluster."
        )
    })
}

fn no_pool_api(status: &Status, snapshot: &Snapshot) -> Option<&'static str> {
    let is_expected = status.situation.view.visibility.unseen(Watched::Pools).is_some();
    match snapshot.sight(&Scope::all(Kind::Pool)) {
        Some(Sight::Lost { .. }) => None,
        _ if status.situation.view.pools.values().any(|pool| pool.own_schedule.is_some()) => None,
        Some(Sight::Absent { .. }) if is_expected => Some(
            "Cannot read machineconfigpools: the server has no such API (404), although the cluster has a \
             machine-config operator; it may be starting. Check `oc get machineconfigpools`.",
        ),
        Some(Sight::Absent { .. }) => Some(
            "This cluster has no machineconfigpools API, as is normal for a hosted one; its nodes update separately.",
        ),
        _ if is_expected => {
            Some("No MachineConfigPool has been seen, although the cluster has a machine-config operator.")
        }
        _ => None,
    }
}

/// Progress that the input has no way to show or to date.
fn undated(status: &Status) -> Vec<&'static str> {
    let (situation, view) = (&status.situation, status.situation.view);
    let mut notes = Vec::new();
    if view.coverage.times && Pool::all(situation).any(|pool| pool.record.is_rolling() && !pool.view.by_nodes) {
        notes.push("Not every Node could be read, so this report has only the pools' counts. It cannot name a stuck node or say when a pool last moved.");
    }
    if status.is(Phase::ControlPlane) && view.upgrade.is_invisible_in_versions() {
        notes.push("This update keeps the version, so operator versions cannot show how far it is.");
    }
    if status.is(Phase::Requested)
        && status.judgement.reason == Reason::Undated
        && status.judgement.last_progress().is_none()
    {
        notes.push(
            "The cluster does not record when the release was requested. The cluster-version operator normally responds \
             within minutes. If it does not, check that it is running.",
        );
    } else if view.coverage.continues && status.judgement.reason == Reason::Undated {
        notes.push(
            "The upgrade made progress while the exporter was not watching, and the cluster does not record when. The \
             verdict will be known at the next progress, or when the stall limit passes without any.",
        );
    }
    if situation.time_is_a_guess()
        && view.can_date_progress()
        && matches!(status.phase, Some(Phase::Requested | Phase::ControlPlane | Phase::Workers))
    {
        notes.push(
            "The input does not say when it was taken, so a silent stall would not show. If it is fresh, add \
             `--at now`; otherwise give its time with `--at`.",
        );
    }
    notes
}
