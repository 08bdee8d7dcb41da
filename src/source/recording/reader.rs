//! Streams a recording back as batches, one for each instant.

use super::line::{FORMAT, Line};
use crate::resource::{Identity, Kind, Malformed, Object};
use crate::snapshot::{Batch, Change, Loss, Memo, Origin, Scope, Selector};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::io::{BufRead, Read};

const LONGEST_LINE: u64 = 16 << 20;
/// Keeps memory flat even if every line has the same time.
const LARGEST_BATCH: usize = 4096;
const TYPES: [&str; 14] = [
    "RIVAL_STATE",
    "ADDED",
    "MODIFIED",
    "DELETED",
    "BOOKMARK",
    "START",
    "LOST",
    "SYNCED",
    "ABSENT",
    "DROPPED",
    "MALFORMED",
    "NAMED",
    "THRESHOLDS",
    "STATE",
];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(
        "line {0} is not a recorded event; `replay` reads what `serve --record` writes, and `status` reads \
         `oc get` output"
    )]
    Damaged(u64),
    #[error("line {0} is earlier than the line before it; a recording is in time order, and has one writer at a time")]
    OutOfOrder(u64),
    #[error("line {0} starts format {1}, and this release reads format {FORMAT}; use a newer release")]
    NewerFormat(u64, u64),
    #[error("line {0} is longer than 16 MiB, which no recorded event is")]
    TooLong(u64),
}

pub struct Reader<R> {
    input: R,
    buffer: Vec<u8>,
    line_number: u64,
    /// The time of the last line, as written, and the latest time of any line.
    times: Option<(Timestamp, Timestamp)>,
    ahead: Option<(Timestamp, Option<Change>)>,
    /// The time of the last line before a START that is yet to be given out.
    writer_stopped_at: Option<Timestamp>,
    /// No batch has been read since the writer started.
    is_at_start: bool,
}

impl<R: BufRead> Reader<R> {
    pub fn new(input: R) -> Self {
        Self {
            input,
            buffer: Vec::new(),
            line_number: 0,
            times: None,
            ahead: None,
            writer_stopped_at: None,
            is_at_start: true,
        }
    }

    fn next_batch(&mut self) -> Result<Option<Batch>, Error> {
        if let Some(at) = self.writer_stopped_at.take() {
            // Nothing was seen between the line before a START and the START.
            return Ok(Some(Batch::blind(at, Loss::not_running())));
        }
        let mut batch: Option<Batch> = None;
        while let Some((at, change)) = self.ahead.take().map_or_else(|| self.next_event(), |event| Ok(Some(event)))? {
            let Some(batch) = &mut batch else {
                batch = Some(Batch { at, changes: change.into_iter().collect() });
                continue;
            };
            let restart = matches!(change, Some(Change::Start(_)));
            if restart {
                self.writer_stopped_at = Some(batch.at);
            }
            // Another program may stamp each object of its first listing with a time of its own.
            let is_of_first_listing = self.is_at_start
                && matches!((batch.changes.last(), &change), (Some(Change::Put(_)), Some(Change::Put(_))))
                && at.duration_since(batch.at) < SignedDuration::from_secs(2);
            if restart || (at > batch.at && !is_of_first_listing) || batch.changes.len() >= LARGEST_BATCH {
                self.is_at_start = restart;
                self.ahead = Some((at, change));
                break;
            }
            batch.changes.extend(change);
        }
        Ok(batch)
    }

    fn next_event(&mut self) -> Result<Option<(Timestamp, Option<Change>)>, Error> {
        // A writer that is killed leaves a torn line, which is followed by a START or by nothing.
        let mut torn: Vec<u64> = Vec::new();
        let report = |torn: &[u64]| {
            torn.iter()
                .for_each(|line| tracing::warn!("skipped line {line}, which is torn: its writer was interrupted"))
        };
        loop {
            self.buffer.clear();
            self.line_number += 1;
            match (&mut self.input).take(LONGEST_LINE).read_until(b'\n', &mut self.buffer)? as u64 {
                0 => {
                    report(&torn);
                    return Ok(None);
                }
                LONGEST_LINE => return Err(Error::TooLong(self.line_number)),
                _ => {}
            }
            let text = self.buffer.trim_ascii();
            let line = serde_json::from_slice::<Line<&RawValue>>(text)
                .ok()
                .filter(|line| TYPES.contains(&line.r#type.as_str()));
            let Some(line) = line else {
                if text.is_empty() || is_of_unknown_type(text) {
                    continue;
                }
                // Each restart that dies at once adds one more.
                if !matches!(text[0], b'{' | 0) || torn.len() > 8 {
                    return Err(Error::Damaged(torn.first().copied().unwrap_or(self.line_number)));
                }
                torn.push(self.line_number);
                continue;
            };

            let restart = line.r#type == "START";
            match (torn.first(), line.format) {
                (Some(damaged), _) if !restart => return Err(Error::Damaged(*damaged)),
                (_, Some(format)) if restart && format != FORMAT => {
                    return Err(Error::NewerFormat(self.line_number, format));
                }
                _ => report(&torn),
            }
            // A new writer may be on a machine whose clock is a little behind.
            if !restart && self.times.is_some_and(|(previous, _)| line.time < previous) {
                return Err(Error::OutOfOrder(self.line_number));
            }
            let at = self.times.map_or(line.time, |(_, latest)| latest.max(line.time));
            self.times = Some((line.time, at));
            return Ok(Some((at, change(line))));
        }
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Batch, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().transpose()
    }
}

/// A later release may add types whose other fields mean something else, so only the type is looked at.
fn is_of_unknown_type(text: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Typed {
        r#type: String,
    }
    serde_json::from_slice::<Typed>(text).is_ok_and(|line| !TYPES.contains(&line.r#type.as_str()))
}

fn change(line: Line<&RawValue>) -> Option<Change> {
    let resource = line.resource.as_deref().and_then(Kind::from_resource);
    let selector = match (line.node, &line.name) {
        (Some(node), _) => Some(Selector::Node(node)),
        (None, Some(name)) => Some(Selector::Name(name.clone())),
        _ => line.label.map(Selector::Labelled).or(line.unready.then_some(Selector::Unready)),
    };
    let scope = resource.map(|kind| Scope { kind, namespace: line.namespace, selector });
    let why = line.why.unwrap_or_default();
    Some(match line.r#type.as_str() {
        "START" => Change::Start(if line.simulated { Origin::Simulation } else { Origin::Watch }),
        "NAMED" => Change::Named(line.name?),
        "ADDED" | "MODIFIED" => Object::from_json(kind_of(line.object?)?, line.object?.get()).into(),
        "DELETED" => {
            Change::Delete(kind_of(line.object?)?, serde_json::from_str::<Identity>(line.object?.get()).ok()?.key())
        }
        "MALFORMED" => Change::Malformed(Malformed { kind: resource?, key: line.name?, why }),
        "LOST" => Change::Lost(scope?, Loss { forbidden: line.forbidden, why }),
        "THRESHOLDS" => Change::Memo(Memo::Thresholds(line.value?.get().into())),
        "STATE" => Change::Memo(Memo::OwnState(line.value?.get().into())),
        "RIVAL_STATE" => Change::Memo(Memo::RivalState(line.value?.get().into())),
        "ABSENT" => Change::Absent(scope?),
        "SYNCED" => Change::Synced(scope?),
        "DROPPED" => Change::Dropped(scope?),
        _ => return None,
    })
}

fn kind_of(object: &RawValue) -> Option<Kind> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Typed {
        api_version: Option<String>,
        kind: String,
    }
    let typed: Typed = serde_json::from_str(object.get()).ok()?;
    Kind::from_type(typed.api_version.as_deref(), &typed.kind)
}
