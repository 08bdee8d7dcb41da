//! What several of these tests share.

use crate::output::document::{self, Form};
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

pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

pub fn in_words(report: &crate::model::Report) -> String {
    document::render(&crate::output::text::document(report), Form::Terminal { colour: false })
}
