//! Which upgrade there is and which phase it is in, from the ClusterVersion. History decides, not Progressing.

use super::levels::Levels;
use super::report::Phase;
use crate::resource::cluster_version::{HistoryEntry, Release};
use crate::resource::condition::Type;
use crate::resource::condition::{Condition, Conditions};
use crate::resource::{ClusterVersion, non_empty, progressing, version};
use crate::snapshot::{Origin, Snapshot};
use jiff::Timestamp;

static NO_CONDITIONS: Conditions = Conditions(Vec::new());

#[derive(Clone, Debug)]
pub struct Upgrade<'a> {
    /// `None` when the input shows nothing of it. Never `Workers` here: the pools decide that.
    pub phase: Option<Phase>,
    pub from: Option<&'a str>,
    pub target: Option<&'a str>,
    /// As the cluster dates it, which may be later than the report's time.
    pub started: Option<Timestamp>,
    pub refusal: Option<Refusal<'a>>,
    /// From the entry that is being applied, or was applied last, back to the oldest.
    pub history: &'a [HistoryEntry],
    pub conditions: &'a Conditions,
}

#[derive(Clone, Debug)]
pub struct Refusal<'a> {
    pub release: Option<&'a str>,
    pub condition: &'a Condition,
}

impl<'a> Upgrade<'a> {
    pub fn read(snapshot: &'a Snapshot) -> Self {
        let unknown = Self {
            phase: None,
            from: None,
            target: None,
            started: None,
            refusal: None,
            history: &[],
            conditions: &NO_CONDITIONS,
        };
        match &snapshot.cluster_version {
            Some(cluster_version) => Self::from_history(cluster_version, snapshot),
            None if snapshot.origin.is_continuous() => unknown,
            None => unknown.inferred_from_operators(snapshot),
        }
    }

    fn from_history(cluster_version: &'a ClusterVersion, snapshot: &'a Snapshot) -> Self {
        let status = &cluster_version.status;
        let applying = |history| Self::applying(history, cluster_version);
        let mut upgrade = applying(&status.history);
        match upgrade.phase {
            Some(Phase::Installing) => return upgrade,
            Some(Phase::ControlPlane) => {
                // Before ReleaseAccepted existed, history moved to a release as soon as it was asked for.
                let refusal =
                    old_refusal(&status.conditions).map(|condition| Refusal { release: upgrade.target, condition });
                if (refusal.is_some() || upgrade.is_downloading()) && !upgrade.has_moved(snapshot) {
                    upgrade.phase = Some(Phase::Requested);
                    let earlier = applying(&status.history[1..]);
                    if earlier.phase == Some(Phase::ControlPlane) && earlier.is_half_applied(snapshot) {
                        upgrade = earlier;
                    }
                }
                upgrade.refusal = refusal;
            }
            _ => {}
        }

        let invalid = status.conditions.when_true(Type::Invalid);
        let accepted = status.conditions.get(Type::ReleaseAccepted);
        let refused = invalid.or(accepted.filter(|condition| condition.is_false()));
        let loading = accepted.filter(|condition| !condition.is_true());
        let request = cluster_version.spec.desired_update.as_ref();
        let request = request.filter(|request| is_pending(request, &status.history, refused.or(loading).is_some()));
        // A table shows that a request is invalid, but not the request.
        if request.is_some() || (invalid.is_some() && snapshot.origin == Origin::Tables) {
            let release = request.and_then(|request| non_empty(&request.version).or(non_empty(&request.image)));
            upgrade.refusal = refused.map(|condition| Refusal { release, condition }).or(upgrade.refusal);
            if upgrade.phase == Some(Phase::Idle) {
                (upgrade.phase, upgrade.from, upgrade.target) = (Some(Phase::Requested), upgrade.target, release);
                upgrade.started = refused.or(loading).and_then(|condition| condition.last_transition_time);
            }
        }
        upgrade
    }

    fn applying(history: &'a [HistoryEntry], cluster_version: &'a ClusterVersion) -> Self {
        let head = history.first();
        let desired = &cluster_version.status.desired;
        let names = [
            head.map(|entry| &entry.version),
            Some(&desired.version),
            head.map(|entry| &entry.image),
            Some(&desired.image),
        ];
        let earlier = history.iter().skip(1).find(|entry| entry.is_completed());
        let phase = match (head.is_some_and(HistoryEntry::is_completed), earlier) {
            (true, _) => Phase::Idle,
            (false, Some(_)) => Phase::ControlPlane,
            (false, None) => Phase::Installing,
        };
        Self {
            phase: Some(phase),
            from: earlier.and_then(|entry| non_empty(&entry.version)),
            target: names.into_iter().flatten().find_map(|name| non_empty(name)),
            started: head.and_then(|entry| entry.started_time),
            refusal: None,
            history,
            conditions: &cluster_version.status.conditions,
        }
    }

    /// Without a ClusterVersion, the newest operator version is the target, and any other means an update.
    fn inferred_from_operators(self, snapshot: &'a Snapshot) -> Self {
        let of_release = snapshot
            .operators
            .iter()
            .filter(|(name, operator)| operator.has_release_mark() || Levels::of(None).known(name).is_some());
        let mut versions: Vec<&str> = of_release.filter_map(|(_, operator)| operator.version()).collect();
        versions.sort_unstable();
        versions.dedup();
        let Some(target) = version::newest(versions.iter().copied()) else { return self };
        versions.retain(|version| *version != target);
        let phase = if versions.is_empty() { Phase::Idle } else { Phase::ControlPlane };
        let from = if let [only] = versions[..] { Some(only) } else { None };
        Self { phase: Some(phase), from, target: Some(target), ..self }
    }

    pub fn is(&self, phase: Phase) -> bool {
        self.phase == Some(phase)
    }

    /// Whether the control plane is on the target, with or without workers to follow.
    pub fn is_applied(&self) -> bool {
        self.is(Phase::Idle) || self.is(Phase::Workers)
    }

    pub fn completed(&self) -> Option<Timestamp> {
        self.history.first().filter(|entry| entry.is_completed())?.completion_time
    }

    /// The attempts between the last Completed update and this one.
    pub fn abandoned(&self) -> impl Iterator<Item = &'a HistoryEntry> {
        self.history.iter().skip(1).take_while(|entry| !entry.is_completed())
    }

    /// A multi-arch migration, a rebuilt image or a rollback: being on the target version does not show a rollout.
    pub fn keeps_version(&self) -> bool {
        self.from.is_some() && self.from == self.target
    }

    /// Every operator is on the target version from the first second.
    pub fn is_invisible_in_versions(&self) -> bool {
        self.keeps_version() && self.abandoned().all(|entry| Some(entry.version.as_str()) == self.target)
    }

    pub fn message(&self) -> &'a str {
        self.conditions.get(Type::Progressing).map_or("", |condition| &condition.message)
    }

    /// `time`, if it is within this upgrade.
    pub fn since_start(&self, time: Option<Timestamp>) -> Option<Timestamp> {
        time.filter(|time| self.started.is_none_or(|started| *time >= started))
    }

    fn is_downloading(&self) -> bool {
        let progressing = self.conditions.get(Type::Progressing);
        progressing.is_some_and(|c| c.reason == "DownloadingUpdate" || progressing::says_downloading(&c.message))
    }

    fn has_moved(&self, snapshot: &Snapshot) -> bool {
        !self.keeps_version()
            && self.target.is_some()
            && snapshot.operators.values().any(|o| o.version() == self.target)
    }

    fn is_half_applied(&self, snapshot: &Snapshot) -> bool {
        self.has_moved(snapshot) && snapshot.operators.values().any(|operator| operator.version() == self.from)
    }
}

fn old_refusal(conditions: &Conditions) -> Option<&Condition> {
    [Type::Failing, Type::Progressing].into_iter().filter_map(|r#type| conditions.when_true(r#type)).find(|condition| {
        let reasons = [
            "UpdatePayloadRetrievalFailed",
            "ImageVerificationFailed",
            "UpgradePreconditionCheckFailed",
            "UpdatePayloadIntegrity",
        ];
        reasons.contains(&condition.reason.as_str()) || progressing::says_refused(&condition.message)
    })
}

/// Whether `request` asks for something other than the newest history entry.
fn is_pending(request: &Release, history: &[HistoryEntry], being_considered: bool) -> bool {
    let Some(head) = history.first() else { return false };
    if !request.image.is_empty() && !head.image.is_empty() {
        request.image != head.image
    } else if request.version.is_empty() || request.version == head.version {
        being_considered && request.architecture == "Multi"
    } else {
        // A version that only history knows is valid, and does nothing.
        being_considered || !history.iter().any(|entry| entry.version == request.version)
    }
}
