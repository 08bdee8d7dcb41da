//! The card that says, at rest, how the next upgrade would go.

use super::parts::{finding, sentence};
use crate::model::readiness::Readiness;
use crate::output::preflight;
use maud::{Markup, html};

/// Of one effect.
const MOST_FINDINGS: usize = 6;

pub fn render(readiness: &Readiness) -> Markup {
    html! {
        section #readiness .card.(readiness.readiness.as_str()) {
            h2 { "The next upgrade" }
            p.verdict {
                strong.badge { (readiness.readiness.as_str()) }
                span { (sentence(&preflight::answer(readiness))) }
            }
            @for (heading, findings) in preflight::sections(readiness) {
                h3 { (heading) }
                @for each in findings.iter().take(MOST_FINDINGS) {
                    (finding(&preflight::with_remedy(each), &each.items, &each.next))
                }
                @if findings.len() > MOST_FINDINGS {
                    p.quiet { (findings.len() - MOST_FINDINGS) " more are in " a href="api/v1/readiness" { "the JSON" } "." }
                }
            }
            @if let Some(forecast) = &readiness.forecast {
                h3 { "Forecast" }
                p { (preflight::range(forecast)) }
                p.quiet { (forecast.basis) }
            }
            h3 { "Not checked" }
            @for what in &readiness.not_checked { p.quiet { (sentence(what)) } }
        }
    }
}
