//! The terminal report, for someone who has just been paged.

use super::{summary, tables};
use crate::model::Report;
use crate::model::details::{Details, Message};
use crate::model::report::{Finding, Operator, OperatorState, Phase, Pool, Verdict};
use crate::prose::{self, printable};
use anstyle::{AnsiColor, Style};

const WIDTH: usize = 110;
const MARGIN: &str = "           ";
const MOST_LISTED: usize = 5;

pub fn render(report: &Report, colour: bool) -> String {
    let mut text = Text { out: String::new(), colour };
    let simulated = if report.simulated { "[SIMULATED] " } else { "" };
    text.line(Style::new().bold(), &format!("{simulated}{}", summary::how_far(report)), "");
    let reason = format!(": {}", summary::verdict_reason(report));
    text.line(verdict_style(report.verdict), &report.verdict.as_str().to_uppercase(), &reason);
    let nothing = if report.phase == Some(Phase::Idle) { "nothing" } else { "nothing that the input shows" };
    text.line(Style::new(), "Waiting on ", &summary::waiting_on(report).unwrap_or(nothing.into()));

    if let (None, Some(next)) = (report.cause(), &report.next) {
        text.out.push('\n');
        text.unwrapped("Next", next);
    }
    text.findings(report);
    text.out.push('\n');
    if let Some(limit) = summary::limit(report) {
        text.field("Limit", &limit);
    }
    text.operators(report);
    text.pools(report);
    report.notes.iter().for_each(|note| text.field("Note", note));
    text.field("As of", &summary::as_of(report));
    if let Some(details) = &report.details {
        text.details(report, details);
    }
    text.out
}

fn verdict_style(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::Ok => AnsiColor::Green,
        Verdict::Slow | Verdict::Unknown => AnsiColor::Yellow,
        Verdict::Stalled | Verdict::Refused => AnsiColor::Red,
        Verdict::Paused => AnsiColor::Blue,
    };
    colour.on_default().bold()
}

struct Text {
    out: String,
    colour: bool,
}

impl Text {
    /// Every line goes through here, so no cluster text reaches the terminal unfiltered.
    fn line(&mut self, style: Style, styled: &str, rest: &str) {
        let style = if self.colour { style } else { Style::new() };
        self.out += &format!("{style}{}{style:#}{}\n", printable(styled), printable(rest));
    }

    fn unwrapped(&mut self, label: &str, value: &str) {
        self.line(Style::new().bold(), label, &format!("{}{value}", &MARGIN[label.len()..]));
    }

    fn field(&mut self, label: &str, value: &str) {
        let options = textwrap::Options::new(WIDTH - MARGIN.len())
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (index, line) in textwrap::wrap(&printable(value), options).iter().enumerate() {
            self.unwrapped(if index == 0 { label } else { "" }, line);
        }
    }

    /// Without details, one finding of each kind is spelled out, and the rest of that kind are named.
    fn findings(&mut self, report: &Report) {
        let are_alike =
            |a: &Finding, b: &Finding| report.details.is_none() && (a.kind, a.blocking) == (b.kind, b.blocking);
        for alike in report.findings.chunk_by(are_alike) {
            let [first, others @ ..] = alike else { continue };
            self.out.push('\n');
            self.field(
                if report.cause() == Some(first) { summary::cause_label(report) } else { "Finding" },
                &first.message,
            );
            if !others.is_empty() {
                let subjects = others.iter().map(|finding: &Finding| &finding.subject);
                self.field("", &format!("Likewise: {}.", prose::names(subjects, 3)));
            }
            self.unwrapped("Next", &first.next);
            if first.next_changes_cluster {
                self.line(AnsiColor::Yellow.on_default().bold(), &format!("{MARGIN}{}", summary::CHANGES_CLUSTER), "");
            }
        }
    }

    fn details(&mut self, report: &Report, details: &Details) {
        for table in [tables::operators(report), tables::pools(report, details), tables::nodes(report, details)] {
            let [heading, rows @ ..] = &table[..] else { continue };
            self.out.push('\n');
            self.line(Style::new().bold(), heading, "");
            rows.iter().for_each(|row| self.line(Style::new(), "", row));
        }
        for Message { kind, name, condition, reason, since, message } in &details.messages {
            let lasting = summary::lasting(report, *since);
            let code = reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
            self.out.push('\n');
            self.line(Style::new().bold(), &format!("{kind} {name}"), &format!(": {condition}{lasting}{code}"));
            message.lines().for_each(|line| self.line(Style::new(), "  ", line));
        }
    }

    fn operators(&mut self, report: &Report) {
        let names = |state| report.operators_in(state).map(|operator| &operator.name).collect::<Vec<_>>();
        let (queued, ignored) = (names(OperatorState::Queued), names(OperatorState::Ignored));
        // A paste may speak of operators that it has no row for.
        let is_shown = |operator: &&Operator| {
            operator.state != OperatorState::Ignored && (operator.version.is_some() || !report.progress_is_lower_bound)
        };
        let shown = report.operators.iter().filter(is_shown);
        let (counted, updated) = (shown.clone().count(), shown.filter(|operator| !operator.lagging).count());
        let mut parts = Vec::new();
        if counted > 0 && report.target.is_some() && report.phase.is_some() {
            let of = if report.progress_is_lower_bound { format!("the {counted} shown") } else { counted.to_string() };
            parts.push(format!("{updated} of {of} on the target version"));
        }
        if !queued.is_empty() && report.phase != Some(Phase::Requested) {
            parts.push(format!(
                "queued: {}",
                if queued.len() > 4 { queued.len().to_string() } else { prose::names(queued, 4) }
            ));
        }
        if !ignored.is_empty() && report.phase.is_some() {
            parts.push(format!("not of this release: {}", prose::names(ignored, 4)));
        }
        if !parts.is_empty() {
            self.field("Operators", &parts.join("; "));
        }
        for (index, rollout) in summary::rollouts(report).iter().enumerate() {
            self.field(if index == 0 { "Rolling" } else { "" }, rollout);
        }
        let faults = summary::faults(report);
        if !faults.is_empty() {
            self.field("Unhealthy", &prose::names(faults.iter().map(|fault| &fault.words), 2 * MOST_LISTED));
        }
    }

    fn pools(&mut self, report: &Report) {
        let counts = |pool: &Pool| {
            let paused = if pool.paused { " (paused)" } else { "" };
            let degraded = if pool.degraded > 0 { format!(" ({} degraded)", pool.degraded) } else { String::new() };
            format!("{} {}{paused}{degraded}", pool.name, summary::updated_nodes(pool))
        };
        if !report.pools.is_empty() {
            self.field("Pools", &format!("nodes updated: {}", prose::names(report.pools.iter().map(counts), 20)));
        }
        let in_flight: Vec<_> = report.pools.iter().flat_map(|pool| &pool.in_flight).collect();
        for (index, node) in in_flight.iter().take(MOST_LISTED).enumerate() {
            let since = summary::lasting(report, node.since);
            let degraded = if node.degraded { ", degraded" } else { "" };
            self.field(
                if index == 0 { "In flight" } else { "" },
                &format!("{} {}{since}{degraded}", node.name, node.step.as_str()),
            );
        }
        if in_flight.len() > MOST_LISTED {
            self.field("", &format!("and {} more", in_flight.len() - MOST_LISTED));
        }
    }
}
