//! Why the upgrade stands where it does: findings, the chain down to the cause, and what to look up next.
//!
//! Clocks declare a stall, and evidence only explains it: healthy upgrades have Pending and crashing pods too.

mod absent_nodes;
pub mod ailment;
mod budgets;
pub mod chain;
mod drains;
mod evictions;
mod lease;
mod named;
mod nodes;
mod notes;
mod operators;
pub mod permissions;
pub mod pods;
pub mod pools;
mod quorum;
mod release;
pub mod suspects;
mod version_operator;

pub use notes::unused_thresholds;

use super::findings;
use super::findings::link::Link;
use super::findings::{Finding, FindingKind, MOST_OF_A_KIND, Trouble, commands};
use crate::model::progress::status::Status;
use crate::model::progress::status::clock::Verdict;
use crate::model::progress::status::estimate::Estimate;
use crate::model::progress::status::situation::Situation;
use crate::model::view::visibility::Watched;
use crate::prose;
use crate::resource::Kind;
use crate::snapshot::{Query, Scope, Snapshot};
use drains::Drain;
use std::collections::{BTreeMap, BTreeSet};
use suspects::Suspect;

pub struct Diagnosis {
    /// The deepest cause is first.
    pub findings: Vec<Finding>,
    pub chain: Vec<Link>,
    pub notes: Vec<String>,
}

impl Diagnosis {
    /// `leads` are findings that the caller has made, to be ranked among these.
    pub fn of(status: &Status, snapshot: &Snapshot, leads: Vec<Finding>) -> Self {
        let (drains, suspects) = (drains::long_drains(status, snapshot), suspects::of(status, snapshot));
        let mut findings = release::findings(status, snapshot);
        findings.extend(operators::findings(status, snapshot));
        findings.extend(version_operator::findings(status, snapshot));
        findings.extend(drains.iter().flat_map(|drain| below_drain(status, drain, drains.len() == 1, snapshot)));
        findings.extend(pools::findings(status, &leads));
        findings.extend(absent_nodes::masters(status));
        findings.extend(leads);
        findings.extend(suspects.iter().flat_map(|suspect| below_operator(status, suspect, snapshot)));

        findings.extend(findings::nodes::contested(status.situation.view, snapshot, FindingKind::NodeUnmanaged));
        let malformed = snapshot.malformed.iter().take(MOST_OF_A_KIND);
        findings.extend(malformed.map(|((kind, key), object)| findings::objects::malformed(*kind, key, &object.why)));
        if status.workers_decide() {
            // What ails the control plane meanwhile is not why the workers have stopped.
            findings.iter_mut().for_each(|finding| finding.blocking &= finding.pool.is_some());
        }
        let mut findings = ordered(findings);
        for finding in &mut findings {
            if let Some(next) = pools::next_in_node_pool(finding, status.situation.view) {
                finding.next = next;
            }
        }

        let mut notes = notes::all(status, snapshot);
        notes.extend(migrations(&drains));
        notes.extend(permissions::notes(status, snapshot, &drains, &suspects, &findings));
        Self { chain: chain::of(status, &findings), notes, findings }
    }

    /// The command to run first: the cause's, or one that gets an input which can tell.
    pub fn next(&self, status: &Status) -> Option<String> {
        let (view, verdict) = (status.situation.view, status.judgement.verdict);
        let for_more = (status.may_mean_stuck(verdict) && !view.coverage.live).then(|| commands::dump(view));
        chain::cause(&self.findings, verdict)
            .map(|cause| &cause.next)
            .or(for_more.as_ref())
            .map(|next| next.text.to_string())
    }

    /// Without a verdict there is no telling whether the deepest finding holds anything up. And in a part of the list,
    /// an operator that is not seen to lag may hide one that was left out.
    pub fn cause_is_suspect(&self, status: &Status) -> bool {
        let view = status.situation.view;
        let may_hide_another = |cause: &Finding| {
            let operator = view.operators.get(&cause.subject);
            let is_seen_to_lag = operator.is_some_and(|operator| operator.unfinished);
            let is_an_operator = matches!(cause.kind, FindingKind::OperatorUnhealthy | FindingKind::OperatorSlow);
            is_an_operator && !view.coverage.all_operators && !is_seen_to_lag
        };
        let verdict = status.judgement.verdict;
        chain::cause(&self.findings, verdict)
            .is_some_and(|cause| verdict == Verdict::Unknown || cause.is_suspect() || may_hide_another(cause))
    }

    /// No pace says when an upgrade will end that something is known to stand in the way of.
    pub fn estimate(&self, status: &Status) -> Option<Estimate> {
        let has_blocker = self.findings.iter().any(|finding| finding.blocking && !finding.may_pass_by_itself());
        if has_blocker { None } else { Estimate::of(status) }
    }
}

/// The queries for `scopes`, and for what the diagnosis wants listed.
pub fn queries(status: &Status, snapshot: &Snapshot, mut scopes: Vec<Scope>) -> BTreeSet<Query> {
    scopes.extend(drains::scopes(&drains::long_drains(status, snapshot), snapshot));
    scopes.extend(release::scope(status));
    scopes.extend(pods::scopes(status, &suspects::of(status, snapshot)));
    // Two queries may list one pod, and must agree on what it is.
    let labels = drains::selected_labels(snapshot);
    let query = |scope: Scope| match scope.kind {
        Kind::Pod => Query { scope, pod_labels: labels.clone() },
        _ => scope.into(),
    };
    scopes.into_iter().map(query).chain(lease::query(status)).collect()
}

fn below_drain(status: &Status, drain: &Drain, is_alone: bool, snapshot: &Snapshot) -> Vec<Finding> {
    let situation = &status.situation.as_last_seen(&[Watched::Nodes]);
    let mut findings = evictions::not_migratable(drain, snapshot);
    if drain.is_held {
        let mut refusals = budgets::findings(situation, drain, snapshot);
        // Other virtual machines may only be queued behind the one that cannot migrate.
        refusals.retain(|refusal| findings.is_empty() || refusal.reason != Trouble::NotMigrated);
        findings.extend(refusals);
        match quorum::absent_member(situation, drain) {
            Some(member) => {
                findings.retain(|finding| !quorum::is_guard(&finding.subject));
                findings.splice(..0, quorum::finding(situation, drain, member));
            }
            None if findings.is_empty() => findings = without_a_budget(situation, drain, is_alone, snapshot),
            None => {}
        }
        findings.extend(evictions::terminating(situation, drain));
    }
    findings
        .into_iter()
        .map(|finding| finding.since(drain.since).in_pool(drain.pool).blocking(drain.holds_upgrade))
        .collect()
}

/// The best remaining evidence, when no budget is known to hold the drain.
fn without_a_budget(situation: &Situation, drain: &Drain, is_alone: bool, snapshot: &Snapshot) -> Vec<Finding> {
    let mut findings = evictions::unmigrated(drain);
    if findings.is_empty() {
        findings = evictions::logged(drain, is_alone, snapshot);
    }
    if findings.is_empty() && drain.pods_are_unseen {
        findings = budgets::suspects(situation, drain, snapshot);
    }
    findings
}

/// A pod's own status says more than a message about it, so it comes first.
fn below_operator(status: &Status, suspect: &Suspect, snapshot: &Snapshot) -> Vec<Finding> {
    let mut proven = pods::findings(status, suspect, snapshot);
    proven.extend(named::pods(suspect));
    proven.extend(named::webhooks(suspect, !proven.is_empty()));
    proven.extend(named::workloads(suspect));
    proven.extend(absent_nodes::named(status, suspect));
    let mut findings = absent_nodes::under_daemon_sets(status, suspect);
    findings.extend(proven.into_iter().map(|finding| finding.blocking(true)));
    findings.into_iter().map(|finding| finding.explaining(suspect.name)).collect()
}

fn migrations(drains: &[Drain]) -> Option<String> {
    let machines: Vec<_> = drains.iter().filter(|drain| !drain.is_slow).flat_map(evictions::migrating).collect();
    let names = prose::names(&machines, 3);
    (!machines.is_empty())
        .then(|| format!("Virtual machines are migrating off draining nodes, which takes time: {names}."))
}

/// Blocking findings first, then by kind, and otherwise as found. Each subject appears once for a kind.
fn ordered(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| (!finding.blocking, finding.depth()));
    let mut subjects: BTreeMap<FindingKind, BTreeSet<String>> = BTreeMap::new();
    findings.retain(|finding| {
        let of_kind = subjects.entry(finding.kind).or_default();
        of_kind.len() < MOST_OF_A_KIND && of_kind.insert(finding.subject.clone())
    });
    findings
}
