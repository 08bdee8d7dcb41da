//! Saves the tracker's state in a store, and resumes from it. No fault of the store stops the exporter.

use super::state::Monitor;
use crate::model::{SavedState, Unusable};
use crate::prose::printable;
use crate::snapshot::{Change, Memo};
use crate::source::state::{Problem, Store, Stored};
use jiff::Timestamp;
use std::convert::Infallible;
use std::time::Duration;
use tokio::time::{Instant, sleep};

const SAVE_EVERY: Duration = Duration::from_secs(10);
/// It is saved this often even if nothing has changed, which shows that its exporter still runs.
const HEARTBEAT_EVERY: Duration = Duration::from_secs(110);
const HEARTBEAT_AT_REST_EVERY: Duration = Duration::from_secs(590);
/// A store that is lost or emptied must show before it is needed.
const CHECK_EVERY: Duration = Duration::from_secs(25);
const RETRY_FIRST_READ_EVERY: Duration = Duration::from_secs(1);
/// After so long with the cluster in sight, what has been seen since is worth more than a state that turns up.
const RESUMES_WITHIN: Duration = Duration::from_mins(10);

pub struct Keeper {
    store: Store,
    /// Until the store has been read, what it holds may be worth more than the tracker's own memory.
    may_resume: bool,
    cluster_seen_at: Option<Instant>,
    saved: Option<Saved>,
    checked_at: Instant,
    problem: Option<Problem>,
}

/// What this exporter last wrote.
struct Saved {
    fingerprint: u32,
    saved_at: Timestamp,
    when: Instant,
}

/// What `stored` holds, with its text.
pub fn decode(stored: &Stored) -> Result<Option<(SavedState, String)>, Problem> {
    let Some(text) = stored.text()? else { return Ok(None) };
    match SavedState::from_json(&text) {
        Ok(state) => Ok(Some((state, text))),
        Err(Unusable::Damaged) => Err(Problem::Damaged),
        Err(Unusable::Newer { format }) => Err(Problem::Newer(format)),
    }
}

impl Keeper {
    pub fn new(store: Store, monitor: &Monitor) -> Self {
        let health = &mut monitor.state().health;
        health.stores_up.insert(store.to_string(), true);
        health.state_errors = Problem::LABELS.map(|label| (label, 0)).into();
        Self { store, may_resume: true, cluster_seen_at: None, saved: None, checked_at: Instant::now(), problem: None }
    }

    /// Reads what there is to resume from.
    pub(super) async fn recall(&mut self, monitor: &Monitor) -> Option<Memo> {
        let outcome = self.store.read().await.and_then(|stored| {
            self.may_resume = false;
            decode(&stored)
        });
        let (state, text) = outcome.inspect_err(|problem| self.fail(problem, monitor)).ok()??;
        tracing::info!("found the state of {:.0} in {}", state.saved_at, self.store);
        Some(Memo::OwnState(text.into()))
    }

    pub(super) async fn keep(&mut self, monitor: &Monitor) -> Infallible {
        loop {
            if !monitor.is_ready() {
                sleep(RETRY_FIRST_READ_EVERY).await;
                continue;
            }
            self.may_resume &= self.cluster_seen_at.get_or_insert_with(Instant::now).elapsed() < RESUMES_WITHIN;
            if self.may_resume
                && let Some(memo) = self.recall(monitor).await
            {
                monitor.state().commit(vec![Change::Memo(memo)]);
            }
            self.save(monitor, false).await;
            // The API server that has just come back may fail a few more requests.
            let is_urgent = self.may_resume && matches!(self.problem, Some(Problem::Unavailable(_)));
            sleep(if is_urgent { RETRY_FIRST_READ_EVERY } else { SAVE_EVERY }).await;
        }
    }

    /// For the exporter's last moment.
    pub async fn save_now(&mut self, monitor: &Monitor) {
        self.save(monitor, true).await;
    }

    async fn save(&mut self, monitor: &Monitor, is_last: bool) {
        let (state, is_upgrading) = monitor.saved_state();
        let (Some(state), false) = (state, self.may_resume) else { return };
        let heartbeat_every = if is_upgrading { HEARTBEAT_EVERY } else { HEARTBEAT_AT_REST_EVERY };
        let is_saved =
            |saved: &Saved| saved.fingerprint == state.fingerprint() && saved.when.elapsed() < heartbeat_every;
        let has_news =
            self.problem.is_some() || !self.saved.as_ref().is_some_and(is_saved) || (is_last && is_upgrading);
        if !has_news && !is_last && self.checked_at.elapsed() < CHECK_EVERY {
            return;
        }
        self.checked_at = Instant::now();
        let cluster_id = state.cluster_id.clone();
        drop(state);
        match self.write(cluster_id, has_news, monitor).await {
            Err(problem) => self.fail(&problem, monitor),
            Ok(None) => {}
            Ok(saved) => {
                self.saved = saved;
                monitor.state().health.stores_up.insert(self.store.to_string(), true);
                if self.problem.take().is_some() {
                    tracing::info!("saving the state in {} again", self.store);
                }
            }
        }
    }

    /// It looks first, since someone may have put there what must not be overwritten. Returns what it wrote.
    async fn write(
        &mut self,
        cluster_id: Option<String>,
        has_news: bool,
        monitor: &Monitor,
    ) -> Result<Option<Saved>, Problem> {
        let stored = self.store.read().await?;
        let is_due = match decode(&stored) {
            Ok(Some((old, _))) if old.cluster_id != cluster_id => {
                return Err(Problem::Foreign(old.cluster_id.unwrap_or_default()));
            }
            Ok(Some((old, _))) if self.saved.as_ref().is_some_and(|saved| saved.saved_at == old.saved_at) => has_news,
            Ok(Some((rival, text))) => monitor.merge(rival, text) || has_news,
            Ok(None) => true,
            Err(newer @ Problem::Newer(_)) => return Err(newer),
            Err(useless) => {
                self.fail(&useless, monitor);
                true
            }
        };
        let (Some(state), true) = (monitor.saved_state().0, is_due) else { return Ok(None) };
        let (text, saved) = (
            state.to_json(),
            Saved { fingerprint: state.fingerprint(), saved_at: state.saved_at, when: Instant::now() },
        );
        drop(state);
        self.store.write(&text, stored).await.map(|()| Some(saved))
    }

    fn fail(&mut self, problem: &Problem, monitor: &Monitor) {
        let health = &mut monitor.state().health;
        health.stores_up.insert(self.store.to_string(), false);
        *health.state_errors.entry(problem.label()).or_default() += 1;
        if self.problem.replace(problem.clone()).is_none_or(|known| known.label() != problem.label()) {
            let message = format!("cannot keep the state in {}: {problem}", self.store);
            tracing::error!(reason = problem.label(), "{}; the exporter goes on", printable(&message));
        }
    }
}
