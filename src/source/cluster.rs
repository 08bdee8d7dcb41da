//! A live cluster, through list and watch requests. It writes nothing but the ConfigMap of the saved state.

mod config_map;

mod connection;
mod failure;
mod kubeconfig;
mod page;
mod poll;
mod request;
mod supervisor;
mod update;
mod watch;

pub use connection::{Connection, Options};
pub use failure::Failure;
pub use kubeconfig::Found;
pub use supervisor::{QueryEnded, Supervisor};
pub use update::Update;
