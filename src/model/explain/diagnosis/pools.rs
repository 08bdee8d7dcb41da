//! Findings about pools, and through `nodes` about their nodes.

use super::{named, nodes};
use crate::model::explain::findings::commands::{self, Command};
use crate::model::explain::findings::link::LinkKind;
use crate::model::explain::findings::{Finding, FindingKind, MOST_OF_A_KIND, Trouble, pools};
use crate::model::progress::status::Status;
use crate::model::progress::status::clock::Verdict;
use crate::model::progress::status::phase::Phase;
use crate::model::progress::status::pool::Pool;
use crate::model::view::ClusterView;
use crate::model::view::visibility::Watched;
use crate::resource::mentions;

/// If one of `leads` is about a pool, that pool is not also reported as stopped for no visible reason.
pub fn findings(status: &Status, leads: &[Finding]) -> Vec<Finding> {
    let has_lead = |pool: Pool| leads.iter().any(|lead| lead.pool.as_deref() == Some(pool.name()));
    Pool::all(&status.situation).flat_map(|pool| of_pool(status, pool, has_lead(pool))).collect()
}

/// If the input cannot show what the upgrade waits on, any pool that is not at rest may be it.
pub fn is_awaited(status: &Status, pool: Pool) -> bool {
    status.is_concerned(pool) || (status.is_unplaced() && (pool.view.unfinished || pool.view.is_degraded()))
}

fn of_pool<'a>(status: &Status<'a>, pool: Pool<'a>, has_lead: bool) -> Vec<Finding> {
    let is_awaited = is_awaited(status, pool);
    let (situation, verdict) = (&status.situation.as_last_seen(&[Watched::Nodes]), status.judgement.verdict);
    let own_verdict = status.judgement.of_pool(pool.name());
    let has_stopped = match own_verdict {
        Some(own) if status.is(Phase::ControlPlane) => {
            status.may_mean_stuck(own) || (is_awaited && status.may_be_stuck())
        }
        _ => is_awaited && status.may_be_stuck(),
    };
    let holds_upgrade = is_awaited || (verdict == Verdict::Paused && pool.record.is_pending());
    let nodes_are_usable = !situation.view.visibility.only_nodes_are_stale;

    let mut findings = if nodes_are_usable { nodes::degraded(situation, pool) } else { Vec::new() };
    if findings.is_empty() && !pool.is_only_recovering(situation) {
        findings.extend(pools::degraded(pool.view).map(|finding| finding.blocking(true)));
    }
    findings.extend(webhooks(status, pool));
    findings.extend(paused(status, pool, holds_upgrade));
    if (pool.record.is_rolling() || own_verdict.is_some() || (is_awaited && pool.is_control_plane()))
        && nodes_are_usable
    {
        if !pool.record.is_paused() {
            findings.extend(nodes::unavailable(situation, pool));
        }
        findings.extend(nodes::slow(situation, pool, has_stopped));
    }
    if has_stopped && !has_lead && !findings.iter().any(|finding| finding.blocking) {
        let finding = pools::awaits_image(pool.view, FindingKind::PoolSlow);
        findings.push(finding.unwrap_or_else(|| unexplained(status, pool)).blocking(true));
    }
    findings.sort_by_key(|finding| !finding.blocking);
    findings.iter_mut().for_each(|finding| finding.blocking &= holds_upgrade);
    findings.into_iter().map(|finding| finding.in_pool(pool.name())).collect()
}

/// A pool's fault quotes what its nodes report.
fn webhooks(status: &Status, pool: Pool) -> Vec<Finding> {
    let degraded = status.situation.view.nodes.census(pool.name()).degraded.values().take(MOST_OF_A_KIND);
    let of_nodes = degraded.filter_map(|node| Some(&node.failure.as_ref()?.reason));
    let messages = of_nodes.chain(pool.view.fault.as_ref().map(|fault| &fault.message));
    let findings = messages.flat_map(|message| mentions::webhooks(message)).map(|webhook| {
        named::webhook(&webhook, &format!("pool {}", pool.name())).then(LinkKind::Webhook, &webhook.name).blocking(true)
    });
    findings.collect()
}

/// Pausing workers is routine, so unpausing is suggested only once the pool is all that is left.
fn paused(status: &Status, pool: Pool, holds_upgrade: bool) -> Option<Finding> {
    let name = pool.name();
    // Nodes that have the release may still be waiting for a configuration change.
    let remaining = pool.view.total - status.updated_in(pool).min(pool.view.on_target);
    if !pool.record.is_paused() || !(pool.record.is_pending() || pool.view.unfinished || remaining > 0) {
        return None;
    }
    let (held_on, target) = (pool.held_on(&status.situation), status.situation.view.upgrade.target.as_deref());
    let release = held_on.as_deref().filter(|release| Some(*release) != target).unwrap_or("the old release");
    let mut finding = pools::paused(pool.view, remaining);
    if holds_upgrade {
        finding.next = commands::unpause(name);
    }
    let effect = if pool.is_control_plane() && pool.record.is_pending() {
        "The upgrade cannot complete until it is unpaused.".into()
    } else if status.is(Phase::Idle) {
        "They keep their old configuration until it is unpaused.".into()
    } else if let (true, Some(next)) = (holds_upgrade, pools::next_hop(status.situation.view, pool.view)) {
        let unpause = std::mem::replace(&mut finding.next, commands::UPGRADE).text;
        format!(
            "They stay on {release}. In a control-plane-only update the next step is to {next}, so that they reboot \
             once. To stop at this release instead, run `{unpause}`."
        )
    } else {
        format!("They stay on {release} until it is unpaused, which may be deliberate.")
    };
    let mut finding = finding.and(&effect);
    if pool.is_control_plane() {
        finding = finding.remedy("Find out why the pool was paused. When its nodes may reboot, unpause it.");
    }
    // A pause does not stop a node that is in flight, so the pool is waiting for that one.
    let waits_for_node = pool.view.by_nodes && !status.situation.view.nodes.census(name).picked.is_empty();
    Some(finding.blocking(!waits_for_node))
}

fn unexplained(status: &Status, pool: Pool) -> Finding {
    let (name, updated, total) = (pool.name(), pool.updated(&status.situation), pool.view.total);
    let how_far = if !pool.record.is_rendered() {
        "has not been given the new release's configuration".into()
    } else if total == 0 {
        "has not finished".into()
    } else {
        format!("has updated {updated} of {total} nodes")
    };
    let why = match status.judgement.verdict {
        _ if !pool.record.is_rendered() => "",
        Verdict::Unknown => ", and there is no way to tell whether it is still moving",
        _ => ", and none of its nodes shows why it stopped",
    };
    let message = format!("Pool {name} {how_far}{why}.");
    Finding::new(FindingKind::PoolSlow, Trouble::NoProgress, name, message, commands::describe_pool(name))
}

/// A hosted cluster has no pools or daemons to ask about.
pub fn next_in_node_pool(finding: &Finding, view: &ClusterView) -> Option<Command> {
    let pool = view.pool(finding.pool.as_ref()?).filter(|pool| pool.own_schedule.is_some())?;
    match (&finding.node, finding.reason) {
        (Some(node), Trouble::Updating | Trouble::UpdateFailed) => Some(commands::describe_node(node)),
        (None, _) if finding.subject == pool.name() => Some(commands::nodes_of_node_pool(pool.name())),
        _ => None,
    }
}
