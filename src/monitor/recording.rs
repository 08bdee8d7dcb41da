//! Runs a recorder on a thread of its own, so that a pipe which nobody reads or a volume that hangs blocks nothing else.
//!
//! The thread feeds a tracker of its own, because a recorder needs one to tell where each upgrade begins and ends.

use super::archive::opening_changes;
use super::recorder::Recorder;
use crate::model::Tracker;
use crate::snapshot::Batch;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};
use tokio::sync::oneshot;
use tokio::time::timeout;

/// Bounds the memory that a recorder which hangs can take.
const MOST_WAITING_BATCHES: usize = 4096;
const HANGS_AFTER: Duration = Duration::from_secs(5);

pub struct Recording {
    batches: mpsc::SyncSender<Batch>,
    progress: Arc<Mutex<Progress>>,
    /// Some batch found no room, so the recording has to start again from a full listing.
    has_gap: bool,
    ended: oneshot::Receiver<()>,
}

struct Progress {
    is_up: bool,
    busy_since: Option<Instant>,
}

fn lock(progress: &Mutex<Progress>) -> MutexGuard<'_, Progress> {
    progress.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Recording {
    /// Fails if `open` does so promptly. If it hangs, the exporter goes on without waiting.
    pub async fn start(
        mut tracker: Tracker,
        open: impl FnOnce() -> Result<Recorder, String> + Send + 'static,
    ) -> Result<Self, String> {
        let (batches, waiting) = mpsc::sync_channel(MOST_WAITING_BATCHES);
        let ((on_open, opened), (on_end, ended)) = (oneshot::channel(), oneshot::channel());
        let progress = Arc::new(Mutex::new(Progress { is_up: false, busy_since: None }));
        let shared = Arc::clone(&progress);
        std::thread::spawn(move || {
            let _dropped_at_the_end: oneshot::Sender<()> = on_end;
            let mut recorder = match open() {
                Ok(recorder) => recorder,
                Err(error) => {
                    if let Err(unheard) = on_open.send(error) {
                        tracing::error!("{unheard}");
                    }
                    return;
                }
            };
            lock(&shared).is_up = recorder.is_up();
            drop(on_open);
            for batch in waiting {
                lock(&shared).busy_since = Some(Instant::now());
                recorder.feed(&mut tracker, batch);
                *lock(&shared) = Progress { is_up: recorder.is_up(), busy_since: None };
            }
        });
        match timeout(HANGS_AFTER, opened).await {
            Ok(Ok(error)) => Err(error),
            _ => Ok(Self { batches, progress, has_gap: false, ended }),
        }
    }

    /// `tracker` has just applied `batch`.
    pub(super) fn add(&mut self, mut batch: Batch, tracker: &Tracker) {
        if self.has_gap {
            if !self.is_writing() {
                return;
            }
            batch.changes = opening_changes(tracker, batch.at);
        }
        let had_gap = self.has_gap;
        self.has_gap = self.batches.try_send(batch).is_err();
        if self.has_gap && !had_gap {
            tracing::error!(
                "the recording is not being written, and will have a gap; check its volume, or whatever reads it"
            );
        }
    }

    fn is_writing(&self) -> bool {
        lock(&self.progress).busy_since.is_none_or(|since| since.elapsed() < HANGS_AFTER)
    }

    pub(super) fn is_up(&self) -> bool {
        !self.has_gap && self.is_writing() && lock(&self.progress).is_up
    }

    /// Returns once all that is waiting has been written, which may be never.
    pub(super) async fn finish(self) {
        drop(self.batches);
        let _ = self.ended.await;
    }
}
