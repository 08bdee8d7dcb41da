//! The pools and nodes that would hold the rollout.

use super::target::Target;
use crate::model::explain::findings::{Finding, FindingKind, Trouble, commands, nodes, pools};
use crate::model::progress::status::situation::Situation;
use crate::model::view::ClusterView;
use crate::model::view::pool::PoolView;
use crate::resource::Node;
use crate::resource::node::CONTROL_PLANE_ROLE;
use crate::resource::pool::MASTER;
use crate::snapshot::Snapshot;
use crate::{prose, version};

/// `pauses_workers` says that every pool but the control plane's would be paused first, on purpose.
pub fn findings(situation: &Situation, snapshot: &Snapshot, pauses_workers: bool) -> Vec<Finding> {
    let view = situation.view;
    let mut findings = Vec::new();
    for pool in view.pools_of_upgrade() {
        let is_set_aside = pauses_workers && !pool.is_control_plane;
        if is_set_aside || pool.paused {
            findings.extend(degraded(view, pool));
            findings
                .extend(unavailable(situation, pool, true).into_iter().filter(|node| node.blocking || !is_set_aside));
            findings.extend(stuck_in_flight(situation, pool));
            findings.extend(if is_set_aside { None } else { paused(pool) });
        } else {
            findings.extend(when_unpaused(situation, pool));
        }
    }
    findings.extend(down_outside_pools(situation));
    findings.extend(
        nodes::contested(view, snapshot, FindingKind::NodeUnavailable).into_iter().map(|node| node.blocking(true)),
    );
    findings
}

pub fn when_unpaused(situation: &Situation, pool: &PoolView) -> Vec<Finding> {
    let mut findings = degraded(situation.view, pool);
    findings.extend(unavailable(situation, pool, false));
    findings.extend(stuck_in_flight(situation, pool));
    findings.extend(unavailable_by_count(pool));
    findings.extend(advice(situation.view, pool));
    findings
}

fn degraded(view: &ClusterView, pool: &PoolView) -> Vec<Finding> {
    const REMEDY: &str =
        "Fix this before you upgrade, because the control plane's update waits for any pool that is Degraded.";
    let mut findings: Vec<_> =
        view.nodes.census(pool.name()).degraded.values().filter_map(|node| nodes::failure(node)).collect();
    if findings.is_empty() {
        findings.extend(pools::degraded(pool).map(|finding| Finding { kind: FindingKind::PoolDegraded, ..finding }));
    }
    findings.into_iter().map(|finding| finding.remedy(REMEDY).blocking(true)).collect()
}

fn paused(pool: &PoolView) -> Option<Finding> {
    let finding = pools::paused(pool, pool.total);
    if pool.is_control_plane {
        let finding = finding.and("The update would stop at machine-config.").blocking(true);
        let remedy = "Find out why the pool was paused, and then unpause it. Its nodes reboot if a configuration change is waiting.";
        Some(Finding { next: commands::unpause(pool.name()), ..finding.remedy(remedy) })
    } else {
        let remedy = "Leave it paused for a canary or a control-plane-only update. Otherwise unpause it, which may reboot its nodes at once.";
        (pool.total > 0).then(|| finding.and("The update would leave them behind.").remedy(remedy))
    }
}

/// A paused pool picks no node anyway, but the platform's daemon sets still wait for one that is down.
fn unavailable(situation: &Situation, pool: &PoolView, is_paused: bool) -> Vec<Finding> {
    let judge = |finding: Finding| {
        let is_down = situation.view.nodes.get(&finding.subject).is_some_and(|node| node.is_down);
        let stalls = nodes::stays_out(situation, &finding) && (is_down || !is_paused);
        finding.blocking(stalls)
    };
    nodes::never_picked(situation, pool).into_iter().map(judge).collect()
}

/// For a pool whose nodes are not in sight.
fn unavailable_by_count(pool: &PoolView) -> Option<Finding> {
    let (name, out) = (pool.name(), pool.declared_unavailable);
    if pool.by_nodes || pool.unfinished || out == 0 {
        return None;
    }
    let out = prose::count(out as usize, "unavailable node");
    let message = format!("Pool {name} has {out}, which it would never update.");
    let finding = Finding::new(FindingKind::NodeUnavailable, Trouble::NotReady, name, message, commands::NODES);
    Some(
        finding
            .remedy("Find the nodes that are cordoned or NotReady, and bring them back into service.")
            .blocking(true),
    )
}

/// The daemon sets of network, dns and machine-config wait for every Linux node.
fn down_outside_pools(situation: &Situation) -> Vec<Finding> {
    let view = situation.view;
    let outside = view.nodes.down().filter(|node| view.pool(&node.pool).is_none_or(|pool| pool.own_schedule.is_some()));
    let findings = outside.filter(|node| !node.is_picked()).filter_map(|node| {
        let finding = nodes::out_of_service(situation, node)?;
        let stalls = nodes::stays_out(situation, &finding) && !node.is_windows;
        Some(finding.blocking(stalls))
    });
    findings.collect()
}

/// A configuration change that has stopped on a node holds the pool's slot.
fn stuck_in_flight(situation: &Situation, pool: &PoolView) -> Vec<Finding> {
    const REMEDY: &str = "This is part of a configuration change. Get it finished before you upgrade, because the upgrade would wait for it.";
    let limit = situation.thresholds.stall.of_pool(pool.name());
    let picked = situation.view.nodes.census(pool.name()).picked.iter().filter(|(_, node)| !node.is_degraded());
    let findings = picked.filter_map(|(name, _)| {
        let trip =
            situation.journal.nodes.trip(name).filter(|trip| situation.has_lasted(trip.activity_since, limit))?;
        Some(nodes::slow(situation, name, trip).remedy(REMEDY).blocking(true))
    });
    findings.collect()
}

fn advice(view: &ClusterView, pool: &PoolView) -> Vec<Finding> {
    let (name, mut findings) = (pool.name(), Vec::new());
    let advise = |kind, reason, message| Finding::new(kind, reason, name, message, commands::describe_pool(name));
    if pool.is_updating() && !pool.paused {
        let done = if pool.unfinished { pool.on_target } else { pool.declared_updated };
        let message = format!("Pool {name} is rolling out a configuration change ({done} of {} nodes).", pool.total);
        let finding = pools::awaits_image(pool, FindingKind::PoolUpdating).unwrap_or(advise(
            FindingKind::PoolUpdating,
            Trouble::Updating,
            message,
        ));
        findings.push(finding.remedy("Wait for it to finish before you upgrade, or some nodes will reboot twice."));
    }
    if pool.is_control_plane && pool.max_unavailable > 1 {
        let message =
            format!("Pool {name} may reboot {} nodes at once, which can cost etcd its quorum.", pool.max_unavailable);
        findings.push(advise(FindingKind::QuorumAtRisk, Trouble::Risk, message).remedy("Set its maxUnavailable to 1."));
    }
    let schedulable = (pool.total as usize).saturating_sub(view.nodes.census(name).unavailable.len());
    if !pool.is_control_plane && schedulable == 1 {
        let message = format!("Pool {name} has one schedulable node, so evicted pods may have nowhere to go.");
        let remedy = "Add a node, or expect the PDBs of those pods to hold the drain.";
        findings.push(advise(FindingKind::NoSpareNode, Trouble::Risk, message).remedy(remedy));
    }
    findings
}

/// Masters of old clusters may lack it. Some releases of machine-config add it, so this is only advice.
pub fn unlabelled_masters(
    view: &ClusterView,
    snapshot: &Snapshot,
    from: &str,
    target: Option<&Target>,
) -> Option<Finding> {
    let current = version::parse(from)?;
    if (current.major, current.minor) != (4, 19) || target.is_some_and(Target::is_patch) || !view.coverage.times {
        return None;
    }
    let masters = snapshot.objects::<Node>().iter().filter(|node| node.is_master());
    let lacking = masters.filter(|node| node.metadata.labels.get(CONTROL_PLANE_ROLE).is_none());
    let names = prose::names(lacking.map(|node| &node.metadata.name), 3);
    let message = format!(
        "From 4.20 node-tuning runs only on masters labelled {CONTROL_PLANE_ROLE}, and these are not: {names}."
    );
    let finding = Finding::new(FindingKind::LabelMissing, Trouble::Risk, MASTER, message, commands::MASTERS);
    (!names.is_empty()).then(|| finding.remedy("Add that label to each of them, with an empty value."))
}
