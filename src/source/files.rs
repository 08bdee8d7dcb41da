//! What people save and pass around: `oc get` output, must-gathers, Insights archives and pasted tables.
//!
//! The format is told from the content. docs/inputs.md lists the forms and the limits.

mod collection;
mod container;
mod content;
mod document;
mod layout;
mod members;
mod segments;
mod tables;

use crate::snapshot::Batch;
use collection::Collection;
use jiff::Timestamp;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("{file}: {why}")]
pub struct Error {
    file: String,
    why: String,
}

impl Error {
    fn new(file: &str, why: impl ToString) -> Self {
        Self { file: file.to_owned(), why: why.to_string() }
    }
}

/// Where an input's time comes from, from the best evidence to the worst.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dated {
    Given,
    Archive,
    Now,
    Heartbeat,
    NewestTime,
}

pub struct Input {
    pub batch: Batch,
    pub dated: Dated,
    /// What was left out, for the report.
    pub notes: Vec<String>,
}

/// Reads files, folders, archives and `-` as one moment of one cluster. `on_progress` gets bytes read and their total.
pub fn read(
    paths: &[PathBuf],
    at: Option<Timestamp>,
    now: Timestamp,
    on_progress: &dyn Fn(u64, u64),
) -> Result<Input, Error> {
    let mut collection = Collection::default();
    for path in paths {
        container::read(path, &mut collection, on_progress)?;
    }
    let names = crate::prose::names(paths.iter().map(|path| name(path)), 3);
    let is_fresh = paths.iter().any(|path| is_stdin(path));
    collection.finish(at, now, is_fresh).map_err(|why| Error::new(&names, why))
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".into() } else { path.display().to_string() }
}
