//! A batch as the lines of a recording.

use super::line::{FORMAT, Line};
use crate::snapshot::{Batch, Change, Memo, Origin, Scope, Selector, Snapshot};
use jiff::Timestamp;
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// `before` is the snapshot that the batch is about to change. An empty batch is a bookmark.
pub fn lines(batch: &Batch, before: &Snapshot) -> Vec<u8> {
    let bookmark = batch.changes.is_empty().then(|| bare(batch.at, "BOOKMARK"));
    let mut output = Vec::new();
    for line in batch.changes.iter().map(|change| line(batch.at, change, before)).chain(bookmark) {
        serde_json::to_writer(&mut output, &line).expect("lines have string keys only");
        output.push(b'\n');
    }
    output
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
        label: None,
        unready: false,
        forbidden: false,
        why: None,
        object: None,
        value: None,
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
            Some(Selector::Labelled(label)) => Line { label: Some(label), ..whole },
            Some(Selector::Unready) => Line { unready: true, ..whole },
        }
    };
    // Someone may have edited a saved state, and spread it over several lines.
    let with_value =
        |r#type, json: &str| Line { value: RawValue::from_string(json.replace('\n', " ")).ok(), ..bare(time, r#type) };
    match change {
        Change::Start(origin) => {
            Line { format: Some(FORMAT), simulated: *origin == Origin::Simulation, ..bare(time, "START") }
        }
        Change::Named(name) => Line { name: Some(name.clone()), ..bare(time, "NAMED") },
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
        Change::Memo(Memo::Thresholds(json)) => with_value("THRESHOLDS", json),
        Change::Memo(Memo::OwnState(json) | Memo::BorrowedState(json)) => with_value("STATE", json),
        Change::Memo(Memo::RivalState(json)) => with_value("RIVAL_STATE", json),
    }
}
