//! Invariants over arbitrary objects, of which any field may be missing or at an extreme.

use super::support::{after, epoch, in_words, seeded};
use crate::model::report::TimeSource;
use crate::model::report::{Phase, Verdict};
use crate::model::{Report, Tracker};
use crate::output::{metrics, page};
use crate::resource::{Kind, Object};
use crate::snapshot::{Batch, Change, Loss, Origin, Scope};
use crate::source::recording::{Reader, Writer, lines};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

const HOSTILE: &str = "x\"\\\n\u{1b}[2J<script>";

/// One of `values`, or null.
fn any_of<T: Into<Value> + Clone>(values: &[T]) -> impl Strategy<Value = Value> + use<T> {
    select(values.iter().cloned().map(Into::into).chain([Value::Null]).collect::<Vec<_>>())
}

fn time() -> impl Strategy<Value = Value> {
    prop_oneof![
        8 => (-300..100_i32).prop_map(|minute| json!(after(epoch(), minute.into()))),
        1 => any_of(&["0001-01-01T00:00:00Z", "9999-12-30T00:00:00Z"]),
    ]
}

fn version() -> impl Strategy<Value = Value> {
    any_of(&["4.1.0", "4.20.2", "4.20.2", "5.0.0-okd-scos.ec.1", HOSTILE])
}

fn conditions(types: &'static [&'static str]) -> impl Strategy<Value = Value> {
    let messages = [
        "Working towards 4.20.2: 5% complete, waiting on dns, ghost",
        "Unable to apply 4.20.2: downloading update",
        HOSTILE,
    ];
    let one = (
        select(types),
        any_of(&["True", "False", "Unknown"]),
        time(),
        any_of(&messages),
        any_of(&["WorkloadNotAvailable", "ImageVerificationFailed"]),
    );
    let one = one.prop_map(
        |(t, s, time, m, r)| json!({"type": t, "status": s, "lastTransitionTime": time, "message": m, "reason": r}),
    );
    prop::collection::vec(one, 0..5).prop_map(Value::from)
}

fn cluster_version() -> impl Strategy<Value = (Kind, Value)> {
    let entry = (select(&["Partial", "Completed"][..]), version(), time(), time());
    let entry = entry.prop_map(
        |(state, v, start, end)| json!({"state": state, "version": v, "startedTime": start, "completionTime": end}),
    );
    let parts = (
        prop::collection::vec(entry, 0..5),
        version(),
        conditions(&["Progressing", "Failing", "ReleaseAccepted", "Invalid"]),
    );
    parts.prop_map(|(history, request, conditions)| {
        let spec = json!({"desiredUpdate": {"version": request}});
        (Kind::ClusterVersion, json!({"metadata": {"name": "version"}, "spec": spec, "status": {"history": history, "conditions": conditions}}))
    })
}

fn other_object() -> impl Strategy<Value = (Kind, Value)> {
    let name =
        select(&["etcd", "dns", "machine-config", "machine-config", "console", "version", "a b", "a\tb", HOSTILE][..]);
    let operator = (name, version(), conditions(&["Available", "Degraded", "Progressing"])).prop_map(
        |(name, version, conditions)| {
            let status = json!({"versions": [{"name": "operator", "version": version}], "conditions": conditions});
            (Kind::ClusterOperator, json!({"metadata": {"name": name}, "status": status}))
        },
    );
    let (role, config, count) =
        (|| select(&["master", "worker", HOSTILE][..]), || any_of(&["old", "new"]), || any_of(&[0, 1, 3, u32::MAX]));
    let budget = any_of(&[json!(0), json!(-1), json!("50%"), json!("4000000000%")]);
    let pool = (
        role(),
        config(),
        any::<bool>(),
        budget,
        count(),
        count(),
        conditions(&["Updated", "Updating", "NodeDegraded"]),
    );
    let pool = pool.prop_map(|(name, config, paused, budget, total, updated, conditions)| {
        let spec = json!({"paused": paused, "maxUnavailable": budget, "configuration": {"name": config}, "nodeSelector": {"matchLabels": {name: ""}}});
        let status = json!({"machineCount": total, "updatedMachineCount": updated, "conditions": conditions});
        (Kind::Pool, json!({"metadata": {"name": name}, "spec": spec, "status": status}))
    });
    let node = (
        0..4,
        role(),
        config(),
        config(),
        any_of(&["Done", "Working", "Degraded"]),
        any::<bool>(),
        conditions(&["Ready"]),
    );
    let node = node.prop_map(|(index, role, current, desired, state, cordoned, conditions)| {
        let notes = [("currentConfig", current), ("desiredConfig", desired), ("state", state)];
        let notes: BTreeMap<_, _> =
            notes.into_iter().map(|(key, value)| (format!("machineconfiguration.openshift.io/{key}"), value)).collect();
        let metadata = json!({"name": format!("node-{index}"), "labels": {role: ""}, "annotations": notes});
        (
            Kind::Node,
            json!({"metadata": metadata, "spec": {"unschedulable": cordoned}, "status": {"conditions": conditions}}),
        )
    });
    prop_oneof![operator, pool, node]
}

fn decoded((kind, value): (Kind, Value)) -> Object {
    Object::from_value(kind, value).unwrap()
}

fn cluster() -> impl Strategy<Value = Vec<Change>> {
    (cluster_version(), prop::collection::vec(other_object(), 0..16)).prop_map(|(version, others)| {
        let objects = others.into_iter().chain([version]).map(decoded);
        let unique: BTreeMap<_, _> = objects.map(|object| ((object.kind(), object.key()), object)).collect();
        unique.into_values().map(Change::Put).collect()
    })
}

fn history(origins: &'static [Origin]) -> impl Strategy<Value = Vec<Batch>> {
    let kind = || select(Kind::watched().collect::<Vec<_>>());
    let change = prop_oneof![
        1 => cluster_version().prop_map(|object| Change::Put(decoded(object))),
        9 => other_object().prop_map(|object| Change::Put(decoded(object))),
        1 => (kind(), select(&["version", "dns", "master", "node-0"][..])).prop_map(|(kind, name)| Change::Delete(kind, name.into())),
        1 => kind().prop_map(|kind| Change::Lost(Scope::all(kind), Loss::default())),
        1 => kind().prop_map(|kind| Change::Synced(Scope::all(kind))),
    ];
    (select(origins), cluster(), prop::collection::vec(change, 0..12)).prop_map(|(origin, listing, changes)| {
        let batches = [[vec![Change::Start(origin)], listing].concat()]
            .into_iter()
            .chain(changes.into_iter().map(|change| vec![change]));
        batches.zip(0..).map(|(changes, step)| Batch { at: after(epoch(), f64::from(step) * 13.0), changes }).collect()
    })
}

fn reports(batches: impl IntoIterator<Item = Batch>) -> Vec<Report> {
    let mut tracker = Tracker::default();
    let report = |batch: Batch| {
        let at = batch.at;
        tracker.apply(batch);
        tracker.report(at, TimeSource::Now)
    };
    batches.into_iter().map(report).collect()
}

const ORIGINS: &[Origin] = &[Origin::Watch, Origin::Watch, Origin::Look, Origin::Files, Origin::Tables];

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn nothing_panics_and_ratios_stay_within_bounds(batches in history(ORIGINS)) {
        for report in reports(batches) {
            for ratio in [report.progress, report.control_plane_progress, report.reported_progress].into_iter().flatten() {
                prop_assert!((0.0..=1.0).contains(&ratio), "{ratio}");
            }
            prop_assert_eq!(report.progress == Some(1.0), report.phase == Some(Phase::Idle));
            prop_assert!(report.pools.iter().all(|pool| pool.updated <= pool.total));
            prop_assert!(report.verdict != Verdict::Stalled || report.is_upgrading());
        }
    }

    #[test]
    fn no_series_is_duplicated_and_cluster_text_stays_text(batches in history(ORIGINS)) {
        let report = reports(batches).pop().unwrap();
        let scrape = metrics::render(&report, None);
        let mut seen = BTreeSet::new();
        for line in scrape.lines().filter(|line| !line.starts_with('#')) {
            let (series, value) = line.rsplit_once(' ').unwrap();
            prop_assert!(series.starts_with("openshift_upgrade_") && value.parse::<f64>().unwrap().is_finite(), "{line}");
            prop_assert!(seen.insert(series), "{series} twice");
        }
        prop_assert!(!(scrape + &in_words(&report)).contains('\x1b'), "an escape got through");
        prop_assert!(!page::render(&report, &Default::default(), None).contains("<script>"));
    }

    #[test]
    fn reading_only_what_changed_gives_the_facts_of_the_whole(batches in history(ORIGINS)) {
        let mut tracker = Tracker::default();
        for batch in batches {
            tracker.apply(batch);
            prop_assert!(tracker.view_is_whole());
        }
    }

    #[test]
    fn input_order_does_not_matter((sorted, shuffled) in cluster().prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle()))) {
        let report = |changes| reports([Batch { at: epoch(), changes }]);
        prop_assert_eq!(report(sorted), report(shuffled));
    }

    #[test]
    fn a_recording_gives_back_the_same_reports(batches in history(&[Origin::Watch])) {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut writer = Writer::append(file.path()).unwrap();
        batches.iter().for_each(|batch| writer.write(&lines(batch, &Default::default())).unwrap());
        let replayed = Reader::new(std::io::BufReader::new(file)).map(Result::unwrap);
        prop_assert_eq!(reports(replayed), reports(batches));
    }
}
