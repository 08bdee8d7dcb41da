//! What only time can tell about one upgrade: when each milestone was reached, and how long faults, pauses and gaps in
//! sight have lasted.
//!
//! Only current data is written down, so kinds may go out of sight and return in any order.

pub mod chart;
pub mod control_plane;
pub mod dating;
pub mod faults;
pub mod gaps;
pub mod machine_config;
pub mod node;
pub mod nodes;
pub mod pauses;
pub mod pool;
pub mod pool_clock;
pub mod pools;
pub mod reached;
pub mod regressions;
pub mod request;
pub mod rollouts;
pub mod times;
pub mod waves;
pub mod when;

use super::thresholds::Thresholds;
use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::milestone::{Evidence, Milestone, Step, Subject};
use crate::model::view::node::NodeView;
use crate::model::view::pool::{MASTER, NO_POOL};
use crate::model::view::upgrade::Upgrade;
use crate::model::view::visibility::Watched;
use crate::model::view::{Changed, ClusterView};
use chart::Chart;
use control_plane::ControlPlane;
use dating::{Dating, Seen};
use gaps::Gaps;
use jiff::{SignedDuration, Timestamp};
use machine_config::MachineConfigRecord;
use nodes::Nodes;
use pool::PoolRecord;
use pools::Pools;
use reached::Reached;
use request::RequestRecord;
use std::collections::BTreeMap;
use when::When;

const LONGEST_BLIP: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug, Default)]
pub struct Journal {
    pub upgrade: UpgradeRecord,
    pub looks: Looks,
    /// When the control plane was first in sight, in this upgrade or an earlier one.
    pub first_sight: Option<Timestamp>,
    pub request: Option<RequestRecord>,
    pub reached: Reached,
    pub control_plane: ControlPlane,
    pub machine_config: MachineConfigRecord,
    pub pools: Pools,
    pub nodes: Nodes,
    pub gaps: Gaps,
    pub chart: Chart,
}

#[derive(Clone, Debug, Default)]
pub struct UpgradeRecord {
    /// With `started`, it tells one upgrade from another. The version of one that was asked for by image comes later.
    pub release: Option<String>,
    pub started: Option<Timestamp>,
    pub completed: Option<Timestamp>,
    pub from: Option<String>,
    pub target: Option<String>,
    pub is_invisible_in_versions: bool,
}

impl UpgradeRecord {
    fn of(upgrade: &Upgrade) -> Self {
        let entry = upgrade.history.first();
        Self {
            release: entry.map(|entry| if entry.image.is_empty() { &entry.version } else { &entry.image }.clone()),
            started: upgrade.started,
            completed: upgrade.completed(),
            from: upgrade.from.clone(),
            target: upgrade.target.clone(),
            is_invisible_in_versions: upgrade.is_invisible_in_versions(),
        }
    }
}

/// How much has been seen of each part. They differ, since each needs other kinds to be in sight.
#[derive(Clone, Copy, Debug, Default)]
pub struct Looks {
    pub version: Seen,
    pub control_plane: Seen,
    pub pools: Seen,
    pub nodes: Seen,
}

impl Journal {
    /// Whether the cluster has turned to another upgrade than this journal's.
    pub fn is_outdated(&self, view: &ClusterView) -> bool {
        let shown = UpgradeRecord::of(&view.upgrade);
        shown.release.is_some()
            && (shown.release, shown.started) != (self.upgrade.release.clone(), self.upgrade.started)
    }

    /// The journal of the upgrade that follows. Requests, trips and gaps go on into it.
    pub fn of_next_upgrade(&self) -> Self {
        let mut nodes = self.nodes.clone();
        nodes.begin_upgrade();
        let looks = Looks { control_plane: Seen::default(), pools: Seen::default(), ..self.looks };
        let (request, gaps) = (self.request.clone(), self.gaps.clone());
        Self { looks, first_sight: self.first_sight, nodes, request, gaps, ..Self::default() }
    }

    /// It was saved at `since`, and nothing has been seen from then on.
    pub fn interrupt(&mut self, since: Timestamp) {
        let Looks { version, control_plane, pools, nodes } = &mut self.looks;
        for seen in [version, control_plane, pools, nodes] {
            seen.lose(since);
        }
    }

    /// Only what a post-mortem needs. That of a request which was never applied needs no milestones.
    pub fn closed(&self, was_applied: bool) -> Self {
        let mut closed = Self { upgrade: self.upgrade.clone(), gaps: self.gaps.clone(), ..Self::default() };
        if was_applied {
            (closed.reached, closed.machine_config) = (self.reached.clone(), self.machine_config);
            (closed.pools, closed.nodes) = (self.pools.clone(), self.nodes.clone());
            closed.control_plane.operators = self.control_plane.operators.clone();
            closed.nodes.retain(|_, record| record.trip.is_some());
        }
        closed
    }

    /// Whether an operator has finished. Once it has, no blip and no version that goes back undoes that.
    pub fn has_finished(&self, operator: &str) -> bool {
        if self.upgrade.completed.is_some() {
            true
        } else if operator == MACHINE_CONFIG {
            self.machine_config.finished
        } else if self.upgrade.is_invisible_in_versions {
            let its_turn = self.control_plane.operators.get(operator).map(|record| Step::Turn(record.level));
            self.machine_config.has_begun() || its_turn < self.reached.furthest(&Subject::Upgrade)
        } else {
            self.reached.furthest(&Subject::Operator(operator.to_owned())) == Some(Step::Finished)
        }
    }

    /// A state that is seen to begin up to this time may be older, and was only hidden from the first look by a blip.
    /// That can happen only to a watcher that starts in the middle of an upgrade, with no saved state.
    pub fn settles(&self, view: &ClusterView) -> Option<Timestamp> {
        let first = self.first_sight?;
        let came_late = view.upgrade.started.is_none_or(|started| first.duration_since(started) > LONGEST_BLIP);
        first.checked_add(LONGEST_BLIP).ok().filter(|_| view.coverage.continues && came_late)
    }

    /// Whether the pools have been in sight at any time in this upgrade.
    pub fn has_seen_pools(&self) -> bool {
        self.looks.pools.ever()
    }

    pub fn observe(&mut self, view: &ClusterView, changed: &Changed, thresholds: &Thresholds, now: Timestamp) {
        let visibility = &view.visibility;
        let watching = Dating::watching(view, thresholds, now);
        let may_have_news = |dating: &Dating| changed.control_plane || !dating.follows_events();
        self.gaps.observe(visibility, self.machine_config.has_begun(), now);

        let version_lost = visibility.unseen(Watched::Version).map(|unseen| unseen.since);
        if let Some(dating) = self.looks.version.look(version_lost, watching).filter(may_have_news) {
            self.observe_version(view, dating);
        }
        if let Some(dating) = self.looks.control_plane.look(visibility.lost_since(&[]), watching).filter(may_have_news)
        {
            self.observe_control_plane(view, dating);
        }

        let pools_are_new = !self.looks.pools.ever();
        let of_pools = self.looks.pools.look(visibility.lost_since(&[Watched::Pools]), watching);
        if pools_are_new && of_pools.is_some() && self.looks.nodes.ever() && self.pools.iter().next().is_some() {
            // Nodes that were seen before their pools were not known to be of any.
            self.nodes.retain(|name, _| view.nodes.get(name).is_some_and(|node| node.pool == MASTER));
            self.looks.nodes = Seen::default();
        }
        let of_nodes = self.looks.nodes.look(visibility.lost_since(&[Watched::Nodes]), watching);
        // If the nodes arrive later than their pool, what they show of it may be old.
        let of_pools = of_pools.map(|own| if own.follows_events() { of_nodes.unwrap_or(own) } else { own });
        self.observe_machines(view, changed, of_pools, of_nodes);
    }

    fn observe_version(&mut self, view: &ClusterView, dating: Dating) {
        self.upgrade = UpgradeRecord::of(&view.upgrade);
        let start =
            Milestone { subject: Subject::Upgrade, step: Step::Began, evidence: Evidence::at(view.upgrade.accepted) };
        if self.reached.is_new(&start) {
            // If the upgrade's start time is missing or in the future, time counts from when the exporter began to
            // watch.
            let when = dating.date(&[start], None)[0].or(view.coverage.continues.then_some(When::at(dating.now)));
            self.reached.set(Subject::Upgrade, Step::Began, when);
        }
        let known = self.request.take();
        self.request = view.request.as_ref().map(|request| RequestRecord::after(known, request, dating));
    }

    fn observe_control_plane(&mut self, view: &ClusterView, dating: Dating) {
        self.first_sight.get_or_insert(dating.now);
        let settles = self.settles(view);
        self.control_plane.observe(view, &mut self.reached, settles, dating);
        self.machine_config.observe(view, &self.reached, dating);
    }

    /// A kind that is out of sight has no dating.
    fn observe_machines(
        &mut self,
        view: &ClusterView,
        changed: &Changed,
        of_pools: Option<Dating>,
        of_nodes: Option<Dating>,
    ) {
        let Some(dating) = of_pools else {
            if of_nodes.is_some()
                && view.upgrade.is_applying()
                && self.machine_config.turn.is_none()
                && !view.upgrade.keeps_version()
            {
                self.pools.note_old(view.nodes.groups());
            }
            return self.observe_nodes(view, changed, of_nodes);
        };
        let pools: Vec<_> = if dating.follows_events() {
            changed.pools.iter().filter_map(|name| view.pool(name)).collect()
        } else {
            view.pools.values().collect()
        };
        if changed.every_node || !dating.follows_events() {
            self.pools.forget_deleted(view);
        }

        // One pool's target can show that the nodes of another pool are on the old release, so all targets are read
        // first.
        for pool in &pools {
            self.pools.observe_target(pool, view, self.machine_config.turn, dating);
        }
        let masters_are_rendered = self.pools.get(MASTER).is_some_and(|masters| masters.is_rendered());
        self.machine_config.begun |= masters_are_rendered && self.machine_config.turn.is_some();
        for pool in &pools {
            let was_pending = self.pools.record(&pool.name).is_pending();
            self.pools.observe_part(pool, view, self.machine_config, &mut self.reached, dating);
            if pool.own_schedule.is_some() && was_pending && !self.pools.record(&pool.name).is_pending() {
                self.nodes.forget_finishes(&pool.name, view);
            }
        }
        self.observe_nodes(view, changed, of_nodes);
        let waves = if dating.is_first() { waves::by_reboots(view) } else { BTreeMap::new() };
        for pool in pools {
            let record = self.pools.record(pool.name());
            record.observe_after_nodes(pool, view, dating);
            if dating.is_first() {
                record.waves.by_reboots = waves.get(pool.name()).copied();
            }
        }
    }

    fn observe_nodes(&mut self, view: &ClusterView, changed: &Changed, dating: Option<Dating>) {
        let Some(dating) = dating else { return };
        let mut by_pool: BTreeMap<&str, Vec<&NodeView>> = BTreeMap::new();
        if dating.follows_events() && !changed.every_node {
            for name in &changed.nodes {
                match view.nodes.get(name) {
                    Some(node) => by_pool.entry(&node.pool).or_default().push(node),
                    None => self.nodes.remove(name),
                }
            }
        } else {
            self.nodes.retain(|name, _| view.nodes.get(name).is_some());
            view.nodes.iter().for_each(|node| by_pool.entry(&node.pool).or_default().push(node));
        }
        for (pool, members) in by_pool {
            let record = if pool == NO_POOL { &mut PoolRecord::default() } else { self.pools.record(pool) };
            self.nodes.observe(&members, record, view, dating);
        }
    }
}
