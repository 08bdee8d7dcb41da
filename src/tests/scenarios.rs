//! The model against the demo's scenarios, with work that varies by up to a quarter. `--nocapture` prints the figures.

use super::invariants;
use super::invariants::{time, watch};
use super::support::epoch;
use crate::model::report::{FindingKind, Phase, Verdict};
use crate::model::{Report, Tracker};
use crate::simulator::plan::Plan;
use crate::simulator::{MINUTE, Moment, Scenario, Seconds, Timeline, simulate};
use crate::snapshot::{Batch, Change, Origin, Touched};
use Scenario::*;
use std::collections::BTreeMap;

const HEALTHY: [Scenario; 5] = [Healthy, BareMetal, PausedWorkers, UnpausedWorkers, Eus];
const STALLS: [Scenario; 4] = [OperatorStall, VersionRegression, BlockedDrain, BlockedWorkerDrain];
const SEEDS: u64 = 10;
/// Longer than any threshold: by then a restarted exporter has either seen progress or judged without it.
const FOLLOW_RESTART_FOR: usize = 130;

struct Run {
    name: String,
    plan: Plan,
    timeline: Timeline,
}

fn runs(scenarios: &[Scenario], seeds: u64) -> impl Iterator<Item = Run> {
    let all = scenarios.iter().flat_map(move |scenario| (0..seeds).map(move |seed| (*scenario, seed)));
    all.map(|(scenario, seed)| {
        let plan = Plan { seed: Some(seed), ..scenario.plan() };
        Run { name: format!("{scenario:?}, seed {seed}"), timeline: simulate(plan.clone(), epoch()), plan }
    })
}

impl Run {
    fn last_minute(&self) -> i64 {
        self.timeline.truth.last().unwrap().at / MINUTE
    }

    /// The last tick at which `is_still` holds.
    fn until(&self, is_still: impl Fn(&Moment) -> bool) -> Seconds {
        self.timeline.truth.iter().rfind(|moment| is_still(moment)).unwrap().at
    }

    /// The verdict in each minute from `start` on, by an exporter that started then with a full listing.
    fn watch_from(&self, start: i64) -> impl Iterator<Item = (i64, Verdict)> {
        let batches = &self.timeline.batches;
        let (past, future) = batches.split_at(batches.partition_point(|batch| batch.at <= time(start * MINUTE)));
        let changes = past.iter().flat_map(|batch| &batch.changes);
        let mut latest: BTreeMap<_, _> = changes.map(|change| (change.touches(), change)).collect();
        latest.remove(&Touched::Everything);
        let listing = [Change::Start(Origin::Watch)].into_iter().chain(latest.into_values().cloned());
        let mut tracker = Tracker::default();
        tracker.apply(Batch { at: time(start * MINUTE), changes: listing.collect() });

        let mut future = future.iter().peekable();
        (start..=self.last_minute()).map(move |minute| {
            while let Some(batch) = future.next_if(|batch| batch.at <= time(minute * MINUTE)) {
                tracker.apply(batch.clone());
            }
            (minute, tracker.standing(time(minute * MINUTE)).verdict)
        })
    }

    fn first_stall(&self, start: i64) -> Option<i64> {
        self.watch_from(start).find(|(_, verdict)| *verdict == Verdict::Stalled).map(|(minute, _)| minute)
    }
}

fn percentile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) * percent / 100]
}

#[test]
fn a_healthy_upgrade_is_never_slow_and_keeps_the_invariants_while_the_clusters_own_figure_falls() {
    for run in runs(&HEALTHY, SEEDS) {
        assert_eq!(invariants::check(&run.plan, &run.timeline), Ok(()), "{}", run.name);
        let reports: Vec<_> = watch(&run.timeline).map(|(_, report)| report).collect();
        let troubled = reports.iter().find(|report| !matches!(report.verdict, Verdict::Ok | Verdict::Paused));
        assert_eq!(troubled.map(|report| (report.at, report.verdict)), None, "{}", run.name);
        assert!(!reports.iter().filter_map(|report| report.reported_progress).is_sorted(), "{}", run.name);
        let has_finished = !run.timeline.truth.last().unwrap().is_unfinished;
        assert_eq!(reports.last().unwrap().progress == Some(1.0), has_finished, "{}", run.name);
    }
}

#[test]
fn each_stall_is_reported_within_a_minute_of_its_threshold_and_holds() {
    for run in runs(&STALLS, SEEDS) {
        let due = run.timeline.truth.last().unwrap().stuck_since.unwrap() + 45 * MINUTE;
        let stalled = run.first_stall(0).unwrap() * MINUTE;
        assert!((0..MINUTE).contains(&(stalled - due)), "{}: stalled at {stalled}, due at {due}", run.name);
        let mut verdicts: Vec<_> = run.watch_from(0).map(|(_, verdict)| verdict).collect();
        verdicts.dedup();
        assert_eq!(verdicts, [Verdict::Ok, Verdict::Slow, Verdict::Stalled], "{}", run.name);
    }
}

#[test]
fn each_stuck_scenario_names_its_cause() {
    for (scenario, verdict, kind, subject) in [
        (OperatorStall, Verdict::Stalled, FindingKind::OperatorSlow, "ingress"),
        (VersionRegression, Verdict::Stalled, FindingKind::VersionRegressed, "cloud-credential"),
        (BlockedDrain, Verdict::Stalled, FindingKind::DrainBlocked, "payments/ledger"),
        (BlockedWorkerDrain, Verdict::Stalled, FindingKind::DrainBlocked, "payments/ledger"),
        (RefusedRelease, Verdict::Refused, FindingKind::ReleaseRefused, "4.20.2"),
        (PausedWorkers, Verdict::Paused, FindingKind::PoolPaused, "worker"),
    ] {
        let (_, report) = watch(&simulate(scenario.plan(), epoch())).last().unwrap();
        let cause = report.cause().unwrap();
        assert_eq!((report.verdict, cause.kind, cause.subject.as_str()), (verdict, kind, subject));
    }
}

#[test]
fn a_restart_at_any_minute_of_a_healthy_upgrade_is_never_slow_or_stalled() {
    for run in runs(&[Healthy, BareMetal, PausedWorkers, RefusedRelease], 2).chain(runs(&[UnpausedWorkers], 1)) {
        for restart in 0..=run.last_minute() {
            for (minute, verdict) in run.watch_from(restart).take(FOLLOW_RESTART_FOR) {
                assert!(!verdict.is_slow_or_stalled(), "{}: restart at {restart}, {verdict:?} at {minute}", run.name);
            }
        }
    }
}

#[test]
fn a_start_with_no_state_at_any_minute_says_stalled_or_unknown_and_is_sure_within_the_hour() {
    let mut worst = (0, 0);
    for run in runs(&STALLS, 3) {
        let unbroken = run.first_stall(0).unwrap();
        for restart in 0..run.last_minute() - 10 {
            // A run may end before the exporter is sure.
            let stalled = run.first_stall(restart).unwrap_or(run.last_minute() + 1);
            let shift = stalled - unbroken.max(restart);
            assert!((-5..=55).contains(&shift), "{}: restart at {restart} gives {stalled}, not {unbroken}", run.name);
            let mut meanwhile = run
                .watch_from(restart)
                .take_while(|(minute, _)| *minute < stalled)
                .filter(|(minute, _)| *minute > unbroken + 5);
            assert!(meanwhile.all(|(_, verdict)| verdict == Verdict::Unknown), "{}: restart at {restart}", run.name);
            worst = (worst.0.min(shift), worst.1.max(shift));
        }
    }
    println!("a restart moves a stall by {} to +{} minutes", worst.0, worst.1);
}

#[test]
fn control_plane_progress_tracks_the_share_of_time_elapsed() {
    let mean_error = |run: Run| {
        let end = time(run.until(|moment| !moment.control_plane_is_done));
        let reports =
            watch(&run.timeline).map(|(_, report)| report).filter(|report| report.phase == Some(Phase::ControlPlane));
        let error = |report: Report| {
            let started = report.started_at.unwrap();
            let elapsed = report.at.duration_since(started).div_duration_f64(end.duration_since(started));
            100.0 * (report.control_plane_progress.unwrap() - elapsed).abs()
        };
        let errors: Vec<f64> = reports.map(error).collect();
        errors.iter().sum::<f64>() / errors.len() as f64
    };
    let means: Vec<f64> = runs(&[Healthy], SEEDS).map(mean_error).collect();
    let [median, worst] = [50, 100].map(|percent| percentile(means.clone(), percent));
    println!("control-plane progress is off by {median:.1} points (median run), {worst:.1} (worst)");
    assert!(worst <= 10.0);
}

#[test]
fn the_estimate_is_within_fifteen_minutes_once_a_third_is_done() {
    let median_error = |scenario| {
        let mut errors = Vec::new();
        for run in runs(&[scenario], SEEDS) {
            let end = time(run.until(|moment| moment.is_unfinished));
            let reports = watch(&run.timeline).map(|(_, report)| report);
            let late = reports.filter(|report| report.is_upgrading() && report.progress >= Some(1.0 / 3.0));
            let (timed, untimed): (Vec<_>, Vec<_>) = late.partition(|report| report.estimated_completion_at.is_some());
            for range in untimed.iter().map(|report| report.estimated_completion_between.unwrap()) {
                assert!((range.earliest..=range.latest).contains(&end), "{}: {range:?} lacks {end}", run.name);
            }
            let ends: Vec<_> = timed.iter().filter_map(|report| report.estimated_completion_at).collect();
            let jump = ends.windows(2).map(|pair| pair[1].duration_since(pair[0]).abs().as_mins()).max();
            assert!(jump < Some(120), "{}: the estimate jumps by {jump:?} minutes", run.name);
            errors.extend(ends.iter().map(|estimate| estimate.duration_since(end).as_secs_f64().abs() / 60.0));
        }
        let [median, high] = [50, 90].map(|percent| percentile(errors.clone(), percent));
        println!("{scenario:?}: the estimate is off by {median:.1} minutes (median), {high:.0} (90th percentile)");
        median
    };
    assert!(median_error(Healthy) <= 15.0);
    assert!(median_error(BareMetal) <= 30.0, "an upgrade of eleven hours");
}
