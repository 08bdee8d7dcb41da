//! The upgrade over time: a bar for each stage, operator and pool, with stalls and gaps in sight marked, and its events.

use super::axis::Axis;
use super::parts::sentence;
use crate::model::history::{Account, Span};
use crate::output::postmortem;
use crate::prose::seconds;
use jiff::Timestamp;
use maud::{Markup, html};

/// Keeps the page small however many pools there are.
const MOST_POOLS: usize = 20;
/// In percent of the axis, so that the shortest bar can still be seen.
const THINNEST: f64 = 0.4;

pub fn render(account: &Account) -> Markup {
    let has_bars = account.watched_from.is_some() || account.stages.iter().any(|stage| stage.seconds.is_some());
    let (true, Some(first)) = (has_bars, account.timeline.first()) else { return html! {} };
    let axis = Axis { start: first.at, end: account.until };
    let has_begun = |span: &&Span| span.seconds.is_some();
    let stalls = html! { @for stall in &account.stalls { (bar(&axis, "stall", stall.since, stall.until)) } };
    let gaps = html! { @for gap in &account.gaps { (bar(&axis, "gap", gap.since, gap.until)) } };
    let (stalled, unseen) = (account.stalled_seconds, account.gaps.iter().map(|gap| gap.seconds).sum());
    html! {
        section #timeline .card {
            h2 { "Timeline (UTC)" }
            div.bars {
                svg.marks aria-hidden="true" {
                    @for tick in axis.ticks() { rect.tick x=(format!("{:.1}%", axis.place(tick))) width="1" height="100%" {} }
                    (stalls) (gaps)
                }
                p.bar { span {} (axis.labels()) }
                @if !account.stalls.is_empty() { (row("whole", "Stalled", &stalls, &seconds(stalled))) }
                @if !account.gaps.is_empty() { (row("whole", "Out of sight", &gaps, &seconds(unseen))) }
                @for stage in &account.stages {
                    @if has_begun(&stage) || stage.done { (span(&axis, "whole", &postmortem::name(stage), stage)) }
                    @for operator in account.operators.iter().filter(has_begun) {
                        @if operator.within.as_ref() == Some(&stage.name) && account.hops.is_empty() {
                            (span(&axis, "part", &operator.name, operator))
                        }
                    }
                }
                @for each in account.pools.iter().take(MOST_POOLS) { (pool(&axis, account, each)) }
            }
            @if !account.pauses.is_empty() { p.legend { "A dashed outline is a pause, which counts in no pool's time." } }
            ol.events {
                @for event in &account.timeline {
                    li.(event.kind.as_str()) data-key={ (event.kind.as_str()) (event.at.as_second()) } {
                        time.quiet { (event.at.strftime("%b %-d %H:%M")) } span { (sentence(&event.message)) }
                    }
                }
            }
        }
    }
}

/// Its pauses are drawn over its bar.
fn pool(axis: &Axis, account: &Account, pool: &Span) -> Markup {
    let pauses: Vec<_> = account.pauses.iter().filter(|pause| pause.pool == pool.name && pool.hop.is_none()).collect();
    let name = format!("Pool {}", postmortem::name(pool));
    let bars = html! { (own_bar(axis, pool)) @for pause in &pauses { (bar(axis, "pause", pause.since, pause.until)) } };
    html! {
        @if pool.seconds.is_some() { (row("whole", &name, &bars, &postmortem::length(pool))) }
        @else if !pauses.is_empty() { (row("whole", &name, &bars, "paused")) }
    }
}

fn own_bar(axis: &Axis, span: &Span) -> Markup {
    let state = if span.done { "done" } else { "active" };
    html! { @if let Some(since) = span.seconds.and(span.started_at) { (bar(axis, state, since, span.finished_at)) } }
}

fn span(axis: &Axis, class: &str, name: &str, span: &Span) -> Markup {
    row(class, name, &own_bar(axis, span), &postmortem::length(span))
}

fn row(class: &str, name: &str, bars: &Markup, length: &str) -> Markup {
    html! { p.bar.(class) data-key=(name) { span { (name) } svg aria-hidden="true" { (bars) } span.quiet { (length) } } }
}

fn bar(axis: &Axis, class: &str, since: Timestamp, until: Option<Timestamp>) -> Markup {
    let left = axis.place(since).min(100.0 - THINNEST);
    let width = (axis.place(until.unwrap_or(axis.end)) - left).max(THINNEST);
    html! { rect.(class) x=(format!("{left:.1}%")) width=(format!("{width:.1}%")) height="100%" {} }
}
