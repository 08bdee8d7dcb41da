//! Whether enough is in sight for a verdict.

use super::rest::Workers;
use super::situation::Situation;
use crate::model::facts::visibility::Unseen;
use crate::model::words::public_enum;
use crate::resource::Kind;
use jiff::{SignedDuration, Timestamp};

/// At a start and after an outage the kinds arrive one by one, each after its own backoff. This is how long the last
/// is waited for, before we judge with what we have.
const LATE_KINDS_GET: SignedDuration = SignedDuration::from_mins(5);
/// An API server that is starting says 403 for a moment too.
const FORBIDDEN_FOR_GOOD_AFTER: SignedDuration = SignedDuration::from_secs(45);

public_enum!(
    /// How much of a report rests on data that is in sight now.
    Freshness {
        Current = "current",
        /// The control plane is known to be on the target, but the pools are out of sight.
        ControlPlaneOnly = "control_plane_only",
        Stale = "stale",
    }
);

/// The kinds that the verdict needs and that are out of sight.
pub struct Blindness(Vec<Unseen>);

impl Blindness {
    pub fn of(situation: &Situation, workers: Option<Workers>) -> Self {
        let visibility = &situation.facts.visibility;
        let just_back =
            situation.facts.coverage.continues && !situation.has_lasted(visibility.essentials_since, LATE_KINDS_GET);
        let pools_decide = workers.is_some_and(|workers| workers != Workers::FinishedByNodes);
        let is_needed = |gap: &&Unseen| {
            gap.kind.is_essential()
                || (gap.may_return && just_back)
                || (gap.kind == Kind::Pool && pools_decide)
                || workers == Some(Workers::Unknown)
        };
        Self(visibility.unseen.iter().filter(is_needed).copied().collect())
    }

    pub fn since(&self) -> Option<Timestamp> {
        self.0.iter().map(|gap| gap.since).min()
    }

    /// A verdict outlives a short outage. A watcher that has just started has none to keep.
    pub fn voids_verdict(&self, situation: &Situation) -> bool {
        self.0.iter().any(|gap| !gap.seen_before) || situation.has_lasted(self.since(), situation.thresholds.unknown)
    }

    pub fn freshness(&self, situation: &Situation) -> Freshness {
        if self.0.is_empty() {
            Freshness::Current
        } else if situation.facts.upgrade.is_applied() && self.0.iter().all(|gap| !gap.kind.is_essential()) {
            Freshness::ControlPlaneOnly
        } else {
            Freshness::Stale
        }
    }

    /// A needed kind that waiting will not bring back.
    pub fn forbidden(&self, situation: &Situation) -> Option<Kind> {
        let for_good = |gap: &&Unseen| gap.forbidden && situation.has_lasted(Some(gap.since), FORBIDDEN_FOR_GOOD_AFTER);
        self.0.iter().find(for_good).map(|gap| gap.kind)
    }
}
