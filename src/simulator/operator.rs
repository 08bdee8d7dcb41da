//! A simulated operator: it rolls out the release that it is given, and reports as its real counterpart does.

use super::api::{Conditions, LONG_AGO, MINUTE, Seconds, Shown, TICK};
use super::payload::{Component, Style};
use super::plan::{Fault, PodFault};
use super::pods;
use super::pods::{Site, Temporary};
use super::scene::{Part, Scene};
use crate::resource::Kind;
use serde_json::json;

/// A daemon set replaces a tenth of its pods at a time.
const DAEMON_SET_STEPS: usize = 10;
/// The share of network's time that goes on pulling images, before its plugin rolls out.
const PREPULL: f64 = 0.3;
/// The share of its time after which an API server's operator is itself updated.
const OPERATOR_UPDATED: f64 = 0.15;
/// The share of its time after which network has only its last pods to replace.
const LAST_STEP: f64 = 0.93;
const FLIPS_EVERY: Seconds = 3 * MINUTE;

#[derive(Clone, Debug, Default, PartialEq)]
struct Status {
    version: String,
    operand: String,
    conditions: Conditions,
    /// network's own note of the workload in hand, and when it last changed.
    last_seen: Option<(&'static str, Seconds)>,
}

#[derive(Clone, Debug)]
struct Job {
    target: String,
    length: Seconds,
    began: Seconds,
    worked: Seconds,
    /// The nodes that had the old pods. Spot nodes do not live long enough to.
    nodes: usize,
    steps_done: usize,
}

/// A spell in which one condition is not as it is at rest, and that passes by itself.
#[derive(Clone, Copy, Debug)]
pub struct Blip {
    pub until: Seconds,
    pub condition: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Absence {
    Joining,
    NotReady,
}

pub struct Operator {
    pub component: Component,
    status: Status,
    shown: Shown<Status>,
    job: Option<Job>,
    /// The version that an old pod keeps writing back, and since when.
    regresses_to: Option<(String, Seconds)>,
    /// Degraded since before the upgrade, until its next rollout ends.
    has_old_fault: bool,
    pub blip: Option<Blip>,
    /// Why it is Degraded for now, as whoever made it so says in each tick.
    pub degraded_by: Option<&'static str>,
    /// It has finished a rollout in this run.
    has_updated: bool,
    /// The node that its daemon sets are waiting for.
    pub absent_node: Option<Absence>,
    /// Since when the fault has stopped it.
    pub stopped_at: Option<Seconds>,
    unready_pod: Temporary,
}

impl Operator {
    pub fn new(component: Component, version: &str, has_old_fault: bool) -> Self {
        let mut status = Status { version: version.into(), operand: version.into(), ..Status::default() };
        for (r#type, holds) in [("Available", true), ("Progressing", false), ("Degraded", has_old_fault)] {
            status.conditions.set(r#type, holds, "", LONG_AGO);
        }
        Self {
            component,
            status,
            shown: Shown::default(),
            job: None,
            regresses_to: None,
            has_old_fault,
            blip: None,
            degraded_by: None,
            has_updated: false,
            absent_node: None,
            stopped_at: None,
            unready_pod: Temporary::default(),
        }
    }

    pub fn is_at(&self, release: &str) -> bool {
        self.job.is_none()
            && self.regresses_to.is_none()
            && self.status.version == release
            && self.status.operand == release
    }

    pub fn is_available(&self) -> bool {
        self.status.conditions.holds("Available")
    }

    pub fn is_healthy(&self) -> bool {
        self.is_available() && !self.status.conditions.holds("Degraded")
    }

    /// The release that it is rolling out.
    pub fn working_on(&self) -> Option<&str> {
        self.job.as_ref().map(|job| job.target.as_str())
    }

    /// The cluster-version operator has applied its manifests of `release`.
    pub fn apply(&mut self, release: &str, scene: &mut Scene) {
        let is_flipping = self.regresses_to.is_some() && self.status.operand == release;
        // A rollback has nothing to roll out here, and the old fault would be a real one.
        self.has_old_fault &= !self.is_at(release);
        if self.is_at(release) || self.working_on() == Some(release) || is_flipping {
            return;
        }
        let (pace, nodes) = (scene.plan.pace, scene.plan.nodes());
        let usual = match self.component.style {
            Style::Network => pace.network as f64,
            Style::Dns => pace.network as f64 * 0.3,
            _ => self.component.minutes * pace.operators * MINUTE as f64,
        };
        (self.regresses_to, self.status.last_seen) = (None, None);
        self.job = Some(Job {
            target: release.into(),
            length: scene.varied(usual).max(TICK),
            began: scene.now(),
            worked: 0,
            nodes,
            steps_done: 0,
        });
        scene.advance(Part::ControlPlane);
    }

    pub fn finish(&mut self, scene: &mut Scene) {
        let Some(job) = self.job.take() else { return };
        if scene.fault() == Some(&Fault::VersionRegression(self.component.name)) && self.status.version != job.target {
            self.regresses_to = Some((self.status.version.clone(), scene.now()));
        }
        self.status =
            Status { version: job.target.clone(), operand: job.target, last_seen: None, ..self.status.clone() };
        (self.has_old_fault, self.has_updated) = (false, true);
        scene.advance(Part::ControlPlane);
    }

    pub fn tick(&mut self, nodes: usize, scene: &mut Scene) {
        let stopped_by = self.stopped_by(scene);
        if stopped_by.is_some() {
            scene.obstruct(Part::ControlPlane);
        } else if self.component.style != Style::MachineConfig {
            self.work(scene);
        }
        self.stopped_at = stopped_by.as_ref().and(self.stopped_at.or(Some(scene.now())));
        self.flip(scene);
        self.show_pod(stopped_by.as_ref(), scene);
        self.report(stopped_by.as_ref(), nodes, scene);
    }

    fn stopped_by(&self, scene: &Scene) -> Option<Fault> {
        let (job, fault) = (self.job.as_ref()?, scene.fault()?);
        let (name, after_share) = match fault {
            Fault::SilentOperator(name)
            | Fault::DegradedOperator(name)
            | Fault::OperandFails(name, _)
            | Fault::OperatorImageMissing(name)
            | Fault::WebhookDown(name)
            | Fault::UnmanagedOperator(name) => (name, 0.0),
            Fault::DeadWorker(_) => (&"network", LAST_STEP),
            Fault::RolloutStops(name, share) => (name, *share),
            _ => return None,
        };
        // A rollback leaves alone an operator that never moved.
        let is_moving = self.status.version != job.target || self.status.operand != job.target;
        (*name == self.component.name && is_moving && job.share() >= after_share).then(|| fault.clone())
    }

    fn work(&mut self, scene: &mut Scene) {
        let style = self.component.style;
        let Some(job) = &mut self.job else { return };
        job.worked += TICK;
        if job.worked >= job.length {
            return self.finish(scene);
        }
        if style == Style::ApiServer && job.share() >= OPERATOR_UPDATED && self.status.version != job.target {
            self.status.version.clone_from(&job.target);
            scene.advance(Part::ControlPlane);
        }
        let (workload, steps_done) = match style {
            Style::StaticPods | Style::ApiServer => ("", steps(scene.plan.masters.max(1), job.share())),
            Style::Dns => ("", job.daemon_set_steps(job.share())),
            Style::Network if job.share() < PREPULL => {
                ("ovnkube-upgrades-prepuller", job.daemon_set_steps(job.share() / PREPULL))
            }
            Style::Network => ("ovnkube-node", job.daemon_set_steps((job.share() - PREPULL) / (1.0 - PREPULL))),
            _ => return,
        };
        if style == Style::Network
            && (steps_done != job.steps_done || self.status.last_seen.is_none_or(|(seen, _)| seen != workload))
        {
            self.status.last_seen = Some((workload, scene.now()));
            scene.advance(Part::ControlPlane);
        } else if steps_done != job.steps_done {
            scene.advance(Part::ControlPlane);
        }
        job.steps_done = steps_done;
    }

    fn flip(&mut self, scene: &mut Scene) {
        let Some((old, since)) = &self.regresses_to else { return };
        if scene.fault().is_none() {
            self.status.version.clone_from(&self.status.operand);
            self.regresses_to = None;
            return;
        }
        scene.obstruct(Part::ControlPlane);
        let flips = (scene.now() - since) / FLIPS_EVERY;
        self.status.version = if flips % 2 == 1 { old.clone() } else { self.status.operand.clone() };
    }

    /// In a healthy rollout too, a new pod may wait for room for a few minutes.
    fn show_pod(&mut self, stopped_by: Option<&Fault>, scene: &mut Scene) {
        let Some(site) = Site::of(self.component.name) else { return };
        let waits_for_room =
            scene.plan.blips && self.job.as_ref().is_some_and(|job| (1..3 * MINUTE).contains(&job.worked));
        let pod = match stopped_by {
            Some(Fault::OperandFails(_, fault)) => Some((site.operand_pod.to_owned(), *fault)),
            Some(Fault::OperatorImageMissing(_)) => Some((site.operator_pod(), PodFault::ImageMissing)),
            None if waits_for_room => Some((site.operand_pod.to_owned(), PodFault::Unschedulable)),
            _ => None,
        };
        self.unready_pod.show(pod.is_some(), &mut scene.api, |api| {
            Vec::from_iter(pod.map(|(key, fault)| (Kind::Pod, pods::failing(&key, fault, api))))
        });
    }

    fn report(&mut self, stopped_by: Option<&Fault>, nodes: usize, scene: &mut Scene) {
        let now = scene.now();
        self.blip = self.blip.filter(|blip| now < blip.until);
        let has_not_begun = matches!(
            stopped_by,
            Some(Fault::SilentOperator(_) | Fault::OperatorImageMissing(_) | Fault::UnmanagedOperator(_))
        );
        let speaks_from = self.job.as_ref().map(|job| job.began + scene.plan.pace.machine_config_speaks);
        let has_yet_to_speak = self.component.style == Style::MachineConfig && speaks_from > Some(now);
        let is_silent = self.component.style == Style::Quiet || has_not_begun || has_yet_to_speak;
        let blips = |condition| self.blip.is_some_and(|blip| blip.condition == condition);
        let work = if is_silent { None } else { self.job.as_ref().map(|job| self.work_message(job, nodes, scene)) };
        let wait = self.absent_node.and_then(|absence| self.node_message(absence, nodes, scene));
        // Nothing but this condition shows that machine-config has begun. docs/accuracy.md has the limit.
        let blip = (self.component.style != Style::MachineConfig && blips("Progressing"))
            .then(|| "Replacing a pod".to_owned());
        let progressing = Vec::from_iter(work.into_iter().chain(wait).chain(blip)).join("\n");

        let degraded = match stopped_by {
            Some(Fault::DegradedOperator(_)) => Some("SyncError: its configuration is invalid"),
            Some(Fault::OperandFails(..)) => Some("RolloutFailed: context deadline exceeded"),
            Some(Fault::WebhookDown(_)) => Some(pods::WEBHOOK_ERROR),
            _ if self.is_broken_by_update(scene) => Some("SyncError: the new release rejects its configuration"),
            _ if blips("Degraded") => Some("PodNotReady: a pod is not ready"),
            _ if self.has_old_fault => Some("RolloutHung: a pod has been crashing for weeks"),
            _ => self.degraded_by,
        };
        let is_unavailable = blips("Available");
        let conditions = &mut self.status.conditions;
        conditions.set("Progressing", !progressing.is_empty(), &progressing, now);
        conditions.set("Degraded", degraded.is_some(), degraded.unwrap_or_default(), now);
        conditions.set(
            "Available",
            !is_unavailable,
            if is_unavailable { "NoPods: no pod is answering" } else { "" },
            now,
        );
        if let (Some(progressing), Some(job)) = (self.status.conditions.get_mut("Progressing"), &self.job)
            && self.component.style == Style::MachineConfig
            && progressing.holds()
        {
            // It worked the condition out long before it saved it.
            progressing.since = progressing.since.min(job.began);
        }
        if stopped_by.is_some() && scene.is_being_pushed() {
            // An operator writes its version only when it has reached it, so the new object has none.
            self.status.version.clear();
            self.shown = Shown::default();
            return scene.api.delete(Kind::ClusterOperator, self.component.name);
        }
        self.publish(scene);
    }

    pub fn is_broken_by_update(&self, scene: &Scene) -> bool {
        self.has_updated && scene.fault() == Some(&Fault::DegradedOnceUpdated(self.component.name))
    }

    fn work_message(&self, job: &Job, nodes: usize, scene: &Scene) -> String {
        let (masters, done) = (scene.plan.masters.max(1), job.steps_done);
        // Nodes that have joined since the rollout began have the new pods.
        let old_pods = job.nodes - job.nodes * done / job.nodes.clamp(1, DAEMON_SET_STEPS);
        let updated = nodes.saturating_sub(old_pods);
        match (self.component.style, self.status.last_seen) {
            (Style::StaticPods, _) if done == 0 => {
                format!("{masters} nodes are at revision 7; 0 nodes have achieved new revision 8")
            }
            (Style::StaticPods, _) => {
                format!("{} nodes are at revision 7; {done} nodes are at revision 8", masters - done)
            }
            (Style::ApiServer, _) => {
                format!(
                    "Deploying: deployment/apiserver.openshift-apiserver: {done}/{masters} pods have been updated to the latest generation"
                )
            }
            (Style::Dns, _) if scene.plan.release.dns_counts_pods() => dns_count(updated, nodes),
            (Style::Network, Some((workload, _))) => daemon_set_count(workload, updated, nodes),
            _ => format!("Working towards {}", job.target),
        }
    }

    fn node_message(&self, absence: Absence, nodes: usize, scene: &Scene) -> Option<String> {
        let is_new = absence == Absence::Joining;
        match self.component.style {
            Style::Network if is_new => Some(daemon_set_count("multus", nodes - 1, nodes)),
            Style::Network => Some("DaemonSet \"/openshift-multus/multus\" is not available (awaiting 1 nodes)".into()),
            Style::Dns if is_new && self.job.is_none() && scene.plan.release.dns_counts_pods() => {
                Some(dns_count(nodes - 1, nodes))
            }
            Style::Dns => Some(format!("Have {} available DNS pods, want {nodes}.", nodes - 1)),
            _ => Some("Waiting for a pod on a node".into()),
        }
    }

    fn publish(&mut self, scene: &mut Scene) {
        if !self.shown.has_changed(&self.status) {
            return;
        }
        let (name, status) = (self.component.name, &self.status);
        let mut versions = vec![json!({"name": "operator", "version": status.version})];
        if self.component.style == Style::ApiServer {
            versions.push(json!({"name": name, "version": status.operand}));
        }
        if status.version.is_empty() {
            versions.clear();
        }
        let mut operator = json!({
            "metadata": {"name": name},
            "status": {"versions": versions, "conditions": status.conditions.to_json(&scene.api)},
        });
        if let Some((workload, changed)) = status.last_seen {
            let state = json!({"DaemonsetStates": [{"Name": workload, "LastChangeTime": scene.api.time(changed)}]});
            operator["metadata"]["annotations"] =
                json!({"network.operator.openshift.io/last-seen-state": state.to_string()});
        }
        scene.api.put(Kind::ClusterOperator, operator);
    }
}

impl Job {
    fn share(&self) -> f64 {
        self.worked as f64 / self.length as f64
    }

    fn daemon_set_steps(&self, share: f64) -> usize {
        steps(self.nodes.min(DAEMON_SET_STEPS), share)
    }
}

fn steps(of: usize, share: f64) -> usize {
    (of as f64 * share) as usize
}

fn daemon_set_count(name: &str, updated: usize, total: usize) -> String {
    format!("DaemonSet \"/openshift-network/{name}\" update is rolling out ({updated} out of {total} updated)")
}

fn dns_count(updated: usize, total: usize) -> String {
    format!("DNS \"default\" reports Progressing=True: \"Have {updated} up-to-date DNS pods, want {total}.\"")
}
