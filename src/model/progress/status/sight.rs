//! Whether enough is in sight for a verdict.

use super::rest::Workers;
use super::situation::Situation;
use crate::model::view::visibility::{Unseen, Watched};
use crate::model::words::public_enum;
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

/// What it means that kinds which the verdict needs are out of sight.
pub struct Blindness {
    needed: Vec<Unseen>,
    /// The last verdict stays through a short outage. An exporter that has just started has no last verdict, and says
    /// `unknown`.
    pub voids_verdict: bool,
    pub freshness: Freshness,
    /// A kind that the verdict needs, and that has been forbidden for so long that waiting will not help.
    pub forbidden: Option<Watched>,
}

impl Blindness {
    pub fn of(situation: &Situation, workers: Option<Workers>) -> Self {
        let view = situation.view;
        let just_back =
            view.coverage.continues && !situation.has_lasted(view.visibility.essentials_since, LATE_KINDS_GET);
        let pools_decide = workers.is_some_and(|workers| workers != Workers::FinishedByNodes);
        let is_needed = |unseen: &&Unseen| {
            unseen.kind.is_essential()
                || (unseen.may_return && just_back)
                || (unseen.kind == view.pools_are_shown_by() && pools_decide)
                || workers == Some(Workers::Unknown)
        };
        let needed: Vec<_> = view.visibility.unseen.iter().filter(is_needed).copied().collect();

        let has_lasted = |unseen: &Unseen, span| situation.has_lasted(Some(unseen.since), span);
        let voids_verdict =
            needed.iter().any(|unseen| !unseen.seen_before || has_lasted(unseen, situation.thresholds.unknown));
        let forbidden = needed.iter().find(|unseen| unseen.forbidden && has_lasted(unseen, FORBIDDEN_FOR_GOOD_AFTER));
        let freshness = if needed.is_empty() {
            Freshness::Current
        } else if view.upgrade.is_applied() && needed.iter().all(|unseen| !unseen.kind.is_essential()) {
            Freshness::ControlPlaneOnly
        } else {
            Freshness::Stale
        };
        Self { forbidden: forbidden.map(|unseen| unseen.kind), needed, voids_verdict, freshness }
    }

    /// When the cluster was last seen whole, unless it is now. A kind that has never been in sight stops no time.
    pub fn last_seen(&self) -> Option<Timestamp> {
        self.needed
            .iter()
            .filter(|unseen| unseen.seen_before || unseen.kind.is_essential())
            .map(|unseen| unseen.since)
            .min()
    }

    pub fn since(&self) -> Option<Timestamp> {
        self.needed.iter().map(|unseen| unseen.since).min()
    }
}
