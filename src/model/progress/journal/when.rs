//! When something happened, as closely as can be known.

use jiff::{SignedDuration, Timestamp};

/// A span no wider than this can be shown as one time.
const CLOSE_ENOUGH: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct When {
    /// `None` if nothing limits how long ago it was.
    pub earliest: Option<Timestamp>,
    pub latest: Timestamp,
}

impl When {
    pub fn at(time: Timestamp) -> Self {
        Self { earliest: Some(time), latest: time }
    }

    pub fn until(latest: Timestamp) -> Self {
        Self { earliest: None, latest }
    }

    /// When the last of several things happened.
    pub fn last_of(all: impl IntoIterator<Item = impl Into<Option<Self>>>) -> Option<Self> {
        all.into_iter().filter_map(Into::into).reduce(Self::or_later)
    }

    pub fn or_later(self, other: Self) -> Self {
        Self { earliest: self.earliest.max(other.earliest), latest: self.latest.max(other.latest) }
    }

    pub fn is_certain(self) -> bool {
        self.earliest == Some(self.latest)
    }

    /// One time to show for it, unless that would mislead.
    pub fn roughly(self) -> Option<Timestamp> {
        (self.latest.duration_since(self.earliest?) <= CLOSE_ENOUGH).then_some(self.latest)
    }
}

/// A time in which something was the case. It has no `until` while it still is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    pub since: Timestamp,
    pub until: Option<Timestamp>,
}

impl Period {
    /// How much of it lies between `from` and `to`.
    pub fn between(self, from: Timestamp, to: Timestamp) -> SignedDuration {
        self.until.unwrap_or(to).min(to).duration_since(self.since.max(from)).max(SignedDuration::ZERO)
    }
}
