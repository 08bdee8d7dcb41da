//! What there is to tell of one upgrade. Its JSON form is a public contract.

use crate::model::findings::Finding;
use crate::model::status::clock::Verdict;
use crate::model::words::{public_enum, whole_seconds};
use jiff::Timestamp;
use serde::Serialize;

public_enum!(Outcome {
    Unfinished = "unfinished",
    Finished = "finished",
    /// Another release was begun, or asked for, before this one was on every node.
    Replaced = "replaced",
    /// It was only ever asked for.
    Withdrawn = "withdrawn",
});

public_enum!(EventKind {
    Requested = "requested",
    Started = "started",
    Verdict = "verdict",
    Cause = "cause",
    Gap = "gap",
    Milestone = "milestone",
    Ended = "ended",
});

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub from: Option<String>,
    pub target: Option<String>,
    pub outcome: Outcome,
    #[serde(serialize_with = "whole_seconds")]
    pub started_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub control_plane_finished_at: Option<Timestamp>,
    /// Workers included. If it has not finished, the last moment that is known of it.
    #[serde(rename = "finishedAt", serialize_with = "whole_seconds")]
    pub until: Timestamp,
    pub seconds: Option<i64>,
    /// The cluster no longer shows when some pool finished.
    pub seconds_is_lower_bound: bool,
    pub control_plane_seconds: Option<i64>,
    /// `None` if it was not watched, so that its stalls are unknown.
    #[serde(serialize_with = "whole_seconds")]
    pub watched_from: Option<Timestamp>,
    pub stalls: Vec<Stall>,
    /// The time in which there was at least one.
    pub stalled_seconds: i64,
    pub gaps: Vec<Gap>,
    pub stages: Vec<Span>,
    pub operators: Vec<Span>,
    pub pools: Vec<Span>,
    pub slowest_nodes: Vec<Span>,
    /// The last that was not `unknown`.
    #[serde(skip)]
    pub verdict: Verdict,
    #[serde(skip)]
    pub timeline: Vec<Event>,
}

/// A time in which the upgrade was stalled or refused, counted from its last progress.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stall {
    pub verdict: Verdict,
    #[serde(serialize_with = "whole_seconds")]
    pub since: Timestamp,
    #[serde(serialize_with = "whole_seconds")]
    pub until: Option<Timestamp>,
    pub seconds: i64,
    pub waiting_on: Vec<String>,
    /// What stood for most of it.
    pub cause: Option<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gap {
    #[serde(serialize_with = "whole_seconds")]
    pub since: Timestamp,
    #[serde(serialize_with = "whole_seconds")]
    pub until: Option<Timestamp>,
    pub seconds: i64,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    pub name: String,
    /// An operator's stage, or a node's pool.
    pub within: Option<String>,
    pub done: bool,
    #[serde(serialize_with = "whole_seconds")]
    pub started_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub finished_at: Option<Timestamp>,
    /// So far, if it is not done.
    pub seconds: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    #[serde(serialize_with = "whole_seconds")]
    pub at: Timestamp,
    pub kind: EventKind,
    pub message: String,
}

impl Account {
    pub(super) fn new(until: Timestamp) -> Self {
        Self {
            from: None,
            target: None,
            outcome: Outcome::Unfinished,
            started_at: None,
            control_plane_finished_at: None,
            until,
            seconds: None,
            seconds_is_lower_bound: false,
            control_plane_seconds: None,
            watched_from: None,
            stalls: Vec::new(),
            stalled_seconds: 0,
            gaps: Vec::new(),
            stages: Vec::new(),
            operators: Vec::new(),
            pools: Vec::new(),
            slowest_nodes: Vec::new(),
            verdict: Verdict::Ok,
            timeline: Vec::new(),
        }
    }

    /// How many seconds it had run when it was first seen.
    pub fn missed_at_start(&self) -> i64 {
        length(self.started_at, self.watched_from).unwrap_or_default()
    }

    /// Works out every length from its times.
    pub(super) fn measure(&mut self) {
        let until = self.until;
        self.seconds = length(self.started_at, Some(until));
        self.control_plane_seconds = length(self.started_at, self.control_plane_finished_at);
        // Two pools can stall at once.
        let mut counted_until = Timestamp::MIN;
        for stall in &self.stalls {
            let end = stall.until.unwrap_or(until);
            self.stalled_seconds += length(Some(stall.since.max(counted_until)), Some(end)).unwrap_or_default();
            counted_until = counted_until.max(end);
        }
        for span in
            [&mut self.stages, &mut self.operators, &mut self.pools, &mut self.slowest_nodes].into_iter().flatten()
        {
            span.seconds = length(span.started_at, if span.done { span.finished_at } else { Some(until) });
        }
    }
}

impl Span {
    pub(super) fn new(name: &str, done: bool, started_at: Option<Timestamp>, finished_at: Option<Timestamp>) -> Self {
        let finished_at = if done { finished_at } else { None };
        Self { name: name.to_owned(), within: None, done, started_at, finished_at, seconds: None }
    }

    pub(super) fn within(self, whole: &str) -> Self {
        Self { within: Some(whole.to_owned()), ..self }
    }
}

pub(super) fn length(from: Option<Timestamp>, to: Option<Timestamp>) -> Option<i64> {
    Some(to?.duration_since(from?).as_secs()).filter(|seconds| *seconds >= 0)
}
