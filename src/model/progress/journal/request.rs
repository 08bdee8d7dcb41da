//! Since when a request has been waiting.

use super::dating::Dating;
use super::when::When;
use crate::model::view::upgrade::Request;
use jiff::Timestamp;

#[derive(Clone, Debug)]
pub struct RequestRecord {
    pub release: Option<String>,
    pub made: When,
    pub refused_at: Option<Timestamp>,
    /// The last error of its download pod. Each such pod lives for two minutes.
    pub download_error: Option<String>,
}

impl RequestRecord {
    pub(super) fn after(known: Option<Self>, request: &Request, dating: Dating) -> Self {
        let mut record = match known {
            Some(known) if known.release == request.release => known,
            // The condition that dates a request keeps its time when one request replaces another.
            Some(_) => Self {
                release: request.release.clone(),
                made: When::at(dating.now),
                refused_at: None,
                download_error: None,
            },
            None => {
                let made = dating.began(request.since).map_or(When::until(dating.now), When::at);
                Self { release: request.release.clone(), made, refused_at: None, download_error: None }
            }
        };
        record.refused_at = request.refusal.as_ref().and_then(|refusal| {
            let refused_at = record.refused_at.or(dating.began(refusal.since))?;
            Some(refused_at).max(record.made.earliest)
        });
        if let Some(error) = &request.download_error
            && (error.gives_reason || record.download_error.is_none())
        {
            record.download_error = Some(error.message.clone());
        }
        record
    }
}
