//! Exit statuses.

/// A public contract. clap exits with 2 on a usage error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Success = 0,
    Unreadable = 1,
    Stuck = 3,
    TimedOut = 4,
    Unknown = 5,
}
