//! What there is to tell of one upgrade. Its JSON form is a public contract.

use crate::model::progress::episodes::{Episode, Explanation, Sighting};
use crate::model::progress::status::clock::Verdict;
use crate::model::words::{public_enum, whole_seconds};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use std::ops::Range;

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
    /// The release that took its place, at `until`.
    pub replaced_by: Option<String>,
    #[serde(serialize_with = "whole_seconds")]
    pub started_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub control_plane_finished_at: Option<Timestamp>,
    /// Workers included. If it has not finished, the last moment that is known of it.
    #[serde(rename = "finishedAt", serialize_with = "whole_seconds")]
    pub until: Timestamp,
    /// Without `idle_seconds`.
    pub seconds: Option<i64>,
    /// Nobody saw when some pool finished, and the cluster does not show it.
    pub seconds_is_lower_bound: bool,
    pub control_plane_seconds: Option<i64>,
    /// `None` if it was not watched, so that its stalls are unknown.
    #[serde(serialize_with = "whole_seconds")]
    pub watched_from: Option<Timestamp>,
    pub stalls: Vec<Stall>,
    /// The time in which there was at least one.
    pub stalled_seconds: i64,
    pub gaps: Vec<Gap>,
    /// Of a change in which pools stayed paused through several upgrades. Otherwise empty.
    pub hops: Vec<Span>,
    pub pauses: Vec<Pause>,
    /// The time in which only paused pools were left.
    pub paused_seconds: i64,
    /// The time after the control plane in which nobody had yet begun to update the next pool.
    pub idle_seconds: i64,
    pub stages: Vec<Span>,
    pub operators: Vec<Span>,
    pub pools: Vec<Span>,
    pub slowest_nodes: Vec<Span>,
    /// The last that was not `unknown`.
    #[serde(skip)]
    pub verdict: Verdict,
    /// What was asked for, the episodes and the sightings are the raw material of the timeline.
    #[serde(skip)]
    pub requests: Vec<(Option<String>, Timestamp)>,
    #[serde(skip)]
    pub episodes: Vec<Episode>,
    #[serde(skip)]
    pub sightings: Vec<Sighting>,
    /// Empty until the account has been put into words.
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
    /// If its end was not seen, `until` is the earliest that it can have been, and this is the latest.
    #[serde(serialize_with = "whole_seconds")]
    pub ended_by: Option<Timestamp>,
    pub seconds: i64,
    /// It began or ended while the cluster was out of sight.
    pub seconds_is_lower_bound: bool,
    #[serde(skip)]
    pub declared_at: Option<Timestamp>,
    pub waiting_on: Vec<String>,
    /// What stood for most of it.
    pub cause: Option<Explanation>,
    /// If that was only a suspect: its subject, and those of the other suspects.
    pub suspects: Vec<String>,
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
pub struct Pause {
    pub pool: String,
    /// `None` if it was paused already when the upgrade was first seen.
    #[serde(serialize_with = "whole_seconds")]
    pub paused_at: Option<Timestamp>,
    /// When the pause began to hold its nodes back.
    #[serde(serialize_with = "whole_seconds")]
    pub since: Timestamp,
    #[serde(serialize_with = "whole_seconds")]
    pub until: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    pub name: String,
    /// An operator's stage, or a node's pool.
    pub within: Option<String>,
    /// Among several hops, the release of its own.
    pub hop: Option<String>,
    pub done: bool,
    #[serde(serialize_with = "whole_seconds")]
    pub started_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub finished_at: Option<Timestamp>,
    /// So far, if it is not done. A pool's is without its pauses.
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
            hops: Vec::new(),
            pauses: Vec::new(),
            paused_seconds: 0,
            idle_seconds: 0,
            replaced_by: None,
            stages: Vec::new(),
            operators: Vec::new(),
            pools: Vec::new(),
            slowest_nodes: Vec::new(),
            verdict: Verdict::Ok,
            requests: Vec::new(),
            episodes: Vec::new(),
            sightings: Vec::new(),
            timeline: Vec::new(),
        }
    }

    /// Whether it is of the upgrade that began at `started`, or has that one as a hop.
    pub(super) fn covers(&self, started: Timestamp) -> bool {
        self.started_at == Some(started) || self.hops.iter().any(|hop| hop.started_at == Some(started))
    }

    /// Whether it went to `release`, or through it.
    pub fn is_to(&self, release: &str) -> bool {
        self.target.as_deref() == Some(release) || self.hops.iter().any(|hop| hop.name == release)
    }

    /// How many seconds it had run when it was first seen.
    pub fn missed_at_start(&self) -> i64 {
        length(self.started_at, self.watched_from).unwrap_or_default()
    }

    /// Whether some stall with this verdict began or ended out of sight.
    pub fn has_lower_bound(&self, verdict: Verdict) -> bool {
        self.stalls.iter().any(|stall| stall.verdict == verdict && stall.seconds_is_lower_bound)
    }

    /// The time in which there was at least one stall with this verdict.
    pub fn seconds_of(&self, verdict: Verdict) -> i64 {
        let stalls = self.stalls.iter().filter(|stall| stall.verdict == verdict);
        covered(&stalls.map(|stall| stall.since..stall.until.unwrap_or(self.until)).collect_vec())
    }

    /// Works out every length from its times.
    pub(super) fn measure(&mut self) {
        let until = self.until;
        self.seconds = length(self.started_at, Some(until));
        let spans = [&mut self.hops, &mut self.stages, &mut self.operators, &mut self.pools, &mut self.slowest_nodes];
        for span in spans.into_iter().flatten() {
            span.seconds = length(span.started_at, if span.done { span.finished_at } else { Some(until) });
        }
        self.control_plane_seconds = match &self.hops[..] {
            [] => length(self.started_at, self.control_plane_finished_at),
            hops => self.control_plane_finished_at.and(hops.iter().map(|hop| hop.seconds).sum()),
        };
        let stalls: Vec<_> = self.stalls.iter().map(|stall| stall.since..stall.until.unwrap_or(until)).collect();
        self.stalled_seconds = covered(&stalls);

        let whole =
            Span::new("", self.control_plane_finished_at.is_some(), self.started_at, self.control_plane_finished_at);
        let control_plane = if self.hops.is_empty() { std::slice::from_ref(&whole) } else { &self.hops };
        let mut work: Vec<_> = control_plane.iter().filter_map(|span| span.period(until)).collect();
        for pool in &mut self.pools {
            let Some(period) = pool.period(until) else { continue };
            let pauses = self.pauses.iter().filter(|pause| pause.pool == pool.name);
            let rolling = without(period, pauses.map(|pause| pause.since..pause.until.unwrap_or(until)));
            pool.seconds = pool.seconds.map(|_| covered(&rolling));
            work.extend(rolling);
        }
        let pauses = self.pauses.iter().map(|pause| pause.since..pause.until.unwrap_or(until));
        let mut busy = [work.clone(), pauses.collect()].concat();
        self.paused_seconds = covered(&busy) - covered(&work);

        let Some((started, done)) = self.started_at.zip(self.control_plane_finished_at) else { return };
        let begins_later = |pool: &Span| pool.started_at > Some(done);
        if self.pools.iter().any(begins_later)
            && self.pools.iter().all(|pool| pool.period(until).is_some() || !pool.done)
        {
            busy.push(started..done);
            self.idle_seconds = self.seconds.map_or(0, |seconds| (seconds - covered(&busy)).max(0));
            self.seconds = self.seconds.map(|seconds| seconds - self.idle_seconds);
        }
    }
}

/// The seconds in which at least one of them goes on.
fn covered(periods: &[Range<Timestamp>]) -> i64 {
    let (mut seconds, mut counted_until) = (0, Timestamp::MIN);
    for period in periods.iter().sorted_by_key(|period| period.start) {
        seconds += length(Some(period.start.max(counted_until)), Some(period.end)).unwrap_or_default();
        counted_until = counted_until.max(period.end);
    }
    seconds
}

/// `breaks` are in order.
fn without(whole: Range<Timestamp>, breaks: impl Iterator<Item = Range<Timestamp>>) -> Vec<Range<Timestamp>> {
    let (mut parts, mut from) = (Vec::new(), whole.start);
    for each in breaks {
        parts.push(from..each.start.min(whole.end));
        from = from.max(each.end);
    }
    parts.push(from..whole.end);
    parts.retain(|part| !part.is_empty());
    parts
}

impl Gap {
    /// An upgrade restarts the API server several times, and each time sight is lost for less than a minute.
    pub fn is_worth_telling(&self) -> bool {
        self.seconds >= 60 || self.until.is_none()
    }

    /// The present, while it lasts.
    pub fn end(&self) -> Timestamp {
        self.until.unwrap_or(self.since + SignedDuration::from_secs(self.seconds))
    }
}

impl Span {
    fn period(&self, until: Timestamp) -> Option<Range<Timestamp>> {
        Some(self.started_at?..if self.done { self.finished_at? } else { until })
    }
    pub(super) fn new(name: &str, done: bool, started_at: Option<Timestamp>, finished_at: Option<Timestamp>) -> Self {
        let finished_at = if done { finished_at } else { None };
        Self { name: name.to_owned(), within: None, hop: None, done, started_at, finished_at, seconds: None }
    }

    pub(super) fn within(self, whole: &str) -> Self {
        Self { within: Some(whole.to_owned()), ..self }
    }
}

pub(super) fn length(from: Option<Timestamp>, to: Option<Timestamp>) -> Option<i64> {
    Some(to?.duration_since(from?).as_secs()).filter(|seconds| *seconds >= 0)
}
