//! How long each kind of wait may last.

use crate::model::view::levels::{MACHINE_CONFIG, is_networking};
use crate::model::view::pool::MASTER;
use jiff::SignedDuration;
use std::collections::BTreeSet;

const fn minutes(count: i64) -> SignedDuration {
    SignedDuration::from_mins(count)
}

/// One threshold flag: a general length, and any for single operators or pools.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub general: SignedDuration,
    /// The least that network and dns get, as they roll over every node.
    pub per_node_rollout: SignedDuration,
    pub overrides: Vec<(String, SignedDuration)>,
}

impl Setting {
    fn new(general: i64, per_node_rollout: i64) -> Self {
        Self { general: minutes(general), per_node_rollout: minutes(per_node_rollout), overrides: Vec::new() }
    }

    /// Of two settings for one name, the later one counts.
    fn with(mut self, limits: &[NamedLimit]) -> Self {
        for (name, limit) in limits {
            match name {
                Some(name) => {
                    self.overrides.retain(|(other, _)| other != name);
                    self.overrides.push((name.clone(), *limit));
                }
                None => self.general = *limit,
            }
        }
        self
    }

    pub fn general(&self) -> SignedDuration {
        self.general
    }

    fn set_for(&self, prefix: &str, name: &str) -> Option<SignedDuration> {
        self.overrides.iter().rfind(|(key, _)| key.strip_prefix(prefix).unwrap_or(key) == name).map(|(_, limit)| *limit)
    }

    pub fn set_for_pool(&self, name: &str) -> Option<SignedDuration> {
        self.set_for("pool/", name)
    }

    /// machine-config waits for the masters, so what is set for their pool applies to it too.
    pub fn set_for_operator(&self, name: &str) -> Option<SignedDuration> {
        let of_masters = if name == MACHINE_CONFIG { self.set_for_pool(MASTER) } else { None };
        self.set_for("operator/", name).or(of_masters)
    }

    pub fn of_pool(&self, name: &str) -> SignedDuration {
        self.set_for_pool(name).unwrap_or(self.general)
    }

    pub fn of_operator(&self, name: &str) -> SignedDuration {
        let usual = if is_networking(name) { self.general.max(self.per_node_rollout) } else { self.general };
        self.set_for_operator(name).unwrap_or(usual)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Thresholds {
    pub slow: Setting,
    pub stall: Setting,
    /// The stall limit while what is awaited is visibly failing.
    pub failing_stall: Setting,
    /// The stall limit for a node rollout whose steps cannot be seen.
    pub unseen_stall: SignedDuration,
    /// A fault counts once it has lasted this long. Shorter ones are normal in an upgrade.
    pub failing_after: SignedDuration,
    pub unknown: SignedDuration,
    pub drain: SignedDuration,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            slow: Setting::new(30, 60),
            stall: Setting::new(45, 120),
            failing_stall: Setting::new(20, 0),
            unseen_stall: minutes(90),
            failing_after: minutes(10),
            unknown: minutes(5),
            drain: minutes(5),
        }
    }
}

/// The name is `NAME`, `operator/NAME` or `pool/NAME`. Without one, it is the general limit.
pub type NamedLimit = (Option<String>, SignedDuration);

/// What a person has asked for. It takes the place of a default, and of what a recording or a saved state has.
#[derive(Clone, Debug, Default)]
pub struct GivenThresholds {
    pub slow: Vec<NamedLimit>,
    pub stall: Vec<NamedLimit>,
    pub failing_stall: Vec<NamedLimit>,
    pub unseen_stall: Option<SignedDuration>,
    pub failing_after: Option<SignedDuration>,
    pub unknown: Option<SignedDuration>,
    pub drain: Option<SignedDuration>,
}

impl Thresholds {
    pub fn with(self, given: &GivenThresholds) -> Self {
        Self {
            slow: self.slow.with(&given.slow),
            stall: self.stall.with(&given.stall),
            failing_stall: self.failing_stall.with(&given.failing_stall),
            unseen_stall: given.unseen_stall.unwrap_or(self.unseen_stall),
            failing_after: given.failing_after.unwrap_or(self.failing_after),
            unknown: given.unknown.unwrap_or(self.unknown),
            drain: given.drain.unwrap_or(self.drain),
        }
    }
    /// The names that settings are given for, and that are neither an operator's nor a pool's.
    pub fn unmatched(&self, is_operator: impl Fn(&str) -> bool, is_pool: impl Fn(&str) -> bool) -> BTreeSet<&str> {
        let settings =
            [&self.slow, &self.stall, &self.failing_stall].into_iter().flat_map(|setting| &setting.overrides);
        let matches = |key: &str| match key.split_once('/') {
            Some(("operator", name)) => is_operator(name),
            Some(("pool", name)) => is_pool(name),
            _ => is_operator(key) || is_pool(key),
        };
        settings.map(|(key, _)| key.as_str()).filter(|key| !matches(key)).collect()
    }
}
