//! An upgrade's account in words. It opens with what an incident review needs.

use super::document::{Document, Table, Tone};
use super::summary;
use super::summary::clock_time;
use crate::model::Report;
use crate::model::history::{Account, Explanation, Gap, Outcome, Pause, Span, Stall};
use crate::model::report::{Cluster, Command, LastKnown, Verdict};
use crate::prose;
use crate::prose::seconds;
use std::cmp::Reverse;

const MOST_LISTED: usize = 5;
/// Watching that began within this many seconds of the start has missed nothing.
const PROMPTLY: i64 = 120;

pub fn document(account: &Account, cluster: &Cluster, simulated: bool) -> Document {
    let mut document = Document::default();
    append(&mut document, account, cluster, simulated);
    document
}

pub fn append(document: &mut Document, account: &Account, cluster: &Cluster, simulated: bool) {
    let simulated = if simulated { "[SIMULATED] " } else { "" };
    document.line(Tone::Strong, format!("{simulated}{}", title(account)), "");
    document.line(tone(account), account.outcome.as_str().to_uppercase(), format!(": {}", outcome(account)));

    document.gap();
    document.fields("Cluster", summary::cluster(cluster));
    document.fields("Started", account.started_at.map(clock_time));
    let end = clock_time(account.until);
    match account.outcome {
        Outcome::Finished if account.seconds_is_lower_bound => {
            document.field("Finished", format!("no earlier than {end}"))
        }
        Outcome::Finished => document.field("Finished", end),
        Outcome::Replaced => document
            .field("Replaced", format!("by {} at {end}", account.replaced_by.as_deref().unwrap_or("another release"))),
        Outcome::Withdrawn | Outcome::Unfinished => document.field("Last seen", end),
    }
    document.fields("Took", took(account));
    document.fields("Paused", account.pauses.iter().take(MOST_LISTED).map(|each| pause(each, account)));
    if account.stalls.is_empty() {
        document.field(
            "Stalls",
            if account.watched_from.is_some() {
                "none seen"
            } else {
                "unknown, because no exporter watched this upgrade"
            },
        );
    }
    account.stalls.iter().for_each(|each| stall(document, each));
    document.fields("Gaps", account.watched_from.map(|_| gaps(account)).unwrap_or_default());

    let mut slowest: Vec<_> = account.operators.iter().filter(|operator| operator.seconds.is_some()).cloned().collect();
    slowest.sort_by_key(|operator| Reverse(operator.seconds));
    slowest.truncate(MOST_LISTED);
    for (heading, what, spans) in [
        ("Hops", "Release", &account.hops),
        ("Stages", "Stage", &account.stages),
        ("Slowest operators", "Operator", &slowest),
        ("Pools", "Pool", &account.pools),
        ("Slowest nodes", "Node", &account.slowest_nodes),
    ] {
        let row = |span: &Span| [name(span), span.finished_at.map(clock_time).unwrap_or_default(), length(span)];
        if !spans.is_empty() {
            document.heading(heading);
            document.table(Table::of([what, "Finished", "Took"], spans.iter().map(row)));
        }
    }
    document.heading("Timeline");
    account
        .timeline
        .iter()
        .for_each(|event| document.item(format!("{}  {}", clock_time(event.at), event.message), None));
}

pub fn title(account: &Account) -> String {
    let target = account.target.as_deref().unwrap_or("an unknown release");
    let title =
        account.from.as_ref().map_or(format!("Upgrade to {target}"), |from| format!("Upgrade {from} → {target}"));
    match &account.hops[..] {
        [on_the_way @ .., _] => format!("{title} through {}", prose::names(on_the_way.iter().map(|hop| &hop.name), 5)),
        [] => title,
    }
}

/// What the saved state says, marked as old.
pub fn last_known(report: &Report, LastKnown { at, verdict, upgrade, .. }: &LastKnown) -> String {
    let age = prose::duration(report.at.duration_since(*at));
    let open = upgrade.stalls.iter().find(|stall| stall.until.is_none());
    let stall = open.map(|stall| format!(", after {} without progress{}", seconds(stall.seconds), waiting_on(stall)));
    format!(
        "{} was {} when it was last seen{}. That was {age} ago, at {}.",
        title(upgrade),
        verdict.as_str(),
        stall.unwrap_or_default(),
        clock_time(*at)
    )
}

pub fn open_cause(account: &Account) -> Option<&Explanation> {
    account.stalls.iter().find(|stall| stall.until.is_none())?.cause.as_ref()
}

fn waiting_on(stall: &Stall) -> String {
    let awaited = prose::names(stall.waiting_on.iter().map(|name| summary::subject(name)), MOST_LISTED);
    if awaited.is_empty() { awaited } else { format!(", waiting on {awaited}") }
}

pub fn name(span: &Span) -> String {
    span.hop.as_ref().map_or(span.name.clone(), |release| format!("{} ({release})", span.name))
}

fn pause(pause: &Pause, account: &Account) -> String {
    let length = prose::duration(pause.until.unwrap_or(account.until).duration_since(pause.since));
    let until = pause.until.map_or("the end".into(), clock_time);
    let from = pause.paused_at.map_or("before the upgrade was first seen".into(), clock_time);
    format!("pool {}, from {from} to {until}, which held its nodes back for {length}", pause.pool)
}

fn tone(account: &Account) -> Tone {
    match account.outcome {
        Outcome::Finished if account.stalls.is_empty() => Tone::Good,
        Outcome::Unfinished => summary::tone(account.verdict),
        _ => Tone::Doubtful,
    }
}

/// Goes after the outcome's name.
pub fn outcome(account: &Account) -> String {
    let after = match (account.seconds, account.paused_seconds) {
        (None, _) => "nothing was applied".into(),
        (Some(length), 0) => format!("after {}", at_least(length, account.seconds_is_lower_bound)),
        (Some(length), paused) => format!("after {} of work and {} paused", seconds(length - paused), seconds(paused)),
    };
    let when_last_seen = match (account.outcome, account.verdict) {
        (Outcome::Unfinished, Verdict::Ok) => ", and moving when last seen".into(),
        (Outcome::Unfinished, verdict) => format!(", and {} when last seen", verdict.as_str()),
        _ => String::new(),
    };
    format!("{after}{when_last_seen}{}", stalls(account).map(|stalls| format!("; {stalls}")).unwrap_or_default())
}

pub fn at_least(length: i64, is_lower_bound: bool) -> String {
    format!("{}{}", if is_lower_bound { "at least " } else { "" }, seconds(length))
}

/// The time in which there was a stall with this verdict.
pub fn cost(account: &Account, verdict: Verdict) -> String {
    at_least(account.seconds_of(verdict), account.has_lower_bound(verdict))
}

/// Such as `2 stalls cost 1h10m, and 1 refusal cost 5m`.
pub fn stalls(account: &Account) -> Option<String> {
    let in_words = |(verdict, noun)| {
        let count = account.stalls.iter().filter(|stall| stall.verdict == verdict).count();
        (count > 0).then(|| format!("{} cost {}", prose::count(count, noun), cost(account, verdict)))
    };
    let costs = [(Verdict::Stalled, "stall"), (Verdict::Refused, "refusal")].into_iter().filter_map(in_words);
    costs.reduce(|stalls, refusals| format!("{stalls}, and {refusals}"))
}

/// Such as `2h06m in all, workers included (the control plane 1h55m)`.
pub fn took(account: &Account) -> Option<String> {
    let whole = seconds(account.seconds?);
    let mut parts =
        Vec::from_iter(account.control_plane_seconds.map(|length| format!("the control plane {}", seconds(length))));
    if account.paused_seconds > 0 {
        parts.push(format!("paused {}", seconds(account.paused_seconds)));
        let were_paused =
            account.pools.iter().filter(|pool| account.pauses.iter().any(|pause| pause.pool == pool.name));
        parts.extend(were_paused.filter_map(|pool| Some(format!("pool {} {}", pool.name, seconds(pool.seconds?)))));
    }
    if account.idle_seconds >= 60 {
        parts.push(format!("not counting {} before the next pool was begun", seconds(account.idle_seconds)));
    }
    let control_plane =
        if parts.is_empty() { String::new() } else { format!(" ({})", prose::names(parts, MOST_LISTED)) };
    Some(match account.outcome {
        Outcome::Finished if account.seconds_is_lower_bound => {
            format!("at least {whole}{control_plane}; the cluster no longer shows when the workers finished")
        }
        Outcome::Finished if account.pools.is_empty() => format!("{whole}, for the control plane"),
        Outcome::Finished => format!("{whole} in all, workers included{control_plane}"),
        Outcome::Unfinished => format!("{whole} when last seen{control_plane}"),
        Outcome::Replaced | Outcome::Withdrawn => format!("{whole} without finishing{control_plane}"),
    })
}

pub fn length(span: &Span) -> String {
    match (span.seconds, span.done) {
        (Some(length), true) => seconds(length),
        (Some(length), false) => format!("{} so far", seconds(length)),
        (None, true) => "unknown".into(),
        (None, false) => "not begun".into(),
    }
}

pub fn stall_label(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Refused { "Refused" } else { "Stalled" }
}

/// Its cost, its start and its end, and what was awaited.
pub fn stall_period(stall: &Stall) -> String {
    let until = match (stall.until, stall.ended_by) {
        (Some(earliest), Some(latest)) => {
            format!("some time between {} and {}", clock_time(earliest), clock_time(latest))
        }
        (until, _) => until.map_or("the end".into(), clock_time),
    };
    format!(
        "{}, from {} to {until}{}",
        at_least(stall.seconds, stall.seconds_is_lower_bound),
        clock_time(stall.since),
        waiting_on(stall)
    )
}

fn stall(document: &mut Document, stall: &Stall) {
    document.field(stall_label(stall.verdict), stall_period(stall));
    let Some(cause) = &stall.cause else { return };
    document.field(if stall.suspects.is_empty() { "Cause" } else { "Suspect" }, &cause.message);
    document.fields("", other_suspects(stall));
    if stall.until.is_none() {
        document.fields("Remedy", cause.remedy.clone());
        document.next(Command { text: cause.next.clone().into(), changes_cluster: cause.next_changes_cluster });
    }
}

pub fn other_suspects(stall: &Stall) -> Option<String> {
    let others =
        stall.suspects.iter().filter(|subject| stall.cause.as_ref().is_none_or(|cause| cause.subject != **subject));
    let names = prose::names(others, usize::MAX);
    (!names.is_empty()).then(|| format!("The other suspects were {names}."))
}

fn gaps(account: &Account) -> Vec<String> {
    let missed = Some(account.missed_at_start()).filter(|missed| *missed > PROMPTLY);
    let mut lines =
        Vec::from_iter(missed.map(|missed| format!("the first {}, before the exporter was watching", seconds(missed))));
    let mut longest: Vec<&Gap> = account.gaps.iter().collect();
    longest.sort_by_key(|gap| Reverse(gap.seconds));
    let shorter = longest.split_off(longest.len().min(MOST_LISTED));
    longest.sort_by_key(|gap| gap.since);
    for gap in longest {
        let why = if gap.why.is_empty() { "the cluster could not be read" } else { &gap.why };
        lines.push(format!("{} from {}: {why}", seconds(gap.seconds), clock_time(gap.since)));
    }
    lines.extend((!shorter.is_empty()).then(|| format!("and {} shorter", shorter.len())));
    if lines.is_empty() { vec!["none".into()] } else { lines }
}
