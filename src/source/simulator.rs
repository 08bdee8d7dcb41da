//! Simulated upgrades, for the demo and for tests over time.
//!
//! Stage lengths follow one real 4.20 upgrade, not the model's weights. A script says what operators and nodes do;
//! `world` derives the statuses that the cluster's controllers would write.

mod script;
mod world;

use crate::snapshot::{Batch, Change, Origin, Snapshot};
use jiff::{SignedDuration, Timestamp};
use script::Script;
use world::World;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Scenario {
    /// The usual blips, and the cluster's own percentage falling back
    #[default]
    Healthy,
    /// ingress never updates and reports nothing wrong, while an autoscaler makes others blink
    OperatorStall,
    /// A disruption budget refuses to let a master drain
    BlockedDrain,
    /// A precondition refuses the release
    RefusedRelease,
    /// The control plane finishes and the worker pool stays paused
    PausedWorkers,
    /// A disruption budget refuses to let a worker drain
    BlockedWorkerDrain,
    /// An old cloud-credential pod writes its version back every few minutes
    VersionRegression,
    /// Healthy and slow: network takes 75 minutes, 3 masters 50 each, and 20 workers 25 each
    BareMetal,
    /// Healthy: the worker pool is paused for a day, then unpaused
    UnpausedWorkers,
}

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
        changes.iter().for_each(|change| seen.apply(world.now, change.clone()));
        batches.push(Batch { at: world.now, changes });
    }
    Timeline {
        batches,
        #[cfg(test)]
        truth,
    }
}

/// The API keeps whole seconds.
pub fn after(begin: Timestamp, minutes: f64) -> Timestamp {
    begin + SignedDuration::from_secs_f64((minutes * 60.0).round())
}
