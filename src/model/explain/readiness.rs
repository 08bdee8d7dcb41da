//! Whether the next upgrade would be refused or would stall, and how long it would take. docs/preflight.md has the rules.
//!
//! The platform refuses on Upgradeable=False, but starts with a Degraded operator, a dead node or an impossible budget,
//! and stalls later.

mod acks;
mod budgets;
mod databases;
mod effect;
mod forecast;
mod hop;
mod machines;
mod operators;
mod path;
mod question;
mod refusals;
mod requests;
mod target;
mod unchecked;
mod unseen;
mod virtual_machines;
mod webhooks;

pub use effect::Effect;
pub use forecast::{Forecast, Window};
pub use path::{Action, ActionKind, ToPause};
pub use question::{Ignore, Question, Way};

use super::cluster::Cluster;
use super::findings::Finding;
use super::updates::Updates;
use crate::model::progress::status::Status;
use crate::model::progress::status::phase::Phase;
use crate::model::progress::status::pool::Pool;
use crate::model::progress::status::situation::TimeSource;
use crate::model::words::{public_enum, whole_seconds};
use crate::resource::Kind;
use crate::snapshot::{Scope, Snapshot};
use itertools::Itertools;
use jiff::Timestamp;

const IN_FLIGHT: &str =
    "an upgrade is running, so the next one cannot be checked yet; `status` says how this one is doing";

public_enum!(Answer { Ready = "ready", Blocked = "blocked", Unknown = "unknown" });

/// Its JSON form is a public contract.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Readiness {
    pub cluster: Cluster,
    #[serde(serialize_with = "whole_seconds")]
    pub at: Timestamp,
    pub at_source: TimeSource,
    pub simulated: bool,
    pub readiness: Answer,
    /// Why the answer cannot be `ready`, even if nothing blocks.
    pub doubt: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    #[serde(skip)]
    pub way: Way,
    /// The newest patch was asked for, and there is none to update to.
    #[serde(skip)]
    pub has_no_patch: bool,
    #[serde(flatten)]
    pub updates: Updates,
    /// Empty without a target.
    pub path: Vec<Action>,
    pub to_pause: Vec<ToPause>,
    /// What refuses, then what stalls, then advice.
    #[serde(serialize_with = "effect::with_effects")]
    pub findings: Vec<Finding>,
    /// What `ready` needs, and could not be read.
    #[serde(serialize_with = "effect::with_effects")]
    pub unseen: Vec<Finding>,
    #[serde(serialize_with = "effect::with_effects")]
    pub ignored: Vec<Finding>,
    /// False if the applications' budgets matter and were not read. Files cannot show whether there are any.
    pub budgets_checked: bool,
    pub forecast: Option<Forecast>,
    pub window: Option<Window>,
    pub not_checked: Vec<String>,
}

impl Readiness {
    pub fn of(status: &Status, snapshot: &Snapshot, question: &Question) -> Self {
        let situation = &status.situation;
        let (view, is_judged) = (situation.view, !is_in_flight(status));
        let updates = Updates::of(view, snapshot);
        let has_no_patch = question.to_latest && updates.newest_patch.is_none();
        let to = if question.to_latest { updates.newest_patch.clone() } else { question.to.clone() };
        let question = &Question { to, ..question.clone() };
        let mut path = if is_judged { path::steps(status, snapshot, question) } else { Vec::new() };
        let mut findings = if is_judged { findings(status, snapshot, question, &path) } else { Vec::new() };
        if has_no_patch {
            // Nothing would be updated, so nothing can be in the way.
            findings.iter_mut().for_each(|finding| finding.blocking = false);
        }
        for step in &mut path {
            let blockers = step.findings.iter().filter(|finding| finding.blocking && !question.ignores(finding));
            step.blocked_by = blockers.map(|finding| finding.subject.clone()).unique().collect();
        }
        let mut unseen = if is_judged { unseen::findings(view, snapshot) } else { Vec::new() };
        let mut ignored = Vec::new();
        for list in [&mut findings, &mut unseen] {
            ignored.extend(list.extract_if(.., |finding| question.ignores(finding)));
        }
        let doubt = if is_judged { unseen::doubt(view, question, &unseen) } else { Some(IN_FLIGHT.into()) };
        let forecast = (is_judged && view.upgrade.state.is_some() && !has_no_patch).then(|| {
            let whole = match question.way {
                Way::Direct => Forecast::of(status),
                _ => path.iter().fold(Forecast::default(), |whole, step| whole.then(&step.forecast)),
            };
            let has_migrations = virtual_machines::are_running(snapshot) && budgets::update_drains(view);
            if has_migrations { whole.with_migrations() } else { whole }
        });
        let mut readiness = Self {
            cluster: Cluster::of(snapshot),
            at: status.now,
            at_source: situation.shown_time_source(),
            simulated: view.coverage.simulated,
            readiness: Answer::Ready,
            doubt,
            from: view.upgrade.target.clone(),
            to: question.to.clone(),
            way: question.way.clone(),
            has_no_patch,
            updates,
            path,
            to_pause: if is_judged { path::to_pause(view, question) } else { Vec::new() },
            findings,
            unseen,
            ignored,
            budgets_checked: is_judged && budgets::are_checked(view, snapshot),
            window: forecast.as_ref().zip(question.window).map(|(forecast, length)| forecast.against(length)),
            forecast,
            not_checked: if is_judged { unchecked::all(view, snapshot, question) } else { Vec::new() },
        };
        if readiness.blockers().next().is_some() || readiness.window.as_ref().is_some_and(|window| !window.fits) {
            readiness.readiness = Answer::Blocked;
        } else if readiness.doubt.is_some() {
            readiness.readiness = Answer::Unknown;
        }
        readiness
    }

    /// Without a target, a refusal is only of the next minor release, which may not be the plan.
    pub fn blockers(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| match Effect::of(finding) {
            Effect::Refuses => self.to.is_some(),
            Effect::Stalls => true,
            Effect::Advice => false,
        })
    }

    /// Whether anything would refuse or stall the next minor release.
    pub fn has_obstacles(&self) -> bool {
        self.findings.iter().any(|finding| finding.blocking)
    }

    pub fn with_effect(&self, effect: Effect) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| Effect::of(finding) == effect)
    }
}

/// An upgrade makes operators unhealthy and cordons nodes, so nothing can be judged while one runs. Paused pools do not
/// count: a control-plane-only update goes on to its second release with them.
fn is_in_flight(status: &Status) -> bool {
    let has_pending_pools = Pool::all(&status.situation).any(|pool| pool.record.is_pending());
    match status.phase {
        Some(Phase::Installing | Phase::ControlPlane) => true,
        Some(Phase::Workers) => !has_pending_pools || !status.awaited.pools.is_empty(),
        Some(Phase::Idle | Phase::Requested) | None => false,
    }
}

pub fn is_at_rest(status: &Status) -> bool {
    status.phase.is_some() && !is_in_flight(status)
}

/// What readiness wants listed, beyond the kinds that are always watched.
pub fn scopes(status: &Status, snapshot: &Snapshot) -> Vec<Scope> {
    if !is_at_rest(status) {
        return Vec::new();
    }
    let mut scopes = vec![Scope::all(Kind::Budget), Scope::all(Kind::VirtualMachine)];
    scopes.extend(databases::scope(snapshot));
    scopes.extend(acks::scopes(snapshot));
    scopes.extend((!status.situation.view.is_hosted).then(webhooks::scope));
    scopes
}

fn findings(status: &Status, snapshot: &Snapshot, question: &Question, path: &[Action]) -> Vec<Finding> {
    let mut findings = if question.way == Way::Direct && path.is_empty() {
        hop::findings(status, snapshot, None, false)
    } else {
        path.iter().flat_map(|step| &step.findings).unique_by(|finding| &finding.message).cloned().collect()
    };
    findings.sort_by_key(|finding| (Effect::of(finding), finding.kind));
    findings
}
