//! Appends to a recording, as its only writer.

use super::line::Line;
use serde_json::Value;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

pub enum Writer {
    File { file: File, size: u64 },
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
        let mut file = open(path)?;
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
        Ok(Self::File { size: file.metadata()?.len(), file })
    }

    /// For lines that go on from the file's own. No START follows, so a torn last line is cut off.
    pub fn resume(path: &Path) -> io::Result<Self> {
        let file = open(path)?;
        let (mut input, mut line, mut size) = (BufReader::new(&file), Vec::new(), 0);
        while input.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            size += line.len() as u64;
            line.clear();
        }
        file.set_len(size)?;
        Ok(Self::File { file, size })
    }

    pub fn size(&self) -> u64 {
        if let Self::File { size, .. } = self { *size } else { 0 }
    }

    /// A write that fails is taken back, so that the file stays whole.
    pub fn write(&mut self, lines: &[u8]) -> io::Result<()> {
        let Self::File { file, size } = self else { return io::stdout().write_all(lines) };
        file.write_all(lines).inspect_err(|_| drop(file.set_len(*size)))?;
        *size += lines.len() as u64;
        Ok(())
    }
}

fn open(path: &Path) -> io::Result<File> {
    let file = File::options().create(true).read(true).append(true).open(path)?;
    lock(&file)?;
    Ok(file)
}
