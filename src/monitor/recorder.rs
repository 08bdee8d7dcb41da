//! Writes what a tracker is fed to a file or a folder. No fault of the volume stops the exporter.

use super::archive::{Archive, opening_lines};
use crate::model::Tracker;
use crate::snapshot::Batch;
use crate::source::recording::{self, Writer};

pub enum Recorder {
    /// `None` once a write has failed.
    Stream(Option<Writer>),
    Archive(Box<Archive>),
}

impl Recorder {
    pub(super) fn feed(&mut self, tracker: &mut Tracker, batch: Batch) {
        match self {
            Self::Stream(None) => tracker.apply(batch),
            Self::Archive(archive) => archive.feed(tracker, batch),
            Self::Stream(Some(writer)) => {
                let (at, lines) = (batch.at, recording::lines(&batch, tracker.snapshot()));
                tracker.apply(batch);
                let outcome = if writer.is_displaced() {
                    writer.reopen().and_then(|()| writer.write(&opening_lines(tracker, at)))
                } else {
                    writer.write(&lines)
                };
                if let Err(error) = outcome {
                    tracing::error!(
                        "the recording has stopped: {error}; the exporter goes on, so free some space and restart it \
                         to record again"
                    );
                    *self = Self::Stream(None);
                }
            }
        }
    }

    pub(super) fn is_up(&self) -> bool {
        match self {
            Self::Stream(writer) => writer.is_some(),
            Self::Archive(archive) => archive.is_up(),
        }
    }
}
