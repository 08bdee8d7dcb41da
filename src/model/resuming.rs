//! How a tracker saves its memory, and goes on from what was saved.

use super::Tracker;
use super::progress::thresholds::Thresholds;
use super::state::{Offer, SavedState};
use crate::resource::Kind;
use crate::snapshot::{Loss, Memo};
use jiff::{SignedDuration, Timestamp};

/// A running exporter saves its state more often than this while anything is upgrading.
const STATE_IS_FRESH_FOR: SignedDuration = SignedDuration::from_mins(5);

impl Tracker {
    /// One that cannot be read is left out. Whoever fetched it has said why.
    pub(super) fn read_memo(&mut self, memo: &Memo) {
        match memo {
            Memo::Thresholds(json) => {
                self.thresholds = serde_json::from_str::<Thresholds>(json).unwrap_or_default().with(&self.given);
            }
            Memo::OwnState(json) | Memo::BorrowedState(json) => {
                let is_borrowed = matches!(memo, Memo::BorrowedState(_));
                self.offers.extend(SavedState::from_json(json).ok().map(|state| Offer { state, is_borrowed }));
            }
        }
    }

    /// The time since the state was saved is an outage like any other.
    pub(super) fn resume(&mut self, Offer { state, is_borrowed }: Offer, now: Timestamp) {
        if state.cluster_id != self.cluster().id || Some(state.saved_at) <= self.resumed_from {
            return;
        }
        let is_fresh = now.duration_since(state.saved_at) < STATE_IS_FRESH_FOR;
        if is_borrowed {
            self.thresholds = state.thresholds.clone().with(&self.given);
        }
        let has_other_limits = state.thresholds != self.thresholds;
        // The cluster's own times say more of a running upgrade than an exporter that has died in it.
        let is_abandoned = is_borrowed && !is_fresh && !self.platform.view.upgrade.is_applied();
        // A replay with other limits has made its own story of this upgrade.
        let is_told_otherwise = has_other_limits && self.memory.watched_since() == state.memory.watched_since();
        if is_abandoned || (is_told_otherwise && self.memory.is_watching()) {
            return;
        }

        let since = state.saved_at.min(now);
        self.resumed_from = Some(state.saved_at);
        self.memory.take_over(state.memory, now);
        self.memory.journal.interrupt(since);
        if !(is_borrowed && is_fresh) {
            self.memory.journal.gaps.open(since, Loss::not_running().why);
        }
        if has_other_limits {
            self.memory.episodes.let_go();
        }
    }

    /// `None` until the cluster has been seen.
    pub fn saved_state(&self, now: Timestamp) -> Option<SavedState> {
        if !self.snapshot.has_any(Kind::ClusterVersion) {
            return None;
        }
        let mut memory = self.memory.clone();
        let (episodes, chart) = self.answers(now)?;
        (memory.episodes, memory.journal.chart) = (episodes, chart);
        Some(SavedState::new(self.cluster().id, now, self.thresholds.clone(), memory))
    }

    pub fn thresholds_memo(&self) -> Memo {
        Memo::Thresholds(serde_json::to_string(&self.thresholds).expect("thresholds have string keys only").into())
    }
}
