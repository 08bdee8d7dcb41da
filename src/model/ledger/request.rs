//! Since when a request has been waiting.

use super::dating::Dating;
use crate::model::facts::request::Request;
use jiff::Timestamp;

#[derive(Clone, Debug)]
pub struct RequestRecord {
    release: Option<String>,
    /// `None` if it was there at first sight, and nothing dates it.
    pub made_at: Option<Timestamp>,
    pub first_seen_at: Timestamp,
    pub refused_at: Option<Timestamp>,
}

impl RequestRecord {
    pub(super) fn observe(known: Option<Self>, request: &Request, dating: Dating) -> Self {
        let own = dating.plausible(request.since);
        let made_at = match &known {
            Some(known) if known.release == request.release => known.made_at.or(own),
            // The condition that dates a request keeps its time when one request replaces another.
            Some(_) => Some(dating.now),
            None => own.or(dating.date(None)),
        };
        let known = known.filter(|known| known.release == request.release);
        let refused_at = request.refusal.as_ref().and_then(|refusal| {
            let known = known.as_ref().and_then(|known| known.refused_at);
            known.or(dating.plausible(refusal.last_transition_time)).or(dating.continues.then_some(dating.now))
        });
        let first_seen_at = known.map_or(dating.now, |known| known.first_seen_at);
        Self { release: request.release.clone(), made_at, first_seen_at, refused_at }
    }
}
