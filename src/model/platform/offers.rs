//! What the update service offers this cluster, read as `oc adm upgrade` reads it.

use super::upgrade;
use crate::model::view::ClusterView;
use crate::resource::cluster_version::{ConditionalUpdate, VERSION_NOT_FOUND};
use crate::resource::condition::{Condition, Type};
use crate::resource::{ClusterVersion, non_empty};
use crate::snapshot::Snapshot;
use crate::version::{self, Minor};

#[derive(Clone, Copy)]
pub struct Offers<'a>(&'a ClusterVersion);

pub enum Offer<'a> {
    Recommended,
    /// A known risk applies, or could not be evaluated. The condition says which.
    NotRecommended(&'a ConditionalUpdate, &'a Condition),
    NotOffered,
    /// It is not listed, but no update service answers.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NewestPatch<'a> {
    Is(&'a str),
    UpToDate,
    Unknown,
}

impl<'a> Offers<'a> {
    /// `None` for an input that does not carry the lists, such as pasted text.
    pub fn of(view: &ClusterView, snapshot: &'a Snapshot) -> Option<Self> {
        upgrade::cluster_version(snapshot).filter(|_| view.coverage.times).map(Self)
    }

    pub fn channel(self) -> Option<&'a str> {
        non_empty(&self.0.spec.channel)
    }

    /// `oc adm upgrade channel` takes only these, unless there are none.
    pub fn listed_channels(self) -> &'a [String] {
        &self.0.status.desired.channels
    }

    fn retrieval(self) -> Option<&'a Condition> {
        self.0.status.conditions.get(Type::RetrievedUpdates)
    }

    pub fn service_answers(self) -> bool {
        self.retrieval().is_some_and(|retrieval| retrieval.is_true() || retrieval.reason == VERSION_NOT_FOUND)
    }

    pub fn is_disconnected(self) -> bool {
        !self.service_answers() && (self.retrieval().is_some() || self.channel().is_none())
    }

    /// A list that survives a failed retrieval still counts, as it does for `oc`.
    pub fn offer(self, release: &str) -> Offer<'a> {
        if self.recommended().any(|each| each == release) {
            return Offer::Recommended;
        }
        let conditional = self.0.status.conditional_updates.iter().find(|update| update.release.version == release);
        match conditional.and_then(|update| Some((update, update.conditions.get(Type::Recommended)?))) {
            Some((update, recommended)) => Offer::NotRecommended(update, recommended),
            None if self.service_answers() => Offer::NotOffered,
            None => Offer::Unknown,
        }
    }

    fn recommended(self) -> impl Iterator<Item = &'a str> {
        let status = &self.0.status;
        let unexposed =
            status.conditional_updates.iter().filter(|update| update.conditions.when_true(Type::Recommended).is_some());
        status
            .available_updates
            .iter()
            .chain(unexposed.map(|update| &update.release))
            .map(|offer| offer.version.as_str())
    }

    pub fn newest_in(self, minor: Minor) -> Option<&'a str> {
        version::newest(self.recommended().filter(|release| Minor::of(release) == Some(minor)))
    }

    /// Of the minor release that the cluster is on. The lists are not kept while an update is being applied.
    pub fn newest_patch(self) -> NewestPatch<'a> {
        let Some(current) = self.0.status.history.first().filter(|entry| entry.is_completed()) else {
            return NewestPatch::Unknown;
        };
        match Minor::of(&current.version).and_then(|minor| self.newest_in(minor)) {
            Some(newest) if version::is_older(&current.version, newest) => NewestPatch::Is(newest),
            _ if self.retrieval().is_some_and(Condition::is_true) => NewestPatch::UpToDate,
            _ => NewestPatch::Unknown,
        }
    }

    /// The pull spec of `release`, if it is listed.
    pub fn image(self, release: &str) -> Option<&'a str> {
        let status = &self.0.status;
        let mut all =
            status.available_updates.iter().chain(status.conditional_updates.iter().map(|update| &update.release));
        non_empty(&all.find(|offer| offer.version == release)?.image)
    }

    /// The repository that the cluster's current release came from.
    pub fn repository(self) -> Option<&'a str> {
        Some(self.0.status.desired.image.split_once("@sha256:")?.0)
    }
}
