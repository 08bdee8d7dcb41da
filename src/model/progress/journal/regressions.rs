//! Operators whose version goes backward, as it does while an old pod keeps writing its own.

use super::dating::Dating;
use crate::model::view::ClusterView;
use crate::version;
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeMap;

/// A regression is remembered this long after the version returns, so that the verdict cannot flap.
const SETTLES_AFTER: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone, Debug)]
pub struct Regression {
    /// When it last went back, and to which version.
    pub at: Timestamp,
    pub version: String,
    pub times: usize,
    pub returned_at: Option<Timestamp>,
}

impl Regression {
    fn is_recent(&self, now: Timestamp) -> bool {
        self.returned_at.is_none_or(|returned| now.duration_since(returned) < SETTLES_AFTER)
    }
}

/// Has an entry for each operator that has been seen on the target.
#[derive(Clone, Debug, Default)]
pub struct Regressions(pub BTreeMap<String, Option<Regression>>);

impl Regressions {
    pub(super) fn observe(&mut self, view: &ClusterView, dating: Dating) {
        let now = dating.now;
        if let Some(since) = dating.outage_since() {
            // The version may have gone back again while the cluster could not be read.
            for regression in self.0.values_mut().flatten().filter(|regression| regression.is_recent(since)) {
                regression.returned_at = regression.returned_at.and(Some(now));
            }
        }

        for operator in &view.operators.all {
            let Some(version) = operator.version.as_deref() else { continue };
            if view.upgrade.is_target(Some(version)) {
                if operator.unfinished && view.upgrade.keeps_version() {
                    continue;
                }
                if let Some(regression) = self.0.entry(operator.name.clone()).or_default() {
                    regression.returned_at.get_or_insert(now);
                }
                continue;
            }
            // A release that history does not have yet is the next one, seen before the ClusterVersion.
            let is_ahead = view.upgrade.target.as_ref().is_some_and(|target| version::is_older(target, version))
                && view.upgrade.history.iter().all(|entry| entry.version != version);
            if is_ahead {
                continue;
            }
            let Some(known) = self.0.get_mut(&operator.name) else { continue };
            let times = match known {
                None => 1,
                Some(Regression { times, returned_at: Some(_), .. }) => *times + 1,
                Some(_) => continue,
            };
            *known = Some(Regression { at: now, version: version.to_owned(), times, returned_at: None });
        }
    }

    /// Operators that are back on an old version, or were a short while ago.
    pub fn recent(&self, now: Timestamp) -> impl Iterator<Item = (&str, &Regression)> {
        let all = self.0.iter().filter_map(|(name, regression)| Some((name.as_str(), regression.as_ref()?)));
        all.filter(move |(_, regression)| regression.is_recent(now))
    }
}
