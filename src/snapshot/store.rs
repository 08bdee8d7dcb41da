//! Objects of every kind, by key.

use crate::resource::{Kind, Object, Variant};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

static NONE: BTreeMap<String, Object> = BTreeMap::new();

#[derive(Clone, Debug, Default)]
pub struct Store(BTreeMap<Kind, BTreeMap<String, Object>>);

impl Store {
    pub fn get(&self, kind: Kind, key: &str) -> Option<&Object> {
        self.of_kind(kind).get(key)
    }

    pub fn of_kind(&self, kind: Kind) -> &BTreeMap<String, Object> {
        self.0.get(&kind).unwrap_or(&NONE)
    }

    pub fn typed<R: Variant>(&self) -> Objects<'_, R> {
        Objects(self.of_kind(R::KIND), PhantomData)
    }

    pub fn put(&mut self, object: Object) {
        self.0.entry(object.kind()).or_default().insert(object.key(), object);
    }

    pub fn delete(&mut self, kind: Kind, key: &str) {
        self.0.entry(kind).or_default().remove(key);
    }
}

/// The objects of one kind, in the order of their keys.
pub struct Objects<'a, R>(&'a BTreeMap<String, Object>, PhantomData<R>);

impl<'a, R: Variant + 'a> Objects<'a, R> {
    pub fn get(&self, key: &str) -> Option<&'a Arc<R>> {
        R::within(self.0.get(key)?)
    }

    pub fn in_namespace(&self, namespace: &str) -> impl Iterator<Item = &'a Arc<R>> + use<'a, R> {
        // `0` is the character after `/`.
        self.0.range(format!("{namespace}/")..format!("{namespace}0")).filter_map(|(_, object)| R::within(object))
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a Arc<R>> + Clone + use<'a, R> {
        self.0.values().filter_map(R::within)
    }
}
