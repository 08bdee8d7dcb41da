//! Which operators count, which lag, and which of them the upgrade is waiting on.

use super::levels::{self, Levels, MACHINE_CONFIG, VERSION};
use super::memory::Memory;
use super::report::{OperatorState, Phase};
use super::thresholds::Thresholds;
use super::upgrade::Upgrade;
use crate::resource::condition::Condition;
use crate::resource::condition::Type;
use crate::resource::{ClusterOperator, pool::MASTER, progressing, version};
use crate::snapshot::{Origin, Snapshot};
use jiff::Timestamp;

pub struct Operator<'a> {
    pub name: &'a str,
    pub object: &'a ClusterOperator,
    pub level: u8,
    pub counted: bool,
    pub lagging: bool,
}

/// How far the machine-config operator, which reboots the nodes, has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct MachineConfig {
    pub begun: bool,
    pub began_at: Option<Timestamp>,
    pub finished: bool,
}

impl MachineConfig {
    /// It may have finished before anyone saw it begin.
    pub fn has_begun(self) -> bool {
        self.begun || self.finished
    }

    pub fn is_rolling(self) -> bool {
        self.begun && !self.finished
    }
}

pub struct Operators<'a> {
    pub all: Vec<Operator<'a>>,
    pub levels: Levels,
    /// Those that the Progressing message names.
    pub named: Vec<&'a str>,
    /// Sorted. May hold names that have no object: `version`, or a row that a paste left out.
    pub waiting_on: Vec<&'a str>,
    pub machine_config: MachineConfig,
    /// The cluster-version operator's own lasting failure to apply a manifest.
    pub version_failure: Option<&'a Condition>,
    /// The input has left operators out.
    pub partial: bool,
}

impl<'a> Operators<'a> {
    pub fn read(
        snapshot: &'a Snapshot,
        upgrade: &Upgrade<'a>,
        memory: &Memory,
        thresholds: &Thresholds,
        now: Timestamp,
    ) -> Self {
        let levels = Levels::of(upgrade.target);
        let applying = upgrade.is(Phase::ControlPlane) || upgrade.is(Phase::Installing);
        let named = if applying { progressing::named_operators(upgrade.message()) } else { Vec::new() };
        let all = snapshot.operators.iter().map(|(name, object)| {
            let counted = named.contains(&name.as_str()) || is_of_release(object, upgrade, levels);
            let lagging = counted && upgrade.target.is_some() && object.version() != upgrade.target;
            Operator { name, object, level: levels.level(name), counted, lagging }
        });
        let mut operators = Self {
            all: all.collect(),
            levels,
            named,
            waiting_on: Vec::new(),
            machine_config: MachineConfig { finished: upgrade.is_applied(), ..MachineConfig::default() },
            version_failure: None,
            partial: is_partial(snapshot),
        };

        if upgrade.is(Phase::ControlPlane) {
            operators.machine_config = operators.read_machine_config(snapshot, upgrade, memory, now);
            // A rebooting master makes victims of the cluster-version operator too.
            if !operators.machine_config.is_rolling() {
                operators.version_failure = version_failure(upgrade, thresholds, now);
            }
            operators.waiting_on = operators.awaited(|name| memory.is_unsettled(name, thresholds, now));
        } else if upgrade.is(Phase::Installing) {
            // An install applies everything at once, and waits only for Available.
            let unready = operators
                .counted()
                .filter(|o| o.lagging || o.object.status.conditions.when_true(Type::Available).is_none());
            operators.waiting_on = unready.map(|o| o.name).chain(operators.named.iter().copied()).collect();
        }
        operators.waiting_on.sort_unstable();
        operators.waiting_on.dedup();
        operators
    }

    pub fn counted(&self) -> impl Iterator<Item = &Operator<'a>> + Clone {
        self.all.iter().filter(|operator| operator.counted)
    }

    pub fn awaited_objects(&self) -> impl Iterator<Item = &Operator<'a>> + Clone {
        self.counted().filter(|operator| self.waiting_on.contains(&operator.name))
    }

    pub fn waits_on_machine_config(&self) -> bool {
        self.waiting_on.contains(&MACHINE_CONFIG)
    }

    pub fn lowest_lagging_level(&self) -> Option<u8> {
        self.counted().filter(|operator| operator.lagging).map(|operator| operator.level).min()
    }

    pub fn networking_lags(&self) -> bool {
        self.counted().any(|operator| operator.lagging && levels::is_networking(operator.name))
    }

    pub fn state(&self, operator: &Operator) -> OperatorState {
        match operator {
            Operator { counted: false, .. } => OperatorState::Ignored,
            Operator { name, .. } if self.waiting_on.contains(name) => OperatorState::Awaited,
            Operator { lagging: true, .. } => OperatorState::Queued,
            _ => OperatorState::Updated,
        }
    }

    fn awaited(&self, is_unsettled: impl Fn(&str) -> bool) -> Vec<&'a str> {
        if self.machine_config.is_rolling() {
            return vec![MACHINE_CONFIG];
        }
        let frontier = self.lowest_lagging_level().unwrap_or(u8::MAX);
        let holding = self
            .counted()
            .filter(|o| o.lagging || is_unsettled(o.name) || (o.level <= frontier && o.object.is_unhealthy()));
        let candidates: Vec<&str> = holding.map(|operator| operator.name).chain(self.named.iter().copied()).collect();
        let lowest = candidates.iter().map(|name| self.levels.level(name)).min();
        let mut awaited: Vec<&str> =
            candidates.into_iter().filter(|name| Some(self.levels.level(name)) == lowest).collect();

        // A broken network takes the console down, and must not hide behind it.
        awaited.extend(
            self.counted().filter(|o| o.lagging && o.level == frontier && o.object.is_unhealthy()).map(|o| o.name),
        );
        if self.version_failure.is_some() || (awaited.is_empty() && !self.partial && !self.all.is_empty()) {
            awaited.push(VERSION);
        }
        awaited
    }

    fn read_machine_config(
        &self,
        snapshot: &Snapshot,
        upgrade: &Upgrade,
        memory: &Memory,
        now: Timestamp,
    ) -> MachineConfig {
        let Some(operator) = self.counted().find(|operator| operator.name == MACHINE_CONFIG) else {
            return MachineConfig::default();
        };
        let conditions = &operator.object.status.conditions;
        let changed = upgrade.since_start(conditions.changed(Type::Progressing));
        // Progressing keeps its old time through a retarget, and a paste has none.
        let its_turn = operator.lagging && self.lowest_lagging_level() == Some(operator.level);
        let progressing = operator.object.progressing().is_some()
            && !self.networking_lags()
            && (changed.is_some()
                || its_turn
                || (snapshot.origin == Origin::Tables && self.named.contains(&MACHINE_CONFIG)));

        let finished = if upgrade.keeps_version() {
            let masters_done = snapshot.pools.get(MASTER).is_none_or(|pool| {
                upgrade
                    .since_start(pool.status.conditions.when_true(Type::Updated).and_then(|c| c.last_transition_time))
                    .is_some()
            });
            !operator.lagging && operator.object.progressing().is_none() && changed.is_some() && masters_done
        } else {
            !operator.lagging
        };
        let began_at = memory.machine_config_began.or(changed.filter(|_| progressing).map(|time| time.min(now)));
        MachineConfig { begun: progressing || began_at.is_some(), began_at, finished }
    }
}

fn is_of_release(operator: &ClusterOperator, upgrade: &Upgrade, levels: Levels) -> bool {
    let shipped = operator.has_release_mark() || levels.known(&operator.metadata.name).is_some();
    let Some(version) = operator.version() else {
        // Operators created in mid-update start with no status.
        return shipped && !upgrade.is_applied();
    };
    let Some(last_completed) = upgrade.history.iter().position(|entry| entry.is_completed()) else {
        return shipped || Some(version) == upgrade.target || Some(version) == upgrade.from;
    };
    // An operator that a release drops stays behind on its last version, marks and all.
    match upgrade.history.iter().position(|entry| entry.version == version) {
        Some(index) => index <= last_completed,
        None if Some(version) == upgrade.target => true,
        None => {
            shipped && !upgrade.is_applied() && !version::is_older(version, &upgrade.history[last_completed].version)
        }
    }
}

/// Every cluster has these, and they span the alphabet, so a cut or filtered listing lacks one.
fn is_partial(snapshot: &Snapshot) -> bool {
    let always_there = ["dns", "kube-apiserver", "kube-scheduler", "network", "openshift-apiserver", "service-ca"];
    let missing = always_there.iter().filter(|name| !snapshot.operators.contains_key(**name)).count();
    match snapshot.origin {
        Origin::Tables => missing > 0,
        Origin::Files => missing > always_there.len() / 2,
        Origin::Watch | Origin::Simulation => false,
    }
}

fn version_failure<'a>(upgrade: &Upgrade<'a>, thresholds: &Thresholds, now: Timestamp) -> Option<&'a Condition> {
    upgrade.conditions.when_true(Type::Failing).filter(|failing| {
        (failing.reason.starts_with("UpdatePayload") || failing.reason.starts_with("Workload"))
            && failing.last_transition_time.is_some_and(|since| now.duration_since(since) >= thresholds.blip)
            && !upgrade.refusal.as_ref().is_some_and(|refusal| refusal.condition == *failing)
    })
}
