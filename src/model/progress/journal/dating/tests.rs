//! Times are minutes after the upgrade's start, and the present is minute 200.

use crate::model::progress::journal::dating::{Dating, Seen, by_our_clock};
use crate::model::progress::thresholds::Thresholds;
use crate::model::view::ClusterView;
use crate::model::view::milestone::Evidence::{AfterSteps, At, Before, Condition, Perhaps, Prompt};
use crate::model::view::milestone::{Evidence, Milestone, Step};
use jiff::Timestamp;

fn at(minute: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + 60 * minute).unwrap()
}

/// The earliest and latest minute of each finish.
fn dated(mut seen: Seen, can_wait: bool, evidence: &[Evidence]) -> Vec<Option<(i64, i64)>> {
    let (mut view, thresholds) = (ClusterView::default(), Thresholds::default());
    (view.upgrade.started, view.coverage.continues) = (Some(at(0)), can_wait);
    let dating = seen.look(None, Dating::watching(&view, &thresholds, at(200))).unwrap();
    let milestones: Vec<_> =
        evidence.iter().map(|each| Milestone::of_operator("etcd", Step::Finished, *each)).collect();
    let minute = |time: Timestamp| time.duration_since(at(0)).as_mins();
    let times = dating.date(&milestones, None).into_iter();
    times.map(|when| when.map(|when| (minute(when.earliest.unwrap()), minute(when.latest)))).collect()
}

fn at_first_sight(evidence: &[Evidence]) -> Vec<Option<(i64, i64)>> {
    dated(Seen::default(), true, evidence)
}

fn in_one_look(evidence: &[Evidence]) -> Vec<Option<(i64, i64)>> {
    dated(Seen::default(), false, evidence)
}

#[test]
fn what_is_watched_happened_now_whatever_the_cluster_says() {
    assert_eq!(dated(Seen::until(None), true, &[At(at(20)), Prompt]), [Some((200, 200)); 2]);
}

#[test]
fn a_brief_outage_counts_as_watched_and_a_longer_one_gives_a_span() {
    let after_outage = |since, evidence| dated(Seen::until(Some(at(since))), true, &[evidence])[0];
    assert_eq!(after_outage(197, Prompt), Some((200, 200)));
    assert_eq!(after_outage(150, Prompt), Some((148, 200)), "a silent connection is noticed two minutes late");
    assert_eq!(after_outage(150, At(at(170))), Some((170, 170)));
    assert_eq!(after_outage(150, At(at(100))), Some((148, 200)), "it was not there when sight was lost");
}

#[test]
fn at_first_sight_a_time_is_exact_a_bound_or_of_no_bearing() {
    assert_eq!(
        at_first_sight(&[At(at(120)), Before(at(90)), Prompt, At(at(-5))]),
        [Some((120, 120)), Some((0, 90)), None, None]
    );
}

#[test]
fn a_conditions_time_is_believed_only_if_progress_leads_up_to_it() {
    let times = [Condition(at(30)), Condition(at(70)), Condition(at(150))];
    assert_eq!(at_first_sight(&times), [Some((30, 30)), Some((70, 70)), Some((0, 150))]);
    assert_eq!(at_first_sight(&[At(at(120)), Condition(at(150))])[1], Some((150, 150)));
}

#[test]
fn two_blips_vouch_for_each_other_only_when_there_is_no_waiting_for_better() {
    let blips = [Condition(at(170)), Condition(at(190))];
    assert_eq!(at_first_sight(&blips), [Some((0, 170)), Some((0, 190))]);
    assert_eq!(in_one_look(&blips)[1], Some((190, 190)));
    assert_eq!(in_one_look(&[Condition(at(188)), Condition(at(190))])[1], Some((0, 190)), "one event resets both");
}

#[test]
fn an_undated_step_took_one_limit_at_most_unless_a_watcher_can_wait_and_see() {
    assert_eq!(in_one_look(&[At(at(20)), AfterSteps(2)])[1], Some((0, 110)));
    assert_eq!(at_first_sight(&[At(at(20)), AfterSteps(2)])[1], Some((0, 200)));
    assert_eq!(at_first_sight(&[At(at(20)), Perhaps(at(65)), Perhaps(at(66))])[1..], [Some((0, 65)), None]);
}

#[test]
fn a_time_a_little_ahead_is_now_and_one_far_ahead_says_nothing() {
    assert_eq!([195, 205, 206].map(|minute| by_our_clock(at(minute), at(200))), [Some(at(195)), Some(at(200)), None]);
    assert_eq!(at_first_sight(&[At(at(203)), At(at(900))]), [Some((200, 200)), Some((0, 200))]);
}

#[test]
fn nothing_is_dated_while_it_is_out_of_sight_and_the_first_loss_is_remembered() {
    let (view, thresholds) = (ClusterView::default(), Thresholds::default());
    let (mut seen, watching) = (Seen::until(None), Dating::watching(&view, &thresholds, at(200)));
    assert!(seen.look(Some(at(100)), watching).is_none() && seen.look(Some(at(150)), watching).is_none());
    assert_eq!(seen.look(None, watching).unwrap().outage_since(), Some(at(100)));
    assert!(seen.look(None, watching).unwrap().is_unbroken());
}
