//! Findings about pools, their nodes, and the budgets that hold a node's drain.

use super::{MOST_OF_A_KIND, explanation, lasting, quote};
use crate::model::drain;
use crate::model::memory::Memory;
use crate::model::pools::{Rollout, count};
use crate::model::reading::Reading;
use crate::model::report::{Finding, FindingKind, Phase, Step, Verdict};
use crate::model::thresholds::Subject;
use crate::model::verdict::Judgement;
use crate::prose::{self, shell_word};
use crate::resource::condition::Type;
use crate::resource::{Node, non_empty};
use crate::snapshot::Origin;

pub fn findings(reading: &Reading, memory: &Memory, judgement: &Judgement) -> Vec<Finding> {
    let awaited = reading.awaited_pools();
    let is_awaited =
        |pool: &Rollout| judgement.concerns(pool.name) && awaited.iter().any(|each| each.name == pool.name);
    let troubled = matches!(judgement.verdict, Verdict::Slow | Verdict::Stalled);

    let mut findings = Vec::new();
    for (pool, node) in drain::long_drains(reading, memory) {
        findings.extend(blocked(reading, node).map(|finding| finding.blocking(is_awaited(pool))));
    }
    for pool in &reading.pools {
        let mut of_pool = degraded(pool);
        of_pool.extend(paused(reading, pool, is_awaited(pool) || judgement.verdict == Verdict::Paused));
        if pool.rolling && !pool.pool.spec.paused {
            of_pool.extend(unavailable(reading, memory, pool));
            of_pool.extend(slow_nodes(reading, memory, pool, troubled && is_awaited(pool)));
        }
        if of_pool.is_empty() && troubled && is_awaited(pool) {
            let message = format!(
                "Pool {} has updated {} of {} nodes, and no node shows why it stopped.",
                pool.name, pool.updated, pool.total
            );
            of_pool.push(Finding::new(FindingKind::PoolSlow, pool.name, message, describe_pool(pool)));
        }
        let blocking = is_awaited(pool) || (judgement.verdict == Verdict::Paused && pool.pending);
        findings.extend(of_pool.into_iter().map(|finding| finding.blocking(blocking)));
    }
    findings
}

fn blocked<'a>(reading: &'a Reading, node: &'a Node) -> impl Iterator<Item = Finding> {
    drain::refusals(reading.snapshot, node).into_iter().map(|drain::Refusal { budget, pod, overlapping }| {
        let (namespace, name, node) = (&budget.metadata.namespace, &budget.metadata.name, &node.metadata.name);
        let why = if overlapping {
            "the pod is under more than one budget, which no eviction can satisfy".into()
        } else {
            format!(
                "it allows no disruption ({} healthy, {} required)",
                budget.status.current_healthy, budget.status.desired_healthy
            )
        };
        let message = format!(
            "PodDisruptionBudget {namespace}/{name} refuses to evict pod {} from node {node}: {why}.",
            pod.metadata.name
        );
        let next = format!("oc get poddisruptionbudgets,pods -n {} -o wide", shell_word(namespace));
        Finding::new(FindingKind::DrainBlocked, &format!("{namespace}/{name}"), message, next).on_node(node)
    })
}

fn degraded(pool: &Rollout) -> Vec<Finding> {
    let nodes = pool.degraded_nodes().take(MOST_OF_A_KIND).map(|node| {
        let (name, notes) = (&node.metadata.name, &node.metadata.annotations);
        let reason = non_empty(&notes.reason).map_or_else(String::new, |reason| format!(": {}", quote(reason)));
        let next = if notes.reason.contains("failed to drain") { pods_on(node) } else { daemon_logs(node) };
        Finding::new(FindingKind::NodeDegraded, name, format!("Node {name} is {}{reason}.", notes.state.as_str()), next)
            .on_node(name)
    });
    let findings: Vec<_> = nodes.collect();
    if !findings.is_empty() || !pool.is_degraded() {
        return findings;
    }
    let explanation = pool.pool.fault().map(explanation).unwrap_or_default();
    let nodes = pool.degraded_count();
    let (kind, state) = match pool.pool.status.conditions.when_true(Type::NodeDegraded) {
        _ if nodes > 0 => (FindingKind::NodeDegraded, format!("has {}", prose::count(nodes as usize, "degraded node"))),
        Some(_) => (FindingKind::NodeDegraded, "has a degraded node".into()),
        None => (FindingKind::PoolDegraded, "is Degraded".into()),
    };
    vec![Finding::new(kind, pool.name, format!("Pool {} {state}{explanation}.", pool.name), describe_pool(pool))]
}

/// Pausing workers is routine, so unpausing is suggested only once the pool is all that is left.
fn paused(reading: &Reading, pool: &Rollout, holds_upgrade: bool) -> Option<Finding> {
    if !pool.pool.spec.paused || !(pool.pending || pool.updated < pool.total) {
        return None;
    }
    let effect = match () {
        () if pool.pool.is_control_plane() && pool.pending => "The upgrade cannot complete until it is unpaused.",
        () if reading.upgrade.is(Phase::Idle) => "They keep their old configuration until it is unpaused.",
        () => "They stay on the old release until it is unpaused, which may be deliberate.",
    };
    let nodes =
        if pool.total == 0 { "nodes".into() } else { prose::count((pool.total - pool.updated) as usize, "node") };
    let message = format!("Pool {} is paused with {nodes} yet to update. {effect}", pool.name);
    let next = format!(
        r#"oc patch machineconfigpool {} --type merge -p '{{"spec":{{"paused":false}}}}'"#,
        shell_word(pool.name)
    );
    Some(Finding::new(
        FindingKind::PoolPaused,
        pool.name,
        message,
        if holds_upgrade { next } else { describe_pool(pool) },
    ))
}

/// One cordoned node can stop a pool with nothing Degraded.
fn unavailable(reading: &Reading, memory: &Memory, pool: &Rollout) -> Vec<Finding> {
    let out =
        || pool.nodes.iter().filter(|node| !node.is_picked()).filter_map(|node| Some((node, node.unavailability()?)));
    let in_flight = count(pool.in_flight());
    let all_taken = count(out()) + in_flight >= pool.max_unavailable() || in_flight == 0;
    // A node that has just finished or joined is out for a moment too.
    let settled = reading.age(memory.pool_progress(pool.name)).is_none_or(|quiet| quiet >= reading.thresholds.drain);
    if !pool.by_nodes || !all_taken || !settled {
        return Vec::new();
    }
    let finding = |(node, why): (&&Node, &str)| {
        let name = &node.metadata.name;
        let message = format!(
            "Node {name} is {why} for a reason other than this update, and counts against pool {}'s \
             maxUnavailable of {}.",
            pool.name,
            pool.max_unavailable()
        );
        Finding::new(FindingKind::NodeUnavailable, name, message, describe_node(node)).on_node(name)
    };
    out().take(MOST_OF_A_KIND).map(finding).collect()
}

fn slow_nodes(reading: &Reading, memory: &Memory, pool: &Rollout, holds_upgrade: bool) -> Vec<Finding> {
    if reading.snapshot.origin == Origin::Tables {
        return cordoned_rows(pool, holds_upgrade);
    }
    let limit = reading.thresholds.slow.of(Subject::Pool(pool.name));
    let slow = pool.in_flight().filter(|node| !node.is_degraded()).filter_map(|node| {
        let (step, since) = memory.pools.get(pool.name)?.step(node)?;
        let quiet = reading.age(since.or(memory.pool_progress(pool.name)))?;
        let name = &node.metadata.name;
        (quiet >= limit || (holds_upgrade && quiet >= reading.thresholds.blip)).then(|| {
            let message =
                format!("Node {name} of pool {} has been {}{}.", pool.name, step.as_str(), lasting(reading, since));
            let next = match step {
                Step::Draining => pods_on(node),
                Step::Rebooting => describe_node(node),
                Step::Updating => daemon_logs(node),
            };
            Finding::new(FindingKind::NodeSlow, name, message, next).on_node(name)
        })
    });
    slow.take(MOST_OF_A_KIND).collect()
}

/// A table shows which node is out, but not whether the update took it out.
fn cordoned_rows(pool: &Rollout, holds_upgrade: bool) -> Vec<Finding> {
    let out = pool.nodes.iter().filter(|_| holds_upgrade).filter_map(|node| {
        let name = &node.metadata.name;
        let message = format!(
            "Node {name} of pool {} is {}; it may be the one that the pool waits for.",
            pool.name,
            node.unavailability()?
        );
        Some(Finding::new(FindingKind::NodeUnavailable, name, message, describe_node(node)).on_node(name))
    });
    out.take(MOST_OF_A_KIND).collect()
}

fn describe_pool(pool: &Rollout) -> String {
    format!("oc describe machineconfigpool {}", shell_word(pool.name))
}

fn describe_node(node: &Node) -> String {
    format!("oc describe node {}", shell_word(&node.metadata.name))
}

fn pods_on(node: &Node) -> String {
    format!("oc get pods -A --field-selector spec.nodeName={}", shell_word(&node.metadata.name))
}

fn daemon_logs(node: &Node) -> String {
    let namespace = "-n openshift-machine-config-operator";
    let pod =
        format!("oc get pods {namespace} -l k8s-app=machine-config-daemon -o name --field-selector spec.nodeName=");
    format!("oc logs {namespace} -c machine-config-daemon --tail=100 $({pod}{})", shell_word(&node.metadata.name))
}
