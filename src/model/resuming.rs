//! How a tracker saves its memory, and goes on from what was saved.

use super::progress::memory::Memory;
use super::report::LastKnown;
use super::state::SavedState;
use super::{Offer, Tracker, state};
use crate::resource::Kind;
use crate::snapshot::{Loss, Memo};
use jiff::{SignedDuration, Timestamp};

/// A running exporter saves its state more often than this while anything is upgrading.
const STATE_IS_FRESH_FOR: SignedDuration = SignedDuration::from_mins(5);

impl Offer {
    fn of(state: SavedState, is_borrowed: bool) -> Self {
        let (cluster_id, carried) = (state.cluster_id.clone(), state.carried.clone());
        Self {
            cluster_id,
            carried,
            saved_at: state.saved_at,
            thresholds: state.thresholds(),
            is_borrowed,
            memory: state.into_memory(),
        }
    }
}

impl Tracker {
    /// The upgrade that was in flight when the state was saved, for as long as the cluster has not been seen.
    pub(super) fn last_known(&self) -> Option<LastKnown> {
        let Offer { memory, saved_at, .. } = self.offers.iter().max_by_key(|offer| offer.saved_at)?;
        let upgrade =
            memory.accounts(&memory.episodes, *saved_at, *saved_at).next().filter(|_| memory.is_watching())?;
        Some(LastKnown { at: upgrade.until, verdict: upgrade.verdict, upgrade })
    }

    /// One that cannot be read is left out. Whoever fetched it has said why.
    pub(super) fn read_memo(&mut self, memo: &Memo) {
        match memo {
            Memo::Thresholds(json) => {
                self.thresholds = state::thresholds_from_json(json).unwrap_or_default().with(&self.given);
            }
            Memo::OwnState(json) | Memo::BorrowedState(json) => {
                let is_borrowed = matches!(memo, Memo::BorrowedState(_));
                self.offers.extend(SavedState::from_json(json).ok().map(|state| Offer::of(state, is_borrowed)));
            }
        }
    }

    /// The time since the state was saved is an outage like any other.
    pub(super) fn resume(&mut self, offer: Offer, now: Timestamp) {
        let Offer { cluster_id, saved_at, thresholds, memory, carried, is_borrowed } = offer;
        if cluster_id != self.cluster().id || Some(saved_at) <= self.resumed_from {
            return;
        }
        let is_fresh = now.duration_since(saved_at) < STATE_IS_FRESH_FOR;
        if is_borrowed {
            self.thresholds = thresholds.clone().with(&self.given);
        }
        let has_other_limits = thresholds != self.thresholds;
        // The cluster's own times say more of a running upgrade than an exporter that has died in it.
        let is_abandoned = is_borrowed && !is_fresh && !self.platform.view.upgrade.is_applied();
        // A replay with other limits has made its own story of this upgrade.
        let is_told_otherwise = has_other_limits && self.memory.watched_since() == memory.watched_since();
        if is_abandoned || (is_told_otherwise && self.memory.is_watching()) {
            return;
        }

        let since = saved_at.min(now);
        (self.resumed_from, self.carried) = (Some(saved_at), carried);
        self.memory.take_over(memory, now);
        self.memory.journal.interrupt(since);
        if !(is_borrowed && is_fresh) {
            self.memory.journal.gaps.open(since, Loss::not_running().why, false);
        }
        if has_other_limits {
            self.memory.episodes.let_go();
        }
    }

    /// `None` until the cluster has been seen.
    pub fn saved_state(&self, now: Timestamp) -> Option<SavedState> {
        Some(self.save(&self.memory_at(now)?, now))
    }

    /// The same for a recording, which is of one upgrade.
    pub fn saved_state_of_latest_upgrade(&self, now: Timestamp) -> Option<SavedState> {
        let mut memory = self.memory_at(now)?;
        memory.forget_earlier(now);
        Some(self.save(&memory, now))
    }

    fn memory_at(&self, now: Timestamp) -> Option<Memory> {
        if !self.snapshot.has_any(Kind::ClusterVersion) {
            return None;
        }
        let mut memory = self.memory.clone();
        (memory.episodes, memory.journal.chart) = self.answers(now)?;
        Some(memory)
    }

    fn save(&self, memory: &Memory, now: Timestamp) -> SavedState {
        SavedState::new(self.cluster().id, now, &self.thresholds, memory, self.carried.clone())
    }

    pub fn thresholds_memo(&self) -> Memo {
        Memo::Thresholds(state::thresholds_to_json(&self.thresholds).into())
    }
}
