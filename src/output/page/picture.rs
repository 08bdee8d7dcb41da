//! The picture of the upgrade: stages in run-level order, and pools with their nodes in flight.

use super::{chart, history};
use crate::model::Report;
use crate::model::report::{Operator, OperatorState, Pool, Stage, StageState};
use crate::output::summary;
use crate::prose;
use maud::{Markup, html};

/// Keeps the page small however many nodes there are.
const MOST_NODES: usize = 8;

pub fn render(report: &Report) -> Markup {
    let ignored: Vec<_> = report.operators_in(OperatorState::Ignored).map(|operator| &operator.name).collect();
    let mut pools: Vec<_> = report.pools.iter().collect();
    pools.sort_by_key(|pool| !report.waiting_on_pools.contains(&pool.name));
    html! {
        div #picture .columns {
            // At rest the timeline has the times, and the objects' own may be of anything since.
            @if !report.stages.is_empty() && report.last_upgrade.is_none() {
                section.card {
                    h2 { "Control plane" }
                    ol.stages { @for each in &report.stages { (stage(report, each)) } }
                    p.legend {
                        "✓ updated · ▶ awaited · ○ queued"
                        @if !ignored.is_empty() {
                            " · not of this release: " (prose::names(ignored, 10))
                        }
                    }
                }
            }
            div {
                @if !report.pools.is_empty() {
                    section #pools .card.awaited[!report.waiting_on_pools.is_empty()] {
                        h2 { "Pools" }
                        @for each in &pools { (pool(report, each)) }
                    }
                }
                (chart::render(report))
                (history::past(report))
            }
        }
    }
}

fn stage(report: &Report, stage: &Stage) -> Markup {
    let span = report.this_upgrade.iter().flat_map(|account| &account.stages).rfind(|span| span.name == stage.name);
    // The stage may have ended while nothing was being written down.
    let span = span.filter(|span| span.done == (stage.state == StageState::Done));
    let status = match (stage.state, span.and_then(|span| span.seconds).map(prose::seconds)) {
        (StageState::Done, Some(took)) => format!("took {took}"),
        (StageState::Done, None) => "done".into(),
        (StageState::Active, Some(so_far)) => {
            format!("{so_far} {}", if report.is_as_last_seen { "when last seen" } else { "so far" })
        }
        (StageState::Active, None) => "in progress".into(),
        (StageState::Queued, _) => "queued".into(),
    };
    html! {
        li.(stage.state.as_str()) {
            p.row { strong { (stage.name) } span.quiet { (status) } }
            ul.operators {
                @for each in stage.operators.iter().filter_map(|name| report.operator(name)) { (operator(each)) }
            }
        }
    }
}

fn operator(operator: &Operator) -> Markup {
    let mark = match operator.state {
        OperatorState::Updated => "✓",
        OperatorState::Awaited => "▶",
        OperatorState::Queued | OperatorState::Ignored => "○",
    };
    html! {
        li.(operator.state.as_str()) title=(operator.version.as_deref().unwrap_or("no version")) {
            span role="img" aria-label=(operator.state.as_str()) { (mark) } " " (operator.name)
        }
    }
}

fn pool(report: &Report, pool: &Pool) -> Markup {
    let span = report.this_upgrade.iter().flat_map(|account| &account.pools).rfind(|span| span.name == pool.name);
    html! {
        div.pool data-key=(pool.name) {
            p.row {
                strong {
                    (pool.name) @if let Some(held) = summary::held(pool) { " " span.tag { "(" (held) ")" } }
                    @if pool.degraded > 0 { " " span.tag.bad { "✕ " (pool.degraded) " degraded" } }
                }
                span.quiet {
                    (pool.updated) " of " (pool.total) " updated"
                    @if let Some(took) = span.filter(|span| span.done).and_then(|span| span.seconds) {
                        ", took " (prose::seconds(took))
                    }
                }
            }
            @if pool.total > 0 { progress value=(pool.updated) max=(pool.total) aria-label={ "Pool " (pool.name) } {} }
            @for node in pool.in_flight.iter().take(MOST_NODES) {
                p.row.node data-key=(node.name) {
                    span { (if node.degraded { "✕ " } else { "▶ " }) (node.name) }
                    span.quiet { (summary::node_step(report, node)) }
                }
            }
            @if pool.in_flight.len() > MOST_NODES {
                p.quiet { "and " (pool.in_flight.len() - MOST_NODES) " more in flight" }
            }
        }
    }
}
