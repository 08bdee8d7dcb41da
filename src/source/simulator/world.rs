//! A cluster's objects, and the statuses that its controllers derive from them.

use crate::resource::cluster_version::{HistoryEntry, Release, UpdateState};
use crate::resource::condition::{Condition, Conditions};
use crate::resource::condition::{Status, Type};
use crate::resource::labels::{Labels, Selector};
use crate::resource::node::{CORDON_TAINT, DaemonState, Taint};
use crate::resource::{Budget, ClusterOperator, ClusterVersion, Node, Object, Pod, Pool, cluster_operator};
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeMap;

pub const FROM: &str = "4.19.14";
pub const TARGET: &str = "4.20.2";
/// Each run level with its length in minutes, and for each operator the share of that after which it is done.
pub const LEVELS: [(f64, &[(&str, f64)]); 6] = [
    (1.0, &[("config-operator", 1.0)]),
    (28.0, &[("etcd", 0.25), ("kube-apiserver", 1.0)]),
    (6.0, &[("kube-controller-manager", 0.8), ("kube-scheduler", 1.0)]),
    (7.0, &[("cloud-controller-manager", 0.3), ("control-plane-machine-set", 0.5), ("machine-api", 1.0)]),
    (
        11.0,
        &[
            ("authentication", 0.7),
            ("cloud-credential", 0.15),
            ("cluster-autoscaler", 0.2),
            ("console", 0.9),
            ("csi-snapshot-controller", 0.15),
            ("image-registry", 0.5),
            ("ingress", 0.6),
            ("insights", 0.1),
            ("kube-storage-version-migrator", 0.25),
            ("machine-approver", 0.1),
            ("marketplace", 0.2),
            ("monitoring", 0.8),
            ("node-tuning", 0.3),
            ("openshift-apiserver", 1.0),
            ("openshift-controller-manager", 0.35),
            ("openshift-samples", 0.15),
            ("operator-lifecycle-manager", 0.2),
            ("operator-lifecycle-manager-catalog", 0.3),
            ("operator-lifecycle-manager-packageserver", 0.4),
            ("service-ca", 0.25),
            ("storage", 0.55),
        ],
    ),
    (28.0, &[("dns", 0.3), ("network", 1.0)]),
];
const MANIFESTS: usize = 923;
/// The manifest at which each of `LEVELS`, and then machine-config, is awaited.
const POSITIONS: [usize; 7] = [59, 111, 139, 235, 741, 762, 788];
const DAY: f64 = 24.0 * 60.0;

/// A pool's name and an index in it.
type NodeId = (&'static str, usize);

pub struct World {
    pub now: Timestamp,
    version: ClusterVersion,
    operators: BTreeMap<&'static str, ClusterOperator>,
    pools: BTreeMap<&'static str, Pool>,
    nodes: BTreeMap<NodeId, Node>,
    workloads: Vec<Object>,
}

fn release(version: &str) -> Release {
    Release { version: version.into(), image: format!("registry.example.com/release:{version}"), ..Release::default() }
}

fn entry(version: &str, started: Timestamp, minutes: Option<f64>) -> HistoryEntry {
    let Release { version, image, .. } = release(version);
    let state = if minutes.is_some() { UpdateState::Completed } else { UpdateState::Partial };
    HistoryEntry {
        state,
        version,
        image,
        started_time: Some(started),
        completion_time: minutes.map(|minutes| after(started, minutes)),
    }
}

/// `text` is `Reason: message`, or just a message. The time moves only with the status, as in a real cluster.
fn set(conditions: &mut Conditions, r#type: Type, status: bool, text: &str, now: Timestamp) {
    let mut new = Condition::new(r#type, status, Some(now));
    let (reason, message) = text.split_once(": ").filter(|(reason, _)| !reason.contains(' ')).unwrap_or(("", text));
    (new.reason, new.message) = (reason.into(), message.into());
    match conditions.0.iter_mut().find(|old| old.r#type == r#type) {
        Some(old) if old.status == new.status => {
            *old = Condition { last_transition_time: old.last_transition_time, ..new }
        }
        Some(old) => *old = new,
        None => conditions.0.push(new),
    }
}

fn label(key: &str, value: &str) -> Labels {
    [(key, value)].into_iter().collect()
}

impl World {
    pub fn new(begin: Timestamp, workers: usize) -> Self {
        let now = after(begin, -20.0 * DAY);
        let (operators, pools, nodes) = Default::default();
        let mut world =
            Self { now, version: ClusterVersion::default(), operators, pools, nodes, workloads: Vec::new() };
        world.version.metadata.name = "version".into();
        let past = [(FROM, 21.0, 95.0), ("4.19.9", 62.0, 70.0), ("4.18.22", 110.0, 128.0), ("4.18.5", 200.0, 34.0)];
        world.version.status.history =
            past.map(|(version, days, minutes)| entry(version, after(begin, -days * DAY), Some(minutes))).into();
        world.version.status.desired = release(FROM);
        world.set_version(Type::ReleaseAccepted, true, "PayloadLoaded: Payload loaded");

        for name in
            LEVELS.iter().flat_map(|(_, operators)| operators.iter().map(|(name, _)| *name)).chain(["machine-config"])
        {
            world.operators.entry(name).or_default().metadata.name = name.into();
            world.report_version(name, FROM);
            [(Type::Available, true), (Type::Progressing, false), (Type::Degraded, false)]
                .iter()
                .for_each(|(r#type, status)| world.set(name, *r#type, *status, ""));
        }
        for (name, size) in [("master", 3), ("worker", workers)] {
            let role = label(&format!("node-role.kubernetes.io/{name}"), "");
            let pool = world.pools.entry(name).or_default();
            pool.metadata.name = name.into();
            pool.spec.node_selector.match_labels = role.clone();
            pool.spec.configuration.name = format!("rendered-{name}-old");
            for index in 0..size {
                let node = world.nodes.entry((name, index)).or_default();
                (node.metadata.name, node.metadata.labels) = (format!("{name}-{index}"), role.clone());
                node.metadata.creation_timestamp = Some(now);
                node.metadata.annotations.desired_config.clone_from(&pool.spec.configuration.name);
            }
            for index in 0..size {
                world.set_ready((name, index), true);
                world.uncordon((name, index));
            }
        }
        world.reconcile().for_each(drop);
        world
    }

    fn set_version(&mut self, r#type: Type, status: bool, text: &str) {
        set(&mut self.version.status.conditions, r#type, status, text, self.now);
    }

    pub fn request(&mut self) {
        self.version.spec.desired_update = Some(release(TARGET));
        let downloading =
            Condition { status: Status::Unknown, ..Condition::new(Type::ReleaseAccepted, false, Some(self.now)) };
        self.version.status.conditions.0.retain(|condition| condition.r#type != Type::ReleaseAccepted);
        self.version.status.conditions.0.push(downloading);
    }

    pub fn refuse(&mut self) {
        let why =
            "PreconditionChecks: Precondition \"ClusterVersionUpgradeable\" failed because of \"AdminAckRequired\"";
        self.set_version(Type::ReleaseAccepted, false, why);
    }

    pub fn accept(&mut self) {
        self.set_version(Type::ReleaseAccepted, true, "PayloadLoaded: Payload loaded");
        self.version.status.desired = release(TARGET);
        self.version.status.history.insert(0, entry(TARGET, self.now, None));
    }

    pub fn complete(&mut self) {
        let head = &mut self.version.status.history[0];
        (head.state, head.completion_time) = (UpdateState::Completed, Some(self.now));
    }

    pub fn set(&mut self, operator: &'static str, r#type: Type, status: bool, text: &str) {
        set(&mut self.operators.entry(operator).or_default().status.conditions, r#type, status, text, self.now);
    }

    pub fn report_version(&mut self, operator: &'static str, version: &str) {
        let version = cluster_operator::Version { name: "operator".into(), version: version.into() };
        self.operators.entry(operator).or_default().status.versions = vec![version];
    }

    pub fn finish(&mut self, operator: &'static str) {
        self.report_version(operator, TARGET);
        self.set(operator, Type::Progressing, false, "");
    }

    pub fn pause_workers(&mut self, paused: bool) {
        self.pools.entry("worker").or_default().spec.paused = paused;
    }

    pub fn render(&mut self) {
        self.pools.iter_mut().for_each(|(name, pool)| pool.spec.configuration.name = format!("rendered-{name}-new"));
    }

    pub fn pick(&mut self, id: NodeId) {
        let node = self.nodes.entry(id).or_default();
        let notes = &mut node.metadata.annotations;
        notes.desired_config.clone_from(&self.pools[id.0].spec.configuration.name);
        (notes.state, notes.desired_drain) = (DaemonState::Working, format!("drain-{}", notes.desired_config));
        (node.spec.unschedulable, node.spec.taints) =
            (true, vec![Taint { key: CORDON_TAINT.into(), time_added: Some(self.now) }]);
    }

    pub fn drained(&mut self, id: NodeId) {
        let notes = &mut self.nodes.entry(id).or_default().metadata.annotations;
        notes.last_applied_drain.clone_from(&notes.desired_drain);
    }

    pub fn set_ready(&mut self, id: NodeId, ready: bool) {
        let node = self.nodes.entry(id).or_default();
        node.metadata.annotations.post_config_action = if ready { "" } else { "Rebooting" }.into();
        set(&mut node.status.conditions, Type::Ready, ready, "", self.now);
    }

    pub fn uncordon(&mut self, id: NodeId) {
        let node = self.nodes.entry(id).or_default();
        node.spec = Default::default();
        let notes = &mut node.metadata.annotations;
        notes.current_config.clone_from(&notes.desired_config);
        (notes.state, notes.desired_drain) = (DaemonState::Done, format!("uncordon-{}", notes.desired_config));
        self.drained(id);
    }

    /// What the exporter finds when it lists the pods of a node that has been draining for a while.
    pub fn block_drain(&mut self, id: NodeId) {
        let (mut pod, mut budget) = (Pod::default(), Budget::default());
        (pod.metadata.namespace, pod.metadata.name) = ("payments".into(), "ledger-0".into());
        pod.metadata.labels = label("app", "ledger");
        pod.spec.node_name.clone_from(&self.nodes[&id].metadata.name);
        pod.status.conditions.0.push(Condition::new(Type::Ready, true, None));
        (budget.metadata.namespace, budget.metadata.name) = ("payments".into(), "ledger".into());
        budget.spec.selector = Some(Selector { match_labels: label("app", "ledger"), ..Selector::default() });
        (budget.status.current_healthy, budget.status.desired_healthy) = (1, 1);
        self.workloads = vec![pod.into(), budget.into()];
    }

    pub fn give_up_drain(&mut self, id: NodeId) {
        let node = self.nodes.entry(id).or_default();
        node.metadata.annotations.state = DaemonState::Degraded;
        node.metadata.annotations.reason = format!("failed to drain node: {} after 1 hour", node.metadata.name);
    }

    /// Brings derived statuses up to date, and gives every object.
    pub fn reconcile(&mut self) -> impl Iterator<Item = Object> {
        self.reconcile_pools();
        self.reconcile_version();
        std::iter::once(Object::from(self.version.clone()))
            .chain(self.operators.values().cloned().map(Object::from))
            .chain(self.pools.values().cloned().map(Object::from))
            .chain(self.nodes.values().cloned().map(Object::from))
            .chain(self.workloads.iter().cloned())
    }

    fn reconcile_pools(&mut self) {
        for (name, pool) in &mut self.pools {
            let count = |test: &dyn Fn(&Node) -> bool| {
                self.nodes.iter().map(|((of, _), node)| u32::from(of == name && test(node))).sum()
            };
            let status = &mut pool.status;
            status.machine_count = count(&|_| true);
            status.updated_machine_count = count(&|node| node.is_done_on(&pool.spec.configuration.name));
            status.degraded_machine_count = count(&Node::is_degraded);
            let (updated, degraded) =
                (status.updated_machine_count == status.machine_count, status.degraded_machine_count > 0);
            if updated {
                status.configuration = pool.spec.configuration.clone();
            }
            for (r#type, holds) in [
                (Type::Updated, updated),
                (Type::Updating, !updated && !pool.spec.paused),
                (Type::NodeDegraded, degraded),
                (Type::Degraded, degraded),
            ] {
                set(&mut status.conditions, r#type, holds, "", self.now);
            }
        }
    }

    /// Names the earliest unhealthy operators, victims or not, and counts manifests from the start of each pass.
    fn reconcile_version(&mut self) {
        let head = &self.version.status.history[0];
        let (updating, mut message, mut failing) =
            (!head.is_completed(), format!("Cluster version is {}", head.version), false);
        if updating {
            let levels = LEVELS.iter().map(|(_, operators)| *operators).chain([&[("machine-config", 1.0)][..]]);
            let is_awaited =
                |name: &&str| self.operators[name].version() != Some(TARGET) || self.operators[name].is_unhealthy();
            let mut awaited = levels
                .map(|level| level.iter().map(|(name, _)| *name).filter(is_awaited).collect::<Vec<_>>())
                .zip(POSITIONS);
            let (names, position) =
                awaited.find(|(names, _)| !names.is_empty()).unwrap_or((Vec::new(), MANIFESTS - 10));
            message = format!(
                "Working towards {TARGET}: {position} of {MANIFESTS} done ({}% complete)",
                position * 100 / MANIFESTS
            );
            if !names.is_empty() {
                message = format!("{message}, waiting on {}", names.join(", "));
            }
            failing =
                names.iter().any(|name| self.operators[name].status.conditions.when_false(Type::Available).is_some());
        }
        self.set_version(Type::Progressing, updating, &message);
        self.set_version(
            Type::Failing,
            failing,
            if failing { "ClusterOperatorNotAvailable: A cluster operator is not available" } else { "" },
        );
    }
}

/// The API keeps whole seconds.
pub fn after(begin: Timestamp, minutes: f64) -> Timestamp {
    begin + SignedDuration::from_secs_f64((minutes * 60.0).round())
}
