//! What is really the case in a simulated cluster, for tests to hold the model against.

use super::api::Seconds;
use super::observer::View;
use super::outlook::Outlook;
use super::pool::Pool;
use super::scene::Part;
use super::world::World;

/// The truth of one tick.
#[derive(Clone, Copy, Debug)]

pub struct Moment {
    pub at: Seconds,
    pub view: View,
    pub control_plane_is_done: bool,
    /// The control plane or some node has yet to take the release.
    pub is_unfinished: bool,
    pub has_work: bool,

    /// If the fault stands in the way of what the upgrade is waiting for: when that last advanced.
    pub stuck_since: Option<Seconds>,
    /// The pool in which the fault has stopped a node, though perhaps only in a configuration change.
    pub stuck_pool: Option<&'static str>,
    /// The fault has stopped a node that the upgrade is waiting for, whatever the other nodes do.
    pub has_stuck_node: bool,
}

impl Moment {
    pub(super) fn of(world: &World, view: View) -> Self {
        let (version_operator, machines) = (&world.version_operator, &world.machines);
        let Outlook { control_plane_is_done, is_unfinished, has_work, stuck_since } = Outlook::of(world);
        Self {
            at: world.scene.now(),
            view,
            control_plane_is_done,
            is_unfinished,
            has_work,
            stuck_pool: machines
                .nodes
                .iter()
                .find(|node| node.is_stuck)
                .map(|node| node.pool())
                .or(stuck_workers(world)),
            has_stuck_node: machines.nodes.iter().any(|node| {
                node.is_stuck
                    && !node.is_doomed_too
                    && node.is_in_flight()
                    && node.configuration().release != version_operator.release
            }),
            stuck_since,
        }
    }
}

/// The pool of workers that a cordoned node keeps from a configuration which it has yet to take.
fn stuck_workers(world: &World) -> Option<&'static str> {
    let is_stuck = |pool: &&Pool| world.scene.obstructed == Some(Part::Pool(pool.name)) && pool.name != "master";
    let pool = world.machines.pools.iter().find(is_stuck)?;
    let mut members = world.machines.nodes.iter().filter(|node| node.pool() == pool.name);
    members.any(|node| node.configuration() != pool.target()).then_some(pool.name)
}
