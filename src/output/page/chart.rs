//! Progress over time beside the cluster's own figure, as inline SVG.
//!
//! The labels are HTML, so they stay legible on a phone.

use crate::model::Report;
use crate::model::report::Sample;
use maud::{Markup, html};

pub fn render(report: &Report) -> Markup {
    let (Some(first), Some(last)) = (report.samples.first(), report.samples.last()) else { return html! {} };
    let end = if report.is_upgrading() { report.at } else { last.at };
    let span = end.duration_since(first.at).as_secs_f64().max(1.0);

    let steps = |value: fn(&Sample) -> Option<f64>| {
        let (mut path, mut drawing) = (String::new(), false);
        for sample in &report.samples {
            let x = sample.at.duration_since(first.at).as_secs_f64() / span * 100.0;
            path += &match (drawing, value(sample).map(|ratio| 100.0 - ratio * 100.0)) {
                (true, Some(y)) => format!("H{x:.1}V{y:.1}"),
                (true, None) => format!("H{x:.1}"),
                (false, Some(y)) => format!("M{x:.1} {y:.1}"),
                (false, None) => continue,
            };
            drawing = value(sample).is_some();
        }
        path + if drawing { "H100" } else { "" }
    };
    html! {
        section.card {
            h2 { "Progress over time" }
            div.chart {
                div.scale aria-hidden="true" { span { "100%" } span { "50%" } span { "0%" } }
                svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Progress over time" {
                    path.grid d="M0 0H100M0 50H100M0 100H100" {}
                    path.theirs d=(steps(|sample| sample.reported)) {}
                    path.ours d=(steps(|sample| Some(sample.progress))) {}
                }
                p.row.quiet { span { (first.at.strftime("%b %-d %H:%M")) } span { (end.strftime("%b %-d %H:%M UTC")) } }
            }
            p.legend { span.key.ours { "weighted by time" } span.key.theirs { "the cluster's own figure" } }
        }
    }
}
