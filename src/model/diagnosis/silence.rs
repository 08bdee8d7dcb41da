//! Signs that the cluster-version operator is down. It has no heartbeat: if it dies, its last status stays.

use super::commands;
use super::finding::{Finding, FindingKind};
use crate::model::facts::levels::VERSION;
use crate::model::status::Status;
use crate::model::status::phase::Phase;
use jiff::SignedDuration;

/// One of its passes takes up to eight minutes, and its message can trail by that much.
const SUSPECT_AFTER: SignedDuration = SignedDuration::from_mins(10);

pub fn finding(status: &Status) -> Option<Finding> {
    let troubled = status.judgement.verdict.is_slow_or_stalled();
    let quiet = troubled || status.situation.has_lasted(status.judgement.last_progress, SUSPECT_AFTER);
    let message = match status.phase? {
        Phase::Requested if troubled => {
            "The release was asked for, but the cluster-version operator has not begun to apply it."
        }
        Phase::ControlPlane if quiet && !status.awaited.operators.is_empty() && !someone_works(status) => {
            "No awaited operator is Progressing or named by the cluster-version operator. \
             Check that it is running: if it dies, its last status stays and looks plausible."
        }
        _ => return None,
    };
    Some(
        Finding::new(FindingKind::VersionOperatorSilent, VERSION, message.into(), commands::VERSION_OPERATOR_LOGS)
            .blocking(true),
    )
}

fn someone_works(status: &Status) -> bool {
    let (situation, awaited) = (&status.situation, &status.awaited);
    let ledger = situation.ledger;
    awaited.objects(situation).any(|operator| operator.object.progressing().is_some())
        || situation.facts.operators.named.iter().any(|name| awaited.has(name))
        || ledger.control_plane.regressions.recent(situation.now).any(|(name, _)| awaited.has(name))
        || ledger.rollout.is_under_way()
        || awaited.version_failure.is_some()
}
