//! The cluster as last seen, and the changes that every source describes it in.

use crate::resource::{Budget, ClusterOperator, ClusterVersion, Kind, Malformed, Node, Object, Pod, Pool, pool};
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// An observer began, knowing nothing; a full listing follows.
    Start(Origin),
    Put(Object),
    Delete(Kind, String),
    Malformed(Malformed),
    Lost(Kind, Loss),
    /// The cluster does not have this API, which is normal for pools on a hosted cluster.
    Absent(Kind),
    Synced(Kind),
}

impl Change {
    /// The object that it changes; with no key, the sight of a kind.
    fn subject(&self) -> Option<(Kind, Option<String>)> {
        Some(match self {
            Self::Start(_) => return None,
            Self::Put(object) => (object.kind(), Some(object.key())),
            Self::Delete(kind, key) | Self::Malformed(Malformed { kind, key, .. }) => (*kind, Some(key.clone())),
            Self::Lost(kind, _) | Self::Absent(kind) | Self::Synced(kind) => (*kind, None),
        })
    }
}

impl From<Result<Object, Malformed>> for Change {
    fn from(decoded: Result<Object, Malformed>) -> Self {
        decoded.map_or_else(Self::Malformed, Self::Put)
    }
}

/// The changes of one instant. The model sees them all or none.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    pub at: Timestamp,
    pub changes: Vec<Change>,
}

/// Where the objects come from, which bounds what they can show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Watch,
    Simulation,
    /// One moment, perhaps with objects left out.
    Files,
    /// Pasted `oc get` tables: no history and almost no times.
    Tables,
}

impl Origin {
    /// Whether later changes will follow, so that waiting can settle what one look cannot.
    pub fn is_continuous(self) -> bool {
        matches!(self, Self::Watch | Self::Simulation)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loss {
    pub forbidden: bool,
    /// The cause and the remedy, for people.
    pub why: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sight {
    Current { since: Timestamp },
    Lost { since: Timestamp, loss: Loss },
    Absent,
}

/// A node with the name of its pool, which is kept because matching selectors costs more than the rest of a scrape.
#[derive(Clone, Debug)]
pub struct Member {
    pub node: Arc<Node>,
    pub pool: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub origin: Origin,
    pub cluster_version: Option<Arc<ClusterVersion>>,
    pub operators: BTreeMap<String, Arc<ClusterOperator>>,
    pub pools: BTreeMap<String, Arc<Pool>>,
    pub nodes: BTreeMap<String, Member>,
    pub pods: BTreeMap<String, Arc<Pod>>,
    pub budgets: BTreeMap<String, Arc<Budget>>,
    /// A kind that nothing has been heard of has no entry.
    pub sight: BTreeMap<Kind, Sight>,
    /// Why, and since when. The last good version of such an object stays in use.
    pub malformed: BTreeMap<(Kind, String), (String, Timestamp)>,
}

impl Snapshot {
    pub fn apply(&mut self, at: Timestamp, change: Change) {
        match change {
            Change::Start(origin) => *self = Self { origin, ..Self::default() },
            Change::Put(object) => {
                self.sight.entry(object.kind()).or_insert(Sight::Current { since: at });
                self.put(object);
            }
            Change::Delete(kind, key) => self.delete(kind, key),
            Change::Malformed(Malformed { kind, key, why }) => {
                self.malformed.entry((kind, key)).or_insert((why, at));
            }
            Change::Lost(kind, loss) => {
                let since = self.lost_since(kind).unwrap_or(at);
                self.sight.insert(kind, Sight::Lost { since, loss });
            }
            Change::Absent(kind) => drop(self.sight.insert(kind, Sight::Absent)),
            Change::Synced(kind) if self.is_current(kind) => {}
            Change::Synced(kind) => drop(self.sight.insert(kind, Sight::Current { since: at })),
        }
    }

    /// Whether applying `change` would make a difference. Node heartbeats and relists mostly do not.
    pub fn is_news(&self, change: &Change) -> bool {
        let is_malformed = |kind, key: &String| self.malformed.contains_key(&(kind, key.clone()));
        match change {
            Change::Start(_) => true,
            Change::Put(object) => !self.holds(object) || is_malformed(object.kind(), &object.key()),
            Change::Delete(kind, key) => self.contains(*kind, key) || is_malformed(*kind, key),
            Change::Malformed(malformed) => !is_malformed(malformed.kind, &malformed.key),
            Change::Lost(kind, new) => {
                !matches!(self.sight.get(kind), Some(Sight::Lost { loss, .. }) if loss.forbidden == new.forbidden)
            }
            Change::Absent(kind) => self.sight.get(kind) != Some(&Sight::Absent),
            Change::Synced(kind) => !self.is_current(*kind),
        }
    }

    /// The changes that make a difference. Once one has, later ones to the same object are kept too: they may undo it.
    pub fn news(&self, changes: impl Iterator<Item = Change>) -> Vec<Change> {
        let mut touched = BTreeSet::new();
        let news = changes.filter(|change| {
            let subject = change.subject();
            let keep = touched.contains(&subject) || self.is_news(change);
            if keep {
                touched.insert(subject);
            }
            keep
        });
        news.collect()
    }

    /// A full listing of `kind`, completed with the deletions that it implies.
    pub fn reconcile(&self, kind: Kind, mut listing: Vec<Change>) -> Vec<Change> {
        let mut gone: BTreeSet<&String> = self.keys(kind).into_iter().collect();
        gone.extend(self.malformed.keys().filter(|(of, _)| *of == kind).map(|(_, key)| key));
        for change in &listing {
            match change {
                Change::Put(object) => gone.remove(&object.key()),
                Change::Malformed(malformed) => gone.remove(&malformed.key),
                _ => false,
            };
        }
        listing.extend(gone.into_iter().map(|key| Change::Delete(kind, key.clone())));
        listing
    }

    pub fn is_current(&self, kind: Kind) -> bool {
        matches!(self.sight.get(&kind), Some(Sight::Current { .. }))
    }

    pub fn lost_since(&self, kind: Kind) -> Option<Timestamp> {
        match self.sight.get(&kind)? {
            Sight::Lost { since, .. } => Some(*since),
            _ => None,
        }
    }

    pub fn contains(&self, kind: Kind, key: &str) -> bool {
        match kind {
            Kind::ClusterVersion => self.cluster_version.as_ref().is_some_and(|version| version.metadata.name == key),
            Kind::ClusterOperator => self.operators.contains_key(key),
            Kind::Pool => self.pools.contains_key(key),
            Kind::Node => self.nodes.contains_key(key),
            Kind::Pod => self.pods.contains_key(key),
            Kind::Budget => self.budgets.contains_key(key),
        }
    }

    pub fn keys(&self, kind: Kind) -> Vec<&String> {
        match kind {
            Kind::ClusterVersion => self.cluster_version.iter().map(|version| &version.metadata.name).collect(),
            Kind::ClusterOperator => self.operators.keys().collect(),
            Kind::Pool => self.pools.keys().collect(),
            Kind::Node => self.nodes.keys().collect(),
            Kind::Pod => self.pods.keys().collect(),
            Kind::Budget => self.budgets.keys().collect(),
        }
    }

    fn holds(&self, object: &Object) -> bool {
        let key = object.key();
        match object {
            Object::ClusterVersion(version) => self.cluster_version.as_ref() == Some(version),
            Object::ClusterOperator(operator) => self.operators.get(&key) == Some(operator),
            Object::Pool(pool) => self.pools.get(&key) == Some(pool),
            Object::Node(node) => self.nodes.get(&key).is_some_and(|member| member.node == *node),
            Object::Pod(pod) => self.pods.get(&key) == Some(pod),
            Object::Budget(budget) => self.budgets.get(&key) == Some(budget),
        }
    }

    fn put(&mut self, object: Object) {
        let key = object.key();
        self.malformed.remove(&(object.kind(), key.clone()));
        match object {
            Object::ClusterVersion(version) => {
                // The cluster-version operator reads only the one named `version`.
                if key == "version" || !self.contains(Kind::ClusterVersion, "version") {
                    self.cluster_version = Some(version);
                }
            }
            Object::ClusterOperator(operator) => drop(self.operators.insert(key, operator)),
            Object::Pool(pool) => {
                let same_nodes =
                    self.pools.get(&key).is_some_and(|old| old.spec.node_selector == pool.spec.node_selector);
                self.pools.insert(key, pool);
                if !same_nodes {
                    self.assign_nodes();
                }
            }
            Object::Node(node) => {
                let pool = pool::owner(&node.metadata.labels, self.pools.values().map(Arc::as_ref)).map(str::to_owned);
                self.nodes.insert(key, Member { node, pool });
            }
            Object::Pod(pod) => drop(self.pods.insert(key, pod)),
            Object::Budget(budget) => drop(self.budgets.insert(key, budget)),
        }
    }

    fn delete(&mut self, kind: Kind, key: String) {
        match kind {
            Kind::ClusterVersion => drop(self.cluster_version.take_if(|version| version.metadata.name == key)),
            Kind::ClusterOperator => drop(self.operators.remove(&key)),
            Kind::Pool => {
                self.pools.remove(&key);
                self.assign_nodes();
            }
            Kind::Node => drop(self.nodes.remove(&key)),
            Kind::Pod => drop(self.pods.remove(&key)),
            Kind::Budget => drop(self.budgets.remove(&key)),
        }
        self.malformed.remove(&(kind, key));
    }

    fn assign_nodes(&mut self) {
        for member in self.nodes.values_mut() {
            member.pool =
                pool::owner(&member.node.metadata.labels, self.pools.values().map(Arc::as_ref)).map(str::to_owned);
        }
    }
}
