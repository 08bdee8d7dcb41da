//! Draws a plan from a seed: any cluster, any mix of what is normal, and at most one real fault.

use super::api::{MINUTE, Seconds, TICK, Timing};
use super::payload;
use super::payload::{Component, Style};
use super::plan::{
    BlindSpot, Blocker, Fault, NodePoolUpdate, Pace, Pause, Plan, PodFault, PoolPlan, Release, SecondRequest,
};
use super::pods::SITES;
use super::scenario::Scenario;
use fastrand::Rng;
use std::ops::{Range, RangeInclusive};

pub fn generate(seed: u64) -> Plan {
    let random = &mut Rng::with_seed(seed);
    let mut plan = Plan { seed: Some(random.u64(..)), ..Scenario::Healthy.plan() };
    // Past the longest limit.
    plan.stuck_for = 130 * MINUTE;
    plan.release = Release { minor: one_of(random, &[8, 10, 12, 14, 16, 18, 20, 20]), is_patch: random.bool() };
    (plan.masters, plan.pools) = topology(random);
    plan.pace = pace(random, &plan);
    plan.timing = timing(random);
    plan.stranger = chance(random, 0.3).then(|| one_of(random, &[30, 45, 50, 60]));
    let may_blink = |style| matches!(style, Style::Plain | Style::Quiet);
    let blinks = |component: &Component| may_blink(component.style) && chance(random, 0.2);
    plan.blinkers = payload::components(&plan).into_iter().filter(blinks).map(|component| component.name).collect();
    disturb(random, &mut plan);
    if random.bool() {
        plan.fault =
            Some(if chance(random, 0.25) { fault_below_operator(random, &plan) } else { fault(random, &mut plan) });
        plan.repair_after = chance(random, 0.3).then(|| minutes(random, 60..=150));
        plan.push_after = chance(random, 0.3).then(|| minutes(random, 10..=120));
    } else if plan.masters > 0 && plan.second_request.is_none() && plan.pause.is_none() {
        match random.u8(..6) {
            // An exporter that starts with no memory cannot know that the cluster has slept.
            0 => {
                (plan.sleep, plan.blind_spots) = (Some(sleep(random)), Vec::new());
                // Waking looks like a reboot, so the rest of a master's update is one step, and must fit in a limit.
                plan.pace.master = plan.pace.master.min(30 * MINUTE);
            }
            1 => plan.replaces_workers = plan.second_configuration_at.is_none() && plan.pools[0].size < 20,
            _ => {}
        }
    }
    lengthen(random, &mut plan);
    // An exporter that starts with no memory has not seen the drain move, and takes it for stuck until it does.
    let is_remembered = !plan.blind_spots.iter().any(|spot| spot.is_restart) && plan.sleep.is_none();
    if plan.fault.is_none() && is_remembered && chance(random, 0.3) {
        plan.pace.migrations = minutes(random, 50..=160);
    }
    plan
}

/// Makes it a control-plane-only update in two hops, or has a hosted cluster's nodes follow.
fn lengthen(random: &mut Rng, plan: &mut Plan) {
    if plan.release.is_patch || plan.second_request.is_some() {
        return;
    }
    if plan.pause.is_some() && plan.release.minor >= 14 {
        plan.release.minor -= 1;
        plan.second_hop_after = Some(minutes(random, 5..=120));
    } else if plan.masters == 0 {
        plan.node_pool = Some(NodePoolUpdate { after: minutes(random, 1..=120), replaces_nodes: random.bool() });
        if plan.fault.is_none() && random.bool() {
            plan.fault = Some(Fault::BlockedDrain(format!("worker-{}", random.usize(..5)), Blocker::Budget));
        }
    }
}

/// Any cluster at rest, in which whatever is wrong shows before the upgrade, and nothing goes wrong later.
#[cfg(test)]
pub fn generate_at_rest(seed: u64) -> Plan {
    let random = &mut Rng::with_seed(seed ^ u64::MAX);
    let mut plan = Plan { fault: None, repair_after: None, fault_is_old: true, old_faults: false, ..generate(seed) };
    (plan.second_request, plan.second_configuration_at, plan.blind_spots) = (None, None, Vec::new());
    (plan.sleep, plan.replaces_workers, plan.push_after, plan.timing) = (None, false, None, Timing::default());
    (plan.second_hop_after, plan.node_pool) = (None, None);
    (plan.ack_is_due, plan.harmless_budgets) = (chance(random, 0.15), random.bool());
    let shows_at_rest = |fault: &Fault| {
        use Fault::*;
        matches!(fault, DegradedOperator(_) | UnmanagedOperator(_) | DeadWorker(_) | PausedMasters | CordonedNode(_))
            || matches!(fault, NodeUpdateFails(_) | BlockedDrain(_, Blocker::Budget | Blocker::SickReplica))
    };
    let has_fault = random.bool();
    while has_fault && plan.fault.is_none() {
        let drawn = if chance(random, 0.3) { fault_below_operator(random, &plan) } else { fault(random, &mut plan) };
        plan.fault = Some(drawn).filter(shows_at_rest);
    }
    // Workers that are never unpaused are never drained either.
    plan.pause = plan.pause.filter(|pause| {
        plan.fault.is_none() || (pause.unpaused_after.is_some() && !matches!(plan.fault, Some(Fault::CordonedNode(_))))
    });
    plan
}

fn timing(random: &mut Rng) -> Timing {
    if random.bool() {
        return Timing::default();
    }
    let mut delay = || one_of(random, &[0, 0, TICK, MINUTE, 2 * MINUTE, 3 * MINUTE]);
    let (writes_late_by, watches_lag_by) = (delay(), std::array::from_fn(|_| delay()));
    Timing { seed: random.u64(..), writes_late_by, watches_lag_by, clock_ahead_by: minutes(random, -2..=2) }
}

fn sleep(random: &mut Rng) -> Range<Seconds> {
    let at = minutes(random, 5..=150);
    at..at + minutes(random, 50..=300)
}

fn topology(random: &mut Rng) -> (usize, Vec<PoolPlan>) {
    let mut pool = |name, size: usize| {
        // Nobody leaves a large pool at one node at a time.
        let max_unavailable = one_of(random, &[1, 1, 2, 3]).max(size / 8);
        PoolPlan { name, size, max_unavailable }
    };
    let (empty, small, large, infra) = (pool("worker", 0), pool("worker", 5), pool("worker", 60), pool("infra", 3));
    let medium = pool("worker", 14);
    match random.u8(..12) {
        0 => (0, vec![small]),
        1 => (1, vec![empty]),
        2 => (3, vec![empty]),
        3 => (3, vec![large, infra]),
        4..=6 => (3, vec![medium, infra]),
        _ => (3, vec![small]),
    }
}

/// Slow, but no healthy step takes as long as a stall limit.
fn pace(random: &mut Rng, plan: &Plan) -> Pace {
    let nodes = plan.nodes();
    let is_metal = chance(random, 0.25);
    Pace {
        operators: if plan.masters == 3 { 0.4 + random.f64() * 1.6 } else { 0.4 + random.f64() * 0.6 },
        network: minutes(random, 6..=(15 + 8 * nodes as i64).min(200)),
        master: if is_metal { minutes(random, 20..=50) } else { minutes(random, 5..=14) },
        worker: if is_metal { minutes(random, 12..=25) } else { minutes(random, 4..=9) },
        long_drains: if !is_metal && chance(random, 0.3) { minutes(random, 5..=30) } else { 0 },
        migrations: 0,
        render: minutes(random, 2..=7),
        machine_config_speaks: minutes(random, 0..=10),
    }
}

fn disturb(random: &mut Rng, plan: &mut Plan) {
    let has_workers = plan.masters > 0 && plan.pools[0].size > 0;
    plan.blips = random.bool();
    plan.churn = has_workers && chance(random, 0.35);
    plan.old_faults = chance(random, 0.15);
    plan.pause = (has_workers && chance(random, 0.25)).then(|| Pause {
        canary_after: random.bool().then(|| minutes(random, 5..=60)),
        unpaused_after: chance(random, 0.7).then(|| minutes(random, 61..=200)),
    });
    plan.second_configuration_at = (plan.masters > 0 && chance(random, 0.15)).then(|| minutes(random, 0..=200));
    plan.second_request = match random.u8(..16) {
        0 | 1 => Some(SecondRequest::NextPatch { at: minutes(random, 5..=200) }),
        2 | 3 if plan.release.is_patch => Some(SecondRequest::Rollback { at: minutes(random, 5..=150) }),
        4 if plan.release.has_release_accepted() => {
            Some(SecondRequest::RefusedMinor { after: minutes(random, 1..=90) })
        }
        _ => None,
    };
    let blind_spots = one_of(random, &[0, 0, 1, 1, 2, 3]);
    plan.blind_spots = (0..blind_spots).map(|_| blind_spot(random)).collect();
}

fn blind_spot(random: &mut Rng) -> BlindSpot {
    let is_restart = random.bool();
    BlindSpot {
        at: minutes(random, 1..=260) + TICK * random.i64(0..4),
        length: if is_restart || random.bool() { minutes(random, 1..=6) } else { minutes(random, 7..=70) },
        is_restart,
        late: std::array::from_fn(|_| one_of(random, &[0, 0, 0, 0, TICK, TICK, 2 * MINUTE, 20 * MINUTE])),
    }
}

fn fault(random: &mut Rng, plan: &mut Plan) -> Fault {
    let mut components = payload::components(plan);
    components.retain(|component| component.style != Style::MachineConfig);
    let component = one_of(random, &components);
    let counts = |style| matches!(style, Style::StaticPods | Style::ApiServer | Style::Dns | Style::Network);
    let counting: Vec<_> = components.iter().copied().filter(|component| counts(component.style)).collect();
    // A single node that is stuck takes the API with it, and has nothing to drain to.
    let pools: Vec<_> = plan
        .pools
        .iter()
        .filter(|pool| pool.size > 0)
        .map(|pool| (pool.name, pool.size))
        .chain([("master", 3)])
        .collect();
    let (pool, size) = one_of(random, &pools);
    let node = format!("{pool}-{}", random.usize(..size));

    match random.u8(..if plan.masters == 3 { 16 } else { 8 }) {
        0 => Fault::SilentOperator(component.name),
        1 if random.bool() => Fault::DegradedOnceUpdated(component.name),
        1 => Fault::DegradedOperator(component.name),
        2 => Fault::RolloutStops(one_of(random, &counting).name, random.f64() * 0.9),
        3 => Fault::RolloutStops("network", random.f64() * 0.9),
        4 if !counts(component.style) => Fault::VersionRegression(component.name),
        5 => Fault::ManifestFails(one_of(random, &counting).level),
        6 => Fault::VersionOperatorDies(one_of(random, &counting).level),
        4 | 7 => Fault::Refused,
        8 => Fault::PausedMasters,
        9 if pool != "master" && plan.release.minor >= 20 => Fault::ImageBuildFails(pool),
        10 => Fault::CordonedNode(node),
        9 | 11 | 12 => {
            Fault::BlockedDrain(node, one_of(random, &[Blocker::Budget, Blocker::SickReplica, Blocker::Finalizer]))
        }
        13 => Fault::NodeUpdateFails(node),
        14 if pool != "master" => Fault::NodesReplacedForEver(pool),
        _ => Fault::NodeNeverReturns(node),
    }
}

fn fault_below_operator(random: &mut Rng, plan: &Plan) -> Fault {
    let operator = SITES[random.usize(..SITES.len())].operator;
    let workers = plan.pools[0].size;
    match random.u8(..7) {
        0 => Fault::OperatorImageMissing(operator),
        1 => Fault::WebhookDown(operator),
        2 => Fault::UnmanagedOperator(operator),
        3 if workers > 0 => Fault::DeadWorker(format!("worker-{}", random.usize(..workers))),
        _ => Fault::OperandFails(
            operator,
            one_of(random, &[PodFault::Unschedulable, PodFault::ImageMissing, PodFault::Crashes]),
        ),
    }
}

fn one_of<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn chance(random: &mut Rng, probability: f64) -> bool {
    random.f64() < probability
}

fn minutes(random: &mut Rng, range: RangeInclusive<i64>) -> Seconds {
    random.i64(range) * MINUTE
}
