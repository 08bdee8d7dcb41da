//! Tests that need the crate's insides. Those that drive the binary are in tests/it.

mod architecture;
mod generated;
mod imports;
mod invariants;
mod outages;
mod pages;
mod pastes;
mod properties;
mod readers;
mod readiness;
mod saved;
mod scenarios;
mod support;
