//! How a tracker saves its memory, and goes on from what was saved.

use super::progress::memory::Memory;
use super::progress::merging::Kept;
use super::report::LastKnown;
use super::state::SavedState;
use super::{Comparison, Offer, Tracker, Whose, state};
use crate::resource::Kind;
use crate::snapshot::{Loss, Memo};
use jiff::Timestamp;

impl Offer {
    fn of(state: SavedState, whose: Whose, now: Timestamp) -> Self {
        let state = state.no_later_than(now);
        let (cluster_id, carried) = (state.cluster_id.clone(), state.carried.clone());
        Self {
            cluster_id,
            carried,
            saved_at: state.saved_at,
            thresholds: state.thresholds(),
            whose,
            memory: state.into_memory(),
        }
    }

    fn kept(&self) -> Kept<'_> {
        Kept { memory: &self.memory, until: self.saved_at }
    }
}

impl Tracker {
    /// The upgrade that was in flight when the state was saved, for as long as the cluster has not been seen.
    pub(super) fn last_known(&self) -> Option<LastKnown> {
        let Offer { memory, saved_at, .. } = self.offers.iter().max_by_key(|offer| offer.saved_at)?;
        let upgrade =
            memory.accounts(&memory.episodes, *saved_at, *saved_at).next().filter(|_| memory.is_watching())?;
        let was_in_control_plane = memory.journal.upgrade.from.is_some() && memory.journal.upgrade.completed.is_none();
        let at = memory.journal.looks.control_plane.lost_since().map_or(upgrade.until, |lost| lost.min(upgrade.until));
        Some(LastKnown { at, verdict: upgrade.verdict, upgrade, was_in_control_plane })
    }

    /// A state that cannot be decoded is left out. The code that fetched it has already logged why.
    pub(super) fn read_memo(&mut self, memo: &Memo, now: Timestamp) {
        let (json, whose) = match memo {
            Memo::Thresholds(json) => {
                self.thresholds = state::thresholds_from_json(json).unwrap_or_default().with(&self.given);
                return;
            }
            Memo::OwnState(json) => (json, Whose::Own),
            Memo::BorrowedState(json) => (json, Whose::Borrowed),
            Memo::RivalState(json) => (json, Whose::Rival),
        };
        self.offers.extend(SavedState::from_json(json).ok().map(|state| Offer::of(state, whose, now)));
    }

    pub(super) fn consider(&mut self, mut offer: Offer, now: Timestamp) {
        if offer.cluster_id != self.cluster().id {
            return;
        }
        let own = Kept { memory: &self.memory, until: now };
        match offer.whose {
            Whose::Borrowed if offer.kept().is_abandoned(now) => {
                // The exporter that saved this state has stopped, so its clocks and limits are out of date. Only its
                // finished upgrades are used.
                offer.memory.journal.gaps.open(offer.saved_at, Loss::not_running().why, false);
                offer.memory.close_by_history(&self.platform.view.upgrade, now);
                self.memory.learn_earlier(offer.kept(), now);
            }
            Whose::Borrowed => {
                self.thresholds = offer.thresholds.clone().with(&self.given);
                self.has_borrowed_limits = true;
                self.resume(offer, now);
            }
            Whose::Rival if offer.kept().saw_more_of_latest(own, now) => self.resume(offer, now),
            Whose::Rival => self.memory.learn_earlier(offer.kept(), now),
            Whose::Own => {
                // A replay with other limits has found its own stalls in this upgrade, so the saved ones are not used.
                let is_told_otherwise = offer.thresholds != self.thresholds
                    && self.memory.is_watching()
                    && self.memory.watched_since() == offer.memory.watched_since();
                let is_outdated = self.resumed_from.is_some_and(|resumed| offer.saved_at <= resumed && resumed <= now);
                if !is_told_otherwise && !is_outdated {
                    self.resume(offer, now);
                }
            }
        }
    }

    /// The time since the state was saved is an outage like any other, unless its exporter has gone on watching.
    fn resume(&mut self, offer: Offer, now: Timestamp) {
        let has_gap = offer.whose == Whose::Own || offer.kept().is_abandoned(now);
        let Offer { saved_at, thresholds, memory, carried, .. } = offer;
        (self.resumed_from, self.carried) = (Some(saved_at), carried);
        let before = self.memory.take_over(memory, now);
        self.memory.learn_earlier(Kept { memory: &before, until: now }, now);
        self.memory.journal.interrupt(saved_at);
        if has_gap {
            self.memory.journal.gaps.open(saved_at, Loss::not_running().why, false);
        }
        if thresholds != self.thresholds {
            self.memory.episodes.let_go();
        }
    }

    /// How a state that someone else has written stands to this tracker's own.
    pub fn compare(&self, state: SavedState, now: Timestamp) -> Comparison {
        let (own, other) = (Kept { memory: &self.memory, until: now }, Offer::of(state, Whose::Rival, now));
        Comparison {
            knows_more: other.kept().knows_more_than(own, now),
            knows_less: own.knows_more_than(other.kept(), now),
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
