//! The one report that every output is drawn from. Its JSON form is a public contract (docs/json.md).

pub use super::explain::cluster::Cluster;
pub use super::explain::findings::commands::Command;
pub use super::explain::findings::link::{Link, LinkKind};
pub use super::explain::findings::{Finding, FindingKind, Trouble};
pub use super::explain::source::{Source, SourceState};
pub use super::explain::stuck::Stuck;
pub use super::explain::updates::Updates;
pub use super::progress::journal::chart::Sample;
pub use super::progress::pace::past::PastUpgrade;
pub use super::progress::status::clock::{ClockName, LimitReason, Verdict};
pub use super::progress::status::estimate::Between;
pub use super::progress::status::nodes::{NodeInFlight, NodeState};
pub use super::progress::status::operators::OperatorState;
pub use super::progress::status::phase::Phase;
pub use super::progress::status::sight::Freshness;
pub use super::progress::status::situation::TimeSource;
pub use super::progress::status::stages::{Stage, StageState};
pub use super::progress::status::verdict::Reason;
pub use super::view::node::Activity;
pub use super::view::operator::Rollout;
pub use super::view::upgrade::UpdateKind;

use super::details::Details;
use super::explain::diagnosis::chain;
use super::explain::readiness::Readiness;
use super::past::History;
use super::progress::history::{Account, Event};
use super::words::whole_seconds;
use jiff::Timestamp;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub cluster: Cluster,
    #[serde(serialize_with = "whole_seconds")]
    pub at: Timestamp,
    pub at_source: TimeSource,
    /// The moment that every statement and duration is about: `at`, or when the cluster was last seen.
    #[serde(serialize_with = "whole_seconds")]
    pub as_of: Timestamp,
    /// The cluster is out of sight, so `as_of` stands still.
    #[serde(skip)]
    pub is_as_last_seen: bool,
    /// What the saved state says, while a new exporter has yet to see the cluster.
    pub last_known: Option<LastKnown>,
    pub simulated: bool,
    pub phase: Option<Phase>,
    pub verdict: Verdict,
    pub verdict_reason: Reason,
    pub limit: Option<Limit>,
    /// A command goes by the limits of the running exporter, whose state it has read.
    pub limits_from_exporter: bool,
    pub freshness: Freshness,
    /// A resource that the verdict needs, and that has been forbidden for too long to be a passing fault.
    pub forbidden: Option<&'static str>,
    pub from: Option<String>,
    pub target: Option<String>,
    pub update_kind: Option<UpdateKind>,
    #[serde(flatten)]
    pub updates: Updates,
    /// Of a release that was asked for, in any phase.
    pub request: Option<Request>,
    pub progress: Option<f64>,
    pub control_plane_progress: Option<f64>,
    /// The input left operators out, so the truth may be higher.
    pub progress_is_lower_bound: bool,
    pub reported_progress: Option<f64>,
    #[serde(serialize_with = "whole_seconds")]
    pub started_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub last_progress_at: Option<Timestamp>,
    /// While the verdict is slow, stalled or refused: since when its cause has stood still, even if other nodes have moved.
    #[serde(serialize_with = "whole_seconds")]
    pub stuck_since: Option<Timestamp>,
    /// The clock that `last_progress_at` belongs to. Other clocks may have moved since.
    #[serde(skip)]
    pub last_progress_of: Option<ClockName>,
    /// Only if its time is not certain.
    pub last_progress_between: Option<Between>,
    #[serde(serialize_with = "whole_seconds")]
    pub estimated_completion_at: Option<Timestamp>,
    /// Only until a node has been timed.
    pub estimated_completion_between: Option<Between>,
    /// When the verdict became `stalled`, while it is.
    #[serde(serialize_with = "whole_seconds")]
    pub stalled_at: Option<Timestamp>,
    /// For each phase of which it is known: since when it has been stalled, if it is. Workers can stall in any phase.
    #[serde(skip)]
    pub stalls: Vec<(Phase, Option<Timestamp>)>,
    #[serde(serialize_with = "whole_seconds")]
    pub refused_at: Option<Timestamp>,
    pub waiting_on: Vec<String>,
    pub waiting_on_pools: Vec<String>,
    pub chain: Vec<Link>,
    pub findings: Vec<Finding>,
    /// The first finding is the best lead, and not known to be the cause.
    pub cause_is_suspect: bool,
    /// The command to run first.
    pub next: Option<String>,
    pub notes: Vec<String>,
    /// The release's operators that are Degraded or unavailable, a Failing `ClusterVersion`, each `pool NAME` that is
    /// Degraded and each `node NAME` that is down.
    pub unhealthy: Vec<String>,
    #[serde(skip)]
    pub completed_releases: Vec<String>,
    pub operators: Vec<Operator>,
    /// The ClusterVersion's own Failing=True and ReleaseAccepted=False.
    pub version_stuck: Vec<Stuck>,
    pub stages: Vec<Stage>,
    pub pools: Vec<Pool>,
    pub timeline: Vec<Event>,
    #[serde(skip)]
    pub this_upgrade: Option<Account>,
    /// Only when idle.
    pub last_upgrade: Option<Account>,
    /// The requests that were withdrawn and the upgrades that were replaced, since the upgrade before. Oldest first.
    #[serde(skip)]
    pub attempts: Vec<Account>,
    /// It has a route of its own.
    #[serde(skip)]
    pub history: History,
    pub past_upgrades: Vec<PastUpgrade>,
    pub sources: Vec<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Details>,
    /// Only at rest. It has a route of its own.
    #[serde(skip)]
    pub readiness: Option<Readiness>,
    #[serde(skip)]
    pub samples: Vec<Sample>,
    /// When the nodes were last in sight, if they are not now. A verdict may do without them, so this can precede `as_of`.
    #[serde(skip)]
    pub nodes_seen_at: Option<Timestamp>,
    /// When the cluster went out of sight, if its control plane was updating then.
    #[serde(skip)]
    pub lost_in_control_plane_at: Option<Timestamp>,
}

/// What makes a change worth a line in a log. It is far cheaper to work out than a report.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub phase: Option<Phase>,
    pub verdict: Verdict,
    pub target: Option<String>,
    pub waiting_on: Vec<String>,
    pub waiting_on_pools: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LastKnown {
    #[serde(serialize_with = "whole_seconds")]
    pub at: Timestamp,
    pub verdict: Verdict,
    /// The upgrade that was in flight then.
    pub upgrade: Account,
    #[serde(skip)]
    pub was_in_control_plane: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Limit {
    pub seconds: i64,
    pub reason: LimitReason,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Request {
    pub release: Option<String>,
    pub refused: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Operator {
    pub name: String,
    pub version: Option<String>,
    pub state: OperatorState,
    pub lagging: bool,
    pub level: Option<u8>,
    #[serde(serialize_with = "whole_seconds")]
    pub started_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub updated_at: Option<Timestamp>,
    pub rollout: Option<Rollout>,
    pub stuck: Vec<Stuck>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pool {
    pub name: String,
    pub paused: bool,
    /// A hosted cluster's node pool that is left on an earlier minor release.
    pub trails: bool,
    /// What its nodes are on while it is paused or trails, or are coming from while they skip a release.
    pub release: Option<String>,
    /// False if a paste lacks the counts, which are then 0.
    pub counted: bool,
    #[serde(skip)]
    pub is_control_plane: bool,
    pub total: u32,
    pub updated: u32,
    pub degraded: u32,
    pub max_unavailable: u32,
    #[serde(serialize_with = "whole_seconds")]
    pub started_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub last_progress_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub finished_at: Option<Timestamp>,
    /// The longest in flight first.
    pub in_flight: Vec<NodeInFlight>,
}

impl Report {
    pub fn standing(&self) -> Standing {
        Standing {
            phase: self.phase,
            verdict: self.verdict,
            target: self.target.clone(),
            waiting_on: self.waiting_on.clone(),
            waiting_on_pools: self.waiting_on_pools.clone(),
        }
    }

    pub fn is_stalled_in(&self, phase: Phase) -> bool {
        self.stalls.iter().any(|(of, since)| *of == phase && since.is_some())
    }

    pub fn is_upgrading(&self) -> bool {
        matches!(self.phase, Some(Phase::Requested | Phase::ControlPlane | Phase::Workers))
    }

    /// The deepest finding about what the upgrade waits on, unless all is well.
    pub fn cause(&self) -> Option<&Finding> {
        chain::cause(&self.findings, self.verdict)
    }

    /// The cause's message, and its operator's if that says more.
    pub fn cause_in_words(&self) -> Option<String> {
        Some(chain::with_operators_words(&self.findings, self.cause()?).message)
    }

    pub fn cause_in_timeless_words(&self) -> Option<String> {
        Some(chain::with_operators_words(&self.findings, self.cause_to_act_on()?).timeless_message)
    }

    pub fn threat(&self) -> Option<&Finding> {
        if self.is_upgrading() { chain::threat(&self.findings, self.verdict) } else { None }
    }

    /// The cause of a slow, stalled or refused upgrade, and not a mere suspect.
    pub fn cause_to_act_on(&self) -> Option<&Finding> {
        match self.verdict {
            Verdict::Slow | Verdict::Stalled | Verdict::Refused => self.cause(),
            Verdict::Ok | Verdict::Paused | Verdict::Unknown => None,
        }
    }

    pub fn operator(&self, name: &str) -> Option<&Operator> {
        self.operators.iter().find(|operator| operator.name == name)
    }

    pub fn operators_in(&self, state: OperatorState) -> impl Iterator<Item = &Operator> {
        self.operators.iter().filter(move |operator| operator.state == state)
    }

    /// The sources that should be in sight and are not.
    pub fn lost_sources(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().filter(|source| matches!(source.state, SourceState::Down | SourceState::Forbidden))
    }
}
