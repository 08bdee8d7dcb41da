//! Keeps a recording of each upgrade in a folder, and picks the newest up after a restart.
//!
//! Nothing is written at rest, so that months of it cannot push the last upgrade out.

use crate::model::Tracker;
use crate::resource::Kind;
use crate::snapshot::{Batch, Change, Snapshot};
use crate::source::recording::{self, Folder, Input, Writer};
use jiff::{SignedDuration, Timestamp};
use std::io;
use std::path::{Path, PathBuf};

pub(super) const RETRY_AFTER: SignedDuration = SignedDuration::from_secs(20);
/// The last writer may have been on a node whose clock is ahead.
const CLOCKS_DIFFER_BY: SignedDuration = SignedDuration::from_mins(5);

pub struct Archive {
    path: PathBuf,
    limit: u64,
    /// `None` while it cannot be opened.
    folder: Option<Folder>,
    /// The file that has every batch so far.
    file: Option<OpenFile>,
    failed_at: Option<Timestamp>,
    /// A folder with no whole recording gets one listing even at rest, which shows that the volume works.
    needs_listing: bool,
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
        let mut archive =
            Self { path: path.to_owned(), limit, folder: None, file: None, failed_at: None, needs_listing: true };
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

    /// Feeds `tracker` the newest recording. Returns the time at which that ends.
    pub(super) fn resume(&mut self, tracker: &mut Tracker) -> Option<Timestamp> {
        let folder = self.folder.as_ref()?;
        let path = folder.newest().ok()??;
        let (mut last, horizon) = (None, Timestamp::now() + CLOCKS_DIFFER_BY);
        let mut read = || -> Result<(), Box<dyn std::error::Error>> {
            for batch in Input::File(path.clone()).batches()? {
                let batch = batch?;
                if batch.at > horizon {
                    return Err(format!("{} runs into the future; check the clock", path.display()).into());
                }
                last = Some(batch.at);
                tracker.apply(batch);
            }
            Ok(())
        };
        let is_whole =
            read().inspect_err(|error| tracing::error!("{error}; going on from there, in a new file")).is_ok();
        self.needs_listing = !is_whole || last.is_none();
        if !self.needs_listing && tracker.open_upgrade().is_some() {
            let (upgrade, full_at) = (tracker.upgrades_seen(), folder.largest_file());
            let writer = Writer::resume(&path).inspect_err(|error| tracing::error!("{}: {error}", path.display()));
            self.file = writer.ok().map(|writer| OpenFile { path: path.clone(), writer, upgrade, full_at, room: 0 });
        }
        last.inspect(
            |last| tracing::info!(file = %path.display(), "resumed from the recording, which ends at {last:.0}"),
        )
    }

    pub(super) fn feed(&mut self, tracker: &mut Tracker, batch: Batch) {
        let at = batch.at;
        // The tracker forgets at a start, so its file would be of two clusters.
        if batch.changes.iter().any(|change| matches!(change, Change::Start(_))) {
            self.file = None;
        }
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
        let has_cluster = tracker.snapshot().has_any(Kind::ClusterVersion);
        if tracker.open_upgrade().is_none() && !((self.needs_listing || self.failed_at.is_some()) && has_cluster) {
            return Ok(());
        }

        let listing = recording::lines(&Batch { at, changes: tracker.snapshot().as_changes() }, &Snapshot::default());
        let room = folder.make_room(listing.len() as u64, None)?;
        let (path, mut writer) = folder.begin_file(at, tracker.standing(at).target.as_deref())?;
        // An empty file would be taken for the newest recording.
        writer.write(&listing).inspect_err(|_| drop(std::fs::remove_file(&path)))?;
        self.needs_listing = false;
        let full_at = folder.largest_file().max(2 * writer.size());
        self.file = tracker.open_upgrade().map(|upgrade| OpenFile { path, writer, upgrade, full_at, room });
        Ok(())
    }

    fn fail(&mut self, error: &io::Error, at: Timestamp) {
        if self.failed_at.replace(at).is_none() {
            tracing::error!(
                "cannot record to {}: {error}; the exporter goes on and keeps trying, so check the volume's space and \
                 permissions",
                self.path.display()
            );
        }
    }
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
