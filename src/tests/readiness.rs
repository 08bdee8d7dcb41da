//! Readiness against what then happens in generated upgrades. `SEEDS` runs more, and `--nocapture` prints the figures.

use super::invariants::time;
use super::support::{epoch, setting};
use crate::model::Tracker;
use crate::model::readiness::{Answer, Effect, Question, Readiness};
use crate::model::report::{Phase, TimeSource, Verdict};
use crate::simulator::plan::{Plan, REQUESTED_AT, SecondRequest};
use crate::simulator::{MINUTE, Seconds, TICK, Timeline, generate_at_rest, simulate};

fn tracker_at(timeline: &Timeline, question: Question, at: Seconds) -> Tracker {
    let mut tracker = Tracker::default().asking(question);
    timeline.batches.iter().take_while(|batch| batch.at <= time(at)).for_each(|batch| tracker.apply(batch.clone()));
    tracker
}

fn preflight(timeline: &Timeline, at: Seconds, to: String) -> Readiness {
    tracker_at(timeline, Question { to: Some(to), ..Question::default() }, at).readiness(time(at), TimeSource::Now)
}

#[test]
fn what_it_says_would_happen_does() {
    let mut outcomes = std::collections::BTreeMap::<_, u32>::new();
    for seed in 0..setting("SEEDS", 100) {
        let plan = generate_at_rest(seed);
        let timeline = simulate(plan.clone(), epoch());
        let readiness = preflight(&timeline, REQUESTED_AT - TICK, plan.release.target());
        let last = timeline.truth.last().unwrap().at;
        let end = tracker_at(&timeline, Question::default(), last).report(time(last), TimeSource::Now);
        let context = format!("seed {seed}, {:?}: {:?}, then {:?}", plan.fault, readiness.findings, end.findings);

        // The override that stalls an operator is refused too, and the simulated request is forced past that.
        let lacks_ack = readiness.with_effect(Effect::Refuses).any(|finding| finding.message.contains("AdminAck"));
        let stalls: Vec<_> = readiness.with_effect(Effect::Stalls).map(|finding| &finding.subject).collect();
        let expected = if lacks_ack {
            assert_eq!(end.verdict, Verdict::Refused, "{context}");
            "refused"
        } else if stalls.is_empty() {
            assert_eq!(readiness.readiness, Answer::Ready, "{context}");
            assert!(!timeline.truth.last().unwrap().has_work, "{context}");
            assert!(end.phase == Some(Phase::Idle) || end.verdict == Verdict::Paused, "{context}");
            "ended"
        } else {
            assert!(timeline.truth.last().unwrap().stuck_since.is_some(), "{context}");
            assert!(end.verdict == Verdict::Stalled && stalls.contains(&&end.cause().unwrap().subject), "{context}");
            "stalled"
        };
        *outcomes.entry(expected).or_default() += 1;
    }
    println!("as foretold: {outcomes:?}");
    assert_eq!(outcomes.len(), 3);
}

/// When the control plane, and everything, was done with the last upgrade.
fn ends(timeline: &Timeline) -> (Seconds, Seconds) {
    let last = |is_still: fn(&&_) -> bool| timeline.truth.iter().rfind(is_still).unwrap().at;
    (last(|moment| !moment.control_plane_is_done), last(|moment| moment.is_unfinished))
}

#[test]
fn the_true_time_is_nearly_always_within_the_forecast() {
    let (mut within, mut errors) = (0, Vec::new());
    for seed in 0..setting("SEEDS", 30) {
        let mut plan = Plan { fault: None, pause: None, ack_is_due: false, ..generate_at_rest(seed) };
        let with_luck = |luck| ends(&simulate(Plan { seed: Some(luck), ..plan.clone() }, epoch())).0;
        plan.past = [1, 2, 3].map(with_luck);
        // The first upgrade leaves the nodes' times that the forecast of the second goes by.
        let asked = (ends(&simulate(plan.clone(), epoch())).1 / MINUTE + 60) * MINUTE;
        plan.second_request = Some(SecondRequest::NextPatch { at: asked });
        let timeline = simulate(plan.clone(), epoch());
        let forecast = preflight(&timeline, asked - TICK, plan.release.next_patch()).forecast.unwrap();
        let took = ends(&timeline).1 - asked;
        within += usize::from((forecast.low_seconds..=forecast.high_seconds).contains(&took));
        errors.push((forecast.likely_seconds - took).abs() * 100 / took);
    }
    errors.sort_unstable();
    let [median, high] = [50, 90].map(|percent| errors[errors.len() * percent / 100]);
    println!(
        "{within} of {} are within the range; the likely time is off by {median}% (median), {high}% (90th percentile)",
        errors.len()
    );
    assert!(10 * within >= 9 * errors.len() && median <= 15);
}
