//! The way from what the upgrade waits on down to the cause.

use super::finding::{Finding, FindingKind};
use crate::model::status::Status;
use crate::model::status::phase::Phase;
use crate::model::status::verdict::Verdict;
use crate::model::words::public_enum;

public_enum!(LinkKind {
    Release = "release",
    Operator = "operator",
    Pool = "pool",
    Node = "node",
    Budget = "budget",
});

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Link {
    pub kind: LinkKind,
    pub name: String,
}

/// The deepest finding about what the upgrade waits on, unless all is well.
pub fn cause(findings: &[Finding], verdict: Verdict) -> Option<&Finding> {
    findings.first().filter(|finding| finding.blocking && verdict != Verdict::Ok)
}

/// Neighbouring links of one kind hold the upgrade side by side.
pub fn of(status: &Status, findings: &[Finding]) -> Vec<Link> {
    let link = |kind, name: &str| Link { kind, name: name.to_owned() };
    if status.is(Phase::Requested) {
        return vec![link(LinkKind::Release, status.target().unwrap_or_default())];
    }
    let mut chain: Vec<_> = status.awaited.operators.iter().map(|name| link(LinkKind::Operator, name)).collect();
    if status.judgement.verdict == Verdict::Paused {
        let paused = status.situation.ledger.pools.iter().filter(|pool| pool.pending);
        chain.extend(paused.map(|pool| link(LinkKind::Pool, pool.name())));
    }
    chain.extend(status.pools_concerned().iter().map(|name| link(LinkKind::Pool, name)));

    let Some(cause) = cause(findings, status.judgement.verdict) else { return chain };
    let alike = findings.iter().filter(|finding| finding.blocking && finding.kind == cause.kind);
    let mut nodes: Vec<_> = alike.clone().filter_map(|finding| finding.node.as_deref()).collect();
    nodes.sort_unstable();
    nodes.dedup();
    chain.extend(nodes.into_iter().map(|name| link(LinkKind::Node, name)));
    if cause.kind == FindingKind::DrainBlocked {
        chain.extend(alike.map(|finding| link(LinkKind::Budget, &finding.subject)));
    }
    chain
}
