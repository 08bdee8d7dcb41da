//! Tests that need the crate's insides. Those that drive the binary are in tests/it.

mod architecture;
mod properties;
mod readers;
mod scenarios;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}

fn epoch() -> jiff::Timestamp {
    "2026-03-01T00:00:00Z".parse().unwrap()
}
