//! Feeds a monitor from a live cluster.

use super::state::{Monitor, State};
use crate::prose::printable;
use crate::resource::Kind;
use crate::snapshot::{Change, Origin};
use crate::source::cluster::{self, Connection, Failure, Update};
use jiff::{SignedDuration, Timestamp};
use std::convert::Infallible;
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

const BOOKMARK_EVERY: SignedDuration = SignedDuration::from_mins(2);
const LOOK_AT_DRAINS_EVERY: Duration = Duration::from_secs(20);
/// An API server that is starting says 401 and 404 for a moment too.
const FIRST_LOOK_ATTEMPTS: u32 = 3;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {resource} from {server}: {failure}")]
    Unreadable { resource: &'static str, server: String, failure: Failure },
    #[error("a watch ended unexpectedly, which is a bug; restart the exporter")]
    WatchEnded,
}

/// Takes one look, and fails unless the cluster can be read now.
pub async fn look_once(monitor: &Monitor, connection: &Connection) -> Result<(), Error> {
    first_look(monitor, connection, 1, |kind, _| kind.is_essential()).await?;
    look_at_drains(monitor, connection, monitor.long_drains()).await;
    Ok(())
}

/// Follows the cluster through any outage. Fails only if the very first look shows a mistake in the set-up.
pub async fn follow(monitor: &Monitor, connection: Connection) -> Result<Infallible, Error> {
    let versions =
        first_look(monitor, &connection, FIRST_LOOK_ATTEMPTS, |kind, failure| failure.is_misconfiguration(kind))
            .await?;
    let (sender, mut updates) = mpsc::channel(64);
    let mut watches = JoinSet::new();
    for (kind, resource_version) in versions {
        watches.spawn(cluster::watch(connection.clone(), kind, resource_version, sender.clone()));
    }
    let mut drains = std::pin::pin!(follow_drains(monitor, &connection));
    // Verdicts change with time alone.
    let mut ticks = tokio::time::interval(Duration::from_secs(1));
    ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    let mut received = Vec::new();
    loop {
        tokio::select! {
            _ = updates.recv_many(&mut received, 64) => monitor.state().receive(std::mem::take(&mut received)),
            _ = ticks.tick() => monitor.state().tick(),
            _ = watches.join_next() => return Err(Error::WatchEnded),
            never = &mut drains => match never {},
        }
    }
}

/// Gives each kind's resource version, where its list succeeded.
async fn first_look(
    monitor: &Monitor,
    connection: &Connection,
    attempts: u32,
    is_fatal: impl Fn(Kind, &Failure) -> bool,
) -> Result<Vec<(Kind, Option<String>)>, Error> {
    let mut attempt = 0;
    let listings = loop {
        attempt += 1;
        let listings = cluster::list_all(connection).await;
        let fatal = listings
            .iter()
            .find_map(|(kind, listing)| Some((kind, listing.as_ref().err().filter(|f| is_fatal(*kind, f))?)));
        match fatal {
            None => break listings,
            Some(_) if attempt < attempts => sleep(Duration::from_secs(1)).await,
            Some((kind, failure)) => {
                return Err(Error::Unreadable {
                    resource: kind.resource(),
                    server: connection.server.clone(),
                    failure: failure.clone(),
                });
            }
        }
    };

    let mut state = monitor.state();
    let (mut changes, mut versions) = (vec![Change::Start(Origin::Watch)], Vec::new());
    for (kind, listing) in listings {
        versions.push((kind, listing.as_ref().ok().map(|listing| listing.resource_version.clone())));
        match listing {
            Ok(listing) => {
                changes.extend(state.interpret(kind, Update::Listing(listing.changes)));
                changes.push(Change::Synced(kind));
            }
            Err(failure) => changes.extend(state.interpret(kind, Update::Failed(failure))),
        }
    }
    state.commit(changes);
    Ok(versions)
}

async fn follow_drains(monitor: &Monitor, connection: &Connection) -> Infallible {
    let (mut looked_at, mut last_look) = (Vec::new(), Instant::now());
    loop {
        let nodes = monitor.long_drains();
        if nodes != looked_at || (!nodes.is_empty() && last_look.elapsed() >= LOOK_AT_DRAINS_EVERY) {
            look_at_drains(monitor, connection, nodes.clone()).await;
            (looked_at, last_look) = (nodes, Instant::now());
        }
        sleep(Duration::from_secs(2)).await;
    }
}

async fn look_at_drains(monitor: &Monitor, connection: &Connection, nodes: Vec<String>) {
    let evidence = if nodes.is_empty() {
        Ok(Default::default())
    } else {
        cluster::drain_evidence(connection.clone(), &nodes).await
    };
    let mut state = monitor.state();
    let snapshot = state.tracker.snapshot();
    let replace = |[pods, budgets]: [Vec<Change>; 2]| {
        [snapshot.reconcile(Kind::Pod, pods), snapshot.reconcile(Kind::Budget, budgets)].concat()
    };
    let changes = match evidence {
        Ok(evidence) => {
            [replace(evidence), Vec::from_iter((!nodes.is_empty()).then_some(Change::Synced(Kind::Pod)))].concat()
        }
        // An outage leaves the last evidence standing; a withdrawn permission would leave it for good.
        Err(failure @ Failure::Forbidden) => {
            [replace(Default::default()), vec![Change::Lost(Kind::Pod, failure.loss())]].concat()
        }
        Err(failure) => vec![Change::Lost(Kind::Pod, failure.loss())],
    };
    let changes = snapshot.news(changes.into_iter());
    if !changes.is_empty() {
        state.commit(changes);
    }
}

impl Monitor {
    fn long_drains(&self) -> Vec<String> {
        let state = self.state();
        state.tracker.long_drains(state.now())
    }
}

impl State {
    /// What arrived together is committed together, so a burst of node events costs one assessment.
    fn receive(&mut self, updates: Vec<(Kind, Update)>) {
        let mut pending = Vec::new();
        for (kind, update) in updates {
            // Whether a change is news depends on the pending ones of its own kind having been applied.
            if pending.iter().any(|(of, _)| *of == kind) && !matches!(update, Update::Events(_)) {
                self.flush(&mut pending);
            }
            pending.extend(self.interpret(kind, update).into_iter().map(|change| (kind, change)));
        }
        self.flush(&mut pending);
    }

    fn flush(&mut self, pending: &mut Vec<(Kind, Change)>) {
        let changes = self.tracker.snapshot().news(pending.drain(..).map(|(_, change)| change));
        if !changes.is_empty() {
            self.commit(changes);
            self.log_change();
        }
    }

    fn interpret(&mut self, kind: Kind, update: Update) -> Vec<Change> {
        let snapshot = self.tracker.snapshot();
        let contact = self.health.contacts.entry(kind.resource()).or_default();
        if !matches!(update, Update::Failed(_)) {
            contact.last = Some(Timestamp::now());
        }
        let changes = match update {
            Update::Listing(listing) => snapshot.reconcile(kind, listing),
            Update::Events(changes) => {
                contact.events += changes.iter().filter(|change| !matches!(change, Change::Synced(_))).count() as u64;
                changes
            }
            // Removing an API deletes its objects first, so a 404 for pools that we hold is a server in trouble.
            Update::Failed(Failure::NotFound) if kind == Kind::Pool && snapshot.pools.is_empty() => {
                vec![Change::Absent(kind)]
            }
            Update::Failed(failure) => {
                contact.errors += 1;
                vec![Change::Lost(kind, failure.loss())]
            }
        };
        for change in changes.iter().filter(|change| !matches!(change, Change::Put(_)) && snapshot.is_news(change)) {
            let resource = kind.resource();
            match change {
                Change::Lost(_, loss) => tracing::warn!(resource, "out of sight, retrying: {}", printable(&loss.why)),
                Change::Synced(_) => tracing::info!(resource, "in sight again"),
                Change::Absent(_) => {
                    tracing::info!(resource, "the cluster has no such API, as is normal for a hosted one")
                }
                Change::Malformed(object) => tracing::warn!(
                    resource,
                    name = object.key,
                    "skipped a malformed object: {}",
                    printable(&object.why)
                ),
                _ => {}
            }
        }
        changes
    }

    fn tick(&mut self) {
        if self.last_batch.is_some_and(|last| self.now().duration_since(last) >= BOOKMARK_EVERY) {
            self.commit(Vec::new());
        }
        self.log_change();
    }
}
