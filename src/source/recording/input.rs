//! What `replay` reads: a file, standard input, or the files of a folder in turn.

use super::reader::{self, Reader};
use super::{folder, ready_pods};
use crate::snapshot::{Batch, Loss};
use crate::source::compression;
use jiff::Timestamp;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Debug, thiserror::Error)]
#[error("{}: {why}", path.display())]
pub struct Error {
    path: PathBuf,
    why: String,
}

pub type Batches = Box<dyn Iterator<Item = Result<Batch, Error>>>;

pub enum Input {
    File(PathBuf),
    Folder(PathBuf),
    /// Some files of a folder, in time order.
    Files(Vec<PathBuf>),
    Stdin,
    /// Standard input, kept so that it can be read again.
    Kept(Arc<[u8]>),
}

impl Input {
    pub fn at(path: &Path) -> Self {
        if path == Path::new("-") {
            Self::Stdin
        } else if path.is_dir() {
            Self::Folder(path.to_owned())
        } else {
            Self::File(path.to_owned())
        }
    }

    pub fn rereadable(self) -> io::Result<Self> {
        let Self::Stdin = self else { return Ok(self) };
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes)?;
        Ok(Self::Kept(bytes.into()))
    }

    /// One input for each cluster. People collect the recordings of several in one folder, and their times may overlap.
    pub fn by_cluster(self) -> Result<Vec<Self>, Error> {
        let Self::Folder(path) = &self else { return Ok(vec![self]) };
        let files = folder::recordings(path).map_err(|error| unopened(path, &error))?;
        let mut clusters: Vec<(Option<String>, Vec<PathBuf>)> = Vec::new();
        for file in in_time_order(files) {
            let id = read(&file, File::open(&file)).ok().and_then(|batches| {
                batches.map_while(Result::ok).find_map(|batch| Some(batch.cluster_id()?.to_owned()))
            });
            match clusters.iter_mut().find(|(known, _)| *known == id) {
                Some((_, files)) => files.push(file),
                None => clusters.push((id, vec![file])),
            }
        }
        // A file that shows no cluster is damaged or all but empty, and has no story of its own.
        if clusters.iter().filter(|(id, _)| id.is_some()).count() < 2 {
            return Ok(vec![self]);
        }
        Ok(clusters.into_iter().map(|(_, files)| Self::Files(files)).collect())
    }

    pub fn batches(&self) -> Result<Batches, Error> {
        match self {
            Self::Stdin => read(Path::new("-"), Ok(io::stdin())),
            Self::Kept(bytes) => read(Path::new("-"), Ok(io::Cursor::new(Arc::clone(bytes)))),
            Self::File(path) => read(path, File::open(path)),
            Self::Files(files) => Ok(Box::new(joined(files.clone()).map(Ok))),
            Self::Folder(path) => {
                let files = folder::recordings(path).map_err(|error| unopened(path, &error))?;
                Ok(Box::new(joined(in_time_order(files)).map(Ok)))
            }
        }
    }
}

fn unopened(path: &Path, error: &io::Error) -> Error {
    Error { path: path.to_owned(), why: format!("{error}; check the path") }
}

fn read(path: &Path, input: io::Result<impl Read + 'static>) -> Result<Batches, Error> {
    let input = input.and_then(compression::decompressed).map_err(|error| unopened(path, &error))?;
    let text = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(input);
    let path = path.to_owned();
    let named = move |error: reader::Error| Error { path: path.clone(), why: error.to_string() };
    let batches = ready_pods::restore(Reader::new(BufReader::new(text)));
    Ok(Box::new(batches.map(move |batch| batch.map_err(&named))))
}

/// People rename the files that they keep.
fn in_time_order(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    files.sort_by_cached_key(|file| Some(read(file, File::open(file)).ok()?.next()?.ok()?.at));
    files
}

/// Nothing was seen between two files. If they overlap, the model's time still never goes back. A file that begins at
/// the same instant as the one before is a copy, and only what it adds is read.
fn joined(files: Vec<PathBuf>) -> impl Iterator<Item = Batch> {
    let (mut latest, mut began, mut copied_until): (Option<Timestamp>, _, _) = (None, None, None);
    let numbered = files.into_iter().flat_map(|file| until_damage(&file).enumerate());
    numbered.flat_map(move |(index, batch)| {
        if index == 0 {
            copied_until = if began.replace(batch.at) == Some(batch.at) { latest } else { None };
        }
        if Some(batch.at) <= copied_until {
            return Vec::new();
        }
        let between = if index == 0 { latest.map(|at| Batch::blind(at, Loss::not_running())) } else { None };
        let at = *latest.insert(latest.map_or(batch.at, |latest| latest.max(batch.at)));
        between.into_iter().chain([Batch { at, ..batch }]).collect()
    })
}

/// One damaged file must not hide the others.
fn until_damage(file: &Path) -> impl Iterator<Item = Batch> + use<> {
    let batches = read(file, File::open(file)).unwrap_or_else(|error| Box::new([Err(error)].into_iter()));
    batches.map_while(|batch| batch.inspect_err(|error| tracing::error!("{error}; the rest of it is left out")).ok())
}
