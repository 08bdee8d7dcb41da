//! The pools' card: how many nodes of each are updated, and which are being updated now.

use super::icons::{self, Icon};
use crate::model::Report;
use crate::model::report::Pool;
use crate::output::summary;
use crate::prose;
use maud::{Markup, html};

/// Keeps the page small however many nodes there are.
const MOST_NODES: usize = 8;

pub fn render(report: &Report) -> Markup {
    let mut pools: Vec<_> = report.pools.iter().collect();
    pools.sort_by_key(|pool| !report.waiting_on_pools.contains(&pool.name));
    html! {
        @if !pools.is_empty() {
            section #pools .card.awaited[!report.waiting_on_pools.is_empty()] {
                h2 { "Pools" }
                @for each in pools { (pool(report, each)) }
            }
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
                    @if pool.degraded > 0 { " " span.tag.bad { (icons::render(Icon::Cross)) (pool.degraded) " degraded" } }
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
                p.row.node.degraded[node.degraded] data-key=(node.name) {
                    span { (icons::render(if node.degraded { Icon::Cross } else { Icon::Arrow })) (node.name) }
                    span.quiet { (summary::node_step(report, node)) @if node.degraded { ", degraded" } }
                }
            }
            @if pool.in_flight.len() > MOST_NODES {
                p.quiet { "and " (pool.in_flight.len() - MOST_NODES) " more nodes" }
            }
        }
    }
}
