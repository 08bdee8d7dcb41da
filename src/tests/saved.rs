//! What users have stored must open in every later release. The sample is never regenerated.

use crate::model::report::Verdict;
use crate::model::{SavedState, Tracker};
use crate::resource::{Kind, Object};
use crate::snapshot::{Batch, Change, Loss, Memo, Origin};
use jiff::SignedDuration;
use serde_json::{Value, json};

const SAMPLE: &str = include_str!("../../tests/state/format-1.json");

/// The start of an exporter that finds `state`, in a cluster that shows nothing but that upgrade's history.
fn start(state: &SavedState) -> Batch {
    let sample: Value = serde_json::from_str(SAMPLE).unwrap();
    let upgrade = &sample["memory"]["journal"]["upgrade"];
    let history = json!([
        {"state": "Partial", "version": upgrade["target"], "image": upgrade["release"], "startedTime": upgrade["started"]},
        {"state": "Completed", "version": upgrade["from"]},
    ]);
    let version = json!({"metadata": {"name": "version"}, "spec": {"clusterID": state.cluster_id}, "status": {"history": history}});
    let listing = Object::from_json(Kind::ClusterVersion, &version.to_string()).into();
    let changes = vec![Change::Start(Origin::Watch), Change::Memo(Memo::OwnState(state.to_json().into())), listing];
    Batch { at: state.saved_at, changes }
}

#[test]
fn a_state_of_format_1_opens_whole_and_tells_its_story() {
    let state = SavedState::from_json(SAMPLE).unwrap();
    let [read, written] = [SAMPLE, &state.to_json()].map(|json| serde_json::from_str::<Value>(json).unwrap());
    assert_eq!(read, written);

    let mut tracker = Tracker::default();
    tracker.apply(start(&state));
    let account = tracker.latest_account().unwrap();
    let [stall] = &account.stalls[..] else { panic!("{account:?}") };
    assert_eq!((stall.verdict, stall.cause.as_ref().unwrap().subject.as_str()), (Verdict::Stalled, "payments/ledger"));
    assert!(account.stages[0].seconds.is_some() && account.slowest_nodes[0].seconds.is_some());
}

#[test]
fn a_file_that_follows_a_full_disk_shows_that_the_exporter_had_kept_running() {
    let mut state = SavedState::from_json(SAMPLE).unwrap();
    let mut replay = Tracker::default();
    replay.apply(start(&state));
    replay.apply(Batch::blind(state.saved_at, Loss::not_running()));
    state.saved_at += SignedDuration::from_hours(1);
    replay.apply(start(&state));
    let account = replay.latest_account().unwrap();
    assert!(account.gaps.iter().all(|gap| gap.seconds == 0), "{:?}", account.gaps);
}
