//! Lists a query again and again. The optional kinds are polled, so that they need no `watch` permission.

use super::connection::Connection;
use super::failure::Failure;
use super::update::{Outbox, Update};
use crate::snapshot::Change;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Semaphore;

const EVERY: Duration = Duration::from_secs(20);

/// Never returns. `turns` bounds the requests that all polls have open at once.
pub(super) async fn poll(mut connection: Connection, outbox: Outbox, turns: Arc<Semaphore>) {
    loop {
        let turn = turns.acquire().await;
        let listing = connection.list(&outbox.query).await;
        drop(turn);
        let needs_new_connection = listing.as_ref().is_err_and(|failure| *failure != Failure::Forbidden);
        match listing {
            Ok(mut listing) => {
                listing.changes.push(Change::Synced(outbox.query.scope.clone()));
                outbox.send(Update::Listing(listing.changes)).await;
            }
            Err(failure) => outbox.send(Update::Failed(failure)).await,
        }
        tokio::time::sleep(EVERY).await;
        if needs_new_connection {
            connection.reopen().await;
        }
    }
}
