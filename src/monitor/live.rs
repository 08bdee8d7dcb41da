//! Feeds a monitor from a live cluster: the model says which queries it wants, and the supervisor runs them.

use super::intake;
use super::state::Monitor;
use crate::resource::Kind;
use crate::snapshot::{Origin, Query};
use crate::source::cluster::{Connection, Failure, QueryEnded, Supervisor, Update};
use std::collections::BTreeSet;
use std::convert::Infallible;
use std::time::Duration;

/// An API server that is starting says 401 and 404 for a moment too.
const FIRST_LOOK_ATTEMPTS: u32 = 3;
/// Each answer may lead the diagnosis to ask for more, but a cluster that keeps changing must not keep one look going.
const MOST_FOLLOW_UPS: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {resource} from {server}: {failure}")]
    Unreadable { resource: &'static str, server: String, failure: Failure },
    #[error(transparent)]
    QueryEnded(#[from] QueryEnded),
}

/// Takes one look, and fails unless the cluster can be read now.
pub async fn look_once(monitor: &Monitor, connection: Connection) -> Result<(), Error> {
    let (name, mut supervisor) = (connection.name.clone(), Supervisor::new(connection));
    let updates = first_look(&mut supervisor, 1, |kind, _| kind.is_essential()).await?;
    intake::begin(&mut monitor.state(), Origin::Look, name, updates);

    let mut answered: BTreeSet<Query> = Query::standing().collect();
    for _ in 0..MOST_FOLLOW_UPS {
        let wanted = monitor.state().queries();
        let updates = supervisor.list(wanted.difference(&answered).cloned()).await;
        intake::receive(&mut monitor.state(), updates);
        answered.extend(wanted);
    }
    Ok(())
}

/// Follows the cluster through any outage. Fails only if the very first look shows a mistake in the set-up.
pub async fn follow(monitor: &Monitor, connection: Connection) -> Result<Infallible, Error> {
    let (name, mut supervisor) = (connection.name.clone(), Supervisor::new(connection));
    let updates =
        first_look(&mut supervisor, FIRST_LOOK_ATTEMPTS, |kind, failure| failure.is_misconfiguration(kind)).await?;
    intake::begin(&mut monitor.state(), Origin::Watch, name, updates);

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
        let updates = supervisor.list(Query::standing()).await;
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
