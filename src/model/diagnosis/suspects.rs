//! The operators to look below: those that hold an upgrade which is slow or failing.
//!
//! Healthy upgrades have Pending and crashing pods too, so nothing is looked for until a clock says that it matters.

use super::version_operator;
use crate::model::facts::levels::VERSION;
use crate::model::facts::operators::Operator;
use crate::model::status::phase::Phase;
use crate::model::status::{Status, failing};
use crate::resource::condition::Type;
use crate::snapshot::Snapshot;

pub struct Suspect<'a> {
    /// An operator, or `version`.
    pub name: &'a str,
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
    let is_applying = status.is(Phase::ControlPlane) || status.is(Phase::Requested);
    if !is_applying || !(status.may_be_stuck() || status.is_failing()) {
        return Vec::new();
    }
    let waits_for_version = version_operator::is_the_cause(status, snapshot);
    let is_proven = version_operator::is_the_proven_cause(status, snapshot);
    let mut operators: Vec<_> = status.awaited.objects(&status.situation).collect();
    operators.sort_by_key(|operator| !operator.unfinished);

    let mut suspects = Vec::new();
    for operator in operators.iter().filter(|operator| !is_victim(status, operator, &operators)) {
        let complaints = operator.object.faults().map(|fault| fault.message.as_str());
        let suspect = Suspect {
            name: operator.name(),
            complaints: complaints.chain(version_operator::complaint_about(status, operator.name())).collect(),
            progressing: operator.object.status.conditions.when_true(Type::Progressing).map(|c| c.message.as_str()),
        };
        let only_waits = is_proven && suspect.progressing.is_none();
        if !suspect.complaints.is_empty() || (status.may_be_stuck() && !only_waits) {
            suspects.push(suspect);
        }
    }
    if waits_for_version {
        let complaints = version_operator::complaint_about(status, VERSION).into_iter().collect();
        suspects.push(Suspect { name: VERSION, complaints, progressing: None });
    }
    suspects
}

/// Whether another of `awaited` is broken, and breaks this one's pods with it.
fn is_victim(status: &Status, operator: &Operator, awaited: &[&Operator]) -> bool {
    let awaited = |name: &str| awaited.iter().find(|other| other.name() == name);
    let is_broken = |name| awaited(name).is_some_and(|other| failing::operator(&status.situation, other).is_some());
    let of_network = !operator.unfinished
        && awaited("network").is_some_and(|network| network.unfinished && network.object.is_unhealthy());
    match operator.name() {
        "console" => of_network || is_broken("ingress") || is_broken("authentication"),
        "authentication" => of_network || is_broken("ingress"),
        _ => of_network,
    }
}
