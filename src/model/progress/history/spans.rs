//! When each stage, operator and pool began and ended, and the slowest nodes.

use super::account::{Account, Outcome, Pause, Span};
use crate::model::progress::episodes::Episodes;
use crate::model::progress::journal::Journal;
use crate::model::progress::journal::nodes::MOST_SLOWEST;
use crate::model::progress::journal::times::Times;
use crate::model::progress::journal::when::{Period, When};
use crate::model::progress::pace::shares::STAGES;
use jiff::Timestamp;
use std::cmp::Reverse;

pub fn add(account: &mut Account, journal: &Journal, episodes: &Episodes) {
    let (times, has_ended) = (Times::of(journal), account.outcome == Outcome::Finished);
    for stage in &STAGES {
        let names = times.operators_in(stage.levels.clone());
        let operators: Vec<_> =
            names.map(|name| operator(name, journal, &times, episodes).within(stage.name)).collect();
        if !operators.is_empty() {
            let is_done = operators.iter().all(|operator| operator.done);
            let (began, ended) = (times.levels_began(&stage.levels), times.levels_ended(&stage.levels));
            account.stages.push(Span::new(stage.name, is_done, began, ended));
            account.operators.extend(operators);
        }
    }
    for (name, pool) in journal.pools.iter().filter(|(_, pool)| pool.has_part()) {
        let has_begun = journal.machine_config.has_begun();
        let began = if has_begun { times.pool_began(name) } else { None };
        account.pools.push(Span::new(
            name,
            has_ended || (has_begun && !pool.is_pending()),
            began,
            times.pool_finished(name),
        ));
    }
    account.slowest_nodes = slowest_nodes(journal, account.until);
    account.slowest_nodes.retain(|node| node.done || !has_ended);
}

/// A pool that was paused from the start begins when it is unpaused.
pub fn add_pauses(account: &mut Account, journal: &Journal) {
    for pool in &mut account.pools {
        let Some(record) = journal.pools.get(&pool.name) else { continue };
        for (index, &Period { since, until }) in record.pauses.periods.iter().enumerate() {
            let paused_at =
                if index == 0 { record.pauses.first_paused.map_or(Some(since), When::roughly) } else { Some(since) };
            account.pauses.push(Pause { pool: pool.name.clone(), paused_at, since, until });
        }
        if let Some(first) =
            record.pauses.periods.first().filter(|first| pool.started_at.is_none_or(|began| first.since <= began))
        {
            pool.started_at = first.until;
        }
    }
}

/// An operator can report the new version at once, and then hold the upgrade for hours by being unhealthy.
fn operator(name: &str, journal: &Journal, times: &Times, episodes: &Episodes) -> Span {
    let level = journal.control_plane.operators[name].level;
    let held = episodes
        .all
        .iter()
        .filter(|episode| episode.cause().is_some_and(|cause| cause.waiting_on.iter().any(|awaited| awaited == name)));
    let has_finished = journal.has_finished(name);
    let is_done =
        has_finished && (journal.upgrade.completed.is_some() || !held.clone().any(|episode| episode.is_open()));
    let finished = times.operator_finished(name).max(held.filter_map(|episode| episode.period.until).max());
    Span::new(name, is_done, times.level_began(level), finished)
}

fn slowest_nodes(journal: &Journal, until: Timestamp) -> Vec<Span> {
    // After a gap, the nodes of the upgrade before may be found to have finished as this one is first seen.
    let finished = journal.nodes.slowest.iter().filter(|trip| Some(trip.finished_at) >= journal.upgrade.started);
    let finished = finished
        .map(|trip| Span::new(&trip.node, true, Some(trip.began_at), Some(trip.finished_at)).within(&trip.pool));
    let mut in_flight: Vec<_> = journal.nodes.trips().filter(|(_, trip)| trip.began_at.is_some()).collect();
    in_flight.sort_by_key(|(_, trip)| trip.began_at);
    let in_flight = in_flight.into_iter().take(MOST_SLOWEST);
    let in_flight = in_flight.map(|(name, trip)| Span::new(name, false, trip.began_at, None).within(&trip.pool));

    let mut spans: Vec<_> = finished.chain(in_flight).collect();
    spans.sort_by_key(|span| {
        Reverse(span.started_at.map(|since| span.finished_at.unwrap_or(until).duration_since(since)))
    });
    spans.truncate(MOST_SLOWEST);
    spans
}
