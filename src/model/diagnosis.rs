//! Why the upgrade stands where it does: findings, the chain down to the cause, and what to look up next.
//!
//! Clocks declare a stall, and evidence only explains it: healthy upgrades have Pending and crashing pods too.

mod absent_nodes;
pub mod chain;
mod commands;
mod drains;
pub mod finding;
mod nodes;
mod notes;
mod operators;
mod pools;
mod release;
mod version_operator;
mod wording;

pub use notes::unused_thresholds;

use super::status::Status;
use crate::snapshot::{Query, Snapshot};
use chain::Link;
use finding::{Finding, FindingKind, MOST_OF_A_KIND};
use std::collections::{BTreeMap, BTreeSet};

pub struct Diagnosis {
    /// The deepest cause is first.
    pub findings: Vec<Finding>,
    pub chain: Vec<Link>,
    pub notes: Vec<String>,
}

impl Diagnosis {
    pub fn of(status: &Status, snapshot: &Snapshot) -> Self {
        let drains = drains::long_drains(&status.situation);
        let mut findings = release::findings(status);
        findings.extend(operators::findings(status));
        findings.extend(version_operator::findings(status));
        findings.extend(drains::findings(status, &drains, snapshot));
        findings.extend(pools::findings(status));
        findings.extend(absent_nodes::findings(status));
        findings.extend(malformed(snapshot));
        let findings = ordered(findings);
        Self { chain: chain::of(status, &findings), notes: notes::all(status, snapshot, !drains.is_empty()), findings }
    }

    /// Whether something is known to stand in the way, so that no pace says when the upgrade will end.
    pub fn has_blocker(&self) -> bool {
        self.findings.iter().any(|finding| finding.blocking && !finding.kind.may_pass_by_itself())
    }
}

/// What the diagnosis wants listed, beyond the kinds that are always watched.
pub fn queries(status: &Status, snapshot: &Snapshot) -> BTreeSet<Query> {
    drains::queries(&drains::long_drains(&status.situation), snapshot)
}

/// Blocking findings first, then by kind, and otherwise as found. Each subject appears once for a kind.
fn ordered(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| (!finding.blocking, finding.kind));
    let mut subjects: BTreeMap<FindingKind, BTreeSet<String>> = BTreeMap::new();
    findings.retain(|finding| {
        let of_kind = subjects.entry(finding.kind).or_default();
        of_kind.len() < MOST_OF_A_KIND && of_kind.insert(finding.subject.clone())
    });
    findings
}

fn malformed(snapshot: &Snapshot) -> impl Iterator<Item = Finding> {
    snapshot.malformed.iter().take(MOST_OF_A_KIND).map(|((kind, key), object)| {
        let message =
            format!("{} {key} could not be decoded and was skipped: {}.", kind.name(), wording::quote(&object.why));
        Finding::new(
            FindingKind::ObjectMalformed,
            &format!("{}/{key}", kind.resource()),
            message,
            commands::as_yaml(*kind, key),
        )
    })
}
