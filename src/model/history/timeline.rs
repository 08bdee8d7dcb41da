//! An account's events in order. Blips, single operators and single nodes are left out.

use super::account::{Account, Event, EventKind, Outcome};
use crate::model::status::verdict::Verdict;
use crate::prose;

/// An upgrade restarts the API server several times, and each time sight is lost for less than this many seconds.
const LONGEST_BLINK: i64 = 60;

pub fn verdict_message(verdict: Verdict, awaited: &[String]) -> String {
    let on = if awaited.is_empty() { String::new() } else { format!(", waiting on {}", prose::names(awaited, 4)) };
    match verdict {
        Verdict::Ok => "It was moving again.".into(),
        Verdict::Slow => format!("It was slow{on}."),
        Verdict::Stalled => format!("It was stalled{on}."),
        Verdict::Refused => "The cluster refused it.".into(),
        Verdict::Paused => "Only paused pools remained.".into(),
        Verdict::Unknown => "There was no telling how it stood.".into(),
    }
}

/// Adds the events that the account's times imply.
pub fn complete(account: &mut Account) {
    let mut events = Vec::new();
    let mut add = |at, kind, message| events.extend(Option::map(at, |at| Event { at, kind, message }));
    add(account.started_at, EventKind::Started, "The upgrade began.".into());
    let took = |seconds: Option<i64>| {
        seconds.map(|seconds| format!(", after {}", prose::seconds(seconds))).unwrap_or_default()
    };
    for pool in &account.pools {
        add(pool.finished_at, EventKind::Milestone, format!("Pool {} finished{}.", pool.name, took(pool.seconds)));
    }
    for stage in &account.stages {
        add(stage.finished_at, EventKind::Milestone, format!("{} finished{}.", stage.name, took(stage.seconds)));
    }
    let message = format!("The control plane was done{}.", took(account.control_plane_seconds));
    add(account.control_plane_finished_at, EventKind::Milestone, message);
    for gap in account.gaps.iter().filter(|gap| gap.seconds >= LONGEST_BLINK || gap.until.is_none()) {
        let why = if gap.why.is_empty() { String::new() } else { format!(": {}", gap.why) };
        add(Some(gap.since), EventKind::Gap, format!("Out of sight for {}{why}.", prose::seconds(gap.seconds)));
    }
    let ending = match account.outcome {
        Outcome::Finished if !account.seconds_is_lower_bound => Some("The upgrade finished."),
        Outcome::Replaced => Some("Another release took its place."),
        Outcome::Withdrawn => Some("The request was withdrawn."),
        Outcome::Finished | Outcome::Unfinished => None,
    };
    add(ending.map(|_| account.until), EventKind::Ended, ending.unwrap_or_default().into());

    account.timeline.extend(events);
    account.timeline.sort_by_key(|event| (event.at, event.kind));
}
