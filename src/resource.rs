//! The API objects that the exporter reads, in the API's own shape but cut down to the fields in use.
//!
//! Every field is optional and every enum takes unknown values, so that any release from 4.1 on decodes.

pub mod admin_gates;
pub mod api;
pub mod budget;
pub mod cluster_operator;
pub mod cluster_version;
pub mod condition;
mod credentials;
pub mod eviction;
mod json;
mod kinds;
pub mod kube_api_server;
pub mod labels;
pub mod lease;
pub mod mentions;
mod message;
pub mod node;
pub mod pod;
pub mod pool;
pub mod progressing;
pub mod rollout;
pub mod virtual_machine;

pub use api::{Need, non_empty};
pub use budget::Budget;
pub use cluster_operator::ClusterOperator;
pub use cluster_version::ClusterVersion;
pub use eviction::Eviction;
pub use json::{Identity, Malformed};
pub use kinds::{Kind, Object, Variant};
pub use kube_api_server::KubeApiServer;
pub use lease::Lease;
pub use node::Node;
pub use pod::Pod;
pub use pool::Pool;
pub use virtual_machine::VirtualMachine;

/// The name of an object that a pasted message does not name. No real object can have it.
pub const UNNAMED: &str = "(unnamed)";
