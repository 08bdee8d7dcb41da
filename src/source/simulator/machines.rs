//! The simulated pools and their nodes, with the machine-config operator that renders for them and an autoscaler.

use super::api::{MINUTE, Seconds};
use super::node::{Activity, Configuration, Node};
use super::operator::Operator;
use super::plan::PoolPlan;
use super::pool::Pool;
use super::scene::{Part, Scene};
use crate::resource::Kind;

/// The machine-config operator first updates its own daemons.
const RENDERS_AFTER: Seconds = 3 * MINUTE;
/// It goes Degraded when the masters have taken this long each, however healthy they are.
const PATIENCE_PER_MASTER: Seconds = 10 * MINUTE;
const CANARY_NODES: usize = 2;

pub struct Machines {
    pub pools: Vec<Pool>,
    pub nodes: Vec<Node>,
    /// The release that the pools are rendered for, and when they were.
    rendered: (String, Seconds),
    generation: u32,
    /// The release that the machine-config operator is working towards, and since when.
    work: Option<(String, Seconds)>,
    spot_nodes: Vec<(String, Seconds)>,
    spot_nodes_made: usize,
}

impl Machines {
    pub fn new(scene: &Scene) -> Self {
        let (plan, release) = (&scene.plan, scene.plan.release.from());
        let masters = PoolPlan { name: "master", size: plan.masters, max_unavailable: 1 };
        let (mut pools, mut nodes) = (Vec::new(), Vec::new());
        for &PoolPlan { name, size, max_unavailable } in [&masters].into_iter().chain(&plan.pools) {
            let mut pool = Pool::existing(name, max_unavailable, &release);
            pool.is_paused_on_purpose = name == "worker" && plan.pause.is_some();
            nodes.extend((0..size).map(|index| Node::new(format!("{name}-{index}"), name, pool.target())));
            pools.push(pool);
        }
        if plan.masters == 0 {
            pools.clear();
        }
        Self {
            pools,
            nodes,
            rendered: (release, 0),
            generation: 0,
            work: None,
            spot_nodes: Vec::new(),
            spot_nodes_made: 0,
        }
    }

    pub fn pool(&mut self, name: &str) -> Option<&mut Pool> {
        self.pools.iter_mut().find(|pool| pool.name == name)
    }

    pub fn tick(&mut self, scene: &mut Scene) {
        self.nodes.iter_mut().for_each(|node| node.tick(scene));
        self.pools.iter_mut().for_each(|pool| pool.tick(&mut self.nodes, scene));
        self.nodes.iter_mut().for_each(|node| node.publish(scene));
    }

    /// It waits for the masters, and for any pool that is degraded.
    pub fn run_operator(&mut self, operator: &mut Operator, scene: &mut Scene) {
        let now = scene.now();
        operator.degraded_by = None;
        let Some(release) = operator.working_on().map(str::to_owned) else { return };
        let began = self.work.take().filter(|(known, _)| *known == release).map_or(now, |(_, began)| began);
        self.work = Some((release.clone(), began));
        if now < began + RENDERS_AFTER {
            return;
        }
        if self.rendered.0 != release {
            self.rendered = (release, now);
            self.render();
            self.pools.iter().for_each(|pool| scene.advance(Part::Pool(pool.name)));
        } else if self.pools[0].is_updated() && !self.pools.iter().any(Pool::is_degraded) {
            self.work = None;
            operator.finish(scene);
        } else if now >= self.rendered.1 + PATIENCE_PER_MASTER * scene.plan.masters as Seconds {
            operator.degraded_by = Some("RequiredPoolsFailed: timed out waiting for the pools");
        }
    }

    pub fn apply_machine_config(&mut self) {
        self.generation += 1;
        self.render();
    }

    fn render(&mut self) {
        self.pools.iter_mut().for_each(|pool| pool.render(&self.rendered.0, self.generation));
    }

    pub fn make_canary_pool(&mut self, scene: &mut Scene) {
        let target = Configuration::render("canary", &self.rendered.0, self.generation);
        self.pools.push(Pool::new("canary", 1, target, scene.now()));
        let workers = self.nodes.iter_mut().filter(|node| node.pool() == "worker");
        workers.take(CANARY_NODES).for_each(|node| node.move_to("canary"));
        scene.advance(Part::Pool("canary"));
    }

    pub fn add_spot_node(&mut self, scene: &mut Scene) {
        let Some(pool) = self.pools.iter().find(|pool| pool.name == "worker") else { return };
        let name = format!("spot-{}", self.spot_nodes_made);
        self.nodes.push(Node::joining(name.clone(), "worker", pool.configuration_for_new_nodes(), scene.now()));
        self.spot_nodes.push((name, scene.now() + scene.random.i64(5..30) * MINUTE));
        self.spot_nodes_made += 1;
    }

    pub fn remove_spot_nodes(&mut self, scene: &mut Scene) {
        let now = scene.now();
        for node in self.nodes.iter_mut().filter(|node| node.activity() == Activity::Idle) {
            if self.spot_nodes.iter().any(|(name, leaves_at)| *name == node.name && now >= *leaves_at) {
                node.leave(now);
            }
        }
        for node in self.nodes.extract_if(.., |node| node.has_left(now)) {
            self.spot_nodes.retain(|(name, _)| *name != node.name);
            scene.api.delete(Kind::Node, &node.name);
        }
    }
}
