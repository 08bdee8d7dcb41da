//! Two sightings of one condition.

use crate::resource::condition::{Condition, Conditions};

/// While its status stays, what the later sighting leaves out is kept from the earlier. So is the rest of a quote.
pub fn set(conditions: &mut Conditions, mut later: Condition) {
    let Some(known) = conditions.0.iter_mut().find(|known| known.r#type == later.r#type) else {
        return conditions.0.push(later);
    };
    if known.status == later.status {
        later.last_transition_time = later.last_transition_time.or(known.last_transition_time);
        if later.reason.is_empty() {
            later.reason = std::mem::take(&mut known.reason);
        }
        if known.message.contains(later.message.trim_end_matches(['.', '…', ' '])) {
            later.message = std::mem::take(&mut known.message);
        }
    }
    *known = later;
}
