//! The model against simulated upgrades whose stages vary by up to a quarter. `--nocapture` prints the figures.

use super::support::epoch;
use crate::model::report::TimeSource;
use crate::model::report::{FindingKind, Phase, Verdict};
use crate::model::{Report, Tracker};
use crate::resource::Object;
use crate::snapshot::{Batch, Change, Origin};
use crate::source::simulator::{Scenario, Timeline, after, simulate};
use Scenario::*;
use std::collections::BTreeMap;

const HEALTHY: [Scenario; 4] = [Healthy, BareMetal, PausedWorkers, UnpausedWorkers];
const STALLS: [Scenario; 4] = [OperatorStall, VersionRegression, BlockedDrain, BlockedWorkerDrain];
const SEEDS: u64 = 20;
/// Longer than any threshold: by then a restarted exporter has either seen progress or judged without it.
const FOLLOW_RESTART_FOR: usize = 130;

fn time(minute: usize) -> jiff::Timestamp {
    after(epoch(), minute as f64)
}

fn timelines(scenarios: &[Scenario], seeds: u64) -> impl Iterator<Item = (String, Timeline)> {
    let all = scenarios.iter().flat_map(move |scenario| (0..seeds).map(move |seed| (*scenario, seed)));
    all.map(|(scenario, seed)| (format!("{scenario:?}, seed {seed}"), simulate(scenario, epoch(), Some(seed))))
}

/// A report for each minute from `start` on, by an exporter that started then with a full listing.
fn watch_from(timeline: &Timeline, start: usize) -> impl Iterator<Item = (usize, Report)> {
    let (past, future) = timeline.batches.split_at(timeline.batches.partition_point(|batch| batch.at <= time(start)));
    let objects = past.iter().flat_map(|batch| &batch.changes).filter_map(|change| match change {
        Change::Put(object) => Some(((object.kind(), object.key()), object)),
        _ => None,
    });
    let listing: BTreeMap<_, &Object> = objects.collect();
    let changes = [Change::Start(Origin::Watch)].into_iter().chain(listing.into_values().cloned().map(Change::Put));
    let mut tracker = Tracker::default();
    tracker.apply(Batch { at: time(start), changes: changes.collect() });

    let mut future = future.iter().peekable();
    (start..=timeline.truth.end as usize).map(move |minute| {
        while let Some(batch) = future.next_if(|batch| batch.at <= time(minute)) {
            tracker.apply(batch.clone());
        }
        (minute, tracker.report(time(minute), TimeSource::Now))
    })
}

/// The bare-metal network rollout takes up to 94 minutes, and an hour of it without progress is `slow` by definition.
fn is_calm(name: &str, report: &Report) -> bool {
    let network_rolls = report.operator("network").is_some_and(|network| network.lagging && !network.stuck.is_empty());
    match report.verdict {
        Verdict::Slow => name.starts_with("BareMetal") && network_rolls,
        Verdict::Refused => name.starts_with("RefusedRelease"),
        verdict => matches!(verdict, Verdict::Ok | Verdict::Paused),
    }
}

fn first_stall(timeline: &Timeline, start: usize) -> Option<usize> {
    watch_from(timeline, start).find(|(_, report)| report.verdict == Verdict::Stalled).map(|(minute, _)| minute)
}

#[test]
fn a_healthy_upgrade_is_never_slow_or_stalled_and_its_percentage_never_falls() {
    for (name, timeline) in timelines(&HEALTHY, SEEDS) {
        let (mut highest, mut reported_high, mut reported_fell) = (0.0, None, false);
        for (minute, report) in watch_from(&timeline, 0).skip(1) {
            assert!(is_calm(&name, &report), "{name}: {:?} at {minute}", report.verdict);
            let progress = report.progress.unwrap();
            assert!(progress >= highest, "{name}: fell from {highest} to {progress} at {minute}");
            assert_eq!(progress == 1.0, report.phase == Some(Phase::Idle), "{name} at {minute}");
            highest = progress;
            reported_fell |= report.reported_progress.is_some() && report.reported_progress < reported_high;
            reported_high = report.reported_progress.or(reported_high);
        }
        assert!(reported_fell, "{name}: the cluster's own figure should fall back");
        assert_eq!(highest == 1.0, timeline.truth.done.is_some(), "{name}");
    }
}

#[test]
fn each_stall_is_reported_within_a_minute_of_its_threshold_and_holds() {
    for (name, timeline) in timelines(&STALLS, SEEDS) {
        let due = timeline.truth.stuck_since.unwrap() + 45.0;
        let stalled = first_stall(&timeline, 0).unwrap();
        assert!((-0.02..=1.0).contains(&(stalled as f64 - due)), "{name}: stalled at {stalled}, due at {due}");
        let mut verdicts: Vec<_> = watch_from(&timeline, 0).map(|(_, report)| report.verdict).collect();
        verdicts.dedup();
        assert!(
            verdicts.ends_with(&[Verdict::Stalled]) && verdicts.is_sorted(),
            "{name}: the verdict flapped: {verdicts:?}"
        );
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
        let (_, report) = watch_from(&simulate(scenario, epoch(), None), 0).last().unwrap();
        let cause = report.cause().unwrap();
        assert_eq!((report.verdict, cause.kind, cause.subject.as_str()), (verdict, kind, subject));
    }
}

#[test]
fn a_restart_at_any_minute_of_a_healthy_upgrade_raises_no_stall() {
    for (name, timeline) in
        timelines(&[Healthy, BareMetal, PausedWorkers, RefusedRelease], 2).chain(timelines(&[UnpausedWorkers], 1))
    {
        for restart in 0..=timeline.truth.end as usize {
            for (minute, report) in watch_from(&timeline, restart).take(FOLLOW_RESTART_FOR) {
                assert!(is_calm(&name, &report), "{name}: restart at {restart}, {:?} at {minute}", report.verdict);
            }
        }
    }
}

#[test]
fn a_restart_at_any_minute_moves_a_stall_by_ten_minutes_at_most() {
    let mut worst = (0, 0);
    for (name, timeline) in timelines(&STALLS, 3) {
        let unbroken = first_stall(&timeline, 0).unwrap();
        for restart in 0..timeline.truth.end as usize - 10 {
            let stalled = first_stall(&timeline, restart)
                .unwrap_or_else(|| panic!("{name}: missed after a restart at {restart}"));
            let shift = stalled as i64 - unbroken.max(restart) as i64;
            assert!(shift.abs() <= 10, "{name}: restart at {restart} gives {stalled}, not {unbroken}");
            worst = (worst.0.min(shift), worst.1.max(shift));
        }
    }
    println!("a restart moves a stall by {} to +{} minutes", worst.0, worst.1);
}

#[test]
fn control_plane_progress_tracks_the_share_of_time_elapsed() {
    let mut means = Vec::new();
    for (name, timeline) in timelines(&[Healthy], SEEDS) {
        let (start, end) = (timeline.truth.started, timeline.truth.control_plane_done.unwrap());
        let reports = watch_from(&timeline, 0).filter(|(_, report)| report.phase == Some(Phase::ControlPlane));
        let errors: Vec<f64> = reports
            .map(|(minute, r)| (r.control_plane_progress.unwrap() - (minute as f64 - start) / (end - start)).abs())
            .collect();
        let mean = errors.iter().sum::<f64>() / errors.len() as f64 * 100.0;
        assert!(mean <= 10.0, "{name}: off by {mean:.1} points on average");
        means.push(mean);
    }
    means.sort_by(f64::total_cmp);
    println!(
        "control-plane progress is off by {:.1} points (median run), {:.1} (worst)",
        means[means.len() / 2],
        means[means.len() - 1]
    );
}

#[test]
fn the_estimate_is_within_fifteen_minutes_once_a_third_is_done() {
    let median_error = |scenario| {
        let mut errors = Vec::new();
        for (_, timeline) in timelines(&[scenario], SEEDS) {
            let end = after(epoch(), timeline.truth.done.unwrap());
            let reports = watch_from(&timeline, 0).filter(|(_, r)| r.is_upgrading() && r.progress >= Some(1.0 / 3.0));
            errors.extend(
                reports.map(|(_, report)| report.estimated_completion_at.unwrap().duration_since(end).as_secs().abs()),
            );
        }
        errors.sort_unstable();
        let minutes = errors[errors.len() / 2] as f64 / 60.0;
        println!(
            "{scenario:?}: the estimate is off by {minutes:.1} minutes (median), {} (90th percentile)",
            errors[errors.len() * 9 / 10] / 60
        );
        minutes
    };
    assert!(median_error(Healthy) <= 15.0);
    assert!(median_error(BareMetal) <= 30.0, "an upgrade of eleven hours");
}
