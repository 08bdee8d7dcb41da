//! How far a pool is with its target configuration. MachineConfigs hold the pull secret, so they are never read.

use super::census::Census;
use super::node_pools::Standing;
use super::upgrade::Upgrade;
use crate::resource::Pool;
use crate::resource::condition::Type;
use crate::version;
use jiff::Timestamp;
use std::ops::RangeInclusive;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct PoolFacts {
    pub object: Arc<Pool>,
    /// Only of a hosted cluster's.
    pub node_pool: Option<Standing>,
    /// Whether the counts come from the nodes, rather than from the pool's own status.
    pub by_nodes: bool,
    pub total: u32,
    /// Done on the pool's target, whichever release that is of.
    pub on_target: u32,
    /// In flight, and past the start of their reboot.
    pub rebooted: u32,
    pub degraded: u32,
    pub max_unavailable: u32,
    /// The nodes that have yet to reach the target.
    pub behind: u32,
    /// Some node has, although a paste may not say how many.
    pub unfinished: bool,
}

impl PoolFacts {
    pub(super) fn from_nodes(pool: &Arc<Pool>, census: &Census) -> Self {
        let on_target = census.count(|group| group.done && Some(group.configuration.as_str()) == pool.target());
        // An autoscaler always has some node joining, which must not keep a pool open.
        let joining = census.count(|group| group.configuration.is_empty());
        let behind = census.total.saturating_sub(on_target + joining);
        Self {
            object: Arc::clone(pool),
            node_pool: None,
            by_nodes: true,
            total: census.total,
            on_target,
            rebooted: census.count(|group| group.rebooted),
            degraded: census.degraded.len().try_into().unwrap_or(u32::MAX),
            max_unavailable: pool.max_unavailable(census.total),
            behind,
            unfinished: behind > 0,
        }
    }

    pub(super) fn from_status(pool: &Arc<Pool>) -> Self {
        let status = &pool.status;
        let total = status.machine_count;
        // For a moment after a render, the status still describes the configuration before it.
        let outdated = pool.is_rolling_out() && status.conditions.when_true(Type::Updated).is_some();
        let on_target = if outdated { 0 } else { status.updated_machine_count.min(total) };
        let uncounted = status.uncounted && status.conditions.when_false(Type::Updated).is_some();
        Self {
            object: Arc::clone(pool),
            node_pool: None,
            by_nodes: false,
            total,
            on_target,
            rebooted: 0,
            degraded: status.degraded_machine_count,
            max_unavailable: pool.max_unavailable(total),
            behind: total - on_target,
            unfinished: on_target < total || uncounted,
        }
    }

    pub fn name(&self) -> &str {
        &self.object.metadata.name
    }

    /// How many rounds of reboots the whole pool takes.
    pub fn waves(&self) -> f64 {
        self.total.div_ceil(self.max_unavailable).into()
    }

    /// The release that its oldest nodes are on: the last that was complete before it fell behind, if their kubelet
    /// agrees, and otherwise the kubelet's minor release.
    pub fn release(&self, census: &Census, upgrade: &Upgrade) -> Option<String> {
        let kubelet = census.groups.keys().filter_map(|group| version::kubernetes_minor(&group.kubelet)).min();
        let fell_behind = self.object.status.conditions.false_since(Type::Updated);
        let mut completed = upgrade.history().iter().filter(|entry| entry.is_completed() && self.node_pool.is_none());
        let entry = completed.find(|entry| match fell_behind {
            Some(since) => entry.completion_time <= Some(since),
            None => !self.unfinished,
        });
        let agrees = |release: &&String| kubelet.is_none() || kubelet == version::kubernetes_minor(release);
        entry.map(|entry| &entry.version).filter(agrees).cloned().or(kubelet.and_then(version::minor_release))
    }

    pub fn is_degraded(&self) -> bool {
        self.degraded > 0 || self.object.fault().is_some()
    }

    /// When it last began a rollout or ended one.
    pub fn updated_changed(&self) -> Option<Timestamp> {
        self.object.status.conditions.changed(Type::Updated)
    }

    /// When it was last paused or unpaused, or else began its rollout.
    pub fn pause_changed(&self) -> Option<Timestamp> {
        let conditions = &self.object.status.conditions;
        // Updating also turns False when a layered pool fails.
        if self.object.spec.paused { conditions.changed(Type::Updating) } else { conditions.true_since(Type::Updating) }
    }

    /// A rollout that began after the control plane finished is a configuration change, not the upgrade.
    pub fn outlasts_control_plane(&self, upgrade: &Upgrade) -> bool {
        let unfinished_since = self.object.status.conditions.false_since(Type::Updated);
        upgrade.follows_a_release()
            && unfinished_since.zip(upgrade.completed()).is_some_and(|(since, completed)| since <= completed)
    }

    /// Whether the target seems to be of the new release, to someone who did not see it change. Until the render, every
    /// pool reports itself fully updated, on the old release.
    ///
    /// `Updated` also flips when a node joins or is cordoned. All pools are rendered together, so the masters, which
    /// rarely come or go, must show a render too. `turn` runs from when machine-config's turn came until now.
    pub fn looks_rendered(&self, masters: Option<&Self>, turn: &RangeInclusive<Timestamp>) -> bool {
        let Some(updated) = self.object.status.conditions.get(Type::Updated) else { return false };
        let Some(changed) = updated.last_transition_time else {
            // Pastes have no times. One updated master proves that this pool was rendered too.
            return updated.is_false() || masters.is_some_and(|masters| masters.unfinished && masters.on_target > 0);
        };
        let changed_since = turn.contains(&changed);
        let shows_render =
            self.object.is_rolling_out() || if updated.is_true() { changed_since } else { self.unfinished };
        match masters {
            Some(masters) if masters.name() != self.name() => {
                (shows_render || changed_since) && masters.looks_rendered(None, turn)
            }
            _ => shows_render,
        }
    }
}
