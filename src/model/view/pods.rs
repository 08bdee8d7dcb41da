//! How many pods the drain of each node must still evict.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PodsToEvict {
    pub by_node: BTreeMap<String, u32>,
    /// The pods of the whole cluster were listed, so a node without an entry has none.
    pub is_complete: bool,
}

impl PodsToEvict {
    /// `None` if the node's pods are not being listed.
    pub fn on(&self, node: &str) -> Option<u32> {
        self.by_node.get(node).copied().or(self.is_complete.then_some(0))
    }
}
