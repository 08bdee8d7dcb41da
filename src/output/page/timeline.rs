//! The upgrade over time: a bar for each stage, operator and pool, with stalls and gaps marked, and its events.

use super::axis::Axis;
use super::history;
use super::parts::sentence;
use crate::model::history::{Account, Gap, Span};
use crate::model::report::Verdict;
use crate::output::postmortem;
use crate::prose::seconds;
use jiff::Timestamp;
use maud::{Markup, html};

/// Keeps the page small however many pools there are.
const MOST_POOLS: usize = 20;

pub fn render(account: &Account) -> Markup {
    let has_bars = account.watched_from.is_some() || account.stages.iter().any(|stage| stage.seconds.is_some());
    let (true, Some(first)) = (has_bars, account.timeline.first()) else { return html! {} };
    let axis = Axis {
        start: first.at,
        end: account.gaps.iter().map(Gap::end).fold(account.until, Timestamp::max),
        last_seen: account.until,
    };

    let has_begun = |span: &&Span| span.seconds.is_some();
    let gaps = html! { @for gap in &account.gaps { (axis.bar("gap", gap.since, Some(gap.end()))) } };
    let unseen = account.gaps.iter().map(|gap| gap.seconds).sum();
    html! {
        section #timeline .card {
            h2 { "Timeline (UTC)" }
            div.bars {
                svg.marks aria-hidden="true" {
                    @for tick in axis.ticks() { rect.tick x=(format!("{:.1}%", axis.place(tick))) width="1" height="100%" {} }
                    @for stall in &account.stalls { (axis.bar("stall", stall.since, stall.until)) }
                    (gaps)
                }
                p.bar { span {} (axis.labels()) }
                @for verdict in [Verdict::Refused, Verdict::Stalled] { (stalls(&axis, account, verdict)) }
                @if !account.gaps.is_empty() { (row("whole", "No data", &gaps, &seconds(unseen))) }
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
            (history::stalls(account))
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

fn stalls(axis: &Axis, account: &Account, verdict: Verdict) -> Markup {
    let stalls = account.stalls.iter().filter(|stall| stall.verdict == verdict);
    let bars = html! { @for stall in stalls { (axis.bar("stall", stall.since, stall.until)) } };
    let cost = account.seconds_of(verdict);
    html! { @if cost > 0 { (row("whole", postmortem::stall_label(verdict), &bars, &postmortem::cost(account, verdict))) } }
}

/// Its pauses are drawn over its bar.
fn pool(axis: &Axis, account: &Account, pool: &Span) -> Markup {
    let pauses: Vec<_> = account.pauses.iter().filter(|pause| pause.pool == pool.name && pool.hop.is_none()).collect();
    let name = format!("Pool {}", postmortem::name(pool));
    let bars = html! { (own_bar(axis, pool)) @for pause in &pauses { (axis.bar("pause", pause.since, pause.until)) } };
    html! {
        @if pool.seconds.is_some() { (row("whole", &name, &bars, &postmortem::length(pool))) }
        @else if !pauses.is_empty() { (row("whole", &name, &bars, "paused")) }
    }
}

fn own_bar(axis: &Axis, span: &Span) -> Markup {
    let state = if span.done { "done" } else { "active" };

    html! { @if let Some(since) = span.seconds.and(span.started_at) { (axis.bar(state, since, span.finished_at)) } }
}

fn span(axis: &Axis, class: &str, name: &str, span: &Span) -> Markup {
    row(class, name, &own_bar(axis, span), &postmortem::length(span))
}

fn row(class: &str, name: &str, bars: &Markup, length: &str) -> Markup {
    html! { p.bar.(class) data-key=(name) { span { (name) } svg aria-hidden="true" { (bars) } span.quiet { (length) } } }
}
