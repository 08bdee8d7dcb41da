//! Says why: what is wrong with an object, which of those faults holds the upgrade, and which would hold the next one.

pub mod causes;
pub mod cluster;
pub mod diagnosis;
pub mod findings;
pub mod health;
pub mod readiness;
pub mod source;
pub mod stuck;
pub mod timeline;
pub mod updates;
