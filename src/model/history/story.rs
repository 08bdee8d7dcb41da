//! One upgrade's account while it is being written, from the request to the last node.

use super::account::{Account, Event, EventKind, Gap, Outcome, Stall};
use super::nodes::Trips;
use super::waits::Waits;
use super::{spans, timeline};
use crate::model::diagnosis::finding::{Finding, FindingKind};
use crate::model::diagnosis::{Diagnosis, chain};
use crate::model::facts::upgrade::Upgrade;
use crate::model::status::Status;
use crate::model::status::phase::Phase;
use crate::model::status::verdict::Verdict;
use crate::resource::Kind;
use crate::snapshot::Snapshot;
use jiff::Timestamp;
use std::collections::BTreeSet;

const MOST_EVENTS: usize = 60;
const MOST_STALLS: usize = 20;
const MOST_GAPS: usize = 20;

#[derive(Clone, Debug)]
pub struct Story {
    /// Its timeline has only the events that cannot be told from the rest of it.
    account: Account,
    /// It has got past the request.
    has_applied: bool,
    pub trips: Trips,
    pub waits: Waits,
    /// Since all was last well.
    causes: BTreeSet<(FindingKind, String)>,
}

impl Story {
    pub fn begin(status: &Status) -> Self {
        let now = status.situation.now;
        let mut story = Self {
            account: Account { watched_from: Some(now), ..Account::new(now) },
            has_applied: false,
            trips: Trips::default(),
            waits: Waits::begin(status),
            causes: BTreeSet::new(),
        };
        story.trips.observe_all(status.situation.facts, now);
        if status.is(Phase::Requested) {
            let made_at = status.situation.ledger.request.as_ref().and_then(|request| request.made_at);
            let message = format!("{} was asked for.", status.target().unwrap_or("A release"));
            story.add_event(made_at.unwrap_or(now), EventKind::Requested, message);
        }
        story
    }

    pub fn is_open(&self) -> bool {
        self.account.outcome == Outcome::Unfinished
    }

    fn is_of(&self, upgrade: &Upgrade) -> bool {
        self.has_applied && self.account.started_at == upgrade.started
    }

    pub fn has_finished(&self, upgrade: &Upgrade) -> bool {
        self.account.outcome == Outcome::Finished && self.is_of(upgrade)
    }

    /// Whether the cluster is still at this upgrade, or may be.
    pub fn is_about(&self, status: &Status) -> bool {
        let upgrade = &status.situation.facts.upgrade;
        match status.phase {
            None => true,
            Some(Phase::Installing) => false,
            Some(Phase::Requested) => !self.has_applied,
            Some(_) if self.has_applied => self.is_of(upgrade),
            // It may have been accepted and have finished, all out of sight.
            Some(Phase::Idle) => upgrade.completed() > self.account.watched_from,
            Some(Phase::ControlPlane | Phase::Workers) => true,
        }
    }

    /// A node that still owes the release can turn up after the end.
    pub fn goes_on_in(&self, status: &Status) -> bool {
        self.is_open() || (status.is(Phase::Workers) && self.is_of(&status.situation.facts.upgrade))
    }

    /// Ends it, because the cluster has turned to something else.
    pub fn give_way(&mut self, status: &Status) {
        let situation = &status.situation;
        if self.is_of(&situation.facts.upgrade) && situation.ledger.pools.iter().all(|pool| !pool.pending) {
            self.finish(status);
        } else {
            self.end(if self.has_applied { Outcome::Replaced } else { Outcome::Withdrawn }, situation.now);
        }
    }

    pub fn note(&mut self, status: &Status, snapshot: &Snapshot) {
        let (upgrade, now) = (&status.situation.facts.upgrade, status.situation.now);
        (self.account.until, self.account.outcome) = (now, Outcome::Unfinished);
        match status.phase {
            None | Some(Phase::Installing) => {}
            Some(Phase::Requested) => self.account.from.clone_from(&upgrade.target),
            Some(Phase::ControlPlane | Phase::Workers | Phase::Idle) => {
                self.has_applied = true;
                self.account.from.clone_from(&upgrade.from);
                (self.account.started_at, self.account.control_plane_finished_at) =
                    (upgrade.started, upgrade.completed());
            }
        }
        if status.phase.is_some() {
            self.account.target = status.target().map(str::to_owned);
        }
        self.note_sight(status, snapshot);
        if status.judgement.verdict != Verdict::Unknown {
            self.note_verdict(status, snapshot);
        }
        if status.is(Phase::Idle) {
            self.finish(status);
        }
    }

    pub fn keep_times(&mut self, status: &Status) {
        if self.is_of(&status.situation.facts.upgrade) {
            spans::keep(&mut self.account, status);
        }
    }

    fn finish(&mut self, status: &Status) {
        self.keep_times(status);
        let (situation, account) = (&status.situation, &mut self.account);
        account.control_plane_finished_at = situation.facts.upgrade.completed();
        let of_pools = situation.ledger.pools.iter().filter_map(|pool| pool.finished_at).max();
        let has_every_end = situation.ledger.pools.iter().all(|pool| !pool.pending);
        let end = account.control_plane_finished_at.max(of_pools).filter(|_| has_every_end);
        self.end(Outcome::Finished, situation.past(end).unwrap_or(situation.now));
    }

    fn end(&mut self, outcome: Outcome, at: Timestamp) {
        let account = &mut self.account;
        (account.outcome, account.until) = (outcome, at);
        account.stalls.iter_mut().for_each(|stall| _ = stall.until.get_or_insert(at));
        account.gaps.retain(|gap| gap.since < at);
        account.gaps.iter_mut().for_each(|gap| _ = gap.until.get_or_insert(at));
    }

    fn note_sight(&mut self, status: &Status, snapshot: &Snapshot) {
        let (gaps, now) = (&mut self.account.gaps, status.situation.now);
        let is_lost = status.situation.facts.visibility.lost_since(&[]).is_some();
        match gaps.last_mut().filter(|gap| gap.until.is_none()) {
            // One file of a folder ends at the instant at which the next begins.
            Some(gap) if !is_lost && gap.since == now => _ = gaps.pop(),
            Some(gap) if !is_lost => gap.until = Some(now),
            None if is_lost => {
                if gaps.len() >= MOST_GAPS {
                    let length = |gap: &Gap| gap.until.map(|until| until.duration_since(gap.since));
                    let shortest = (0..gaps.len()).min_by_key(|index| length(&gaps[*index]));
                    gaps.remove(shortest.unwrap_or_default());
                }
                let mut losses = Kind::watched().flat_map(|kind| snapshot.losses(kind));
                // The rest is a remedy, which is of no use afterwards.
                let why = losses.next().and_then(|loss| loss.why.split("; ").next()).unwrap_or_default().to_owned();
                gaps.push(Gap { since: now, until: None, seconds: 0, why });
            }
            _ => {}
        }
    }

    fn note_verdict(&mut self, status: &Status, snapshot: &Snapshot) {
        let (verdict, now) = (status.judgement.verdict, status.situation.now);
        if verdict != self.account.verdict {
            self.account.verdict = verdict;
            self.turn_stall(status);
            if !status.is(Phase::Idle) {
                self.add_event(now, EventKind::Verdict, timeline::verdict_message(verdict, &awaited(status)));
            }
        }
        // Pods are in sight only while a drain is long, so this spares nearly every event a diagnosis.
        if verdict == Verdict::Ok && !snapshot.has_any(Kind::Pod) {
            return self.causes.clear();
        }
        let diagnosis = Diagnosis::of(status, snapshot);
        let findings = &diagnosis.findings;
        let Some(cause) = chain::cause(findings, verdict).or(chain::threat(findings, verdict)) else { return };
        if self.causes.len() < MOST_EVENTS && self.causes.insert((cause.kind, cause.subject.clone())) {
            self.add_event(now, EventKind::Cause, cause.message.clone());
        }
        // The remedy removes the cause a moment before there is progress, and leaves a shallower one.
        let is_no_shallower = |known: &Finding| {
            cause.depth() < known.depth() || (cause.kind, &cause.subject) == (known.kind, &known.subject)
        };
        if let Some(stall) = self.account.stalls.last_mut().filter(|stall| stall.until.is_none())
            && stall.cause.as_ref().is_none_or(is_no_shallower)
        {
            stall.cause = Some(cause.clone());
        }
    }

    /// Opens or closes a stall, as the verdict has changed.
    fn turn_stall(&mut self, status: &Status) {
        let (verdict, now, stalls) = (status.judgement.verdict, status.situation.now, &mut self.account.stalls);
        let refused_at = status.situation.ledger.request.as_ref().and_then(|request| request.refused_at);
        let moved = status.situation.past(if verdict == Verdict::Refused {
            refused_at
        } else {
            status.judgement.last_progress
        });
        if let Some(stall) = stalls.last_mut().filter(|stall| stall.until.is_none()) {
            stall.until = Some(moved.filter(|moved| *moved > stall.since).unwrap_or(now));
        }
        if !matches!(verdict, Verdict::Stalled | Verdict::Refused) {
            return;
        }
        let since = moved.unwrap_or(now);
        let is_full = stalls.len() >= MOST_STALLS;
        match stalls.last_mut() {
            // Nothing has moved since: a restart had only forgotten it.
            Some(last) if is_full || (last.verdict == verdict && Some(since) < last.until) => last.until = None,
            _ => {
                stalls.push(Stall { verdict, since, until: None, seconds: 0, waiting_on: awaited(status), cause: None })
            }
        }
    }

    fn add_event(&mut self, at: Timestamp, kind: EventKind, message: String) {
        let events = &mut self.account.timeline;
        // How it began and how it stands matter more than the middle.
        if events.len() >= MOST_EVENTS {
            events.remove(MOST_EVENTS / 2);
        }
        events.push(Event { at, kind, message });
    }

    pub fn account(&self) -> Account {
        let mut account = Account { slowest_nodes: self.trips.slowest(self.account.until), ..self.account.clone() };
        account.measure();
        let unseen = account.missed_at_start() + account.gaps.iter().map(|gap| gap.seconds).sum::<i64>();
        for operator in &mut account.operators {
            self.waits.correct(operator, unseen, self.is_open().then_some(account.until));
        }
        spans::fit_stages_to_operators(&mut account);
        timeline::complete(&mut account);
        account
    }
}

fn awaited(status: &Status) -> Vec<String> {
    let operators = status.awaited.operators.iter().map(|name| (*name).to_owned());
    operators.chain(status.pools_concerned().iter().map(|name| format!("pool {name}"))).collect()
}
