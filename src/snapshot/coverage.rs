//! Where an input comes from, and whether it can have every operator.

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

/// Every cluster has these, and they span the alphabet, so a cut or filtered listing lacks one.
const ALWAYS_THERE: [&str; 6] =
    ["dns", "kube-apiserver", "kube-scheduler", "network", "openshift-apiserver", "service-ca"];

/// Whether a list of operators that `has` these names can be a whole one. Documents are rarely filtered, so it is lenient.
pub fn has_most_operators(has: impl Fn(&str) -> bool) -> bool {
    2 * ALWAYS_THERE.iter().filter(|name| has(name)).count() >= ALWAYS_THERE.len()
}

impl Origin {
    pub(super) fn has_every_operator(self, has: impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Watch | Self::Simulation => true,
            Self::Look | Self::Files => has_most_operators(has),
            Self::Tables => ALWAYS_THERE.into_iter().all(has),
        }
    }
}
