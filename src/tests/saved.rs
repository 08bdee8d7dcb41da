//! What users have stored must open in every later release. The sample is never regenerated.

use crate::model::report::Verdict;
use crate::model::{SavedState, Tracker};
use crate::resource::{Kind, Object};
use crate::snapshot::{Batch, Change, Loss, Memo, Origin};
use jiff::SignedDuration;
use serde_json::{Value, json};

const SAMPLE: &str = include_str!("../../tests/state/format-1.json");

const HOSTED_SAMPLE: &str = include_str!("../../tests/state/format-1-hosted.json");

/// The start of an exporter that finds `state`, in a cluster that shows nothing but that upgrade's history.
fn start(state: &SavedState) -> Batch {
    let sample: Value = serde_json::from_str(&state.to_json()).unwrap();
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

/// `written` may have more fields than `read`, but must have all of those.
fn assert_keeps(read: &Value, written: &Value, path: &str) {
    match read.as_object() {
        Some(fields) => {
            fields.iter().for_each(|(name, value)| assert_keeps(value, &written[name], &format!("{path}/{name}")))
        }
        None => assert_eq!(read, written, "at {path}"),
    }
}

/// What an exporter saves that has resumed from `state`, and has then seen `changes`.
fn saved_after(state: &Value, changes: Vec<Change>) -> Value {
    let state = SavedState::from_json(&state.to_string()).unwrap();
    let mut tracker = Tracker::default();
    tracker.apply(start(&state));
    tracker.apply(Batch { at: state.saved_at, changes });
    serde_json::from_str(&tracker.saved_state(state.saved_at).unwrap().to_json()).unwrap()
}

#[test]
fn the_model_itself_holds_everything_in_a_state_of_format_1() {
    let mut sample: Value = serde_json::from_str(SAMPLE).unwrap();
    let mut saved = saved_after(&sample, Vec::new());
    // The operators have yet to be seen again, and the exporter was not running in between.
    for state in [&mut sample, &mut saved] {
        state["memory"]["journal"]["looks"].take();
        state["memory"]["journal"]["gaps"].take();
    }
    assert_keeps(&sample, &saved, "");
}

#[test]
fn a_hosted_state_of_0_3_0_keeps_its_stall_and_loses_only_its_invented_fingerprints() {
    let sample: Value = serde_json::from_str(HOSTED_SAMPLE).unwrap();
    let saved = saved_after(&sample, Vec::new());
    let stall = "/memory/episodes/all/0";
    assert!(sample.pointer(stall).is_some_and(|stall| stall["verdict"] == "stalled"));
    assert_eq!(saved.pointer(stall), sample.pointer(stall));
    let nodes = saved["memory"]["journal"]["nodes"]["records"].as_object().unwrap();
    assert!(!nodes.is_empty() && nodes.values().all(|node| node["on"].is_null()), "{nodes:?}");
}

#[test]
fn what_a_later_release_has_saved_is_carried_along_even_into_the_next_upgrade() {
    const FINDING: &str = "/episodes/all/0/causes/0/finding";
    let mut later: Value = serde_json::from_str(SAMPLE).unwrap();
    later["novelty"] = 1.into();
    later["memory"]["journal"]["nodes"]["records"]["master-1"]["novelty"] = 2.into();

    let finding = later["memory"].pointer_mut(FINDING).unwrap();
    (finding["kind"], finding["reason"], finding["novelty"]) = ("moon_phase".into(), "waning".into(), 3.into());

    let history =
        json!([{"state": "Partial", "version": "4.21.0", "startedTime": later["saved_at"]}, {"state": "Completed"}]);
    let version = json!({"metadata": {"name": "version"}, "status": {"history": history}});
    let next = Object::from_json(Kind::ClusterVersion, &version.to_string()).into();
    let (same, moved_on) = (saved_after(&later, Vec::new()), saved_after(&later, vec![next]));
    for (saved, upgrade) in [(&same, &same["memory"]), (&moved_on, &moved_on["memory"]["earlier"][0])] {
        assert_eq!(saved["novelty"], 1);
        assert_eq!(upgrade["journal"]["nodes"]["records"]["master-1"]["novelty"], 2);
        assert_eq!(upgrade.pointer(FINDING), later["memory"].pointer(FINDING));
    }
}

#[test]
fn a_state_of_format_1_opens_whole_and_tells_its_story() {
    let state = SavedState::from_json(SAMPLE).unwrap();
    let [read, written] = [SAMPLE, &state.to_json()].map(|json| serde_json::from_str::<Value>(json).unwrap());
    assert_keeps(&read, &written, "");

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
