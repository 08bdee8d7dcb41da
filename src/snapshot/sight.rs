//! Whether what we hold is still true.

use jiff::Timestamp;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loss {
    pub forbidden: bool,
    /// The cause and the remedy, for people.
    pub why: String,
}

impl Loss {
    pub fn not_running() -> Self {
        Self { forbidden: false, why: "the exporter was not running".into() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sight {
    Current {
        since: Timestamp,
    },
    Lost {
        since: Timestamp,
        loss: Loss,
        /// False if no listing has ever succeeded.
        seen_before: bool,
    },
    /// The server says that it has no such API.
    Absent {
        since: Timestamp,
    },
}
