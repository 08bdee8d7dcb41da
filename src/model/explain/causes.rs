//! Writes down, for the post-mortem, what each open episode is waiting on and why.

use super::diagnosis::chain;
use super::findings::Finding;
use crate::model::progress::episodes::{Cause, Episodes, Explanation, Sighting};
use crate::model::progress::status::Status;
use crate::model::progress::status::clock::{ClockName, Verdict};
use crate::resource::Kind;
use crate::snapshot::Snapshot;
use jiff::Timestamp;

/// Whether a diagnosis could find anything. Pods are asked for only while a drain is long, so this spares nearly every
/// event a diagnosis.
pub fn may_be_found(status: &Status, snapshot: &Snapshot) -> bool {
    status.judgement.verdict != Verdict::Ok
        || snapshot.has_any(Kind::Pod)
        || snapshot.losses(Kind::Pod).next().is_some()
}

/// The findings have stood from `since` to the status's own time.
pub fn note(episodes: &mut Episodes, status: &Status, findings: &[Finding], since: Timestamp) {
    let (verdict, stood_for) = (status.judgement.verdict, status.now.duration_since(since));
    if verdict == Verdict::Unknown || status.situation.is_as_last_seen {
        return;
    }
    let first = chain::cause(findings, verdict);
    for episode in episodes.all.iter_mut().filter(|episode| episode.is_open()) {
        let (waiting_on, cause) = match &episode.clock {
            ClockName::Pool(name) => {
                (vec![format!("pool {name}")], findings.iter().find(|finding| finding.pool.as_ref() == Some(name)))
            }
            ClockName::ControlPlane if status.workers_decide() => {
                let is_beside = |finding: &Finding| {
                    status.awaited.beside.iter().any(|pool| finding.pool.as_deref() == Some(pool.name()))
                };
                (awaited(status), findings.iter().find(|finding| !is_beside(finding)))
            }
            ClockName::ControlPlane | ClockName::Request(_) => (awaited(status), first),
        };
        let finding = cause.map(|cause| explanation(chain::with_operators_words(findings, cause)));
        let is_fellow = |other: &&Finding| {
            cause.is_some_and(|cause| cause.is_suspect() && other.is_suspect() && other.pool == cause.pool)
        };
        let suspects = findings.iter().filter(is_fellow).map(|suspect| suspect.subject.clone()).collect();
        let mut wording = flate2::Crc::new();
        wording.update(cause.map_or("", |cause| &cause.timeless_message).as_bytes());
        episode.note_cause(Cause { waiting_on, finding, suspects, wording: wording.sum(), stood_for });
    }
    episodes.note_sighting(first.or(chain::threat(findings, verdict)).map(|finding| Sighting {
        at: since,
        kind: finding.kind.as_str().to_owned(),
        subject: finding.subject.clone(),
        // It is dated from the start of a quiet time, so it must not give the ages of the end.
        message: finding.timeless_message.clone(),
        is_suspect: finding.is_suspect(),
        stood_for,
    }));
}

fn awaited(status: &Status) -> Vec<String> {
    let operators = status.awaited.operators.iter().map(|name| (*name).to_owned());
    operators.chain(status.awaited.pools.iter().map(|pool| format!("pool {}", pool.name()))).collect()
}

fn explanation(finding: Finding) -> Explanation {
    let Finding { kind, subject, reason, message, remedy, next, blocking, operator, node, since, .. } = finding;
    let (kind, reason) = (kind.as_str().to_owned(), reason.as_str().to_owned());
    let (next_changes_cluster, next) = (next.changes_cluster, next.text.into_owned());
    Explanation { kind, subject, reason, message, remedy, next, next_changes_cluster, blocking, operator, node, since }
}
