//! Keeps one query in sight, and says when it is not.
//!
//! kube's `watcher` cannot tell a quiet cluster from a dead connection. Here the server is asked to end each watch
//! after a while, so a watch that outlives that is dead. Between two watches a cheap read shows that etcd still answers.

use super::connection::Connection;
use super::failure::Failure;
use super::update::{Outbox, Update};
use crate::resource::{Identity, Object};
use crate::snapshot::Change;
use http_body_util::BodyExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::time::Duration;
use tokio::time::{Instant, sleep, timeout_at};

/// A watch proves nothing until it has stayed open this long, which is also the floor between two of them.
const PROVEN_AFTER: Duration = Duration::from_secs(1);
/// After a watch that never ended, the next is this short, and proves nothing until it ends or speaks.
const TRIAL: Duration = Duration::from_secs(2);
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(16);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(30);
const LARGEST_EVENT: usize = 16 << 20;

/// Continues from the first listing's resource version, if there is one. Never returns.
pub(super) async fn watch(connection: Connection, outbox: Outbox, resource_version: Option<String>) {
    let in_sight = resource_version.is_some();
    let mut watcher = Watcher {
        connection,
        outbox,
        resource_version,
        in_sight,
        failures: 0,
        is_on_trial: false,
        read_at: Instant::now(),
    };
    if !in_sight {
        sleep(FIRST_PAUSE).await;
    }
    loop {
        if let Err(failure) = watcher.list_and_watch().await {
            watcher.recover(failure).await;
        }
    }
}

struct Watcher {
    connection: Connection,
    outbox: Outbox,
    resource_version: Option<String>,
    in_sight: bool,
    /// Since the last watch that was proven.
    failures: u32,
    is_on_trial: bool,
    /// When etcd last answered.
    read_at: Instant,
}

#[derive(Deserialize)]
struct Event<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

impl Watcher {
    async fn list_and_watch(&mut self) -> Result<(), Failure> {
        let (scope, options) = (self.outbox.query.scope.clone(), self.connection.options.clone());
        if self.resource_version.is_none() {
            let listing = self.connection.list(&self.outbox.query).await?;
            (self.resource_version, self.read_at) = (Some(listing.resource_version), Instant::now());
            self.outbox.send(Update::Listing(listing.changes)).await;
        } else if self.read_at.elapsed() >= options.watch_timeout / 2 {
            self.connection.probe(&scope).await?;
            self.read_at = Instant::now();
        }
        let length = if self.is_on_trial { TRIAL } else { options.watch_timeout };
        let resume_from = self.resource_version.as_deref().unwrap_or_default();
        let mut body = self.connection.open_watch(&scope, resume_from, length).await?;
        let opened = Instant::now();
        let (mut proven, mut ended, mut pending) = (false, false, Vec::new());
        loop {
            let may_be_proven = !proven && !self.is_on_trial;
            if may_be_proven && opened.elapsed() >= PROVEN_AFTER {
                (proven, self.in_sight, self.failures) = (true, true, 0);
                self.outbox.send(Update::Events(vec![Change::Synced(scope.clone())])).await;
                continue;
            }
            if ended {
                return if proven { Ok(()) } else { Err(Failure::Interrupted) };
            }
            let patience = if may_be_proven { PROVEN_AFTER } else { length + options.request_timeout };
            match timeout_at(opened + patience, body.frame()).await {
                Err(_) if may_be_proven => continue,
                Err(_) => {
                    self.is_on_trial = true;
                    return Err(Failure::Silent);
                }
                Ok(Some(Err(_))) => return Err(Failure::Interrupted),
                Ok(None) => ended = true,
                Ok(Some(Ok(frame))) => self.receive(&mut pending, &frame.into_data().unwrap_or_default()).await?,
            }
            self.is_on_trial = false;
        }
    }

    async fn receive(&mut self, pending: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Failure> {
        pending.extend_from_slice(bytes);
        let Some(after_newline) = bytes.iter().rev().position(|byte| *byte == b'\n') else {
            return if pending.len() > LARGEST_EVENT { Err(Failure::Garbled) } else { Ok(()) };
        };
        let whole_lines = pending.len() - after_newline;
        let mut changes = Vec::new();
        let mut events = serde_json::Deserializer::from_slice(&pending[..whole_lines]).into_iter::<Event>();
        let outcome = events.try_for_each(|event| {
            changes.extend(self.interpret(&event.map_err(|_| Failure::Garbled)?)?);
            Ok(())
        });
        pending.drain(..whole_lines);
        self.outbox.send(Update::Events(changes)).await;
        outcome
    }

    fn interpret(&mut self, event: &Event) -> Result<Option<Change>, Failure> {
        let (kind, object) = (self.outbox.query.scope.kind, event.object.get());
        if event.r#type == "ERROR" {
            let status: serde_json::Value = serde_json::from_str(object).unwrap_or_default();
            let code = status["code"].as_u64().and_then(|code| code.try_into().ok());
            return Err(Failure::of_status(code.unwrap_or(500), None));
        }
        let identity: Identity = serde_json::from_str(object).unwrap_or_default();
        let change = match event.r#type {
            "ADDED" | "MODIFIED" => Some(Object::from_json(kind, object).into()),
            "DELETED" => Some(Change::Delete(kind, identity.key())),
            _ => None,
        };
        if !identity.metadata.resource_version.is_empty() {
            self.resource_version = Some(identity.metadata.resource_version);
        }
        Ok(change)
    }

    async fn recover(&mut self, failure: Failure) {
        // One expired version or one dropped connection is routine, and sight is not lost unless the retry fails too.
        // So are the few 429s of an API server that is shutting down.
        let tries = match failure {
            Failure::Gone | Failure::Interrupted | Failure::Silent => 1,
            Failure::Status { code: 429, .. } => 3,
            _ => 0,
        };
        let routine = self.in_sight && self.failures < tries;
        if !routine || failure == Failure::Gone {
            self.resource_version = None;
        }
        let backoff = FIRST_PAUSE.saturating_mul(1 << self.failures.min(8)).min(LONGEST_PAUSE);
        let asked = match failure {
            Failure::Status { retry_after: Some(asked), .. } => asked.min(LONGEST_RETRY_AFTER),
            _ => Duration::ZERO,
        };
        self.failures += 1;
        if !routine {
            self.in_sight = false;
            self.outbox.send(Update::Failed(failure.clone())).await;
        }
        sleep(backoff.mul_f64(1.0 + fastrand::f64() / 4.0).max(asked)).await;
        if !routine {
            self.connection.renew(&failure).await;
        }
    }
}
