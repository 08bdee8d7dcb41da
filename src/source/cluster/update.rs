//! What a running query has to say.

use super::failure::Failure;
use crate::snapshot::{Change, Query};
use tokio::sync::mpsc::Sender;

pub enum Update {
    /// Every object in the query's scope.
    Listing(Vec<Change>),
    /// Possibly none, which still proves contact.
    Events(Vec<Change>),
    Failed(Failure),
}

/// One query's end of the channel to the supervisor.
pub(super) struct Outbox {
    pub query: Query,
    pub sender: Sender<(Query, Update)>,
}

impl Outbox {
    pub async fn send(&self, update: Update) {
        // The receiver goes away only when the process is ending.
        let _ = self.sender.send((self.query.clone(), update)).await;
    }
}
