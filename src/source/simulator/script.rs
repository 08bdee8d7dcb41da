//! What happens when, in minutes since the simulation began.

use super::scenario::Scenario;
use super::world::{FROM, LEVELS, TARGET, World};
use crate::resource::condition::Type;

pub type Action = Box<dyn Fn(&mut World)>;

const NEVER_PROGRESSING: [&str; 6] =
    ["cloud-controller-manager", "cloud-credential", "cluster-autoscaler", "insights", "kube-scheduler", "marketplace"];
/// How long a stuck scenario runs on, which is past the hour after which a blocked node turns Degraded.
const STUCK_FOR: f64 = 80.0;

/// What really happened, for tests to hold the model against.
#[derive(Clone, Copy, Debug, Default)]
pub struct Truth {
    pub started: f64,
    pub control_plane_done: Option<f64>,
    pub done: Option<f64>,
    /// The last real progress of an upgrade that never finishes.
    pub stuck_since: Option<f64>,
    pub end: f64,
}

pub struct Script {
    pub actions: Vec<(f64, Action)>,
    pub truth: Truth,
    pub workers: usize,
}

struct Writer {
    scenario: Scenario,
    random: Option<fastrand::Rng>,
    actions: Vec<(f64, Action)>,
    truth: Truth,
}

impl Script {
    pub fn write(scenario: Scenario, seed: Option<u64>) -> Self {
        let workers = if scenario == Scenario::BareMetal { 20 } else { 6 };
        let truth = Truth { started: 2.0, ..Truth::default() };
        let mut writer = Writer { scenario, random: seed.map(fastrand::Rng::with_seed), actions: Vec::new(), truth };
        writer.upgrade(workers);
        let Writer { actions, mut truth, .. } = writer;
        let finished = truth.done.or(truth.control_plane_done.map(|done| done + 60.0));
        truth.end = truth.stuck_since.map(|since| since + STUCK_FOR).or(finished.map(|end| end + 4.0)).unwrap_or(40.0);
        Self { actions, truth, workers }
    }
}

impl Writer {
    fn at(&mut self, minute: f64, action: impl Fn(&mut World) + 'static) {
        self.actions.push((minute, Box::new(action)));
    }

    fn varied(&mut self, minutes: f64) -> f64 {
        minutes * self.random.as_mut().map_or(1.0, |random| 0.75 + random.f64() / 2.0)
    }

    fn blip(&mut self, from: f64, minutes: f64, operator: &'static str, condition: Type, why: &'static str) {
        let bad = condition != Type::Available;
        self.at(from, move |world| world.set(operator, condition, bad, why));
        self.at(from + minutes, move |world| world.set(operator, condition, !bad, ""));
    }

    /// `None` once it is stuck.
    fn upgrade(&mut self, workers: usize) -> Option<()> {
        let pauses = matches!(self.scenario, Scenario::PausedWorkers | Scenario::UnpausedWorkers);
        self.at(0.0, move |world| world.pause_workers(pauses));
        self.at(1.0, World::request);
        if self.scenario == Scenario::RefusedRelease {
            self.at(self.truth.started, World::refuse);
            return None;
        }
        self.at(self.truth.started, World::accept);
        let mut minute = self.truth.started;
        for (length, operators) in LEVELS {
            minute = self.level(minute, length, operators)?;
        }

        self.at(minute + 0.3, |world| {
            world.set("machine-config", Type::Progressing, true, "Working towards the new release")
        });
        let rendered = minute + 3.0;
        self.at(rendered, World::render);
        let workers_done = if pauses { None } else { self.pool("worker", workers, rendered) };
        let masters_done = self.pool("master", 3, rendered)?;
        if self.scenario == Scenario::BareMetal {
            self.blip(
                rendered + 30.0,
                masters_done - rendered - 30.0,
                "machine-config",
                Type::Degraded,
                "RequiredPoolsFailed: timed out waiting for pool master",
            );
        }
        self.at(masters_done + 0.5, |world| world.finish("machine-config"));
        let completed = masters_done + 1.5;
        self.at(completed, World::complete);
        self.truth.control_plane_done = Some(completed);

        let unpaused = completed + 24.0 * 60.0;
        let workers_done = if self.scenario == Scenario::UnpausedWorkers {
            self.at(unpaused, |world| world.pause_workers(false));
            self.pool("worker", workers, unpaused + 0.2)
        } else {
            workers_done
        };
        self.truth.done = Some(workers_done?.max(completed));
        Some(())
    }

    fn level(&mut self, start: f64, length: f64, operators: &'static [(&str, f64)]) -> Option<f64> {
        let has = |name| operators.iter().any(|(operator, _)| *operator == name);
        let length = if self.scenario == Scenario::BareMetal && has("network") { 75.0 } else { length };
        let length = self.varied(length);
        let culprit = match self.scenario {
            Scenario::OperatorStall => Some("ingress"),
            Scenario::VersionRegression => Some("cloud-credential"),
            _ => None,
        };
        for &(name, share) in operators {
            if self.scenario == Scenario::OperatorStall && Some(name) == culprit {
                continue;
            }
            if !NEVER_PROGRESSING.contains(&name) {
                self.at(start + 0.1, move |world| {
                    world.set(name, Type::Progressing, true, "Rolling out the new release")
                });
            }
            self.at(start + length * share, move |world| world.finish(name));
        }
        if has("console") {
            self.blip(
                start + length * 0.6,
                2.0,
                "console",
                Type::Available,
                "RouteHealth_FailedGet: the route is not answering",
            );
        }
        if has("network") {
            self.blip(
                start + length * 0.9,
                2.0,
                "authentication",
                Type::Degraded,
                "OAuthServer_Error: a pod is not ready",
            );
        }
        let Some(culprit) = culprit.filter(|culprit| has(culprit)) else { return Some(start + length) };

        self.truth.stuck_since = Some(start + length);
        for round in (0..20).map(|round| start + length + f64::from(round) * 6.0) {
            self.blip(round + 2.0, 1.5, "dns", Type::Progressing, "DNS is waiting for a new node");
            self.blip(round + 2.0, 1.0, "node-tuning", Type::Progressing, "A profile is being applied to a new node");
            if self.scenario == Scenario::VersionRegression {
                self.at(round - 1.0, move |world| world.report_version(culprit, FROM));
                self.at(round + 2.0, move |world| world.report_version(culprit, TARGET));
            }
        }
        None
    }

    fn pool(&mut self, pool: &'static str, size: usize, start: f64) -> Option<f64> {
        let is_master = pool == "master";
        let length = match (self.scenario == Scenario::BareMetal, is_master) {
            (true, true) => 50.0,
            (true, false) => 25.0,
            (false, true) => 10.0,
            (false, false) => 7.0,
        };
        let blocked = match self.scenario {
            Scenario::BlockedDrain if is_master => Some(1),
            Scenario::BlockedWorkerDrain if !is_master => Some(4),
            _ => None,
        };
        let mut minute = start;
        for index in 0..size {
            let node = (pool, index);
            self.at(minute + 0.2, move |world| world.pick(node));
            if blocked == Some(index) {
                self.at(minute + 6.0, move |world| world.block_drain(node));
                self.at(minute + 60.2, move |world| world.give_up_drain(node));
                if is_master {
                    self.blip(
                        minute + 20.0,
                        999.0,
                        "machine-config",
                        Type::Degraded,
                        "RequiredPoolsFailed: timed out waiting for pool master",
                    );
                }
                self.truth.stuck_since = Some(minute + 0.2);
                return None;
            }
            let length = self.varied(length);
            let (down, up) = (minute + length * 0.4, minute + length * 0.85);
            self.at(minute + length * 0.25, move |world| world.drained(node));
            self.at(down, move |world| world.set_ready(node, false));
            self.at(up, move |world| world.set_ready(node, true));
            self.at(minute + length, move |world| world.uncordon(node));
            self.blip(down, 1.5, "dns", Type::Progressing, "DNS is waiting for a node");
            self.blip(down, 2.0, "network", Type::Progressing, "A DaemonSet is waiting for a node");
            if is_master {
                for victim in ["etcd", "kube-apiserver"] {
                    self.blip(
                        down + 2.0,
                        up - down - 1.0,
                        victim,
                        Type::Degraded,
                        "NodeController_MasterNodesReady: a master is not ready",
                    );
                }
            }
            minute += length;
        }
        Some(minute)
    }
}
