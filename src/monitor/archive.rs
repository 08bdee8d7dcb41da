//! Keeps a recording of each upgrade in a folder.
//!
//! Nothing is written at rest, so that months of it cannot push the last upgrade out.

use crate::model::Tracker;
use crate::snapshot::{Batch, Change, Memo, Snapshot};
use crate::source::recording::{self, Folder, Writer};
use jiff::{SignedDuration, Timestamp};
use std::io;
use std::path::{Path, PathBuf};

pub(super) const RETRY_AFTER: SignedDuration = SignedDuration::from_secs(20);

pub struct Archive {
    path: PathBuf,
    limit: u64,
    /// `None` while it cannot be opened.
    folder: Option<Folder>,
    /// The file that has every batch so far.
    file: Option<OpenFile>,
    failed_at: Option<Timestamp>,
}

struct OpenFile {
    path: PathBuf,
    writer: Writer,
    upgrade: u64,
    /// Its size at which the next file begins.
    full_at: u64,
    /// What may be written before the folder is measured again.
    room: u64,
}

impl Archive {
    /// Fails only if another exporter has the folder.
    pub fn open(path: &Path, limit: u64) -> io::Result<Self> {
        let mut archive = Self { path: path.to_owned(), limit, folder: None, file: None, failed_at: None };
        match Folder::open(path, limit) {
            Ok(folder) => archive.folder = Some(folder),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Err(error),
            Err(error) => archive.fail(&error, Timestamp::now()),
        }
        Ok(archive)
    }

    pub fn is_up(&self) -> bool {
        self.failed_at.is_none()
    }

    pub(super) fn feed(&mut self, tracker: &mut Tracker, batch: Batch) {
        let at = batch.at;
        self.file.take_if(|file| file.writer.is_displaced());
        let lines = self.file.as_ref().map(|_| recording::lines(&batch, tracker.snapshot()));
        tracker.apply(batch);
        if self.failed_at.is_some_and(|failed| at.duration_since(failed) < RETRY_AFTER) {
            return;
        }
        match self.record(tracker, lines.unwrap_or_default(), at) {
            Err(error) => self.fail(&error, at),
            Ok(()) if self.failed_at.take().is_some() => tracing::info!("recording again"),
            Ok(()) => {}
        }
    }

    fn record(&mut self, tracker: &Tracker, lines: Vec<u8>, at: Timestamp) -> io::Result<()> {
        let folder = match self.folder.take() {
            Some(folder) => self.folder.insert(folder),
            None => self.folder.insert(Folder::open(&self.path, self.limit)?),
        };
        if let Some(mut file) = self.file.take() {
            let is_its_own = file.upgrade == tracker.upgrades_seen();
            let bookmark = || recording::lines(&Batch { at, changes: Vec::new() }, tracker.snapshot());
            file.write(folder, &if is_its_own { lines } else { bookmark() })?;
            if is_its_own && tracker.open_upgrade().is_some() && file.writer.size() < file.full_at {
                self.file = Some(file);
                return Ok(());
            }
        }
        if tracker.open_upgrade().is_none() {
            return Ok(());
        }

        let listing = opening_lines(tracker, at);
        let room = folder.make_room(listing.len() as u64, None)?;
        let (path, mut writer) = folder.begin_file(at, tracker.standing(at).target.as_deref())?;
        writer.write(&listing).inspect_err(|_| drop(std::fs::remove_file(&path)))?;
        let full_at = folder.largest_file().max(2 * writer.size());
        self.file = tracker.open_upgrade().map(|upgrade| OpenFile { path, writer, upgrade, full_at, room });
        Ok(())
    }

    fn fail(&mut self, error: &io::Error, at: Timestamp) {
        // The folder itself may be gone.
        if error.kind() == io::ErrorKind::NotFound {
            self.folder = None;
        }
        if self.failed_at.replace(at).is_none() {
            tracing::error!(
                "cannot record to {}: {error}; the exporter goes on and keeps trying, so check the volume's space and \
                 permissions",
                self.path.display()
            );
        }
    }
}

pub(super) fn opening_lines(tracker: &Tracker, at: Timestamp) -> Vec<u8> {
    recording::lines(&Batch { at, changes: opening_changes(tracker, at) }, &Snapshot::default())
}

/// The start of a file that needs no other: a full listing, and all that is remembered of the upgrade so far.
pub(super) fn opening_changes(tracker: &Tracker, at: Timestamp) -> Vec<Change> {
    let state = tracker.saved_state_of_latest_upgrade(at).map(|state| Memo::OwnState(state.to_json().into()));
    let mut changes = tracker.snapshot().as_changes();
    changes.splice(1..1, [tracker.thresholds_memo()].into_iter().chain(state).map(Change::Memo));
    changes
}

impl OpenFile {
    fn write(&mut self, folder: &Folder, lines: &[u8]) -> io::Result<()> {
        let bytes = lines.len() as u64;
        self.room = match self.room.checked_sub(bytes) {
            Some(room) => room,
            None => folder.make_room(bytes, Some(&self.path))?,
        };
        self.writer.write(lines)
    }
}
