//! The simulated pools and their nodes, with the machine-config operator that renders for them and an autoscaler.

use super::api::{MINUTE, Seconds, TICK};
use super::node::{Activity, Configuration, Node};
use super::operator::Operator;
use super::plan::{Fault, PoolPlan};
use super::pool::Pool;
use super::scene::{Part, Scene};
use crate::resource::Kind;

const HEALTH_CHECK_WAITS: Seconds = 15 * MINUTE;
const REPLACES_A_WORKER_EVERY: Seconds = 12 * MINUTE;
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
    nodes_made: usize,
    /// A hosted cluster's nodes owe the release only from then on.
    pub node_pool_has_begun: bool,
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
            nodes_made: 0,
            node_pool_has_begun: false,
        }
    }

    pub fn pool(&mut self, name: &str) -> Option<&mut Pool> {
        self.pools.iter_mut().find(|pool| pool.name == name)
    }

    pub fn tick(&mut self, scene: &mut Scene) {
        self.run_health_check(scene);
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
        if now < began + scene.plan.pace.render {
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

    /// Returns its name.
    fn add_node(&mut self, sort: &str, pool: &str, now: Seconds) -> Option<String> {
        let pool = self.pools.iter().find(|each| each.name == pool)?;
        let name = format!("{sort}-{}", self.nodes_made);
        self.nodes.push(Node::joining(name.clone(), pool.name, pool.configuration_for_new_nodes(), now));
        self.nodes_made += 1;
        Some(name)
    }

    fn delete_node(&mut self, index: usize, scene: &mut Scene) -> Node {
        scene.api.delete(Kind::Node, &self.nodes[index].name);
        self.nodes.remove(index)
    }

    fn run_health_check(&mut self, scene: &mut Scene) {
        let (Some(&Fault::NodesReplacedForEver(pool)), now) = (scene.fault(), scene.now()) else { return };
        let is_dead = |node: &Node| node.pool() == pool && node.is_down_for(HEALTH_CHECK_WAITS, now);
        let Some(index) = self.nodes.iter().position(is_dead) else { return };
        self.delete_node(index, scene);
        self.add_node("replacement", pool, now);
        self.nodes
            .iter_mut()
            .filter(|node| node.pool() == pool && !node.is_in_flight())
            .for_each(|node| node.is_doomed_too = true);
    }

    /// `elapsed` is the time since the control plane finished.
    pub fn replace_workers(&mut self, elapsed: Seconds, scene: &mut Scene) {
        let (now, release) = (scene.now(), self.rendered.0.clone());
        let is_queued =
            |node: &Node| node.pool() == "worker" && !node.is_in_flight() && node.configuration().release != release;
        if elapsed == TICK {
            self.nodes.iter_mut().filter(|node| is_queued(node)).for_each(|node| node.retired_at = Some(now));
        }
        if elapsed % REPLACES_A_WORKER_EVERY == 0
            && let Some(index) = self.nodes.iter().position(|node| node.retired_at.is_some())
        {
            self.delete_node(index, scene);
            self.add_node("new", "worker", now);
            scene.advance(Part::Pool("worker"));
        }
    }

    /// One node at a time. A replacement joins first, and the node that it replaces goes once it is drained.
    pub fn update_node_pool(&mut self, scene: &mut Scene) {
        let (target, now) = (Configuration::render("worker", &scene.plan.release.target(), 0), scene.now());
        let replaces = scene.plan.replaces_hosted_nodes();
        if replaces && let Some(drained) = self.nodes.iter().position(|node| node.activity() == Activity::Writing) {
            self.delete_node(drained, scene);
        }
        let Some(next) = self.nodes.iter().position(|node| *node.configuration() != target) else { return };
        if !self.nodes.iter().all(Node::is_available) {
            return;
        }
        self.node_pool_has_begun = true;
        if replaces && self.nodes.len() == scene.plan.nodes() {
            self.nodes.push(Node::joining(format!("new-{}", self.nodes_made), "worker", &target, now));
            self.nodes_made += 1;
            scene.advance(Part::Pool("worker"));
        } else {
            self.nodes[next].pick(&target, scene);
        }
    }

    pub fn add_spot_node(&mut self, scene: &mut Scene) {
        let Some(name) = self.add_node("spot", "worker", scene.now()) else { return };
        self.spot_nodes.push((name, scene.now() + scene.random.i64(5..30) * MINUTE));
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
            // It takes its share of the work along.
            let has_lightened =
                |pool: &Pool| pool.name == node.pool() && pool.target().release != node.configuration().release;
            if self.pools.iter().any(has_lightened) {
                scene.advance(Part::Pool(node.pool()));
            }
        }
    }
}
