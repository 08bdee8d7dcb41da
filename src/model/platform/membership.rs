//! Which pool each node is in.

use super::census;
use super::census::{Census, Group};
use crate::resource::pool::{self, MASTER};
use crate::resource::{Node, Pool};
use crate::version;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The pool of the nodes that no pool manages.
pub const NO_POOL: &str = "";

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub node: Arc<Node>,
    pub pool: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Membership {
    members: BTreeMap<String, Member>,
    censuses: BTreeMap<String, Census>,
}

type Pools = BTreeMap<String, Arc<Pool>>;

impl Membership {
    pub(super) fn of<'a>(nodes: impl Iterator<Item = &'a Arc<Node>>, pools: &Pools) -> Self {
        let mut membership = Self::default();
        for node in nodes {
            membership.add(node, owner(node, pools));
        }
        membership
    }

    /// Returns the pools that it was in and is in.
    pub(super) fn replace(&mut self, name: &str, node: Option<&Arc<Node>>, pools: &Pools) -> Vec<String> {
        let old = self.remove(name);
        let Some(node) = node else { return Vec::from_iter(old.map(|old| old.pool)) };
        match old {
            // Matching every pool's selector would cost more than the rest of the event.
            Some(old) if old.node.metadata.labels == node.metadata.labels => {
                self.add(node, old.pool.clone());
                vec![old.pool]
            }
            _ => {
                let pool = owner(node, pools);
                self.add(node, pool.clone());
                old.map(|old| old.pool).into_iter().chain([pool]).collect()
            }
        }
    }

    fn add(&mut self, node: &Arc<Node>, pool: String) {
        self.censuses.entry(pool.clone()).or_default().add(node);
        self.members.insert(node.metadata.name.clone(), Member { node: Arc::clone(node), pool });
    }

    fn remove(&mut self, name: &str) -> Option<Member> {
        let member = self.members.remove(name)?;
        let census = self.censuses.get_mut(&member.pool)?;
        census.remove(&member.node);
        if census.total == 0 {
            self.censuses.remove(&member.pool);
        }
        Some(member)
    }

    pub fn get(&self, name: &str) -> Option<&Member> {
        self.members.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Member> + Clone {
        self.members.values()
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn census(&self, pool: &str) -> &Census {
        self.censuses.get(pool).unwrap_or(&census::EMPTY)
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.censuses.values().flat_map(|census| census.groups.keys())
    }

    /// The nodes that are being updated, in any pool or none.
    pub fn picked(&self) -> impl Iterator<Item = &Member> {
        self.censuses.values().flat_map(|census| census.picked.keys()).filter_map(|name| self.get(name))
    }

    /// The nodes that match several custom pools, so that none updates them, each with those pools.
    pub fn contested<'a>(&'a self, pools: &'a Pools) -> Vec<(&'a str, Vec<&'a str>)> {
        if self.census(NO_POOL).total == 0 {
            return Vec::new();
        }
        let unmanaged = self.iter().filter(|member| member.pool == NO_POOL && !member.node.is_windows());
        let contested = unmanaged.filter_map(|Member { node, .. }| {
            let (_, custom) = pool::selecting(&node.metadata.labels, pools.values().map(Arc::as_ref));
            (custom.len() > 1).then_some((node.metadata.name.as_str(), custom))
        });
        contested.collect()
    }

    /// The nodes that are not Ready, in any pool or none.
    pub fn down(&self) -> impl Iterator<Item = &Member> {
        let out = self.censuses.values().flat_map(|census| census.picked.iter().chain(&census.unavailable));
        out.filter(|(_, node)| node.is_down()).filter_map(|(name, _)| self.get(name))
    }

    /// Whether `kubelet` is of an earlier release than the masters'. Builds of one version differ only in their suffix.
    pub fn trails_masters(&self, kubelet: &str) -> bool {
        let of_masters = self.census(MASTER).groups.keys().map(|group| group.kubelet.as_str());
        if kubelet.is_empty() || of_masters.clone().all(|of_master| of_master == kubelet) {
            return false;
        }
        version::newest(of_masters).is_some_and(|newest| kubelet != newest && !version::is_older(newest, kubelet))
    }
}

fn owner(node: &Node, pools: &Pools) -> String {
    // The masters' progress is the control plane's, and shows on them even when their pool is not in sight.
    if !pools.contains_key(MASTER) && node.is_master() {
        return MASTER.to_owned();
    }
    pool::owner(node, pools.values().map(Arc::as_ref)).unwrap_or(NO_POOL).to_owned()
}
