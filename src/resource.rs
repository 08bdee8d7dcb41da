//! The API objects that the exporter reads, in the API's own shape but cut down to the fields in use.
//!
//! Every field is optional and open enums are strings, so that any release from 4.1 on decodes.

pub mod budget;
pub mod cluster_operator;
pub mod cluster_version;
pub mod condition;
mod json;
pub mod labels;
pub mod node;
pub mod pod;
pub mod pool;
pub mod progressing;
pub mod version;

pub use budget::Budget;
pub use cluster_operator::ClusterOperator;
pub use cluster_version::ClusterVersion;
pub use json::{Identity, Malformed};
pub use node::Node;
pub use pod::Pod;
pub use pool::Pool;

use k8s_openapi::Resource;
use k8s_openapi::api::{core::v1 as core, policy::v1 as policy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    ClusterVersion,
    ClusterOperator,
    Pool,
    Node,
    Pod,
    Budget,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::ClusterVersion, Self::ClusterOperator, Self::Pool, Self::Node, Self::Pod, Self::Budget];
    /// Pods and budgets are only listed, and only during a long drain.
    pub const WATCHED: [Self; 4] = [Self::ClusterVersion, Self::ClusterOperator, Self::Pool, Self::Node];

    fn names(self) -> [&'static str; 3] {
        fn built_in<R: Resource>() -> [&'static str; 3] {
            [R::API_VERSION, R::KIND, R::URL_PATH_SEGMENT]
        }
        match self {
            Self::ClusterVersion => ["config.openshift.io/v1", "ClusterVersion", "clusterversions"],
            Self::ClusterOperator => ["config.openshift.io/v1", "ClusterOperator", "clusteroperators"],
            Self::Pool => ["machineconfiguration.openshift.io/v1", "MachineConfigPool", "machineconfigpools"],
            Self::Node => built_in::<core::Node>(),
            Self::Pod => built_in::<core::Pod>(),
            Self::Budget => built_in::<policy::PodDisruptionBudget>(),
        }
    }

    pub fn api_version(self) -> &'static str {
        self.names()[0]
    }

    pub fn name(self) -> &'static str {
        self.names()[1]
    }

    /// The plural that URLs, RBAC, metrics and recordings use.
    pub fn resource(self) -> &'static str {
        self.names()[2]
    }

    pub fn from_resource(resource: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.resource() == resource)
    }

    /// The group matters: `config.openshift.io` has a kind named Node too.
    pub fn from_type(api_version: Option<&str>, name: &str) -> Option<Self> {
        fn group(api_version: &str) -> &str {
            api_version.split_once('/').map_or("", |(group, _)| group)
        }
        Self::ALL
            .into_iter()
            .find(|kind| kind.name() == name && api_version.is_none_or(|v| group(v) == group(kind.api_version())))
    }

    /// Without these two, nothing can be said about an upgrade.
    pub fn is_essential(self) -> bool {
        matches!(self, Self::ClusterVersion | Self::ClusterOperator)
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Object {
    ClusterVersion(ClusterVersion),
    ClusterOperator(ClusterOperator),
    Pool(Pool),
    Node(Node),
    Pod(Pod),
    Budget(Budget),
}

impl Object {
    pub fn kind(&self) -> Kind {
        match self {
            Self::ClusterVersion(_) => Kind::ClusterVersion,
            Self::ClusterOperator(_) => Kind::ClusterOperator,
            Self::Pool(_) => Kind::Pool,
            Self::Node(_) => Kind::Node,
            Self::Pod(_) => Kind::Pod,
            Self::Budget(_) => Kind::Budget,
        }
    }

    /// `NAME`, or `NAMESPACE/NAME`.
    pub fn key(&self) -> String {
        match self {
            Self::ClusterVersion(version) => version.metadata.name.clone(),
            Self::ClusterOperator(operator) => operator.metadata.name.clone(),
            Self::Pool(pool) => pool.metadata.name.clone(),
            Self::Node(node) => node.metadata.name.clone(),
            Self::Pod(pod) => key(&pod.metadata.namespace, &pod.metadata.name),
            Self::Budget(budget) => key(&budget.metadata.namespace, &budget.metadata.name),
        }
    }
}

fn key(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{namespace}/{name}") }
}

/// The API writes an unset string as empty or leaves it out; both mean unknown.
pub fn non_empty(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

/// Declares structs in the API's shape: camelCase, and every field optional.
macro_rules! api_structs {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        $item
    )*};
}
use api_structs;

api_structs! {
    pub struct Name {
        pub name: String,
    }

    pub struct Owner {
        pub kind: String,
    }
}
