//! What held the upgrade up, and what was tried before it, in the post-mortem's words.

use super::parts::sentence;
use crate::model::Report;
use crate::model::history::Account;
use crate::output::{postmortem, summary};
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
                h2 { "Given up" }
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
