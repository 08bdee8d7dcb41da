//! Turns what the queries say into batches for the tracker, and keeps the exporter's own health and log.

use super::state::State;
use crate::prose::printable;
use crate::resource::Kind;
use crate::snapshot::{Change, Memo, Origin, Query, Snapshot};
use crate::source::cluster::{Failure, Update};
use jiff::Timestamp;
use std::collections::BTreeSet;

/// The first listings are one batch, so that the model's first look is at a whole cluster.
pub fn begin(state: &mut State, origin: Origin, name: Option<String>, memos: Vec<Memo>, updates: Vec<(Query, Update)>) {
    let mut changes = vec![Change::Start(origin), Change::Memo(state.tracker.thresholds_memo())];
    changes.extend(name.map(Change::Named));
    changes.extend(memos.into_iter().map(Change::Memo));
    for (query, update) in updates {
        changes.extend(interpret(state, &query, update));
    }
    state.commit(changes);
    state.log_change();
}

/// What arrived together is committed together, so a burst of node events costs one assessment.
pub fn receive(state: &mut State, updates: Vec<(Query, Update)>) {
    let mut pending = Vec::new();
    for (query, update) in updates {
        // What a listing deletes depends on the changes before it having been applied.
        if !matches!(update, Update::Events(_)) {
            commit_news(state, std::mem::take(&mut pending));
        }
        pending.extend(interpret(state, &query, update));
    }
    commit_news(state, pending);
}

/// Drops what only queries that are no longer wanted had listed.
pub fn forget(state: &mut State, wanted: &BTreeSet<Query>) {
    let snapshot = state.tracker.snapshot();
    let abandoned = snapshot.scopes().filter(|scope| !wanted.iter().any(|query| query.scope == **scope));
    let changes = abandoned.flat_map(|scope| snapshot.forget(scope, wanted)).collect();
    commit_news(state, changes);
}

fn commit_news(state: &mut State, changes: Vec<Change>) {
    let news = state.tracker.snapshot().news(changes);
    if !news.is_empty() {
        state.commit(news);
        state.log_change();
    }
}

fn interpret(state: &mut State, query: &Query, update: Update) -> Vec<Change> {
    let (snapshot, scope) = (state.tracker.snapshot(), &query.scope);
    let contact = state.health.contacts.entry(scope.kind.resource()).or_default();
    if !matches!(update, Update::Failed(_)) {
        contact.last = Some(Timestamp::now());
    }
    let changes = match update {
        Update::Listing(listing) => snapshot.reconcile(scope, listing),
        Update::Events(changes) => {
            contact.events += changes.iter().filter(|change| !matches!(change, Change::Synced(_))).count() as u64;
            changes
        }
        // Removing an API deletes its objects first, so a 404 for pools that we hold is a server in trouble.
        Update::Failed(Failure::NotFound) if scope.kind == Kind::Pool && !snapshot.has_any(Kind::Pool) => {
            vec![Change::Absent(scope.clone())]
        }
        Update::Failed(Failure::NotFound) if scope.kind == Kind::VirtualMachine => {
            snapshot.reconcile(scope, vec![Change::Absent(scope.clone())])
        }
        Update::Failed(failure) => {
            contact.errors += 1;
            // Objects are kept through an outage. If the permission is withdrawn they would never be refreshed, so they
            // are dropped.
            let withdrawn = failure == Failure::Forbidden && !query.is_watched();
            let mut changes = if withdrawn { snapshot.reconcile(scope, Vec::new()) } else { Vec::new() };
            changes.push(Change::Lost(scope.clone(), failure.loss(scope.kind)));
            changes
        }
    };
    // The optional kinds are often forbidden on purpose, and the report says so where it matters.
    if query.is_watched() {
        changes.iter().for_each(|change| log(snapshot, query, change));
    }
    changes
}

fn log(snapshot: &Snapshot, query: &Query, change: &Change) {
    if matches!(change, Change::Put(_)) || !snapshot.is_news(change) {
        return;
    }
    let resource = query.scope.kind.resource();
    match change {
        Change::Lost(_, loss) => tracing::warn!(resource, "cannot be read, retrying: {}", printable(&loss.why)),
        Change::Synced(scope) if snapshot.sight(scope).is_some() => tracing::info!(resource, "can be read again"),
        Change::Absent(_) => {
            tracing::info!(resource, "the server has no such API, which is normal for a hosted cluster")
        }
        Change::Malformed(object) => {
            tracing::warn!(resource, name = object.key, "skipped a malformed object: {}", printable(&object.why));
        }
        _ => {}
    }
}
