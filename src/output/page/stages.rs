//! The control plane's card: its stages in the order of their update, each with its operators.

use super::headline::bounded;
use super::icons::{self, Icon};
use crate::model::Report;
use crate::model::report::{LinkKind, Operator, OperatorState, Stage, StageState};
use crate::prose;
use maud::{Markup, html};

pub fn render(report: &Report) -> Markup {
    let ignored: Vec<_> = report.operators_in(OperatorState::Ignored).map(|operator| &operator.name).collect();
    html! {
        // At rest the timeline has the times of the last upgrade. The objects' own times may be of anything since.
        @if !report.stages.is_empty() && report.last_upgrade.is_none() {
            section #control-plane .card {
                h2 { "Control plane" }
                ol.stages { @for each in &report.stages { (stage(report, each)) } }
                p.legend {
                    (icons::render(Icon::Check)) "updated " (icons::render(Icon::Arrow)) "updating "
                    (icons::render(Icon::Circle)) "queued"
                    @if !ignored.is_empty() { " · not part of this release: " (prose::names(ignored, 10)) }
                }
                p.legend #other-figures {
                    @if let Some(ratio) = report.control_plane_progress.filter(|ratio| Some(*ratio) != report.progress) {
                        "Without the workers, the upgrade is " (bounded(report, ratio)) " complete. "
                    }
                    @if let Some(ratio) = report.reported_progress {
                        "The cluster itself says " (prose::percent(ratio)) ", but it counts manifests rather than time, and its figure can fall."
                    }
                }
            }
        }
    }
}

/// A finished stage is folded, unless one of its operators needs attention.
fn stage(report: &Report, stage: &Stage) -> Markup {
    let operators: Vec<_> = stage.operators.iter().filter_map(|name| report.operator(name)).collect();
    let needs_attention = operators.iter().any(|each| fault(each).is_some() || is_blocking(report, each));
    let row = html! { strong { (stage.name) } span.quiet { (length(report, stage)) } };
    let list = html! { ul.operators { @for each in &operators { (operator(report, each)) } } };
    html! {
        li.(stage.state.as_str()) {
            @if stage.state == StageState::Done && !needs_attention {
                details { summary.row { (row) } (list) }
            } @else {
                p.row { (row) } (list)
            }
        }
    }
}

fn length(report: &Report, stage: &Stage) -> String {
    let span = report.this_upgrade.iter().flat_map(|account| &account.stages).rfind(|span| span.name == stage.name);
    // The stage may have ended while nothing was being written down.
    let span = span.filter(|span| span.done == (stage.state == StageState::Done));
    match (stage.state, span.and_then(|span| span.seconds).map(prose::seconds)) {
        (StageState::Done, Some(took)) => format!("took {took}"),
        (StageState::Done, None) => "done".into(),
        (StageState::Active, Some(so_far)) => {
            format!("{so_far} {}", if report.is_as_last_seen { "when last seen" } else { "so far" })
        }
        (StageState::Active, None) => "in progress".into(),
        (StageState::Queued, _) => "queued".into(),
    }
}

fn fault(operator: &Operator) -> Option<&'static str> {
    let has = |condition| operator.stuck.iter().any(|stuck| stuck.condition == condition);
    if has("Available") { Some("unavailable") } else { has("Degraded").then_some("Degraded") }
}

/// The chain to the cause of a slow or stalled upgrade starts at it.
fn is_blocking(report: &Report, operator: &Operator) -> bool {
    report.cause_to_act_on().is_some()
        && report.chain.first().is_some_and(|link| link.kind == LinkKind::Operator && link.name == operator.name)
}

fn operator(report: &Report, operator: &Operator) -> Markup {
    let (is_blocking, fault) = (is_blocking(report, operator), fault(operator));
    let icon = match operator.state {
        _ if is_blocking => Icon::Cross,
        _ if fault.is_some() => Icon::Warning,
        OperatorState::Updated => Icon::Check,
        OperatorState::Awaited => Icon::Arrow,
        OperatorState::Queued | OperatorState::Ignored => Icon::Circle,
    };
    let version = operator.version.as_deref().unwrap_or("no version");
    html! {
        li.(operator.state.as_str()).unhealthy[fault.is_some()].blocking[is_blocking] title=(version) {
            span role="img" aria-label=(operator.state.as_str()) { (icons::render(icon)) }
            (operator.name)
            @if is_blocking { " · blocking" }
            @if let Some(fault) = fault { " · " (fault) }
        }
    }
}
