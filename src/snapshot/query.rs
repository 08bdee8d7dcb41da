//! What a source is asked for.

use crate::resource::{Kind, Need, Object};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Which objects a listing covers, and so which ones it replaces.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    pub kind: Kind,
    pub namespace: Option<String>,
    pub selector: Option<Selector>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Selector {
    Name(String),
    /// The pods of one node.
    Node(String),
    /// The pods that should be running and are not ready. A namespace may have thousands of others.
    Unready,
    /// The pods that have this label, with any value.
    Labelled(String),
}

impl Scope {
    pub fn all(kind: Kind) -> Self {
        Self { kind, namespace: None, selector: None }
    }

    pub fn in_namespace(kind: Kind, namespace: &str) -> Self {
        Self { namespace: Some(namespace.to_owned()), ..Self::all(kind) }
    }

    /// Of a kind that has no namespaces.
    pub fn named(kind: Kind, name: &str) -> Self {
        Self { selector: Some(Selector::Name(name.to_owned())), ..Self::all(kind) }
    }

    pub fn one(kind: Kind, namespace: &str, name: &str) -> Self {
        Self { selector: Some(Selector::Name(name.to_owned())), ..Self::in_namespace(kind, namespace) }
    }

    pub fn pods_on(node: &str) -> Self {
        Self { selector: Some(Selector::Node(node.to_owned())), ..Self::all(Kind::Pod) }
    }

    pub fn unready_pods_in(namespace: &str) -> Self {
        Self { selector: Some(Selector::Unready), ..Self::in_namespace(Kind::Pod, namespace) }
    }

    pub fn pods_labelled(label: &str) -> Self {
        Self { selector: Some(Selector::Labelled(label.to_owned())), ..Self::all(Kind::Pod) }
    }

    pub fn covers(&self, object: &Object) -> bool {
        let is_selected = match (&self.selector, object) {
            (Some(Selector::Node(node)), Object::Pod(pod)) => pod.spec.node_name == *node,
            (Some(Selector::Unready), Object::Pod(pod)) => pod.is_unready(),
            (Some(Selector::Labelled(label)), Object::Pod(pod)) => pod.metadata.labels.get(label).is_some(),
            _ => true,
        };
        is_selected && self.may_cover(object.kind(), &object.key())
    }

    /// As far as its name can tell, which is all that is known of a malformed object.
    pub fn may_cover(&self, kind: Kind, key: &str) -> bool {
        let (namespace, name) = key.split_once('/').map_or((None, key), |(namespace, name)| (Some(namespace), name));
        let is_another = matches!(&self.selector, Some(Selector::Name(wanted)) if wanted != name);
        kind == self.kind && (self.namespace.is_none() || self.namespace.as_deref() == namespace) && !is_another
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Query {
    pub scope: Scope,
    /// The only labels that its pods keep. Whatever is kept may be recorded, and applications put anything in labels.
    pub pod_labels: BTreeSet<String>,
}

impl Query {
    /// The queries that run at all times.
    pub fn permanent() -> impl Iterator<Item = Self> {
        Kind::watched().map(|kind| Scope::all(kind).into())
    }

    /// `object` without the labels that were not asked for, or nothing if it was not asked for at all.
    pub fn trim(&self, mut object: Object) -> Option<Object> {
        if let Object::Pod(pod) = &mut object {
            let labels = &mut Arc::make_mut(pod).metadata.labels;
            *labels = labels.iter().filter(|(key, _)| self.pod_labels.contains(*key)).collect();
        }
        self.scope.covers(&object).then_some(object)
    }

    /// The others are polled.
    pub fn is_watched(&self) -> bool {
        self.scope.kind.need() != Need::Optional
    }
}

impl From<Scope> for Query {
    fn from(scope: Scope) -> Self {
        Self { scope, pod_labels: BTreeSet::new() }
    }
}
