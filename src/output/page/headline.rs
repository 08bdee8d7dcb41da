//! The top card: how far, whether stuck, and on what.

use super::icons::{self, Icon};
use super::parts;
use crate::model::Report;
use crate::model::history::Account;
use crate::model::report::{Finding, Phase, Verdict};
use crate::output::{postmortem, summary};
use crate::prose::percent;
use maud::{Markup, html};

/// Of an upgrade or an install that has begun.
pub fn progress(report: &Report) -> Option<f64> {
    if has_begun(report) { report.progress } else { None }
}

fn has_begun(report: &Report) -> bool {
    matches!(report.phase, Some(Phase::Installing | Phase::ControlPlane | Phase::Workers))
}

pub fn bounded(report: &Report, ratio: f64) -> String {
    format!("{}{}", if report.progress_is_lower_bound { "at least " } else { "" }, percent(ratio))
}

pub fn render(report: &Report) -> Markup {
    let icon = match report.verdict {
        Verdict::Ok => Icon::Check,
        Verdict::Slow => Icon::Warning,
        Verdict::Stalled | Verdict::Refused => Icon::Cross,
        Verdict::Paused => Icon::Pause,
        Verdict::Unknown => Icon::Question,
    };
    let end = format!("Estimated end of {}", summary::what_ends(report));
    let whose = format!("Last progress{}", summary::whose_progress(report));
    let (ago, then) = (|time| summary::ago(report, time), summary::when_last_seen(report));
    html! {
        header.card.(report.verdict.as_str()).threatened[report.threat().is_some()] {
            p.verdict {
                strong #verdict .badge { (icons::render(icon)) (report.verdict.as_str()) }
                span #reason { (summary::verdict_reason(report)) }
            }
            div.title {
                h1 { (summary::versions(report)) }
                @if let Some(ratio) = progress(report) { p.done { span #percent { (bounded(report, ratio)) } span.quiet { "of the work, weighted by time" } } }
            }
            @if let Some(ratio) = progress(report) { progress value=(ratio) aria-label="Upgrade progress" {} }
            @if report.phase == Some(Phase::Requested) {
                p #unapplied .waiting {
                    @if report.is_as_last_seen {
                        strong { "When last seen, nothing had been applied." }
                    } @else {
                        strong { "Nothing has been applied." }
                        @if let Some(from) = &report.from { " The cluster is still at " (from) "." }
                    }
                }
            }
            @if let Some(known) = &report.last_known {
                div.lead #last-known {
                    h2 { "Last known, from the saved state" }
                    p { (postmortem::last_known(report, known)) }
                    @if let Some(cause) = postmortem::open_cause(&known.upgrade) { p.quiet { (parts::sentence(&cause.message)) } }
                }
            }
            @if let Some(chain) = summary::waiting_on(report) { p #waiting .waiting { "Waiting on " strong { (chain) } } }
            @for rollout in summary::rollouts(report) { p.rollout.quiet { (rollout) } }
            @if let Some((cause, words)) = report.cause().zip(report.cause_in_words()) {
                (lead("cause", summary::cause_label(report), &words, cause))
            }
            @if let Some(threat) = report.threat() {
                (lead("threat", "This may stall the upgrade", &threat.message, threat))
            }
            @if has_begun(report) {
                dl {
                    (fact(&whose, summary::since_progress(report).map(|quiet| format!("{quiet} ago{then}"))))
                    (fact(&end, summary::time_left(report).map(|left| format!("in {left}"))))
                    (fact("Started", report.started_at.map(ago)))
                }
            }
            @if let Some(account) = &report.last_upgrade { (finished(report, account)) }
        }
    }
}

fn fact(name: &str, value: Option<String>) -> Markup {
    html! { div { dt { (name) } dd { (value.as_deref().unwrap_or("–")) } } }
}

fn lead(id: &str, heading: &str, words: &str, finding: &Finding) -> Markup {
    let finding = parts::finding(words, finding, true);
    // One key, so that a threat that becomes the cause keeps the reader's selection and focus.
    html! { div.lead id=(id) data-key="lead" { h2 { (heading) } (finding) } }
}

fn finished(report: &Report, account: &Account) -> Markup {
    html! {
        p #finished .waiting {
            strong { (postmortem::title(account)) " finished" } " " (summary::when_finished(report, account)) "."
            @if let Some(took) = postmortem::took(account) { " It took " (took) "." }
            @if let Some(stalls) = postmortem::stalls(account) { " " (stalls) "." }
        }
    }
}
