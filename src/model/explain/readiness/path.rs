//! A change in several steps: the two hops of a control-plane-only update, and the unpause that ends it.

use super::forecast::Forecast;
use super::question::{Question, Way};
use super::target::Target;
use super::{budgets, hop, machines, webhooks};
use crate::model::explain::findings::commands::{self, Command};
use crate::model::explain::findings::{Finding, FindingKind, Trouble, pools};
use crate::model::platform::upgrade;
use crate::model::progress::status::Status;
use crate::model::view::ClusterView;
use crate::model::view::levels::VERSION;
use crate::model::view::pool::PoolView;
use crate::model::words::public_enum;
use crate::snapshot::Snapshot;
use crate::version;
use serde::Serialize;

public_enum!(StepKind { Hop = "hop", Unpause = "unpause" });

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub kind: StepKind,
    /// Of a hop.
    pub to: Option<String>,
    /// Those that are unpaused.
    pub pools: Vec<String>,
    pub commands: Vec<String>,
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

pub fn steps(status: &Status, snapshot: &Snapshot, question: &Question) -> Vec<Step> {
    let view = status.situation.view;
    match (&question.way, &question.to) {
        (Way::Via(via), Some(to)) => {
            let pools: Vec<_> = workers(view).map(|pool| (pool, pool.total)).collect();
            let target = Target::of(view, via);
            let first = match target.as_ref().and_then(Target::is_no_hop) {
                Some(mistake) => vec![mistake],
                None => hop::findings(status, snapshot, target.as_ref(), true),
            };
            let channel = channel(snapshot, to).map(|channel| commands::set_channel(&channel));
            let mut steps = vec![
                hop_step(status, via, first, channel),
                hop_step(status, to, second_hop(view, snapshot, via, to), None),
            ];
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

fn step(
    kind: StepKind,
    commands: impl IntoIterator<Item = Command>,
    findings: Vec<Finding>,
    forecast: Forecast,
) -> Step {
    let commands = commands.into_iter().map(|command| command.text.into()).collect();
    Step { kind, to: None, pools: Vec::new(), commands, blocked_by: Vec::new(), forecast, findings }
}

fn hop_step(status: &Status, to: &str, findings: Vec<Finding>, before: Option<Command>) -> Step {
    let commands = before.into_iter().chain([commands::upgrade_to(to)]);
    Step { to: Some(to.to_owned()), ..step(StepKind::Hop, commands, findings, Forecast::of_control_plane(status)) }
}

/// Only a channel of the last release offers both hops. A cluster without a channel is disconnected, and needs none.
fn channel(snapshot: &Snapshot, to: &str) -> Option<String> {
    let (channel, to) = (&upgrade::cluster_version(snapshot)?.spec.channel, version::parse(to)?);
    let minor = format!("-{}.{}", to.major, to.minor);
    (channel.contains('-') && !channel.ends_with(&minor)).then(|| format!("eus{minor}"))
}

/// Operators, gates and risks speak only of the next minor release, so little is known of the one after it.
fn second_hop(view: &ClusterView, snapshot: &Snapshot, via: &str, to: &str) -> Vec<Finding> {
    let Some(target) = Target::after(via, to) else { return Vec::new() };
    let refusal = target.distance(view, snapshot).or_else(|| skew(view, to));
    refusal.into_iter().chain(machines::unlabelled_masters(view, snapshot, via, Some(&target))).collect()
}

/// Kubelets may trail the control plane by two minor releases, and only from an even one to the next.
fn skew(view: &ClusterView, to: &str) -> Option<Finding> {
    let pool = workers(view).find(|pool| {
        let mut kubelets = view.nodes.census(pool.name()).groups.keys().map(|group| &group.kubelet);
        !version::is_even(to) || kubelets.any(|kubelet| version::minors_behind(kubelet, to) > Some(2))
    })?;
    let name = pool.name();
    let message = format!("Pool {name} would be too far behind {to}: nodes may skip only an odd minor release.");
    let finding = Finding::new(FindingKind::NotUpgradeable, Trouble::Precondition, VERSION, message, commands::NODES);
    Some(finding.remedy("Bring its nodes to an even minor release first.").blocking(true))
}

/// Each pool comes with the number of its nodes that would roll.
fn unpause(status: &Status, snapshot: &Snapshot, pools: &[(&PoolView, u32)]) -> Option<Step> {
    if pools.is_empty() {
        return None;
    }
    let situation = &status.situation;
    let mut findings: Vec<_> = pools.iter().flat_map(|(pool, _)| machines::when_unpaused(situation, pool)).collect();
    if pools.iter().any(|(_, nodes)| *nodes > 0) {
        findings.extend(budgets::findings(situation, snapshot));
        findings.extend(webhooks::findings(situation, snapshot));
    }
    let names = pools.iter().map(|(pool, _)| pool.name());
    let step =
        step(StepKind::Unpause, names.clone().map(commands::unpause), findings, Forecast::of_pools(status, pools));
    Some(Step { pools: names.map(str::to_owned).collect(), ..step })
}

fn second_reboot(view: &ClusterView, pool: &PoolView) -> Option<Finding> {
    let (name, next) = (pool.name(), pools::second_hop(view, pool)?);
    let message = format!("The nodes of pool {name} would reboot now, and again for {next}.");
    let finding = Finding::new(FindingKind::PoolPaused, Trouble::Paused, name, message, commands::UPGRADE);
    Some(finding.remedy(&format!("For one reboot, go on to {next} before you unpause.")))
}
