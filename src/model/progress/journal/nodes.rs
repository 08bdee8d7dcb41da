//! The nodes' part of the journal, and what their steps do for their pools.

use super::node::{NodeRecord, Trip};
use super::pool::{MOST_ROUNDS, PoolRecord};
use super::when::{Dating, When};
use crate::model::platform::membership::Member;
use crate::model::platform::milestones::{Evidence, Milestone, Step, Subject};
use crate::model::platform::{Facts, node};
use crate::resource::{Node, non_empty};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub const MOST_SLOWEST: usize = 5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Nodes {
    records: BTreeMap<String, NodeRecord>,
    /// The longest of the trips that have ended.
    pub slowest: Vec<FinishedTrip>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FinishedTrip {
    pub node: String,
    pub pool: String,
    pub began_at: Timestamp,
    pub finished_at: Timestamp,
}

/// What a milestone of a node means beyond itself.
struct Effect {
    /// It moves the pool's clock.
    counts: bool,
    is_mended: bool,
    finished_trip: Option<Box<Trip>>,
}

impl Nodes {
    pub fn get(&self, name: &str) -> Option<&NodeRecord> {
        self.records.get(name)
    }

    pub fn trip(&self, name: &str) -> Option<&Trip> {
        self.get(name)?.trip.as_deref()
    }

    pub fn trips(&self) -> impl Iterator<Item = (&str, &Trip)> {
        self.records.iter().filter_map(|(name, record)| Some((name.as_str(), record.trip.as_deref()?)))
    }

    /// Trips that are under way go on, but nothing that was finished counts towards the new upgrade.
    pub(super) fn begin_upgrade(&mut self) {
        self.slowest.clear();
        self.records.values_mut().for_each(|record| record.finished_trips = 0);
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&str, &NodeRecord) -> bool) {
        self.records.retain(|name, record| keep(name, record));
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.records.remove(name);
    }

    /// `members` are of one pool, whose record is `pool`.
    pub(super) fn observe(&mut self, members: &[&Member], pool: &mut PoolRecord, facts: &Facts, dating: Dating) {
        let mut found = Vec::new();
        for member in members {
            self.observe_one(member, pool, facts, dating, &mut found);
        }
        // A finish makes room for the steps of the next node, in whichever order the two were seen.
        found.sort_by_key(|(milestone, _)| milestone.step != Step::Finished);
        let (milestones, effects): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let times = dating.date(&milestones, pool.progress);
        let at_once = members.first().map_or(1, |member| at_once(facts, &member.pool));

        for ((milestone, effect), when) in milestones.iter().zip(effects).zip(times) {
            let Subject::Node(name) = &milestone.subject else { continue };
            if milestone.step == Step::Picked {
                pool.note_pick(dating);
            }
            if effect.counts && pool.admits(milestone.step, at_once) {
                pool.advance(when);
                if effect.is_mended {
                    pool.mended = When::last_of([pool.mended, when]);
                }
            }
            if let Some(trip) = effect.finished_trip {
                self.note_finished(name, &trip, when, pool);
            } else if milestone.step != Step::Finished
                && let Some(trip) = self.records.get_mut(name).and_then(|record| record.trip.as_mut())
            {
                trip.progress = When::last_of([trip.progress, when]).or(Some(dating.unseen()));
            }
        }
    }

    fn observe_one(
        &mut self,
        member: &Member,
        pool: &PoolRecord,
        facts: &Facts,
        dating: Dating,
        found: &mut Vec<(Milestone, Effect)>,
    ) {
        let (node, name) = (&member.node, &member.node.metadata.name);
        let record = self.records.entry(name.clone()).or_default();
        let news = record.observe(node, &member.pool, dating);
        let milestone = |step, evidence| Milestone { subject: Subject::Node(name.clone()), step, evidence };
        let effect = |counts, finished_trip| Effect { counts, is_mended: news.is_mended, finished_trip };

        if news.has_finished {
            let counts = record.finished_trips <= MOST_ROUNDS || facts.is_hosted();
            found.push((milestone(Step::Finished, finish(member, facts)), effect(counts, news.finished_trip)));
        } else if dating.is_first()
            && let Some(evidence) = finished_before_first_sight(member, pool, facts)
        {
            found.push((milestone(Step::Finished, evidence), effect(true, None)));
        }
        for step in news.steps {
            found.push((milestone(step, node::evidence(node, step)), effect(true, None)));
        }
    }

    fn note_finished(&mut self, node: &str, trip: &Trip, when: Option<When>, pool: &mut PoolRecord) {
        let Some((began_at, finished_at)) = trip.began_at.zip(when.and_then(When::roughly)) else { return };
        if !trip.was_held_up {
            pool.time_trip(finished_at.duration_since(began_at));
        }
        self.slowest.push(FinishedTrip { node: node.to_owned(), pool: trip.pool.clone(), began_at, finished_at });
        self.slowest.sort_by_key(|trip| Reverse(trip.finished_at.duration_since(trip.began_at)));
        self.slowest.truncate(MOST_SLOWEST);
    }
}

fn at_once(facts: &Facts, pool: &str) -> usize {
    facts.pool(pool).map_or(facts.nodes.census(pool).picked.len().max(1), |pool| pool.max_unavailable as usize)
}

/// In a pool with as many nodes in flight as it allows, the last of them was picked when the last other one finished.
/// A later Ready time on a finished node is then a blip's.
fn finish(Member { node, pool }: &Member, facts: &Facts) -> Evidence {
    let picked = &facts.nodes.census(pool).picked;
    let is_full = facts.pool(pool).is_some_and(|pool| picked.len() >= pool.max_unavailable as usize);
    let time_of = |node: &Node| node.cordoned_at().or(if node.is_down() { node::ready_changed(node) } else { None });
    let times: Option<Vec<_>> = picked.values().map(|node| time_of(node)).collect();
    match times.and_then(|times| times.into_iter().max()) {
        Some(last_picked) if is_full && node::ready_changed(node) > Some(last_picked) => Evidence::Before(last_picked),
        _ => node::evidence(node, Step::Finished),
    }
}

fn finished_before_first_sight(member: &Member, record: &PoolRecord, facts: &Facts) -> Option<Evidence> {
    let node = &member.node;
    if !node.is_done() {
        return None;
    }
    let Some(pool) = facts.pool(&member.pool) else {
        // Without its pool, there is no telling whether it has finished or only had a blip.
        return node::ready_changed(node).map(Evidence::Before);
    };
    // It may be on an earlier target of this rollout, if a second configuration has been rendered since.
    let configuration = node.metadata.annotations.current_config.as_str();
    let has_left_origin = non_empty(&pool.object.status.configuration.name).is_some_and(|name| name != configuration);
    let has_moved = pool.object.target() == Some(configuration) || (pool.object.is_rolling_out() && has_left_origin);
    if !record.rendered || !has_moved {
        return None;
    }
    let rollout_began = facts.machine_config.began_at.or(pool.updated_changed().max(facts.upgrade.started));
    match node.metadata.creation_timestamp {
        // It joined on the new configuration. While no node is in flight, it may have replaced one that owed it.
        Some(created) if Some(created) > rollout_began => {
            let evidence = if pool.node_pool.is_some() { Evidence::At(created) } else { Evidence::Before(created) };
            facts.nodes.census(pool.name()).picked.is_empty().then_some(evidence)
        }
        _ => Some(finish(member, facts)),
    }
}
