//! Simulated upgrades, for the demo and for tests over time.
//!
//! Stage lengths follow one real 4.20 upgrade, not the model's weights. A script says what operators and nodes do;
//! `world` derives the statuses that the cluster's controllers would write.

mod scenario;
mod script;
mod world;

pub use scenario::Scenario;
pub use world::after;

use crate::snapshot::{Batch, Change, Origin, Snapshot};
use jiff::Timestamp;
use script::Script;
use world::World;

pub struct Timeline {
    pub batches: Vec<Batch>,
    #[cfg(test)]
    pub truth: script::Truth,
}

/// With a `seed`, each stage is up to a quarter longer or shorter.
pub fn simulate(scenario: Scenario, begin: Timestamp, seed: Option<u64>) -> Timeline {
    let Script { mut actions, truth, workers } = Script::write(scenario, seed);
    let bookmarks =
        (0..).map(|count| f64::from(count) * 2.0).take_while(|minute| *minute < truth.end).chain([truth.end]);
    actions.extend(bookmarks.map(|minute| (minute, Box::new(|_: &mut World| {}) as script::Action)));
    actions.retain(|(minute, _)| *minute <= truth.end);
    actions.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut world = World::new(begin, workers);
    let mut seen = Snapshot::default();
    let mut batches: Vec<Batch> = Vec::new();
    for instant in actions.chunk_by(|a, b| after(begin, a.0) == after(begin, b.0)) {
        world.now = after(begin, instant[0].0);
        instant.iter().for_each(|(_, action)| action(&mut world));
        let start = batches.is_empty().then_some(Change::Start(Origin::Simulation));
        let changes: Vec<_> =
            start.into_iter().chain(world.reconcile().map(Change::Put)).filter(|change| seen.is_news(change)).collect();
        seen.apply(Batch { at: world.now, changes: changes.clone() });
        batches.push(Batch { at: world.now, changes });
    }
    Timeline {
        batches,
        #[cfg(test)]
        truth,
    }
}
