//! Times are minutes. The clock is slow after 30 of them, and stalled after 45.

use crate::model::progress::journal::when::{Period, When};
use crate::model::progress::status::clock::{Clock, ClockName, Limit, LimitReason, Stalls};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

fn at(minute: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + 60 * minute).unwrap()
}

fn between(earliest: i64, latest: i64) -> When {
    When { earliest: Some(at(earliest)), latest: at(latest) }
}

fn limit(minutes: i64, reason: LimitReason) -> Limit {
    Limit::new(SignedDuration::from_mins(minutes), reason)
}

fn clock<'a>(progress: When) -> Clock<'a> {
    Clock {
        name: ClockName::ControlPlane,
        progress: Some(progress),
        pauses: &[],
        slow_after: SignedDuration::from_mins(30),
        node_stuck_since: None,
        limit: limit(45, LimitReason::Ordinary),
        shorter_limits: Vec::new(),
    }
}

/// Each verdict with the minute at which it begins.
fn verdicts(clock: &Clock) -> String {
    let verdicts = (0..300).map(|minute| (clock.read(at(minute), true, &Stalls::default()), minute));
    verdicts.dedup_by(|a, b| a.0 == b.0).map(|(verdict, minute)| format!("{}@{minute}", verdict.as_str())).join(" ")
}

#[test]
fn it_is_stalled_once_the_latest_is_overdue_and_unknown_while_only_the_earliest_is() {
    assert_eq!(verdicts(&clock(When::at(at(0)))), "ok@0 slow@30 stalled@45");
    assert_eq!(verdicts(&clock(between(0, 20))), "ok@0 unknown@45 stalled@65");
    assert_eq!(verdicts(&clock(When::until(at(20)))), "unknown@0 stalled@65");
    assert_eq!(verdicts(&Clock { progress: None, ..clock(When::at(at(0))) }), "unknown@0");
}

#[test]
fn it_stands_still_in_a_pause() {
    let pauses = [Period { since: at(10), until: Some(at(110)) }, Period { since: at(200), until: Some(at(210)) }];
    assert_eq!(verdicts(&Clock { pauses: &pauses, ..clock(When::at(at(0))) }), "ok@0 slow@130 stalled@145");
}

#[test]
fn progress_restarts_the_limit_of_a_fault_but_not_that_of_a_degraded_node() {
    let failing_since_0 =
        |reason| Clock { shorter_limits: vec![limit(20, reason).from(When::at(at(0)))], ..clock(When::at(at(8))) };
    assert_eq!(verdicts(&failing_since_0(LimitReason::Failing)), "ok@0 stalled@28");
    assert_eq!(verdicts(&failing_since_0(LimitReason::DegradedNode)), "ok@0 stalled@20");
    assert!(failing_since_0(LimitReason::Failing).is_failing());
}

#[test]
fn a_limit_in_doubt_declares_nothing() {
    let in_doubt = Clock { shorter_limits: vec![limit(20, LimitReason::Failing).in_doubt()], ..clock(When::at(at(0))) };
    assert_eq!(verdicts(&in_doubt), "ok@0 unknown@20 stalled@45");
    assert!(!in_doubt.is_failing());
}

#[test]
fn a_stuck_node_makes_it_slow_however_the_others_move() {
    assert_eq!(verdicts(&Clock { node_stuck_since: Some(at(5)), ..clock(When::at(at(0))) }), "ok@0 slow@5 stalled@45");
}

#[test]
fn a_stall_holds_until_progress_is_proven_and_none_is_declared_out_of_sight() {
    let held = Stalls { open: vec![(ClockName::ControlPlane, at(0))], ..Stalls::default() };
    let read = |progress| clock(progress).read(at(100), true, &held).as_str();
    assert_eq!([read(between(0, 99)), read(between(90, 99))], ["stalled", "ok"]);
    assert_eq!(clock(When::at(at(0))).read(at(100), false, &Stalls::default()).as_str(), "unknown");
}
