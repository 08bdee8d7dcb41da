//! A virtual machine that no drain can move.

use super::link::LinkKind;
use super::wording::coded_explanation;
use super::{Finding, FindingKind, Trouble, commands};
use crate::resource::VirtualMachine;
use crate::resource::api::Resource;

pub fn not_migratable(machine: &VirtualMachine, kind: FindingKind) -> Option<Finding> {
    let (key, node, why) = (machine.key(), &machine.status.node_name, coded_explanation(&machine.obstacle()?.into()));
    let message = format!("Virtual machine {key} must be live-migrated off node {node}, and cannot be{why}.");
    let next = commands::describe("virtualmachineinstance", &machine.metadata.namespace, &machine.metadata.name);
    let finding = Finding::new(kind, Trouble::NotMigratable, &key, message, next);
    Some(finding.on_node(node).then(LinkKind::VirtualMachine, &key))
}
