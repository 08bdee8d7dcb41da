//! What an input can show. The model asks this, and never where the input came from.

use super::store::Store;
use crate::resource::Kind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Watch,
    Simulation,
    /// One listing of a live cluster.
    Look,
    /// One moment, perhaps with objects left out.
    Files,
    /// Pasted tables and messages.
    Tables,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coverage {
    /// Conditions say when they changed.
    pub times: bool,
    /// The ClusterVersion has its spec and its real history.
    pub history: bool,
    pub all_operators: bool,
    /// Later changes will follow, so waiting can settle what one look cannot.
    pub continues: bool,
    /// Every kind was asked for, so one that is missing is a failure and not something that a person left out.
    pub live: bool,
    pub simulated: bool,
}

/// Every cluster has these, and they span the alphabet, so a cut or filtered listing lacks one.
const ALWAYS_THERE: [&str; 6] =
    ["dns", "kube-apiserver", "kube-scheduler", "network", "openshift-apiserver", "service-ca"];

/// Whether a list of operators that `has` these names can be a whole one. Documents are rarely filtered, so it is lenient.
pub fn has_most_operators(has: impl Fn(&str) -> bool) -> bool {
    2 * ALWAYS_THERE.iter().filter(|name| has(name)).count() >= ALWAYS_THERE.len()
}

impl Coverage {
    pub(super) fn of(origin: Origin, store: &Store) -> Self {
        let has = |name: &str| store.get(Kind::ClusterOperator, name).is_some();
        Self {
            times: origin != Origin::Tables,
            history: origin != Origin::Tables,
            all_operators: match origin {
                Origin::Watch | Origin::Simulation => true,
                Origin::Look | Origin::Files => has_most_operators(has),
                Origin::Tables => ALWAYS_THERE.into_iter().all(has),
            },
            continues: matches!(origin, Origin::Watch | Origin::Simulation),
            live: matches!(origin, Origin::Watch | Origin::Simulation | Origin::Look),
            simulated: origin == Origin::Simulation,
        }
    }
}
