//! The operators: which of them belong to the release, which lag, and whose turn it is.

use super::condition::Condition;
use super::levels::{self, Levels};
use super::upgrade::Upgrade;
use jiff::Timestamp;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Operator {
    pub name: String,
    pub version: Option<String>,
    /// The input speaks of this operator, but does not list its versions.
    pub version_is_unknown: bool,
    /// How many of its own and its operands' versions are the target.
    pub versions_on_target: usize,
    /// The run level that this one look suggests. The journal may know better from earlier looks.
    pub level: u8,
    /// It is part of the release. Third parties, leftovers and those whose wait an override skips are not.
    pub counted: bool,
    /// It counts, and its `operator` version is not the target.
    pub lagging: bool,
    /// It lags, or one of its operands does. openshift-apiserver's takes six minutes longer than its operator.
    pub unfinished: bool,
    /// An override in the ClusterVersion keeps its Deployment on the old release.
    pub is_unmanaged: bool,
    /// The conditions that make the cluster-version operator wait: unavailable first, then Degraded.
    pub faults: Vec<Condition>,
    /// All of its faults say that a master which is not Ready is the reason.
    pub misses_a_master: bool,
    pub is_available: bool,
    pub healthy_since: Option<Timestamp>,
    pub progressing: Option<Condition>,
    /// When it last stopped Progressing, unless it is now.
    pub idle_since: Option<Timestamp>,
    /// The counts in its Progressing message.
    pub rollouts: Vec<Rollout>,
    /// That message names a workload, with or without a count.
    pub names_a_workload: bool,
    /// When the operator itself last saw one of its workloads change. Only network says.
    pub workload_changed: Option<Timestamp>,
}

/// How many of a workload's pods have been updated.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Rollout {
    pub workload: String,
    pub updated: u32,
    pub total: u32,
    /// Nearly all of the operator's time goes on workloads like this one.
    #[serde(skip)]
    pub is_main: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Operators {
    /// In the order of their names.
    pub all: Vec<Operator>,
    pub levels: Levels,
    /// Those that the cluster-version operator says it waits for.
    pub named: Vec<String>,
    /// The lowest run level that has not finished.
    pub frontier: Option<u8>,
    /// The run level that is being updated.
    pub turn: Option<u8>,
    /// That level shows that the cluster-version operator has reached it.
    pub turn_has_begun: bool,
}

/// How far the machine-config operator has come. It renders the pools' configurations, and so reboots the nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MachineConfig {
    /// It is Progressing towards this upgrade's target.
    pub at_work: bool,
    pub began_at: Option<Timestamp>,
    pub finished: bool,
}

impl Rollout {
    pub fn remaining(&self) -> u32 {
        self.total - self.updated
    }

    pub fn share(&self) -> f64 {
        f64::from(self.updated) / f64::from(self.total)
    }
}

impl Operator {
    pub fn is_unhealthy(&self) -> bool {
        !self.faults.is_empty()
    }

    /// Healthy, and not Progressing.
    pub fn is_settled(&self) -> bool {
        !self.is_unhealthy() && self.progressing.is_none()
    }

    pub fn progressing_since(&self) -> Option<Timestamp> {
        self.progressing.as_ref()?.since
    }

    /// When it went Progressing, if that was in this upgrade.
    pub fn at_work_since(&self, upgrade: &Upgrade) -> Option<Timestamp> {
        upgrade.since_start(self.progressing_since())
    }

    /// The rollout that says most about how far the operator is.
    pub fn leading_rollout(&self) -> Option<&Rollout> {
        self.rollouts.iter().max_by_key(|rollout| (rollout.is_main, rollout.remaining()))
    }
}

impl Operators {
    pub fn get(&self, name: &str) -> Option<&Operator> {
        let index = self.all.binary_search_by(|operator| operator.name.as_str().cmp(name)).ok()?;
        Some(&self.all[index])
    }

    /// Also of an operator that has no object.
    pub fn level(&self, name: &str) -> u8 {
        self.get(name).map_or(self.levels.level(name), |operator| operator.level)
    }

    pub fn counted(&self) -> impl Iterator<Item = &Operator> + Clone {
        self.all.iter().filter(|operator| operator.counted)
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.named.iter().any(|named| named == name)
    }

    pub fn lowest_named_level(&self) -> Option<u8> {
        self.named.iter().map(|name| self.level(name)).min()
    }

    /// The unfinished operators of the level whose turn it is.
    pub fn in_turn(&self) -> impl Iterator<Item = &Operator> + Clone {
        let at_level = self.counted().filter(|operator| Some(operator.level) == self.turn);
        at_level.filter(|operator| operator.unfinished || (self.frontier.is_none() && self.is_named(&operator.name)))
    }

    /// The same, and any that the cluster-version operator names: a release may order them otherwise than we know.
    pub fn being_updated(&self) -> impl Iterator<Item = &Operator> {
        let out_of_turn = self.counted().filter(|operator| operator.unfinished && Some(operator.level) != self.turn);
        self.in_turn().chain(out_of_turn.filter(|operator| self.is_named(&operator.name)))
    }

    pub fn networking_lags(&self) -> bool {
        self.all.iter().any(|operator| operator.unfinished && levels::is_networking(&operator.name))
    }
}
