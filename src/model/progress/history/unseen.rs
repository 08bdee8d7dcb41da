//! Keeps an account from stating a time that nobody saw. What ended in a gap lasted at least until that gap began.

use super::account::{Account, Gap, Outcome, length};
use crate::model::progress::journal::gaps::KINDS_RETURN_WITHIN;
use jiff::Timestamp;

/// Turns the ends that fell in a gap into lower bounds.
pub fn bound(account: &mut Account) {
    for stall in &mut account.stalls {
        let goes_on_unseen = stall.until.is_none() && account.gaps.last().is_some_and(|gap| gap.until.is_none());
        stall.seconds_is_lower_bound = goes_on_unseen || last_seen_before(stall.since, &account.gaps).is_some();
        let Some((until, last_seen)) =
            stall.until.zip(stall.until.and_then(|end| last_seen_before(end, &account.gaps)))
        else {
            continue;
        };
        // A stall can be declared by a pool's own counts while its nodes are out of sight.
        let known_until = last_seen.max(stall.declared_at.unwrap_or(stall.since)).min(until);
        (stall.until, stall.ended_by, stall.seconds_is_lower_bound) = (Some(known_until), Some(until), true);
        stall.seconds = length(Some(stall.since), stall.until).unwrap_or_default();
    }

    // The cluster itself may say when its last part finished.
    let ends = account.pools.iter().map(|pool| pool.finished_at).chain([account.control_plane_finished_at]);
    if account.outcome == Outcome::Finished
        && ends.clone().any(|end| end.is_none())
        && let Some(last_seen) = last_seen_before(account.until, &account.gaps)
    {
        account.until = ends.flatten().fold(last_seen, Timestamp::max);
        account.seconds_is_lower_bound = true;
    }
}

/// If `time` is within a gap, or is the moment when sight returned: when the cluster was last seen before it.
fn last_seen_before(time: Timestamp, gaps: &[Gap]) -> Option<Timestamp> {
    let mut last_seen = None;
    // One gap may follow on from another.
    for gap in gaps.iter().rev().filter(|gap| gap.seconds > KINDS_RETURN_WITHIN.as_secs()) {
        let time = last_seen.unwrap_or(time);
        if gap.since < time && time.duration_since(gap.end()) <= KINDS_RETURN_WITHIN {
            last_seen = Some(gap.since);
        }
    }
    last_seen
}
