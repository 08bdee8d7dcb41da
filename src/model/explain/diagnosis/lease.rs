//! The cluster-version operator's heartbeat. It renews its Lease every 26 seconds, or every 60 on a single node.

use crate::model::progress::status::Status;
use crate::model::progress::status::clock::Verdict;
use crate::model::progress::status::phase::Phase;
use crate::resource::{Kind, Lease, api};
use crate::snapshot::{Query, Scope, Sight, Snapshot};
use jiff::SignedDuration;

const NAMESPACE: &str = "openshift-cluster-version";
const NAME: &str = "version";
/// Shorter gaps are normal: its one pod is replaced when the update begins, and again when its master drains.
const EXPIRED_AFTER: SignedDuration = SignedDuration::from_mins(10);

pub enum Heartbeat<'a> {
    Renewed,
    Expired(&'a Lease),
    /// Forbidden, left out or absent. None of these says that it is down.
    Unseen,
}

pub fn scope() -> Scope {
    Scope::one(Kind::Lease, NAMESPACE, NAME)
}

fn matters(status: &Status) -> bool {
    let is_applying = status.is(Phase::ControlPlane) || status.is(Phase::Requested);
    is_applying && status.verdict_of_phase() != Verdict::Ok && !status.situation.view.is_hosted
}

pub fn query(status: &Status) -> Option<Query> {
    (matters(status) && status.verdict_of_phase().is_slow_or_stalled()).then(|| scope().into())
}

pub fn heartbeat<'a>(status: &Status, snapshot: &'a Snapshot) -> Heartbeat<'a> {
    let lease = snapshot.objects::<Lease>().get(&api::key(NAMESPACE, NAME));
    let Some((lease, renewed)) = lease.and_then(|lease| Some((lease, lease.spec.renew_time?))) else {
        return Heartbeat::Unseen;
    };
    // A Lease that is out of sight is not seen to grow old.
    let lost_at = match snapshot.sight(&scope()) {
        Some(Sight::Lost { since, .. }) => Some(*since),
        _ => status.situation.view.visibility.lost_since(&[]),
    };
    if !matters(status) {
        Heartbeat::Unseen
    } else if lost_at.unwrap_or(status.situation.now).duration_since(renewed) >= EXPIRED_AFTER {
        Heartbeat::Expired(lease)
    } else {
        Heartbeat::Renewed
    }
}
