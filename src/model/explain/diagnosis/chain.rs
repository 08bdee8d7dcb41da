//! The way from what the upgrade waits on down to the cause.

use crate::model::explain::findings::link::{Link, LinkKind};
use crate::model::explain::findings::{Finding, FindingKind, Trouble};
use crate::model::progress::status::Status;
use crate::model::progress::status::clock::Verdict;
use crate::model::progress::status::phase::Phase;
use crate::model::progress::status::pool::Pool;
use std::collections::BTreeSet;

/// The deepest finding about what the upgrade waits on, unless all is well.
pub fn cause(findings: &[Finding], verdict: Verdict) -> Option<&Finding> {
    findings.first().filter(|finding| finding.blocking && verdict != Verdict::Ok)
}

/// A failing pod's status gives an exit code, while its operator may say what it could not do.
pub fn with_operators_words(findings: &[Finding], cause: &Finding) -> Finding {
    match operators_words(findings, cause) {
        Some(more) => cause.clone().and(more.words()),
        None => cause.clone(),
    }
}

fn operators_words<'a>(findings: &'a [Finding], cause: &Finding) -> Option<&'a Finding> {
    let operator = cause.operator.as_ref().filter(|_| cause.kind == FindingKind::PodFailing)?;
    let pod = cause.subject.rsplit('/').next()?;
    let its_own = |finding: &&Finding| finding.kind == FindingKind::OperatorUnhealthy && finding.subject == *operator;
    let only_repeats_it = |finding: &Finding| finding.message.contains(pod) && cause.reason != Trouble::Crashing;
    findings.iter().find(its_own).filter(|finding| !only_repeats_it(finding))
}

/// What is known to stand in the way while the clocks still say that all is well.
pub fn threat(findings: &[Finding], verdict: Verdict) -> Option<&Finding> {
    let stands_in_the_way = |finding: &&Finding| {
        finding.kind == FindingKind::DrainBlocked || (finding.blocking && !finding.may_pass_by_itself())
    };
    if verdict == Verdict::Ok { findings.iter().find(stands_in_the_way) } else { None }
}

/// Neighbouring links of one kind hold the upgrade side by side.
pub fn of(status: &Status, findings: &[Finding]) -> Vec<Link> {
    let cause = cause(findings, status.judgement.verdict);
    let mut chain = match cause.and_then(|cause| cause.operator.as_deref()) {
        _ if status.is(Phase::Requested) => vec![Link::new(LinkKind::Release, status.target().unwrap_or_default())],
        Some(operator) => vec![Link::new(LinkKind::Operator, operator)],
        None => awaited(status),
    };
    chain.extend(cause.into_iter().flat_map(|cause| below(cause, findings)));
    chain
}

fn awaited(status: &Status) -> Vec<Link> {
    let operators = if status.workers_decide() { &[][..] } else { &status.awaited.operators };
    let mut links: Vec<_> = operators.iter().map(|name| Link::new(LinkKind::Operator, name)).collect();
    if status.judgement.verdict == Verdict::Paused {
        let paused = Pool::all(&status.situation).filter(|pool| pool.record.is_pending());
        links.extend(paused.map(|pool| Link::new(LinkKind::Pool, pool.name())));
    }
    links.extend(status.pools_concerned().iter().map(|name| Link::new(LinkKind::Pool, name)));
    links
}

/// Each node and budget that fails alike has to be mended. Pods that fail alike are one fault, so one stands for all.
fn below(cause: &Finding, findings: &[Finding]) -> Vec<Link> {
    let alike = findings.iter().filter(|finding| finding.blocking && finding.kind == cause.kind);
    let links: BTreeSet<&Link> = alike.flat_map(|finding| &finding.path).collect();
    let mut below = Vec::new();
    for link in &cause.path {
        match link.kind {
            LinkKind::Node | LinkKind::Budget => {
                below.extend(links.iter().filter(|other| other.kind == link.kind).copied().cloned());
            }
            _ => below.push(link.clone()),
        }
    }
    below
}
