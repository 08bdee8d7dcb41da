//! From changes to a [`Report`] or a [`Readiness`]. No I/O, and no clock of its own. docs/timekeeping.md has the rules.
//!
//! ```text
//! snapshot ─► platform ─► view ─► progress ─► explain ─► paste ─► report
//! ```
//!
//! `progress` reads nothing but the view, and `state` saves what it remembers.

mod assemble;
pub mod details;
mod explain;
mod past;
mod paste;
mod platform;
mod progress;
pub mod report;
mod resuming;
mod state;
mod view;
mod words;

pub use explain::readiness;
pub use past::History;
pub use progress::history;
pub use progress::thresholds::{GivenThresholds, NamedLimit};
pub use report::Report;
pub use state::{SavedState, Unusable};

use crate::resource::Kind;
use crate::snapshot::{Batch, Change, Query, Snapshot};
use details::Details;
use explain::findings::Finding;
use explain::readiness::{Question, Readiness};
use explain::{causes, diagnosis, timeline};
use jiff::Timestamp;
use platform::Platform;
use progress::episodes::Episodes;
use progress::history::Account;
use progress::journal::chart::Chart;
use progress::memory::Memory;
use progress::status::situation::Situation;
use progress::status::{self, Status};
use progress::thresholds::Thresholds;
use report::{Cluster, Phase, Standing, TimeSource};
use state::Carried;
use std::collections::BTreeSet;

/// A saved state that a tracker may go on from.
#[derive(Clone, Debug)]
struct Offer {
    cluster_id: Option<String>,
    saved_at: Timestamp,
    thresholds: Thresholds,
    memory: Memory,
    carried: Carried,
    whose: Whose,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Whose {
    Own,
    /// A command has read an exporter's state.
    Borrowed,
    /// An exporter has found it in place of its own.
    Rival,
}

/// Of another state, beside a tracker's own. Both may be true, of different upgrades.
pub struct Comparison {
    pub knows_more: bool,
    pub knows_less: bool,
}

/// Folds batches into the layers. Reports change nothing, so a replay gives what the live run gave.
#[derive(Clone, Debug, Default)]
pub struct Tracker {
    snapshot: Snapshot,
    platform: Platform,
    memory: Memory,
    carried: Carried,
    /// The cluster that the memory is of.
    cluster_id: Option<String>,
    /// How many upgrades and requests this process has seen.
    watches: u64,
    last_batch_at: Option<Timestamp>,
    thresholds: Thresholds,
    given: GivenThresholds,
    /// The limits are those of a running exporter.
    has_borrowed_limits: bool,
    question: Question,
    /// They wait until the ClusterVersion shows which cluster this is.
    offers: Vec<Offer>,
    /// When the state that was last taken over had been saved.
    resumed_from: Option<Timestamp>,
}

impl Tracker {
    pub fn new(given: GivenThresholds) -> Self {
        Self { thresholds: Thresholds::default().with(&given), given, ..Self::default() }
    }

    pub fn asking(self, question: Question) -> Self {
        Self { question, ..self }
    }

    pub fn apply(&mut self, batch: Batch) {
        let at = batch.at;
        if self.is_of_another_cluster(&batch) {
            (self.memory, self.carried, self.resumed_from, self.last_batch_at) = Default::default();
        }
        self.cluster_id = batch.cluster_id().map(str::to_owned).or(self.cluster_id.take());
        if let Some((episodes, chart)) = self.answers(at) {
            (self.memory.episodes, self.memory.journal.chart) = (episodes, chart);
        }
        self.last_batch_at = Some(at);
        let watched_before = self.memory.watched_since();

        for change in &batch.changes {
            if let Change::Memo(memo) = change {
                self.read_memo(memo, at);
            }
        }

        let touched = self.snapshot.apply(batch);
        let mut changed = self.platform.update(&self.snapshot, touched);
        if self.snapshot.has_any(Kind::ClusterVersion) {
            for offer in std::mem::take(&mut self.offers) {
                self.consider(offer, at);
                changed.control_plane = true;
            }
        }
        self.memory.observe(&self.platform.view, &changed, &self.thresholds, at);
        if let Some(phase) = status::phase(&self.situation(at, TimeSource::Now), &self.memory.stalls()) {
            self.memory.follow(phase, at);
        }
        self.watches += u64::from(self.memory.watched_since() > watched_before);
    }

    /// Applying such a batch forgets all that is remembered.
    pub fn is_of_another_cluster(&self, batch: &Batch) -> bool {
        self.cluster_id.as_deref().zip(batch.cluster_id()).is_some_and(|(own, other)| own != other)
    }

    pub fn cluster(&self) -> Cluster {
        Cluster::of(&self.snapshot)
    }

    /// What was said in the quiet time up to `now`. It must outlast whatever the next batch changes.
    fn answers(&self, now: Timestamp) -> Option<(Episodes, Chart)> {
        let (since, status) = (self.last_batch_at?, self.status(now, TimeSource::Now));
        let (mut chart, percent) = (self.memory.journal.chart.clone(), status.percent());
        if matches!(status.phase, Some(Phase::Installing | Phase::ControlPlane | Phase::Workers)) {
            chart.highest_overall = percent.overall.unwrap_or(chart.highest_overall);
            chart.highest_control_plane = percent.control_plane.unwrap_or(chart.highest_control_plane);
        }
        status.sample(percent, since).into_iter().for_each(|sample| chart.add(sample));
        Some((self.episodes(&status), chart))
    }

    /// With the quiet time since the last batch.
    fn episodes(&self, status: &Status) -> Episodes {
        self.episodes_with(status, || paste::diagnosis(status, &self.snapshot).findings)
    }

    /// A diagnosis is most of the work of a report, so `findings` is called only if it is needed.
    fn episodes_with(&self, status: &Status, findings: impl FnOnce() -> Vec<Finding>) -> Episodes {
        let mut episodes = self.memory.episodes.clone();
        if let (true, Some(since)) = (self.memory.is_watching(), self.last_batch_at) {
            let since = since.min(status.now);
            episodes.observe(status, since);
            let findings = if causes::may_be_found(status, &self.snapshot) { findings() } else { Vec::new() };
            causes::note(&mut episodes, status, &findings, since);
        }
        episodes
    }

    pub fn report(&self, now: Timestamp, time_source: TimeSource) -> Report {
        let status = self.status(now, time_source);
        let diagnosis = paste::diagnosis(&status, &self.snapshot);
        let episodes = self.episodes_with(&status, || diagnosis.findings.clone());
        let watched: Vec<_> = self.memory.accounts(&episodes, status.situation.now, now).map(timeline::told).collect();
        let last_upgrade = history::last_upgrade(&status, &watched).map(timeline::told);
        let accounts = assemble::Accounts {
            this_upgrade: if self.memory.is_watching() { watched.first().cloned() } else { None },
            history: History::of(self.cluster(), watched.clone(), Some((&status, last_upgrade.as_ref()))),
            attempts: history::attempts(&watched, last_upgrade.as_ref()),
            last_upgrade,
        };
        let report = assemble::report(
            &status,
            &self.snapshot,
            diagnosis,
            &episodes,
            accounts,
            self.last_batch_at,
            &self.question,
        );
        let last_known = self.last_known();
        let lost_before_start = last_known.as_ref().filter(|known| known.was_in_control_plane).map(|known| known.at);
        Report {
            lost_in_control_plane_at: report.lost_in_control_plane_at.or(lost_before_start),
            last_known,
            limits_from_exporter: self.has_borrowed_limits,
            ..report
        }
    }

    /// The last ten upgrades that a saved state knows of, with no cluster to ask.
    pub fn history_in(state: SavedState) -> History {
        let (cluster, saved_at) = (Cluster { id: state.cluster_id.clone(), name: None }, state.saved_at);
        let memory = state.into_memory();
        History::of(cluster, memory.accounts(&memory.episodes, saved_at, saved_at).map(timeline::told).collect(), None)
    }

    /// Counts the upgrades and requests that have been seen.
    pub fn upgrades_seen(&self) -> u64 {
        self.watches
    }

    /// The same, while the last of them goes on.
    pub fn open_upgrade(&self) -> Option<u64> {
        self.memory.is_watching().then_some(self.watches)
    }

    /// Of the last upgrade or request that was seen, up to the last batch.
    pub fn latest_account(&self) -> Option<Account> {
        let now = self.memory.watched_since().and(self.last_batch_at)?;
        self.memory.accounts(&self.episodes(&self.status(now, TimeSource::Now)), now, now).next().map(timeline::told)
    }

    /// Of the one before it, unless that is a hop of the same change.
    pub fn previous_account(&self) -> Option<Account> {
        let mut accounts = self.memory.accounts(&self.memory.episodes, self.last_batch_at?, self.last_batch_at?);
        if self.memory.watched_since().is_some() && !accounts.next()?.hops.is_empty() {
            return None;
        }
        accounts.next().map(timeline::told)
    }

    pub fn readiness(&self, now: Timestamp, time_source: TimeSource) -> Readiness {
        Readiness::of(&self.status(now, time_source), &self.snapshot, &self.question)
    }

    pub fn detailed_report(&self, now: Timestamp, time_source: TimeSource) -> Report {
        Report {
            details: Some(Details::of(&self.status(now, time_source), &self.snapshot)),
            ..self.report(now, time_source)
        }
    }

    pub fn standing(&self, now: Timestamp) -> Standing {
        assemble::standing(&self.status(now, TimeSource::Now))
    }

    /// Everything that a live source should be running now.
    pub fn queries(&self, now: Timestamp) -> BTreeSet<Query> {
        let status = self.status(now, TimeSource::Now);
        let mut queries = diagnosis::queries(&status, &self.snapshot, readiness::scopes(&status, &self.snapshot));
        queries.extend(Query::permanent());
        queries
    }

    /// Mistakes in the set-up that show only once the cluster has been seen. Reports have them among their notes.
    pub fn warnings(&self, now: Timestamp) -> Vec<String> {
        diagnosis::unused_thresholds(&self.status(now, TimeSource::Now))
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Whether the view that was updated piece by piece is that of the whole snapshot read afresh.
    #[cfg(test)]
    pub fn view_is_whole(&self) -> bool {
        let mut afresh = Platform::default();
        afresh.update(&self.snapshot, [crate::snapshot::Touched::Everything].into());
        afresh.view == self.platform.view
    }

    fn situation(&self, now: Timestamp, time_source: TimeSource) -> Situation<'_> {
        let (view, journal, thresholds) = (&self.platform.view, &self.memory.journal, &self.thresholds);
        Situation { view, journal, thresholds, now, time_source, is_as_last_seen: false }
    }

    fn status(&self, now: Timestamp, time_source: TimeSource) -> Status<'_> {
        let mut status = Status::of(self.situation(now, time_source), self.memory.stalls());
        paste::judge(&mut status);
        status
    }
}
