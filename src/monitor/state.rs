//! The tracker behind its lock, with the clock and the recording.

use super::archive::RETRY_AFTER;
use super::clock::Clock;
use super::recorder::Recorder;
use crate::model::readiness::Readiness;
use crate::model::report::{Phase, Standing, TimeSource};
use crate::model::{Report, SavedState, Tracker};
use crate::output::metrics::Health;
use crate::output::page::Playback;
use crate::prose::printable;
use crate::resource::Kind;
use crate::snapshot::{Batch, Change, Query};
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

const BOOKMARK_EVERY: SignedDuration = SignedDuration::from_mins(2);

#[derive(Clone)]
pub struct Monitor(Arc<Mutex<State>>);

pub(super) struct State {
    pub tracker: Tracker,
    pub health: Health,
    pub playback: Option<Playback>,
    recorder: Recorder,
    clock: Clock,
    /// Stands in for the clock.
    pinned: Option<(Timestamp, TimeSource)>,
    last_batch: Option<Timestamp>,
    logged: Option<Standing>,
    warned: BTreeSet<String>,
}

impl Monitor {
    pub fn new(tracker: Tracker) -> Self {
        Self(Arc::new(Mutex::new(State {
            tracker,
            health: Health::default(),
            playback: None,
            recorder: Recorder::Off,
            clock: Clock::new(Timestamp::now(), Instant::now()),
            pinned: None,
            last_batch: None,
            logged: None,
            warned: BTreeSet::new(),
        })))
    }

    pub fn record(&self, recorder: Recorder) {
        self.state().recorder = recorder;
    }

    /// With whether an upgrade or a request goes on.
    pub(super) fn saved_state(&self) -> (Option<SavedState>, bool) {
        let state = self.state();
        (state.tracker.saved_state(state.now()), state.tracker.open_upgrade().is_some())
    }

    pub fn report(&self) -> Report {
        self.state().report()
    }

    pub fn detailed_report(&self) -> Report {
        let state = self.state();
        state.tracker.detailed_report(state.now(), state.time_source())
    }

    pub fn readiness(&self) -> Readiness {
        let state = self.state();
        state.tracker.readiness(state.now(), state.time_source())
    }

    pub fn health(&self) -> Health {
        let state = self.state();
        let recording_up = state.health.stores_up.values().copied().chain(state.recorder.is_up()).min();
        Health { recording_up, ..state.health.clone() }
    }

    /// `None` unless a replay is being served.
    pub fn playback(&self) -> Option<Playback> {
        self.state().playback
    }

    /// Returns false unless a replay is being served.
    pub fn steer(&self, change: impl FnOnce(&mut Playback)) -> bool {
        self.state().playback.as_mut().map(change).is_some()
    }

    /// Ready from the first sight of the cluster on: an API outage is exactly when the exporter must be scraped.
    pub fn is_ready(&self) -> bool {
        self.state().tracker.snapshot().has_any(Kind::ClusterVersion)
    }

    pub fn pin_time(&self, time: Timestamp, source: TimeSource) {
        self.state().pinned = Some((time, source));
    }

    pub(super) fn is_pinned(&self) -> bool {
        self.state().pinned.is_some()
    }

    /// Notes that all was quiet until now.
    pub fn bookmark(&self) {
        let mut state = self.state();
        if state.last_batch.is_some() {
            state.commit(Vec::new());
        }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("a panic ends the process, so nobody finds the lock poisoned")
    }
}

impl State {
    fn now(&self) -> Timestamp {
        match self.pinned {
            Some((time, _)) => time,
            None => self.clock.time(Instant::now()).max(self.last_batch.unwrap_or_default()),
        }
    }

    fn time_source(&self) -> TimeSource {
        self.pinned.map_or(TimeSource::Now, |(_, source)| source)
    }

    fn report(&self) -> Report {
        self.tracker.report(self.now(), self.time_source())
    }

    /// Each batch gets a time of its own, so that a replay groups the changes just as they were grouped here.
    pub(super) fn commit(&mut self, changes: Vec<Change>) {
        let now = self.now();
        let at = if self.pinned.is_none() && self.last_batch == Some(now) {
            now + SignedDuration::from_micros(1)
        } else {
            now
        };
        self.apply(Batch { at, changes });
    }

    pub(super) fn apply(&mut self, batch: Batch) {
        self.last_batch = Some(batch.at);
        self.recorder.feed(&mut self.tracker, batch);
    }

    pub(super) fn queries(&self) -> BTreeSet<Query> {
        self.tracker.queries(self.now())
    }

    pub(super) fn tick(&mut self) {
        let at_rest = self.logged.as_ref().is_some_and(|standing| standing.phase == Some(Phase::Idle));
        self.clock.compare(Timestamp::now(), Instant::now(), at_rest, self.last_batch.unwrap_or_default());
        let every = if self.recorder.is_up() == Some(false) { RETRY_AFTER } else { BOOKMARK_EVERY };
        if self.last_batch.is_some_and(|last| self.now().duration_since(last) >= every) {
            self.commit(Vec::new());
        }
        self.log_change();
    }

    pub(super) fn log_change(&mut self) {
        let standing = Some(self.tracker.standing(self.now()));
        if standing == self.logged {
            return;
        }
        self.logged = standing;
        for warning in self.tracker.warnings(self.now()) {
            if self.warned.insert(warning.clone()) {
                tracing::warn!("{}", printable(&warning));
            }
        }
        let report = self.report();
        tracing::info!(
            phase = report.phase.map(Phase::as_str),
            verdict = report.verdict.as_str(),
            release = report.target.as_deref(),
            waiting_on = report.waiting_on.join(","),
            waiting_on_pools = Some(report.waiting_on_pools.join(",")).filter(|pools| !pools.is_empty()),
            simulated = report.simulated.then_some(true),
            "{}",
            printable(&crate::output::summary::how_far(&report)),
        );
    }
}
