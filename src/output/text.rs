//! The status report in words, for someone who has just been paged.

use super::document::{Document, Tone};
use super::{postmortem, preflight, summary, tables};
use crate::model::Report;
use crate::model::details::{Details, Message};
use crate::model::readiness::Answer;
use crate::model::report::{Command, Finding, Operator, OperatorState, Phase, Pool};
use crate::prose;

const MOST_LISTED: usize = 5;

pub fn document(report: &Report) -> Document {
    let mut document = Document::default();
    let simulated = if report.simulated { "[SIMULATED] " } else { "" };
    document.line(Tone::Strong, format!("{simulated}{}", summary::how_far(report)), "");
    let reason = format!(": {}", summary::verdict_reason(report));
    document.line(summary::tone(report.verdict), report.verdict.as_str().to_uppercase(), reason);
    if let Some(chain) = summary::waiting_on(report) {
        document.line(Tone::Plain, "Waiting on ", chain);
    }

    if let (None, Some(next)) = (report.cause(), &report.next) {
        document.gap();
        document.next(Command { text: next.clone().into(), changes_cluster: false });
    }
    if let Some(known) = &report.last_known {
        document.gap();
        document.field("Last known", postmortem::last_known(report, known));
        document.fields("Cause then", postmortem::open_cause(&known.upgrade).map(|cause| cause.message.clone()));
    }
    findings(&mut document, report);

    document.gap();
    if let Some(readiness) = report.readiness.as_ref().filter(|readiness| readiness.readiness == Answer::Blocked) {
        let problems = preflight::problems(readiness);
        document.field("Warning", format!("The next upgrade {problems}. Run `preflight` for the remedies."));
    }
    if let Some(account) = &report.last_upgrade {
        let (title, when) = (postmortem::title(account), summary::when_finished(report, account));
        let took = postmortem::took(account).map(|took| format!(" It took {took}.")).unwrap_or_default();
        document.field("Last", format!("{title} finished {when}.{took}"));
        if let Some(stalls) = postmortem::stalls(account) {
            document.field(
                "",
                format!(
                    "{stalls}; `history {}` has the post-mortem.",
                    prose::shell_word(account.target.as_deref().unwrap_or("VERSION"))
                ),
            );
        }
    }
    document.fields("Limit", summary::limit(report));
    operators(&mut document, report);
    pools(&mut document, report);
    report.notes.iter().for_each(|note| document.field("Note", note));
    document.fields("Cluster", summary::cluster(&report.cluster));
    document.field("As of", summary::as_of(report));
    if let Some(all) = &report.details {
        details(&mut document, report, all);
    }
    document
}

/// For a ticket: at rest after an upgrade that was watched, its post-mortem follows.
pub fn with_postmortem(report: &Report) -> Document {
    let mut document = document(report);
    if let Some(account) = report.last_upgrade.as_ref().filter(|account| account.watched_from.is_some()) {
        document.heading("Post-mortem");
        postmortem::append(&mut document, account, &report.cluster, report.simulated);
    }
    document
}

/// Without details, one finding of each kind is spelled out, and the rest of that kind are named.
fn findings(document: &mut Document, report: &Report) {
    let are_alike = |a: &Finding, b: &Finding| report.details.is_none() && (a.kind, a.blocking) == (b.kind, b.blocking);
    for alike in report.findings.chunk_by(are_alike) {
        let [first, others @ ..] = alike else { continue };
        let label = if report.cause() == Some(first) { summary::cause_label(report) } else { "Finding" };
        document.gap();
        document.field(label, &first.message);
        if !others.is_empty() {
            let subjects = others.iter().map(|finding: &Finding| &finding.subject);
            document.field("", format!("The same kind of problem affects {}.", prose::names(subjects, 3)));
        }
        // The other findings are mostly effects of the cause, and fixing the cause fixes them.
        if report.cause().or(report.threat()) == Some(first) || report.details.is_some() {
            document.fields("Remedy", first.remedy.clone());
        }
        document.next(first.next.clone());
    }
}

fn details(document: &mut Document, report: &Report, details: &Details) {
    document.table(tables::operators(report));
    document.table(tables::pools(report, details));
    document.table(tables::nodes(report, details));
    for Message { kind, name, condition, reason, since, message } in &details.messages {
        let lasting = summary::lasting(report, *since);
        let code = reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        document.gap();
        document.line(Tone::Strong, format!("{kind} {name}"), format!(": {condition}{lasting}{code}"));
        document.verbatim(message);
    }
}

fn operators(document: &mut Document, report: &Report) {
    let names = |state| report.operators_in(state).map(|operator| &operator.name).collect::<Vec<_>>();
    let (queued, ignored) = (names(OperatorState::Queued), names(OperatorState::Ignored));
    // A paste may speak of operators that it has no row for.
    let is_shown = |operator: &&Operator| {
        operator.state != OperatorState::Ignored && (operator.version.is_some() || !report.progress_is_lower_bound)
    };
    let shown = report.operators.iter().filter(is_shown);
    let (counted, updated) = (shown.clone().count(), shown.filter(|operator| !operator.lagging).count());
    let mut parts = Vec::new();
    if counted > 0 && report.target.is_some() && report.phase.is_some() {
        let of = if report.progress_is_lower_bound { format!("the {counted} shown") } else { counted.to_string() };
        parts.push(format!("{updated} of {of} on the target version"));
    }
    if !queued.is_empty() && report.phase != Some(Phase::Requested) {
        let queued = if queued.len() > 4 { queued.len().to_string() } else { prose::names(queued, 4) };
        parts.push(format!("queued: {queued}"));
    }
    if !ignored.is_empty() && report.phase.is_some() {
        parts.push(format!("not part of this release: {}", prose::names(ignored, 4)));
    }
    if !parts.is_empty() {
        document.field("Operators", parts.join("; "));
    }
    document.fields("Rolling", summary::rollouts(report));
    let faults = summary::faults(report);
    if !faults.is_empty() {
        document.field("Unhealthy", prose::names(faults.iter().map(|fault| &fault.words), 2 * MOST_LISTED));
    }
}

fn pools(document: &mut Document, report: &Report) {
    let counts = |pool: &Pool| {
        let paused = summary::held(pool).map(|held| format!(" ({held})")).unwrap_or_default();
        let degraded = if pool.degraded > 0 { format!(" ({} degraded)", pool.degraded) } else { String::new() };
        format!("{} {}{paused}{degraded}", pool.name, summary::updated_nodes(pool))
    };
    if !report.pools.is_empty() {
        document.field("Pools", format!("nodes updated: {}", prose::names(report.pools.iter().map(counts), 20)));
    }
    let in_flight: Vec<_> = report.pools.iter().flat_map(|pool| &pool.in_flight).collect();
    let nodes = in_flight.iter().take(MOST_LISTED).map(|node| {
        let degraded = if node.degraded { ", degraded" } else { "" };
        format!("{} {}{degraded}", node.name, summary::node_step(report, node))
    });
    document.fields("Updating", nodes);
    if in_flight.len() > MOST_LISTED {
        document.field("", format!("and {} more", in_flight.len() - MOST_LISTED));
    }
}
