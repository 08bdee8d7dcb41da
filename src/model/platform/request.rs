//! Tells a release that was only asked for from the one that is being applied.

use super::upgrade;
use crate::model::view::upgrade::{Request, Upgrade};
use crate::model::view::visibility::Coverage;
use crate::resource::cluster_version::{HistoryEntry, Release};
use crate::resource::condition::{Condition, Conditions, Type};
use crate::resource::{ClusterOperator, ClusterVersion, non_empty, progressing};
use crate::snapshot::Snapshot;

pub(super) fn read(snapshot: &Snapshot, coverage: Coverage) -> (Upgrade, Option<Request>) {
    let cluster_version = match upgrade::cluster_version(snapshot) {
        Some(version) if coverage.times || !version.status.history.is_empty() => version,
        None if coverage.live => return (Upgrade::default(), None),
        _ => return (upgrade::inferred_from(snapshot), None),
    };
    let (newest, conditions) = (upgrade::at_entry(cluster_version, 0), &cluster_version.status.conditions);
    if newest.is_installing() {
        return (newest, None);
    }

    let in_spec = in_spec(cluster_version, coverage);
    let refusal = old_refusal(conditions).map(Into::into);
    if !newest.is_applying() || (refusal.is_none() && !is_downloading(conditions)) {
        return (newest, in_spec);
    }
    // Before ReleaseAccepted existed, history moved to a release as soon as it was asked for.
    let in_history = Request { release: newest.target.clone(), since: newest.started, refusal, download_error: None };
    let upgrade = if has_moved(&newest, snapshot) { newest } else { last_applied(cluster_version, snapshot) };
    (upgrade, in_spec.filter(|request| request.refusal.is_some()).or(Some(in_history)))
}

fn in_spec(cluster_version: &ClusterVersion, coverage: Coverage) -> Option<Request> {
    let status = &cluster_version.status;
    let desired = cluster_version.spec.desired_update.as_ref();
    let invalid = status.conditions.when_true(Type::Invalid);
    let unaccepted = status.conditions.get(Type::ReleaseAccepted).filter(|condition| !condition.is_true());
    let is_considered = invalid.or(unaccepted).is_some();
    // The condition answers the request before this one until the cluster-version operator has caught up.
    let unaccepted = unaccepted.filter(|answer| !desired.is_some_and(|desired| is_about_another(answer, desired)));
    let answer = invalid.or(unaccepted);
    let desired = desired.filter(|desired| is_pending(desired, &status.history, is_considered));
    // A paste may show that a request is refused, but not the request.
    let is_refused = invalid.is_some() || unaccepted.is_some_and(Condition::is_false);
    let hidden = is_refused && cluster_version.spec.desired_update.is_none() && !coverage.times;
    if desired.is_none() && !hidden {
        return None;
    }
    Some(Request {
        release: desired
            .and_then(|desired| non_empty(&desired.version).or(non_empty(&desired.image)))
            .map(str::to_owned),
        since: answer.and_then(|condition| condition.last_transition_time),
        refusal: invalid.or(unaccepted.filter(|condition| condition.is_false())).map(Into::into),
        download_error: None,
    })
}

/// ReleaseAccepted's message has `version="V" image="I"`.
fn is_about_another(answer: &Condition, desired: &Release) -> bool {
    let quoted = |field: &str| non_empty(answer.message.split_once(field)?.1.split_once('"')?.0);
    match (quoted(" image=\""), non_empty(&desired.image), quoted(" version=\""), non_empty(&desired.version)) {
        (Some(answered), Some(asked), ..) | (.., Some(answered), Some(asked)) => answered != asked,
        _ => false,
    }
}

/// Whether `desired` is something other than the newest history entry.
fn is_pending(desired: &Release, history: &[HistoryEntry], being_considered: bool) -> bool {
    let Some(head) = history.first() else { return false };
    if !desired.image.is_empty() && !head.image.is_empty() {
        desired.image != head.image
    } else if desired.version.is_empty() || desired.version == head.version {
        being_considered && desired.architecture == "Multi"
    } else {
        // A version that only history knows is valid, and does nothing.
        being_considered || !history.iter().any(|entry| entry.version == desired.version)
    }
}

fn old_refusal(conditions: &Conditions) -> Option<&Condition> {
    const REASONS: [&str; 4] = [
        "UpdatePayloadRetrievalFailed",
        "ImageVerificationFailed",
        "UpgradePreconditionCheckFailed",
        "UpdatePayloadIntegrity",
    ];
    let mut holding = [Type::Failing, Type::Progressing].into_iter().filter_map(|r#type| conditions.when_true(r#type));
    holding
        .find(|condition| REASONS.contains(&condition.reason.as_str()) || progressing::says_refused(&condition.message))
}

fn is_downloading(conditions: &Conditions) -> bool {
    conditions.get(Type::Progressing).is_some_and(|condition| {
        condition.reason == "DownloadingUpdate" || progressing::says_downloading(&condition.message)
    })
}

fn has_moved(upgrade: &Upgrade, snapshot: &Snapshot) -> bool {
    let operators = snapshot.objects::<ClusterOperator>();
    !upgrade.keeps_version() && operators.iter().any(|operator| upgrade.is_target(operator.version()))
}

/// The newest entry below the head of which anything was applied. The head is Partial, so a Completed one exists.
fn last_applied(cluster_version: &ClusterVersion, snapshot: &Snapshot) -> Upgrade {
    let mut earlier = (1..cluster_version.status.history.len()).map(|index| upgrade::at_entry(cluster_version, index));
    earlier.find(|upgrade| upgrade.is_applied() || has_moved(upgrade, snapshot)).unwrap_or_default()
}
