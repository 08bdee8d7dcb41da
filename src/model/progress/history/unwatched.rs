//! The last upgrade of a cluster that nobody watched, from the times that its objects still carry.

use super::account::{Account, Outcome, Span};
use super::spans;
use crate::model::progress::episodes::Episodes;
use crate::model::progress::pace::past::PastUpgrade;
use crate::model::progress::status::Status;
use crate::model::view::ClusterView;
use crate::model::view::pool::PoolView;
use crate::model::view::visibility::Watched;
use jiff::{SignedDuration, Timestamp};

/// The longest that a wave is taken to last, when only its pool's time is known.
const LONG_WAVE: SignedDuration = SignedDuration::from_mins(30);
/// Workers begin with the masters, so the first is back by this long after the control plane's end.
const FIRST_BACK_WITHIN: SignedDuration = SignedDuration::from_mins(90);
/// A node that came back later than this after the control plane's end did so for reasons of its own.
const LAST_BACK_WITHIN: SignedDuration = SignedDuration::from_hours(24);
/// A pool says Updated this soon after its last node is Ready.
const UPDATED_WITHIN: SignedDuration = SignedDuration::from_mins(15);

pub fn account(status: &Status) -> Option<Account> {
    let (view, upgrade) = (status.situation.view, &status.situation.view.upgrade);
    let (started, completed) = (upgrade.started?, status.situation.past(upgrade.completed())?);
    if !upgrade.follows_a_release() {
        return None;
    }
    let mut account = Account {
        from: upgrade.from.clone(),
        target: upgrade.target.clone(),
        outcome: Outcome::Finished,
        started_at: Some(started),
        control_plane_finished_at: Some(completed),
        seconds_is_lower_bound: view.pools.is_empty() && view.pools_are_shown_by() == Watched::Pools,
        ..Account::new(completed)
    };
    spans::add(&mut account, status.situation.journal, &Episodes::default());
    account.slowest_nodes.clear();
    // Operators go Progressing again for reasons of their own.
    for span in account.stages.iter_mut().chain(&mut account.operators) {
        span.started_at = span.started_at.filter(|time| *time <= completed);
        span.finished_at = span.finished_at.filter(|time| *time <= completed);
    }

    let reboots_began = account.stages.last().and_then(|masters| masters.started_at);
    account.pools.clear();
    for pool in view.pools_of_upgrade().filter(|pool| pool.total > 0) {
        let end = pool_end(view, pool, started, completed).filter(|end| *end <= status.situation.now);
        account.seconds_is_lower_bound |= end.is_none() && !pool.is_control_plane;
        account.until = account.until.max(end.unwrap_or(completed));
        account.pools.push(Span::new(pool.name(), true, reboots_began, end.filter(|end| *end >= started)));
    }
    account.measure();
    Some(account)
}

/// Of an upgrade before the last one, of which only the ClusterVersion's history is left.
pub fn of_control_plane(past: PastUpgrade) -> Account {
    let mut account = Account {
        from: Some(past.from),
        target: Some(past.target),
        outcome: Outcome::Finished,
        started_at: Some(past.started_at),
        control_plane_finished_at: Some(past.completed_at),
        seconds_is_lower_bound: true,
        ..Account::new(past.completed_at)
    };
    account.measure();
    account
}

/// A pool's Updated also moves with any later configuration change, and when a node joins or is cordoned.
fn pool_end(view: &ClusterView, pool: &PoolView, started: Timestamp, completed: Timestamp) -> Option<Timestamp> {
    let updated = pool.updated_since()?;
    let after_control_plane = |time: Timestamp| time.duration_since(completed);
    if updated <= completed || pool.is_control_plane {
        return (updated <= completed).then_some(updated);
    }
    let members = view.nodes.iter().filter(|node| node.pool == pool.name());
    let rebooted = members.filter(|node| node.created_at.is_none_or(|made| made < started));
    let returns = rebooted.filter(|node| !node.is_down).filter_map(|node| node.ready_changed);
    let returns: Vec<_> = returns.filter(|back| *back >= started).collect();
    let (Some(first), Some(last)) = (returns.iter().min(), returns.iter().max()) else {
        let longest = LONG_WAVE.mul_f64(pool.waves());
        return (after_control_plane(updated) <= longest).then_some(updated);
    };
    let is_this_rollout =
        after_control_plane(*first) <= FIRST_BACK_WITHIN && after_control_plane(*last) <= LAST_BACK_WITHIN;
    is_this_rollout.then(|| if updated.duration_since(*last) <= UPDATED_WITHIN { updated } else { *last })
}
