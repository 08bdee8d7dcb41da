//! What every simulated controller works with: the API, the plan, chance, and the notes that the truth is made from.

use super::api::{Api, LONG_AGO, MINUTE, Seconds};
use super::plan::{Fault, Plan};
use std::collections::BTreeMap;

/// What a piece of work, or a fault, belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    ControlPlane,
    Pool(&'static str),
}

pub struct Scene {
    pub api: Api,
    pub plan: Plan,
    pub random: fastrand::Rng,
    /// When real work last advanced.
    pub progress: BTreeMap<Part, Seconds>,
    pub fault_struck_at: Option<Seconds>,
    /// What the fault has stood in the way of in this tick.
    pub obstructed: Option<Part>,
}

impl Scene {
    pub fn new(api: Api, plan: Plan) -> Self {
        let random = fastrand::Rng::with_seed(plan.seed.unwrap_or_default());
        Self { api, plan, random, progress: BTreeMap::new(), fault_struck_at: None, obstructed: None }
    }

    pub fn now(&self) -> Seconds {
        self.api.now
    }

    /// With a seed, up to a quarter longer or shorter.
    pub fn varied(&mut self, length: f64) -> Seconds {
        let factor = if self.plan.seed.is_some() { 0.75 + self.random.f64() / 2.0 } else { 1.0 };
        (length * factor) as Seconds
    }

    pub fn advance(&mut self, part: Part) {
        self.progress.insert(part, self.api.now);
    }

    pub fn last_progress(&self, part: Part) -> Seconds {
        self.progress.get(&part).copied().unwrap_or(LONG_AGO)
    }

    /// The plan's fault, unless it has been mended.
    pub fn fault(&self) -> Option<&Fault> {
        let mended_at = self.fault_struck_at.zip(self.plan.repair_after).map(|(struck, after)| struck + after);
        if mended_at.is_some_and(|mended| self.api.now >= mended) { None } else { self.plan.fault.as_ref() }
    }

    /// Whether someone is giving the stuck upgrade a push just now.
    pub fn is_being_pushed(&self) -> bool {
        let pushed_at = self.fault_struck_at.zip(self.plan.push_after).map(|(struck, after)| struck + after);
        self.fault().is_some() && pushed_at.is_some_and(|pushed| (pushed..pushed + MINUTE).contains(&self.api.now))
    }

    pub fn obstruct(&mut self, part: Part) {
        self.fault_struck_at.get_or_insert(self.api.now);
        self.obstructed = Some(part);
    }
}
