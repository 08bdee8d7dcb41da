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

/// Objects, with whether they can be relied on. A reader has to say that stale ones will do.
pub enum Seen<T> {
    Current(T),
    Stale(T),
}

impl<T> Seen<T> {
    pub fn current(self) -> Option<T> {
        match self {
            Self::Current(objects) => Some(objects),
            Self::Stale(_) => None,
        }
    }

    pub fn even_if_stale(self) -> T {
        match self {
            Self::Current(objects) | Self::Stale(objects) => objects,
        }
    }
}
