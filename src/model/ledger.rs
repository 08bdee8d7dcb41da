//! What only time can tell about one upgrade: when each milestone was first reached, how long faults have lasted, and
//! which answers must hold. Only current data feeds it, so kinds may go out of sight and return in any order.

pub mod control_plane;
mod dating;
pub mod faults;
pub mod held;
pub mod node;
pub mod nodes;
pub mod pool;
pub mod pools;
pub mod regressions;
pub mod request;
pub mod rollouts;

use super::facts::milestones::Track;
use super::facts::upgrade::{State, Upgrade};
use super::facts::{Changed, Facts};
use crate::resource::pool::MASTER;
use crate::resource::{Kind, non_empty};
use control_plane::ControlPlane;
use dating::{Dating, Look};
use held::Held;
use jiff::{SignedDuration, Timestamp};
use nodes::Nodes;
use pool::Rollout;
use pools::Pools;
use request::RequestRecord;

/// A recording may spread its first listing over several instants, though none that the exporter writes does.
const LISTING_TAKES: SignedDuration = SignedDuration::from_secs(2);

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    upgrade: Option<UpgradeId>,
    first_batch_at: Option<Timestamp>,
    pub last_batch_at: Option<Timestamp>,
    looks: Looks,
    /// What all pools depend on, as it was when they were last read.
    pools_read_under: Option<PoolConditions>,
    pub request: Option<RequestRecord>,
    pub control_plane: ControlPlane,
    pub rollout: Rollout,
    pub pools: Pools,
    pub nodes: Nodes,
    pub held: Held,
}

#[derive(Clone, Debug, PartialEq)]
struct UpgradeId {
    release: String,
    started: Option<Timestamp>,
}

impl UpgradeId {
    fn of(upgrade: &Upgrade) -> Option<Self> {
        let entry = upgrade.history().first()?;
        // The version of an entry that was asked for by image is filled in later.
        Some(Self {
            release: non_empty(&entry.image).unwrap_or(&entry.version).to_owned(),
            started: entry.started_time,
        })
    }
}

/// The look that is due for each part, since each needs other kinds to be in sight.
#[derive(Clone, Copy, Debug, Default)]
struct Looks {
    request: Look,
    control_plane: Look,
    pools: Look,
    nodes: Look,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct PoolConditions {
    state: Option<State>,
    rollout: Rollout,
    nodes_in_sight: bool,
    masters_rendered: bool,
}

impl Ledger {
    pub fn observe(&mut self, facts: &Facts, changed: &Changed, now: Timestamp) {
        let first_batch_at = *self.first_batch_at.get_or_insert(now);
        if now.duration_since(first_batch_at) < LISTING_TAKES && changed.has_new_objects {
            *self = Self { first_batch_at: Some(first_batch_at), ..Self::default() };
        }
        self.last_batch_at = Some(now);
        if UpgradeId::of(&facts.upgrade) != self.upgrade {
            self.begin_upgrade(facts, now);
        }

        let visibility = &facts.visibility;
        let dating = |look| Dating { look, now, started: facts.upgrade.started, continues: facts.coverage.continues };
        if let Some(look) = self.looks.request.take(visibility.unseen(Kind::ClusterVersion).map(|gap| gap.since)) {
            self.observe_request(facts, Dating { started: None, ..dating(look) });
        }
        if let Some(look) = self.looks.control_plane.take(visibility.lost_since(&[]))
            && (changed.control_plane || look != Look::Watching)
        {
            self.observe_control_plane(facts, dating(look));
        }
        let pools_look = self.looks.pools.take(visibility.lost_since(&[Kind::Pool]));
        let nodes_look = self.looks.nodes.take(visibility.lost_since(&[Kind::Node]));
        if let Some(look) = pools_look {
            // What late nodes show of a pool did not happen just now.
            let look = if look == Look::Watching { nodes_look.unwrap_or(look) } else { look };
            self.observe_pools(facts, changed, dating(look));
        }
        match nodes_look {
            Some(Look::Watching) if !changed.membership => {
                self.nodes.observe(&changed.nodes, facts, dating(Look::Watching))
            }
            Some(look) => self.nodes.observe_all(facts, &self.pools, dating(look)),
            None => {}
        }
        // A finished node's time means something only once its pool's target is known, whichever is seen first.
        if nodes_look.is_some() && [pools_look, nodes_look].contains(&Some(Look::First)) {
            self.nodes.estimate(facts, &self.pools, self.rollout, dating(Look::First));
        }
    }

    /// Whether the pools have been in sight at any time in this upgrade.
    pub fn has_seen_pools(&self) -> bool {
        self.looks.pools != Look::First
    }

    fn begin_upgrade(&mut self, facts: &Facts, now: Timestamp) {
        self.upgrade = UpgradeId::of(&facts.upgrade);
        self.looks = Looks { control_plane: Look::First, pools: Look::First, ..self.looks };
        self.control_plane = ControlPlane::default();
        self.rollout = Rollout::default();
        self.pools = Pools::default();
        self.nodes.begin_upgrade();
        self.held = Held::default();
        if self.request.is_some() && self.looks.request == Look::Watching && facts.upgrade.is_applying() {
            self.control_plane.accept(now);
        }
    }

    fn observe_request(&mut self, facts: &Facts, dating: Dating) {
        let known = self.request.take();
        self.request = facts.request.as_ref().map(|request| RequestRecord::observe(known, request, dating));
    }

    fn observe_control_plane(&mut self, facts: &Facts, dating: Dating) {
        self.control_plane.observe(facts, dating);
        self.rollout = Rollout {
            begun: self.control_plane.has_reached(&Track::MachineConfigBegan),
            began_at: self.control_plane.time_of(&Track::MachineConfigBegan),
            finished: facts.machine_config.finished,
        };
    }

    fn observe_pools(&mut self, facts: &Facts, changed: &Changed, dating: Dating) {
        let conditions = Some(PoolConditions {
            state: facts.upgrade.state,
            rollout: self.rollout,
            nodes_in_sight: facts.visibility.unseen(Kind::Node).is_none(),
            masters_rendered: facts.pools.get(MASTER).is_some_and(|pool| pool.is_rolling_out()),
        });
        if dating.look == Look::Watching && !changed.membership && conditions == self.pools_read_under {
            self.pools.observe(&changed.pools, facts, self.rollout, dating);
        } else {
            let every_pool = facts.pools.keys().chain(self.pools.names()).cloned().collect();
            self.pools.observe(&every_pool, facts, self.rollout, dating);
            self.pools_read_under = conditions;
        }
    }
}
