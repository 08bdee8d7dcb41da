//! One pool's part of the journal: where it stands in this upgrade.

use super::dating::{Dating, by_our_clock};
use super::faults::Fault;
use super::machine_config::MachineConfigRecord;
use super::pauses::Pauses;
use super::pool_clock::PoolClock;
use super::reached::Reached;
use super::waves::Waves;
use super::when::When;
use crate::model::view::ClusterView;
use crate::model::view::milestone::{Evidence, Step, Subject};
use crate::model::view::pool::{MASTER, PoolView};
use jiff::SignedDuration;

/// Each kind has its own watch, so a render can be seen this long before machine-config's turn is.
const WATCHES_DIFFER_BY: SignedDuration = SignedDuration::from_mins(4);

#[derive(Clone, Debug, Default)]
pub struct PoolRecord {
    pub stage: PoolStage,
    /// `None` until the pool itself has been seen. Its nodes may be seen before it.
    pub target: Option<Target>,
    pub pauses: Pauses,
    pub fault: Option<Fault>,
    pub clock: PoolClock,
    pub waves: Waves,
    /// The nodes that had the release when they were last counted.
    pub updated: u32,
    /// How far the nodes that lack it are with their trips, added up. It is the highest sum since a node last finished,
    /// so that a node which flaps does not move the percentage.
    pub tenths_in_flight: u32,
}

/// A pool goes through these in order. It goes back to `Rolling` if a node that still owes the release turns up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PoolStage {
    /// It has no nodes, or it has its own schedule and has not moved.
    #[default]
    Apart,
    /// It has nodes to update, and waits for machine-config to begin.
    Queued,
    Rolling,
    Done,
}

/// The configuration that the pool moves its nodes to.
#[derive(Clone, Debug)]
pub struct Target {
    pub name: Option<String>,
    pub since: When,
    pub kind: TargetKind,
}

/// A pool's target goes through these in order, and never back.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum TargetKind {
    /// The pool awaits the render, and calls itself updated meanwhile.
    OfOldRelease,
    Rendered,
    /// The pool was seen with every node updated, so any rollout from now on is a configuration change.
    Reached,
}

impl PoolRecord {
    /// It has nodes that have yet to take this upgrade.
    pub fn is_pending(&self) -> bool {
        matches!(self.stage, PoolStage::Queued | PoolStage::Rolling)
    }

    pub fn is_rolling(&self) -> bool {
        self.stage == PoolStage::Rolling
    }

    pub fn has_part(&self) -> bool {
        self.stage != PoolStage::Apart
    }

    /// Its target is of the new release.
    pub fn is_rendered(&self) -> bool {
        self.target.as_ref().is_some_and(|target| target.kind >= TargetKind::Rendered)
    }

    pub fn has_left(&self) -> bool {
        self.target.as_ref().is_some_and(|target| target.kind == TargetKind::Reached)
    }

    pub fn is_paused(&self) -> bool {
        self.pauses.is_paused()
    }

    pub fn progress(&self) -> Option<When> {
        self.clock.progress()
    }

    /// Whether it is in the upgrade as a whole, and not only through nodes that have moved into it.
    pub(super) fn takes_part(&self, pool: &PoolView, view: &ClusterView) -> bool {
        !self.has_left() && (view.upgrade.is_applying() || pool.outlasts_control_plane(&view.upgrade))
    }

    /// Notes its target, and whether that is the new release's. `turn` is machine-config's.
    pub(super) fn observe_target(&mut self, pool: &PoolView, view: &ClusterView, turn: Option<When>, dating: Dating) {
        let first =
            || Target { name: pool.target.clone(), since: When::until(dating.now), kind: TargetKind::OfOldRelease };
        let target = self.target.get_or_insert_with(first);
        if target.name != pool.target {
            (target.name, target.since) = (pool.target.clone(), dating.unseen());
            self.tenths_in_flight = 0;
            if target.kind >= TargetKind::Rendered {
                self.clock.begin_round();
            }
        }
        let is_past_render = view.machine_config.finished || !view.upgrade.is_applying();
        let has_updated_node = pool.counts_the_release && pool.on_target > 0;
        let shows_render = || turn.is_some_and(|turn| is_render(target.since, turn, pool, view, dating));
        if target.kind == TargetKind::OfOldRelease && (is_past_render || has_updated_node || shows_render()) {
            target.kind = TargetKind::Rendered;
        }
    }

    /// `in_upgrade` says that the pool, or some node in it, has a part in this upgrade.
    pub(super) fn observe_stage(&mut self, pool: &PoolView, in_upgrade: bool, machine_config: MachineConfigRecord) {
        let has_part = pool.total > 0 && (pool.own_schedule.is_none() || in_upgrade || self.has_part());
        let is_pending = in_upgrade && (pool.unfinished || (has_part && !self.is_rendered()));
        self.stage = match (is_pending, has_part) {
            (true, _) if machine_config.has_begun() || pool.own_schedule.is_some() => PoolStage::Rolling,
            (true, _) => PoolStage::Queued,
            (false, true) => PoolStage::Done,
            (false, false) => PoolStage::Apart,
        };
        if pool.own_schedule.is_some() && !in_upgrade {
            // A pool with its own schedule can be updated several times while the control plane stays on one release.
            self.clock.rounds = 0;
            self.clock.steps_since_finish.clear();
        }

        let Some(target) = &mut self.target else { return };
        // A target that never changed may only be late, and a listing that lacks nodes may only be unfinished.
        let is_old = machine_config.turn.is_some_and(|turn| Some(target.since.latest) < turn.earliest);
        let has_every_node = has_part && pool.total >= pool.declared_total;
        if machine_config.finished && !pool.unfinished && has_every_node && !is_old {
            target.kind = TargetKind::Reached;
        }
    }

    /// Writes down the milestones of the stage that it has just been given.
    pub(super) fn observe_milestones(
        &mut self,
        pool: &PoolView,
        was_rolling: bool,
        view: &ClusterView,
        machine_config: MachineConfigRecord,
        reached: &mut Reached,
        dating: Dating,
    ) {
        let subject = Subject::Pool(pool.name.clone());
        if self.is_rolling() && !was_rolling && self.clock.begin_round() {
            reached.take_back(&subject, Step::Finished);
            let began = self.clock.date(pool, Step::Began, self.evidence(pool, view, machine_config), dating);
            // A pool with its own schedule begins whenever its owner likes.
            let began = began.or(pool.own_schedule.map(|_| dating.unseen()));
            self.clock.advance(began.or(machine_config.turn).or(dating.unseen().earliest.map(When::at)));
            if reached.furthest(&subject).is_none() {
                reached.set(subject.clone(), Step::Began, began);
            }
        }
        let step = if self.is_pending() { Step::Rendered } else { Step::Finished };
        if self.has_part()
            && self.is_rendered()
            && machine_config.has_begun()
            && reached.furthest(&subject) < Some(step)
        {
            let evidence = match pool.resumed_at() {
                // Its clock may have stood still until then.
                Some(resumed) if self.is_pending() => Evidence::Before(resumed),
                _ => self.evidence(pool, view, machine_config),
            };
            let when = self.clock.date(pool, step, evidence, dating);
            if self.is_pending() {
                self.clock.advance(when);
            }
            reached.set(subject, step, when);
        }
    }

    /// Updated changes at the render and at the end, and also when a node joins a pool that has finished.
    fn evidence(&self, pool: &PoolView, view: &ClusterView, machine_config: MachineConfigRecord) -> Evidence {
        match (view.rollout_changed(pool), machine_config.turn) {
            (Some(changed), Some(turn)) if Some(changed) < turn.earliest || !self.is_rendered() => {
                Evidence::Before(turn.latest)
            }
            (changed, _) => Evidence::at(changed),
        }
    }

    /// Its pauses and its counts. They depend on what its nodes have just been seen to do.
    pub(super) fn observe_after_nodes(&mut self, pool: &PoolView, view: &ClusterView, dating: Dating) {
        let in_flight = pool.by_nodes && !view.nodes.census(&pool.name).picked.is_empty();
        self.pauses.observe(pool, self.is_rolling() && !in_flight, self.clock.by_steps, dating);
        if pool.by_nodes {
            // The nodes' own steps give a more exact time for the same progress.
            self.clock.by_counts = self.clock.by_counts.filter(|counted| counted.is_certain());
        }
        if self.is_rendered() || pool.own_schedule.is_some() {
            self.clock.observe_low(pool, self.is_pending(), in_flight, dating);
        }
    }
}

/// Whether a target that the pool has had since `since` came with machine-config's `turn`.
fn is_render(since: When, turn: When, pool: &PoolView, view: &ClusterView, dating: Dating) -> bool {
    let too_early = turn.earliest.and_then(|turn| turn.checked_sub(WATCHES_DIFFER_BY).ok());
    let is_in_turn = |time| by_our_clock(time, dating.now).is_some_and(|time| Some(time) >= turn.earliest);
    let is_seen_to_change = since.earliest.is_some() && since.earliest >= too_early;
    is_seen_to_change || (Some(since.latest) >= too_early && pool.looks_rendered(view.pool(MASTER), &is_in_turn))
}
