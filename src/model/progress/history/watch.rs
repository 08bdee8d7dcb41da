//! Where the watching of one upgrade began and ended. It runs from the first request to the last node.

use super::account::Outcome;
use jiff::Timestamp;

#[derive(Clone, Debug)]
pub struct Watch {
    pub since: Timestamp,
    /// The releases that were asked for, and when.
    pub requests: Vec<(Option<String>, Timestamp)>,
    /// It has got past the request. Until then, the journal is that of the upgrade before.
    pub is_applied: bool,
    pub end: Option<(Outcome, Timestamp)>,
}
