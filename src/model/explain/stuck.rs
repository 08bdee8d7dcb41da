//! The conditions of an operator, or of the ClusterVersion, that are not as they are at rest.

use crate::model::platform::upgrade;
use crate::model::progress::status::situation::Situation;
use crate::model::words::whole_seconds;
use crate::resource::condition::{self, Conditions, Type};
use crate::resource::{ClusterOperator, non_empty};
use crate::snapshot::Snapshot;
use jiff::Timestamp;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Stuck {
    pub condition: &'static str,
    #[serde(serialize_with = "whole_seconds")]
    pub since: Option<Timestamp>,
    pub seconds: Option<i64>,
    pub reason: Option<String>,
    pub message: Option<String>,
}

pub fn of_operator(situation: &Situation, snapshot: &Snapshot, name: &str) -> Vec<Stuck> {
    let bad = [(Type::Available, false), (Type::Degraded, true), (Type::Progressing, true)];
    let operator = snapshot.objects::<ClusterOperator>().get(name);
    operator.map(|operator| among(situation, &operator.status.conditions, &bad)).unwrap_or_default()
}

pub fn of_version(situation: &Situation, snapshot: &Snapshot) -> Vec<Stuck> {
    among(situation, upgrade::conditions(snapshot), &[(Type::Failing, true), (Type::ReleaseAccepted, false)])
}

fn among(situation: &Situation, conditions: &Conditions, bad: &[(Type, bool)]) -> Vec<Stuck> {
    let stuck = bad.iter().filter_map(|(r#type, holds)| {
        let condition = conditions.get(*r#type).filter(|each| each.status == condition::Status::from(*holds))?;
        Some(Stuck {
            condition: r#type.as_str(),
            since: situation.past(condition.last_transition_time),
            seconds: situation.age(condition.last_transition_time).map(|age| age.as_secs()),
            reason: non_empty(&condition.reason).map(str::to_owned),
            message: non_empty(&condition.message).map(str::to_owned),
        })
    });
    stuck.collect()
}
