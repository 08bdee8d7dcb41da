//! Something that an operator, a pool or the ClusterVersion says about itself.

use jiff::Timestamp;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition {
    /// Such as `Degraded`.
    pub name: &'static str,
    pub reason: String,
    pub message: String,
    /// When its status last changed. A new reason or message does not move this time.
    pub since: Option<Timestamp>,
}
