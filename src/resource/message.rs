//! Makes the cluster's free text fit to keep: without credentials, and of a bounded length.

use super::credentials;

/// Operators put whole logs into messages.
const LIMIT: usize = 8000;
const GAP: &str = "\n[…]\n";

pub fn clean(message: &mut String) {
    // The first cut limits the time that redaction takes. It may separate a credential from its key, so it is made far
    // from the two ends that the second cut keeps.
    drop_middle(message, 8 * LIMIT);
    credentials::redact(message);
    drop_middle(message, LIMIT);
}

/// Errors are wrapped from the inside out, so a long message has its reason at the end.
fn drop_middle(message: &mut String, limit: usize) {
    if message.len() > limit {
        let kept = (limit - GAP.len()) / 2;
        message.replace_range(message.floor_char_boundary(kept)..message.ceil_char_boundary(message.len() - kept), GAP);
        message.shrink_to_fit();
    }
}
