//! Whether a cluster is hosted. Nothing else decides that.

use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::visibility::Coverage;
use crate::resource::Kind;
use crate::snapshot::Snapshot;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topology {
    Standalone,
    /// The control plane runs in another cluster. There is no machine-config operator, and no MachineConfigPool API.
    Hosted,
    /// Neither of those is in the input, but the input lacks other operators too.
    Unknown,
}

impl Topology {
    /// A cluster with a machine-config operator has pools, whatever one request for them answers.
    pub fn of(snapshot: &Snapshot, coverage: Coverage) -> Self {
        if snapshot.has_any(Kind::Pool) || snapshot.contains(Kind::ClusterOperator, MACHINE_CONFIG) {
            Self::Standalone
        } else if coverage.all_operators && snapshot.has_any(Kind::ClusterOperator) {
            Self::Hosted
        } else {
            Self::Unknown
        }
    }
}
