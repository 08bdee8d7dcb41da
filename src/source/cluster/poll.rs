//! Lists a query again and again. The optional kinds are polled, so that they need no `watch` permission.

use super::connection::Connection;
use super::failure::Failure;
use super::update::{Outbox, Update};
use crate::snapshot::Change;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Semaphore;

const EVERY: Duration = Duration::from_secs(20);
/// A long list is asked for less often, so that the load on the API server does not grow with it.
const FOR_EACH_OBJECT: Duration = Duration::from_millis(60);
const LONGEST_PAUSE: Duration = Duration::from_mins(5);

/// Never returns. `turns` bounds the requests that all polls have open at once.
pub(super) async fn poll(connection: Connection, outbox: Outbox, turns: Arc<Semaphore>) {
    let mut pause = Duration::ZERO;
    loop {
        let turn = turns.acquire().await;
        let listing = connection.list(&outbox.query).await;
        drop(turn);
        pause = match &listing {
            Ok(listing) => FOR_EACH_OBJECT.saturating_mul(listing.size),
            // A missing permission or API is often deliberate, and each refused request adds a line to the audit log.
            Err(Failure::Forbidden | Failure::NotFound) => 2 * pause,
            Err(_) => EVERY,
        }
        .clamp(EVERY, LONGEST_PAUSE);
        match listing {
            Ok(mut listing) => {
                listing.changes.push(Change::Synced(outbox.query.scope.clone()));
                outbox.send(Update::Listing(listing.changes)).await;
            }
            Err(failure) => outbox.send(Update::Failed(failure)).await,
        }
        tokio::time::sleep(pause).await;
    }
}
