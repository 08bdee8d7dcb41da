//! For each clock, when it was slow or stalled, on what, and why. A refusal is an episode of its request.
//!
//! An open stall is the one answer that feeds back into the clocks: it holds until there is progress.

use super::journal::when::Period;
use super::status::Status;
use super::status::clock::{ClockName, Reading, Stalls, Verdict};
use super::status::phase::Phase;
use crate::model::words::whole_seconds;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

const MOST_EPISODES: usize = 30;
const MOST_CAUSES: usize = 6;
const MOST_SIGHTINGS: usize = 30;
/// States that pass sooner are those of a recovery.
const WORTH_TELLING: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Debug, Default)]
pub struct Episodes {
    pub all: Vec<Episode>,
    pub sightings: Vec<Sighting>,
    /// The last verdict that was not `unknown`.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Episode {
    pub clock: ClockName,
    /// The worst that it came to: slow, stalled or refused.
    pub verdict: Verdict,
    /// From the last progress before it to the first after it.
    pub period: Period,
    pub slow_at: Option<Timestamp>,
    /// When it was declared stalled or refused.
    pub declared_at: Option<Timestamp>,
    /// A stall holds until there is progress later than this.
    pub holds_after: Option<Timestamp>,
    pub causes: Vec<Cause>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub waiting_on: Vec<String>,
    pub finding: Option<Explanation>,
    /// If the finding is only a suspect: its subject, and those of the other suspects.
    pub suspects: Vec<String>,
    /// A checksum of the finding's words without their ages, which tells one message about a subject from another.
    pub wording: u32,
    pub stood_for: SignedDuration,
}

/// A finding as it read at the time. Its kind and reason are plain text, because another release may have saved it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub kind: String,
    pub subject: String,
    pub reason: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    pub next: String,
    pub next_changes_cluster: bool,
    pub blocking: bool,
    pub operator: Option<String>,
    pub node: Option<String>,
    #[serde(serialize_with = "whole_seconds")]
    pub since: Option<Timestamp>,
}

/// When a cause, or something that threatened to become one, first showed.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    pub at: Timestamp,
    pub kind: String,
    pub subject: String,
    pub message: String,
    /// A suspect that is then proven gets a second entry in the timeline.
    pub is_suspect: bool,
    pub stood_for: SignedDuration,
}

impl Cause {
    fn subject(&self) -> Option<(&str, &str)> {
        self.finding.as_ref().map(|finding| (finding.kind.as_str(), finding.subject.as_str()))
    }
}

impl Sighting {
    fn is_like(&self, other: &Self) -> bool {
        (&self.kind, &self.subject, self.is_suspect) == (&other.kind, &other.subject, other.is_suspect)
    }
}

impl Episode {
    pub fn is_open(&self) -> bool {
        self.period.until.is_none()
    }

    pub fn is_stall(&self) -> bool {
        self.verdict != Verdict::Slow
    }

    /// The subject that stood longest, in the words that it had longest. Others show in the seconds of recovery.
    pub fn cause(&self) -> Option<&Cause> {
        let of_subject = |cause: &Cause| -> SignedDuration {
            self.causes.iter().filter(|other| other.subject() == cause.subject()).map(|other| other.stood_for).sum()
        };
        self.causes.iter().max_by_key(|cause| (cause.finding.is_some(), of_subject(cause), cause.stood_for))
    }

    pub fn note_cause(&mut self, mut cause: Cause) {
        let is_same = |known: &Cause| known.subject() == cause.subject() && known.wording == cause.wording;
        if let Some(index) = self.causes.iter().position(is_same) {
            let known = self.causes.remove(index);
            let stood_for = known.stood_for + cause.stood_for;
            // A message that shows for an instant must not replace one that stood for an hour.
            cause = Cause { stood_for, ..if cause.stood_for.as_secs() > 0 { cause } else { known } };
        }
        self.causes.sort_by_key(|cause| -cause.stood_for);
        self.causes.truncate(MOST_CAUSES - 1);
        self.causes.push(cause);
    }
}

impl Episodes {
    /// Adds the open stalls, which hold until there is progress, and the past ones, which the pace leaves out.
    pub fn add_stalls_to(&self, stalls: &mut Stalls) {
        for episode in self.all.iter().filter(|episode| episode.verdict == Verdict::Stalled) {
            if let (true, Some(after)) = (episode.is_open(), episode.holds_after) {
                stalls.open.push((episode.clock.clone(), after));
            }
            if episode.clock == ClockName::ControlPlane {
                stalls.of_control_plane.push(episode.period);
            }
        }
    }

    /// When the oldest stall of `phase` that still holds was declared.
    pub fn stalled_at(&self, phase: Phase) -> Option<Timestamp> {
        let stalls = self.all.iter().filter(|episode| episode.is_open() && episode.verdict == Verdict::Stalled);
        stalls.filter(|episode| episode.clock.phase() == phase).filter_map(|episode| episode.declared_at).min()
    }

    /// Notes the time from `since` to the status's own, in which nothing changed but the time.
    pub fn observe(&mut self, status: &Status, since: Timestamp) {
        let (verdict, readings) = (status.judgement.verdict, &status.judgement.readings);
        if verdict != Verdict::Unknown {
            self.verdict = Some(verdict);
        }
        let request = status.situation.journal.request.as_ref();
        let refused = request.filter(|request| verdict == Verdict::Refused && request.refused_at.is_some());
        let refused_clock = refused.map(|request| ClockName::Request(request.release.clone()));

        for episode in self.all.iter_mut().filter(|episode| episode.is_open()) {
            match readings.iter().find(|reading| reading.clock.name == episode.clock) {
                Some(reading) => episode.period.until = end(episode, reading, since),
                None if verdict == Verdict::Unknown || refused_clock.as_ref() == Some(&episode.clock) => {}
                None => episode.period.until = Some(since),
            }
        }
        for reading in readings.iter().filter(|reading| reading.verdict.is_slow_or_stalled()) {
            self.note_reading(reading, since, status.now);
        }
        if let (Some(clock), Some(refused_at)) = (refused_clock, refused.and_then(|request| request.refused_at)) {
            let episode = self.open(clock, refused_at);
            (episode.verdict, episode.period.since) = (Verdict::Refused, episode.period.since.min(refused_at));
            episode.declared_at.get_or_insert(since);
        }
    }

    fn note_reading(&mut self, Reading { clock, verdict }: &Reading, since: Timestamp, now: Timestamp) {
        let (Some(progress), Some((_, deadline))) = (clock.progress, clock.deadline()) else { return };
        let quiet_since = clock.runs_out(progress.latest, SignedDuration::ZERO);
        let episode = self.open(clock.name.clone(), quiet_since);
        let slow_from = clock.slow_from().filter(|slow| *slow <= now && *slow < deadline.latest);
        if !episode.is_stall() && deadline.latest > since {
            episode.slow_at = episode.slow_at.or(slow_from.map(|slow| slow.max(since)));
        }
        if *verdict == Verdict::Stalled {
            if !episode.is_stall() {
                (episode.verdict, episode.period.since) = (Verdict::Stalled, quiet_since);
                episode.declared_at = Some(deadline.latest.max(since).min(now));
            }
            episode.holds_after = episode.holds_after.max(Some(progress.latest));
        }
    }

    /// The open episode of `clock`, which has not moved since `quiet_since`.
    fn open(&mut self, clock: ClockName, quiet_since: Timestamp) -> &mut Episode {
        let last = self.all.iter().rposition(|episode| episode.clock == clock);
        // An episode that ended without any progress was only closed by a restart, so it is opened again.
        let goes_on = last.filter(|index| self.all[*index].period.until.is_none_or(|until| quiet_since < until));
        let index = goes_on.unwrap_or_else(|| {
            self.make_room();
            let period = Period { since: quiet_since, until: None };
            let (slow_at, declared_at, holds_after, causes) = (None, None, None, Vec::new());
            self.all.push(Episode { clock, verdict: Verdict::Slow, period, slow_at, declared_at, holds_after, causes });
            self.all.len() - 1
        });
        self.all[index].period.until = None;
        &mut self.all[index]
    }

    /// When the list is full, drops the shortest episode that has ended. A stall outlasts any slow spell.
    fn make_room(&mut self) {
        let weight =
            |episode: &Episode| Some((episode.is_stall(), episode.period.until?.duration_since(episode.period.since)));
        let ended = self.all.iter().enumerate().filter_map(|(index, episode)| Some((weight(episode)?, index)));
        if let Some((_, least)) = ended.min()
            && self.all.len() >= MOST_EPISODES
        {
            self.all.remove(least);
        }
    }

    /// `shown` is what stands in the way now. One that passed within a minute is forgotten.
    pub fn note_sighting(&mut self, shown: Option<Sighting>) {
        let is_shown = |known: &Sighting| shown.as_ref().is_some_and(|shown| known.is_like(shown));
        self.sightings.retain(|known| known.stood_for >= WORTH_TELLING || is_shown(known));
        let Some(shown) = shown else { return };
        if let Some(known) = self.sightings.iter_mut().find(|known| known.is_like(&shown)) {
            known.stood_for += shown.stood_for;
        } else if self.sightings.len() < MOST_SIGHTINGS {
            let open = self.all.iter().filter(|episode| episode.is_open());
            let at = open.filter_map(|episode| episode.slow_at.or(episode.declared_at)).fold(shown.at, Timestamp::max);
            self.sightings.push(Sighting { at, ..shown });
        }
    }

    /// Ends the episodes that are still open. The control plane's ended with its update at the latest.
    pub fn close(&mut self, at: Timestamp, control_plane_finished: Option<Timestamp>) {
        for episode in self.all.iter_mut().filter(|episode| episode.is_open()) {
            let bound = control_plane_finished
                .filter(|end| episode.clock == ClockName::ControlPlane && *end > episode.period.since);
            episode.period.until = Some(bound.map_or(at, |bound| bound.min(at)));
        }
    }

    /// Drops the causes that a post-mortem does not tell.
    pub fn trim(&mut self) {
        for episode in &mut self.all {
            episode.causes = Vec::from_iter(episode.cause().cloned());
        }
    }

    /// Stops holding the open stalls, so that other limits judge them afresh.
    pub fn let_go(&mut self) {
        self.all.iter_mut().for_each(|episode| episode.holds_after = None);
    }
}

/// When an open episode ended, if its clock shows that it has.
fn end(episode: &Episode, reading: &Reading, since: Timestamp) -> Option<Timestamp> {
    let progress = reading.clock.progress?;
    let has_ended = match reading.verdict {
        Verdict::Ok => true,
        Verdict::Slow => episode.is_stall(),
        Verdict::Unknown => episode.holds_after.is_some_and(|after| progress.earliest > Some(after)),
        _ => false,
    };
    has_ended.then_some(if progress.latest > episode.period.since { progress.latest } else { since })
}
