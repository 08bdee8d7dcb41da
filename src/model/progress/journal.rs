//! What only time can tell about one upgrade: when each milestone was reached, and how long faults, pauses and gaps in
//! sight have lasted. It is plain data that can be saved.
//!
//! Only current data is written down, so kinds may go out of sight and return in any order.

pub mod chart;
pub mod control_plane;
pub mod faults;
pub mod gaps;
pub mod node;
pub mod nodes;
pub mod pool;
mod pools;
pub mod reached;
mod reboots;
mod regressions;
mod request;
mod rollouts;
pub mod times;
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
use gaps::Gaps;
use jiff::{SignedDuration, Timestamp};
use nodes::Nodes;
use pool::{MachineConfigRecord, PoolRecord};
use pools::Pools;
use reached::Reached;
use request::RequestRecord;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use when::{Dating, Look, When};

/// machine-config says Progressing this long after its turn has come, at most.
const SPEAKS_WITHIN: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Journal {
    pub upgrade: UpgradeRecord,
    looks: Looks,
    /// When the control plane was first in sight, in this upgrade or an earlier one, of a watcher that still remembers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_sight: Option<Timestamp>,
    pub request: Option<RequestRecord>,
    pub reached: Reached,
    /// What earlier writers of one recording saw. No clock goes by it, since the writer after them did not know it.
    reached_before_restart: Reached,
    pub control_plane: ControlPlane,
    pub machine_config: MachineConfigRecord,
    pub pools: Pools,
    pub nodes: Nodes,
    pub gaps: Gaps,
    pub chart: Chart,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UpgradeRecord {
    /// With `started`, it tells one upgrade from another. The version of one that was asked for by image comes later.
    release: Option<String>,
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

/// The look that is due for each part, since each needs other kinds to be in sight.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Looks {
    version: Look,
    control_plane: Look,
    pools: Look,
    nodes: Look,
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
        let looks = Looks { control_plane: Look::First, pools: Look::First, ..self.looks };
        let (request, gaps) = (self.request.clone(), self.gaps.clone());
        Self { looks, first_sight: self.first_sight, nodes, request, gaps, ..Self::default() }
    }

    /// The journal of a writer that starts with no memory. It keeps only what a post-mortem needs.
    pub fn after_restart(&self) -> Self {
        let mut nodes = Nodes::default();
        nodes.slowest.clone_from(&self.nodes.slowest);
        Self {
            upgrade: self.upgrade.clone(),
            reached_before_restart: self.all_reached().into_owned(),
            nodes,
            gaps: self.gaps.clone(),
            ..Self::default()
        }
    }

    /// It was saved at `since`, and nothing has been seen from then on.
    pub fn interrupt(&mut self, since: Timestamp) {
        let Looks { version, control_plane, pools, nodes } = &mut self.looks;
        for look in [version, control_plane, pools, nodes] {
            look.take(Some(since));
        }
    }

    /// Drops what was made of a first listing that turns out to have been only a part of one.
    pub fn look_again(&mut self) {
        self.reached = Reached::default();
        *self = self.after_restart();
    }

    fn all_reached(&self) -> Cow<'_, Reached> {
        if self.reached_before_restart.is_empty() {
            return Cow::Borrowed(&self.reached);
        }
        let mut reached = self.reached_before_restart.clone();
        reached.fill_from(self.reached.clone());
        Cow::Owned(reached)
    }

    /// Drops what a post-mortem does not need.
    pub fn close(&mut self) {
        self.nodes.retain(|_, record| record.trip.is_some());
        self.chart = Chart::default();
    }

    /// Whether the pools have been in sight at any time in this upgrade.
    pub fn has_seen_pools(&self) -> bool {
        self.looks.pools != Look::First
    }

    pub fn observe(&mut self, view: &ClusterView, changed: &Changed, thresholds: &Thresholds, now: Timestamp) {
        let visibility = &view.visibility;
        let dating = |look| Dating::new(look, now, view.upgrade.started, view.coverage.continues, thresholds);
        self.gaps.observe(visibility, now);

        let version_look = self.looks.version.take(visibility.unseen(Watched::Version).map(|unseen| unseen.since));
        if let Some(look) = version_look.filter(|look| changed.control_plane || *look != Look::Watching) {
            self.observe_version(view, dating(look));
        }
        let control_plane_look = self.looks.control_plane.take(visibility.lost_since(&[]));
        if let Some(look) = control_plane_look.filter(|look| changed.control_plane || *look != Look::Watching) {
            self.observe_control_plane(view, dating(look));
        }

        let pools_look = self.looks.pools.take(visibility.lost_since(&[Watched::Pools]));
        if pools_look == Some(Look::First) && self.looks.nodes != Look::First && self.pools.iter().next().is_some() {
            // Nodes that were seen before their pools were not known to be of any.
            self.nodes.retain(|name, _| view.nodes.get(name).is_some_and(|node| node.pool == MASTER));
            self.looks.nodes = Look::First;
        }
        let nodes_look = self.looks.nodes.take(visibility.lost_since(&[Watched::Nodes]));
        // What late nodes show of a pool did not happen just now.
        let pools_look = pools_look.map(|look| if look == Look::Watching { nodes_look.unwrap_or(look) } else { look });
        self.observe_machines(view, changed, pools_look.map(dating), nodes_look.map(dating));
    }

    fn observe_version(&mut self, view: &ClusterView, dating: Dating) {
        self.upgrade = UpgradeRecord::of(&view.upgrade);
        let start =
            Milestone { subject: Subject::Upgrade, step: Step::Began, evidence: Evidence::at(view.upgrade.accepted) };
        if self.reached.is_new(&start) {
            // A watcher with no usable start counts from when it began to watch.
            let when = dating.date(&[start], None)[0].or(view.coverage.continues.then_some(When::at(dating.now)));
            self.reached.set(Subject::Upgrade, Step::Began, when);
        }
        let known = self.request.take();
        self.request = view.request.as_ref().map(|request| RequestRecord::after(known, request, dating));
    }

    fn observe_control_plane(&mut self, view: &ClusterView, dating: Dating) {
        self.first_sight.get_or_insert(dating.now);
        self.control_plane.observe(view, &mut self.reached, dating);
        let turn = Step::Turn(view.operators.level(MACHINE_CONFIG));
        if self.machine_config.turn.is_none() && self.reached.furthest(&Subject::Upgrade) >= Some(turn) {
            // If nothing dates it, it came with the last finish before it.
            let when = self.reached.when(&Subject::Upgrade, turn).or(self.control_plane.progress);
            let mut when = when.unwrap_or(dating.unseen());
            let others = view.operators.counted().filter(|operator| operator.name != MACHINE_CONFIG);
            let finishes = others.map(|each| self.reached.when(&Subject::Operator(each.name.clone()), Step::Finished));
            if let Some(before) = When::last_of(finishes) {
                // A blip below may have hidden its turn until it spoke or was named.
                when.earliest = when
                    .earliest
                    .min(before.earliest.max(when.latest.saturating_sub(SPEAKS_WITHIN).unwrap_or(when.latest)));
            }
            self.machine_config.turn = Some(when);
        }
        self.machine_config.begun |= view.machine_config.at_work;
        self.machine_config.finished = view.machine_config.finished;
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

        // One pool's configuration can put the nodes of another in debt, so all targets are read first.
        for pool in &pools {
            self.pools.observe_target(pool, view, self.machine_config.turn, dating);
        }
        let masters_are_rendered = self.pools.get(MASTER).is_some_and(|masters| masters.rendered);
        self.machine_config.begun |= masters_are_rendered && self.machine_config.turn.is_some();
        for pool in &pools {
            self.pools.observe_part(pool, view, self.machine_config, &mut self.reached, dating);
        }
        self.observe_nodes(view, changed, of_nodes);
        let waves = if dating.is_first() { reboots::waves(view) } else { BTreeMap::new() };
        for pool in pools {
            let in_flight = pool.by_nodes && !view.nodes.census(pool.name()).picked.is_empty();
            let record = self.pools.record(pool.name());
            record.observe_pause(pool, in_flight, dating);
            record.observe_low(pool, in_flight, dating);
            if dating.is_first() {
                record.allow_for_unseen_pause(pool, dating);
                record.wave_by_reboots = waves.get(pool.name()).copied();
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
