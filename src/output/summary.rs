//! The three answers in words, shared by the terminal, the page and the logs: how far, whether stuck, and on what.

use super::document::Tone;
use crate::model::Report;
use crate::model::history::Account;
use crate::model::report::{
    ClockName, Cluster, LimitReason, Link, LinkKind, NodeInFlight, Operator, Phase, Pool, Reason, Rollout, Stuck,
    TimeSource, UpdateKind, Verdict,
};
use crate::prose;
use crate::prose::{duration, percent};
use jiff::Timestamp;

/// Cloud nodes have long names, and a longer list of them would push the cause off the line.
const LONGEST_LIST: usize = 64;

/// Such as `12m ago`, or `12m ago when last seen`.
pub fn ago(report: &Report, time: Timestamp) -> String {
    format!("{} ago{}", duration(report.as_of.duration_since(time)), when_last_seen(report))
}

pub fn when_last_seen(report: &Report) -> &'static str {
    if report.is_as_last_seen { " when last seen" } else { "" }
}

/// ` for 12m`, or nothing.
pub fn lasting(report: &Report, since: Option<Timestamp>) -> String {
    let age = since.map(|since| report.as_of.duration_since(since));
    prose::lasting(age, report.at_source == TimeSource::NewestTime, report.is_as_last_seen)
}

/// Such as `draining for 12m; 28 of 40 pods have left`.
pub fn node_step(report: &Report, node: &NodeInFlight) -> String {
    let pods = node.drain.map(|drain| format!("; {}", prose::evicted(drain.evicted, drain.pods)));
    format!("{}{}{}", node.step.as_str(), node_lasting(report, node.since), pods.unwrap_or_default())
}

fn node_lasting(report: &Report, since: Option<Timestamp>) -> String {
    match report.nodes_seen_at {
        Some(seen_at) => prose::lasting(since.map(|since| seen_at.duration_since(since)), false, true),
        None => lasting(report, since),
    }
}

/// Such as `12m`, or `at most 12m` if the time is not certain.
pub fn since_progress(report: &Report) -> Option<String> {
    let time = report.last_progress_at?;
    let bound = match report.last_progress_between {
        Some(between) if between.earliest == time => "at most ",
        Some(_) => "at least ",
        None => "",
    };
    Some(format!("{bound}{}", duration(report.as_of.duration_since(time))))
}

/// Such as ` in pool worker`, or nothing. The percentage may rise meanwhile, as other parts move.
pub fn whose_progress(report: &Report) -> String {
    match &report.last_progress_of {
        Some(ClockName::ControlPlane) => " in the control plane".into(),
        Some(ClockName::Pool(name)) => format!(" in pool {name}"),
        Some(ClockName::Request(_)) | None => String::new(),
    }
}

/// Such as `about 1h10m`, and until a node has been timed `about 1h10m (probably 50m to 3h00m)`.
pub fn time_left(report: &Report) -> Option<String> {
    let left = |end: Timestamp| duration(end.duration_since(report.as_of));
    let range =
        report.estimated_completion_between.map(|end| format!("{} to {}", left(end.earliest), left(end.latest)));
    match (report.estimated_completion_at.map(left), range) {
        (Some(likely), Some(range)) => Some(format!("about {likely} (probably {range})")),
        (Some(likely), None) => Some(format!("about {likely}")),
        (None, range) => range,
    }
}

/// What `time_left` is the end of. Nobody can say when a paused pool will be unpaused, so the estimate leaves it out.
pub fn what_ends(report: &Report) -> &'static str {
    let mut workers = report.pools.iter().filter(|pool| !pool.is_control_plane && pool.updated < pool.total);
    if !workers.clone().any(|pool| pool.paused) {
        "the upgrade"
    } else if workers.all(|pool| pool.paused) {
        "the control plane"
    } else {
        "all but the paused pools"
    }
}

pub fn clock_time(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

pub fn cluster(cluster: &Cluster) -> Option<String> {
    match (&cluster.name, &cluster.id) {
        (Some(name), Some(id)) => Some(format!("{name} ({id})")),
        (name, id) => name.clone().or(id.clone()),
    }
}

pub fn when_finished(report: &Report, account: &Account) -> String {
    if account.seconds_is_lower_bound {
        format!("no earlier than {}", clock_time(account.until))
    } else {
        format!("{}, at {}", ago(report, account.until), clock_time(account.until))
    }
}

pub fn versions(report: &Report) -> String {
    let target = report.target.as_deref().unwrap_or("an unknown release");
    match (report.phase, &report.from) {
        (None, _) if report.target.is_none() => "Cluster state unknown".into(),
        (None, _) if report.control_plane_progress.is_none() => {
            format!("Cluster state unknown; the newest release seen is {target}")
        }
        (None, _) => format!("Control plane at {target}, nodes unknown"),
        (Some(Phase::Idle), _) if report.verdict_reason == Reason::ControlPlaneAtRest => {
            format!("Control plane at {target}")
        }
        (Some(Phase::Idle), _) if report.pools.iter().any(|pool| pool.trails) => format!("Control plane at {target}"),
        (Some(Phase::Idle), _) => format!("Cluster at {target}"),
        (Some(Phase::Installing), _) => format!("Installing {target}"),
        (_, Some(from)) => match report.update_kind {
            Some(UpdateKind::MultiArchitecture) => format!("Update of {target} to a multi-architecture release"),
            Some(UpdateKind::NewImage) => format!("Update of {target} to another release image of the same version"),
            Some(UpdateKind::Rollback) => format!("Rollback to {target}"),
            Some(UpdateKind::NewVersion) | None => format!("Upgrade {from} → {target}"),
        },
        (_, None) => format!("Upgrade to {target}"),
    }
}

pub fn how_far(report: &Report) -> String {
    let bound = if report.progress_is_lower_bound { "at least " } else { "" };
    // A lower bound of nothing says nothing.
    let progress = report.progress.filter(|ratio| !report.progress_is_lower_bound || *ratio >= 0.01);
    let done = progress.map_or("progress unknown".into(), |ratio| format!("{bound}{} complete", percent(ratio)));
    let detail = match (report.phase, report.control_plane_progress) {
        (None, _) => return versions(report),
        (Some(Phase::Idle), _) if report.verdict_reason == Reason::ControlPlaneAtRest => {
            return format!("{}: no control-plane update is running", versions(report));
        }
        (Some(Phase::Idle), _) => {
            let running = if report.is_as_last_seen { "was running when last seen" } else { "is running" };
            return format!("{}: no upgrade {running}", versions(report));
        }
        (Some(Phase::Requested), _) => {
            return format!("{}: requested, nothing applied{}", versions(report), when_last_seen(report));
        }
        (Some(Phase::Workers), _) => " (control plane done)".into(),
        (_, Some(ratio)) if Some(ratio) != report.progress && ratio >= 0.01 => {
            format!(" (control plane {})", percent(ratio))
        }
        _ => String::new(),
    };
    let started = report.started_at.map(|time| format!(", started {}", ago(report, time))).unwrap_or_default();
    format!("{}: {done}{detail}{started}", versions(report))
}

pub fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Ok => Tone::Good,
        Verdict::Slow | Verdict::Unknown => Tone::Doubtful,
        Verdict::Stalled | Verdict::Refused => Tone::Bad,
        Verdict::Paused => Tone::Paused,
    }
}

/// Goes after the verdict's name.
pub fn verdict_reason(report: &Report) -> String {
    let (quiet, then) = (since_progress(report).unwrap_or("an unknown time".into()), when_last_seen(report));
    match report.verdict_reason {
        Reason::AtRest if report.is_as_last_seen => "the cluster was at rest when last seen".into(),
        Reason::AtRest => "the cluster is at rest".into(),
        Reason::ControlPlaneAtRest => "the control plane is at rest, but the state of the nodes is unknown".into(),
        Reason::Installing => "the cluster is still being installed, which is not checked for stalls".into(),
        Reason::Moving => {
            let end = time_left(report).map(|left| format!("; {} should be done in {left}", what_ends(report)));
            format!("last progress {quiet} ago{then}{}", end.unwrap_or_default())
        }
        Reason::TooRecent => "the upgrade began too recently to be stuck".into(),
        Reason::NoProgress if report.is_as_last_seen => {
            format!("no progress{} for {quiet}{then}", whose_progress(report))
        }
        Reason::NoProgress => format!("no progress for {quiet}{}", whose_progress(report)),
        Reason::StuckNodes => format!("a node is stuck while others move; last progress {quiet} ago{then}"),
        Reason::JustWoken => "nothing has moved since a long outage, but the cluster may still be starting up".into(),
        Reason::DegradedNodes => format!("degraded nodes cannot finish; last progress {quiet} ago{then}"),
        Reason::Overdue => format!("{} not updating. The input does not show for how long.", awaited_is(report)),
        Reason::Refused => "the cluster did not accept the release".into(),
        Reason::OnlyPausedPools => "only paused pools remain".into(),
        Reason::OutOfSight => "the cluster, or a part of it, cannot be read".into(),
        Reason::Undated if report.last_progress_between.is_some() => {
            format!("it may or may not be stuck; last progress {quiet} ago{then}")
        }
        Reason::Undated => "there is not enough evidence to tell whether it is stuck".into(),
    }
}

/// Such as `ingress is`.
fn awaited_is(report: &Report) -> String {
    let cause = report.cause().map(|cause| &cause.subject).filter(|subject| report.waiting_on.contains(subject));
    let operators = cause.map_or(&report.waiting_on[..], std::slice::from_ref);
    match (operators, &report.waiting_on_pools[..]) {
        ([operator], _) => format!("{} is", subject(operator)),
        ([], [pool]) => format!("pool {pool} is"),
        _ => "the cluster is".into(),
    }
}

/// The stall limit in force, and why it is that one.
pub fn limit(report: &Report) -> Option<String> {
    let limit = report.limit.as_ref()?;
    let why = match limit.reason {
        LimitReason::Ordinary => "without progress",
        LimitReason::UncountedRollout => {
            "without progress, because network and dns update every node without reporting how far they are"
        }
        LimitReason::Unseen => "without progress, because the nodes cannot be read",
        LimitReason::Failing => "without progress, because what the upgrade is waiting on is failing",
        LimitReason::DegradedNode => "with a degraded node, even if other nodes move",
    };
    let whose = if report.limits_from_exporter { " (the running exporter's limits apply)" } else { "" };
    Some(format!("counts as stalled after {} {why}{whose}", prose::seconds(limit.seconds)))
}

/// The report's chain in words.
pub fn chain(report: &Report) -> Option<String> {
    let steps = chain_steps(report);
    (!steps.is_empty()).then(|| steps.join(" → "))
}

pub fn chain_steps(report: &Report) -> Vec<String> {
    report.chain.chunk_by(|a, b| a.kind == b.kind).map(|links| chain_step(report, links)).collect()
}

/// The chain, and the awaited operators that it does not pass through.
pub fn waiting_on(report: &Report) -> Option<String> {
    let is_linked =
        |name: &String| report.chain.iter().any(|link| link.kind == LinkKind::Operator && link.name == *name);
    let others = prose::names(report.waiting_on.iter().filter(|name| !is_linked(name)), 3);
    chain(report).map(|chain| if others.is_empty() { chain } else { format!("{chain}; also on {others}") })
}

/// `links` are of one kind.
fn chain_step(report: &Report, links: &[Link]) -> String {
    let names = links.iter().map(|link| link.name.as_str());
    let noun = match links[0].kind {
        LinkKind::Release if report.request.as_ref().is_some_and(|request| request.refused) => {
            return "a release that the cluster accepts".into();
        }
        LinkKind::Release => return "the release to be downloaded and verified".into(),
        LinkKind::Operator => return prose::names(names.map(subject), 5),
        LinkKind::Pool if report.verdict == Verdict::Paused => "paused pool",
        LinkKind::Budget => "PDB",
        LinkKind::VirtualMachine => "virtual machine",
        kind => kind.as_str(),
    };
    match (links.len(), prose::names(names, 3)) {
        (1, name) => format!("{noun} {name}"),
        (count, names) if names.len() > LONGEST_LIST => prose::count(count, noun),
        (_, names) => format!("{noun}s {names}"),
    }
}

pub fn subject(name: &str) -> &str {
    if name == "version" { "the cluster-version operator" } else { name }
}

pub fn updated_nodes(pool: &Pool) -> String {
    if pool.counted { format!("{}/{}", pool.updated, pool.total) } else { "unknown".into() }
}

/// Such as `paused on 4.18.30`, or `still on 4.19`.
pub fn held(pool: &Pool) -> Option<String> {
    match (pool.paused, &pool.release) {
        (true, Some(release)) => Some(format!("paused on {release}")),
        (true, None) => Some("paused".into()),
        (false, Some(release)) if pool.trails => Some(format!("still on {release}")),
        (false, release) => release.as_ref().map(|release| format!("coming from {release}")),
    }
}

/// Such as `network: ovnkube-node 111 of 123`, for each operator that counts its pods.
pub fn rollouts(report: &Report) -> Vec<String> {
    let words = |operator: &Operator| {
        let Rollout { workload, updated, total, .. } = operator.rollout.as_ref()?;
        Some(format!("{}: {workload} {updated} of {total}", operator.name))
    };
    report.operators.iter().filter_map(words).collect()
}

pub fn cause_label(report: &Report) -> &'static str {
    if report.cause_is_suspect { "Suspect" } else { "Cause" }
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
    /// Such as `etcd Degraded for 5m (EtcdMembers_UnhealthyMembers)`.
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
        let lasting = lasting(report, stuck.since);
        let code = stuck.reason.as_ref().map(|reason| format!(" ({})", prose::excerpt(reason, prose::LONGEST_CODE)));
        Some(Fault { name, words: format!("{name} {state}{lasting}{}", code.unwrap_or_default()), stuck })
    });
    worded.collect()
}

/// When the report was made, and the earlier moment that it is about while the cluster cannot be read.
pub fn as_of(report: &Report) -> String {
    let now = dated(report.at, report.at_source);
    let has_been_seen = report.target.is_some();
    if report.is_as_last_seen && has_been_seen {
        format!("{}, when the cluster was last seen; it is now {now}", clock_time(report.as_of))
    } else {
        now
    }
}

pub fn dated(at: Timestamp, source: TimeSource) -> String {
    let source = match source {
        TimeSource::Now => "now",
        TimeSource::Given => "as given with --at",
        TimeSource::Archive => "the archive's timestamp",
        TimeSource::Heartbeat => "the newest node heartbeat",
        TimeSource::NewestTime => "the newest time in the input",
        TimeSource::Recording => "in the recording",
        TimeSource::Simulation => "simulated time",
    };
    format!("{} ({source})", clock_time(at))
}
