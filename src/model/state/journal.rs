//! Format 1 of the journal, apart from its pools and nodes.

use super::common::{Fault, Period, Step, Subject, When, is_false};
use super::machines::{Nodes, Pools};
use super::mirror::{Mirror, mirror};
use crate::model::progress::journal::dating::Seen;
use crate::model::progress::journal::reached::Reached;
use crate::model::progress::journal::{
    self, chart, control_plane, gaps, machine_config, regressions, request, rollouts,
};
use crate::model::view::condition::Condition;
use crate::model::view::levels::VERSION;
use crate::model::view::upgrade::ManifestFailure;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Journal {
    upgrade: Upgrade,
    looks: Looks,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first_sight: Option<Timestamp>,
    request: Option<Request>,
    reached: Vec<Milestone>,
    /// More milestones. This release leaves it empty, but release 0.3.0 cannot open a state that lacks it.
    reached_before_restart: Vec<Milestone>,
    control_plane: ControlPlane,
    machine_config: MachineConfig,
    pools: Pools,
    nodes: Nodes,
    gaps: Vec<Gap>,
    chart: Chart,
}

impl Mirror<journal::Journal> for Journal {
    fn save(journal: &journal::Journal) -> Self {
        Self {
            upgrade: Mirror::save(&journal.upgrade),
            looks: Mirror::save(&journal.looks),
            first_sight: journal.first_sight,
            request: Mirror::save(&journal.request),
            reached: Mirror::save(&journal.reached),
            reached_before_restart: Vec::new(),
            control_plane: Mirror::save(&journal.control_plane),
            machine_config: Mirror::save(&journal.machine_config),
            pools: Mirror::save(&journal.pools),
            nodes: Mirror::save(&journal.nodes),
            gaps: Mirror::save(&journal.gaps),
            chart: Mirror::save(&journal.chart),
        }
    }

    fn restore(mut self) -> journal::Journal {
        self.nodes.migrate_node_pools(&self.pools);
        journal::Journal {
            upgrade: self.upgrade.restore(),
            looks: self.looks.restore(),
            first_sight: self.first_sight,
            request: self.request.restore(),
            reached: [self.reached_before_restart, self.reached].concat().restore(),
            control_plane: self.control_plane.restore(),
            machine_config: self.machine_config.restore(),
            pools: self.pools.restore(),
            nodes: self.nodes.restore(),
            gaps: self.gaps.restore(),
            chart: self.chart.restore(),
        }
    }
}

mirror! {
    Upgrade = journal::UpgradeRecord {
        release: Option<String>,
        started: Option<Timestamp>,
        completed: Option<Timestamp>,
        from: Option<String>,
        target: Option<String>,
        is_invisible_in_versions: bool,
    }
    Looks = journal::Looks { version: Look, control_plane: Look, pools: Look, nodes: Look }
    Request = request::RequestRecord {
        release: Option<String>,
        made: When,
        refused_at: Option<Timestamp>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        download_error: Option<String>,
    }
    MachineConfig = machine_config::MachineConfigRecord { turn: Option<When>, begun: bool, finished: bool }
    Gap = gaps::GapRecord {
        period: Period,
        why: String,
        #[serde(default, skip_serializing_if = "is_false")]
        is_partial: bool,
    }
    Chart = chart::Chart { highest_overall: f64, highest_control_plane: f64, samples: Vec<Sample> }
    Sample = chart::Sample { at: Timestamp, progress: f64, reported: Option<f64> }

    ControlPlane = control_plane::ControlPlane {
        progress: Option<When>,

        operators: BTreeMap<String, Operator>,
        regressions: BTreeMap<String, Option<Regression>>,
        rollouts: Rollouts,
        named: Vec<String>,
        named_since: Option<Timestamp>,
        version_failure: Option<VersionFailure>,
    }
    Operator = control_plane::OperatorRecord {
        level: u8,
        #[serde(default, skip_serializing_if = "is_false")]
        was_named: bool,
        is_deleted: bool,
        fault: Option<Fault>,
    }
    Regression = regressions::Regression { at: Timestamp, version: String, times: usize, returned_at: Option<Timestamp> }
    Rollouts = rollouts::Rollouts { operators: BTreeMap<String, Counts> }
    Counts = rollouts::Counts {
        workloads: BTreeMap<String, Workload>,
        share: f64,
        counting_since: Option<Timestamp>,
        stopped_counting_at: Option<Timestamp>,
    }
    Workload = rollouts::Workload { fewest_remaining: u32, updated: u32, began_late: bool, is_inherited: bool }
    VersionFailure = control_plane::VersionFailure {
        fault: Fault,
        #[serde(rename = "condition")]
        shown: Failing,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Look {
    First,
    AfterOutage { since: Timestamp },
    Watching,
}

impl Mirror<Seen> for Look {
    fn save(seen: &Seen) -> Self {
        match seen.lost_since() {
            Some(since) => Self::AfterOutage { since },
            None if seen.ever() => Self::Watching,
            None => Self::First,
        }
    }

    fn restore(self) -> Seen {
        match self {
            Self::First => Seen::default(),
            Self::AfterOutage { since } => Seen::until(Some(since)),
            Self::Watching => Seen::until(None),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Milestone {
    subject: Subject,
    step: Step,
    when: Option<When>,
}

impl Mirror<Reached> for Vec<Milestone> {
    fn save(reached: &Reached) -> Self {
        let steps = reached.0.iter().flat_map(|(subject, steps)| steps.iter().map(move |step| (subject, step)));
        let save = |(subject, (step, when))| Milestone {
            subject: Subject::save(subject),
            step: Step::save(step),
            when: Mirror::save(when),
        };
        steps.map(save).collect()
    }

    fn restore(self) -> Reached {
        let mut reached = Reached::default();
        for Milestone { subject, step, when } in self {
            reached.set(subject.restore(), step.restore(), when.restore());
        }
        reached
    }
}

impl Mirror<gaps::Gaps> for Vec<Gap> {
    fn save(gaps: &gaps::Gaps) -> Self {
        Self::save(&gaps.0)
    }

    fn restore(self) -> gaps::Gaps {
        gaps::Gaps(self.restore())
    }
}

impl Mirror<regressions::Regressions> for BTreeMap<String, Option<Regression>> {
    fn save(regressions: &regressions::Regressions) -> Self {
        Self::save(&regressions.0)
    }

    fn restore(self) -> regressions::Regressions {
        regressions::Regressions(self.restore())
    }
}

/// The ClusterVersion's Failing condition, in the API's own shape.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Failing {
    r#type: String,
    status: String,
    reason: String,
    message: String,
    last_transition_time: Option<Timestamp>,
    /// Release 0.3.0 did not save this. It is read again from the cluster as soon as the failure shows.
    blamed: Option<Vec<String>>,
}

impl Mirror<ManifestFailure> for Failing {
    fn save(failure: &ManifestFailure) -> Self {
        let ManifestFailure { condition: Condition { name, reason, message, since }, blamed } = failure.clone();
        Self {
            r#type: name.into(),
            status: "True".into(),
            reason,
            message,
            last_transition_time: since,
            blamed: Some(blamed),
        }
    }

    fn restore(self) -> ManifestFailure {
        let Self { reason, message, last_transition_time: since, blamed, .. } = self;
        let blamed = blamed.unwrap_or_else(|| vec![VERSION.to_owned()]);
        ManifestFailure { condition: Condition { name: "Failing", reason, message, since }, blamed }
    }
}
