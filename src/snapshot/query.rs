//! What a source is asked for.

use crate::resource::{Kind, Need, Object};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Which objects a listing covers, and so which ones it replaces.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    pub kind: Kind,
    pub namespace: Option<String>,
    /// Selects the pods of one node.
    pub node: Option<String>,
}

impl Scope {
    pub fn all(kind: Kind) -> Self {
        Self { kind, namespace: None, node: None }
    }

    pub fn in_namespace(kind: Kind, namespace: &str) -> Self {
        Self { namespace: Some(namespace.to_owned()), ..Self::all(kind) }
    }

    pub fn pods_on(node: &str) -> Self {
        Self { node: Some(node.to_owned()), ..Self::all(Kind::Pod) }
    }

    pub fn covers(&self, object: &Object) -> bool {
        let on_node = |node: &String| matches!(object, Object::Pod(pod) if pod.spec.node_name == *node);
        self.may_cover(object.kind(), &object.key()) && self.node.as_ref().is_none_or(on_node)
    }

    /// As far as its name can tell, which is all that is known of a malformed object.
    pub fn may_cover(&self, kind: Kind, key: &str) -> bool {
        let namespace = key.split_once('/').map(|(namespace, _)| namespace);
        kind == self.kind && (self.namespace.is_none() || self.namespace.as_deref() == namespace)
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
    pub fn standing() -> impl Iterator<Item = Self> {
        Kind::watched().map(|kind| Scope::all(kind).into())
    }

    /// `object` without the labels that were not asked for.
    pub fn trim(&self, mut object: Object) -> Object {
        if let Object::Pod(pod) = &mut object {
            let labels = &mut Arc::make_mut(pod).metadata.labels;
            *labels = labels.iter().filter(|(key, _)| self.pod_labels.contains(*key)).collect();
        }
        object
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
