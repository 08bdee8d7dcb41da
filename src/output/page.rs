//! The status page. maud escapes all cluster text, and the page needs nothing from outside the binary.

mod chart;
mod parts;
mod picture;
mod readiness;

use super::summary;
use crate::model::Report;
use crate::model::report::{Finding, FindingKind, Phase, Verdict};
use crate::prose::{excerpt, percent, printable};
use maud::{DOCTYPE, Markup, html};

pub const STYLE: &str = include_str!("page/page.css");
pub const SCRIPT: &str = include_str!("page/page.js");
pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; \
     connect-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
pub const ICON: &str = include_str!("page/icon.svg");

const MOST_FINDINGS: usize = 8;

pub fn render(report: &Report) -> String {
    let verdict = report.verdict.as_str();
    let done = report
        .progress
        .filter(|_| report.is_upgrading())
        .map(|ratio| format!(" {}", percent(ratio)))
        .unwrap_or_default();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (verdict.to_uppercase()) (done) " · " (summary::versions(report)) }
                link rel="icon" href="icon.svg";
                link rel="stylesheet" href="page.css";
                script src="page.js" defer {}
                noscript { meta http-equiv="refresh" content="10"; }
            }
            body {
                p #unreachable .banner.alarm role="alert" hidden {}
                main {
                    (banners(report))
                    (headline(report))
                    // While all is well, blips come and go; below the picture they do not push it about.
                    @if report.verdict != Verdict::Ok { (findings(report)) }
                    @if let Some(next) = &report.readiness { (readiness::render(next)) }
                    (picture::render(report))
                    @if report.verdict == Verdict::Ok { (findings(report)) }
                    @if !report.notes.is_empty() && report.lost_sources().next().is_none() {
                        section.card { h2 { "Not visible from here" } @for note in &report.notes { p { (note) } } }
                    }
                    footer {
                        span { "As of " (summary::dated(report.at, report.at_source)) }
                        span {
                            a href="metrics" { "Metrics" }
                            " · " a href="api/v1/status" { "JSON" }
                            " · " (env!("CARGO_PKG_NAME")) " " (env!("CARGO_PKG_VERSION"))
                        }
                    }
                }
            }
        }
    };
    printable(&page.into_string()).into_owned()
}

fn banners(report: &Report) -> Markup {
    let lost_at = report.lost_sources().filter_map(|source| source.lost_at).min();
    html! {
        @if report.simulated { p.banner { strong { "Simulated." } " This is not a real cluster." } }
        @if report.lost_sources().next().is_some() {
            p #stale .banner.alarm role="alert" {
                strong {
                    "Data is stale or missing" @if let Some(time) = lost_at { " for " (summary::ago(report, time)) }
                    ". "
                }
                @if report.notes.is_empty() { "The cluster has not answered yet." } @else { (report.notes.join(" ")) }
            }
        }
    }
}

fn headline(report: &Report) -> Markup {
    // A shape and a word for each verdict, so that colour is never the only sign.
    let mark = match report.verdict {
        Verdict::Ok => "✓",
        Verdict::Slow => "!",
        Verdict::Stalled | Verdict::Refused => "✕",
        Verdict::Paused => "II",
        Verdict::Unknown => "?",
    };
    let fact =
        |name: &str, value: Option<String>| html! { div { dt { (name) } dd { (value.as_deref().unwrap_or("–")) } } };
    let ago = |time| format!("{} ago", summary::ago(report, time));
    let in_flight = report.is_upgrading() || report.phase == Some(Phase::Installing);
    html! {
        header.card.(report.verdict.as_str()) {
            p.verdict {
                strong #verdict .badge { span.mark aria-hidden="true" { (mark) } (report.verdict.as_str()) }
                span { (summary::verdict_reason(report)) }
            }
            div.title {
                h1 { (summary::versions(report)) }
                @if let Some(ratio) = report.progress.filter(|_| in_flight) { p #percent { (percent(ratio)) } }
            }
            @if let Some(ratio) = report.progress.filter(|_| in_flight) {
                progress value=(ratio) aria-label="Upgrade progress" {}
            }
            @if let Some(chain) = summary::waiting_on(report) { p.waiting { "Waiting on " strong { (chain) } } }
            @for rollout in summary::rollouts(report) { p.rollout.quiet { (rollout) } }
            @if let Some(cause) = report.cause() {
                div #cause { h2 { (summary::cause_label(report)) } (finding(cause)) }
            }
            @if in_flight {
                dl {
                    (fact("Last progress", report.last_progress_at.map(ago)))
                    (fact("Estimated end", summary::time_left(report).map(|left| format!("in {left}"))))
                    (fact("Started", report.started_at.map(ago)))
                    (fact("Control plane", report.control_plane_progress.map(percent)))
                    (fact("The cluster says", report.reported_progress.map(percent)))
                }
            }
        }
    }
}

fn findings(report: &Report) -> Markup {
    let others: Vec<_> = report.findings.iter().filter(|finding| Some(*finding) != report.cause()).collect();
    let mut faults = summary::faults(report);
    faults.retain(|fault| {
        !report.findings.iter().any(|f| f.kind == FindingKind::OperatorUnhealthy && f.subject == fault.name)
    });
    html! {
        @if !others.is_empty() || !faults.is_empty() {
            section.card {
                h2 { "Also worth knowing" }
                @for each in others.iter().take(MOST_FINDINGS) { (finding(each)) }
                @if others.len() > MOST_FINDINGS {
                    p.quiet { (others.len() - MOST_FINDINGS) " more findings are in the JSON report." }
                }
                @for summary::Fault { words, stuck, .. } in faults.iter().take(MOST_FINDINGS) {
                    p.fault {
                        (words) @if let Some(message) = &stuck.message { span.quiet { " · " (excerpt(message, 160)) } }
                    }
                }
                @if faults.len() > MOST_FINDINGS {
                    p.quiet { (faults.len() - MOST_FINDINGS) " more conditions are in the JSON report." }
                }
            }
        }
    }
}

fn finding(finding: &Finding) -> Markup {
    parts::finding(&finding.message, &finding.next, finding.next_changes_cluster)
}
