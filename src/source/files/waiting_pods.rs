//! Healthy pods whose node has not been read yet. They matter only if it turns out to be draining, and a must-gather may
//! have 50,000, so they wait as JSON, which takes a third of the memory.

use crate::resource::{Kind, Object, Pod};
use std::collections::BTreeMap;

/// By the pod's key: its node, and the pod.
#[derive(Default)]
pub struct WaitingPods(BTreeMap<Box<str>, (Box<str>, Box<str>)>);

impl WaitingPods {
    pub fn put(&mut self, key: &str, pod: &Pod) {
        let json = Object::from(pod.clone()).to_value().to_string();
        self.0.insert(key.into(), (pod.spec.node_name.as_str().into(), json.as_str().into()));
    }

    pub fn remove(&mut self, key: &str) {
        self.0.remove(key);
    }

    pub fn merge(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    pub fn on_nodes(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Object> {
        let wanted = self.0.values().filter(|(node, _)| is_wanted(node));
        wanted.filter_map(|(_, json)| Object::from_json(Kind::Pod, json).ok()).collect()
    }
}
