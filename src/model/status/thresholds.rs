//! How long each kind of wait may last.

use jiff::SignedDuration;
use std::collections::BTreeSet;

const fn minutes(count: i64) -> SignedDuration {
    SignedDuration::from_mins(count)
}

/// What is being waited on.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    Operator(&'a str),
    Pool(&'a str),
}

/// One threshold flag: a general length, and any for single operators or pools.
#[derive(Clone, Debug)]
pub struct Setting {
    general: SignedDuration,
    /// The least that network and dns get, as they roll over every node.
    per_node_rollout: SignedDuration,
    overrides: Vec<(String, SignedDuration)>,
}

impl Setting {
    fn new(general: i64, per_node_rollout: i64) -> Self {
        Self { general: minutes(general), per_node_rollout: minutes(per_node_rollout), overrides: Vec::new() }
    }

    /// `name` is `NAME`, `operator/NAME` or `pool/NAME`; without one, the general limit is set. The last word wins.
    pub fn set(&mut self, name: Option<String>, limit: SignedDuration) {
        match name {
            Some(name) => self.overrides.push((name, limit)),
            None => self.general = limit,
        }
    }

    pub fn general(&self) -> SignedDuration {
        self.general
    }

    pub fn set_for(&self, subject: Subject) -> Option<SignedDuration> {
        let (prefix, name) = match subject {
            Subject::Operator(name) => ("operator/", name),
            Subject::Pool(name) => ("pool/", name),
        };
        self.overrides.iter().rfind(|(key, _)| key.strip_prefix(prefix).unwrap_or(key) == name).map(|(_, limit)| *limit)
    }

    pub fn of(&self, subject: Subject) -> SignedDuration {
        self.set_for(subject).unwrap_or(match subject {
            Subject::Operator("network" | "dns") => self.general.max(self.per_node_rollout),
            _ => self.general,
        })
    }
}

#[derive(Clone, Debug)]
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

impl Thresholds {
    /// The names that settings are given for, and for which `exists` holds of no subject.
    pub fn unmatched(&self, exists: impl Fn(Subject) -> bool) -> BTreeSet<&str> {
        let settings =
            [&self.slow, &self.stall, &self.failing_stall].into_iter().flat_map(|setting| &setting.overrides);
        let matches = |key: &str| match key.split_once('/') {
            Some(("operator", name)) => exists(Subject::Operator(name)),
            Some(("pool", name)) => exists(Subject::Pool(name)),
            _ => exists(Subject::Operator(key)) || exists(Subject::Pool(key)),
        };
        settings.map(|(key, _)| key.as_str()).filter(|key| !matches(key)).collect()
    }
}
