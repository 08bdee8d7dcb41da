//! Feeds a monitor from a live cluster: the model says which queries it wants, and the supervisor runs them.

use super::intake;
use super::keeper::{self, Keeper};
use super::state::Monitor;
use crate::prose::printable;
use crate::resource::Kind;
use crate::snapshot::{Memo, Origin, Query};
use crate::source::cluster::{Connection, Failure, QueryEnded, Supervisor, Update};
use crate::source::state::{ObjectName, Problem, Store};
use futures_util::future::join_all;
use std::collections::BTreeSet;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::timeout;

/// An API server that is starting says 401 and 404 for a moment too.
const FIRST_LOOK_ATTEMPTS: u32 = 3;
/// Each answer may lead the diagnosis to ask for more, but a cluster that keeps changing must not keep one look going.
const MOST_FOLLOW_UPS: usize = 5;
/// The saved state is read beside the first look, and must not hold that up.
const STATE_ARRIVES_WITHIN: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {resource} from {server}: {failure}")]
    Unreadable { resource: &'static str, server: String, failure: Failure },
    #[error(transparent)]
    QueryEnded(#[from] QueryEnded),
}

/// Takes one look, and fails unless the cluster can be read now.
pub async fn look_once(monitor: &Monitor, connection: Connection, state: Option<ObjectName>) -> Result<(), Error> {
    let (name, mut supervisor) = (connection.name.clone(), Supervisor::new(connection.clone()));
    let look = first_look(&mut supervisor, 1, |kind, _| kind.is_essential());
    let (updates, memos) = tokio::join!(look, borrow_state(monitor, state, connection));
    intake::begin(&mut monitor.state(), Origin::Look, name, memos, updates?);

    let mut answered: BTreeSet<Query> = Query::permanent().collect();
    for _ in 0..MOST_FOLLOW_UPS {
        let wanted = monitor.state().queries();
        let updates = supervisor.list(wanted.difference(&answered).cloned()).await;
        intake::receive(&mut monitor.state(), updates);
        answered.extend(wanted);
    }
    Ok(())
}

/// Follows the cluster for a while, from what a running exporter has saved.
pub async fn follow(monitor: &Monitor, connection: Connection, state: Option<ObjectName>) -> Result<Infallible, Error> {
    let supervisor = begin(monitor, connection.clone(), borrow_state(monitor, state, connection)).await?;
    watch(monitor, supervisor).await
}

/// Follows the cluster for good, and has `keepers` remember it.
pub async fn follow_and_keep(
    monitor: &Monitor,
    connection: Connection,
    keepers: &mut [Keeper],
) -> Result<Infallible, Error> {
    let recalls = join_all(keepers.iter_mut().map(|keeper| timeout(STATE_ARRIVES_WITHIN, keeper.recall(monitor))));
    let memos = async { recalls.await.into_iter().flatten().flatten().collect() };
    let supervisor = begin(monitor, connection, memos).await?;
    let keeping = async {
        join_all(keepers.iter_mut().map(|keeper| keeper.keep(monitor))).await;
        std::future::pending().await
    };
    tokio::select! {
        outcome = watch(monitor, supervisor) => outcome,
        outcome = keeping => outcome,
    }
}

/// Most people may not read the shipped ConfigMap, and many clusters have none, so that is no cause for a warning.
async fn borrow_state(monitor: &Monitor, named: Option<ObjectName>, connection: Connection) -> Vec<Memo> {
    if monitor.is_pinned() {
        return Vec::new();
    }
    let is_expected = named.is_some();
    let store = match named {
        Some(name) => Store::named(name, &connection).await,
        None => Store::ConfigMap(ObjectName::shipped(), Ok(connection)),
    };
    let stored = timeout(STATE_ARRIVES_WITHIN, store.read()).await.unwrap_or(Err(Failure::Silent.into()));
    match stored.and_then(|stored| keeper::decode(&stored)) {
        Ok(found) => return found.into_iter().map(|(_, text)| Memo::BorrowedState(text.into())).collect(),
        Err(Problem::Missing | Problem::Forbidden | Problem::Unavailable(_)) if !is_expected => {}
        Err(problem) => tracing::warn!("going on without the state in {store}: {}", printable(&problem.to_string())),
    }
    Vec::new()
}

/// Fails only if the very first look shows a mistake in the set-up.
async fn begin(
    monitor: &Monitor,
    mut connection: Connection,
    memos: impl Future<Output = Vec<Memo>>,
) -> Result<Supervisor, Error> {
    let holder = monitor.clone();
    connection.share = Arc::new(move |object| holder.state().tracker.snapshot().shared(object));
    let (name, mut supervisor) = (connection.name.clone(), Supervisor::new(connection));
    let look = first_look(&mut supervisor, FIRST_LOOK_ATTEMPTS, |kind, failure| failure.is_misconfiguration(kind));
    let (updates, memos) = tokio::join!(look, memos);
    intake::begin(&mut monitor.state(), Origin::Watch, name, memos, updates?);
    Ok(supervisor)
}

/// Goes on through any outage.
async fn watch(monitor: &Monitor, mut supervisor: Supervisor) -> Result<Infallible, Error> {
    // Verdicts, and the queries that they call for, change with time alone.
    let mut ticks = tokio::time::interval(Duration::from_secs(1));
    ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            updates = supervisor.updates() => intake::receive(&mut monitor.state(), updates?),
            _ = ticks.tick() => {
                let wanted = monitor.state().queries();
                supervisor.run(&wanted);
                intake::forget(&mut monitor.state(), &wanted);
                monitor.state().tick();
            }
        }
    }
}

async fn first_look(
    supervisor: &mut Supervisor,
    attempts: u32,
    is_fatal: impl Fn(Kind, &Failure) -> bool,
) -> Result<Vec<(Query, Update)>, Error> {
    let mut attempt = 1;
    loop {
        let updates = supervisor.list(Query::permanent()).await;
        let fatal = updates.iter().find_map(|(query, update)| match update {
            Update::Failed(failure) if is_fatal(query.scope.kind, failure) => Some((query.scope.kind, failure.clone())),
            _ => None,
        });
        let Some((kind, failure)) = fatal else { return Ok(updates) };
        if attempt == attempts {
            return Err(Error::Unreadable {
                resource: kind.resource(),
                server: supervisor.server().to_owned(),
                failure,
            });
        }
        attempt += 1;
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
