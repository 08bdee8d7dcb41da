//! A control-plane node that is down while another is being drained. The guard budgets then hold that drain on purpose.

use super::drains::Drain;
use crate::model::explain::findings::nodes::out_of_service;
use crate::model::explain::findings::{Finding, Trouble};
use crate::model::progress::status::situation::Situation;
use crate::model::view::node::NodeView;
use crate::resource::api::Resource;

/// Whether `key` is that of a guard pod or of its budget, such as `openshift-etcd/etcd-guard-pdb`.
pub fn is_guard(key: &str) -> bool {
    key.starts_with("openshift-") && key.contains("-guard")
}

/// The etcd member whose absence keeps the guard pods on the drained node.
pub fn absent_member<'a>(situation: &Situation<'a>, drain: &Drain) -> Option<&'a NodeView> {
    let nodes = &situation.view.nodes;
    let has_guard = drain.pods_are_unseen || drain.pods.iter().any(|pod| pod.needs_eviction() && is_guard(&pod.key()));
    if !has_guard || !nodes.get(drain.node)?.is_etcd_member() {
        return None;
    }
    nodes.down().find(|node| node.is_etcd_member() && node.name != drain.node)
}

/// Up to 4.22 the arbiter reboots while a master drains, so a short wait is normal.
pub fn finding(situation: &Situation, drain: &Drain, member: &NodeView) -> Option<Finding> {
    if !drain.is_slow {
        return None;
    }
    let effect = format!(
        "Until that node is back, etcd's guard PDB holds the drain of {}, as it should. Do not force that drain: etcd would lose quorum.",
        drain.node
    );
    Some(Finding { reason: Trouble::EtcdMemberDown, ..out_of_service(situation, member)?.and(effect) })
}
