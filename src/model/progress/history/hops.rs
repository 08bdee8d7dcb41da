//! Upgrades that follow one another while the same pools stay paused are one change, with one account.

use super::account::{Account, Outcome, Span};

/// Whether `earlier` went as far as it could with its paused pools, and `later` went on from there.
pub fn is_hop(earlier: &Account, later: &Account) -> bool {
    let is_paused = |pool: &Span| earlier.pauses.iter().any(|pause| pause.pool == pool.name && pause.until.is_none());
    let mut unfinished = earlier.pools.iter().filter(|pool| !pool.done).peekable();
    earlier.outcome == Outcome::Replaced
        && earlier.control_plane_finished_at.is_some()
        && (later.started_at.is_some() && later.from == earlier.target)
        && unfinished.peek().is_some()
        && unfinished.all(is_paused)
}

pub fn join(earlier: Account, later: Account) -> Account {
    let (mut earlier, mut later) = (as_hop(earlier), as_hop(later));
    earlier.pools.retain(|pool| pool.done);
    later.gaps.retain(|gap| earlier.gaps.iter().all(|known| known.since != gap.since));
    // Each upgrade sees a pause only from its own render on.
    for pause in earlier.pauses.iter_mut().filter(|pause| pause.until.is_none()) {
        pause.until = match later.pauses.iter().position(|next| next.pool == pause.pool) {
            Some(next) => later.pauses.remove(next).until,
            None if later
                .pools
                .iter()
                .any(|pool| pool.name == pause.pool && pool.started_at.is_none() && !pool.done) =>
            {
                None
            }
            None => later.started_at,
        };
    }
    Account {
        from: earlier.from,
        started_at: earlier.started_at,
        watched_from: earlier.watched_from,
        hops: [earlier.hops, later.hops].concat(),
        stalls: [earlier.stalls, later.stalls].concat(),
        gaps: [earlier.gaps, later.gaps].concat(),
        pauses: [earlier.pauses, later.pauses].concat(),
        stages: [earlier.stages, later.stages].concat(),
        operators: [earlier.operators, later.operators].concat(),
        pools: [earlier.pools, later.pools].concat(),
        requests: [earlier.requests, later.requests].concat(),
        episodes: [earlier.episodes, later.episodes].concat(),
        sightings: [earlier.sightings, later.sightings].concat(),
        ..later
    }
}

fn as_hop(mut account: Account) -> Account {
    if account.hops.is_empty() {
        let (release, finished) = (account.target.clone().unwrap_or_default(), account.control_plane_finished_at);
        account.hops.push(Span::new(&release, finished.is_some(), account.started_at, finished));
        let was_paused = |pool: &&mut Span| account.pauses.iter().any(|pause| pause.pool == pool.name);
        let of_this_hop = account.pools.iter_mut().filter(|pool| !was_paused(pool));
        for span in account.stages.iter_mut().chain(&mut account.operators).chain(of_this_hop) {
            span.hop = Some(release.clone());
        }
    }
    account
}
