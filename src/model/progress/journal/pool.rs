//! One pool's part of the journal.

use super::faults::Fault;
use super::reached::Reached;
use super::when::{Dating, Period, When};
use crate::model::view::ClusterView;
use crate::model::view::milestone::{Evidence, Milestone, Step, Subject};
use crate::model::view::pool::{MASTER, PoolView};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// Each kind has its own watch, so a render can be seen this long before machine-config's turn is.
const WATCHES_DIFFER_BY: SignedDuration = SignedDuration::from_mins(4);
/// Two controllers that fight over a configuration send the same nodes round for ever.
pub(super) const MOST_ROUNDS: u8 = 3;
const MOST_TIMED_TRIPS: usize = 10;
const MOST_PAUSES: usize = 10;

/// How far machine-config has come, by what was seen before as well as now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MachineConfigRecord {
    /// When its turn came.
    pub turn: Option<When>,
    /// It has said that it is at work, or has rendered the masters' configuration, which it does first.
    pub begun: bool,
    pub finished: bool,
}

impl MachineConfigRecord {
    /// It may have finished before anyone saw it begin.
    pub fn has_begun(self) -> bool {
        self.begun || self.finished
    }

    pub fn is_under_way(self) -> bool {
        self.begun && !self.finished
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PoolRecord {
    target: Option<String>,
    target_since: Option<When>,
    /// Its target is of the new release.
    pub rendered: bool,
    /// It was seen with every node updated, so any later rollout is a configuration change.
    pub left: bool,
    /// It has nodes yet to take this upgrade.
    pub pending: bool,
    /// Pending, and machine-config has begun.
    pub rolling: bool,
    /// Of a pool with its own schedule, only once it has moved.
    pub has_nodes: bool,
    pub paused: bool,
    spec_has_paused: bool,
    /// When it was paused with no node in flight. Its clock stands still then.
    pub pauses: Vec<Period>,
    pub fault: Option<Fault>,

    /// The last milestone of the pool or of one of its nodes.
    pub(super) progress: Option<When>,
    /// The same by the pool's own counts, while its nodes are out of sight.
    counted: Option<When>,
    /// When a node was last seen to be picked after the pool had been still, for the upgrade or for any other change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_out_at: Option<Timestamp>,
    /// The last milestone of a node that had failed.
    pub mended: Option<When>,
    /// The steps that nodes have taken since one last finished.
    steps_since_finish: Vec<Step>,
    /// How often it has begun to roll, or been given a new target while it did.
    rounds: u8,
    fewest_behind: Option<u32>,
    on_target: u32,
    /// The most that have been past the start of their reboot since one last finished, so that a flapping node stays so.
    pub rebooted: u32,
    /// The seconds that its latest trips took, without those that were held up.
    timed_trips: Vec<i64>,
    /// What its nodes' Ready times showed at first sight. Later ones may be a blip's.
    pub(super) wave_by_reboots: Option<i64>,
}

impl PoolRecord {
    pub fn progress(&self) -> Option<When> {
        When::last_of([self.progress, self.counted])
    }

    pub(super) fn advance(&mut self, when: Option<When>) {
        self.progress = When::last_of([self.progress, when]);
    }

    pub(super) fn note_pick(&mut self, dating: Dating) {
        let is_still = |moved: When| dating.now.duration_since(moved.latest) >= dating.thresholds.failing_after;
        if dating.is_unbroken() && self.progress.is_none_or(is_still) {
            self.set_out_at = Some(dating.now);
        }
    }

    /// Between two finishes each step counts `at_once` times, so nodes that are replaced for ever make no progress.
    pub(super) fn admits(&mut self, step: Step, at_once: usize) -> bool {
        if step == Step::Finished {
            self.steps_since_finish.clear();
            return true;
        }
        // A node that was seen at a later step has taken this one too.
        let times_taken = |step: &Step| self.steps_since_finish.iter().filter(|taken| *taken == step).count();
        let has_room = self.steps_since_finish.iter().all(|taken| *taken < step || times_taken(taken) < at_once);
        if has_room {
            self.steps_since_finish.push(step);
        }
        has_room
    }

    pub(super) fn time_trip(&mut self, length: SignedDuration) {
        if self.timed_trips.len() == MOST_TIMED_TRIPS {
            self.timed_trips.remove(0);
        }
        self.timed_trips.push(length.as_secs());
    }

    /// The seconds that one round of its nodes takes.
    pub fn wave(&self) -> Option<i64> {
        match self.timed_trips.len() {
            0 => self.wave_by_reboots,
            count => Some((self.timed_trips.iter().sum::<i64>() / count as i64).max(1)),
        }
    }

    /// Whether it is in the upgrade as a whole, and not only through nodes that have moved into it.
    pub(super) fn takes_part(&self, pool: &PoolView, view: &ClusterView) -> bool {
        !self.left && (view.upgrade.is_applying() || pool.outlasts_control_plane(&view.upgrade))
    }

    /// Notes its target, and whether that is the new release's.
    pub(super) fn observe_target(&mut self, pool: &PoolView, view: &ClusterView, turn: Option<When>, dating: Dating) {
        if self.target_since.is_none() {
            self.target_since = Some(When::until(dating.now));
        } else if self.target != pool.target {
            self.target_since = Some(dating.unseen());
            self.rebooted = 0;
            if self.rendered {
                self.begin_round();
            }
        }
        self.target.clone_from(&pool.target);
        self.rendered |= view.machine_config.finished || !view.upgrade.is_applying();
        self.rendered |= pool.counts_the_release && pool.on_target > 0;
        if let (false, Some(turn), Some(since)) = (self.rendered, turn, self.target_since) {
            let could_be_render = |time: Timestamp| turn.earliest.duration_since(time) <= WATCHES_DIFFER_BY;
            let is_in_turn = |time| dating.own(time).is_some_and(|time| time >= turn.earliest);
            let looks_rendered = || pool.looks_rendered(view.pool(MASTER), &is_in_turn);
            self.rendered = could_be_render(since.earliest) || (could_be_render(since.latest) && looks_rendered());
        }
    }

    /// Returns whether the round counts.
    fn begin_round(&mut self) -> bool {
        self.rounds = self.rounds.saturating_add(1);
        let counts = self.rounds <= MOST_ROUNDS;
        if counts {
            self.fewest_behind = None;
        }
        counts
    }

    /// `in_upgrade` says that the pool, or some node in it, has a part in this upgrade.
    pub(super) fn observe_part(
        &mut self,
        pool: &PoolView,
        view: &ClusterView,
        in_upgrade: bool,
        machine_config: MachineConfigRecord,
        reached: &mut Reached,
        dating: Dating,
    ) {
        let was_rolling = self.rolling;
        self.has_nodes = pool.total > 0 && (pool.own_schedule.is_none() || in_upgrade || self.has_nodes);
        if pool.own_schedule.is_some() && !in_upgrade {
            // Its owner may update it any number of times under one control plane.
            (self.rounds, self.steps_since_finish) = (0, Vec::new());
        }
        self.pending = in_upgrade && (pool.unfinished || (!self.rendered && self.has_nodes));
        self.rolling = self.pending && machine_config.has_begun();
        self.fault = Fault::after(self.fault, pool.fault.as_ref(), dating);
        self.rebooted = if self.on_target == pool.on_target { self.rebooted.max(pool.rebooted) } else { pool.rebooted };
        self.on_target = pool.on_target;

        let subject = Subject::Pool(pool.name().to_owned());
        if self.rolling && !was_rolling && self.begin_round() {
            reached.take_back(&subject, Step::Finished);
            let began = self.date_change(pool, view, Step::Began, machine_config, dating);
            // A pool with its own schedule begins whenever its owner likes.
            let began = began.or(pool.own_schedule.map(|_| dating.unseen()));
            self.advance(began.or(machine_config.turn).or(Some(When::at(dating.unseen().earliest))));
            if reached.furthest(&subject).is_none() {
                reached.set(subject.clone(), Step::Began, began);
            }
        }
        let step = if self.pending { Step::Rendered } else { Step::Finished };
        if self.rendered && machine_config.has_begun() && reached.furthest(&subject) < Some(step) {
            let when = self.date_change(pool, view, step, machine_config, dating);
            if self.pending {
                self.advance(when);
            }
            reached.set(subject, step, when);
        }

        // A target that never changed may only be late, and a listing that lacks nodes may only be unfinished.
        let has_old_target =
            machine_config.turn.zip(self.target_since).is_some_and(|(turn, since)| since.latest < turn.earliest);
        let has_every_node = self.has_nodes && pool.total >= pool.declared_total;
        self.left |= machine_config.finished && !pool.unfinished && has_every_node && !has_old_target;
    }

    /// Updated changes at the render and at the end, and also when a node joins a pool that has finished.
    fn date_change(
        &self,
        pool: &PoolView,
        view: &ClusterView,
        step: Step,
        machine_config: MachineConfigRecord,
        dating: Dating,
    ) -> Option<When> {
        let evidence = match (view.rollout_changed(pool), machine_config.turn) {
            (Some(changed), Some(turn)) if changed < turn.earliest || !self.rendered => Evidence::Before(turn.latest),
            (changed, _) => Evidence::at(changed),
        };
        dating.date(&[Milestone::of_pool(pool.name(), step, evidence)], self.progress)[0]
    }

    /// `in_flight` says that one of its nodes is.
    pub(super) fn observe_pause(&mut self, pool: &PoolView, in_flight: bool, dating: Dating) {
        let was_paused = self.paused;
        // Once the spec has been seen to say so, a status that still says "paused" is only late.
        self.spec_has_paused |= pool.paused;
        self.paused = pool.paused || (pool.says_paused && !self.spec_has_paused);

        let stands_still = self.paused && self.rolling && !in_flight;
        let changed = pool.pause_changed.filter(|changed| *changed >= dating.unseen().earliest);
        let at = dating.began(changed).unwrap_or(dating.unseen().earliest);
        match self.pauses.last_mut().filter(|pause| pause.until.is_none()) {
            Some(pause) if !stands_still => pause.until = Some(at),
            // One that was paused already has stood still since its last progress, however uncertain that is.
            None if stands_still && was_paused => {
                let since = self.progress.map_or(at, |progress| at.min(progress.earliest));
                self.pauses.push(Period { since, until: None });
            }
            None if stands_still => self.pauses.push(Period { since: at, until: None }),
            _ => {}
        }
        if self.pauses.len() > MOST_PAUSES {
            self.pauses.remove(0);
        }
    }

    /// Nobody saw how long a pool had been paused that is found unpaused. If none of its nodes has moved since, its
    /// clock may have stood still until then.
    pub(super) fn allow_for_unseen_pause(&mut self, pool: &PoolView, dating: Dating) {
        if let Some(unpaused) = pool.pause_changed.filter(|changed| Some(*changed) > pool.updated_changed)
            && self.rolling
            && !self.paused
        {
            let milestone = Milestone::of_pool(pool.name(), Step::Began, Evidence::Before(unpaused));
            self.advance(dating.date(&[milestone], self.progress)[0]);
        }
    }

    /// While no node is seen in flight, a new low in the nodes that are behind is progress: they may be being replaced.
    /// A pool with its own schedule drains some while it replaces others.
    pub(super) fn observe_low(&mut self, pool: &PoolView, in_flight: bool, dating: Dating) {
        if pool.by_nodes {
            // The nodes date the same progress better.
            self.counted = self.counted.filter(|counted| counted.is_certain());
        }
        if !self.rendered {
            return;
        }
        let is_new_low = self.fewest_behind.is_some_and(|fewest| pool.behind < fewest);
        let has_other_progress = self.progress.is_some_and(|progress| progress.latest >= dating.unseen().earliest);
        let waves = pool.on_target.div_ceil(pool.max_unavailable);
        let milestone = Milestone::of_pool(pool.name(), Step::Counted, Evidence::AfterSteps(waves));
        let when = || dating.date(&[milestone], self.progress)[0];
        if !pool.by_nodes && (is_new_low || (dating.is_first() && waves > 0 && self.pending)) {
            self.counted = When::last_of([self.counted, when()]);
        } else if is_new_low && (!in_flight || pool.own_schedule.is_some()) && !has_other_progress {
            self.advance(when());
        }
        if is_new_low || self.fewest_behind.is_none() {
            self.fewest_behind = Some(pool.behind);
        }
    }
}
