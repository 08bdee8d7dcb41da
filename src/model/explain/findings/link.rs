//! One step on the way from what the upgrade waits on down to the cause.

use crate::model::words::public_enum;

public_enum!(LinkKind {
    Release = "release",
    Operator = "operator",
    Pool = "pool",
    Node = "node",
    Budget = "budget",
    Workload = "workload",
    Pod = "pod",
    VirtualMachine = "virtual_machine",
    Webhook = "webhook",
});

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Link {
    pub kind: LinkKind,
    pub name: String,
}

impl Link {
    pub fn new(kind: LinkKind, name: &str) -> Self {
        Self { kind, name: name.to_owned() }
    }
}
