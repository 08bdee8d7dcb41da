//! The picture of the upgrade: stages in run-level order, and pools with their nodes in flight.

use super::chart;
use crate::model::Report;
use crate::model::report::{Operator, OperatorState, Pool, Stage, StageState};
use crate::output::summary;
use crate::prose::{self, duration};
use jiff::Timestamp;
use maud::{Markup, html};

/// Keeps the page small however many nodes there are.
const MOST_NODES: usize = 8;

pub fn render(report: &Report) -> Markup {
    let ignored: Vec<_> = report.operators_in(OperatorState::Ignored).map(|operator| &operator.name).collect();
    html! {
        div.columns {
            @if !report.stages.is_empty() {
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
                    section.card { h2 { "Pools" } @for each in &report.pools { (pool(report, each)) } }
                }
                (chart::render(report))
                @if !report.past_upgrades.is_empty() {
                    section.card {
                        h2 { "Past upgrades" }
                        @for past in report.past_upgrades.iter().take(5) {
                            p.row {
                                span { (past.from) " → " (past.target) }
                                span.quiet { (prose::seconds(past.seconds)) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn took(start: Option<Timestamp>, end: Option<Timestamp>) -> Option<String> {
    start.zip(end).filter(|(start, end)| start <= end).map(|(start, end)| duration(end.duration_since(start)))
}

fn stage(report: &Report, stage: &Stage) -> Markup {
    let status = match (stage.state, took(stage.started_at, stage.finished_at), took(stage.started_at, Some(report.at)))
    {
        (StageState::Done, Some(took), _) => format!("took {took}"),
        (StageState::Done, None, _) => "done".into(),
        (StageState::Active, _, Some(so_far)) => format!("{so_far} so far"),
        (StageState::Active, _, None) => "in progress".into(),
        (StageState::Queued, _, _) => "queued".into(),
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
            @if let Some(took) = took(operator.started_at, operator.updated_at).filter(|_| !operator.lagging) {
                " " span.quiet { (took) }
            }
        }
    }
}

fn pool(report: &Report, pool: &Pool) -> Markup {
    html! {
        div.pool {
            p.row {
                strong {
                    (pool.name) @if pool.paused { " " span.tag { "(paused)" } }
                    @if pool.degraded > 0 { " " span.tag.bad { "✕ " (pool.degraded) " degraded" } }
                }
                span.quiet {
                    (pool.updated) " of " (pool.total) " updated"
                    @if let Some(took) = took(pool.started_at, pool.finished_at) {
                        ", took " (took)
                    }
                }
            }
            @if pool.total > 0 { progress value=(pool.updated) max=(pool.total) aria-label={ "Pool " (pool.name) } {} }
            @for node in pool.in_flight.iter().take(MOST_NODES) {
                p.row.node {
                    span { (if node.degraded { "✕ " } else { "▶ " }) (node.name) }
                    span.quiet {
                        (node.step.as_str()) @if let Some(since) = node.since { " for " (summary::ago(report, since)) }
                    }
                }
            }
            @if pool.in_flight.len() > MOST_NODES {
                p.quiet { "and " (pool.in_flight.len() - MOST_NODES) " more in flight" }
            }
        }
    }
}
