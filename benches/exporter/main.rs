//! Speed and memory, on a real API server. docs/performance.md has the method and the figures.
//!
//! `cargo bench -- state serve pods budgets stall events rollout contexts status archive pastes` picks parts; `CAPTURE=DIR` uses a real cluster's objects.

#[path = "../../tests/it"]
#[allow(dead_code, unused_macros, reason = "the benchmark uses a part of the tests' support")]
mod it {
    pub mod support;
}
mod contexts;
mod files;
mod measure;
mod objects;
mod rollout;
mod serving;
mod stall;
mod state;

use it::support;

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts: [(&str, fn()); 12] = [
        ("state", state::by_size),
        ("serve", serving::by_size),
        ("pods", serving::many_pods),
        ("budgets", serving::many_budgets),
        ("stall", stall::scrape),
        ("events", serving::many_events),
        ("rollout", rollout::by_nodes_and_pools),
        ("contexts", contexts::a_hundred),
        ("status", files::status),
        ("archive", files::archive),
        ("archive", files::archive_of_pods),
        ("pastes", files::pastes),
    ];
    for (_, part) in parts.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|each| each == name)) {
        part();
    }
}
