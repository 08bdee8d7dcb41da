//! A folder of recordings: one writer, a file for each upgrade, and a limit on their size together.

use super::writer::{Writer, lock};
use jiff::Timestamp;
use jiff::civil::DateTime;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

const PREFIX: &str = "upgrade-";
const SUFFIX: &str = ".jsonl";
const TIME: &str = "%Y%m%dT%H%M%S%.6fZ";

pub struct Folder {
    path: PathBuf,
    limit: u64,
    /// Held until the process ends.
    _lock: File,
}

/// The recordings in `folder`, oldest first, compressed ones included.
pub fn recordings(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| name(path).contains(SUFFIX) && !name(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn is_plain(release: &str) -> bool {
    release.len() < 64 && release.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'))
}

impl Folder {
    pub fn open(path: &Path, limit: u64) -> io::Result<Self> {
        fs::create_dir_all(path)?;
        let file = File::options().create(true).append(true).open(path.join(".lock"))?;
        lock(&file)?;
        Ok(Self { path: path.to_owned(), limit, _lock: file })
    }

    /// Oldest first. Whatever else is in the folder is neither counted nor deleted.
    fn own_files(&self) -> io::Result<Vec<PathBuf>> {
        let mut paths = recordings(&self.path)?;
        paths.retain(|path| {
            let stem = name(path).strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix(SUFFIX));
            let parts = stem.and_then(|stem| stem.split_once('-'));
            parts.is_some_and(|(time, release)| DateTime::strptime(TIME, time).is_ok() && is_plain(release))
        });
        Ok(paths)
    }

    /// The name sorts by time.
    pub fn begin_file(&self, at: Timestamp, release: Option<&str>) -> io::Result<(PathBuf, Writer)> {
        let release = release.filter(|release| is_plain(release)).unwrap_or("unknown");
        let path = self.path.join(format!("{PREFIX}{}-{release}{SUFFIX}", at.strftime(TIME)));
        Ok((path.clone(), Writer::append(&path)?))
    }

    /// A longer upgrade goes on in a second file, so that the first can be deleted in its turn.
    pub fn largest_file(&self) -> u64 {
        self.limit / 2
    }

    /// Deletes the oldest files until `bytes` more would be within the limit. Returns how many more than that would be.
    pub fn make_room(&self, bytes: u64, keep: Option<&Path>) -> io::Result<u64> {
        let files = self.own_files()?;
        let mut used = files.iter().map(|path| Ok(path.metadata()?.len())).sum::<io::Result<u64>>()? + bytes;
        for path in files.iter().filter(|path| Some(path.as_path()) != keep) {
            if used <= self.limit || bytes > self.limit {
                break;
            }
            used -= path.metadata()?.len().min(used);
            fs::remove_file(path)?;
            tracing::info!(file = %path.display(), "deleted the oldest recording, to stay within --record-max-size");
        }
        self.limit.checked_sub(used).ok_or_else(|| io::Error::other("--record-max-size is too small for this cluster"))
    }
}
