//! The exporter's own state, which is no part of a report.

use jiff::Timestamp;
use std::collections::BTreeMap;

/// What a running exporter knows about itself.
#[derive(Clone, Debug, Default)]
pub struct Health {
    /// By resource.
    pub contacts: BTreeMap<&'static str, Contact>,
    /// `None` when nothing is being recorded.
    pub recording_up: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    pub last: Option<Timestamp>,
    pub events: u64,
    pub errors: u64,
}
