//! Findings about the cluster-version operator: it fails to apply a manifest, or seems to be down.

use super::commands;
use super::finding::{Finding, FindingKind};
use super::wording::{explanation, lasting};
use crate::model::facts::levels::VERSION;
use crate::model::ledger::faults::Fault;
use crate::model::status::Status;
use crate::model::status::phase::Phase;
use crate::prose;
use crate::resource::condition::Type;
use jiff::SignedDuration;

/// It goes through its manifests at least this often, and would have named what it waits for.
const SILENT_AFTER: SignedDuration = SignedDuration::from_mins(10);

pub fn findings(status: &Status) -> Option<Finding> {
    let (kind, message) = match failure(status) {
        Some(failure) => {
            let (lasting, why) = (lasting(&status.situation, failure.since), explanation(&failure.condition));
            (
                FindingKind::VersionOperatorFailing,
                format!("The cluster-version operator has been failing{lasting}{why}."),
            )
        }
        None => (FindingKind::VersionOperatorSilent, silence(status)?),
    };
    Some(Finding::new(kind, VERSION, message, commands::VERSION_OPERATOR_LOGS).blocking(is_the_cause(status)))
}

/// Whether operators that lag and are not at work are only waiting for it.
pub fn is_the_cause(status: &Status) -> bool {
    let operators = &status.situation.facts.operators;
    // Where one operator of a level has moved, the cluster-version operator did get that far.
    let level_is_untouched =
        operators.counted().filter(|operator| Some(operator.level) == operators.turn).all(|operator| operator.lagging);
    let is_silent = status.judgement.verdict.is_slow_or_stalled() && silence(status).is_some();
    status.awaited.has(VERSION) || failure(status).is_some() || (is_silent && level_is_untouched)
}

/// Each retry resets the condition's time, so at first sight a failure looks new. In a stopped upgrade it is not.
fn failure<'a>(status: &Status<'a>) -> Option<&'a Fault> {
    let (situation, ledger) = (&status.situation, status.situation.ledger);
    let has_stopped = status.is(Phase::ControlPlane) && status.judgement.verdict.is_slow_or_stalled();
    if has_stopped && !ledger.rollout.is_under_way() {
        ledger.control_plane.version_failure.at(situation.now)
    } else {
        status.awaited.version_failure
    }
}

fn silence(status: &Status) -> Option<String> {
    const ADVICE: &str = "Check that it is running: if it dies, its last status stays and looks plausible.";
    let troubled = status.judgement.verdict.is_slow_or_stalled();
    let quiet = troubled || status.situation.has_lasted(status.judgement.last_progress, SILENT_AFTER);
    match status.phase? {
        Phase::Requested if troubled => {
            Some("The release was asked for, but the cluster-version operator has not begun to apply it.".into())
        }
        Phase::ControlPlane if status.awaited.message_is_outdated => {
            let named = prose::names(&status.situation.facts.operators.named, 5);
            Some(format!(
                "The cluster-version operator still says that it waits on {named}, where nothing is left to wait for. {ADVICE}"
            ))
        }
        Phase::ControlPlane if quiet && !status.awaited.operators.is_empty() && !shows_life(status) => {
            Some(format!("No awaited operator is Progressing or named by the cluster-version operator. {ADVICE}"))
        }
        _ => None,
    }
}

fn shows_life(status: &Status) -> bool {
    let (situation, awaited) = (&status.situation, &status.awaited);
    let (facts, ledger) = (situation.facts, situation.ledger);
    awaited.objects(situation).any(|operator| operator.object.progressing().is_some())
        || !facts.operators.named.is_empty()
        || facts.upgrade.conditions().when_true(Type::Failing).is_some()
        || ledger.control_plane.version_failure.at(situation.now).is_some()
        || ledger.control_plane.regressions.recent(situation.now).any(|(name, _)| awaited.has(name))
        || ledger.rollout.is_under_way()
}
