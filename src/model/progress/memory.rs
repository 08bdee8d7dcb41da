//! All that is remembered: the journal and the episodes of the present upgrade, and those of the last few.

use super::episodes::Episodes;
use super::history;
use super::history::{Account, Outcome, Part, Watch};
use super::journal::Journal;
use super::journal::gaps::KINDS_RETURN_WITHIN;
use super::journal::times::Times;
use super::status::clock::Stalls;
use super::status::phase::Phase;
use super::thresholds::Thresholds;
use crate::model::view::upgrade::Upgrade;
use crate::model::view::{Changed, ClusterView};
use jiff::Timestamp;

const MOST_EARLIER_UPGRADES: usize = 10;
const MOST_EARLIER_REQUESTS: usize = 30;
const MOST_REQUESTS: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Memory {
    pub journal: Journal,
    pub episodes: Episodes,
    /// `None` until an upgrade or a request has been seen.
    pub watch: Option<Watch>,
    /// Oldest first.
    pub earlier: Vec<Earlier>,
}

#[derive(Clone, Debug)]
pub struct Earlier {
    pub watch: Watch,
    pub journal: Journal,
    pub episodes: Episodes,
}

impl Earlier {
    /// Only what a post-mortem needs. `end` is for a watch that has none.
    pub(super) fn of((watch, journal, episodes): Part, end: (Outcome, Timestamp)) -> Self {
        let (mut watch, mut episodes) = (watch.clone(), episodes.clone());
        episodes.close(watch.end.get_or_insert(end).1, None);
        episodes.trim();
        Self { journal: journal.closed(watch.is_applied), watch, episodes }
    }

    pub(super) fn part(&self) -> Part<'_> {
        (&self.watch, &self.journal, &self.episodes)
    }
}

impl Memory {
    pub fn stalls(&self) -> Stalls {
        let mut stalls = Stalls::default();
        self.earlier.iter().for_each(|earlier| earlier.episodes.add_stalls_to(&mut stalls));
        self.episodes.add_stalls_to(&mut stalls);
        stalls
    }

    pub fn observe(&mut self, view: &ClusterView, changed: &Changed, thresholds: &Thresholds, now: Timestamp) {
        if changed.control_plane && self.journal.is_outdated(view) {
            match self.watch.as_mut().filter(|watch| !watch.is_applied && watch.end.is_none()) {
                Some(request) => request.is_applied = true,
                None => {
                    self.close_by_history(&view.upgrade, now);
                    self.put_away(now);
                }
            }
            self.journal = self.journal.of_next_upgrade();
        }
        self.journal.observe(view, changed, thresholds, now);
    }

    /// The cluster has gone on from the journal's upgrade, or finished it, and its history says how that one ended.
    pub fn close_by_history(&mut self, present: &Upgrade, now: Timestamp) {
        let started = self.journal.upgrade.started;
        let Some(entry) = present.history.iter().find(|entry| entry.started == started && started.is_some()) else {
            return;
        };
        let Some(watch) = self.watch.as_mut().filter(|watch| watch.is_applied && watch.end.is_none()) else { return };
        let was_out_of_sight =
            self.journal.gaps.open_since().is_some_and(|since| now.duration_since(since) > KINDS_RETURN_WITHIN);

        // Paused pools stay on their release through the next upgrade, which is then a second hop of the same change.
        let has_paused_pools = self.journal.pools.iter().any(|(_, pool)| pool.is_pending() && pool.is_paused());
        let goes_on = entry.ended.is_none() || (has_paused_pools && present.started == started);
        if !was_out_of_sight || goes_on {
            return;
        }
        self.journal.upgrade.completed = entry.ended.filter(|_| entry.is_completed);
        let end = match entry.ended {
            _ if entry.is_completed && !has_paused_pools => (Outcome::Finished, now),
            Some(abandoned) if !entry.is_completed => (Outcome::Replaced, abandoned.min(now)),
            _ => (Outcome::Replaced, present.started.map_or(now, |next| next.clamp(watch.since.min(now), now))),
        };
        watch.end = Some(end);
        self.episodes.close(end.1, self.journal.upgrade.completed);
    }

    /// Begins and ends watches as the phase moves.
    pub fn follow(&mut self, phase: Phase, now: Timestamp) {
        match phase {
            Phase::Idle | Phase::Installing => self.end(now),
            Phase::Requested => {
                // Paused pools may keep the upgrade before it open.
                if self
                    .watch
                    .as_ref()
                    .is_some_and(|watch| watch.end.is_some() || (watch.is_applied && self.has_finished()))
                {
                    self.put_away(now);
                }
                self.begin(now);
                self.note_request();
            }
            Phase::ControlPlane | Phase::Workers => {
                if self.watch.as_ref().is_some_and(|watch| !watch.is_applied) {
                    self.put_away(now);
                }
                // A node that still owes the release can turn up after the end.
                let watch = self.begin(now);
                (watch.is_applied, watch.end) = (true, None);
            }
        }
    }

    fn begin(&mut self, now: Timestamp) -> &mut Watch {
        if self.watch.is_none() {
            self.journal.gaps.forget_before(now);
        }
        self.watch.get_or_insert(Watch { since: now, requests: Vec::new(), is_applied: false, end: None })
    }

    fn note_request(&mut self) {
        let (Some(watch), Some(request)) = (&mut self.watch, &self.journal.request) else { return };
        if watch.requests.last().is_none_or(|(release, _)| *release != request.release) {
            if watch.requests.len() == MOST_REQUESTS {
                watch.requests.remove(1);
            }
            watch.requests.push((request.release.clone(), request.made.latest));
        }
    }

    fn has_finished(&self) -> bool {
        self.journal.upgrade.completed.is_some() && self.journal.pools.iter().all(|(_, pool)| !pool.is_pending())
    }

    /// Ends the watch as the cluster has come to rest.
    fn end(&mut self, now: Timestamp) {
        let Some(watch) = self.watch.as_ref().filter(|watch| watch.end.is_none()) else { return };
        let end = if !watch.is_applied {
            (Outcome::Withdrawn, now)
        } else if self.has_finished() {
            let times = Times::of(&self.journal);
            let of_pools = self.journal.pools.iter().filter(|(_, pool)| pool.has_part());
            let ends: Option<Vec<_>> = of_pools.map(|(name, _)| times.pool_finished(name)).collect();
            let last = ends.and_then(|ends| ends.into_iter().chain(self.journal.upgrade.completed).max());
            (Outcome::Finished, last.map_or(now, |last| last.min(now)))
        } else {
            (Outcome::Finished, now)
        };
        self.episodes.close(end.1, self.journal.upgrade.completed);
        self.watch.iter_mut().for_each(|watch| watch.end = Some(end));
    }

    /// Ends the watch as the cluster has turned to something else, and keeps it among the earlier ones.
    fn put_away(&mut self, now: Timestamp) {
        if self.watch.as_ref().is_some_and(|watch| !watch.is_applied) || self.has_finished() {
            self.end(now);
        }
        let closed = self.latest_part().map(|part| Earlier::of(part, (Outcome::Replaced, now)));
        self.earlier.extend(closed);
        (self.watch, self.episodes) = Default::default();
        self.make_room();
    }

    /// Requests are counted apart, so that many refusals cannot push a real upgrade out.
    pub(super) fn make_room(&mut self) {
        for (is_applied, most) in [(true, MOST_EARLIER_UPGRADES), (false, MOST_EARLIER_REQUESTS)] {
            let of_kind = |earlier: &Earlier| earlier.watch.is_applied == is_applied;
            let too_many = self.earlier.iter().filter(|earlier| of_kind(earlier)).count().saturating_sub(most);
            self.earlier.extract_if(.., |earlier| of_kind(earlier)).take(too_many).for_each(drop);
        }
    }

    /// Goes on from `saved`, and returns what was remembered until now.
    pub fn take_over(&mut self, saved: Self, now: Timestamp) -> Self {
        if self.watched_since() < saved.watched_since() && self.journal.upgrade.started != saved.journal.upgrade.started
        {
            self.put_away(now);
        }
        std::mem::replace(self, saved)
    }

    pub(super) fn latest_part(&self) -> Option<Part<'_>> {
        Some((self.watch.as_ref()?, &self.journal, &self.episodes))
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        self.latest_part().into_iter().chain(self.earlier.iter().map(Earlier::part))
    }

    /// All but the earlier hops of the present change.
    pub fn forget_earlier(&mut self, now: Timestamp) {
        let hops = self.accounts(&self.episodes, now, now).next().map_or(0, |account| account.hops.len());
        self.earlier.drain(..self.earlier.len().saturating_sub(hops.saturating_sub(1)));
    }

    /// It tells one watch from another.
    pub fn watched_since(&self) -> Option<Timestamp> {
        self.watch.as_ref().map(|watch| watch.since)
    }

    /// Whether an upgrade or a request goes on.
    pub fn is_watching(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| watch.end.is_none())
    }

    /// Newest first. The latest watch has `episodes`, and is told up to `as_of`.
    pub fn accounts<'a>(
        &'a self,
        episodes: &'a Episodes,
        as_of: Timestamp,
        now: Timestamp,
    ) -> impl Iterator<Item = Account> + 'a {
        let latest = self.watch.iter().map(move |watch| (watch, &self.journal, episodes));
        let earlier = self.earlier.iter().rev().map(Earlier::part);
        history::accounts(latest.chain(earlier), as_of, now)
    }
}
