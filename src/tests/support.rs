//! What several of these tests share.

use proptest::test_runner::{Config, RngSeed};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}

pub fn epoch() -> jiff::Timestamp {
    "2026-03-01T00:00:00Z".parse().unwrap()
}
