//! A live cluster, through list and watch requests only.

mod connection;
mod drain;
mod failure;
mod request;
mod watch;

pub use connection::{Connection, Options};
pub use drain::drain_evidence;
pub use failure::Failure;
pub use request::Listing;
pub use watch::{Update, watch};

use crate::resource::Kind;

/// Lists the four watched kinds at once, so that the model's first look is at a whole cluster.
pub async fn list_all(connection: &Connection) -> [(Kind, Result<Listing, Failure>); 4] {
    let [a, b, c, d] = [Kind::ClusterVersion, Kind::ClusterOperator, Kind::Pool, Kind::Node]
        .map(|kind| async move { (kind, connection.list(kind, None, None).await) });
    tokio::join!(a, b, c, d).into()
}
