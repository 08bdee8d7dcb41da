//! What several of these tests share.

use proptest::test_runner::{Config, RngSeed};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}

pub fn after(begin: jiff::Timestamp, minutes: f64) -> jiff::Timestamp {
    begin + jiff::SignedDuration::from_secs_f64((minutes * 60.0).round())
}

pub fn epoch() -> jiff::Timestamp {
    "2026-03-01T00:00:00Z".parse().unwrap()
}
