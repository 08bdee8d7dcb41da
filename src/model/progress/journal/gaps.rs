//! The times in which the ClusterVersion or the operators were out of sight.

use super::when::Period;
use crate::model::view::visibility::Visibility;
use jiff::{SignedDuration, Timestamp};

const MOST_GAPS: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct Gaps(pub Vec<GapRecord>);

#[derive(Clone, Debug)]
pub struct GapRecord {
    pub period: Period,
    pub why: String,
}

impl Gaps {
    pub(super) fn observe(&mut self, visibility: &Visibility, now: Timestamp) {
        let is_lost = visibility.lost_since(&[]).is_some();
        match self.0.last_mut().filter(|gap| gap.period.until.is_none()) {
            // One file of a folder ends at the instant at which the next begins.
            Some(gap) if !is_lost && gap.period.since == now => _ = self.0.pop(),
            Some(gap) if !is_lost => gap.period.until = Some(now),
            None if is_lost => self.open(now, visibility.why.clone()),
            _ => {}
        }
    }

    /// Unless one is open. The shortest makes room.
    pub fn open(&mut self, since: Timestamp, why: String) {
        if self.0.last().is_some_and(|gap| gap.period.until.is_none()) {
            return;
        }
        if self.0.len() >= MOST_GAPS {
            let shortest = (0..self.0.len()).min_by_key(|index| self.0[*index].length());
            self.0.remove(shortest.unwrap_or_default());
        }
        self.0.push(GapRecord { period: Period { since, until: None }, why });
    }

    pub fn forget_before(&mut self, time: Timestamp) {
        self.0.retain(|gap| gap.period.until.is_none_or(|until| until >= time));
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &GapRecord> {
        self.0.iter()
    }
}

impl GapRecord {
    /// Zero while it lasts.
    pub fn length(&self) -> SignedDuration {
        self.period.until.map_or(SignedDuration::ZERO, |until| until.duration_since(self.period.since))
    }
}
