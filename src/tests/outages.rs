//! Kinds go out of sight at any minute of any scenario, and return in any order.

use super::support::{after, epoch, seeded};
use crate::model::Tracker;
use crate::model::report::{Phase, TimeSource, Verdict};
use crate::resource::Kind;
use crate::simulator::{Scenario, simulate};
use crate::snapshot::{Batch, Change, Loss, Scope, Touched};
use clap::ValueEnum;
use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use std::ops::Range;

/// Time for the longest limit to pass after the last kind has returned.
const SETTLING: SignedDuration = SignedDuration::from_mins(125);

/// What a watcher gets of `batches` when `kind` is out of sight: the changes that it missed come with the relist.
fn losing(batches: Vec<Batch>, kind: Kind, outage: &Range<Timestamp>) -> Vec<Batch> {
    let (mut seen, mut missed) = (Vec::new(), Vec::new());
    for mut batch in batches {
        if outage.contains(&batch.at) {
            missed.extend(
                batch.changes.extract_if(.., |change| matches!(change.touches(), Touched::Object(of, _) if of == kind)),
            );
        }
        seen.push(batch);
    }
    missed.push(Change::Synced(Scope::all(kind)));
    for (at, changes) in [(outage.start, vec![Change::Lost(Scope::all(kind), Loss::default())]), (outage.end, missed)] {
        seen.insert(seen.partition_point(|batch| batch.at < at), Batch { at, changes });
    }
    seen
}

/// The first time at which it is idle after having been seen upgrading, and how it stands at `end`.
fn outcome(batches: Vec<Batch>, end: Timestamp) -> (Option<Timestamp>, Option<Phase>, Verdict) {
    let (mut tracker, mut idle_at, mut has_begun) = (Tracker::default(), None, false);
    for batch in batches {
        let at = batch.at;
        tracker.apply(batch);
        let claims_the_end = match tracker.standing(at).phase {
            Some(phase) => phase == Phase::Idle,
            None => tracker.report(at, TimeSource::Now).progress == Some(1.0),
        };
        if claims_the_end && has_begun {
            idle_at.get_or_insert(at);
        }
        has_begun |= !claims_the_end;
    }
    let standing = tracker.standing(end);
    (idle_at, standing.phase, standing.verdict)
}

/// Each kind with when it returns: after a long while, or within seconds of the others.
fn returns() -> impl Strategy<Value = Vec<(Kind, SignedDuration)>> {
    let kinds = subsequence(Kind::watched().collect::<Vec<_>>(), 1..=4);
    let delays = prop::collection::vec(prop_oneof![0..10_i64, 0..1800_i64], 4);
    (kinds, 1..10_000_i64, delays).prop_map(|(kinds, length, delays)| {
        kinds.into_iter().zip(delays).map(|(kind, delay)| (kind, SignedDuration::from_secs(length + delay))).collect()
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_run_with_an_outage_ends_as_an_unbroken_one_and_is_never_idle_before_it(
        scenario in select(Vec::from_iter(Scenario::value_variants().iter().filter(|each| each.plan().is_requested))),
        when in any::<Index>(),
        returns in returns(),
    ) {
        let unbroken = simulate(scenario.plan(), epoch()).batches;
        // Drawn from the batches with changes, so that a day's pause does not take most of the cases.
        let eventful: Vec<_> = unbroken.iter().skip(1).filter(|batch| !batch.changes.is_empty()).collect();
        let lost_at = after(when.get(&eventful).at, -0.1);
        let broken = returns.iter().fold(unbroken.clone(), |batches, (kind, length)| {
            losing(batches, *kind, &(lost_at..lost_at + *length))
        });

        let end = broken.last().unwrap().at + SETTLING;
        let (idle_at, phase, verdict) = outcome(broken, end);
        let (true_idle_at, true_phase, true_verdict) = outcome(unbroken, end);
        prop_assert_eq!((phase, verdict), (true_phase, true_verdict));
        prop_assert!(idle_at.is_none() || (true_idle_at.is_some() && idle_at >= true_idle_at), "idle at {idle_at:?}");
    }
}
