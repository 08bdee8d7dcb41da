//! A pool of nodes that are updated together, and how far it is with its target configuration.

use super::census::Census;
use super::condition::Condition;
use super::upgrade::Upgrade;
use crate::version::{self, Minor};
use jiff::Timestamp;

pub use super::node::{MASTER, NO_POOL};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PoolView {
    pub name: String,
    /// The masters and the arbiter. The control plane is finished only when these pools are.
    pub is_control_plane: bool,
    /// It picks no node until the masters have finished.
    pub follows_masters: bool,
    /// Set if the pool is updated whenever its owner likes, and not by the upgrade of the control plane.
    pub own_schedule: Option<Lag>,
    /// The configuration that its nodes move to.
    pub target: Option<String>,
    /// The last configuration that all of its nodes were on.
    pub origin: Option<String>,

    /// Whether the counts come from the nodes, rather than from the pool's own status.
    pub by_nodes: bool,
    /// False if the input does not give the counts, so that their zeros mean nothing.
    pub is_counted: bool,
    /// The input says that `on_target` counts the nodes that have the new release.
    pub counts_the_release: bool,
    pub total: u32,
    /// The nodes that are done on the target, whichever release that is of.
    pub on_target: u32,
    pub degraded: u32,
    pub max_unavailable: u32,
    /// The nodes that have yet to reach the target.
    pub behind: u32,
    /// Some node is behind, even if the input does not say how many.
    pub unfinished: bool,
    /// The pool's own counts of its nodes, and of those that are updated and unavailable.
    pub declared_total: u32,
    pub declared_updated: u32,
    pub declared_unavailable: u32,

    pub paused: bool,
    /// The controller's last word is that the pool is paused. It takes a moment to answer a change of `paused`.
    pub says_paused: bool,
    /// When the pool was last paused or unpaused, or else began its rollout.
    pub pause_changed: Option<Timestamp>,
    /// Whether the pool calls itself Updated, and since when.
    pub is_updated: Option<bool>,
    pub updated_changed: Option<Timestamp>,
    /// The most specific condition in which the pool says that it is degraded.
    pub fault: Option<Condition>,
    /// That condition is about some of its nodes.
    pub blames_nodes: bool,
    /// The condition in which a layered pool says that it waits for its image.
    pub image_build: Option<Condition>,
}

/// Whether a pool that is updated separately from the control plane is behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lag {
    Current,
    /// It is on an earlier minor release, which it may stay on.
    Trails,
    /// It has two kubelets, or it trails and has a node in flight.
    Moves,
}

impl PoolView {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same pool, with its counts taken from its nodes.
    pub fn counted_from(self, census: &Census) -> Self {
        let on_target = census.count(|group| group.done && self.is_target(&group.configuration));
        // An autoscaler always has some node joining, which must not keep a pool open.
        let joining = census.count(|group| group.configuration.is_empty());
        let behind = census.total.saturating_sub(on_target + joining);
        Self {
            by_nodes: true,
            total: census.total,
            on_target,
            degraded: census.degraded.len().try_into().unwrap_or(u32::MAX),
            behind,
            unfinished: behind > 0,
            ..self
        }
    }

    pub fn is_target(&self, configuration: &str) -> bool {
        self.target.as_deref() == Some(configuration)
    }

    pub fn is_rolling_out(&self) -> bool {
        self.target != self.origin
    }

    /// Whether any change is on its way to the nodes. A new image for the same configuration shows only in the pool's counts.
    pub fn is_updating(&self) -> bool {
        let counts_some_as_behind = self.is_updated == Some(false) && self.declared_updated < self.declared_total;
        self.unfinished || self.image_build.is_some() || counts_some_as_behind
    }

    pub fn is_degraded(&self) -> bool {
        self.degraded > 0 || self.fault.is_some()
    }

    /// How many rounds of reboots the whole pool takes.
    pub fn waves(&self) -> f64 {
        self.total.div_ceil(self.max_unavailable).into()
    }

    /// Since when it has not been Updated.
    pub fn outdated_since(&self) -> Option<Timestamp> {
        if self.is_updated == Some(false) { self.updated_changed } else { None }
    }

    /// When it was unpaused, if that was after its rollout began.
    pub fn resumed_at(&self) -> Option<Timestamp> {
        self.pause_changed.filter(|changed| !self.paused && Some(*changed) > self.updated_changed)
    }

    pub fn updated_since(&self) -> Option<Timestamp> {
        if self.is_updated == Some(true) { self.updated_changed } else { None }
    }

    /// The release that its oldest nodes are on: the last that was complete before it fell behind, if their kubelet
    /// agrees, and otherwise the kubelet's minor release.
    pub fn release(&self, census: &Census, upgrade: &Upgrade) -> Option<String> {
        let kubelet = census.kubelets().filter_map(version::kubernetes_minor).min();
        let mut completed = upgrade.history.iter().filter(|entry| entry.is_completed && self.own_schedule.is_none());
        let entry = completed.find(|entry| match self.outdated_since() {
            Some(since) => entry.ended <= Some(since),
            None => !self.unfinished,
        });
        let agrees = |release: &&String| kubelet.is_none() || kubelet == version::kubernetes_minor(release);
        // Kubelets cannot tell 4.23 from 5.0, but they are never ahead of the control plane.
        let newest = upgrade.target.as_deref().and_then(Minor::of);
        let by_kubelet =
            kubelet.and_then(Minor::with_kubernetes).map(|minor| newest.map_or(minor, |newest| minor.min(newest)));
        entry.map(|entry| &entry.version).filter(agrees).cloned().or(by_kubelet.map(|minor| minor.to_string()))
    }

    /// A rollout that began after the control plane finished is a configuration change, not the upgrade.
    pub fn outlasts_control_plane(&self, upgrade: &Upgrade) -> bool {
        upgrade.follows_a_release()
            && self.outdated_since().zip(upgrade.completed()).is_some_and(|(since, completed)| since <= completed)
    }

    /// Whether the target seems to be of the new release, to someone who did not see it change. Until the render, every
    /// pool reports itself fully updated, on the old release.
    ///
    /// `Updated` also flips when a node joins or is cordoned. All pools are rendered together, so the masters, which
    /// rarely come or go, must show a render too. `is_in_turn` tells the times since machine-config's turn came.
    pub fn looks_rendered(&self, masters: Option<&Self>, is_in_turn: &impl Fn(Timestamp) -> bool) -> bool {
        let Some(is_updated) = self.is_updated else { return false };
        let Some(changed) = self.updated_changed else {
            // Without times, one updated master proves that this pool was rendered too.
            return !is_updated || masters.is_some_and(|masters| masters.unfinished && masters.on_target > 0);
        };
        let shows_render = self.is_rolling_out() || if is_updated { is_in_turn(changed) } else { self.unfinished };
        match masters {
            Some(masters) if masters.name != self.name => {
                (shows_render || is_in_turn(changed)) && masters.looks_rendered(None, is_in_turn)
            }
            _ => shows_render,
        }
    }
}
