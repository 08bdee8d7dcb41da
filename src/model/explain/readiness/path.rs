//! The steps of a change: one update, or the hops of a control-plane-only update and the unpause that ends it.

use super::forecast::Forecast;
use super::question::{Question, Way};
use super::requests::{Request, Requests};
use super::target::{self, Target};
use super::{budgets, hop, machines, virtual_machines, webhooks};
use crate::model::explain::findings::commands;
use crate::model::explain::findings::{Finding, FindingKind, Trouble, pools};
use crate::model::platform::offers::Offers;
use crate::model::progress::status::Status;
use crate::model::view::ClusterView;
use crate::model::view::pool::PoolView;
use crate::model::words::public_enum;
use crate::snapshot::Snapshot;
use crate::version::{self, Minor};
use serde::Serialize;

public_enum!(ActionKind { Hop = "hop", Unpause = "unpause", NodePools = "node_pools" });

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Action {
    pub kind: ActionKind,
    /// Of a hop.
    pub to: Option<String>,
    /// Those that are unpaused or updated.
    pub pools: Vec<String>,
    pub commands: Vec<String>,
    /// What to know before running the commands.
    pub note: Option<String>,
    /// The subjects of the findings that would refuse or stall it.
    pub blocked_by: Vec<String>,
    pub forecast: Forecast,
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToPause {
    pub pool: String,
    pub command: String,
}

pub fn steps(status: &Status, snapshot: &Snapshot, question: &Question) -> Vec<Action> {
    let view = status.situation.view;
    match (&question.way, &question.to) {
        (Way::Direct, Some(to)) => hops(status, snapshot, &[], to),
        (Way::Via(via), Some(to)) => {
            let pools: Vec<_> = workers(view).map(|pool| (pool, pool.total)).collect();
            let mut steps = hops(status, snapshot, via, to);
            steps.extend(unpause(status, snapshot, &pools));
            steps
        }
        (Way::Unpause, _) => {
            let paused = view.pools_of_upgrade().filter(|pool| pool.paused && pool.total > 0);
            let pools: Vec<_> = paused.map(|pool| (pool, pool.behind)).collect();
            let mut step = unpause(status, snapshot, &pools);
            if let Some(step) = &mut step {
                step.findings.extend(pools.iter().filter_map(|(pool, _)| second_reboot(view, pool)));
            }
            Vec::from_iter(step)
        }
        _ => Vec::new(),
    }
}

/// The pools that must be paused before the first hop, and are not yet.
pub fn to_pause(view: &ClusterView, question: &Question) -> Vec<ToPause> {
    let running = workers(view).filter(|pool| matches!(question.way, Way::Via(_)) && !pool.paused);
    running
        .map(|pool| ToPause { pool: pool.name().to_owned(), command: commands::pause(pool.name()).text.into() })
        .collect()
}

fn workers(view: &ClusterView) -> impl Iterator<Item = &PoolView> {
    view.pools_of_upgrade().filter(|pool| !pool.is_control_plane && pool.total > 0)
}

fn step(kind: ActionKind, Request { commands, note }: Request, findings: Vec<Finding>, forecast: Forecast) -> Action {
    let commands = commands.into_iter().map(|command| command.text.into()).collect();
    Action { kind, to: None, pools: Vec::new(), commands, note, blocked_by: Vec::new(), forecast, findings }
}

/// With releases to go through, the workers are paused. A hosted cluster's node pools follow in a step of their own.
fn hops(status: &Status, snapshot: &Snapshot, via: &[String], to: &String) -> Vec<Action> {
    let (view, pauses_workers) = (status.situation.view, !via.is_empty());
    let Some(last) = Minor::of(to) else { return Vec::new() };
    let mut requests = Requests::new(view, Offers::of(view, snapshot), last);
    let (mut steps, mut from) = (Vec::new(), view.upgrade.target.as_deref().unwrap_or_default());
    for release in via.iter().chain([to]) {
        let Some(target) = Target::after(from, release) else { continue };
        let findings = match target.is_no_hop() {
            Some(mistake) if pauses_workers => vec![mistake],
            _ if steps.is_empty() => hop::findings(status, snapshot, Some(&target), pauses_workers),
            _ => later_hop(view, snapshot, from, &target),
        };
        let forecast = if pauses_workers { Forecast::of_control_plane(status) } else { Forecast::of(status) };
        steps.push(Action {
            to: Some(release.clone()),
            ..step(ActionKind::Hop, requests.next(&target), findings, forecast)
        });
        from = release;
    }
    if view.is_hosted && !view.pools.is_empty() && steps.iter().all(|step| !step.commands.is_empty()) {
        let step = step(ActionKind::NodePools, requests.node_pools(to), Vec::new(), Forecast::default());
        steps.push(Action { to: Some(to.clone()), pools: view.pools.keys().cloned().collect(), ..step });
    }
    steps
}

/// Operators, gates and risks speak only of the next minor release, so little is known of those after it.
fn later_hop(view: &ClusterView, snapshot: &Snapshot, from: &str, target: &Target) -> Vec<Finding> {
    let refusal = target.distance(view, None).or_else(|| skew(view, target));
    refusal.into_iter().chain(machines::unlabelled_masters(view, snapshot, from, Some(target))).collect()
}

/// kube-apiserver refuses a hop that would leave the paused kubelets too far behind.
fn skew(view: &ClusterView, target: &Target) -> Option<Finding> {
    let is_too_old = |version: &str| {
        version::kubernetes_minor(version).is_some_and(|kubelets| !target.minor().accepts_kubelets(kubelets))
    };
    let pool = workers(view)
        .find(|pool| view.nodes.census(pool.name()).kubelets().chain(view.upgrade.target.as_deref()).any(is_too_old))?;
    let allowed = crate::prose::count(target.minor().skew() as usize, "minor release");
    let message =
        format!("Pool {} would be too far behind {}, which lets nodes trail by {allowed}.", pool.name(), target.name);
    Some(Finding { next: commands::NODES, ..target::refusal(message, "Let the pool catch up before that hop.") })
}

/// Each pool comes with the number of its nodes that would roll.
fn unpause(status: &Status, snapshot: &Snapshot, pools: &[(&PoolView, u32)]) -> Option<Action> {
    if pools.is_empty() {
        return None;
    }
    let situation = &status.situation;
    let mut findings: Vec<_> = pools.iter().flat_map(|(pool, _)| machines::when_unpaused(situation, pool)).collect();
    if pools.iter().any(|(_, nodes)| *nodes > 0) {
        findings.extend(budgets::findings(situation, snapshot));
        let is_drained = |name: &str| pools.iter().any(|(pool, _)| pool.name() == name);
        findings.extend(virtual_machines::findings(situation.view, snapshot, is_drained));
        findings.extend(webhooks::findings(situation, snapshot));
    }
    let names = pools.iter().map(|(pool, _)| pool.name());
    let request = Request { commands: names.clone().map(commands::unpause).collect(), note: None };
    let step = step(ActionKind::Unpause, request, findings, Forecast::of_pools(status, pools));
    Some(Action { pools: names.map(str::to_owned).collect(), ..step })
}

fn second_reboot(view: &ClusterView, pool: &PoolView) -> Option<Finding> {
    let (name, next) = (pool.name(), pools::next_hop(view, pool)?);
    let message = format!("The nodes of pool {name} would reboot now, and again for {next}.");
    let finding = Finding::new(FindingKind::PoolPaused, Trouble::Paused, name, message, commands::UPGRADE);
    Some(finding.remedy(&format!("For one reboot, go on to {next} before you unpause.")))
}
