//! An Eviction that failed, named as its pod is. The API server stores none: they are read from the machine-config
//! controller's log, which is all that a must-gather has of an application's pods.

use super::api::{self, NamespacedName, Need, Path, Resource, api_structs};
use jiff::Timestamp;

api_structs! {
    pub struct Eviction {
        pub metadata: NamespacedName,
        /// Empty if the log never says.
        pub node: String,
        pub last_tried: Option<Timestamp>,
        pub error: String,
    }
}

impl Resource for Eviction {
    const PATH: Path = Path { api_version: "policy/v1", kind: "Eviction", resource: "evictions" };
    const NEED: Need = Need::Optional;

    fn key(&self) -> String {
        api::key(&self.metadata.namespace, &self.metadata.name)
    }

    fn messages(&mut self) -> Vec<&mut String> {
        vec![&mut self.error]
    }
}
