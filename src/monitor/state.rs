//! The tracker behind its lock, with the clock and the recording.

use super::archive::RETRY_AFTER;
use super::recording::Recording;
use crate::model::readiness::Readiness;
use crate::model::report::{Phase, Standing, TimeSource};
use crate::model::{Comparison, Report, SavedState, Tracker};
use crate::output::metrics::Health;
use crate::output::page::Playback;
use crate::prose::printable;
use crate::resource::Kind;
use crate::snapshot::{Batch, Change, Loss, Memo, Query};
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

/// Smaller differences come from reading the two clocks at different moments.
const SMALLEST_STEP: SignedDuration = SignedDuration::from_secs(5);
const BOOKMARK_EVERY: SignedDuration = SignedDuration::from_mins(2);

#[derive(Clone)]
pub struct Monitor(Arc<Mutex<State>>);

pub(super) struct State {
    pub tracker: Tracker,
    pub health: Health,
    pub playback: Option<Playback>,
    recording: Option<Recording>,
    /// The system clock as it last read, with the steady one beside it. They part when the system clock steps.
    last_reading: (Timestamp, Instant),
    /// Stands in for the system clock.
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
            recording: None,
            last_reading: (Timestamp::now(), Instant::now()),
            pinned: None,
            last_batch: None,
            logged: None,
            warned: BTreeSet::new(),
        })))
    }

    pub fn record(&self, recording: Recording) {
        self.state().recording = Some(recording);
    }

    /// Returns once the recording is whole.
    pub async fn finish_recording(&self) {
        let recording = self.state().recording.take();
        if let Some(recording) = recording {
            recording.finish().await;
        }
    }

    /// With whether an upgrade or a request goes on.
    pub(super) fn saved_state(&self) -> (Option<SavedState>, bool) {
        let state = self.state();
        (state.tracker.saved_state(state.now()), state.tracker.open_upgrade().is_some())
    }

    /// Takes what `stored` knows better, and returns whether it should be replaced.
    pub(super) fn merge(&self, stored: SavedState, text: String) -> bool {
        let mut state = self.state();
        let Comparison { knows_more, knows_less } = state.tracker.compare(stored, state.now());
        if knows_more {
            state.commit(vec![Change::Memo(Memo::RivalState(text.into()))]);
        }
        knows_more || knows_less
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
        let recording_up =
            state.health.stores_up.values().copied().chain(state.recording.as_ref().map(Recording::is_up)).min();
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
        let mut state = self.0.lock().expect("a panic ends the process, so nobody finds the lock poisoned");
        state.follow_clock();
        state
    }
}

impl State {
    fn now(&self) -> Timestamp {
        match self.pinned {
            Some((time, _)) => time,
            None => whole_microseconds(self.last_reading.0).max(self.last_batch.unwrap_or_default()),
        }
    }

    /// After a step of the system clock the tracker starts again from its own state, as it would after a restart. So a step
    /// forward is a gap in sight, and after a step back no stored time lies in the future.
    fn follow_clock(&mut self) {
        let (now, instant) = (Timestamp::now(), Instant::now());
        let (then, instant_then) = std::mem::replace(&mut self.last_reading, (now, instant));
        let expected = then + instant.duration_since(instant_then);
        let step = now.duration_since(expected);
        let (Some(last_batch), true) = (self.last_batch, self.pinned.is_none() && step.abs() >= SMALLEST_STEP) else {
            return;
        };
        tracing::warn!("the system clock has stepped by {step:#}");

        let (before, mut changes) =
            (whole_microseconds(expected).max(last_batch), self.tracker.snapshot().as_changes());
        self.apply(Batch::blind(before, Loss { forbidden: false, why: "the system clock stepped".into() }));
        let state = self.tracker.saved_state(before).map(|state| state.after_step(step.max(SignedDuration::ZERO)));
        changes.extend(state.map(|state| Change::Memo(Memo::OwnState(state.to_json().into()))));
        self.apply(Batch { at: whole_microseconds(now), changes });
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
        let Some(recording) = &mut self.recording else { return self.tracker.apply(batch) };
        self.tracker.apply(batch.clone());
        recording.add(batch, &self.tracker);
    }

    pub(super) fn queries(&self) -> BTreeSet<Query> {
        self.tracker.queries(self.now())
    }

    pub(super) fn tick(&mut self) {
        let every = if self.recording.as_ref().is_some_and(|recording| !recording.is_up()) {
            RETRY_AFTER
        } else {
            BOOKMARK_EVERY
        };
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

/// As recordings keep it.
fn whole_microseconds(time: Timestamp) -> Timestamp {
    Timestamp::from_microsecond(time.as_microsecond()).unwrap_or(time)
}
