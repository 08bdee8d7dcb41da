//! The two ConfigMaps behind admin acks: `admin-gates` has what each key asks, and `admin-acks` has the answers.

use super::api::{self, NamespacedName, Need, Path, Resource, api_structs};
use std::collections::BTreeMap;

/// Each is a namespace and a name. No other ConfigMap is read.
pub const GATES: [&str; 2] = ["openshift-config-managed", "admin-gates"];
pub const ACKS: [&str; 2] = ["openshift-config", "admin-acks"];

api_structs! {
    pub struct ConfigMap {
        pub metadata: NamespacedName,
        pub data: BTreeMap<String, String>,
    }
}

impl Resource for ConfigMap {
    const PATH: Path = Path::built_in::<k8s_openapi::api::core::v1::ConfigMap>();
    const NEED: Need = Need::Optional;
    const HOLDS_SECRETS: bool = true;

    fn key(&self) -> String {
        api::key(&self.metadata.namespace, &self.metadata.name)
    }

    fn messages(&mut self) -> Vec<&mut String> {
        self.data.values_mut().collect()
    }

    fn slim(mut self) -> Self {
        self.data.retain(|key, _| key.starts_with("ack-"));
        self
    }
}
