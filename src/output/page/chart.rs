//! Progress over time beside the cluster's own figure, as inline SVG and as a table.

use super::axis::Axis;
use crate::model::Report;
use crate::model::history::{Gap, Stall};
use crate::model::report::{Sample, Verdict};
use crate::output::summary;
use crate::prose::percent;
use jiff::Timestamp;
use maud::{Markup, html};

const MOST_ROWS: usize = 10;

pub fn render(report: &Report) -> Markup {
    let (Some(first), Some(last)) = (report.samples.first(), report.samples.last()) else { return html! {} };
    let (end, last_seen) = if report.is_upgrading() { (report.at, report.as_of) } else { (last.at, last.at) };
    let axis = Axis { start: first.at, end, last_seen };
    let gaps = report.this_upgrade.iter().chain(&report.last_upgrade).flat_map(|account| &account.gaps);
    let gaps: Vec<_> = gaps.filter(|gap| gap.is_worth_telling() && gap.end() > first.at).collect();
    let stalls = report.this_upgrade.iter().chain(&report.last_upgrade).flat_map(|account| &account.stalls);
    let stalls: Vec<_> = stalls.filter(|stall| stall.verdict == Verdict::Stalled).collect();
    let grid: String = axis.ticks().map(|tick| format!("M{:.1} 0V100", axis.place(tick))).collect();
    let last_progress = if report.is_upgrading() { report.last_progress_at } else { None };
    let (begun, reached) = (percent(first.progress), percent(last.progress));
    let periods = periods(report, &stalls, &gaps);
    let mut words = format!("Progress went from {begun} on {} to {reached} on {} UTC.", time(first.at), time(last.at));
    words.extend(periods.iter().map(|(_, sentence)| format!(" {sentence}")));

    html! {
        section #chart .card {
            h2 { "Progress over time (UTC)" }
            div.chart {
                div.scale aria-hidden="true" { span { "100%" } span { "50%" } span { "0%" } }
                svg.plot viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label=(words) {
                    @for stall in &stalls { (axis.bar("stall", stall.since, stall.until)) }
                    @for gap in &gaps { (axis.bar("gap", gap.since, Some(gap.end()))) }
                    path.grid d={ "M0 0H100M0 50H100M0 100H100" (grid) } {}
                    path.theirs d=(steps(report, &axis, &gaps,  |sample| sample.reported)) {}
                    path.ours d=(steps(report, &axis, &gaps,  |sample| Some(sample.progress))) {}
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
                @if !gaps.is_empty() { " " span.key.gap { "no data" } }
            }
            details {
                summary { "As a table" }
                (table(report, &periods))
            }
        }
    }
}

fn time(at: Timestamp) -> String {
    at.strftime("%b %-d %H:%M").to_string()
}

/// The stalls, pauses and gaps in words, each with its start, for readers who cannot see the chart's bands.
fn periods(report: &Report, stalls: &[&Stall], gaps: &[&Gap]) -> Vec<(Timestamp, String)> {
    let period = |what: &str, since, until: Option<Timestamp>| {
        let end = until.map_or("onward".into(), |until| format!("to {}", time(until)));
        (since, format!("{what} from {} {end}.", time(since)))
    };
    let pauses = report.this_upgrade.iter().chain(&report.last_upgrade).flat_map(|account| &account.pauses);
    let mut periods = Vec::from_iter(stalls.iter().map(|stall| period("Stalled", stall.since, stall.until)));
    periods.extend(pauses.map(|pause| period(&format!("Pool {} paused", pause.pool), pause.since, pause.until)));
    periods.extend(gaps.iter().map(|gap| period("No data", gap.since, Some(gap.end()))));
    periods.sort();
    periods.truncate(2 * MOST_ROWS);
    periods
}

fn table(report: &Report, periods: &[(Timestamp, String)]) -> Markup {
    let samples = report.samples.iter().rev().step_by(report.samples.len().div_ceil(MOST_ROWS));
    let figures = |sample: &Sample| {
        html! { td { (percent(sample.progress)) } td { (sample.reported.map_or("–".into(), percent)) } }
    };
    let mut rows = Vec::from_iter(samples.map(|sample| (sample.at, figures(sample))));
    rows.extend(periods.iter().map(|(since, sentence)| (*since, html! { td colspan="2" { (sentence) } })));
    rows.sort_by_key(|(at, _)| *at);
    html! {
        table {
            tr { th { "Time" } th { "Progress" } th { "The cluster's own figure" } }
            @for (at, cells) in rows { tr { td { (time(at)) } (cells) } }
        }
    }
}

/// A line of steps for each stretch of time between two gaps.
fn steps(report: &Report, axis: &Axis, gaps: &[&Gap], value: fn(&Sample) -> Option<f64>) -> String {
    let starts = [axis.start].into_iter().chain(gaps.iter().map(|gap| gap.end()));
    let ends = gaps.iter().map(|gap| gap.since).chain([axis.last_seen]);
    let mut path = String::new();
    for (start, end) in starts.zip(ends).filter(|(start, end)| start <= end) {
        let before = report.samples.iter().rfind(|sample| sample.at <= start);
        let within = report.samples.iter().filter(|sample| start < sample.at && sample.at <= end);
        let mut drawing = false;
        for sample in before.into_iter().chain(within) {
            let x = axis.place(sample.at.max(start));
            path += &match (drawing, value(sample).map(|ratio| 100.0 - ratio * 100.0)) {
                (true, Some(y)) => format!("H{x:.1}V{y:.1}"),
                (true, None) => format!("H{x:.1}"),
                (false, Some(y)) => format!("M{x:.1} {y:.1}"),
                (false, None) => continue,
            };
            drawing = value(sample).is_some();
        }
        if drawing {
            path += &format!("H{:.1}", axis.place(end));
        }
    }
    path
}
