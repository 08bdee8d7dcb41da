//! Walks folders and streams archives. Nothing is unpacked to disk.

use super::collection::Collection;
use super::content::{LARGEST_FILE, head, is_tar, is_zip, text, too_large, unreadable};
use super::error::Error;
use super::layout;
use super::members::Members;
use crate::source::compression::{decompressed, is_compressed};
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

pub fn read(path: &Path, collection: &mut Collection, on_progress: &dyn Fn(u64, u64)) -> Result<(), Error> {
    let name = name(path);
    let failed = |error| unreadable(&name, &error);
    if is_stdin(path) {
        return stream(&name, &mut io::stdin().lock(), collection);
    }
    if path.is_dir() {
        return folder(path, collection);
    }
    let file = File::open(path).map_err(failed)?;
    let metadata = file.metadata().map_err(failed)?;
    let mut input = Counted { inner: &file, read: 0, total: metadata.len(), on_progress };
    // Only a regular file can be rewound; `<(oc get …)` is a pipe.
    if metadata.is_file() {
        let head = head(&mut input).map_err(failed)?;
        input.rewind().map_err(failed)?;
        if is_zip(&head) {
            return zip(&name, &file, collection, on_progress);
        }
        if is_tar(&head) {
            let mut archive = tar::Archive::new(input);
            return tar(&name, archive.entries_with_seek().map_err(failed)?, Some(metadata.len()), collection);
        }
        if !is_compressed(&head) && metadata.len() > LARGEST_FILE {
            return Err(too_large(&name, LARGEST_FILE));
        }
    }
    stream(&name, &mut input, collection)
}

fn stream(name: &str, input: &mut dyn Read, collection: &mut Collection) -> Result<(), Error> {
    let failed = |error| unreadable(name, &error);
    let mut input = decompressed(input).map_err(failed)?;
    let first = head(&mut input).map_err(failed)?;
    if is_compressed(&first) {
        return Err(Error::new(name, "it is compressed twice; decompress it once, and pass the result"));
    }
    if is_zip(&first) {
        return Err(Error::new(
            name,
            "a zip archive has its index at the end and cannot be streamed; pass the .zip file by its path",
        ));
    }
    if is_tar(&first) {
        let mut archive = tar::Archive::new(Cursor::new(first).chain(input));
        tar(name, archive.entries().map_err(failed)?, None, collection)?;
        // The checksum comes last.
        return io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop).map_err(failed);
    }
    let text = text(name, first, &mut input)?;
    if text.trim().is_empty() {
        return Err(Error::new(name, "it is empty; the command that wrote it may have failed, so run that again"));
    }
    collection.add_text(name, &text)
}

fn folder(root: &Path, collection: &mut Collection) -> Result<(), Error> {
    // The root's own name says something when it is `cluster-scoped-resources` or `config`, and its parents' do not.
    let base = root.parent().unwrap_or(root);
    let mut members = Members::default();
    for entry in walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.depth() == 0 => return Err(Error::new(&name(root), error)),
            // What a link back up leads to is read anyway.
            Err(error) if error.loop_ancestor().is_some() => continue,
            Err(error) => {
                collection.omitted.note_unreadable(&name(error.path().unwrap_or(root)), error.io_error());
                continue;
            }
        };
        let (path, name) = (entry.path(), name(entry.path()));
        let role = layout::role(&path.strip_prefix(base).unwrap_or(path).to_string_lossy());
        if members.wants(role) && entry.file_type().is_file() {
            match File::open(path).and_then(|file| Ok((file.metadata()?.len(), file))) {
                Ok((size, mut file)) => members.add(&name, role, size, &mut file)?,
                Err(error) => collection.omitted.note_unreadable(&name, Some(&error)),
            }
        }
    }
    members.merge_into(collection)
}

/// `length` is needed where entries are skipped by seeking, which passes the end of a cut file without complaint.
fn tar<R: Read>(
    name: &str,
    entries: tar::Entries<R>,
    length: Option<u64>,
    collection: &mut Collection,
) -> Result<(), Error> {
    let mut members = Members::default();
    for entry in entries {
        let mut entry = entry.map_err(|error| unreadable(name, &error))?;
        if length.is_some_and(|length| entry.raw_file_position().saturating_add(entry.size()) >= length) {
            return Err(unreadable(name, &io::ErrorKind::UnexpectedEof.into()));
        }
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let role = layout::role(&path);
        if members.wants(role) && entry.header().entry_type().is_file() {
            members.add(&format!("{name}: {path}"), role, entry.size(), &mut entry)?;
        }
    }
    members.merge_into(collection)
}

fn zip(name: &str, file: &File, collection: &mut Collection, on_progress: &dyn Fn(u64, u64)) -> Result<(), Error> {
    let failed = |error: zip::result::ZipError| unreadable(name, &io::Error::other(error));
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(failed)?;
    let total = file.metadata().map_or(0, |metadata| metadata.len());
    let mut members = Members::default();
    for index in 0..archive.len() {
        if archive.by_index_raw(index).map_err(failed)?.encrypted() {
            return Err(Error::new(
                name,
                "it is an encrypted zip archive; unpack it with its password, and pass the folder",
            ));
        }
        let mut entry = archive.by_index(index).map_err(failed)?;
        let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
        on_progress(entry.header_start(), total);
        let role = layout::role(&path);
        if members.wants(role) && entry.is_file() {
            members.add(&format!("{name}: {path}"), role, entry.size(), &mut entry)?;
        }
    }
    members.merge_into(collection)
}

struct Counted<'a> {
    inner: &'a File,
    read: u64,
    total: u64,
    on_progress: &'a dyn Fn(u64, u64),
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.read += count as u64;
        (self.on_progress)(self.read, self.total);
        Ok(count)
    }
}

impl Seek for Counted<'_> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.read = self.inner.seek(to)?;
        Ok(self.read)
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".into() } else { path.display().to_string() }
}
