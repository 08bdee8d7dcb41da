//! The cluster as last seen, and how much of it is in sight. It knows nothing of upgrades.

mod change;
mod coverage;
mod query;
mod sight;
mod store;

pub use change::{Batch, Change, Memo, Touched};
pub use coverage::{Origin, has_most_operators};
pub use query::{Query, Scope, Selector};
pub use sight::{Loss, Sight};
pub use store::Objects;

use crate::resource::{Kind, Malformed, Need, Object, Variant};
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};
use store::Store;

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub origin: Origin,
    pub name: Option<String>,
    /// The time of the first batch.
    pub began_at: Option<Timestamp>,
    store: Store,
    /// A scope that nothing has been heard of has no entry.
    sight: BTreeMap<Scope, Sight>,
    /// The last good version of such an object stays in use.
    pub malformed: BTreeMap<(Kind, String), Undecodable>,
}

#[derive(Clone, Debug)]
pub struct Undecodable {
    pub why: String,
    pub since: Timestamp,
}

impl Snapshot {
    /// As last seen, also while their kind is out of sight.
    pub fn objects<R: Variant>(&self) -> Objects<'_, R> {
        self.store.typed()
    }

    pub fn contains(&self, kind: Kind, key: &str) -> bool {
        self.store.get(kind, key).is_some()
    }

    /// Its own copy of `object`, if that is the same.
    pub fn shared(&self, object: Object) -> Object {
        self.store.get(object.kind(), &object.key()).filter(|held| **held == object).cloned().unwrap_or(object)
    }

    pub fn has_any(&self, kind: Kind) -> bool {
        !self.store.of_kind(kind).is_empty()
    }

    pub fn has_every_operator(&self) -> bool {
        self.origin.has_every_operator(|name| self.contains(Kind::ClusterOperator, name))
    }

    pub fn sight(&self, scope: &Scope) -> Option<&Sight> {
        self.sight.get(scope)
    }

    pub fn scopes(&self) -> impl Iterator<Item = &Scope> {
        self.sight.keys()
    }

    /// The changes that would build it from nothing.
    pub fn as_changes(&self) -> Vec<Change> {
        let mut changes = vec![Change::Start(self.origin)];
        changes.extend(self.name.clone().map(Change::Named));
        changes.extend(Kind::ALL.iter().flat_map(|kind| self.store.of_kind(*kind).values()).cloned().map(Change::Put));
        changes.extend(self.malformed.iter().map(|((kind, key), Undecodable { why, .. })| {
            Change::Malformed(Malformed { kind: *kind, key: key.clone(), why: why.clone() })
        }));
        changes.extend(self.sight.iter().map(|(scope, sight)| match sight {
            Sight::Current { .. } => Change::Synced(scope.clone()),
            Sight::Lost { loss, .. } => Change::Lost(scope.clone(), loss.clone()),
            Sight::Absent { .. } => Change::Absent(scope.clone()),
        }));
        changes
    }

    /// Why queries for `kind` are failing.
    pub fn losses(&self, kind: Kind) -> impl Iterator<Item = &Loss> {
        self.sight.iter().filter_map(move |(scope, sight)| match sight {
            Sight::Lost { loss, .. } if scope.kind == kind => Some(loss),
            _ => None,
        })
    }

    /// Returns what the batch touched, so that the layers above need not look at the rest.
    pub fn apply(&mut self, Batch { at, changes }: Batch) -> BTreeSet<Touched> {
        let mut touched = BTreeSet::new();
        for change in changes {
            touched.insert(change.touches());
            self.apply_one(at, change);
        }
        self.began_at.get_or_insert(at);
        touched
    }

    fn apply_one(&mut self, at: Timestamp, change: Change) {
        match change {
            Change::Start(origin) => *self = Self { origin, ..Self::default() },
            Change::Named(name) => self.name = Some(name),
            Change::Put(object) => {
                // Files have no SYNCED, and a recording need not.
                if object.kind().need() != Need::Optional {
                    self.sight.entry(Scope::all(object.kind())).or_insert(Sight::Current { since: at });
                }
                self.malformed.remove(&(object.kind(), object.key()));
                self.store.put(object);
            }
            Change::Delete(kind, key) => {
                self.store.delete(kind, &key);
                self.malformed.remove(&(kind, key));
            }
            Change::Malformed(Malformed { kind, key, why }) => {
                self.malformed.entry((kind, key)).or_insert(Undecodable { why, since: at });
            }
            Change::Lost(scope, loss) => {
                let (since, seen_before) = match self.sight.get(&scope) {
                    Some(Sight::Lost { since, seen_before, .. }) => (*since, *seen_before),
                    Some(Sight::Current { .. }) => (at, true),
                    Some(Sight::Absent { .. }) | None => (at, false),
                };
                self.sight.insert(scope, Sight::Lost { since, loss, seen_before });
            }
            Change::Absent(_) | Change::Synced(_) if !self.is_news(&change) => {}
            Change::Absent(scope) => _ = self.sight.insert(scope, Sight::Absent { since: at }),
            Change::Synced(scope) => _ = self.sight.insert(scope, Sight::Current { since: at }),
            Change::Dropped(scope) => _ = self.sight.remove(&scope),
            Change::Memo(_) => {}
        }
    }

    /// Whether applying `change` would make a difference. Node heartbeats and relists mostly do not.
    pub fn is_news(&self, change: &Change) -> bool {
        let is_malformed = |kind, key: &String| self.malformed.contains_key(&(kind, key.clone()));
        match change {
            Change::Start(_) | Change::Memo(_) => true,
            Change::Named(name) => self.name.as_ref() != Some(name),
            Change::Put(object) => {
                let (kind, key) = (object.kind(), object.key());
                self.store.get(kind, &key) != Some(object) || is_malformed(kind, &key)
            }
            Change::Delete(kind, key) => self.contains(*kind, key) || is_malformed(*kind, key),
            Change::Malformed(malformed) => !is_malformed(malformed.kind, &malformed.key),
            Change::Lost(scope, new) => {
                !matches!(self.sight(scope), Some(Sight::Lost { loss, .. }) if loss.forbidden == new.forbidden)
            }
            Change::Absent(scope) => !matches!(self.sight(scope), Some(Sight::Absent { .. })),
            Change::Synced(scope) => !matches!(self.sight(scope), Some(Sight::Current { .. })),
            Change::Dropped(scope) => self.sight(scope).is_some(),
        }
    }

    /// The changes that make a difference. Once one has, later ones to the same subject are kept too: they may undo it.
    pub fn news(&self, changes: impl IntoIterator<Item = Change>) -> Vec<Change> {
        let mut touched = BTreeSet::new();
        let mut news = Vec::new();
        for change in changes {
            let subject = change.touches();
            if touched.contains(&subject) || self.is_news(&change) {
                touched.insert(subject);
                news.push(change);
            }
        }
        news
    }

    /// A full listing of `scope`, completed with the deletions that it implies. Other scopes are left alone.
    pub fn reconcile(&self, scope: &Scope, mut listing: Vec<Change>) -> Vec<Change> {
        let held = self.store.of_kind(scope.kind).iter().filter(|(_, object)| scope.covers(object));
        // A pod that has only become ready is still on its node. Deleting it would look like progress of that node's drain.
        let is_listed_by_node = |object: &Object| match (object, &scope.selector) {
            (Object::Pod(pod), Some(Selector::Unready)) => self.sight(&Scope::pods_on(&pod.spec.node_name)).is_some(),
            _ => false,
        };
        let held = held.filter(|(_, object)| !is_listed_by_node(object));
        let malformed = self.malformed.keys().filter(|(kind, key)| scope.may_cover(*kind, key));
        let mut gone: BTreeSet<&String> = held.map(|(key, _)| key).chain(malformed.map(|(_, key)| key)).collect();
        for change in &listing {
            if let Touched::Object(_, key) = change.touches() {
                gone.remove(&key);
            }
        }
        listing.extend(gone.into_iter().map(|key| Change::Delete(scope.kind, key.clone())));
        listing
    }

    /// The changes that forget `scope`, except for the objects that one of `remaining` covers too.
    pub fn forget(&self, scope: &Scope, remaining: &BTreeSet<Query>) -> Vec<Change> {
        let objects = self.store.of_kind(scope.kind).values();
        let kept = objects.filter(|object| remaining.iter().any(|query| query.scope.covers(object)));
        let mut changes = self.reconcile(scope, kept.cloned().map(Change::Put).collect());
        changes.push(Change::Dropped(scope.clone()));
        self.news(changes)
    }
}
