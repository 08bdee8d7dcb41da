//! What was in the input and was not read. The report names it, since the answer may have been there.

use crate::prose;
use std::io;

const MOST_NAMED: usize = 3;

#[derive(Default)]
pub struct Omitted {
    unreadable: Vec<String>,
    pub nested_archives: Vec<String>,
    /// Files with too much plain text to be a paste.
    pub unsearched: Vec<String>,
    /// Files with a document that was read only as pasted text.
    pub abridged: Vec<String>,
    pub workload_files: usize,
}

impl Omitted {
    pub fn note_unreadable(&mut self, name: &str, error: Option<&io::Error>) {
        self.unreadable.push(error.map_or_else(|| name.to_owned(), |error| format!("{name} ({})", error.kind())));
    }

    pub fn merge(&mut self, other: Self) {
        self.unreadable.extend(other.unreadable);
        self.nested_archives.extend(other.nested_archives);
        self.unsearched.extend(other.unsearched);
        self.abridged.extend(other.abridged);
        self.workload_files += other.workload_files;
    }

    pub fn notes(&self) -> Vec<String> {
        let lists = [
            ("Could not be read, and left out", &self.unreadable),
            ("A nested archive is not opened; pass it by its own path, or unpack it", &self.nested_archives),
            ("Over the limit of 8 MiB of plain text, and not searched", &self.unsearched),
            ("YAML or JSON that is cut, abridged or rewrapped was read only as pasted text, in", &self.abridged),
        ];
        let named = lists.into_iter().filter(|(_, names)| !names.is_empty());
        let mut notes: Vec<_> =
            named.map(|(why, names)| format!("{why}: {}.", prose::names(names, MOST_NAMED))).collect();
        if self.workload_files > 0 {
            let files = prose::count(self.workload_files, "file");
            notes.push(format!("{files} of pods or PDBs could not be read, so the cause may go unnamed."));
        }
        notes
    }
}
