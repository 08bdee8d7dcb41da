//! An account's events in order. Blips, stages, single operators and single nodes are left out.

use crate::model::progress::history::{Account, Event, EventKind, Outcome, Stall};
use crate::model::progress::status::clock::{ClockName, Verdict};
use crate::prose;

/// Fills in the account's timeline.
pub fn told(mut account: Account) -> Account {
    account.timeline = [watched(&account), implied(&account)].concat();
    account.timeline.sort_by_key(|event| (event.at, event.kind));
    account
}

/// The events that only watching can show.
fn watched(account: &Account) -> Vec<Event> {
    let mut events = Vec::new();
    let mut add = |at, kind, message| events.extend(Option::map(at, |at| Event { at, kind, message }));
    for (release, at) in &account.requests {
        add(Some(*at), EventKind::Requested, format!("{} was requested.", release.as_deref().unwrap_or("A release")));
    }
    for episode in &account.episodes {
        let awaited = prose::names(episode.cause().into_iter().flat_map(|cause| &cause.waiting_on), 4);
        let on = if awaited.is_empty() { awaited } else { format!(", waiting on {awaited}") };
        add(episode.slow_at, EventKind::Verdict, format!("It was slow{on}."));
        let is_refusal = episode.verdict == Verdict::Refused;
        let declared = if is_refusal { "The cluster refused it.".into() } else { format!("It was stalled{on}.") };
        add(episode.declared_at, EventKind::Verdict, declared);
        let is_its_own =
            |stall: &Stall| episode.is_stall() && stall.ended_by.is_some() && stall.ended_by == episode.period.until;
        let unseen =
            if account.stalls.iter().any(is_its_own) { " The exporter could not see exactly when." } else { "" };
        match &episode.clock {
            ClockName::Request(_) => {}
            ClockName::ControlPlane => {
                add(episode.period.until, EventKind::Verdict, format!("It was moving again.{unseen}"))
            }
            ClockName::Pool(name) => {
                add(episode.period.until, EventKind::Verdict, format!("Pool {name} was no longer held up.{unseen}"))
            }
        }
    }
    for sighting in &account.sightings {
        add(Some(sighting.at), EventKind::Cause, sighting.message.clone());
    }
    events
}

/// The events that the account's times imply.
fn implied(account: &Account) -> Vec<Event> {
    let mut events = Vec::new();
    let mut add = |at, kind, message| events.extend(Option::map(at, |at| Event { at, kind, message }));
    for pause in &account.pauses {
        match pause.paused_at {
            Some(at) => add(Some(at), EventKind::Verdict, format!("Pool {} was paused.", pause.pool)),
            None => add(
                account.started_at.max(account.watched_from),
                EventKind::Verdict,
                format!("Pool {} was already paused.", pause.pool),
            ),
        }
        add(pause.until, EventKind::Verdict, format!("Pool {} was unpaused.", pause.pool));
    }
    let took = |seconds: Option<i64>| {
        seconds.map(|seconds| format!(", after {}", prose::seconds(seconds))).unwrap_or_default()
    };
    for pool in &account.pools {
        add(pool.finished_at, EventKind::Milestone, format!("Pool {} finished{}.", pool.name, took(pool.seconds)));
    }
    if account.hops.is_empty() {
        add(account.started_at, EventKind::Started, "The upgrade began.".into());
        let message = format!("The control plane was done{}.", took(account.control_plane_seconds));
        add(account.control_plane_finished_at, EventKind::Milestone, message);
    }
    for hop in &account.hops {
        add(hop.started_at, EventKind::Started, format!("The hop to {} began.", hop.name));
        add(hop.finished_at, EventKind::Milestone, format!("The hop to {} finished{}.", hop.name, took(hop.seconds)));
    }
    for gap in account.gaps.iter().filter(|gap| gap.is_worth_telling()) {
        let why = if gap.why.is_empty() { String::new() } else { format!(": {}", gap.why) };
        add(
            Some(gap.since),
            EventKind::Gap,
            format!("The cluster was not watched for {}{why}.", prose::seconds(gap.seconds)),
        );
    }
    let replaced = format!("{} took its place.", account.replaced_by.as_deref().unwrap_or("Another release"));
    let ending = match account.outcome {
        Outcome::Finished if !account.seconds_is_lower_bound => Some("The upgrade finished."),
        Outcome::Replaced => Some(replaced.as_str()),
        Outcome::Withdrawn => Some("The request was withdrawn."),
        Outcome::Finished | Outcome::Unfinished => None,
    };
    add(ending.map(|_| account.until), EventKind::Ended, ending.unwrap_or_default().into());

    events
}
