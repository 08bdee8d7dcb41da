//! One pool's part in the upgrade, as it was when last in sight.

use super::dating::Dating;
use super::faults::FaultSpan;
use crate::model::facts::Facts;
use crate::model::facts::pool::PoolFacts;
use crate::resource::pool::MASTER;
use jiff::{SignedDuration, Timestamp};

/// Each kind has its own watch, so a render can be seen this long before machine-config is seen to begin.
const WATCHES_DIFFER_BY: SignedDuration = SignedDuration::from_mins(2);

/// How far machine-config has come, by what was seen before as well as now.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rollout {
    pub begun: bool,
    pub began_at: Option<Timestamp>,
    pub finished: bool,
}

impl Rollout {
    /// It may have finished before anyone saw it begin.
    pub fn has_begun(self) -> bool {
        self.begun || self.finished
    }

    pub fn is_under_way(self) -> bool {
        self.begun && !self.finished
    }
}

/// What a pool's own counts say of its progress. They carry no times, so they are used only while Nodes are not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counted {
    /// In the last status, and the fewest that were ever left. A node that joins raises only the first.
    updated: u32,
    fewest_remaining: Option<u32>,
    pub last_rose: Option<Timestamp>,
    /// The waves that had finished at first sight, and when that was.
    pub found: Option<(u32, Timestamp)>,
}

#[derive(Clone, Debug)]
pub struct PoolRecord {
    pub facts: PoolFacts,
    /// It was seen before machine-config began, and its target has not changed since.
    awaits_render: bool,
    target_changed_at: Option<Timestamp>,
    /// Its target is of the new release.
    pub rendered: bool,
    /// It was seen with every node updated, so any later rollout is a configuration change.
    pub left: bool,
    /// It has nodes yet to take this upgrade.
    pub pending: bool,
    /// Pending, and machine-config has begun, so its clock runs.
    pub rolling: bool,
    pub paused: bool,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    /// Its latest own milestone: its rollout began, it was rendered, or it was unpaused.
    pub last_milestone: Option<Timestamp>,
    /// The nodes that it had updated before a second configuration sent them round again.
    pub updated_before: u32,
    /// The most that have been past the start of their reboot since one last finished, so that a flapping node stays so.
    pub rebooted: u32,
    pub counted: Counted,
    pub fault: FaultSpan,
}

impl PoolRecord {
    pub(super) fn new(facts: PoolFacts) -> Self {
        Self {
            paused: facts.object.says_paused(),
            facts,
            awaits_render: false,
            target_changed_at: None,
            rendered: false,
            left: false,
            pending: false,
            rolling: false,
            started_at: None,
            finished_at: None,
            last_milestone: None,
            updated_before: 0,
            rebooted: 0,
            counted: Counted::default(),
            fault: FaultSpan::default(),
        }
    }

    pub fn name(&self) -> &str {
        self.facts.name()
    }

    pub fn is_control_plane(&self) -> bool {
        self.facts.object.is_control_plane()
    }

    /// Paused on purpose. A paused master pool is a fault instead.
    pub fn is_set_aside(&self) -> bool {
        self.paused && !self.is_control_plane()
    }

    /// The nodes that have taken this upgrade.
    pub fn updated(&self) -> u32 {
        if self.rendered { self.facts.on_target } else { 0 }
    }

    /// Whether it is in the upgrade as a whole, and not only through nodes that have moved into it.
    pub(super) fn takes_part(&self, facts: &Facts) -> bool {
        !self.left && (facts.upgrade.is_applying() || self.facts.outlasts_control_plane(&facts.upgrade))
    }

    /// Takes in the pool as it is now, and notes its render and its unpausing.
    pub(super) fn observe(&mut self, pool: PoolFacts, facts: &Facts, rollout: Rollout, dating: Dating) {
        let before = std::mem::replace(&mut self.facts, pool);
        let object = &self.facts.object;
        self.fault.observe(object.fault(), dating);
        if before.object.target() != object.target() {
            self.counted.fewest_remaining = None;
            self.target_changed_at = Some(dating.now);
            if self.rendered {
                self.updated_before = self.updated_before.saturating_add(before.on_target);
            }
        }

        let is_same_wave = before.on_target == self.facts.on_target && before.object.target() == object.target();
        self.rebooted = if is_same_wave { self.rebooted.max(self.facts.rebooted) } else { self.facts.rebooted };

        let was_paused = self.paused;
        // Once the spec has been seen to change, a status that still says "paused" is only late.
        self.paused = object.spec.paused || (was_paused && !before.object.spec.paused && object.says_paused());
        let unpaused = was_paused && !self.paused;

        let just_changed =
            self.target_changed_at.is_some_and(|changed| dating.now.duration_since(changed) < WATCHES_DIFFER_BY);
        let saw_render = rollout.has_begun() && just_changed;
        self.awaits_render = !rollout.has_begun() || (self.awaits_render && !saw_render);
        let was_rendered = self.rendered;
        self.rendered = was_rendered || saw_render || self.shows_render(facts, rollout, dating);
        if unpaused || (self.rendered && !was_rendered && self.facts.unfinished) {
            self.reach_milestone(rollout, dating);
        }
    }

    fn shows_render(&self, facts: &Facts, rollout: Rollout, dating: Dating) -> bool {
        if rollout.finished || !facts.upgrade.is_applying() {
            return true;
        }
        if self.awaits_render {
            return false;
        }
        let began = rollout.began_at.or(dating.started).unwrap_or(Timestamp::MAX);
        self.facts.looks_rendered(facts.pool(MASTER).as_ref(), &(began..=dating.now))
    }

    /// `in_upgrade` says that the pool, or some node in it, has a part in this upgrade.
    pub(super) fn settle(&mut self, in_upgrade: bool, rollout: Rollout, dating: Dating) {
        let was_rolling = self.rolling;
        self.pending = in_upgrade && (self.facts.unfinished || (!self.rendered && self.facts.total > 0));
        self.rolling = self.pending && rollout.has_begun();
        if self.rolling && !was_rolling {
            self.reach_milestone(rollout, dating);
            self.started_at = self.started_at.or(self.last_milestone);
        }
        self.observe_counts(dating);

        if self.pending || !rollout.has_begun() {
            self.finished_at = None;
        } else if self.finished_at.is_none() {
            self.started_at = self.started_at.or(rollout.began_at);
            self.finished_at = dating.date(self.facts.last_changed());
        }

        // A target that never changed may only be late, and a listing that lacks nodes may only be unfinished.
        let has_every_node = self.facts.total > 0 && self.facts.total >= self.facts.object.status.machine_count;
        self.left |= rollout.finished && !self.facts.unfinished && has_every_node && !self.awaits_render;
    }

    fn reach_milestone(&mut self, rollout: Rollout, dating: Dating) {
        let own = dating.plausible(self.facts.last_changed()).max(rollout.began_at);
        self.last_milestone = self.last_milestone.max(dating.date(own.or(dating.start())));
    }

    fn observe_counts(&mut self, dating: Dating) {
        let updated = self.updated();
        let remaining = self.facts.total - updated;
        let counted = &mut self.counted;
        let is_new_low = counted.fewest_remaining.is_none_or(|fewest| remaining < fewest);
        if self.facts.by_nodes {
            // The nodes date the same progress better.
            (counted.last_rose, counted.found) = (None, None);
        } else if dating.is_first() {
            counted.found = Some((updated.div_ceil(self.facts.max_unavailable), dating.now));
        } else if is_new_low && updated > counted.updated {
            counted.last_rose = Some(dating.now);
        }
        counted.updated = updated;
        if is_new_low && self.rendered {
            counted.fewest_remaining = Some(remaining);
        }
    }
}
