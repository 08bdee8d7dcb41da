//! The one report that every output is drawn from. Its JSON form is a public contract (docs/json.md).

use jiff::Timestamp;
use serde::{Serialize, Serializer};

/// Declares an enum whose names are public: in JSON, in metric labels and on the page.
macro_rules! public_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        pub enum $name {
            $(#[serde(rename = $text)] $variant),+
        }

        #[allow(dead_code, reason = "not every enum becomes a state set")]
        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),+
                }
            }
        }
    };
}

public_enum!(Phase {
    Idle = "idle",
    Installing = "installing",
    Requested = "requested",
    ControlPlane = "control_plane",
    Workers = "workers",
});
public_enum!(Verdict {
    Ok = "ok",
    Slow = "slow",
    Stalled = "stalled",
    Refused = "refused",
    Paused = "paused",
    Unknown = "unknown",
});
public_enum!(OperatorState { Updated = "updated", Awaited = "awaited", Queued = "queued", Ignored = "ignored" });
public_enum!(StageState { Done = "done", Active = "active", Queued = "queued" });
public_enum!(Step { Draining = "draining", Updating = "updating", Rebooting = "rebooting" });
public_enum!(SourceState { Up = "up", Down = "down", Forbidden = "forbidden", Absent = "absent" });
public_enum!(
    /// Where the report's time comes from.
    TimeSource {
        Now = "now",
        Given = "given",
        Archive = "archive",
        Heartbeat = "heartbeat",
        NewestTime = "newest_time",
        Recording = "recording",
        Simulation = "simulation",
    }
);
public_enum!(
    /// From the deepest cause to the most general remark, which is the order that findings are shown in.
    FindingKind {
        ReleaseRefused = "release_refused",
        DrainBlocked = "drain_blocked",
        NodeDegraded = "node_degraded",
        PoolPaused = "pool_paused",
        NodeUnavailable = "node_unavailable",
        NodeSlow = "node_slow",
        PoolDegraded = "pool_degraded",
        VersionRegressed = "version_regressed",
        VersionOperatorFailing = "version_operator_failing",
        OperatorUnhealthy = "operator_unhealthy",
        OperatorSlow = "operator_slow",
        PoolSlow = "pool_slow",
        VersionOperatorSilent = "version_operator_silent",
        StatusDisagrees = "status_disagrees",
        PreviousIncomplete = "previous_incomplete",
        ObjectMalformed = "object_malformed",
    }
);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(serialize_with = "whole_seconds")]
    pub at: Timestamp,
    pub at_source: TimeSource,
    pub simulated: bool,
    pub phase: Option<Phase>,
    pub verdict: Verdict,
    pub from: Option<String>,
    pub target: Option<String>,
    pub progress: Option<f64>,
    pub control_plane_progress: Option<f64>,
    /// The input left operators out, so the truth may be higher.
    pub progress_is_lower_bound: bool,
    pub reported_progress: Option<f64>,
    #[serde(serialize_with = "whole_seconds")]
    pub started_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub last_progress_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub estimated_completion_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub refused_at: Option<Timestamp>,
    pub waiting_on: Vec<String>,
    pub waiting_on_pools: Vec<String>,
    pub findings: Vec<Finding>,
    pub notes: Vec<String>,
    pub operators: Vec<Operator>,
    /// The ClusterVersion's own Failing=True and ReleaseAccepted=False.
    pub version_stuck: Vec<Stuck>,
    pub stages: Vec<Stage>,
    pub pools: Vec<Pool>,
    pub past_upgrades: Vec<PastUpgrade>,
    pub sources: Vec<Source>,
    #[serde(skip)]
    pub samples: Vec<Sample>,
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
    pub updated_at: Option<Timestamp>,
    pub stuck: Vec<Stuck>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stuck {
    pub condition: &'static str,
    #[serde(serialize_with = "whole_seconds")]
    pub since: Option<Timestamp>,
    pub seconds: Option<i64>,
    pub reason: Option<String>,
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stage {
    pub name: &'static str,
    pub state: StageState,
    #[serde(serialize_with = "whole_seconds")]
    pub started_at: Option<Timestamp>,
    #[serde(serialize_with = "whole_seconds")]
    pub finished_at: Option<Timestamp>,
    pub operators: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pool {
    pub name: String,
    pub paused: bool,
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

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NodeInFlight {
    pub name: String,
    pub step: Step,
    #[serde(serialize_with = "whole_seconds")]
    pub since: Option<Timestamp>,
    pub degraded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub subject: String,
    pub message: String,
    pub next: String,
    /// It is about what the upgrade is waiting on.
    pub blocking: bool,
    /// The node that it is about, if any.
    pub node: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PastUpgrade {
    pub from: String,
    pub target: String,
    #[serde(serialize_with = "whole_seconds")]
    pub started_at: Timestamp,
    pub seconds: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub resource: &'static str,
    pub state: SourceState,
    #[serde(serialize_with = "whole_seconds")]
    pub lost_at: Option<Timestamp>,
    pub malformed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub at: Timestamp,
    pub progress: f64,
    pub reported: Option<f64>,
}

impl Report {
    /// Says where the time comes from. One taken from the input's newest time cannot show a silent stall.
    pub fn timed_by(mut self, source: TimeSource) -> Self {
        self.at_source = if self.simulated { TimeSource::Simulation } else { source };
        if source == TimeSource::NewestTime && self.is_upgrading() {
            if self.verdict == Verdict::Ok {
                self.verdict = Verdict::Unknown;
            }
            self.estimated_completion_at = None;
            let note = "The input does not say when it was taken, so a silent stall would not show. \
                        If it is fresh, add `--at now`; otherwise give its time with `--at`.";
            self.notes.push(note.into());
        }
        self
    }

    pub fn is_upgrading(&self) -> bool {
        matches!(self.phase, Some(Phase::Requested | Phase::ControlPlane | Phase::Workers))
    }

    /// The deepest finding about what the upgrade waits on, unless all is well.
    pub fn cause(&self) -> Option<&Finding> {
        self.findings.first().filter(|finding| finding.blocking && self.verdict != Verdict::Ok)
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

fn whole_seconds<T: Copy + Into<Option<Timestamp>>, S: Serializer>(time: &T, output: S) -> Result<S::Ok, S::Error> {
    (*time).into().map(|time| format!("{time:.0}")).serialize(output)
}
