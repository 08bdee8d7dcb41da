//! Whether a simulated upgrade has anything left to do, which decides when its run ends.

use super::api::Seconds;
use super::node::Activity;
use super::payload::MACHINE_CONFIG;
use super::scene::Part;
use super::world::World;

#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    pub control_plane_is_done: bool,
    /// The control plane or some node has yet to take the release.
    pub is_unfinished: bool,
    /// Something is left that will happen without anybody acting, or that the fault keeps from happening.
    pub has_work: bool,
    /// If the fault stands in the way of what the upgrade is waiting for: when that last advanced.
    pub stuck_since: Option<Seconds>,
}

impl Outlook {
    pub fn of(world: &World) -> Self {
        let (version_operator, machines) = (&world.version_operator, &world.machines);
        let control_plane_is_done = version_operator.completed_at.is_some();
        let owe_the_release = !machines.pools.is_empty() || machines.node_pool_has_begun;
        let managed = machines.nodes.iter().filter(|node| owe_the_release && node.activity() != Activity::Joining);
        let mut behind = managed.filter(|node| node.configuration().release != version_operator.release);
        let is_paused = |pool| machines.pools.iter().any(|each| each.name == pool && each.is_paused_on_purpose);
        Self {
            control_plane_is_done,
            is_unfinished: !control_plane_is_done || behind.clone().next().is_some(),
            has_work: !control_plane_is_done
                || version_operator.has_request()
                || behind.any(|node| !is_paused(node.pool())),
            stuck_since: stuck_since(world, control_plane_is_done, is_paused),
        }
    }
}

fn stuck_since(
    world: &World,
    control_plane_is_done: bool,
    is_paused: impl Fn(&'static str) -> bool,
) -> Option<Seconds> {
    let (scene, machines) = (&world.scene, &world.machines);
    let machine_config = world.operators.iter().find(|operator| operator.component.name == MACHINE_CONFIG);
    let masters_roll = machine_config.is_some_and(|operator| operator.working_on().is_some());
    let of_masters = if masters_roll { scene.last_progress(Part::Pool("master")) } else { Seconds::MIN };
    let of_control_plane = scene.last_progress(Part::ControlPlane).max(of_masters);
    // Before 4.11, a retarget replaces the upgrade as soon as it is asked for.
    if !scene.plan.release.has_release_accepted() && world.version_operator.is_downloading(scene.now()) {
        return None;
    }
    let Part::Pool(name) = scene.obstructed? else { return Some(of_control_plane) };

    let release = &world.version_operator.release;
    let owes = machines.nodes.iter().any(|node| node.pool() == name && node.configuration().release != *release);
    let is_degraded = machines.pools.iter().any(|pool| pool.name == name && pool.is_degraded());
    if control_plane_is_done {
        (owes && !is_paused(name)).then(|| scene.last_progress(Part::Pool(name)))
    } else if masters_roll && (name == "master" || (is_degraded && machines.pools[0].is_updated())) {
        Some(of_control_plane)
    } else {
        None
    }
}
