//! What people save and pass around: `oc get` output, must-gathers, Insights archives and pastes.
//!
//! The format is told from the content. docs/inputs.md lists the forms and the limits.

mod bounded;
mod collection;
mod container;
mod content;
mod dating;
mod document;
mod drain_log;
mod error;
mod layout;
mod members;
mod omitted;
mod paste;
mod segments;
mod waiting_pods;

pub use collection::Input;
pub use dating::Dated;
pub use error::Error;
#[cfg(test)]
pub use paste::{LOOKS, clues, merge};

use collection::Collection;
use container::{is_stdin, name};
use jiff::Timestamp;
use std::path::PathBuf;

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
