//! The upgrades that this cluster has completed.

use crate::model::view::upgrade::Attempt;
use crate::model::words::whole_seconds;
use jiff::Timestamp;

const MOST_PAST_UPGRADES: usize = 10;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PastUpgrade {
    pub from: String,
    pub target: String,
    #[serde(serialize_with = "whole_seconds")]
    pub started_at: Timestamp,
    pub seconds: i64,
    #[serde(skip)]
    pub completed_at: Timestamp,
}

/// Completed upgrades, newest first. The oldest Completed entry is the install, or has lost its predecessor to pruning.
pub fn past_upgrades(history: &[Attempt]) -> Vec<PastUpgrade> {
    let completed: Vec<_> = history.iter().filter(|entry| entry.is_completed).collect();
    let upgrades = completed.windows(2).filter_map(|pair| {
        let (entry, before) = (pair[0], pair[1]);
        // Clearing a refused request adds an entry for the release that the cluster never left.
        let changed = (&entry.version, &entry.image) != (&before.version, &before.image);
        let seconds = entry.ended?.duration_since(entry.started?).as_secs();
        (changed && seconds > 0).then_some(PastUpgrade {
            from: before.version.clone(),
            target: entry.release().to_owned(),
            started_at: entry.started?,
            completed_at: entry.ended?,
            seconds,
        })
    });
    upgrades.take(MOST_PAST_UPGRADES).collect()
}
