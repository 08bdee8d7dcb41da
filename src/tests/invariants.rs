//! What must hold of every report of a simulated upgrade, given the truth.

use super::support::epoch;
use crate::model::report::{Phase, TimeSource, Verdict};
use crate::model::{Report, Tracker};
use crate::simulator::plan::{Blocker, Fault, Plan};
use crate::simulator::pods::Site;
use crate::simulator::{MINUTE, Moment, Seconds, TICK, Timeline, View};
use crate::snapshot::Change;
use jiff::{SignedDuration, Timestamp};

/// Reports come once a minute, and controllers take a tick to notice things.
const SLACK: Seconds = 2 * MINUTE;
const LONGEST_BLIP: Seconds = 5 * MINUTE;
/// After a repair, the stall holds until the next milestone.
const LIFTS_WITHIN: Seconds = 45 * MINUTE;

pub fn time(seconds: Seconds) -> Timestamp {
    epoch() + SignedDuration::from_secs(seconds)
}

/// A report for each minute in which an exporter is running, with the truth of every tick since the one before.
pub fn watch(timeline: &Timeline) -> impl Iterator<Item = (&[Moment], Report)> {
    let (mut tracker, mut batches) = (Tracker::default(), timeline.batches.iter().peekable());
    timeline.truth.split_inclusive(|moment| moment.at % MINUTE == 0).map(move |moments| {
        let now = time(moments[moments.len() - 1].at);
        while let Some(batch) = batches.next_if(|batch| batch.at <= now) {
            if matches!(batch.changes.first(), Some(Change::Start(_))) {
                // A simulated exporter has no saved state.
                tracker = Tracker::default();
            }
            tracker.apply(batch.clone());
        }
        (moments, tracker.report(now, TimeSource::Now))
    })
}

/// The subject that the first finding must have, if the fault has just one.
pub fn culprit(plan: &Plan) -> Option<String> {
    Some(match plan.fault.as_ref()? {
        Fault::Refused => plan.release.target(),
        Fault::SilentOperator(name)
        | Fault::DegradedOperator(name)
        | Fault::DegradedOnceUpdated(name)
        | Fault::RolloutStops(name, _)
        | Fault::VersionRegression(name)
        | Fault::UnmanagedOperator(name)
        | Fault::ImageBuildFails(name) => (*name).into(),
        Fault::ManifestFails(_) | Fault::VersionOperatorDies(_) => "version".into(),
        Fault::PausedMasters => "master".into(),
        Fault::NodesReplacedForEver(_) => return None,
        Fault::OperandFails(name, _) => Site::of(name)?.operand_pod.into(),
        Fault::OperatorImageMissing(name) => Site::of(name)?.operator_pod(),
        Fault::WebhookDown(_) => "validate.example.com".into(),
        Fault::BlockedDrain(_, Blocker::Finalizer) => "payments/ledger-0".into(),
        Fault::BlockedDrain(..) => "payments/ledger".into(),
        Fault::DeadWorker(node)
        | Fault::CordonedNode(node)
        | Fault::NodeUpdateFails(node)
        | Fault::NodeNeverReturns(node) => node.clone(),
    })
}

/// The limit that docs/model.md promises for the plan's fault.
fn limit(plan: &Plan) -> Seconds {
    let minutes = match plan.fault {
        // After a retarget the fault is older than the upgrade, whose rollout may heal it.
        Some(Fault::DegradedOperator("dns" | "network")) if plan.second_request.is_some() => 120,
        Some(Fault::DegradedOperator("network")) if plan.old_faults => 120,
        Some(Fault::DegradedOperator(_) | Fault::OperandFails(..) | Fault::WebhookDown(_))
            if plan.second_request.is_some() =>
        {
            45
        }
        Some(
            Fault::DegradedOperator(_)
            | Fault::DegradedOnceUpdated(_)
            | Fault::OperandFails(..)
            | Fault::WebhookDown(_)
            | Fault::ManifestFails(_)
            | Fault::NodeUpdateFails(_)
            | Fault::ImageBuildFails(_),
        ) => 20,
        Some(Fault::SilentOperator("dns" | "network")) => 120,
        // Each step counts once, whichever node is the first to take it.
        Some(Fault::NodesReplacedForEver(_)) => 90,
        Some(Fault::RolloutStops("dns", _)) if !plan.release.dns_counts_pods() => 120,
        _ => 45,
    };
    minutes * MINUTE
}

/// How long after the truth a report may come to it.
fn slack(plan: &Plan) -> Seconds {
    SLACK + plan.greatest_delay() + plan.timing.clock_ahead_by.abs()
}

/// Whether anything keeps resetting the cluster's own times.
fn is_noisy(plan: &Plan) -> bool {
    let repeats = matches!(
        plan.fault,
        Some(Fault::NodesReplacedForEver(_) | Fault::VersionRegression(_) | Fault::ManifestFails(_))
    );
    plan.blips || plan.churn || plan.second_configuration_at.is_some() || repeats
}

/// What the truth has been so far, and what has been reported.
#[derive(Default)]
struct History {
    /// The last tick in which anything was out of sight.
    blind_at: Option<Seconds>,
    /// It moves along for as long as the restarted exporter still lacks a kind.
    first_whole_view_after_restart: Option<Seconds>,
    /// Since when the fault has stood in the way with no progress, as far as an exporter can know.
    stuck: Option<Stuck>,
    last_stuck_at: Option<Seconds>,
    node_last_stuck_at: Option<Seconds>,
    node_stuck_since: Option<Seconds>,
    unfinished_since: Option<Seconds>,
    /// The highest percentage of this exporter in this upgrade.
    highest: Option<(Option<Timestamp>, f64)>,
    /// Unless anything has been out of sight since.
    last_report: Option<Report>,
}

#[derive(Clone, Copy)]
struct Stuck {
    last_progress: Seconds,
    counts_from: Seconds,
    was_declared: bool,
}

impl History {
    /// How long a restarted exporter has had the cluster in sight.
    fn seeing_for(&self, moment: Moment) -> Option<Seconds> {
        self.first_whole_view_after_restart.map(|first| moment.at - first)
    }

    fn note(&mut self, plan: &Plan, moment: &Moment) {
        let since = |known: Option<Seconds>, holds: bool| holds.then(|| known.unwrap_or(moment.at));
        self.node_stuck_since = since(self.node_stuck_since, moment.has_stuck_node && moment.view == View::Whole);
        self.unfinished_since = since(self.unfinished_since, moment.is_unfinished);
        let is_still_starting =
            self.first_whole_view_after_restart.is_some() && self.first_whole_view_after_restart == self.blind_at;
        let was_blind = self.blind_at.is_some_and(|blind| moment.at - blind <= TICK);
        let has_restarted = moment.view == View::Restarted && moment.at > 0;
        if has_restarted || (moment.view == View::Partial && is_still_starting && was_blind) {
            self.first_whole_view_after_restart = Some(moment.at);
        }
        if moment.view == View::Restarted {
            self.highest = None;
        }
        if moment.view != View::Whole {
            (self.blind_at, self.last_report) = (Some(moment.at), None);
        }
        self.stuck = moment.stuck_since.map(|last_progress| match self.stuck {
            Some(stuck) if stuck.last_progress == last_progress => stuck,
            _ => Stuck { last_progress, counts_from: moment.at, was_declared: false },
        });
        if self.stuck.is_some() || moment.stuck_pool == Some("master") {
            self.last_stuck_at = Some(moment.at);
        }
        if moment.stuck_pool.is_some() {
            self.node_last_stuck_at = Some(moment.at);
        }
        if let Some(stuck) = &mut self.stuck {
            // Progress that nobody saw may be dated by the end of the outage.
            if moment.view != View::Whole && stuck.counts_from + slack(plan) >= moment.at {
                stuck.counts_from = stuck.counts_from.max(moment.at + if is_noisy(plan) { LONGEST_BLIP } else { 0 });
            }
            // With no memory, a run of blips cannot be told from a run of progress.
            if self.first_whole_view_after_restart == Some(moment.at) && is_noisy(plan) {
                (stuck.counts_from, stuck.was_declared) = (moment.at + LONGEST_BLIP, false);
            }
        }
    }
}

/// The first invariant that the model breaks on `timeline`.
pub fn check(plan: &Plan, timeline: &Timeline) -> Result<(), String> {
    let mut history = History::default();
    for (moments, report) in watch(timeline) {
        moments.iter().for_each(|moment| history.note(plan, moment));
        let moment = moments[moments.len() - 1];
        if moment.view == View::NotRunning {
            continue;
        }
        never_done_early(plan, moment, &report, &history)
            .and(never_stalled_without_cause(plan, moment, &report, &history))
            .and(unknown_does_not_last(plan, moment, &report, &history))
            .and(has_a_cause_to_page_with(&report))
            .and(percentage_never_falls(&report, &mut history))
            .and(time_left_shrinks_only_with_progress(plan, &report, history.last_report.as_ref()))
            .and(stalled_in_time_and_held(plan, moment, &report, &mut history))
            .and(a_stuck_node_is_never_ok(plan, moment, &report, &history))
            .and(blames_the_fault(plan, moment, &report, &history))
            .map_err(|broken| format!("{broken}; minute {}", moment.at / MINUTE))?;
        history.last_report = (moment.view == View::Whole).then_some(report);
    }
    Ok(())
}

fn never_done_early(plan: &Plan, moment: Moment, report: &Report, history: &History) -> Result<(), String> {
    let could_be_seen = history.unfinished_since.is_some_and(|since| moment.at >= since + plan.greatest_delay());
    let claims_the_end = report.phase == Some(Phase::Idle) || report.progress == Some(1.0);
    let lost_at = |resource| report.lost_sources().find(|source| source.resource == resource).map(|lost| lost.lost_at);
    // What began out of sight cannot be known of. Only its nodes show a hosted pool's update.
    let shown_by =
        if plan.node_pool.is_some() { ["clusterversions", "nodes"].as_slice() } else { &["clusterversions"] };
    let first_visible = history.unfinished_since.map(|since| time(since + slack(plan)));
    let began_unseen = shown_by.iter().filter_map(|resource| lost_at(*resource)).any(|lost| lost <= first_visible);
    // Without pools, paused workers of a patch release look updated once each has had a blip.
    let looks_done =
        lost_at("machineconfigpools").is_some() && plan.release.is_patch && plan.pause.is_some() && plan.blips;
    if claims_the_end && could_be_seen && !began_unseen && !looks_done {
        Err("idle while unfinished".into())
    } else {
        Ok(())
    }
}

fn never_stalled_without_cause(plan: &Plan, moment: Moment, report: &Report, history: &History) -> Result<(), String> {
    // A stuck worker must not make the control plane seem stalled.
    let of_workers = if report.is_stalled_in(Phase::ControlPlane) { None } else { history.node_last_stuck_at };
    let may_be_held = history
        .last_stuck_at
        .max(of_workers)
        .is_some_and(|stuck| moment.at <= stuck.max(history.blind_at.unwrap_or(stuck)) + LIFTS_WITHIN + slack(plan));
    // An operator that has broken for good need not be the last of its level.
    let is_broken = |name: &str| {
        plan.fault.as_ref().is_some_and(|fault| matches!(fault, Fault::DegradedOnceUpdated(broken) if *broken == name))
    };
    let names_the_fault = plan.repair_after.is_none() && report.cause().is_some_and(|cause| is_broken(&cause.subject));
    if report.verdict == Verdict::Stalled && !may_be_held && !names_the_fault {
        Err("a false stall".into())
    } else {
        Ok(())
    }
}

/// Within the longest limit a watcher sees progress, or knows that there is none.
fn unknown_does_not_last(plan: &Plan, moment: Moment, report: &Report, history: &History) -> Result<(), String> {
    let longest = if report.phase == Some(Phase::ControlPlane) { 120 * MINUTE } else { 45 * MINUTE };
    let may_not_know = history.blind_at.is_some_and(|blind| blind > 0 && moment.at <= blind + longest + slack(plan));
    if report.verdict == Verdict::Unknown && !may_not_know { Err("unknown in full sight".into()) } else { Ok(()) }
}

fn a_stuck_node_is_never_ok(plan: &Plan, moment: Moment, report: &Report, history: &History) -> Result<(), String> {
    let is_due = history.node_stuck_since.is_some_and(|since| moment.at >= since + 45 * MINUTE + slack(plan));
    if is_due && report.verdict == Verdict::Ok { Err("ok with a stuck node".into()) } else { Ok(()) }
}

fn has_a_cause_to_page_with(report: &Report) -> Result<(), String> {
    if (report.verdict == Verdict::Stalled) != report.stalled_at.is_some() {
        return Err("the stall has no time to page by".into());
    }
    let alerts = matches!(report.verdict, Verdict::Slow | Verdict::Stalled | Verdict::Refused);
    if alerts && report.cause_to_act_on().is_none() { Err("no cause".into()) } else { Ok(()) }
}

fn percentage_never_falls(report: &Report, history: &mut History) -> Result<(), String> {
    let in_flight = matches!(report.phase, Some(Phase::ControlPlane | Phase::Workers));
    let (Some(progress), true) = (report.progress, in_flight) else { return Ok(()) };
    match history.highest.replace((report.started_at, progress)) {
        Some((started, highest)) if started == report.started_at && progress < highest => {
            Err("the percentage falls".into())
        }
        _ => Ok(()),
    }
}

fn time_left_shrinks_only_with_progress(plan: &Plan, report: &Report, before: Option<&Report>) -> Result<(), String> {
    // A node that leaves takes its work along, and another rollout shows the nodes' pace.
    let Some(before) = before else { return Ok(()) };
    let nodes_leave = plan.churn || matches!(plan.fault, Some(Fault::NodesReplacedForEver(_)));
    let first_hop_lingers = plan.second_hop_after.is_some() && plan.repair_after.is_some();
    if nodes_leave || first_hop_lingers || plan.second_configuration_at.is_some() || plan.second_request.is_some() {
        return Ok(());
    }
    let progress = |report: &Report| {
        let of_pools: Vec<_> = report.pools.iter().map(|pool| (pool.last_progress_at, pool.paused)).collect();
        (report.phase, report.progress, report.last_progress_at, of_pools)
    };
    let left = |report: &Report| Some(report.estimated_completion_at?.duration_since(report.at));
    let has_shrunk = left(report).zip(left(before)).is_some_and(|(now, before)| now < before);
    if has_shrunk && progress(report) == progress(before) { Err("the time left shrinks".into()) } else { Ok(()) }
}

fn stalled_in_time_and_held(plan: &Plan, moment: Moment, report: &Report, history: &mut History) -> Result<(), String> {
    let Some(stuck) = &mut history.stuck else { return Ok(()) };
    let is_due = |since: Seconds| moment.at >= since + limit(plan) + slack(plan);
    let is_whole_since_due = history.blind_at.is_none_or(is_due);
    let was_declared = stuck.was_declared;
    stuck.was_declared |= report.verdict == Verdict::Stalled && is_due(stuck.counts_from);
    match report.verdict {
        Verdict::Stalled => Ok(()),
        _ if is_due(stuck.counts_from) && is_whole_since_due => Err("a missed stall".into()),
        Verdict::Unknown => Ok(()),
        _ if was_declared => Err("the stall lifts".into()),
        _ if is_due(stuck.counts_from) && moment.view == View::Whole => Err("the stall is late".into()),
        _ => Ok(()),
    }
}

fn blames_the_fault(plan: &Plan, moment: Moment, report: &Report, history: &History) -> Result<(), String> {
    let is_due = history.stuck.is_some_and(|stuck| moment.at >= stuck.counts_from + slack(plan));
    // A restarted exporter cannot tell a blip from a fault that keeps flapping, until it has passed.
    let met_a_blip = plan.blips && history.seeing_for(moment).is_some_and(|time| time <= 10 * MINUTE);
    if report.verdict != Verdict::Stalled || !is_due || moment.view != View::Whole || met_a_blip {
        return Ok(());
    }
    let blamed = report.cause().map(|cause| cause.subject.clone());
    // An operator whose object someone has deleted says nothing of what is below it, and paused masters are a fault too.
    let is_of_push = |name: &String| report.waiting_on.contains(name) || name == "master";
    let was_pushed = plan.push_after.is_some() && blamed.as_ref().is_some_and(is_of_push);
    if was_pushed || culprit(plan).is_none_or(|culprit| blamed == Some(culprit)) {
        Ok(())
    } else {
        Err(format!("the wrong cause; {blamed:?}"))
    }
}
