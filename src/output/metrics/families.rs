//! The one table behind both the scrape and docs/metrics.md. Names and labels are a public contract.

use super::health::{Contact, Health};
use super::process::Usage;
use crate::model::Report;
use crate::model::history::Account;
use crate::model::readiness::{Answer, Effect};
use crate::model::report::{
    Activity, FindingKind, Operator, OperatorState, Phase, Pool, Rollout, Source, SourceState, Verdict,
};
use crate::output::{alert, summary};
use jiff::Timestamp;
use std::collections::BTreeSet;

/// Keeps the series count independent of the node count.
const MOST_SUBJECTS: usize = 5;

pub struct Scrape<'a> {
    pub report: &'a Report,
    pub health: Option<&'a Health>,
    pub process: Option<Usage>,
}

/// Label values in the family's order, and the value.
pub type Sample = (Vec<String>, f64);

/// A name that ends in `_total` is a counter; the rest are gauges.
#[derive(Debug)]
pub struct Family {
    pub name: &'static str,
    pub labels: &'static [&'static str],
    pub help: &'static str,
    pub samples: fn(&Scrape) -> Vec<Sample>,
}

pub static FAMILIES: &[Family] = &[
    Family {
        name: "openshift_upgrade_info",
        labels: &["from", "target"],
        help: "Always 1. When idle, target is the current version and from is the one before it.",
        samples: |s| {
            let labels = [&s.report.from, &s.report.target].map(|label| label.as_deref().unwrap_or_default());
            let is_known = s.report.phase.is_some() || s.report.target.is_some();
            is_known.then(|| sample(labels, 1)).into_iter().collect()
        },
    },
    Family {
        name: "openshift_upgrade_cluster_info",
        labels: &["name", "id"],
        help: "Always 1. The name from --cluster-name or the kubeconfig, and the cluster's ID. Either may be empty.",
        samples: |s| {
            let labels =
                [&s.report.cluster.name, &s.report.cluster.id].map(|label| label.as_deref().unwrap_or_default());
            (labels != ["", ""]).then(|| sample(labels, 1)).into_iter().collect()
        },
    },
    Family {
        name: "openshift_upgrade_channel_info",
        labels: &["channel", "newest_patch"],
        help: "Always 1. The update channel, and the newest recommended patch of the cluster's minor release if it is behind. Either may be empty.",
        samples: |s| {
            let labels = [&s.report.updates.channel, &s.report.updates.newest_patch]
                .map(|label| label.as_deref().unwrap_or_default());
            (labels != ["", ""]).then(|| sample(labels, 1)).into_iter().collect()
        },
    },
    Family {
        name: "openshift_upgrade_patch_available",
        labels: &[],
        help: "1 if a newer patch of the cluster's minor release is recommended. Absent if no update service says, and while the control plane updates.",
        samples: |s| single(s.report.updates.up_to_date.map(|up_to_date| f64::from(!up_to_date))),
    },
    Family {
        name: "openshift_upgrade_phase",
        labels: &["phase"],
        help: "1 for the current phase and 0 for the others. Absent while too little of the cluster can be read to tell.",
        samples: |s| {
            s.report
                .phase
                .iter()
                .flat_map(|now| Phase::ALL.iter().map(move |p| sample([p.as_str()], p == now)))
                .collect()
        },
    },
    Family {
        name: "openshift_upgrade_verdict",
        labels: &["verdict"],
        help: "1 for the current verdict and 0 for the others.",
        samples: |s| {
            Verdict::ALL.iter().map(|verdict| sample([verdict.as_str()], *verdict == s.report.verdict)).collect()
        },
    },
    Family {
        name: "openshift_upgrade_stall_seconds",
        labels: &["phase"],
        help: "How long that phase has been stalled, or 0. Workers can stall while the control plane still updates. Absent while that is unknown.",
        samples: |s| {
            let age = |since| (seconds(s.report.at) - seconds(since)).max(1.0);
            s.report.stalls.iter().map(|(phase, since)| sample([phase.as_str()], since.map_or(0.0, age))).collect()
        },
    },
    Family {
        name: "openshift_upgrade_control_plane_unseen_seconds",
        labels: &[],
        help: "How long the cluster has been unreadable, if its control plane was updating when last seen, or 0. Absent until it has been seen.",
        samples: |s| match s.report.lost_in_control_plane_at {
            Some(lost) => single(Some(seconds(s.report.at) - seconds(lost))),
            None => single(s.report.target.is_some().then_some(0.0)),
        },
    },
    Family {
        name: "openshift_upgrade_last_step_info",
        labels: &["step"],
        help: "Always 1. Where the control plane's update stood when last seen, in words. Present only while the cluster cannot be read.",
        samples: |s| alert::last_step(s.report).iter().map(|step| sample([step], 1)).collect(),
    },
    Family {
        name: "openshift_upgrade_progress_ratio",
        labels: &[],
        help: "How much of the upgrade is done, weighted by time, workers included.",
        samples: |s| single(s.report.progress),
    },
    Family {
        name: "openshift_upgrade_control_plane_progress_ratio",
        labels: &[],
        help: "How much of the control plane's update is done, weighted by time.",
        samples: |s| single(s.report.control_plane_progress),
    },
    Family {
        name: "openshift_upgrade_reported_progress_ratio",
        labels: &[],
        help: "The cluster's own figure, which counts manifests and can fall.",
        samples: |s| single(s.report.reported_progress),
    },
    Family {
        name: "openshift_upgrade_start_timestamp_seconds",
        labels: &[],
        help: "When the running upgrade or install began.",
        samples: |s| single(s.report.started_at.map(seconds)),
    },
    Family {
        name: "openshift_upgrade_last_progress_timestamp_seconds",
        labels: &[],
        help: "The last real progress of what the upgrade is waiting on.",
        samples: |s| single(s.report.last_progress_at.map(seconds)),
    },
    Family {
        name: "openshift_upgrade_estimated_completion_timestamp_seconds",
        labels: &[],
        help: "When the upgrade should end, leaving out paused pools. Absent unless the verdict is ok or slow, and while untimed nodes could add hours.",
        samples: |s| single(s.report.estimated_completion_at.map(seconds)),
    },
    Family {
        name: "openshift_upgrade_estimated_completion_bound_timestamp_seconds",
        labels: &["bound"],
        help: "The earliest and the latest that the upgrade should end. Present until a node has been timed.",
        samples: |s| {
            let bounds = s
                .report
                .estimated_completion_between
                .iter()
                .flat_map(|end| [("earliest", end.earliest), ("latest", end.latest)]);
            bounds.map(|(bound, time)| sample([bound], seconds(time))).collect()
        },
    },
    Family {
        name: "openshift_upgrade_report_timestamp_seconds",
        labels: &[],
        help: "The time that the scrape describes: now, except in a demo or a replay.",
        samples: |s| single(Some(seconds(s.report.at))),
    },
    Family {
        name: "openshift_upgrade_operators",
        labels: &["state"],
        help: "How many operators are updated, awaited, queued and ignored.",
        samples: |s| {
            if s.report.operators.is_empty() {
                return Vec::new();
            }
            let states = OperatorState::ALL.iter();
            states.map(|state| sample([state.as_str()], s.report.operators_in(*state).count() as f64)).collect()
        },
    },
    Family {
        name: "openshift_upgrade_operator_lagging",
        labels: &["operator"],
        help: "1 if an operator of the release is not on the target version.",
        samples: |s| counted(s).map(|operator| sample([&operator.name], operator.lagging)).collect(),
    },
    Family {
        name: "openshift_upgrade_operator_awaited",
        labels: &["operator"],
        help: "1 if the upgrade is waiting on the operator. The cluster-version operator is named version.",
        samples: |s| {
            let others =
                counted(s).filter(|operator| operator.state != OperatorState::Awaited).map(|o| sample([&o.name], 0));
            others.chain(s.report.waiting_on.iter().map(|name| sample([name], 1))).collect()
        },
    },
    Family {
        name: "openshift_upgrade_awaited_info",
        labels: &["awaited"],
        help: "Always 1. What the upgrade is waiting on, in a few words, for a dashboard.",
        samples: |s| alert::awaited(s.report).iter().map(|words| sample([words], 1)).collect(),
    },
    Family {
        name: "openshift_upgrade_operator_run_level",
        labels: &["operator"],
        help: "The run level of an operator of the release. Lower levels are updated first.",
        samples: |s| counted(s).filter_map(|operator| Some(sample([&operator.name], operator.level?))).collect(),
    },
    Family {
        name: "openshift_upgrade_operator_info",
        labels: &["operator", "version"],
        help: "Always 1. The version that the operator reports.",
        samples: |s| {
            s.report.operators.iter().map(|o| sample([&o.name, o.version.as_deref().unwrap_or_default()], 1)).collect()
        },
    },
    Family {
        name: "openshift_upgrade_rollout_pods",
        labels: &["operator", "workload"],
        help: "Pods of the workload that an operator is rolling out, where its message counts them.",
        samples: |s| per_rollout(s, |rollout| rollout.total),
    },
    Family {
        name: "openshift_upgrade_rollout_updated_pods",
        labels: &["operator", "workload"],
        help: "How many of those pods are updated.",
        samples: |s| per_rollout(s, |rollout| rollout.updated),
    },
    Family {
        name: "openshift_upgrade_stuck_condition_seconds",
        labels: &["operator", "condition"],
        help: "Age of Available=False, Degraded=True and Progressing=True; for version, of Failing=True and \
               ReleaseAccepted=False.",
        samples: |s| {
            let all = s
                .report
                .operators
                .iter()
                .map(|o| (o.name.as_str(), &o.stuck))
                .chain([("version", &s.report.version_stuck)]);
            all.flat_map(|(name, stuck)| {
                stuck.iter().filter_map(move |c| Some(sample([name, c.condition], c.seconds? as f64)))
            })
            .collect()
        },
    },
    Family {
        name: "openshift_upgrade_pool_nodes",
        labels: &["pool"],
        help: "Nodes in the pool.",
        samples: |s| per_pool(s, |pool| pool.counted.then_some(pool.total.into())),
    },
    Family {
        name: "openshift_upgrade_pool_updated_nodes",
        labels: &["pool"],
        help: "Nodes that have taken this upgrade; when idle, nodes on the pool's configuration.",
        samples: |s| per_pool(s, |pool| pool.counted.then_some(pool.updated.into())),
    },
    Family {
        name: "openshift_upgrade_pool_degraded_nodes",
        labels: &["pool"],
        help: "Nodes whose update has failed.",
        samples: |s| per_pool(s, |pool| Some(pool.degraded.into())),
    },
    Family {
        name: "openshift_upgrade_pool_in_flight_nodes",
        labels: &["pool", "step"],
        help: "Nodes that are draining, updating or rebooting for this upgrade.",
        samples: |s| {
            let at =
                |pool: &Pool, step: &Activity| pool.in_flight.iter().filter(|node| node.step == *step).count() as f64;
            s.report
                .pools
                .iter()
                .flat_map(|pool| {
                    Activity::ALL.iter().map(move |step| sample([&pool.name, step.as_str()], at(pool, step)))
                })
                .collect()
        },
    },
    Family {
        name: "openshift_upgrade_pool_paused",
        labels: &["pool"],
        help: "1 if the pool is paused.",
        samples: |s| per_pool(s, |pool| Some(pool.paused.into())),
    },
    Family {
        name: "openshift_upgrade_pool_release_info",
        labels: &["pool", "release"],
        help: "Always 1. The release that a pool's nodes are on, while it is paused or trails its hosted control plane.",
        samples: |s| {
            s.report.pools.iter().filter_map(|pool| Some(sample([&pool.name, pool.release.as_ref()?], 1))).collect()
        },
    },
    Family {
        name: "openshift_upgrade_pool_awaited",
        labels: &["pool"],
        help: "1 if the upgrade is waiting on the pool.",
        samples: |s| per_pool(s, |pool| Some(s.report.waiting_on_pools.contains(&pool.name).into())),
    },
    Family {
        name: "openshift_upgrade_pool_last_progress_timestamp_seconds",
        labels: &["pool"],
        help: "The last real progress of a pool whose rollout has begun and not ended.",
        samples: |s| per_pool(s, |pool| pool.last_progress_at.map(seconds)),
    },
    Family {
        name: "openshift_upgrade_finding",
        labels: &["kind", "subject"],
        help: "Always 1. At most five subjects of each kind; the JSON report has the message and the next command.",
        samples: |s| {
            let mut findings: Vec<_> = s.report.findings.iter().collect();
            findings.sort_by_key(|finding| finding.kind);
            let kept = findings.chunk_by(|a, b| a.kind == b.kind).flat_map(|alike| alike.iter().take(MOST_SUBJECTS));
            kept.map(|finding| sample([finding.kind.as_str(), &finding.subject], 1)).collect()
        },
    },
    Family {
        name: "openshift_upgrade_cause_info",
        labels: &["kind", "subject", "reason", "next"],
        help: "Always 1. The deepest finding and the command to run next, while the verdict is slow, stalled or refused.",
        samples: |s| {
            let cause = s.report.cause_to_act_on().into_iter();
            cause.map(|c| sample([c.kind.as_str(), &c.subject, c.reason.as_str(), &c.next.text], 1)).collect()
        },
    },
    Family {
        name: "openshift_upgrade_chain_info",
        labels: &["chain"],
        help: "Always 1. The way from what is awaited down to that cause, by name.",
        samples: |s| {
            let chain = s.report.cause_to_act_on().and_then(|_| summary::chain(s.report));
            chain.iter().map(|chain| sample([chain], 1)).collect()
        },
    },
    Family {
        name: "openshift_upgrade_alert_info",
        labels: &["verdict", "summary", "description", "remedy"],
        help: "Always 1. The words of an alert, while the verdict is slow, stalled or refused: redacted, and without ages.",
        samples: |s| {
            let words = alert::words(s.report).into_iter();
            words
                .map(|words| sample([s.report.verdict.as_str(), &words.summary, &words.description, &words.remedy], 1))
                .collect()
        },
    },
    Family {
        name: "openshift_upgrade_blocked_drain_seconds",
        labels: &["drained_node"],
        help: "How long no pod has left a node whose drain is blocked, or is suspected to be. For the five oldest.",
        samples: |s| {
            let blocked = s.report.findings.iter().filter(|finding| finding.kind == FindingKind::DrainBlocked);
            let drains: BTreeSet<_> =
                blocked.filter_map(|finding| finding.since.zip(finding.node.as_deref())).collect();
            let oldest = drains.into_iter().take(MOST_SUBJECTS);
            oldest
                .map(|(since, node)| {
                    sample([node], seconds(s.report.nodes_seen_at.unwrap_or(s.report.as_of)) - seconds(since))
                })
                .collect()
        },
    },
    Family {
        name: "openshift_upgrade_past_duration_seconds",
        labels: &["from", "target", "started"],
        help: "Control-plane time of the last ten completed upgrades, without the install.",
        samples: |s| {
            let past = s.report.past_upgrades.iter();
            past.map(|past| sample([&past.from, &past.target, &format!("{:.0}", past.started_at)], past.seconds as f64))
                .collect()
        },
    },
    Family {
        name: "openshift_upgrade_last_duration_seconds",
        labels: &["from", "target"],
        help: "Total time of the last finished upgrade, workers included. A lower bound if nobody saw its workers finish.",
        samples: |s| of_last_upgrade(s.report, |account| account.seconds),
    },
    Family {
        name: "openshift_upgrade_last_stalled_seconds",
        labels: &["from", "target"],
        help: "Time that the last finished upgrade lost to stalls. Absent if no exporter watched it.",
        samples: |s| {
            of_last_upgrade(s.report, |account| account.watched_from.map(|_| account.seconds_of(Verdict::Stalled)))
        },
    },
    Family {
        name: "openshift_upgrade_readiness",
        labels: &["readiness"],
        help: "1 for the next upgrade's readiness and 0 for the other answers. Absent unless the cluster is at rest.",
        samples: |s| {
            let states = |now: Answer| Answer::ALL.iter().map(move |each| sample([each.as_str()], *each == now));
            s.report.readiness.iter().flat_map(|next| states(next.readiness)).collect()
        },
    },
    Family {
        name: "openshift_upgrade_readiness_finding",
        labels: &["kind", "subject", "effect"],
        help: "Always 1. What would refuse the next minor release or stall any, and advice. At most five subjects of \
               each kind and effect.",
        samples: |s| {
            let findings = s.report.readiness.iter().map(|next| &next.findings);
            let groups = findings.flat_map(|all| all.chunk_by(|a, b| (a.kind, a.blocking) == (b.kind, b.blocking)));
            let kept = groups.flat_map(|alike| alike.iter().take(MOST_SUBJECTS));
            kept.map(|finding| sample([finding.kind.as_str(), &finding.subject, Effect::of(finding).as_str()], 1))
                .collect()
        },
    },
    Family {
        name: "openshift_upgrade_forecast_seconds",
        labels: &[],
        help: "The likely length of the next upgrade, workers included. Absent unless the cluster is at rest.",
        samples: |s| {
            single(s.report.readiness.as_ref().and_then(|next| Some(next.forecast.as_ref()?.likely_seconds as f64)))
        },
    },
    Family {
        name: "openshift_upgrade_exporter_source_up",
        labels: &["resource"],
        help: "1 if the resource can be read and is current. Absent for an API that the cluster lacks.",
        samples: |s| per_source(s, |source, _| Some((source.state == SourceState::Up).into())),
    },
    Family {
        name: "openshift_upgrade_exporter_last_contact_timestamp_seconds",
        labels: &["resource"],
        help: "When the API server last answered for the resource. A quiet watch is renewed every 45 seconds.",
        samples: |s| {
            let played = |source: &Source| source.lost_at.or((source.state == SourceState::Up).then_some(s.report.at));
            per_source(s, |source, contact| contact.map_or(played(source), |contact| contact.last).map(seconds))
        },
    },
    Family {
        name: "openshift_upgrade_exporter_source_events_total",
        labels: &["resource"],
        help: "Watch events received, whether or not they changed a field in use.",
        samples: |s| per_source(s, |_, contact| Some(contact?.events as f64)),
    },
    Family {
        name: "openshift_upgrade_exporter_source_errors_total",
        labels: &["resource"],
        help: "Lists and watches that failed.",
        samples: |s| per_source(s, |_, contact| Some(contact?.errors as f64)),
    },
    Family {
        name: "openshift_upgrade_exporter_malformed_objects",
        labels: &["resource"],
        help: "Objects that cannot be decoded. Findings of kind object_malformed name them.",
        samples: |s| per_source(s, |source, _| Some(source.malformed as f64)),
    },
    Family {
        name: "openshift_upgrade_exporter_recording_up",
        labels: &[],
        help: "With --state-configmap, --record or --record-dir, 0 while the state or the recording cannot be written.",
        samples: |s| single(s.health.and_then(|health| health.recording_up).map(f64::from)),
    },
    Family {
        name: "openshift_upgrade_exporter_state_errors_total",
        labels: &["reason"],
        help: "Failures to read or save the state: missing, forbidden, conflict, damaged, oversized, foreign, newer or unavailable.",
        samples: |s| {
            let errors = s.health.into_iter().flat_map(|health| &health.state_errors);
            errors.map(|(reason, count)| sample([*reason], *count as f64)).collect()
        },
    },
    Family {
        name: "openshift_upgrade_exporter_simulated",
        labels: &[],
        help: "1 if the data comes from the demo. Absent for a real cluster.",
        samples: |s| single(s.report.simulated.then_some(1.0)),
    },
    Family {
        name: "openshift_upgrade_exporter_build_info",
        labels: &["version"],
        help: "Always 1. The exporter's own version.",
        samples: |_| vec![sample([env!("CARGO_PKG_VERSION")], 1)],
    },
    Family {
        name: "process_cpu_seconds_total",
        labels: &[],
        help: "User and system CPU time of the exporter.",
        samples: |s| single(s.process.map(|process| process.cpu_seconds)),
    },
    Family {
        name: "process_resident_memory_bytes",
        labels: &[],
        help: "Resident memory of the exporter.",
        samples: |s| single(s.process.map(|process| process.resident_bytes)),
    },
    Family {
        name: "process_virtual_memory_bytes",
        labels: &[],
        help: "Virtual memory of the exporter.",
        samples: |s| single(s.process.map(|process| process.virtual_bytes)),
    },
    Family {
        name: "process_open_fds",
        labels: &[],
        help: "Open file descriptors.",
        samples: |s| single(s.process.map(|process| process.open_fds)),
    },
    Family {
        name: "process_max_fds",
        labels: &[],
        help: "The limit on open file descriptors.",
        samples: |s| single(s.process.and_then(|process| process.max_fds)),
    },
    Family {
        name: "process_start_time_seconds",
        labels: &[],
        help: "When the exporter started.",
        samples: |s| single(s.process.map(|process| process.start_time)),
    },
];

fn sample<const N: usize>(labels: [&str; N], value: impl Into<f64>) -> Sample {
    (labels.map(str::to_owned).into(), value.into())
}

fn single(value: Option<f64>) -> Vec<Sample> {
    value.map(|value| sample([], value)).into_iter().collect()
}

fn seconds(time: Timestamp) -> f64 {
    time.as_second() as f64
}

fn counted<'a>(scrape: &Scrape<'a>) -> impl Iterator<Item = &'a Operator> {
    scrape.report.operators.iter().filter(|operator| operator.state != OperatorState::Ignored)
}

fn per_rollout(scrape: &Scrape, value: fn(&Rollout) -> u32) -> Vec<Sample> {
    let rollouts = scrape.report.operators.iter().filter_map(|operator| Some((operator, operator.rollout.as_ref()?)));
    rollouts.map(|(operator, rollout)| sample([&operator.name, &rollout.workload], value(rollout))).collect()
}

fn per_pool(scrape: &Scrape, value: impl Fn(&Pool) -> Option<f64>) -> Vec<Sample> {
    scrape.report.pools.iter().filter_map(|pool| Some(sample([&pool.name], value(pool)?))).collect()
}

fn per_source(scrape: &Scrape, value: impl Fn(&Source, Option<&Contact>) -> Option<f64>) -> Vec<Sample> {
    let sources = scrape.report.sources.iter().filter(|source| source.state != SourceState::Absent);
    let contact = |source: &Source| scrape.health?.contacts.get(source.resource);
    sources.filter_map(|source| Some(sample([source.resource], value(source, contact(source))?))).collect()
}

fn of_last_upgrade(report: &Report, seconds: fn(&Account) -> Option<i64>) -> Vec<Sample> {
    let of_account = |account: &Account| {
        let releases = [&account.from, &account.target].map(|release| release.as_deref().unwrap_or_default());
        Some(sample(releases, seconds(account)? as f64))
    };
    Vec::from_iter(report.history.last_finished().and_then(of_account))
}
