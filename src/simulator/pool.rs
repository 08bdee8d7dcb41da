//! A simulated pool: its controller picks nodes within `maxUnavailable`, and derives the status from them.

use super::api::{Conditions, LONG_AGO, Seconds, Shown};
use super::node::{Activity, Configuration, Node};
use super::plan::Fault;
use super::scene::{Part, Scene};
use crate::resource::Kind;
use serde_json::json;

#[derive(Clone, Debug, Default, PartialEq)]
struct Status {
    target: Configuration,
    /// The last target that every node reached.
    reached: Configuration,
    paused: bool,
    total: usize,
    updated: usize,
    degraded: usize,
    conditions: Conditions,
}

pub struct Pool {
    pub name: &'static str,
    max_unavailable: usize,
    status: Status,
    shown: Shown<Status>,
    pub is_paused_on_purpose: bool,
    was_obstructed: bool,
}

impl Pool {
    pub fn new(name: &'static str, max_unavailable: usize, target: Configuration, now: Seconds) -> Self {
        let mut status = Status { reached: target.clone(), target, ..Status::default() };
        for (r#type, holds) in [("Updated", true), ("Updating", false), ("NodeDegraded", false), ("Degraded", false)] {
            status.conditions.set(r#type, holds, "", now);
        }
        Self {
            name,
            max_unavailable,
            status,
            shown: Shown::default(),
            is_paused_on_purpose: false,
            was_obstructed: false,
        }
    }

    pub fn existing(name: &'static str, max_unavailable: usize, release: &str) -> Self {
        Self::new(name, max_unavailable, Configuration::render(name, release, 0), LONG_AGO)
    }

    pub fn target(&self) -> &Configuration {
        &self.status.target
    }

    pub fn render(&mut self, release: &str, generation: u32) {
        self.status.target = Configuration::render(self.name, release, generation);
    }

    /// New nodes are given the target only once it has worked on some node.
    pub fn configuration_for_new_nodes(&self) -> &Configuration {
        if self.status.updated > 0 { &self.status.target } else { &self.status.reached }
    }

    pub fn is_updated(&self) -> bool {
        self.status.conditions.holds("Updated") && self.status.reached == self.status.target
    }

    pub fn is_degraded(&self) -> bool {
        self.status.conditions.holds("Degraded")
    }

    pub fn tick(&mut self, nodes: &mut [Node], scene: &mut Scene) {
        let mut members: Vec<_> = nodes.iter_mut().filter(|node| node.pool() == self.name).collect();
        let target = self.status.target.clone();
        let owes_release = members.iter().any(|node| node.configuration().release != target.release);
        let build_fails = owes_release && scene.fault() == Some(&Fault::ImageBuildFails(self.name));
        let is_paused_by_mistake = self.name == "master" && scene.fault() == Some(&Fault::PausedMasters);
        let is_pushed = scene.is_being_pushed() && self.was_obstructed;
        let is_paused = self.is_paused_on_purpose || is_paused_by_mistake || is_pushed;
        self.status.paused = is_paused;

        let has_cordoned_node = |name: &String| members.iter().any(|node| node.name == *name);
        let is_cordoned = matches!(scene.fault(), Some(Fault::CordonedNode(name)) if has_cordoned_node(name));
        // machine-config waits for the masters' whole configuration, not only for its release.
        let has_work = members.iter().any(|node| *node.configuration() != target);
        if is_cordoned
            || build_fails
            || (has_work && is_paused_by_mistake)
            || members.iter().any(|node| node.is_doomed_too)
        {
            scene.obstruct(Part::Pool(self.name));
        }
        self.was_obstructed = scene.obstructed == Some(Part::Pool(self.name));
        if !is_paused && !build_fails {
            let free = self.max_unavailable.saturating_sub(members.iter().filter(|node| !node.is_available()).count());
            let queued = members.iter_mut().filter(|node| node.is_available() && *node.configuration() != target);
            queued.take(free).for_each(|node| node.pick(&target, scene));
        }
        self.report(&members, build_fails, scene);
    }

    fn report(&mut self, members: &[&mut Node], build_fails: bool, scene: &mut Scene) {
        let (status, now) = (&mut self.status, scene.now());
        let is_updated = |node: &Node| {
            matches!(node.activity(), Activity::Idle | Activity::Leaving) && *node.configuration() == status.target
        };
        status.total = members.len();
        status.degraded = members.iter().filter(|node| node.has_failed()).count();
        status.updated = members.iter().filter(|node| is_updated(node)).count();
        let is_done = status.updated == status.total && members.iter().all(|node| node.is_available());
        if is_done {
            status.reached = status.target.clone();
        }

        let updating = !is_done && !status.paused && !build_fails;
        let paused = if status.paused && !is_done { "Pool is paused; will not update" } else { "" };
        let conditions = &mut status.conditions;
        conditions.set("Updated", is_done, "", now);
        conditions.set("Updating", updating, paused, now);
        conditions.set("NodeDegraded", status.degraded > 0, "", now);
        conditions.set("Degraded", status.degraded > 0 || build_fails, "", now);
        if scene.plan.fault == Some(Fault::ImageBuildFails(self.name)) {
            conditions.set(
                "ImageBuildDegraded",
                build_fails,
                if build_fails { "BuildFailed: the image cannot be pushed" } else { "" },
                now,
            );
        }
        self.publish(scene);
    }

    fn publish(&mut self, scene: &mut Scene) {
        if !self.shown.has_changed(&self.status) {
            return;
        }
        let status = &self.status;
        let pool = json!({
            "metadata": {"name": self.name},
            "spec": {
                "paused": status.paused,
                "maxUnavailable": self.max_unavailable,
                "nodeSelector": {"matchLabels": {format!("node-role.kubernetes.io/{}", self.name): ""}},
                "configuration": {"name": status.target.name},
            },
            "status": {
                "configuration": {"name": status.reached.name},
                "machineCount": status.total,
                "updatedMachineCount": status.updated,
                "degradedMachineCount": status.degraded,
                "conditions": status.conditions.to_json(&scene.api),
            },
        });
        scene.api.put(Kind::Pool, pool);
    }
}
