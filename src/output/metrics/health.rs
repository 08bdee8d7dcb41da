//! The exporter's own state, which is no part of a report.

use jiff::Timestamp;
use std::collections::BTreeMap;

/// What a running exporter knows about itself.
#[derive(Clone, Debug, Default)]
pub struct Health {
    /// By resource.
    pub contacts: BTreeMap<&'static str, Contact>,
    /// Of the recording and the saved state together. `None` when there is neither.
    pub recording_up: Option<bool>,
    /// For each place where the state is kept.
    pub stores_up: BTreeMap<String, bool>,
    /// By reason.
    pub state_errors: BTreeMap<&'static str, u64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    pub last: Option<Timestamp>,
    pub events: u64,
    pub errors: u64,
}
