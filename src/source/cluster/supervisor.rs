//! Runs every query, watched or polled, for as long as it is wanted.

use super::connection::Connection;
use super::update::{Outbox, Update};
use super::{poll, watch};
use crate::snapshot::{Change, Query};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::{AbortHandle, JoinSet};

const UPDATES_AT_ONCE: usize = 64;
/// Enough for the first look to see the watched kinds together, and little for an API server in trouble.
const LISTS_AT_ONCE: usize = 4;

pub struct Supervisor {
    connection: Connection,
    tasks: JoinSet<()>,
    running: BTreeMap<Query, AbortHandle>,
    /// Where the watch of a query that has been listed can begin.
    resource_versions: BTreeMap<Query, String>,
    turns: Arc<Semaphore>,
    sender: mpsc::Sender<(Query, Update)>,
    receiver: mpsc::Receiver<(Query, Update)>,
}

#[derive(Debug, thiserror::Error)]
#[error("a query ended unexpectedly, which is a bug; restart the exporter")]
pub struct QueryEnded;

impl Supervisor {
    pub fn new(connection: Connection) -> Self {
        let (sender, receiver) = mpsc::channel(UPDATES_AT_ONCE);
        Self {
            connection,
            tasks: JoinSet::new(),
            running: BTreeMap::new(),
            resource_versions: BTreeMap::new(),
            turns: Arc::new(Semaphore::new(LISTS_AT_ONCE)),
            sender,
            receiver,
        }
    }

    pub fn server(&self) -> &str {
        &self.connection.server
    }

    /// Lists each query once, so that the model can see the answers together.
    pub async fn list(&mut self, queries: impl IntoIterator<Item = Query>) -> Vec<(Query, Update)> {
        let mut lists = JoinSet::new();
        for query in queries {
            let (connection, turns) = (self.connection.clone(), Arc::clone(&self.turns));
            lists.spawn(async move {
                let _turn = turns.acquire().await;
                let listing = connection.list(&query).await;
                (query, listing)
            });
        }
        self.resource_versions.clear();
        let mut updates = Vec::new();
        for (query, listing) in BTreeMap::from_iter(lists.join_all().await) {
            let update = match listing {
                Ok(mut listing) => {
                    self.resource_versions.insert(query.clone(), listing.resource_version);
                    listing.changes.push(Change::Synced(query.scope.clone()));
                    Update::Listing(listing.changes)
                }
                Err(failure) => Update::Failed(failure),
            };
            updates.push((query, update));
        }
        updates
    }

    /// Starts what is missing and stops what is no longer wanted.
    pub fn run(&mut self, wanted: &BTreeSet<Query>) {
        self.running.extract_if(.., |query, _| !wanted.contains(query)).for_each(|(_, task)| task.abort());

        let missing: Vec<_> = wanted.iter().filter(|query| !self.running.contains_key(query)).collect();
        for query in missing {
            let (connection, outbox) =
                (self.connection.clone(), Outbox { query: query.clone(), sender: self.sender.clone() });
            let task = if query.is_watched() {
                self.tasks.spawn(watch::watch(connection, outbox, self.resource_versions.remove(query)))
            } else {
                self.tasks.spawn(poll::poll(connection, outbox, Arc::clone(&self.turns)))
            };
            self.running.insert(query.clone(), task);
        }
    }

    /// Whatever has arrived from the running queries, once something has. It is safe to cancel.
    pub async fn updates(&mut self) -> Result<Vec<(Query, Update)>, QueryEnded> {
        let mut updates = Vec::new();
        tokio::select! {
            _ = self.receiver.recv_many(&mut updates, UPDATES_AT_ONCE) => {}
            Some(outcome) = self.tasks.join_next() => {
                if !outcome.is_err_and(|error| error.is_cancelled()) {
                    return Err(QueryEnded);
                }
            }
        }
        updates.retain(|(query, _)| self.running.contains_key(query));
        Ok(updates)
    }
}
