//! The virtual machines that would hold a drain.

use super::budgets;
use crate::model::explain::findings::{Finding, FindingKind, virtual_machines};
use crate::model::view::ClusterView;
use crate::model::view::node::NO_POOL;
use crate::resource::budget::Design;
use crate::resource::{Budget, VirtualMachine};
use crate::snapshot::Snapshot;

/// `is_drained` says whether the step drains the nodes of a pool.
pub fn findings(view: &ClusterView, snapshot: &Snapshot, is_drained: impl Fn(&str) -> bool) -> Vec<Finding> {
    if budgets::is_single_node(view) {
        return Vec::new();
    }
    let findings = snapshot.objects::<VirtualMachine>().iter().filter_map(|machine| {
        let finding = virtual_machines::not_migratable(machine, FindingKind::VmBlocksDrain)?;
        let pool = view.nodes.get(&machine.status.node_name).map_or(NO_POOL, |node| &node.pool);
        is_drained(pool).then(|| finding.blocking(budgets::update_drains(view)))
    });
    findings.collect()
}

/// Whether drains will have to wait for migrations.
pub fn are_running(snapshot: &Snapshot) -> bool {
    snapshot.objects::<VirtualMachine>().iter().any(|machine| machine.is_running())
        || snapshot.objects::<Budget>().iter().any(|budget| budget.design() == Some(Design::VirtualMachine))
}
