//! The three answers in words, shared by the terminal, the page and the logs: how far, whether stuck, and on what.

use crate::model::Report;
use crate::model::report::{FindingKind, Phase, Stuck, TimeSource, Verdict};
use crate::prose::{self, duration, percent};
use jiff::Timestamp;

/// What makes a change worth a line in a log.
#[derive(Debug, PartialEq)]
pub struct Standing(Option<Phase>, Verdict, Option<String>, Vec<String>, Vec<String>);

impl Standing {
    pub fn of(report: &Report) -> Self {
        Self(
            report.phase,
            report.verdict,
            report.target.clone(),
            report.waiting_on.clone(),
            report.waiting_on_pools.clone(),
        )
    }
}

pub fn ago(report: &Report, time: Timestamp) -> String {
    duration(report.at.duration_since(time))
}

pub fn time_left(report: &Report) -> Option<String> {
    report.estimated_completion_at.map(|end| duration(end.duration_since(report.at)))
}

fn clock_time(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

pub fn versions(report: &Report) -> String {
    let target = report.target.as_deref().unwrap_or("an unknown release");
    match (report.phase, &report.from) {
        (None, _) => "Cluster state unknown".into(),
        (Some(Phase::Idle), _) => format!("Cluster at {target}"),
        (Some(Phase::Installing), _) => format!("Installing {target}"),
        (_, Some(from)) => format!("Upgrade {from} → {target}"),
        (_, None) => format!("Upgrade to {target}"),
    }
}

pub fn how_far(report: &Report) -> String {
    let bound = if report.progress_is_lower_bound { "at least " } else { "" };
    let done = report.progress.map_or("progress unknown".into(), |ratio| format!("{bound}{} complete", percent(ratio)));
    let detail = match (report.phase, report.control_plane_progress) {
        (None, _) => return versions(report),
        (Some(Phase::Idle), _) => return format!("{}: no upgrade in flight", versions(report)),
        (Some(Phase::Requested), _) => return format!("{}: requested, nothing applied", versions(report)),
        (Some(Phase::Workers), _) => " (control plane done)".into(),
        (_, Some(ratio)) if Some(ratio) != report.progress => format!(" (control plane {})", percent(ratio)),
        _ => String::new(),
    };
    let started = report.started_at.map(|time| format!(", started {} ago", ago(report, time))).unwrap_or_default();
    format!("{}: {done}{detail}{started}", versions(report))
}

/// Goes after the verdict's name.
pub fn verdict_reason(report: &Report) -> String {
    let quiet = report.last_progress_at.map(|time| ago(report, time));
    let has_degraded_nodes = report.findings.iter().any(|f| f.blocking && f.kind == FindingKind::NodeDegraded);
    match (report.verdict, quiet) {
        (Verdict::Stalled, Some(quiet)) if has_degraded_nodes && report.phase == Some(Phase::Workers) => {
            format!("degraded nodes cannot finish; last progress {quiet} ago")
        }
        (Verdict::Stalled | Verdict::Slow, Some(quiet)) => format!("no progress for {quiet}"),
        (Verdict::Stalled | Verdict::Slow, None) => "overdue or failing; the input does not show since when".into(),
        (Verdict::Refused, _) => "the cluster did not accept the release".into(),
        (Verdict::Paused, _) => "only paused pools remain".into(),
        (Verdict::Unknown, _) if !report.sources.is_empty() => "the cluster is out of sight".into(),
        (Verdict::Unknown, _) => "the input cannot show whether it is stuck".into(),
        (Verdict::Ok, Some(quiet)) => {
            let end = time_left(report).map(|left| format!("; about {left} to go"));
            format!("last progress {quiet} ago{}", end.unwrap_or_default())
        }
        (Verdict::Ok, None) if report.phase == Some(Phase::Installing) => "an install is never judged stalled".into(),
        (Verdict::Ok, None) if report.is_upgrading() => "too recent to be stuck".into(),
        (Verdict::Ok, None) => "the cluster is at rest".into(),
    }
}

/// The chain from operator to pool, node and budget, as far as it is known.
pub fn waiting_on(report: &Report) -> Option<String> {
    let cause = report.cause();
    let named = |noun: &str, names: Vec<&String>| match names[..] {
        [] => None,
        [only] => Some(format!("{noun} {only}")),
        _ => Some(format!("{noun}s {}", prose::names(names, 3))),
    };
    let blocking = report
        .findings
        .iter()
        .filter(|finding| finding.blocking && Some(finding.kind) == cause.map(|cause| cause.kind));
    let mut nodes: Vec<_> = blocking.clone().filter_map(|finding| finding.node.as_ref()).collect();
    nodes.dedup();
    let subjects =
        |kind| blocking.clone().filter(|finding| finding.kind == kind).map(|finding| &finding.subject).collect();
    let operators =
        report.waiting_on.iter().map(|name| if name == "version" { "the cluster-version operator" } else { name });

    let links = [
        (!report.waiting_on.is_empty()).then(|| prose::names(operators, 5)),
        match report.verdict {
            Verdict::Paused => named("paused pool", subjects(FindingKind::PoolPaused)),
            _ => named("pool", report.waiting_on_pools.iter().collect()),
        },
        named("node", nodes)
            .map(|all| if all.len() > 70 { prose::count(blocking.clone().count(), "node") } else { all }),
        named("budget", subjects(FindingKind::DrainBlocked)),
    ];
    let chain = links.into_iter().flatten().collect::<Vec<_>>().join(" → ");
    match report.phase {
        Some(Phase::Requested) if report.verdict == Verdict::Refused => {
            Some("a release that the cluster accepts".into())
        }
        Some(Phase::Requested) => Some("the release to be downloaded and verified".into()),
        _ => (!chain.is_empty()).then_some(chain),
    }
}

/// Without a verdict there is no telling whether the deepest finding holds anything up.
pub fn cause_label(report: &Report) -> &'static str {
    if report.verdict == Verdict::Unknown { "Suspect" } else { "Cause" }
}

/// Everything on one line, for logs and timelines.
pub fn one_line(report: &Report) -> String {
    let phase = report.phase.map_or("unknown", Phase::as_str);
    let done = report.progress.map_or("?".into(), percent);
    let waiting = waiting_on(report).map(|chain| format!("  waiting on {chain}")).unwrap_or_default();
    prose::printable(&format!("{done:>4}  {phase:13}  {:7}{waiting}", report.verdict.as_str())).trim_end().to_owned()
}

pub struct Fault<'a> {
    pub name: &'a str,
    /// Such as `etcd Degraded for 5m`.
    pub words: String,
    pub stuck: &'a Stuck,
}

/// Unavailable, Degraded and Failing conditions. Progressing is no fault.
pub fn faults(report: &Report) -> Vec<Fault<'_>> {
    let operators = report.operators.iter().map(|operator| (operator.name.as_str(), &operator.stuck));
    let all = operators
        .chain([("ClusterVersion", &report.version_stuck)])
        .flat_map(|(name, stuck)| stuck.iter().map(move |each| (name, each)));
    let worded = all.filter_map(|(name, stuck)| {
        let state = match stuck.condition {
            "Available" => "unavailable",
            "Degraded" | "Failing" => stuck.condition,
            _ => return None,
        };
        let lasting = stuck.since.map(|since| format!(" for {}", ago(report, since))).unwrap_or_default();
        Some(Fault { name, words: format!("{name} {state}{lasting}"), stuck })
    });
    worded.collect()
}

pub fn as_of(report: &Report) -> String {
    let source = match report.at_source {
        TimeSource::Now => "now",
        TimeSource::Given => "as given with --at",
        TimeSource::Archive => "the archive's timestamp",
        TimeSource::Heartbeat => "the newest node heartbeat",
        TimeSource::NewestTime => "the newest time in the input",
        TimeSource::Recording => "in the recording",
        TimeSource::Simulation => "simulated time",
    };
    format!("{} ({source})", clock_time(report.at))
}
