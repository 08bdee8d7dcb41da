//! The model against generated upgrades. `SEEDS=10000` runs more of them, and `FIRST_SEED` others.

use super::invariants;
use super::support::{epoch, setting};
use crate::source::simulator::{generate, simulate};

const SEEDS_IN_CI: u64 = 400;
const THREADS: u64 = 2;

fn failure(seed: u64) -> Option<String> {
    let plan = generate(seed);
    let broken = invariants::check(&plan, &simulate(plan.clone(), epoch())).err()?;
    let command = format!("cargo run -- demo --seed {seed} --start {} --save {seed}.jsonl", epoch());
    Some(format!("{broken}; {:?}; save it with: {command}", plan.fault))
}

#[test]
fn every_generated_upgrade_keeps_the_invariants() {
    let first = setting("FIRST_SEED", 0);
    let seeds = first..first + setting("SEEDS", SEEDS_IN_CI);
    let failures: Vec<String> = std::thread::scope(|scope| {
        let share = |thread| seeds.clone().filter(move |seed| seed % THREADS == thread);
        let threads: Vec<_> =
            (0..THREADS).map(share).map(|seeds| scope.spawn(|| Vec::from_iter(seeds.filter_map(failure)))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(failures.is_empty(), "{} seeds fail:\n{}", failures.len(), failures.join("\n"));
}
