//! A simulated node, with its kubelet and its machine-config daemon.

use super::api::{Conditions, HOUR, LONG_AGO, MINUTE, Seconds, Shown};
use super::plan::{Blocker, Fault};
use super::pods;
use super::pods::Temporary;
use super::scene::{Part, Scene};
use crate::resource::Kind;
use serde_json::json;
use std::hash::{DefaultHasher, Hash, Hasher};

/// When the exporter lists a draining node's pods.
const LISTED_AFTER: Seconds = 5 * MINUTE;

const MIGRATION: Seconds = 4 * MINUTE;

/// A rendered configuration.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Configuration {
    pub name: String,
    pub release: String,
}

impl Configuration {
    /// `generation` counts the MachineConfigs that people have applied.
    pub fn render(pool: &str, release: &str, generation: u32) -> Self {
        let mut hasher = DefaultHasher::new();
        (pool, release, generation).hash(&mut hasher);
        Self { name: format!("rendered-{pool}-{:08x}", hasher.finish() as u32), release: release.into() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Activity {
    /// It has registered, and its daemon has yet to write anything.
    Joining,
    #[default]
    Idle,
    Draining,
    Writing,
    Rebooting,
    Starting,
    Leaving,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Status {
    pool: &'static str,
    current: Configuration,
    desired: Configuration,
    /// The release that its kubelet came with.
    booted: String,
    activity: Activity,
    cordoned_at: Option<Seconds>,
    failure: Option<String>,
    conditions: Conditions,
}

pub struct Node {
    pub name: String,
    created: Seconds,
    status: Status,
    shown: Shown<Status>,
    activity_began: Seconds,
    activity_ends: Seconds,
    /// How long its whole update takes.
    length: Seconds,
    has_long_drain: bool,
    slow_pods: Temporary,
    blocking_pods: Temporary,
    /// The keys of the pods of the virtual machines that have yet to migrate.
    launchers: Vec<String>,
    pub is_stuck: bool,
    /// Someone has cordoned it, to replace it.
    pub retired_at: Option<Seconds>,
    /// It is one more of a series that all fail alike, so its steps get the upgrade nowhere.
    pub is_doomed_too: bool,
    /// It is NotReady until then, for no reason to do with the upgrade.
    pub blip_until: Seconds,
}

impl Node {
    pub fn new(name: String, pool: &'static str, configuration: &Configuration) -> Self {
        let (current, desired, booted) = (configuration.clone(), configuration.clone(), configuration.release.clone());
        let mut status = Status { pool, current, desired, booted, ..Status::default() };
        status.conditions.set("Ready", true, "", LONG_AGO);
        Self {
            name,
            created: LONG_AGO,
            status,
            shown: Shown::default(),
            activity_began: LONG_AGO,
            activity_ends: LONG_AGO,
            length: 0,
            has_long_drain: false,
            slow_pods: Temporary::default(),
            blocking_pods: Temporary::default(),
            launchers: Vec::new(),
            is_stuck: false,
            retired_at: None,
            is_doomed_too: false,
            blip_until: LONG_AGO,
        }
    }

    pub fn joining(name: String, pool: &'static str, configuration: &Configuration, now: Seconds) -> Self {
        let mut node = Self { created: now, ..Self::new(name, pool, configuration) };
        node.begin(Activity::Joining, now, 2 * MINUTE);
        node
    }

    pub fn pool(&self) -> &'static str {
        self.status.pool
    }

    pub fn move_to(&mut self, pool: &'static str) {
        self.status.pool = pool;
    }

    pub fn activity(&self) -> Activity {
        self.status.activity
    }

    pub fn configuration(&self) -> &Configuration {
        &self.status.current
    }

    pub fn is_in_flight(&self) -> bool {
        !matches!(self.activity(), Activity::Joining | Activity::Idle | Activity::Leaving)
    }

    pub fn is_ready(&self) -> bool {
        self.status.conditions.holds("Ready")
    }

    pub fn is_available(&self) -> bool {
        self.activity() == Activity::Idle && self.is_ready() && self.status.cordoned_at.is_none()
    }

    pub fn has_failed(&self) -> bool {
        self.status.failure.is_some()
    }

    pub fn is_down_for(&self, length: Seconds, now: Seconds) -> bool {
        self.activity() == Activity::Rebooting && now >= self.activity_began + length
    }

    pub fn has_left(&self, now: Seconds) -> bool {
        self.activity() == Activity::Leaving && now >= self.activity_ends
    }

    pub fn leave(&mut self, now: Seconds) {
        self.status.cordoned_at = Some(now);
        self.begin(Activity::Leaving, now, 2 * MINUTE);
    }

    pub fn pick(&mut self, target: &Configuration, scene: &mut Scene) {
        let pace = scene.plan.pace;
        self.length = scene.varied(if self.pool() == "master" { pace.master } else { pace.worker } as f64);
        self.has_long_drain = pace.long_drains > 0 && scene.plan.masters > 1 && scene.random.usize(..6) == 0;
        self.status.desired = target.clone();
        self.status.cordoned_at = Some(scene.now());
        let migrations = if self.name == "worker-1" { pace.migrations } else { 0 };
        self.has_long_drain &= migrations == 0;
        let longer_by = if self.has_long_drain { pace.long_drains } else { migrations };
        self.begin(Activity::Draining, scene.now(), self.length / 4 + longer_by);
        let launcher = |index| pods::launcher(index, &self.name);
        self.launchers = (0..migrations / MIGRATION).map(|index| scene.api.put(Kind::Pod, launcher(index))).collect();
        self.advance(scene);
    }

    fn advance(&self, scene: &mut Scene) {
        if !self.is_doomed_too {
            scene.advance(Part::Pool(self.pool()));
        }
    }

    fn begin(&mut self, activity: Activity, now: Seconds, length: Seconds) {
        (self.status.activity, self.activity_began, self.activity_ends) = (activity, now, now + length);
    }

    pub fn tick(&mut self, scene: &mut Scene) {
        let now = scene.now();
        self.is_stuck = self.suffer(scene);
        if !self.is_stuck && now >= self.activity_ends {
            self.move_on(scene);
        }
        let is_down = match self.activity() {
            Activity::Joining => now < self.activity_ends - MINUTE,
            Activity::Leaving => now >= self.activity_ends - MINUTE,
            activity => activity == Activity::Rebooting || now < self.blip_until,
        };
        if matches!(scene.fault(), Some(Fault::DeadWorker(name)) if *name == self.name) {
            self.status.conditions.set_status("Ready", "Unknown", "", LONG_AGO);
        } else {
            self.status.conditions.set_status("Ready", if is_down { "Unknown" } else { "True" }, "", now);
        }
        self.migrate(scene);
        self.show_pods(scene);
    }

    /// One virtual machine leaves every few minutes, and the last as the drain ends.
    fn migrate(&mut self, scene: &mut Scene) {
        let time_left = if self.activity() == Activity::Draining { self.activity_ends - scene.now() } else { 0 };
        while time_left <= (self.launchers.len() as Seconds - 1) * MIGRATION
            && let Some(key) = self.launchers.pop()
        {
            scene.api.delete(Kind::Pod, &key);
            self.advance(scene);
        }
    }

    /// Returns whether the fault holds this node where it is.
    fn suffer(&mut self, scene: &mut Scene) -> bool {
        let fault = scene.fault();
        if self.activity() == Activity::Idle {
            let is_cordoned = matches!(fault, Some(Fault::CordonedNode(name)) if *name == self.name);
            self.status.cordoned_at = is_cordoned.then_some(LONG_AGO).or(self.retired_at);
        }
        let (is_stuck, failure) = match (fault, self.activity()) {
            (_, Activity::Draining) => {
                let is_blocked = matches!(fault, Some(Fault::BlockedDrain(name, _)) if *name == self.name);
                let is_overdue =
                    scene.now() >= self.activity_began + HOUR && (is_blocked || !self.launchers.is_empty());
                (is_blocked, is_overdue.then(|| format!("failed to drain node: {} after 1 hour", self.name)))
            }
            (Some(Fault::NodeUpdateFails(name)), Activity::Writing) if *name == self.name => {
                (true, Some("failed to update OS: error pulling the image".into()))
            }
            (Some(Fault::NodeUpdateFails(name)), Activity::Idle) if *name == self.name && scene.plan.fault_is_old => {
                (true, Some("unexpected on-disk state".into()))
            }
            (Some(Fault::NodeNeverReturns(name)), Activity::Rebooting) => (*name == self.name, None),
            (Some(Fault::NodesReplacedForEver(pool)), Activity::Rebooting) => (*pool == self.pool(), None),
            _ => (false, None),
        };
        self.is_doomed_too &= fault.is_some();
        // Degraded stays set until the node is Done.
        if failure.is_some() || !self.is_in_flight() {
            self.status.failure = failure;
        }
        if is_stuck {
            scene.obstruct(Part::Pool(self.pool()));
        }
        is_stuck
    }

    fn move_on(&mut self, scene: &mut Scene) {
        let (next, share) = match self.activity() {
            Activity::Idle | Activity::Leaving => return,
            Activity::Joining => return self.begin(Activity::Idle, scene.now(), 0),
            Activity::Draining => (Activity::Writing, 0.15),
            Activity::Writing => (Activity::Rebooting, 0.45),
            Activity::Rebooting => (Activity::Starting, 0.15),
            Activity::Starting => (Activity::Idle, 0.0),
        };
        let status = &mut self.status;
        match next {
            Activity::Starting => status.booted.clone_from(&status.desired.release),
            Activity::Idle => {
                (status.current, status.cordoned_at, status.failure) = (status.desired.clone(), None, None)
            }
            _ => {}
        }
        self.begin(next, scene.now(), (self.length as f64 * share) as Seconds);
        self.advance(scene);
    }

    /// What the exporter finds when it lists the pods of a node that has been draining for a while.
    fn show_pods(&mut self, scene: &mut Scene) {
        let is_listed = self.activity() == Activity::Draining && scene.now() >= self.activity_began + LISTED_AFTER;
        let (node, began) = (&self.name, self.activity_began);
        let blocker = match scene.fault() {
            Some(Fault::BlockedDrain(_, blocker)) if is_listed && self.is_stuck => Some(*blocker),
            _ => None,
        };
        self.blocking_pods.show(blocker.is_some(), &mut scene.api, |api| {
            pods::holding_drain(pods::BLOCKING_APPLICATION, node, began, blocker.unwrap_or(Blocker::Budget), api)
        });
        self.slow_pods.show(is_listed && self.has_long_drain && !self.is_stuck, &mut scene.api, |api| {
            pods::holding_drain(&format!("shop/{node}"), node, began, Blocker::Budget, api)
        });
    }

    pub fn publish(&mut self, scene: &mut Scene) {
        if !self.shown.has_changed(&self.status) {
            return;
        }
        let (status, api, release) = (&self.status, &mut scene.api, scene.plan.release);
        let role = |name: &str| (format!("node-role.kubernetes.io/{name}"), "");
        // A node of a custom pool is a worker too.
        let roles = [status.pool, if status.pool == "master" { "control-plane" } else { "worker" }];
        let mut labels = serde_json::Value::from_iter(roles.map(role));
        if scene.plan.masters == 0 {
            labels["hypershift.openshift.io/nodePool"] = status.pool.into();
        }
        let has_daemon = !scene.plan.replaces_hosted_nodes();
        let annotations = if has_daemon { self.annotations(release.has_drain_annotations()) } else { Vec::new() };
        let annotations =
            annotations.into_iter().map(|(key, value)| (format!("machineconfiguration.openshift.io/{key}"), value));
        let taint = status.cordoned_at.map(|at| {
            json!({"key": "node.kubernetes.io/unschedulable", "timeAdded": release.dates_cordons().then(|| api.time(at))})
        });
        // Patch releases here keep their kubelet, which is the harder case.
        let minor: u32 = status.booted.split('.').nth(1).and_then(|minor| minor.parse().ok()).unwrap_or_default();
        let node = json!({
            "metadata": {
                "name": self.name,
                "creationTimestamp": api.time(self.created),
                "labels": labels,
                "annotations": serde_json::Value::from_iter(annotations),
            },
            "spec": {"unschedulable": taint.is_some(), "taints": Vec::from_iter(taint)},
            "status": {"conditions": status.conditions.to_json(api), "nodeInfo": {"kubeletVersion": format!("v1.{}.5", minor + 13)}},
        });
        api.put(Kind::Node, node);
    }

    fn annotations(&self, shows_drains: bool) -> Vec<(&'static str, String)> {
        let status = &self.status;
        if status.activity == Activity::Joining {
            return Vec::new();
        }
        let state = match (self.has_failed(), self.is_in_flight()) {
            (true, _) => "Degraded",
            (false, true) => "Working",
            (false, false) => "Done",
        };
        let mut annotations = vec![
            ("currentConfig", status.current.name.clone()),
            ("desiredConfig", status.desired.name.clone()),
            ("state", state.into()),
            ("reason", status.failure.clone().unwrap_or_default()),
        ];
        if shows_drains {
            let (drain, uncordon) =
                (format!("drain-{}", status.desired.name), format!("uncordon-{}", status.current.name));
            let asked = if self.is_in_flight() { drain } else { uncordon.clone() };
            let applied = if status.activity == Activity::Draining { uncordon } else { asked.clone() };
            annotations.extend([("desiredDrain", asked), ("lastAppliedDrain", applied)]);
        }
        annotations
    }
}
