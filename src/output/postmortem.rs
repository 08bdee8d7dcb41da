//! A recording as a story: what changed when, and how long each stage, operator and pool took.

use super::summary;
use crate::model::Report;
use crate::model::report::{FindingKind, OperatorState, Phase, StageState, Standing};
use crate::prose::{duration, printable};
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

/// Writes the timeline as it goes and the durations when an upgrade ends, so memory does not grow with the recording.
pub struct Postmortem<W> {
    out: W,
    standing: Option<Standing>,
    findings: BTreeSet<(FindingKind, String)>,
    upgrade: Option<Durations>,
}

/// A restarted exporter has only estimates, so a time is replaced only by one that is later than the last report.
struct Durations {
    title: String,
    started_at: Option<Timestamp>,
    last_seen: Timestamp,
    over: bool,
    /// By section, place in it, and name.
    spans: BTreeMap<(u8, usize, String), Span>,
}

#[derive(Default)]
struct Span {
    start: Option<Timestamp>,
    end: Option<Timestamp>,
    done: bool,
}

const SECTIONS: [&str; 3] = ["STAGE", "OPERATOR", "POOL"];

impl<W: Write> Postmortem<W> {
    pub fn new(out: W) -> Self {
        Self { out, standing: None, findings: BTreeSet::new(), upgrade: None }
    }

    pub fn observe(&mut self, report: &Report) -> io::Result<()> {
        if self.standing.is_none() && report.simulated {
            writeln!(self.out, "[SIMULATED] This recording is not of a real cluster.\n")?;
        }
        let applying = matches!(report.phase, Some(Phase::ControlPlane | Phase::Workers));
        if applying && self.upgrade.as_ref().is_none_or(|upgrade| upgrade.started_at != report.started_at) {
            self.close()?;
            let title = summary::versions(report);
            writeln!(self.out, "{}  {}", time(report.at), printable(&title))?;
            self.upgrade = Some(Durations {
                title,
                started_at: report.started_at,
                last_seen: report.at,
                over: false,
                spans: BTreeMap::new(),
            });
        }

        let standing = Some(report.standing());
        if standing != self.standing {
            writeln!(self.out, "{}  {}", time(report.at), summary::one_line(report))?;
            self.standing = standing;
        }
        // Faults that come and go while all is well are blips.
        let notable =
            report.findings.iter().filter(|f| f.kind != FindingKind::OperatorUnhealthy || report.cause().is_some());
        for finding in
            notable.clone().filter(|finding| !self.findings.contains(&(finding.kind, finding.subject.clone())))
        {
            writeln!(
                self.out,
                "{}        {}: {}",
                time(report.at),
                finding.kind.as_str(),
                printable(&finding.message)
            )?;
        }
        self.findings = notable.map(|finding| (finding.kind, finding.subject.clone())).collect();

        let over = report.phase == Some(Phase::Idle);
        if let Some(upgrade) = self.upgrade.as_mut().filter(|_| applying || over) {
            upgrade.update(report);
        }
        if over { self.close() } else { Ok(()) }
    }

    /// Writes the durations of the upgrade so far, if there is one.
    pub fn close(&mut self) -> io::Result<()> {
        let Some(upgrade) = self.upgrade.take() else { return Ok(()) };
        let took = upgrade
            .started_at
            .map_or("an unknown time".into(), |start| duration(upgrade.last_seen.duration_since(start)));
        writeln!(
            self.out,
            "\n{} {} {took}",
            printable(&upgrade.title),
            if upgrade.over { "took" } else { "was unfinished after" }
        )?;
        let mut section = None;
        for ((this_section, _, name), span) in &upgrade.spans {
            if section.replace(this_section) != Some(this_section) {
                writeln!(self.out, "\n{:42}{:22}TOOK", SECTIONS[usize::from(*this_section)], "FINISHED")?;
            }
            let took = match (span.start, span.end, span.done) {
                (Some(start), Some(end), _) if start <= end => duration(end.duration_since(start)),
                (_, _, true) => "unknown".into(),
                (Some(start), _, false) => {
                    format!("unfinished after {}", duration(upgrade.last_seen.duration_since(start)))
                }
                (None, _, false) => "not begun".into(),
            };
            writeln!(self.out, "{:41} {:22}{took}", printable(name), span.end.map_or("-".into(), time))?;
        }
        writeln!(self.out)
    }
}

impl Durations {
    fn update(&mut self, report: &Report) {
        let last_seen = self.last_seen;
        (self.last_seen, self.over) = (report.at, report.phase == Some(Phase::Idle));
        let mut note = |key: (u8, usize, &str), start: Option<Timestamp>, end: Option<Timestamp>, done: bool| {
            let span = self.spans.entry((key.0, key.1, key.2.to_owned())).or_default();
            *span = Span {
                start: span.start.or(start),
                end: end.filter(|end| *end > last_seen).or(span.end).or(end).filter(|_| done || span.done),
                done: span.done || done,
            };
        };
        for (place, stage) in report.stages.iter().enumerate() {
            note((0, place, stage.name), stage.started_at, stage.finished_at, stage.state == StageState::Done);
            for operator in stage.operators.iter().filter_map(|name| report.operator(name)) {
                let is_done = operator.state == OperatorState::Updated;
                note((1, place, &operator.name), operator.started_at, operator.updated_at, is_done);
            }
        }
        for pool in report.pools.iter().filter(|pool| pool.total > 0) {
            note((2, 0, &pool.name), pool.started_at, pool.finished_at, pool.finished_at.is_some());
        }
    }
}

fn time(time: Timestamp) -> String {
    format!("{time:.0}")
}
