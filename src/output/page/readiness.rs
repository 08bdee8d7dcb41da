//! The card that says, at rest, how the next upgrade would go.

use super::icons::{self, Icon};
use super::parts::{finding, sentence};
use crate::model::readiness::{Answer, Readiness};
use crate::output::preflight;
use maud::{Markup, html};

/// Of one effect.
const MOST_FINDINGS: usize = 6;

pub fn render(readiness: &Readiness) -> Markup {
    let icon = match readiness.readiness {
        Answer::Ready => Icon::Check,
        Answer::Blocked => Icon::Cross,
        Answer::Unknown => Icon::Question,
    };
    html! {
        section #readiness .card.(readiness.readiness.as_str()) {
            h2 { "The next upgrade" }
            p.verdict {
                strong.badge { (icons::render(icon)) (readiness.readiness.as_str()) }
                span { (sentence(&preflight::answer(readiness))) }
            }
            @for (heading, findings) in preflight::sections(readiness) {
                h3 { (heading) }
                @for each in findings.iter().take(MOST_FINDINGS) {
                    (finding(&each.message, each, true))
                }
                @if findings.len() > MOST_FINDINGS {
                    p.quiet { (findings.len() - MOST_FINDINGS) " more are in " a href="api/v1/readiness" { "the JSON" } "." }
                }
            }
            @if let Some(forecast) = &readiness.forecast {
                h3 { "Forecast" }
                p { (preflight::range(forecast)) }
                details #basis { summary { "How this was worked out" } p.quiet { (forecast.basis) } }
            }
            details #not-checked {
                summary { "Not checked (" (readiness.not_checked.len()) ")" }
                ul.items { @for what in &readiness.not_checked { li.quiet { (sentence(what)) } } }
            }
        }
    }
}
