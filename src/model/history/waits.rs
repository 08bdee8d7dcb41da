//! How long the upgrade has waited on each operator. The times of its version do not tell: one operator reports the new
//! version at once and is then unhealthy for hours, and meanwhile the next is never begun.

use super::account::Span;
use crate::model::status::Status;
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeMap;

/// In seconds. A smaller difference is from blips, and from the ClusterVersion's message being late.
const MATTERS_FROM: i64 = 10 * 60;

#[derive(Clone, Debug)]
pub struct Waits {
    /// With when it was last awaited.
    totals: BTreeMap<String, (SignedDuration, Timestamp)>,
    counted_until: Timestamp,
}

impl Waits {
    /// What is awaited at first sight has been so since the last progress.
    pub fn begin(status: &Status) -> Self {
        let since = status.situation.past(status.judgement.last_progress).unwrap_or(status.situation.now);
        let mut waits = Self { totals: BTreeMap::new(), counted_until: since };
        waits.count(status);
        waits
    }

    pub fn count(&mut self, status: &Status) {
        let now = status.situation.now;
        let length = now.duration_since(self.counted_until).max(SignedDuration::ZERO);
        self.counted_until = now;
        if status.situation.facts.visibility.lost_since(&[]).is_none() {
            for name in &status.awaited.operators {
                let (total, last) = self.totals.entry((*name).to_owned()).or_default();
                (*total, *last) = (*total + length, now);
            }
        }
    }

    /// `unseen` is how many seconds of the upgrade nobody watched, and `now` is given while it goes on.
    pub fn correct(&self, operator: &mut Span, unseen: i64, now: Option<Timestamp>) {
        let known = self.totals.get(&operator.name);
        let (waited, own) = (known.map_or(0, |(total, _)| total.as_secs()), operator.seconds.unwrap_or_default());
        if (waited - MATTERS_FROM..=waited + unseen + MATTERS_FROM).contains(&own) {
            return;
        }
        let Some((total, last)) = known.filter(|_| waited >= 60 || operator.done) else {
            (operator.started_at, operator.seconds) = (None, None);
            return;
        };
        if waited > own {
            operator.done &= Some(*last) != now;
            operator.finished_at = operator.done.then_some(*last);
        }
        let began = last.checked_sub(*total).ok();
        operator.started_at = if waited > own { operator.started_at.or(began) } else { began };
        operator.seconds = Some(waited);
    }
}
