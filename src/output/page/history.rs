//! What held the upgrade up, and what was tried before it, in the post-mortem's words.

use super::parts::sentence;
use crate::model::Report;
use crate::model::history::{Account, Outcome};
use crate::output::history::cells;
use crate::output::{postmortem, summary};
use crate::version;
use maud::{Markup, html};

pub fn stalls(account: &Account) -> Markup {
    html! {
        ol.stalls {
            @for stall in &account.stalls {
                li data-key=(stall.since.as_second()) {
                    p { strong { (postmortem::stall_label(stall.verdict)) } " " (postmortem::stall_period(stall)) }
                    @if let Some(cause) = &stall.cause { p.quiet { (sentence(&cause.message)) } }
                    @if let Some(others) = postmortem::other_suspects(stall) { p.quiet { (others) } }
                }
            }
        }
    }
}

pub fn attempts(report: &Report) -> Markup {
    html! {
        @if !report.attempts.is_empty() {
            section #attempts .card {
                h2 { "Withdrawn and replaced" }
                @for account in &report.attempts {
                    div data-key=(account.until.as_second()) {
                        h3 { (postmortem::title(account)) }
                        p {
                            strong.outcome { (account.outcome.as_str()) } ": " (postmortem::outcome(account)) ". "
                            span.quiet {
                                @if let Some(next) = &account.replaced_by { "By " (next) " at " }
                                (summary::clock_time(account.until))
                            }
                        }
                        (stalls(account))
                    }
                }
            }
        }
    }
}

/// The head of a post-mortem's own page.
pub fn summary(account: &Account) -> Markup {
    html! {
        header.card {
            h1 { (postmortem::title(account)) }
            p #outcome { strong.outcome { (account.outcome.as_str()) } ": " (postmortem::outcome(account)) "." }
            @if let Some(took) = postmortem::took(account) { p { "It took " (took) "." } }
            @if account.watched_from.is_none() { p.quiet { "No exporter watched this upgrade, so its stalls are unknown." } }
        }
    }
}

/// Each links to its post-mortem.
pub fn past(report: &Report) -> Markup {
    let past: Vec<_> =
        report.history.upgrades.iter().filter(|account| account.outcome != Outcome::Unfinished).collect();
    html! {
        @if !past.is_empty() {
            section #past .card {
                h2 { "Past upgrades" }
                @for account in past {
                    @let [versions, _, _, total, _] = cells(account);
                    p.row {
                        @match account.target.as_ref().filter(|target| version::parse(target).is_some()) {
                            Some(target) => a href={ "history/" (target) } { (versions) },
                            None => span { (versions) },
                        }
                        span.quiet { (total) @if let Some(stalls) = postmortem::stalls(account) { "; " (stalls) } }
                    }
                }
            }
        }
    }
}
