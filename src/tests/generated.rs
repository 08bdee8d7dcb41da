//! The model against generated upgrades. `SEEDS=10000` runs more of them, and `FIRST_SEED` others.

use super::invariants;
use super::invariants::{time, watch};
use super::support::{epoch, setting};
use crate::model::report::{TimeSource, Verdict};
use crate::model::{Report, Tracker};
use crate::simulator::plan::Plan;
use crate::simulator::{MINUTE, TICK, Timeline, Timing, generate, simulate};
use crate::snapshot::{Batch, Change, Memo, Snapshot};

const SEEDS_IN_CI: u64 = 100;
const THREADS: u64 = 2;
const LATE_BY_MINUTES: usize = 3;

#[test]
fn every_generated_upgrade_keeps_the_invariants() {
    for_each_seed(1, |plan| invariants::check(plan, &simulate(plan.clone(), epoch())));
}

/// A single node takes the API with it when it reboots, so it becomes three.
fn without_outages(plan: &Plan) -> Plan {
    let masters = if plan.masters == 1 { 3 } else { plan.masters };
    Plan { masters, blind_spots: Vec::new(), sleep: None, ..plan.clone() }
}

/// What a reader takes from a report: the verdict, and how many operators and nodes are updated.
fn story(plan: Plan) -> Vec<(Verdict, [usize; 2])> {
    let timeline = simulate(plan, epoch());
    let told = watch(&timeline).map(|(_, report)| {
        let operators = report.operators.iter().filter(|operator| !operator.lagging).count();
        (report.verdict, [operators, report.pools.iter().map(|pool| pool.updated as usize).sum()])
    });
    told.collect()
}

#[test]
fn one_kind_that_is_seen_late_only_shifts_the_story() {
    for_each_seed(4, |plan| {
        let kind = plan.seed.unwrap_or_default() as usize % 4;
        let mut plan = Plan { timing: Timing::default(), ..without_outages(plan) };
        // Nodes and requests that come and go within the delay have no one count to compare.
        (plan.churn, plan.second_request) = (false, None);
        let on_time = story(plan.clone());
        plan.timing.watches_lag_by[kind] = LATE_BY_MINUTES as i64 * MINUTE;
        let late = story(plan);
        for (minute, (verdict, counts)) in late.iter().copied().enumerate().take(on_time.len()) {
            let near =
                &on_time[minute.saturating_sub(LATE_BY_MINUTES + 1)..on_time.len().min(minute + LATE_BY_MINUTES + 1)];
            let is_between = |index: usize| {
                near.iter().any(|(_, near)| near[index] <= counts[index])
                    && near.iter().any(|(_, near)| near[index] >= counts[index])
            };
            // The delay lengthens a wait that began in another kind, which can make it slow for that long.
            let is_briefly_slow = verdict == Verdict::Slow
                && late.get(minute + LATE_BY_MINUTES + 1).is_some_and(|(later, _)| *later == Verdict::Ok);
            if (near.iter().all(|(near, _)| *near != verdict) && !is_briefly_slow) || !is_between(0) || !is_between(1) {
                return Err(format!("with kind {kind} late, {verdict:?} {counts:?}, not {near:?}; minute {minute}"));
            }
        }
        Ok(())
    });
}

/// What a reader is paged by, in each minute. Every `restart_every` minutes the exporter saves its state, is down for a
/// tick, and resumes.
fn told_with_restarts(
    timeline: &Timeline,
    restart_every: i64,
    percentage: fn(&Report) -> Option<f64>,
) -> Vec<(Verdict, Option<String>, Option<f64>)> {
    let (mut tracker, mut cluster, mut batches) =
        (Tracker::default(), Snapshot::default(), timeline.batches.iter().peekable());
    let (mut told, mut saved) = (Vec::new(), None);
    for moment in &timeline.truth {
        let (now, period) = (time(moment.at), restart_every * MINUTE);
        if moment.at % period == period - 2 * TICK {
            saved = tracker.saved_state(now).map(|state| Memo::OwnState(state.to_json().into()));
        }
        let is_down = saved.is_some();
        while let Some(batch) = batches.next_if(|batch| batch.at <= now) {
            cluster.apply(batch.clone());
            if !is_down {
                tracker.apply(batch.clone());
            }
        }
        if moment.at % period == period - TICK
            && let Some(state) = saved.take()
        {
            tracker = Tracker::default();
            tracker.apply(Batch { at: now, changes: [cluster.as_changes(), vec![Change::Memo(state)]].concat() });
        }
        if moment.at % MINUTE == 0 {
            let report = tracker.report(now, TimeSource::Now);
            told.push((report.verdict, report.cause().map(|cause| cause.subject.clone()), percentage(&report)));
        }
    }
    told
}

#[test]
fn with_its_state_a_restart_at_any_minute_changes_no_verdict_cause_or_percentage() {
    for_each_seed(4, |plan| {
        let plan = without_outages(plan);
        // A node that joins in that tick changes the peak that the overall percentage keeps.
        let percentage: fn(&Report) -> _ =
            if plan.churn { |report| report.control_plane_progress } else { |report| report.progress };
        let timeline = simulate(plan, epoch());
        let [unbroken, restarted] = [i32::MAX.into(), 1].map(|every| told_with_restarts(&timeline, every, percentage));
        for (minute, (verdict, cause, progress)) in restarted.iter().enumerate() {
            // What happened while it was down is dated a tick late, which can cross a minute.
            let near = &unbroken[minute.saturating_sub(1)..unbroken.len().min(minute + 2)];
            let is_alike = |near: &(_, _, _)| (&near.0, &near.1) == (verdict, cause);
            // The percentage never falls, so it keeps any peak that showed only in that tick.
            let is_close =
                |near: Option<f64>| near.zip(*progress).map_or(near == *progress, |(a, b)| (a - b).abs() <= 0.03);
            let is_between = near.iter().any(|near| near.2 <= *progress) && near.iter().any(|near| near.2 >= *progress);
            let is_as_far = is_between || near.iter().any(|near| is_close(near.2));
            if !near.iter().any(is_alike) || !is_as_far {
                return Err(format!("{:?} after restarts, not {near:?}; minute {minute}", restarted[minute]));
            }
        }
        Ok(())
    });
}

/// Checks one in `every` of the seeds.
fn for_each_seed(every: u64, check: impl Fn(&Plan) -> Result<(), String> + Sync) {
    let failure = |seed| {
        let plan = generate(seed);
        let command = format!("cargo run -- demo --seed {seed} --start {} --save {seed}.jsonl", epoch());
        Some(format!("{}; {:?}; save it with: {command}", check(&plan).err()?, plan.fault))
    };
    let first = setting("FIRST_SEED", 0);
    let seeds = first..first + setting("SEEDS", SEEDS_IN_CI).div_ceil(every);
    let failures: Vec<String> = std::thread::scope(|scope| {
        let share = |thread| seeds.clone().filter(move |seed| seed % THREADS == thread);
        let threads: Vec<_> =
            (0..THREADS).map(share).map(|seeds| scope.spawn(|| Vec::from_iter(seeds.filter_map(&failure)))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(failures.is_empty(), "{} seeds fail:\n{}", failures.len(), failures.join("\n"));
}
