//! One thing that a paste says about one object.

use crate::resource::api::Resource;
use crate::resource::cluster_version::HistoryEntry;
use crate::resource::condition::{Condition, Type};
use crate::resource::{Kind, Object, Pod};
use jiff::{SignedDuration, Timestamp};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Topic {
    /// The text does not say. What it says may tell.
    #[default]
    Unknown,
    /// An object of a kind that is not read, such as a Deployment, which has conditions of the same names.
    Foreign,
    Version,
    Operator(String),
    Pool(String),
    Node(String),
}

impl Topic {
    pub fn of(kind: Option<Kind>, name: &str) -> Self {
        match kind {
            Some(Kind::ClusterVersion) => Self::Version,
            Some(_) if name.is_empty() => Self::Unknown,
            Some(Kind::ClusterOperator) => Self::Operator(name.into()),
            Some(Kind::Pool) => Self::Pool(name.into()),
            Some(Kind::Node) => Self::Node(name.into()),
            _ => Self::Foreign,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Clue {
    /// A whole object, from a YAML or JSON document among the text.
    Whole(Object),
    /// Its time may be given as an age. Any of its fields may be missing.
    Condition(Topic, Condition, Option<SignedDuration>),
    /// A command asked for it in full. That alone does not show that it exists.
    Described(Topic),
    /// A table begins.
    Heading,
    Version(VersionClue),
    /// Empty if the operator reports none.
    OperatorVersion {
        operator: String,
        version: String,
    },
    /// Some of the row's cells are empty, and there is no telling which.
    AmbiguousRow {
        operator: String,
    },
    Pool(String, PoolClue),
    /// The name is empty if the text does not give it.
    Node(String, NodeClue),
    Pod(Box<Pod>),
    /// The scheduler's message, which does not name its pod.
    Unschedulable(String),
}

#[derive(Clone, Debug)]
pub enum VersionClue {
    /// `status` is empty if it is missing or not understood.
    Row {
        version: String,
        progressing: bool,
        since: Option<SignedDuration>,
        status: String,
    },
    /// Its Progressing message.
    Sentence(String),
    /// The release that was last completed.
    From(String),
    StartedAgo(SignedDuration),
    Installing,
    ToMultiArchitecture,
    /// An update, and not the install, ended with this release, and took so long. Empty if the text does not say which.
    Completed(String, Option<Timestamp>, Option<SignedDuration>),
    Requested(String),
    /// The entries of the history follow, the newest first.
    HistoryBegins,
    HistoryEntry(HistoryEntry),
}

#[derive(Clone, Debug)]
pub enum PoolClue {
    Total(u32),
    Updated(u32),
    Degraded(u32),
    Paused(bool),
    /// Its counts are of nodes on the target release, and not on whichever configuration the pool has.
    CountsTheRelease,
}

#[derive(Clone, Debug)]
pub enum NodeClue {
    Roles(Vec<String>),
    Kubelet(String),
    Cordoned(bool),
    /// Why its update fails. Empty if the text does not say.
    Failure(String),
}

impl Clue {
    /// A condition of which only the status is known.
    pub fn holds(topic: Topic, r#type: Type, holds: bool) -> Self {
        Self::Condition(topic, Condition::new(r#type, holds, None), None)
    }
    /// The free text that ends it, if it has any.
    pub fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Condition(_, condition, _) => Some(&mut condition.message),
            Self::Node(_, NodeClue::Failure(text)) | Self::Unschedulable(text) => Some(text),
            _ => None,
        }
    }

    /// The operator, pool, node or pod that it is about.
    pub fn subject(&self) -> Option<(Kind, String)> {
        Some(match self {
            Self::Condition(Topic::Operator(name), ..)
            | Self::OperatorVersion { operator: name, .. }
            | Self::AmbiguousRow { operator: name } => (Kind::ClusterOperator, name.clone()),
            Self::Condition(Topic::Pool(name), ..) | Self::Pool(name, _) => (Kind::Pool, name.clone()),
            Self::Condition(Topic::Node(name), ..) | Self::Node(name, _) => (Kind::Node, name.clone()),
            Self::Pod(pod) => (Kind::Pod, pod.key()),
            _ => return None,
        })
    }

    pub fn time(&self) -> Option<Timestamp> {
        match self {
            Self::Condition(_, condition, _) => condition.last_transition_time,
            Self::Version(VersionClue::Completed(_, time, _)) => *time,
            Self::Version(VersionClue::HistoryEntry(entry)) => entry.started_time.max(entry.completion_time),
            _ => None,
        }
    }
}
