//! Joins what two exporters remember of one cluster. For each upgrade, the account that saw more is kept.

use super::memory::{Earlier, Memory};
use crate::model::progress::history::{Outcome, Part, Watch};
use jiff::{SignedDuration, Timestamp};

/// A running exporter saves its state every 2 minutes in an upgrade, and every 10 at rest. After two of those periods, it
/// is gone.
const GONE_AFTER: SignedDuration = SignedDuration::from_mins(4);
const GONE_AT_REST_AFTER: SignedDuration = SignedDuration::from_mins(20);
/// Two replicas never lose and regain sight at quite the same moment. A difference as small as this decides nothing.
const ALIKE_WITHIN: SignedDuration = SignedDuration::from_secs(5);

/// A memory, and the time up to which it was kept.
#[derive(Clone, Copy)]
pub struct Kept<'a> {
    pub memory: &'a Memory,
    pub until: Timestamp,
}

impl<'a> Kept<'a> {
    /// Whether its exporter has stopped saving it.
    pub fn is_abandoned(self, now: Timestamp) -> bool {
        now.duration_since(self.until) > if self.memory.is_watching() { GONE_AFTER } else { GONE_AT_REST_AFTER }
    }

    /// Whether it has an upgrade that `other` lacks, or saw more of one.
    pub fn knows_more_than(self, other: Self, now: Timestamp) -> bool {
        self.memory.parts().any(|part| self.adds(part, other, now))
    }

    /// Whether both are at the same upgrade, and this one saw more of it.
    pub fn saw_more_of_latest(self, other: Self, now: Timestamp) -> bool {
        let Some(own) = self.memory.latest_part() else { return false };
        match other.memory.latest_part() {
            Some(others) => is_same(own, others) && self.adds(own, other, now),
            // The other saw nothing of this upgrade, and found the cluster already at its end.
            None => own.0.is_applied && other.memory.journal.upgrade.started == self.memory.journal.upgrade.started,
        }
    }

    fn adds(self, part: Part, other: Self, now: Timestamp) -> bool {
        let counterpart = other.memory.parts().find(|others| is_same(part, *others));
        let Some(others) = counterpart else { return true };
        // A state cannot show the gaps that came after it was saved, so those count against neither.
        let both_until = self.until.min(other.until);
        let lead = other.missed(others, both_until, now) - self.missed(part, both_until, now);
        // While it goes on, the one that was saved a moment later may just have declared a stall that the other is about to.
        let has_ended = part.0.end.is_some() || others.0.end.is_some();
        lead > ALIKE_WITHIN || (lead.abs() <= ALIKE_WITHIN && has_ended && stalls(part) > stalls(others))
    }

    /// How much of an upgrade was out of its sight. Gaps count up to `until`.
    fn missed(self, (watch, journal, _): Part, until: Timestamp, now: Timestamp) -> SignedDuration {
        let end = watch.end.map_or(until, |(_, end)| end.min(until));
        let began = if watch.is_applied { journal.upgrade.started } else { None };
        let at_start =
            began.map_or(SignedDuration::ZERO, |began| watch.since.duration_since(began).max(SignedDuration::ZERO));
        let in_gaps: SignedDuration = journal.gaps.iter().map(|gap| gap.period.between(watch.since, end)).sum();
        let at_end = match watch.end {
            None if self.is_abandoned(now) => now.duration_since(self.until),
            Some((Outcome::Unfinished, last_seen)) => now.duration_since(last_seen),
            _ => SignedDuration::ZERO,
        };
        at_start + in_gaps + at_end
    }
}

impl Memory {
    /// Adds to the earlier upgrades those of `other` that are missing here, or of which `other` saw more.
    pub fn learn_earlier(&mut self, other: Kept, now: Timestamp) {
        let own = Kept { memory: self, until: now };
        let is_earlier = |part: &Part| match self.latest_part() {
            Some(latest) => !is_same(*part, latest) && part.0.since < latest.0.since,
            None => part.0.end.is_some(),
        };
        let news = other.memory.parts().filter(is_earlier).filter(|part| other.adds(*part, own, now));
        let news: Vec<_> = news.map(|part| Earlier::of(part, (Outcome::Unfinished, other.until))).collect();
        for new in news {
            self.earlier.retain(|known| !is_same(known.part(), new.part()));
            self.earlier.push(new);
        }
        self.earlier.sort_by_key(|earlier| earlier.watch.since);
        self.make_room();
    }
}

fn stalls((.., episodes): Part) -> usize {
    episodes.all.iter().filter(|episode| episode.is_stall()).count()
}

fn is_same((one, ones_journal, _): Part, (other, others_journal, _): Part) -> bool {
    let (ones, others) = (&ones_journal.upgrade, &others_journal.upgrade);
    let begins_before_end_of = |watch: &Watch, other: &Watch| other.end.is_none_or(|(_, end)| watch.since < end);
    // Several requests may be refused under one release, one after another.
    let overlap = begins_before_end_of(one, other) && begins_before_end_of(other, one);
    one.is_applied == other.is_applied
        && (&ones.release, ones.started) == (&others.release, others.started)
        && (one.is_applied || overlap)
}
