//! How far each pool has come in this upgrade, without reading a MachineConfig (they hold the pull secret).

use super::memory::Memory;
use super::operators::MachineConfig;
use super::report::{Phase, Step};
use super::upgrade::Upgrade;
use crate::resource::condition::Type;
use crate::resource::pool::MASTER;
use crate::resource::{Kind, Node, Pool, non_empty, version};
use crate::snapshot::{Origin, Snapshot};
use jiff::Timestamp;

pub struct Rollout<'a> {
    pub name: &'a str,
    pub pool: &'a Pool,
    pub nodes: Vec<&'a Node>,
    /// Whether the counts come from the nodes, rather than from the pool's own status.
    pub by_nodes: bool,
    pub total: u32,
    pub updated: u32,
    /// The pool has nodes yet to take this upgrade.
    pub pending: bool,
    /// Pending, and machine-config has begun, so the pool's clock runs.
    pub rolling: bool,
}

impl<'a> Rollout<'a> {
    /// Paused on purpose. A paused master pool is a fault instead.
    pub fn is_held(&self) -> bool {
        self.pool.spec.paused && !self.pool.is_control_plane()
    }

    pub fn max_unavailable(&self) -> u32 {
        self.pool.max_unavailable(self.total)
    }

    /// How many rounds of reboots the whole pool takes.
    pub fn waves(&self) -> f64 {
        self.total.div_ceil(self.max_unavailable()).into()
    }

    pub fn in_flight(&self) -> impl Iterator<Item = &'a Node> {
        let nodes = if self.rolling && !self.nodes_are_stale() { &self.nodes[..] } else { &[] };
        nodes.iter().copied().filter(|node| node.is_picked())
    }

    pub fn degraded_nodes(&self) -> impl Iterator<Item = &'a Node> {
        let nodes = if self.nodes_are_stale() { &[] } else { &self.nodes[..] };
        nodes.iter().copied().filter(|node| node.is_degraded())
    }

    pub fn degraded_count(&self) -> u32 {
        if self.by_nodes { count(self.degraded_nodes()) } else { self.pool.status.degraded_machine_count }
    }

    pub fn is_degraded(&self) -> bool {
        self.pool.fault().is_some() || self.degraded_count() > 0
    }

    fn nodes_are_stale(&self) -> bool {
        !self.by_nodes && count(self.nodes.iter()) >= self.total
    }
}

pub fn read<'a>(
    snapshot: &'a Snapshot,
    upgrade: &Upgrade,
    machine_config: &MachineConfig,
    memory: &Memory,
    now: Timestamp,
) -> Vec<Rollout<'a>> {
    let members = |name: &str| -> Vec<&Node> {
        snapshot
            .nodes
            .values()
            .filter(|member| member.pool.as_deref() == Some(name))
            .map(|member| member.node.as_ref())
            .collect()
    };
    let only_nodes_lost = snapshot.lost_since(Kind::Node).is_some() && snapshot.is_current(Kind::Pool);

    let rollouts = snapshot.pools.iter().map(|(name, pool)| {
        let nodes = members(name);
        let target = pool.target().filter(|_| {
            let whole = snapshot.origin.is_continuous() || count(nodes.iter()) >= pool.status.machine_count;
            whole && !only_nodes_lost && nodes.iter().any(|node| node.metadata.annotations.state != Default::default())
        });
        let (total, on_target) = match target {
            Some(target) => (count(nodes.iter()), count(nodes.iter().filter(|node| node.is_done_on(target)))),
            None => (pool.status.machine_count, pool.status.updated_machine_count.min(pool.status.machine_count)),
        };

        let has_release = match upgrade.phase {
            Some(Phase::Requested) => false,
            Some(Phase::ControlPlane) => {
                machine_config.finished
                    || (machine_config.begun && has_new_configuration(pool, snapshot, upgrade, machine_config, now))
            }
            _ => true,
        };
        let updated = if has_release { on_target } else { 0 };
        let belongs = match upgrade.phase {
            Some(Phase::Requested) => true,
            Some(Phase::ControlPlane) => !memory.has_left(name),
            Some(Phase::Idle) if snapshot.origin == Origin::Tables => kubelets_trail(&nodes, &members(MASTER)),
            Some(Phase::Idle) => !memory.has_left(name) && outlasts_control_plane(pool, upgrade),
            _ => false,
        };
        // Tables of 4.1 and 4.2 have no counts.
        let uncounted = snapshot.origin == Origin::Tables
            && total == 0
            && pool.status.conditions.when_false(Type::Updated).is_some();
        let pending = belongs && (updated < total || uncounted);
        let rolling = pending && machine_config.has_begun();
        Rollout { name, pool, nodes, by_nodes: target.is_some(), total, updated, pending, rolling }
    });
    rollouts.collect()
}

/// Until the new configuration is rendered, every pool reports itself fully updated, on the old release.
fn has_new_configuration(
    pool: &Pool,
    snapshot: &Snapshot,
    upgrade: &Upgrade,
    machine_config: &MachineConfig,
    now: Timestamp,
) -> bool {
    let Some(updated) = pool.status.conditions.get(Type::Updated) else { return false };
    let Some(changed) = updated.last_transition_time else {
        // All pools are rendered together, so an updated master vouches for the others.
        let masters_moved = |masters: &Pool| {
            masters.status.conditions.when_false(Type::Updated).is_some() && masters.status.updated_machine_count > 0
        };
        return updated.is_false() || snapshot.pools.get(MASTER).is_some_and(|masters| masters_moved(masters));
    };
    let since_begun = machine_config.began_at.or(upgrade.started).is_some_and(|began| changed >= began);
    if updated.is_false() {
        // One cordoned node also makes Updated False, with no new configuration in sight.
        since_begun
            || pool.spec.configuration != pool.status.configuration
            || pool.status.updated_machine_count < pool.status.machine_count
    } else {
        since_begun && changed <= now
    }
}

/// A rollout that began after the control plane finished is a configuration change, not the upgrade.
fn outlasts_control_plane(pool: &Pool, upgrade: &Upgrade) -> bool {
    let unfinished_since = pool.status.conditions.when_false(Type::Updated).and_then(|c| c.last_transition_time);
    upgrade.history.iter().skip(1).any(|entry| entry.is_completed())
        && unfinished_since.zip(upgrade.completed()).is_some_and(|(since, completed)| since <= completed)
}

fn kubelets_trail(nodes: &[&Node], masters: &[&Node]) -> bool {
    fn kubelet<'a>(node: &&'a Node) -> Option<&'a str> {
        non_empty(&node.status.node_info.kubelet_version)
    }
    version::newest(masters.iter().filter_map(kubelet)).is_some_and(|newest| {
        nodes.iter().filter_map(kubelet).any(|kubelet| kubelet != newest && !version::is_older(newest, kubelet))
    })
}

/// What a picked node is doing, and since when if the node itself can say.
pub fn step(node: &Node, has_returned: bool) -> (Step, Option<Timestamp>) {
    let notes = &node.metadata.annotations;
    let ready_changed = node.status.conditions.changed(Type::Ready);
    let draining = if notes.desired_drain.is_empty() {
        // Before 4.11 only the cordon shows a drain.
        node.is_cordoned() && !node.is_down() && !has_returned && notes.current_config != notes.desired_config
    } else {
        notes.desired_drain.starts_with("drain-") && notes.desired_drain != notes.last_applied_drain
    };
    match () {
        () if draining => (Step::Draining, node.cordoned_at()),
        () if node.is_down() => (Step::Rebooting, ready_changed),
        () if has_returned => (Step::Updating, ready_changed),
        () if notes.post_config_action == "Rebooting" => (Step::Rebooting, None),
        () => (Step::Updating, None),
    }
}

pub fn count<T>(items: impl Iterator<Item = T>) -> u32 {
    items.count().try_into().unwrap_or(u32::MAX)
}
