//! The times in which something that the verdict needs was out of sight.

use super::when::Period;
use crate::model::view::visibility::Visibility;
use jiff::{SignedDuration, Timestamp};

const MOST_GAPS: usize = 20;
/// After an outage each kind returns by its own backoff, and the last may take this long. That is no gap of its own.
pub const KINDS_RETURN_WITHIN: SignedDuration = SignedDuration::from_mins(3);

#[derive(Clone, Debug, Default)]
pub struct Gaps(pub Vec<GapRecord>);

#[derive(Clone, Debug)]
pub struct GapRecord {
    pub period: Period,
    pub why: String,
    /// Only the pools or the nodes were out of sight.
    pub is_partial: bool,
}

impl Gaps {
    /// `nodes_matter` says that the nodes have begun to update.
    pub(super) fn observe(&mut self, visibility: &Visibility, nodes_matter: bool, now: Timestamp) {
        if visibility.lost_since(&[]).is_some() {
            self.open(now, visibility.why.clone(), false);
        } else if nodes_matter && visibility.unseen.iter().any(|unseen| unseen.seen_before) {
            self.open(now, visibility.why.clone(), true);
        } else {
            self.close(now);
        }
    }

    /// Opens a gap, unless one of the same kind is open already. If the list is full, the shortest gap is dropped.
    pub fn open(&mut self, since: Timestamp, why: String, is_partial: bool) {
        if self.0.last().is_some_and(|gap| gap.period.until.is_none() && gap.is_partial == is_partial) {
            return;
        }
        self.close(since);
        if self.0.len() >= MOST_GAPS {
            let shortest = (0..self.0.len()).min_by_key(|index| self.0[*index].length());
            self.0.remove(shortest.unwrap_or_default());
        }
        self.0.push(GapRecord { period: Period { since, until: None }, why, is_partial });
    }

    fn close(&mut self, now: Timestamp) {
        let Some(gap) = self.0.last_mut().filter(|gap| gap.period.until.is_none()) else { return };
        gap.period.until = Some(now);
        // One file of a folder ends at the instant at which the next begins.
        if gap.length().is_zero() || (gap.is_partial && gap.length() <= KINDS_RETURN_WITHIN) {
            self.0.pop();
        }
    }

    /// When the whole cluster went out of sight, if it still is.
    pub fn open_since(&self) -> Option<Timestamp> {
        self.0.last().filter(|gap| gap.period.until.is_none() && !gap.is_partial).map(|gap| gap.period.since)
    }

    pub fn forget_before(&mut self, time: Timestamp) {
        self.0.retain(|gap| gap.period.until.is_none_or(|until| until >= time));
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &GapRecord> {
        self.0.iter()
    }
}

impl GapRecord {
    /// The length of a gap that has ended. It is zero for one that is still open.
    pub fn length(&self) -> SignedDuration {
        self.period.until.map_or(SignedDuration::ZERO, |until| until.duration_since(self.period.since))
    }
}
