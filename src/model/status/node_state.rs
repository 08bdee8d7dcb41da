//! Where one node stands with the release that the answers are about.

use super::phase::Phase;
use super::situation::Situation;
use crate::model::facts::membership::Member;
use crate::model::words::public_enum;

public_enum!(
    /// The most urgent first.
    NodeState {
        Degraded = "degraded",
        Updating = "updating",
        Outdated = "outdated",
        /// Outdated, in a paused pool.
        Paused = "paused",
        Updated = "updated",
        /// No pool manages it, it is joining, or the input does not say.
        Unknown = "unknown",
    }
);

impl NodeState {
    pub fn of(situation: &Situation, phase: Option<Phase>, Member { node, pool }: &Member) -> Self {
        let configuration = node.metadata.annotations.current_config.as_str();
        let is_on_target = |target| target == Some(configuration) && phase != Some(Phase::Requested);
        match situation.ledger.pools.get(pool) {
            _ if node.is_degraded() => Self::Degraded,
            _ if node.is_picked() => Self::Updating,
            _ if configuration.is_empty() => Self::Unknown,
            None => Self::Unknown,
            Some(pool) if pool.rendered && is_on_target(pool.facts.object.target()) => Self::Updated,
            Some(pool) if pool.paused => Self::Paused,
            Some(_) => Self::Outdated,
        }
    }
}
