//! The account of an upgrade: its stalls with their causes, the gaps in sight, and how long each part took. It is a
//! function of the journal and the episodes.

mod account;
mod hops;
mod spans;
mod unseen;
mod unwatched;
mod watch;

pub use super::episodes::Explanation;
pub use account::{Account, Event, EventKind, Gap, Outcome, Pause, Span, Stall};
pub use watch::Watch;

use super::episodes::{Episode, Episodes};
use super::journal::Journal;
use super::journal::when::Period;
use super::pace::past;
use super::status::Status;
use super::status::phase::Phase;
use account::length;
use itertools::Itertools;
use jiff::Timestamp;
use std::cmp::Reverse;

const MOST_LISTED: usize = 10;

/// One watch, and what is remembered of it.
pub type Part<'a> = (&'a Watch, &'a Journal, &'a Episodes);

/// `parts` and the accounts are newest first. An upgrade that has not ended is told up to when it was last seen.
pub fn accounts<'a>(
    parts: impl Iterator<Item = Part<'a>>,
    as_of: Timestamp,
    now: Timestamp,
) -> impl Iterator<Item = Account> {
    let mut watches = parts.map(move |part| of_watch(part, as_of, now)).peekable();
    let mut next_target = None;
    std::iter::from_fn(move || {
        let mut account = watches.next()?;
        while let Some(earlier) = watches.next_if(|earlier| hops::is_hop(earlier, &account)) {
            account = hops::join(earlier, account);
        }
        account.measure();
        let replaced_by = std::mem::replace(&mut next_target, account.target.clone());
        Some(Account { replaced_by: replaced_by.filter(|_| account.outcome == Outcome::Replaced), ..account })
    })
}

fn of_watch((watch, journal, episodes): Part, as_of: Timestamp, now: Timestamp) -> Account {
    let last_seen = journal.gaps.open_since().map_or(as_of, |since| since.min(as_of)).max(watch.since);
    let (outcome, until) = watch.end.unwrap_or((Outcome::Unfinished, last_seen));
    let closed = |period: Period| Period { until: period.until.or(watch.end.map(|(_, at)| at)), ..period };
    let upgrade = &journal.upgrade;
    let mut account = Account { outcome, watched_from: Some(watch.since), ..Account::new(until) };
    if watch.is_applied {
        (account.from, account.target) = (upgrade.from.clone(), upgrade.target.clone());
        (account.started_at, account.control_plane_finished_at) = (upgrade.started, upgrade.completed);
        spans::add(&mut account, journal, episodes);
        spans::add_pauses(&mut account, journal);
    } else {
        (account.from, account.target) =
            (upgrade.target.clone(), watch.requests.last().and_then(|(release, _)| release.clone()));
    }
    account.verdict = episodes.verdict.unwrap_or(account.verdict);

    let stalls = episodes.all.iter().filter(|episode| episode.is_stall());
    account.stalls = stalls.map(|episode| stall(episode, closed(episode.period), until)).collect();
    account.stalls.sort_by_key(|stall| stall.since);
    account.stalls = without_repeats(account.stalls, until);
    for gap in journal.gaps.iter().filter(|gap| gap.period.since < until || watch.end.is_none()) {
        // A gap that began before this watch belongs to the upgrade before.
        let Period { since, until: ended } = closed(Period { since: gap.period.since.max(watch.since), ..gap.period });
        let seconds = length(Some(since), ended.or(Some(now))).unwrap_or_default();
        if ended != Some(since) {
            account.gaps.push(Gap { since, until: ended, seconds, why: gap.why.clone() });
        }
    }
    unseen::bound(&mut account);
    Account {
        requests: watch.requests.clone(),
        episodes: episodes.all.clone(),
        sightings: episodes.sightings.clone(),
        ..account
    }
}

/// Of the upgrade that brought a cluster at rest to its release: one of those that were `watched`, if it is among them.
pub fn last_upgrade(status: &Status, watched: &[Account]) -> Option<Account> {
    if !status.is(Phase::Idle) {
        return None;
    }
    let started = status.situation.view.upgrade.started;
    let last_began = |account: &Account| account.hops.last().map_or(account.started_at, |hop| hop.started_at);
    let found = watched.iter().find(|account| account.outcome == Outcome::Finished && last_began(account) == started);
    found.cloned().or_else(|| unwatched::account(status))
}

/// The last ten upgrades, newest first: those that were `watched`, and the others as the ClusterVersion has them.
pub fn all(status: &Status, watched: &[Account], last: Option<&Account>) -> Vec<Account> {
    let mut accounts = applied(watched.iter().chain(last));
    for past in past::past_upgrades(status.finished_history()) {
        if accounts.iter().all(|account| !account.covers(past.started_at)) {
            accounts.push(unwatched::of_control_plane(past));
        }
    }
    applied(&accounts)
}

/// The last ten that got past their request, newest first. Of two accounts of one upgrade, the first is kept.
pub fn applied<'a>(accounts: impl IntoIterator<Item = &'a Account>) -> Vec<Account> {
    let begun =
        accounts.into_iter().filter(|account| account.started_at.is_some()).unique_by(|account| account.started_at);
    begun.sorted_by_key(|account| Reverse(account.started_at)).take(MOST_LISTED).cloned().collect()
}

/// What was given up, back to the finished upgrade before the one that is told. `watched` is newest first.
pub fn attempts(watched: &[Account], told: Option<&Account>) -> Vec<Account> {
    let recent = watched.iter().take_while(|account| account.outcome != Outcome::Finished || Some(*account) == told);
    let given_up = recent.filter(|account| matches!(account.outcome, Outcome::Withdrawn | Outcome::Replaced));
    let mut attempts: Vec<_> = given_up.cloned().collect();
    attempts.reverse();
    attempts
}

/// A degraded pool of workers comes to hold the control plane too. Two clocks then stall, but that is one stall.
fn without_repeats(stalls: Vec<Stall>, now: Timestamp) -> Vec<Stall> {
    let mut told: Vec<Stall> = Vec::new();
    for stall in stalls {
        let is_same = |earlier: &&mut Stall| {
            earlier.until.is_none_or(|until| until > stall.since)
                && (is_part_of(earlier, &stall) || is_part_of(&stall, earlier))
        };
        let Some(earlier) = told.iter_mut().find(is_same) else {
            told.push(stall);
            continue;
        };
        earlier.until = earlier.until.zip(stall.until).map(|(one, other)| one.max(other));
        earlier.seconds = length(Some(earlier.since), earlier.until.or(Some(now))).unwrap_or_default();
        if is_part_of(earlier, &stall) {
            earlier.waiting_on = stall.waiting_on;
        }
    }
    told
}

/// Whether `part` is of one pool, and `whole` of the control plane while it waited for that pool.
fn is_part_of(part: &Stall, whole: &Stall) -> bool {
    matches!(&part.waiting_on[..], [pool] if pool.starts_with("pool ") && whole.waiting_on.len() > 1 && whole.waiting_on.contains(pool))
}

fn stall(episode: &Episode, period: Period, until: Timestamp) -> Stall {
    let cause = episode.cause();
    Stall {
        verdict: episode.verdict,
        since: period.since,
        until: period.until,
        seconds: length(Some(period.since), period.until.or(Some(until))).unwrap_or_default(),
        waiting_on: cause.map(|cause| cause.waiting_on.clone()).unwrap_or_default(),
        cause: cause.and_then(|cause| cause.finding.clone()),
        suspects: cause.map(|cause| cause.suspects.clone()).unwrap_or_default(),
        seconds_is_lower_bound: false,
        ended_by: None,
        declared_at: episode.declared_at,
    }
}
