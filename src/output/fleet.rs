//! Several clusters in one table, worst first.

use super::document::{Document, Table, Tone};
use super::{preflight, summary};
use crate::model::Report;
use crate::model::readiness::{Answer, Effect, Readiness};
use crate::model::report::{Finding, Phase, Verdict};
use crate::prose;
use crate::prose::percent;
use std::cmp::Reverse;

/// It has a report or an error.
#[derive(serde::Serialize)]
pub struct Row<T> {
    pub context: String,
    pub error: Option<String>,
    pub report: Option<T>,
}

#[derive(serde::Serialize)]
pub struct Fleet<T> {
    /// Worst first.
    clusters: Vec<Row<T>>,
}

impl<T> Row<T> {
    /// Without the remedy, which is in the list below the table.
    fn short_error(&self) -> String {
        prose::excerpt(self.error.as_deref().and_then(|error| error.split("; ").next()).unwrap_or_default(), 80)
    }
}

impl Row<Report> {
    pub fn verdict(&self) -> Verdict {
        self.report.as_ref().map_or(Verdict::Unknown, |report| report.verdict)
    }
}

impl Row<Readiness> {
    pub fn answer(&self) -> Answer {
        self.report.as_ref().map_or(Answer::Unknown, |report| report.readiness)
    }
}

impl<T> Fleet<T> {
    pub fn worst(&self) -> Option<&Row<T>> {
        self.clusters.first()
    }

    /// Opens with how many clusters have each `word`, and ends with the errors in full.
    fn framed(&self, tone: Tone, word: impl Fn(&Row<T>) -> &'static str, table: Table) -> Document {
        let mut document = Document::default();
        let alike = self.clusters.chunk_by(|a, b| word(a) == word(b));
        let counts = Vec::from_iter(alike.map(|rows| format!("{} {}", rows.len(), word(&rows[0]))));
        document.line(tone, prose::count(self.clusters.len(), "cluster"), format!(": {}", counts.join(", ")));
        document.table(table);
        add_errors(&mut document, &self.clusters);
        document
    }
}

impl Fleet<Report> {
    pub fn of_reports(mut clusters: Vec<Row<Report>>) -> Self {
        const WORST_FIRST: [Verdict; 6] =
            [Verdict::Stalled, Verdict::Refused, Verdict::Unknown, Verdict::Slow, Verdict::Paused, Verdict::Ok];
        clusters.sort_by_cached_key(|row| {
            let quiet = row.report.as_ref().and_then(|report| {
                Some(report.as_of.duration_since(report.stuck_since.or(report.last_progress_at)?).as_mins())
            });
            (WORST_FIRST.iter().position(|verdict| *verdict == row.verdict()), Reverse(quiet), row.context.clone())
        });
        Self { clusters }
    }

    pub fn document(&self) -> Document {
        let cells = |row: &Row<Report>| {
            let (name, verdict) = (row.context.clone(), row.verdict().as_str().to_owned());
            let Some(report) = &row.report else {
                return [name, String::new(), String::new(), String::new(), verdict, String::new(), row.short_error()];
            };
            let done = if report.phase == Some(Phase::Idle) { None } else { report.progress.map(percent) };
            let quiet = match report.stuck_since {
                Some(since) if Some(since) != report.last_progress_at => {
                    Some(prose::duration(report.as_of.duration_since(since)))
                }
                _ if report.is_upgrading() => summary::since_progress(report),
                _ => None,
            };
            let newest = report.updates.newest_patch.clone().unwrap_or_default();
            [
                name,
                versions(report),
                newest,
                done.unwrap_or_default(),
                verdict,
                quiet.unwrap_or_default(),
                cause(report),
            ]
        };
        let heading = ["Cluster", "Versions", "Newer patch", "Done", "Verdict", "No progress", "Cause"];
        let tone = self.worst().map_or(Tone::Plain, |row| summary::tone(row.verdict()));
        self.framed(tone, |row| row.verdict().as_str(), Table::of(heading, self.clusters.iter().map(cells)))
    }
}

impl Fleet<Readiness> {
    pub fn of_readiness(mut clusters: Vec<Row<Readiness>>) -> Self {
        const WORST_FIRST: [Answer; 3] = [Answer::Blocked, Answer::Unknown, Answer::Ready];
        clusters.sort_by_cached_key(|row| {
            (WORST_FIRST.iter().position(|answer| *answer == row.answer()), row.context.clone())
        });
        Self { clusters }
    }

    pub fn document(&self) -> Document {
        let cells = |row: &Row<Readiness>| {
            let (name, answer) = (row.context.clone(), row.answer().as_str().to_owned());
            let Some(report) = &row.report else {
                let none = String::new;
                return [name, none(), none(), answer, none(), none(), none(), row.short_error()];
            };
            let likely = report.forecast.as_ref().map(|forecast| prose::seconds(forecast.likely_seconds));
            let doubt = report.doubt.as_deref().and_then(|doubt| doubt.split(';').next()).unwrap_or_default();
            let ignored = prose::names(report.ignored.iter().map(|finding| &finding.subject), 3);
            let ignored = if ignored.is_empty() { ignored } else { format!("ignoring {ignored}") };
            let running = prose::names(report.to_pause.iter().map(|each| &each.pool), 3);
            let to_pause = if running.is_empty() { running } else { format!("to pause: {running}") };
            let mut why = vec![preflight::problems(report), doubt.to_owned(), to_pause, ignored];
            why.retain(|part| !part.is_empty());
            let (from, advice) =
                (report.from.clone().unwrap_or_default(), report.with_effect(Effect::Advice).count().to_string());
            [
                name,
                from,
                target(report),
                answer,
                likely.unwrap_or_default(),
                advice,
                worst_finding(report),
                why.join("; "),
            ]
        };
        let heading = ["Cluster", "Version", "Target", "Readiness", "Forecast", "Advice", "Worst finding", "Cause"];
        let table = Table::of(heading, self.clusters.iter().map(cells));
        let tone = self.worst().map_or(Tone::Plain, |row| preflight::tone(row.answer()));
        let mut document = self.framed(tone, |row| row.answer().as_str(), table);
        document.gap();
        document.line(
            Tone::Plain,
            "",
            "`preflight --context NAME` gives one cluster's remedies, and what was not checked.",
        );
        document
    }
}

fn target(readiness: &Readiness) -> String {
    match readiness.updates.up_to_date {
        Some(true) if readiness.has_no_patch => "up to date".into(),
        None if readiness.has_no_patch => "unknown".into(),
        _ => readiness.to.clone().unwrap_or_default(),
    }
}

/// Also one that does not block, such as a refusal of the next minor release when no target is given.
fn worst_finding(readiness: &Readiness) -> String {
    let worst = readiness.blockers().next().or(readiness.findings.first());
    let words =
        |finding: &Finding| format!("{}: {} {}", Effect::of(finding).as_str(), finding.kind.as_str(), finding.subject);
    worst.map(words).unwrap_or_default()
}

fn versions(report: &Report) -> String {
    let target = report.target.clone().unwrap_or_default();
    match &report.from {
        Some(from) if report.is_upgrading() => format!("{from} → {target}"),
        _ => target,
    }
}

fn cause(report: &Report) -> String {
    match report.cause().or(report.threat()) {
        Some(cause) => format!("{} {}", cause.kind.as_str(), cause.subject),
        None if report.verdict == Verdict::Unknown => summary::verdict_reason(report),
        None => prose::names(
            report.pools.iter().filter_map(|pool| Some(format!("{} {}", pool.name, summary::held(pool)?))),
            3,
        ),
    }
}

/// Each in full, with its remedy.
pub fn add_errors<T>(document: &mut Document, clusters: &[Row<T>]) {
    let errors = clusters.iter().filter_map(|row| Some(format!("{}: {}", row.context, row.error.as_ref()?)));
    let errors: Vec<_> = errors.collect();
    if !errors.is_empty() {
        document.heading("Could not be read");
    }
    errors.into_iter().for_each(|error| document.item(error, None));
}
