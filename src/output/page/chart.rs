//! Progress over time beside the cluster's own figure, as inline SVG and as a table.

use super::axis::Axis;
use crate::model::Report;
use crate::model::report::{Sample, Verdict};
use crate::output::summary;
use crate::prose::percent;
use maud::{Markup, html};

const MOST_ROWS: usize = 10;

pub fn render(report: &Report) -> Markup {
    let (Some(first), Some(last)) = (report.samples.first(), report.samples.last()) else { return html! {} };
    let axis = Axis { start: first.at, end: if report.is_upgrading() { report.at } else { last.at } };
    let stalls = report.this_upgrade.iter().chain(&report.last_upgrade).flat_map(|account| &account.stalls);
    let stalls: Vec<_> = stalls.filter(|stall| stall.verdict == Verdict::Stalled).collect();
    let grid: String = axis.ticks().map(|tick| format!("M{:.1} 0V100", axis.place(tick))).collect();
    let last_progress = if report.is_upgrading() { report.last_progress_at } else { None };
    let time = |sample: &Sample| sample.at.strftime("%b %-d %H:%M");
    let (begun, reached) = (percent(first.progress), percent(last.progress));
    let words = format!("Progress went from {begun} on {} to {reached} on {} UTC.", time(first), time(last));
    let rows = report.samples.iter().rev().step_by(report.samples.len().div_ceil(MOST_ROWS)).rev();
    html! {
        section #chart .card {
            h2 { "Progress over time (UTC)" }
            div.chart {
                div.scale aria-hidden="true" { span { "100%" } span { "50%" } span { "0%" } }
                svg.plot viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label=(words) {
                    @for stall in &stalls { (axis.bar("stall", stall.since, stall.until)) }
                    path.grid d={ "M0 0H100M0 50H100M0 100H100" (grid) } {}
                    path.theirs d=(steps(report, &axis, |sample| sample.reported)) {}
                    path.ours d=(steps(report, &axis, |sample| Some(sample.progress))) {}
                    @if let Some(time) = last_progress { path.moved d=(format!("M{:.1} 0V100", axis.place(time))) {} }
                }
                (axis.labels())
            }
            p.legend {
                span.key.ours { "weighted by time" } " " span.key.theirs { "the cluster's own figure" }
                @if let Some(time) = last_progress {
                    " " span.key.moved { "last progress" (summary::whose_progress(report)) ", " (time.strftime("%H:%M")) }
                }
                @if !stalls.is_empty() { " " span.key.stall { "stalled" } }
            }
            details {
                summary { "As a table" }
                table {
                    tr { th { "Time" } th { "Progress" } th { "The cluster says" } }
                    @for sample in rows {
                        tr { td { (time(sample)) } td { (percent(sample.progress)) } td { (sample.reported.map_or("–".into(), percent)) } }
                    }
                }
            }
        }
    }
}

fn steps(report: &Report, axis: &Axis, value: fn(&Sample) -> Option<f64>) -> String {
    let (mut path, mut drawing) = (String::new(), false);
    for sample in &report.samples {
        let x = axis.place(sample.at);
        path += &match (drawing, value(sample).map(|ratio| 100.0 - ratio * 100.0)) {
            (true, Some(y)) => format!("H{x:.1}V{y:.1}"),
            (true, None) => format!("H{x:.1}"),
            (false, Some(y)) => format!("M{x:.1} {y:.1}"),
            (false, None) => continue,
        };
        drawing = value(sample).is_some();
    }
    path + if drawing { "H100" } else { "" }
}
