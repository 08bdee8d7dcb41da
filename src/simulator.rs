//! Simulated upgrades, for the demo and for tests over time.
//!
//! The controllers here follow the platform's own logic, and write objects in the API's shape. They use none of the
//! model's predicates, so that a mistake in one cannot hide in the other.

mod api;
mod budgets;
mod generator;
mod machines;
mod node;
mod observer;
mod operator;
mod outlook;
mod payload;
pub mod plan;
pub mod pods;
mod pool;
mod scenario;
mod scene;
#[cfg(test)]
mod truth;
mod version_operator;
mod world;

pub use generator::generate;
#[cfg(test)]
pub use generator::generate_at_rest;
pub use scenario::Scenario;
#[cfg(test)]
pub use {api::MINUTE, api::Seconds, api::TICK, api::Timing, observer::View, truth::Moment};

use crate::snapshot::Batch;
use jiff::Timestamp;
use observer::Observer;
use outlook::Outlook;
use plan::Plan;
use world::World;

const PAUSED_FOR: api::Seconds = api::HOUR;
const REFUSED_FOR: api::Seconds = 40 * api::MINUTE;
const AT_REST_FOR: api::Seconds = 90 * api::MINUTE;
const FINISHED_FOR: api::Seconds = 4 * api::MINUTE;
/// An autoscaler can keep a pool in work for ever.
const LONGEST_RUN: api::Seconds = 3 * api::DAY;

pub struct Timeline {
    /// What an exporter saw.
    pub batches: Vec<Batch>,
    #[cfg(test)]
    pub truth: Vec<truth::Moment>,
}

pub fn simulate(plan: Plan, begin: Timestamp) -> Timeline {
    let mut observer = Observer::new(&plan);
    #[cfg(test)]
    let mut truth = Vec::new();
    let mut world = World::new(plan, begin);
    let (mut now, mut end) = (0, 0);
    while now <= end.min(LONGEST_RUN) {
        world.tick(now);
        world.scene.api.write_what_is_due();
        let is_api_up = world.is_api_up();
        let _view = observer.observe(&mut world.scene.api, is_api_up);
        #[cfg(test)]
        truth.push(Moment::of(&world, _view));
        end = end.max(runs_until(&world));
        now += api::TICK;
    }
    Timeline {
        batches: observer.batches,
        #[cfg(test)]
        truth,
    }
}

/// The run goes on until nothing more will happen, and then long enough to show how it ended.
fn runs_until(world: &World) -> api::Seconds {
    let (scene, outlook) = (&world.scene, Outlook::of(world));
    let is_for_good = scene.plan.repair_after.is_none() && !world.has_plans();
    match (outlook.stuck_since, scene.fault_struck_at) {
        _ if !scene.plan.is_requested => AT_REST_FOR,
        (Some(since), _) if is_for_good => since + scene.plan.stuck_for,
        (None, Some(refused))
            if is_for_good && world.version_operator.attempts == 0 && world.version_operator.has_request() =>
        {
            refused + REFUSED_FOR
        }
        _ if !outlook.has_work && !world.has_plans() => 0,
        _ if outlook.is_unfinished && outlook.control_plane_is_done && scene.plan.pause.is_some() => {
            scene.now() + PAUSED_FOR
        }
        _ => scene.now() + FINISHED_FOR + scene.plan.greatest_delay(),
    }
}
