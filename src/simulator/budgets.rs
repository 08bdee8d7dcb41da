//! The disruption budgets that a simulated cluster has at rest.

use super::api::{Api, LONG_AGO};
use super::plan::{Blocker, Fault, Plan};
use super::pods;
use crate::resource::Kind;
use serde_json::{Value, json};

pub fn put_at_rest(plan: &Plan, api: &mut Api) {
    let mut budgets = Vec::new();
    if plan.harmless_budgets {
        let mut migratable = pods::budget("vms/kubevirt-disruption-budget-x7k2p", 1, 1);
        migratable["metadata"]["ownerReferences"] = json!([{"kind": "VirtualMachineInstance", "name": "erp"}]);
        budgets.extend([pods::budget("shop/web", 3, 3), pods::budget("shop/retired", 0, 0), migratable]);
    }
    match plan.fault {
        _ if !plan.fault_is_old => {}
        Some(Fault::BlockedDrain(_, Blocker::Budget)) => budgets.push(pods::budget(pods::BLOCKING_APPLICATION, 1, 1)),
        Some(Fault::BlockedDrain(_, Blocker::SickReplica)) => budgets.push(long_at_zero(api)),
        _ => {}
    }
    for budget in budgets {
        api.put(Kind::Budget, budget);
    }
}

fn long_at_zero(api: &Api) -> Value {
    let mut budget = pods::budget(pods::BLOCKING_APPLICATION, 1, 2);
    budget["status"]["conditions"] =
        json!([{"type": "DisruptionAllowed", "status": "False", "lastTransitionTime": api.time(LONG_AGO)}]);
    budget
}
