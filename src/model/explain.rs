//! Says why: what is wrong with an object, which of those faults holds the upgrade, and which would hold the next one.

pub mod diagnosis;
pub mod findings;
pub mod readiness;
