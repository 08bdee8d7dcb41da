//! The operators at which the update would stop.

use super::finding::{Effect, Finding, Kind, is_recent};
use crate::model::diagnosis::commands;
use crate::model::diagnosis::wording::{coded_explanation, lasting};
use crate::model::facts::homes::Home;
use crate::model::facts::levels::VERSION;
use crate::model::facts::operators::Operator;
use crate::model::status::situation::Situation;
use crate::resource::condition::{Condition, Type};

pub fn findings(situation: &Situation) -> Vec<Finding> {
    let operators = &situation.facts.operators;
    let mut findings: Vec<_> = operators.all.iter().filter_map(|operator| unhealthy(situation, operator)).collect();
    findings.extend(operators.counted().filter_map(|operator| unmanaged(situation, operator)));
    findings.extend(failing(situation));
    findings
}

fn may_pass(situation: &Situation, fault: &Condition) -> bool {
    is_recent(situation, fault.last_transition_time, situation.thresholds.failing_after)
}

fn unhealthy(situation: &Situation, operator: &Operator) -> Option<Finding> {
    let (name, fault) = (operator.name(), operator.object.faults().min_by_key(|fault| may_pass(situation, fault))?);
    let state = if fault.r#type == Type::Available { "unavailable" } else { "Degraded" };
    let lasting = lasting(situation, fault.last_transition_time);
    let message = format!("Operator {name} is {state}{lasting}{}.", coded_explanation(fault));
    let (effect, remedy) = if !operator.counted {
        (Effect::Advice, "It is not of the release, so the update will not wait for it.")
    } else if may_pass(situation, fault) {
        (Effect::Advice, "That may pass. If it lasts, the update will stop at this operator.")
    } else {
        (Effect::Stalls, "Mend it first: the update stops at an unhealthy operator.")
    };
    Some(Finding::new(Kind::OperatorUnhealthy, name, effect, message, remedy, commands::describe_operator(name)))
}

fn unmanaged(situation: &Situation, operator: &Operator) -> Option<Finding> {
    let (name, home) = (operator.name(), Home::of(operator.name())?);
    situation.facts.upgrade.is_unmanaged("Deployment", &home.namespace(), home.deployment).then(|| {
        let message = format!("An override would keep operator {name} on this release, and the update waits for it.");
        let remedy = "Remove the override of its Deployment.";
        Finding::new(Kind::OperatorUnmanaged, name, Effect::Stalls, message, remedy, commands::OVERRIDES)
    })
}

fn failing(situation: &Situation) -> Option<Finding> {
    let facts = situation.facts;
    let fault = facts.upgrade.conditions().when_true(Type::Failing)?;
    let blames_operators = fault.reason.starts_with("ClusterOperator");
    let is_a_refusal = facts.request.as_ref().is_some_and(|request| request.refusal.as_ref() == Some(fault));
    if is_a_refusal || (blames_operators && facts.coverage.all_operators) {
        return None;
    }
    let lasting = lasting(situation, fault.last_transition_time);
    let message = format!("The ClusterVersion is Failing{lasting}{}.", coded_explanation(fault));
    let (effect, next) = (Effect::stalls_if(!may_pass(situation, fault)), commands::version_operator(facts));
    let remedy = "Mend it first: the update would fail at the same place.";
    Some(Finding::new(Kind::VersionOperatorFailing, VERSION, effect, message, remedy, next))
}
