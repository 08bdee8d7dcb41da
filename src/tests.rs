//! Tests that need the crate's insides. Those that drive the binary are in tests/it.

mod architecture;
mod imports;
mod outages;
mod properties;
mod readers;
mod scenarios;
mod support;
