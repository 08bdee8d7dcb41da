//! Appends to a recording, as its only writer.

use super::line::Line;
use crate::source::private;
use serde_json::Value;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub enum Writer {
    File { path: PathBuf, file: File, size: u64 },
    Stdout,
}

/// The lock ends with the process, however that ends. The error's kind is `WouldBlock` if another has it.
pub(super) fn lock(file: &File) -> io::Result<()> {
    file.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => io::Error::new(io::ErrorKind::WouldBlock, "another exporter is recording there"),
        TryLockError::Error(error) => error,
    })
}

impl Writer {
    /// For lines that begin with a START.
    pub fn append(path: &Path) -> io::Result<Self> {
        let mut file = private::file().read(true).append(true).open(path)?;
        lock(&file)?;
        if file.metadata()?.len() > 0 {
            let mut first = Vec::new();
            BufReader::new((&file).take(1 << 20)).read_until(b'\n', &mut first)?;
            let opening = br#"{"time":"#;
            let torn = first.starts_with(opening) || opening.starts_with(first.trim_ascii_end());
            if !(torn && first.len() > 2 || serde_json::from_slice::<Line<Value>>(&first).is_ok()) {
                return Err(io::Error::other("it exists and is not a recording"));
            }
            let mut last = [0];
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
            // The last writer was killed in mid-line. Readers skip a torn line that comes just before a START.
            if last != *b"\n" {
                file.write_all(b"\n")?;
            }
        }
        Ok(Self::File { path: path.to_owned(), size: file.metadata()?.len(), file })
    }

    /// Whether someone has removed, compressed, moved or emptied the file.
    pub fn is_displaced(&self) -> bool {
        let Self::File { path, size, .. } = self else { return false };
        !path.metadata().is_ok_and(|found| !found.is_file() || found.len() >= *size)
    }

    /// Goes on with whatever is at its path now.
    pub fn reopen(&mut self) -> io::Result<()> {
        if let Self::File { path, file, .. } = self {
            file.unlock()?;
            *self = Self::append(path)?;
        }
        Ok(())
    }

    pub fn size(&self) -> u64 {
        if let Self::File { size, .. } = self { *size } else { 0 }
    }

    /// A write that fails is taken back, so that the file stays whole.
    pub fn write(&mut self, lines: &[u8]) -> io::Result<()> {
        let Self::File { file, size, .. } = self else { return io::stdout().write_all(lines) };
        file.write_all(lines).inspect_err(|_| drop(file.set_len(*size)))?;
        *size += lines.len() as u64;
        Ok(())
    }
}
