//! The release that is being applied, or was applied last, and the one that has only been asked for.

use super::condition::Condition;
use crate::model::words::public_enum;
use crate::version;
use jiff::{SignedDuration, Timestamp};

/// One pass of the cluster-version operator takes up to eight minutes, so it acts and speaks this late at most.
pub const VERSION_OPERATOR_TRAILS_BY: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Installing,
    Applying,
    /// The control plane is on the target. Workers may follow for hours.
    Applied,
}

public_enum!(UpdateKind {
    NewVersion = "new_version",
    /// The same version, from a release image for several architectures.
    MultiArchitecture = "multi_architecture",
    /// The same version, from another release image.
    NewImage = "new_image",
    /// Back to the last completed version, from an update that was abandoned.
    Rollback = "rollback",
});

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Upgrade {
    /// `None` when the input shows nothing of it.
    pub state: Option<State>,
    pub from: Option<String>,
    pub target: Option<String>,
    /// As the cluster dates it, which may be later than the report's time.
    pub started: Option<Timestamp>,
    /// The same, without any time for which the release was refused.
    pub accepted: Option<Timestamp>,
    /// From this upgrade's entry back to the oldest.
    pub history: Vec<Attempt>,
    /// There is no history to go by, so all of this comes from operators and nodes.
    pub is_inferred: bool,
    /// In an inferred upgrade, only some of the masters have taken the release.
    pub masters_differ: bool,
    pub is_multi_architecture: bool,
    /// What the ClusterVersion says in its Progressing condition, and its own figure in that message.
    pub message: String,
    pub reported_progress: Option<f64>,
    pub failing: Option<Condition>,
    /// Set if that failure is of the cluster-version operator's own work, and not its report of an operator's fault.
    pub manifest_failure: Option<ManifestFailure>,
}

/// One entry of the ClusterVersion's history.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub version: String,
    pub image: String,
    /// This covers the control plane only.
    pub is_completed: bool,
    pub started: Option<Timestamp>,
    /// When it was completed or abandoned.
    pub ended: Option<Timestamp>,
}

/// The cluster-version operator cannot apply a manifest, or roll out a Deployment.
#[derive(Clone, Debug, PartialEq)]
pub struct ManifestFailure {
    pub condition: Condition,
    /// The operators whose Deployments do not roll out, and `version` for any other failure.
    pub blamed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// A version, or a pull spec if no version is known.
    pub release: Option<String>,
    pub since: Option<Timestamp>,
    /// The condition in which the cluster refuses it.
    pub refusal: Option<Condition>,
    pub download_error: Option<DownloadError>,
}

/// What the pod that downloads a release is failing with.
#[derive(Clone, Debug, PartialEq)]
pub struct DownloadError {
    pub message: String,
    /// Between two attempts to pull, the message may say only that the kubelet is backing off.
    pub gives_reason: bool,
}

impl ManifestFailure {
    pub fn blames(&self, operator: &str) -> bool {
        self.blamed.iter().any(|name| name == operator)
    }
}

impl Attempt {
    /// Its version, or its image until the version is known.
    pub fn release(&self) -> &str {
        if self.version.is_empty() { &self.image } else { &self.version }
    }
}

impl Upgrade {
    /// Whether this comes from the ClusterVersion.
    pub fn has_history(&self) -> bool {
        self.state.is_some() && !self.is_inferred
    }

    pub fn is_installing(&self) -> bool {
        self.state == Some(State::Installing)
    }

    pub fn is_applying(&self) -> bool {
        self.state == Some(State::Applying)
    }

    pub fn is_applied(&self) -> bool {
        self.state == Some(State::Applied)
    }

    pub fn completed(&self) -> Option<Timestamp> {
        self.history.first().filter(|entry| entry.is_completed)?.ended
    }

    /// False of the install, which no node has to catch up with.
    pub fn follows_a_release(&self) -> bool {
        self.history.iter().skip(1).any(|entry| entry.is_completed)
    }

    /// The attempts between the last Completed update and this one.
    pub fn abandoned(&self) -> impl Iterator<Item = &Attempt> {
        self.history.iter().skip(1).take_while(|entry| !entry.is_completed)
    }

    pub fn is_target(&self, version: Option<&str>) -> bool {
        version.is_some() && version == self.target.as_deref()
    }

    /// A multi-arch migration, a rebuilt image or a rollback: being on the target version does not show a rollout.
    pub fn keeps_version(&self) -> bool {
        self.is_target(self.from.as_deref())
    }

    /// Every operator is on the target version from the first second.
    pub fn is_invisible_in_versions(&self) -> bool {
        self.keeps_version() && self.abandoned().all(|entry| self.is_target(Some(&entry.version)))
    }

    pub fn kind(&self) -> UpdateKind {
        if !self.keeps_version() {
            UpdateKind::NewVersion
        } else if !self.is_invisible_in_versions() {
            UpdateKind::Rollback
        } else {
            self.kind_within_version()
        }
    }

    /// Of an update that keeps the version, even if it has only been asked for.
    pub fn kind_within_version(&self) -> UpdateKind {
        if self.is_multi_architecture { UpdateKind::MultiArchitecture } else { UpdateKind::NewImage }
    }

    /// Whether `kubelet` can only have come with this release, since it is of the target's new minor version.
    pub fn brings_kubelet(&self, kubelet: &str) -> bool {
        let minor = |release: &Option<String>| release.as_deref().and_then(version::kubernetes_minor);
        minor(&self.from).is_some()
            && minor(&self.from) < minor(&self.target)
            && minor(&self.target) == version::kubernetes_minor(kubelet)
    }

    /// `time`, if it is within this upgrade.
    pub fn since_start(&self, time: Option<Timestamp>) -> Option<Timestamp> {
        time.filter(|time| self.started.is_none_or(|started| *time >= started))
    }
}
