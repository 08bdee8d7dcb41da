//! The status page. maud escapes all cluster text, and the page needs nothing from outside the binary.

mod axis;
mod chart;
mod headline;
mod history;
mod icons;
mod parts;
mod playback;
mod pools;
mod readiness;
mod stages;
mod timeline;

pub use playback::Playback;

use super::metrics::Health;
use super::{postmortem, summary};
use crate::model::Report;
use crate::model::history::Account;
use crate::model::readiness::Answer;
use crate::model::report::{FindingKind, Freshness};
use crate::prose;
use crate::prose::{excerpt, printable};
use maud::{DOCTYPE, Markup, html};

pub const STYLE: &str = include_str!("page/page.css");
pub const SCRIPT: &str = include_str!("page/page.js");
pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; \
     connect-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
pub const ICON: &str = include_str!("page/icon.svg");

const MOST_FINDINGS: usize = 8;

pub fn render(report: &Report, health: &Health, playback: Option<Playback>) -> String {
    let verdict = report.verdict.as_str();

    let name = report.cluster.name.as_ref().map(|name| format!(" · {name}"));
    let (is_stale, has_lost_sources) = (report.freshness != Freshness::Current, report.lost_sources().next().is_some());
    let readiness = if report.request.is_none() { report.readiness.as_ref() } else { None };
    let at_rest = readiness.filter(|_| !report.is_upgrading());
    // With no upgrade running, "OK" would hide the one thing that needs attention.
    let blocked = at_rest.filter(|next| next.readiness == Answer::Blocked);
    let state = match (blocked, headline::progress(report)) {
        (Some(_), _) => "NEXT UPGRADE BLOCKED".into(),
        (None, Some(ratio)) => format!("{} {}", verdict.to_uppercase(), headline::bounded(report, ratio)),
        (None, None) => verdict.to_uppercase(),
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { @if is_stale { "STALE · " } (state) (name.unwrap_or_default()) " · " (summary::versions(report)) }
                link rel="icon" href="icon.svg";
                link rel="stylesheet" href="page.css";
                script src="page.js" defer {}
                noscript { meta http-equiv="refresh" content="10"; }
            }
            body {
                p #announcer role="status" {}
                p #unreachable .banner.alarm hidden {}
                main.stale[is_stale] data-standing={ (verdict) @if is_stale { ", on stale data" } } {
                    (parts::masthead(&report.cluster))
                    @if let Some(playback) = &playback { (playback::render(report, playback)) }
                    (banners(report, health))
                    @if let Some(next) = blocked { (readiness::render(next)) }
                    (headline::render(report))
                    @if let (Some(next), None) = (at_rest, blocked) { (readiness::render(next)) }
                    div #picture .columns {
                        (stages::render(report))
                        div { (pools::render(report)) (chart::render(report)) (history::past(report)) }
                    }
                    (findings(report))
                    // While paused pools keep this upgrade open, the next one is shown only if something is in its way.
                    @if let Some(next) = readiness.filter(|next| report.is_upgrading() && next.has_obstacles()) {
                        (readiness::render(next))
                    }
                    @for account in report.this_upgrade.iter().chain(&report.last_upgrade) { (timeline::render(account)) }
                    (history::attempts(report))
                    @if !report.notes.is_empty() && !has_lost_sources {
                        section #notes .card {
                            h2 { "Notes" }
                            @for note in &report.notes { p { (parts::sentence(note)) } }
                        }
                    }
                    footer {
                        span { "As of " (summary::as_of(report)) }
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

/// It is served one folder below the status page, and does not update itself.
pub fn post_mortem(report: &Report, account: &Account) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Post-mortem · " (postmortem::title(account)) }
                link rel="icon" href="../icon.svg";
                link rel="stylesheet" href="../page.css";
            }
            body {
                main {
                    (parts::masthead(&report.cluster))
                    (history::summary(account))
                    (timeline::render(account))
                    footer { a href=".." { "The cluster now" } }
                }
            }
        }
    };
    printable(&page.into_string()).into_owned()
}

fn banners(report: &Report, health: &Health) -> Markup {
    let lost_at = report.lost_sources().filter_map(|source| source.lost_at).min();
    html! {
        @if health.recording_up == Some(false) {
            p #unrecorded .banner.alarm { strong { "The recording has stopped, or the state cannot be saved." } " The exporter's log says why." }
        }
        @if report.lost_sources().next().is_some() {
            p #stale .banner.alarm {
                strong {
                    "Data is stale or missing" @if let Some(time) = lost_at { " for " (prose::duration(report.at.duration_since(time))) }
                    ". "
                }
                @if report.notes.is_empty() { "The cluster has not answered yet." }
                @else { (parts::sentence(&report.notes.join(" "))) }
            }
        }
    }
}

fn findings(report: &Report) -> Markup {
    let in_headline = report.cause().or(report.threat());
    let others: Vec<_> = report.findings.iter().filter(|finding| Some(*finding) != in_headline).collect();
    let mut faults = summary::faults(report);
    faults.retain(|fault| {
        !report.findings.iter().any(|f| f.kind == FindingKind::OperatorUnhealthy && f.subject == fault.name)
    });
    html! {
        @if !others.is_empty() || !faults.is_empty() {
            section #findings .card {
                h2 { "Other findings" }
                @for each in others.iter().take(MOST_FINDINGS) {
                    (parts::finding(&each.message, each, each.blocking))
                }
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
