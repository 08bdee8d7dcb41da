//! A simulated cluster, and the people and the bad luck that act on it.

use super::api::{Api, MINUTE, Seconds, TICK};
use super::machines::Machines;
use super::node::Activity;
use super::operator::{Absence, Blip, Operator};
use super::payload::{Component, MACHINE_CONFIG, Style};
use super::plan::{Fault, Plan, REQUESTED_AT, SecondRequest};
use super::scene::Scene;
use super::version_operator::VersionOperator;
use super::{budgets, payload, pods};
use crate::resource::Kind;
use jiff::Timestamp;

const OPERATOR_BLIPS_EVERY: Seconds = 15 * MINUTE;
const NODE_BLIPS_EVERY: Seconds = 40 * MINUTE;
const NODE_JOINS_EVERY: Seconds = 12 * MINUTE;
/// library-go operators wait this long before they go Degraded.
const INERTIA: Seconds = 2 * MINUTE;

/// From being powered on to moving again.
const WAKES_IN: Seconds = 12 * MINUTE;

pub struct World {
    pub scene: Scene,
    pub version_operator: VersionOperator,
    pub operators: Vec<Operator>,
    third_party: Option<Operator>,
    pub machines: Machines,
    /// When the control plane first finished, or finished its second hop, which is what people act on.
    first_completed_at: Option<Seconds>,
    master_down_since: Option<Seconds>,
    /// No blip follows another at once: that would be one long fault.
    next_blip_from: Seconds,
}

impl World {
    pub fn new(plan: Plan, begin: Timestamp) -> Self {
        let (from, old_faults) = (plan.release.from(), plan.old_faults);
        let is_degraded = |name| {
            (old_faults && name == "network")
                || (plan.fault_is_old && plan.fault == Some(Fault::DegradedOperator(name)))
        };
        let operator = |component: Component| Operator::new(component, &from, is_degraded(component.name));
        let third_party = Component { name: "vendor-addons", level: 0, minutes: 0.0, style: Style::Quiet };
        let operators = payload::components(&plan).into_iter().map(operator).collect();
        let mut scene = Scene::new(Api::new(begin, plan.timing), plan);
        budgets::put_at_rest(&scene.plan, &mut scene.api);
        if old_faults {
            scene.api.put(Kind::Pod, pods::catalog_pod(&scene.api));
        }
        Self {
            version_operator: VersionOperator::new(&scene),
            machines: Machines::new(&scene),
            scene,
            operators,
            third_party: old_faults.then(|| Operator::new(third_party, "v2.7", true)),
            first_completed_at: None,
            master_down_since: None,
            next_blip_from: 0,
        }
    }

    pub fn tick(&mut self, now: Seconds) {
        (self.scene.api.now, self.scene.obstructed) = (now, None);
        if self.scene.plan.sleep.as_ref().is_some_and(|sleep| (sleep.start..sleep.end + WAKES_IN).contains(&now)) {
            self.machines.nodes.iter_mut().for_each(|node| node.blip_until = now + MINUTE);
            return;
        }
        self.people_act();
        self.chance_acts();

        let scene = &mut self.scene;
        if let Some(machine_config) = self.operators.iter_mut().find(|each| each.component.name == MACHINE_CONFIG) {
            self.machines.run_operator(machine_config, scene);
        }
        self.machines.tick(scene);
        self.operators_notice_nodes();

        let (scene, nodes) = (&mut self.scene, self.machines.nodes.len());
        self.operators.iter_mut().chain(&mut self.third_party).for_each(|operator| operator.tick(nodes, scene));
        self.version_operator.tick(&mut self.operators, scene);
        if self.version_operator.attempts > usize::from(self.scene.plan.second_hop_after.is_some()) {
            self.first_completed_at = self.first_completed_at.or(self.version_operator.completed_at);
        }
    }

    /// A single node takes the API server down with it.
    pub fn is_api_up(&self) -> bool {
        let (plan, now) = (&self.scene.plan, self.scene.now());
        let is_asleep = plan.sleep.as_ref().is_some_and(|sleep| sleep.contains(&now));
        !is_asleep && (plan.masters != 1 || self.machines.nodes[0].activity() != Activity::Rebooting)
    }

    /// Whether anybody still means to do something.
    pub fn has_plans(&self) -> bool {
        let (plan, now) = (&self.scene.plan, self.scene.now());
        let mut delays = vec![0];
        delays.extend(plan.pause.iter().flat_map(|pause| [pause.canary_after, pause.unpaused_after]).flatten());
        delays.extend(plan.node_pool.map(|update| update.after));
        let mut times = vec![REQUESTED_AT];
        times.extend(self.second_hop_at());
        match plan.second_request {
            Some(SecondRequest::RefusedMinor { after }) => delays.push(after + 15 * MINUTE),
            Some(SecondRequest::NextPatch { at }) => times.push(at),
            _ => {}
        }
        times.extend(delays.iter().filter_map(|delay| Some(self.first_completed_at? + delay)));
        times.iter().any(|time| *time >= now)
    }

    fn second_hop_at(&self) -> Option<Seconds> {
        let first_ended = self.version_operator.completed_at.filter(|_| self.version_operator.attempts == 1)?;
        Some(first_ended + self.scene.plan.second_hop_after?)
    }

    fn people_act(&mut self) {
        if self.second_hop_at() == Some(self.scene.now()) {
            self.version_operator.ask_for(self.scene.plan.release.next_minor(), false, self.scene.now());
        }
        let (now, plan) = (self.scene.now(), self.scene.plan.clone());
        let since_completion = self.first_completed_at.map(|completed| now - completed);
        let version_operator = &mut self.version_operator;
        if now == REQUESTED_AT && plan.is_requested {
            version_operator.ask_for(plan.release.target(), false, now);
        }
        match plan.second_request {
            Some(SecondRequest::NextPatch { at }) if at == now => {
                version_operator.ask_for(plan.release.next_patch(), false, now)
            }
            Some(SecondRequest::Rollback { at }) if at == now && version_operator.completed_at.is_none() => {
                version_operator.ask_for(plan.release.from(), false, now);
            }
            Some(SecondRequest::RefusedMinor { after }) if since_completion == Some(after) => {
                version_operator.ask_for(plan.release.next_minor(), true, now);
            }
            _ => {}
        }
        if plan.second_configuration_at == Some(now) {
            self.machines.apply_machine_config();
        }
        if let (true, Some(elapsed)) = (plan.replaces_workers, since_completion) {
            self.machines.replace_workers(elapsed, &mut self.scene);
        }
        if plan.node_pool.is_some_and(|update| since_completion >= Some(update.after)) {
            self.machines.update_node_pool(&mut self.scene);
        }
        let (Some(pause), Some(_)) = (plan.pause, since_completion) else { return };
        if pause.canary_after == since_completion {
            self.machines.make_canary_pool(&mut self.scene);
        }
        if let Some(workers) = self.machines.pool("worker")
            && pause.unpaused_after == since_completion
        {
            workers.is_paused_on_purpose = false;
        }
    }

    fn chance_acts(&mut self) {
        let (now, blips) = (self.scene.now(), self.scene.plan.blips);
        if blips && now >= self.next_blip_from && self.happens(OPERATOR_BLIPS_EVERY) {
            let random = &mut self.scene.random;
            let condition = ["Available", "Degraded", "Progressing"][random.usize(..3)];
            let blip = Blip { until: now + random.i64(1..=8) * MINUTE, condition };
            let index = random.usize(..self.operators.len());
            self.operators[index].blip = Some(blip);
            self.next_blip_from = blip.until + 3 * MINUTE;
        }
        if blips && self.scene.plan.masters != 1 && self.happens(NODE_BLIPS_EVERY) {
            let index = self.scene.random.usize(..self.machines.nodes.len());
            let node = &mut self.machines.nodes[index];
            // Before 4.11 nothing tells a blip in a drain from the reboot after it.
            let shows_drain = node.activity() == Activity::Draining && self.scene.plan.release.has_drain_annotations();
            if node.activity() == Activity::Idle || shows_drain {
                node.blip_until = now + MINUTE;
            }
        }
        if self.scene.plan.churn {
            if self.happens(NODE_JOINS_EVERY) {
                self.machines.add_spot_node(&mut self.scene);
            }
            self.machines.remove_spot_nodes(&mut self.scene);
        }
    }

    /// True about once in `every`.
    fn happens(&mut self, every: Seconds) -> bool {
        self.scene.random.i64(0..every) < TICK
    }

    /// Daemon sets wait for nodes that are away, and a master that is away makes victims of the static-pod operators.
    fn operators_notice_nodes(&mut self) {
        let (now, nodes) = (self.scene.now(), &self.machines.nodes);
        let is_joining = nodes.iter().any(|node| node.activity() == Activity::Joining);
        let is_away = is_joining || nodes.iter().any(|node| !node.is_ready());
        let master_is_down = nodes.iter().any(|node| node.pool() == "master" && !node.is_ready());
        self.master_down_since = if master_is_down { self.master_down_since.or(Some(now)) } else { None };
        let has_victims = self.master_down_since.is_some_and(|since| now >= since + INERTIA);
        for operator in &mut self.operators {
            let name = operator.component.name;
            if matches!(name, "dns" | "network") || self.scene.plan.blinkers.contains(&name) {
                operator.absent_node = is_away.then_some(if is_joining { Absence::Joining } else { Absence::NotReady });
            }
            if operator.component.style == Style::StaticPods {
                operator.degraded_by = has_victims.then_some("NodeController_MasterNodesReady: a master is not ready");
            }
        }
    }
}
