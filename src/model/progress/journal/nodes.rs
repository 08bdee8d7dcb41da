//! The nodes' part of the journal, and what their steps do for their pools.

use super::dating::Dating;
use super::node::{NodeRecord, Trip};
use super::pool::PoolRecord;
use super::pool_clock::MOST_ROUNDS;
use super::when::When;
use crate::model::view::ClusterView;
use crate::model::view::milestone::{Evidence, Milestone, Step, Subject};
use crate::model::view::node::{Activity, NodeView};
use jiff::Timestamp;
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub const MOST_SLOWEST: usize = 5;

#[derive(Clone, Debug, Default)]
pub struct Nodes {
    pub records: BTreeMap<String, NodeRecord>,
    /// The longest of the trips that have ended.
    pub slowest: Vec<FinishedTrip>,
}

#[derive(Clone, Debug)]
pub struct FinishedTrip {
    pub node: String,
    pub pool: String,
    pub began_at: Timestamp,
    pub finished_at: Timestamp,
}

/// What a milestone of a node means beyond itself.
struct Consequence {
    /// It moves the pool's clock.
    counts: bool,
    is_repaired: bool,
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

    /// The pool has finished, and its owner may update it again under the same control plane.
    pub(super) fn forget_finishes(&mut self, pool: &str, view: &ClusterView) {
        let members =
            self.records.iter_mut().filter(|(name, _)| view.nodes.get(name).is_some_and(|node| node.pool == pool));
        members.for_each(|(_, record)| record.finished_trips = 0);
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&str, &NodeRecord) -> bool) {
        self.records.retain(|name, record| keep(name, record));
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.records.remove(name);
    }

    /// `members` are of one pool, whose record is `pool`.
    pub(super) fn observe(&mut self, members: &[&NodeView], pool: &mut PoolRecord, view: &ClusterView, dating: Dating) {
        let mut found = Vec::new();
        for node in members {
            self.observe_one(node, view, dating, &mut found);
        }
        if dating.is_first() {
            found.extend(finishes_before_first_sight(members, pool, view));
        }
        // Each step counts only a few times between two finishes. Finishes are handled first, so that the steps of the
        // next node count.
        found.sort_by_key(|(milestone, _)| milestone.step != Step::Finished);
        let (milestones, consequences): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let times = dating.date(&milestones, pool.clock.by_steps);
        let at_once = members.first().map_or(1, |node| at_once(view, &node.pool));

        for ((milestone, consequence), when) in milestones.iter().zip(consequences).zip(times) {
            let Subject::Node(name) = &milestone.subject else { continue };
            if milestone.step == Step::Picked {
                pool.clock.note_pick(dating);
            }
            if consequence.counts && pool.clock.admits(milestone.step, at_once) {
                pool.clock.advance(when);
                if consequence.is_repaired {
                    pool.clock.mended = When::last_of([pool.clock.mended, when]);
                }
            }
            if let Some(trip) = consequence.finished_trip {
                self.note_finished(name, &trip, when, pool);
            } else if milestone.step != Step::Finished
                && let Some(trip) = self.records.get_mut(name).and_then(|record| record.trip.as_mut())
            {
                trip.progress = When::last_of([trip.progress, when]).or(Some(dating.unseen()));
            }
        }
        self.observe_drains(members, pool, view, dating);
    }

    /// A drain makes progress each time the number of pods that it must still evict reaches a new low.
    fn observe_drains(&mut self, members: &[&NodeView], pool: &mut PoolRecord, view: &ClusterView, dating: Dating) {
        let when = dating.unseen();
        let mut moving_pool = None;
        for node in members {
            let (Some(trip), Some(count)) = (self.draining(&node.name), view.pods_to_evict.on(&node.name)) else {
                continue;
            };
            if !trip.count_pods(count) {
                continue;
            }
            trip.note_drain_moved(when);
            moving_pool = Some(&node.pool);
            // If the end of this drain would not count, as when nodes are replaced for ever, its pods do not either.
            if pool.clock.has_room_for(Step::Drained, at_once(view, &node.pool)) {
                pool.clock.advance(Some(when));
                if node.is_degraded() {
                    pool.clock.mended = When::last_of([pool.clock.mended, Some(when)]);
                }
            }
        }
        // Pods are listed for the oldest drains only. The others are taken to move as long as one of those does.
        for name in moving_pool.into_iter().flat_map(|pool| view.nodes.census(pool).picked.keys()) {
            if let (Some(trip), None) = (self.draining(name), view.pods_to_evict.on(name)) {
                trip.note_drain_moved(when);
            }
        }
    }

    fn draining(&mut self, name: &str) -> Option<&mut Trip> {
        self.records.get_mut(name)?.trip.as_deref_mut().filter(|trip| trip.activity == Activity::Draining)
    }

    fn observe_one(
        &mut self,
        node: &NodeView,
        view: &ClusterView,
        dating: Dating,
        found: &mut Vec<(Milestone, Consequence)>,
    ) {
        let name = &node.name;
        let record = self.records.entry(name.clone()).or_default();
        let news = record.observe(node, dating);
        let milestone = |step, evidence| Milestone { subject: Subject::Node(name.clone()), step, evidence };
        let consequence = |counts, finished_trip| Consequence { counts, is_repaired: news.is_repaired, finished_trip };

        if news.has_finished {
            let counts = record.finished_trips <= MOST_ROUNDS;
            found.push((milestone(Step::Finished, finish(node, view)), consequence(counts, news.finished_trip)));
        }
        for step in news.steps {
            // If the pool still says Updated, its status is older than this node's update. Without the time of the
            // cordon, all that is known is that the node was picked before now.
            let is_ahead_of_pool = step == Step::Picked
                && node.cordoned_at.is_none()
                && view.pool(&node.pool).is_some_and(|pool| pool.is_updated == Some(true));
            let evidence = if is_ahead_of_pool { Evidence::Before(dating.now) } else { node.evidence(step) };
            found.push((milestone(step, evidence), consequence(true, None)));
        }
    }

    fn note_finished(&mut self, node: &str, trip: &Trip, when: Option<When>, pool: &mut PoolRecord) {
        let Some((began_at, finished_at)) = trip.began_at.zip(when.and_then(When::roughly)) else { return };
        if !trip.was_held_up {
            pool.waves.time_trip(finished_at.duration_since(began_at));
        }
        self.slowest.push(FinishedTrip { node: node.to_owned(), pool: trip.pool.clone(), began_at, finished_at });
        self.slowest.sort_by_key(|trip| Reverse(trip.finished_at.duration_since(trip.began_at)));
        self.slowest.truncate(MOST_SLOWEST);
    }
}

fn at_once(view: &ClusterView, pool: &str) -> usize {
    view.pool(pool).map_or(view.nodes.census(pool).picked.len().max(1), |pool| pool.max_unavailable as usize)
}

/// In a pool with as many nodes in flight as it allows, the last of them was picked when the last other one finished.
/// A later Ready time on a finished node is then a blip's.
fn finish(node: &NodeView, view: &ClusterView) -> Evidence {
    let picked = &view.nodes.census(&node.pool).picked;
    let is_full = view.pool(&node.pool).is_some_and(|pool| picked.len() >= pool.max_unavailable as usize);
    let time_of = |node: &NodeView| node.cordoned_at.or(if node.is_down { node.ready_changed } else { None });
    let times: Option<Vec<_>> = picked.values().map(|node| time_of(node)).collect();
    match times.and_then(|times| times.into_iter().max()) {
        Some(last_picked) if is_full && node.ready_changed > Some(last_picked) => Evidence::Before(last_picked),
        _ => node.evidence(Step::Finished),
    }
}

fn finishes_before_first_sight(
    members: &[&NodeView],
    record: &PoolRecord,
    view: &ClusterView,
) -> Vec<(Milestone, Consequence)> {
    let changed = members.first().and_then(|node| view.rollout_changed(view.pool(&node.pool)?));
    let rollout_began = view.machine_config.began_at.or(changed.max(view.upgrade.started));
    let finishes = members.iter().filter_map(|node| {
        let evidence = evidence_of_finish(node, record, view, rollout_began)?;
        let milestone = Milestone { subject: Subject::Node(node.name.clone()), step: Step::Finished, evidence };
        Some((milestone, Consequence { counts: true, is_repaired: false, finished_trip: None }))
    });
    finishes.collect()
}

/// `None` if the node has not taken this upgrade.
fn evidence_of_finish(
    node: &NodeView,
    record: &PoolRecord,
    view: &ClusterView,
    rollout_began: Option<Timestamp>,
) -> Option<Evidence> {
    if !node.is_done {
        return None;
    }
    let Some(pool) = view.pool(&node.pool) else {
        // Without its pool, there is no telling whether it has finished or only had a blip.
        return node.ready_changed.map(Evidence::Before);
    };
    // It may be on an earlier target of this rollout, if a second configuration has been rendered since.
    let configuration = node.configuration.as_str();
    let has_left_origin = pool.origin.as_ref().is_some_and(|name| name != configuration);
    let has_moved = pool.is_target(configuration) || (pool.is_rolling_out() && has_left_origin);
    if !record.is_rendered() || !has_moved {
        return None;
    }

    match node.created_at {
        // The node joined with the new configuration. If no node is being updated, it may have replaced an outdated
        // one.
        Some(created) if Some(created) > rollout_began => {
            let evidence = if pool.own_schedule.is_some() { Evidence::At(created) } else { Evidence::Before(created) };
            view.nodes.census(pool.name()).picked.is_empty().then_some(evidence)
        }
        _ => Some(finish(node, view)),
    }
}
