//! Writes a recording by hand, as the format's documentation describes it, and replays it.

use super::cluster::Cluster;
use super::exporter::{Report, run};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Tape {
    cluster: Cluster,
    written: Vec<Value>,
    first_minute: i64,
    pub text: String,
}

impl Tape {
    pub fn start(cluster: &Cluster, minute: i64) -> Self {
        let mut tape =
            Self { cluster: cluster.clone(), written: Vec::new(), first_minute: minute, text: String::new() };
        tape.restart(minute);
        tape
    }

    pub fn line(&mut self, minute: i64, mut line: Value) -> &mut Self {
        line["time"] = self.cluster.time(minute).into();
        self.text += &format!("{line}\n");
        self
    }

    pub fn restart(&mut self, minute: i64) -> &mut Self {
        self.written.clear();
        self.line(minute, json!({"type": "START", "format": 1})).at(minute, |cluster| cluster)
    }

    pub fn at(&mut self, minute: i64, change: impl FnOnce(&mut Cluster) -> &mut Cluster) -> &mut Self {
        let now = change(&mut self.cluster).objects.clone();
        let before = std::mem::replace(&mut self.written, now.clone());
        let same = |a: &Value, b: &Value| a["kind"] == b["kind"] && a["metadata"]["name"] == b["metadata"]["name"];
        for object in now.iter().filter(|object| !before.contains(object)) {
            self.line(minute, json!({"type": "MODIFIED", "object": object}));
        }
        for object in before.iter().filter(|old| !now.iter().any(|new| same(old, new))) {
            self.line(minute, json!({"type": "DELETED", "object": object}));
        }
        self
    }

    /// `type` is LOST or SYNCED.
    pub fn sight(&mut self, minute: i64, r#type: &str, resources: &[&str]) -> &mut Self {
        for resource in resources {
            self.line(minute, json!({"type": r#type, "resource": resource}));
        }
        self
    }

    /// One report for each minute.
    pub fn replay_until(&mut self, minute: i64) -> Vec<Report> {
        let outcome = run(["replay", "-", "-o", "json"], &self.line(minute, json!({"type": "BOOKMARK"})).text);
        assert_eq!(outcome.code, 0, "{}", outcome.stderr);
        outcome.stdout.lines().map(|line| Report(serde_json::from_str(line).unwrap())).collect()
    }

    /// Each verdict with the minute at which it begins, such as `ok@0 slow@30`.
    pub fn verdicts_until(&mut self, minute: i64) -> String {
        let reports = self.replay_until(minute);
        let mut verdicts: Vec<_> = reports.iter().map(Report::verdict).zip(self.first_minute..).collect();
        verdicts.dedup_by_key(|(verdict, _)| *verdict);
        verdicts.iter().map(|(verdict, minute)| format!("{verdict}@{minute}")).collect::<Vec<_>>().join(" ")
    }
}
