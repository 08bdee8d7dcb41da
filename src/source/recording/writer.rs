//! Appends batches to a recording.

use super::line::{FORMAT, Line};
use crate::snapshot::{Batch, Change, Origin, Scope, Selector, Snapshot};
use jiff::Timestamp;
use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

pub struct Writer(File);

impl Writer {
    pub fn append(path: &Path) -> io::Result<Self> {
        let mut file = File::options().create(true).read(true).append(true).open(path)?;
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
        Ok(Self(file))
    }

    /// `before` is the snapshot that the batch is about to change. An empty batch is a bookmark.
    pub fn write(&mut self, batch: &Batch, before: &Snapshot) -> io::Result<()> {
        let mut lines = batch.changes.iter().map(|change| line(batch.at, change, before)).peekable();
        let bookmark = lines.peek().is_none().then(|| bare(batch.at, "BOOKMARK"));
        let mut output = BufWriter::new(&self.0);
        for line in lines.chain(bookmark) {
            serde_json::to_writer(&mut output, &line)?;
            output.write_all(b"\n")?;
        }
        output.flush()
    }
}

fn bare(time: Timestamp, r#type: &str) -> Line<Value> {
    let r#type = r#type.to_owned();
    Line {
        time,
        r#type,
        format: None,
        simulated: false,
        resource: None,
        name: None,
        namespace: None,
        node: None,
        unready: false,
        forbidden: false,
        why: None,
        object: None,
    }
}

fn line(time: Timestamp, change: &Change, before: &Snapshot) -> Line<Value> {
    let about = |r#type, scope: &Scope| {
        let whole = Line {
            resource: Some(scope.kind.resource().into()),
            namespace: scope.namespace.clone(),
            ..bare(time, r#type)
        };
        match scope.selector.clone() {
            None => whole,
            Some(Selector::Name(name)) => Line { name: Some(name), ..whole },
            Some(Selector::Node(node)) => Line { node: Some(node), ..whole },
            Some(Selector::Unready) => Line { unready: true, ..whole },
        }
    };
    match change {
        Change::Start(origin) => {
            Line { format: Some(FORMAT), simulated: *origin == Origin::Simulation, ..bare(time, "START") }
        }
        Change::Put(object) => {
            let r#type = if before.contains(object.kind(), &object.key()) { "MODIFIED" } else { "ADDED" };
            Line { object: Some(object.to_value()), ..bare(time, r#type) }
        }
        Change::Delete(kind, key) => {
            let metadata = match key.split_once('/') {
                Some((namespace, name)) => json!({"namespace": namespace, "name": name}),
                None => json!({"name": key}),
            };
            let object = json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": metadata});
            Line { object: Some(object), ..bare(time, "DELETED") }
        }
        Change::Malformed(object) => Line {
            name: Some(object.key.clone()),
            why: Some(object.why.clone()),
            ..about("MALFORMED", &Scope::all(object.kind))
        },
        Change::Lost(scope, loss) => {
            Line { forbidden: loss.forbidden, why: Some(loss.why.clone()), ..about("LOST", scope) }
        }
        Change::Absent(scope) => about("ABSENT", scope),
        Change::Synced(scope) => about("SYNCED", scope),
        Change::Dropped(scope) => about("DROPPED", scope),
    }
}
