//! The story of an upgrade: its stalls with their causes, the gaps in sight, and how long each part took.
//!
//! It only remembers what the layers before it said, and outlives the ledger, which a restart empties.

mod account;
mod nodes;
mod spans;
mod story;
mod timeline;
mod unrecorded;
mod waits;

pub use account::{Account, Event, Gap, Outcome, Span, Stall};

use super::facts::{Changed, Facts};
use super::status::Status;
use super::status::phase::Phase;
use super::status::verdict::Verdict;
use crate::snapshot::Snapshot;
use jiff::Timestamp;
use story::Story;

#[derive(Clone, Debug, Default)]
pub struct History {
    current: Option<Story>,
    previous: Option<Story>,
    /// The last moment that was noted.
    noted: Option<(Timestamp, Verdict)>,
    /// How many stories have begun.
    pub chapter: u64,
}

impl History {
    /// Notes the quiet time up to `present`, in which verdicts change by the clock alone.
    pub(super) fn pass_time<'a>(
        &mut self,
        present: &Status,
        snapshot: &Snapshot,
        status_at: impl Fn(Timestamp) -> Status<'a>,
    ) {
        let now = present.situation.now;
        while let Some((since, verdict)) = self.noted.filter(|(_, verdict)| *verdict != present.judgement.verdict) {
            let Some(changed) = first_second(since, now, |time| status_at(time).judgement.verdict != verdict) else {
                break;
            };
            self.note(&status_at(changed), snapshot);
        }
        if let Some(story) = self.open_story() {
            story.waits.count(present);
        }
        self.note(present, snapshot);
    }

    pub(super) fn note(&mut self, status: &Status, snapshot: &Snapshot) {
        self.noted = Some((status.situation.now, status.judgement.verdict));
        if self.current.as_ref().is_some_and(|story| story.is_open() && !story.is_about(status)) {
            self.current.iter_mut().for_each(|story| story.give_way(status));
        }
        let is_upgrading = matches!(status.phase, Some(Phase::Requested | Phase::ControlPlane | Phase::Workers));
        if is_upgrading && !self.current.as_ref().is_some_and(|story| story.goes_on_in(status)) {
            self.previous = self.current.replace(Story::begin(status));
            self.chapter += 1;
        }
        if let Some(story) = self.current.as_mut().filter(|story| story.is_open() || is_upgrading) {
            story.note(status, snapshot);
        }
    }

    pub(super) fn note_nodes(&mut self, facts: &Facts, changed: &Changed, now: Timestamp) {
        if let Some(story) = self.open_story() {
            story.trips.observe(facts, changed, now);
        }
    }

    /// The ledger forgets its times at a restart and at a new upgrade, so they are copied before either.
    pub(super) fn keep_times(&mut self, status: &Status) {
        if let Some(story) = self.open_story() {
            story.keep_times(status);
        }
    }

    fn open_story(&mut self) -> Option<&mut Story> {
        self.current.as_mut().filter(|story| story.is_open())
    }

    pub fn is_open(&self) -> bool {
        self.current.as_ref().is_some_and(Story::is_open)
    }

    pub(super) fn current(&self) -> Option<Account> {
        self.current.as_ref().map(Story::account)
    }

    pub(super) fn previous(&self) -> Option<Account> {
        self.previous.as_ref().map(Story::account)
    }

    /// Of the upgrade that brought a cluster at rest to its release.
    pub(super) fn last_upgrade(&self, status: &Status) -> Option<Account> {
        let mut stories = self.current.iter().chain(&self.previous);
        let told = stories.find(|story| story.has_finished(&status.situation.facts.upgrade));
        told.map(Story::account).or_else(|| unrecorded::account(status))
    }
}

/// The first whole second after `since`, and up to `until`, from which `holds`.
fn first_second(since: Timestamp, until: Timestamp, holds: impl Fn(Timestamp) -> bool) -> Option<Timestamp> {
    let time = |second| Timestamp::from_second(second).unwrap_or(until);
    let (mut before, mut after) = (since.as_second(), until.as_second());
    if before >= after || !holds(time(after)) {
        return None;
    }
    while after - before > 1 {
        let middle = before.midpoint(after);
        if holds(time(middle)) { after = middle } else { before = middle }
    }
    Some(time(after))
}
