//! How fast this cluster upgrades when nothing stalls. The estimate and the forecast both go by it.
//!
//! All lengths here are seconds.

pub mod past;
pub mod shares;

use super::journal::Journal;
use super::journal::when::Period;
use crate::model::view::ClusterView;
use crate::model::view::pool::MASTER;
use crate::model::view::pool::PoolView;
use jiff::{SignedDuration, Timestamp};
use past::PastUpgrade;
use shares::Shares;

/// A control plane that took longer had stalled, however its other upgrades went.
const LONGEST_USUAL: i64 = 10 * 3600;
/// A node takes five minutes or more in a cloud, and its reboot alone over fifteen on bare metal.
const UNTIMED_WAVE: Range = Range { low: 5 * 60, likely: 7 * 60, high: 30 * 60 };

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: i64,
    pub likely: i64,
    pub high: i64,
}

impl Range {
    /// Real clusters' upgrades are within half and twice their median about three times in four.
    pub fn around(likely: i64) -> Self {
        Self { low: likely / 2, likely, high: likely.saturating_mul(2) }
    }

    pub fn times(self, factor: f64) -> Self {
        let scaled = |length: i64| (length as f64 * factor).round() as i64;
        Self { low: scaled(self.low), likely: scaled(self.likely), high: scaled(self.high) }
    }

    /// One after the other.
    pub fn then(self, next: Self) -> Self {
        let sum = i64::saturating_add;
        Self { low: sum(self.low, next.low), likely: sum(self.likely, next.likely), high: sum(self.high, next.high) }
    }

    /// Both at once.
    pub fn alongside(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), likely: self.likely.max(other.likely), high: self.high.max(other.high) }
    }
}

/// One round of the nodes that a pool updates at once.
#[derive(Clone, Copy)]
pub struct Wave {
    pub length: Range,
    pub basis: WaveBasis,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WaveBasis {
    OwnNodes,
    Masters,
    Assumed,
}

pub struct Pace<'a> {
    view: &'a ClusterView,
    journal: &'a Journal,
    /// The control plane's stalls that were watched, in this upgrade and in earlier ones.
    stalls: &'a [Period],
}

impl<'a> Pace<'a> {
    pub fn new(view: &'a ClusterView, journal: &'a Journal, stalls: &'a [Period]) -> Self {
        Self { view, journal, stalls }
    }

    /// The time from `from` to `to` in which the control plane was not stalled.
    pub fn time_at_work(&self, from: Timestamp, to: Timestamp) -> i64 {
        let stalled: SignedDuration = self.stalls.iter().map(|stall| stall.between(from, to)).sum();
        (to.duration_since(from) - stalled).as_secs()
    }

    /// The lengths of past control-plane updates, shortest first. History does not show a stall, so one that took more
    /// than twice as long as both the quickest and what is usual for the cluster's size is left out.
    pub fn past_lengths(&self) -> Vec<i64> {
        let at_work = |past: &PastUpgrade| self.time_at_work(past.started_at, past.completed_at);
        let mut lengths: Vec<i64> = past::past_upgrades(&self.view.upgrade.history).iter().map(at_work).collect();
        lengths.sort_unstable();
        let quickest = lengths.first().copied().unwrap_or_default();
        let longest = quickest.max(self.usual_for_size()).saturating_mul(2).min(LONGEST_USUAL);
        lengths.retain(|length| (1..=longest).contains(length));
        lengths
    }

    /// The median of those, or of two the lower.
    pub fn control_plane(&self) -> i64 {
        let lengths = self.past_lengths();
        lengths.get(lengths.len().saturating_sub(1) / 2).copied().unwrap_or_else(|| self.usual_for_size())
    }

    fn usual_for_size(&self) -> i64 {
        Shares::of(self.view).usual_seconds()
    }

    pub fn wave(&self, pool: &PoolView) -> Wave {
        match (self.timed_wave(pool.name()), self.timed_wave(MASTER)) {
            (Some(own), _) => Wave { length: Range::around(own), basis: WaveBasis::OwnNodes },
            (None, Some(of_masters)) => Wave { length: Range::around(of_masters), basis: WaveBasis::Masters },
            (None, None) => Wave { length: UNTIMED_WAVE, basis: WaveBasis::Assumed },
        }
    }

    fn timed_wave(&self, pool: &str) -> Option<i64> {
        self.journal.pools.get(pool)?.waves.length()
    }
}
