//! The nodes that took longest, from being picked to being done.

use super::account::Span;
use crate::model::facts::{Changed, Facts};
use crate::resource::condition::Type;
use jiff::{SignedDuration, Timestamp};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const MOST_KEPT: usize = 5;
/// A node is done this soon after it is Ready again, however much later that is seen.
const DONE_WITHIN: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug, Default)]
pub struct Trips {
    /// The pool of each node that is on its way, and when it set out.
    in_flight: BTreeMap<String, (String, Timestamp)>,
    slowest: Vec<Span>,
}

impl Trips {
    pub fn observe(&mut self, facts: &Facts, changed: &Changed, now: Timestamp) {
        if changed.membership {
            self.observe_all(facts, now);
        } else {
            changed.nodes.iter().for_each(|name| self.observe_one(facts, name, now));
        }
    }

    pub fn observe_all(&mut self, facts: &Facts, now: Timestamp) {
        let picked = facts.nodes.picked().map(|member| member.node.metadata.name.clone());
        let names: Vec<_> = picked.chain(self.in_flight.keys().cloned()).collect();
        names.iter().for_each(|name| self.observe_one(facts, name, now));
    }

    fn observe_one(&mut self, facts: &Facts, name: &str, now: Timestamp) {
        let Some(member) = facts.nodes.get(name) else {
            // A restart may begin with no sight of the nodes.
            if facts.nodes.len() > 0 {
                self.in_flight.remove(name);
            }
            return;
        };
        if member.node.is_picked() {
            let since = facts.upgrade.since_start(member.node.cordoned_at()).map_or(now, |cordoned| cordoned.min(now));
            self.in_flight.entry(name.to_owned()).or_insert_with(|| (member.pool.clone(), since));
        } else if let Some((pool, since)) = self.in_flight.remove(name) {
            let back = member.node.status.conditions.true_since(Type::Ready).filter(|back| *back > since);
            let done = back.filter(|back| now.duration_since(*back) > DONE_WITHIN).unwrap_or(now);
            self.slowest.push(Span::new(name, true, Some(since), Some(done)).within(&pool));
            keep_slowest(&mut self.slowest, now);
        }
    }

    pub fn slowest(&self, now: Timestamp) -> Vec<Span> {
        let mut oldest: Vec<_> = self.in_flight.iter().collect();
        oldest.sort_by_key(|(_, (_, since))| *since);
        let unfinished = oldest.into_iter().take(MOST_KEPT);
        let mut spans = self.slowest.clone();
        spans.extend(unfinished.map(|(name, (pool, since))| Span::new(name, false, Some(*since), None).within(pool)));
        keep_slowest(&mut spans, now);
        spans
    }
}

fn keep_slowest(spans: &mut Vec<Span>, now: Timestamp) {
    spans.sort_by_key(|span| {
        Reverse(span.started_at.map(|since| span.finished_at.unwrap_or(now).duration_since(since)))
    });
    spans.truncate(MOST_KEPT);
}
