//! The operators to look below: those that hold an upgrade which is slow or failing.
//!
//! Healthy upgrades have Pending and crashing pods too, so nothing is looked for until a clock says that it matters.

use super::version_operator;
use crate::model::platform::homes::Home;
use crate::model::progress::status::Status;
use crate::model::progress::status::faults::{self, Culprit};
use crate::model::progress::status::phase::Phase;
use crate::model::view::levels::VERSION;
use crate::model::view::operator::Operator;
use crate::snapshot::Snapshot;
use std::collections::BTreeSet;

pub struct Suspect<'a> {
    /// An operator, or `version`.
    pub name: &'a str,
    pub home: Option<&'static Home>,
    /// The messages of its faults, and the cluster-version operator's about it.
    pub complaints: Vec<&'a str>,
    pub progressing: Option<&'a str>,
}

impl<'a> Suspect<'a> {
    pub fn title(&self) -> &'a str {
        if self.name == VERSION { "the cluster-version operator" } else { self.name }
    }

    pub fn messages(&self) -> impl Iterator<Item = &'a str> {
        self.complaints.iter().copied().chain(self.progressing)
    }
}

/// The likeliest first.
pub fn of<'a>(status: &Status<'a>, snapshot: &Snapshot) -> Vec<Suspect<'a>> {
    let is_applying = status.is(Phase::ControlPlane) || status.is(Phase::Requested) || status.is_unplaced();
    if !is_applying || !(status.may_be_stuck() || status.is_failing()) {
        return Vec::new();
    }
    let waits_for_version = version_operator::is_the_cause(status, snapshot);
    let is_proven = version_operator::is_the_proven_cause(status, snapshot);
    let (view, operators) = (status.situation.view, in_question(status));

    let mut suspects = Vec::new();
    for operator in operators.iter().filter(|operator| !is_victim(status, operator, &operators)) {
        let complaints = operator.faults.iter().map(|fault| fault.message.as_str());
        let suspect = Suspect {
            name: operator.name.as_str(),
            home: Home::of(&operator.name, view.operators.levels),
            complaints: complaints.chain(version_operator::complaint_about(status, operator.name.as_str())).collect(),
            progressing: operator.progressing.as_ref().map(|condition| condition.message.as_str()),
        };
        let only_waits = is_proven && suspect.progressing.is_none();
        if !suspect.complaints.is_empty() || (status.may_be_stuck() && !only_waits) {
            suspects.push(suspect);
        }
    }
    let left_out = status.awaited.operators.iter().copied().chain(version_operator::blamed(status));
    let mut names = Vec::from_iter(BTreeSet::from_iter(left_out));
    names.retain(|name| *name != VERSION && view.operators.get(name).is_none());
    names.extend(waits_for_version.then_some(VERSION));
    for name in names {
        let complaints = version_operator::complaint_about(status, name).into_iter().collect();
        suspects.push(Suspect { name, home: Home::of(name, view.operators.levels), complaints, progressing: None });
    }
    suspects
}

/// The awaited operators; or where the input cannot say what is awaited, those that are not at rest. One that has yet
/// to finish comes before one that has, unless nothing shows that it was reached; victims come after their cause.
pub fn in_question<'a>(status: &Status<'a>) -> Vec<&'a Operator> {
    let mut operators: Vec<_> = status.awaited.objects(&status.situation).collect();
    if status.is_unplaced() {
        operators = status.situation.view.operators.all.iter().filter(|operator| !operator.is_settled()).collect();
        // Nearly everything depends on the network, and then on what updates first.
        operators.sort_by_key(|operator| (!operator.counted, operator.name != "network", operator.level));
    }
    let all = operators.clone();
    let is_named = |operator: &Operator| status.situation.view.operators.is_named(&operator.name);
    let may_be_unreached = |operator: &Operator| {
        operator.unfinished
            && !is_named(operator)
            && operator.progressing.is_none()
            && all.iter().any(|other| is_named(other))
    };
    operators.sort_by_key(|operator| {
        let has_no_version = operator.version.is_none() && !operator.version_is_unknown;
        (may_be_unreached(operator), !operator.unfinished, is_victim(status, operator, &all), has_no_version)
    });
    operators
}

/// Whether another of `awaited` is broken, and breaks this one's pods with it.
pub fn is_victim(status: &Status, operator: &Operator, awaited: &[&Operator]) -> bool {
    matches!(faults::culprit(&status.situation, operator, awaited), Some(Culprit::Operator(_)))
}
