//! The ClusterVersion of a paste. Its history is made up to say just what the text does: an entry without a version is
//! a release that the text does not name, and no history at all is a state that it does not show.

use super::conditions;
use super::operators::Releases;
use crate::resource::cluster_version::{HistoryEntry, NAME, Release, UpdateState};
use crate::resource::condition::{Condition, Type};
use crate::resource::{ClusterVersion, mentions, non_empty, progressing};
use crate::source::files::paste::clue::VersionClue;
use crate::version;
use itertools::Itertools;
use jiff::Timestamp;

#[derive(Default)]
pub struct Version {
    /// Its history is filled in at the end, unless the text has the real one.
    object: ClusterVersion,
    /// What the newest entry would be.
    newest: Option<HistoryEntry>,
    /// The release that was completed before that. Empty if there was one, and the text does not say which.
    from: Option<String>,
    is_install: bool,
}

fn entry(state: UpdateState, version: &str) -> HistoryEntry {
    HistoryEntry { state, version: version.into(), ..HistoryEntry::default() }
}

impl Version {
    pub fn whole(object: ClusterVersion) -> Self {
        let history = &object.status.history;
        let is_install = !history.iter().any(HistoryEntry::is_completed);
        let from = history.iter().skip(1).find(|entry| entry.is_completed()).map(|entry| entry.version.clone());
        Self { newest: history.first().cloned(), from, is_install, object }
    }

    pub fn completed_at(&self) -> Option<Timestamp> {
        self.newest.as_ref().filter(|entry| entry.is_completed())?.completion_time
    }

    pub fn add(&mut self, clue: VersionClue, at: Timestamp) {
        let ago = |age| at.checked_sub(age).ok();
        match clue {
            VersionClue::Row { version, progressing, since, status } => {
                self.add_row(&version, progressing, since.and_then(ago), &status);
            }
            VersionClue::Sentence(sentence) => self.add_sentence(&sentence),
            VersionClue::From(release) => {
                if self.newest.as_ref().is_none_or(|newest| !newest.is_completed()) {
                    self.from = Some(release);
                }
            }
            VersionClue::StartedAgo(age) => self.newest.iter_mut().for_each(|entry| entry.started_time = ago(age)),
            VersionClue::ToMultiArchitecture => self.object.status.desired.architecture = "Multi".into(),
            VersionClue::Installing => self.is_install = true,
            VersionClue::Completed(release, ..) if release.is_empty() && self.completed_at().is_some() => {}
            VersionClue::Completed(release, time, took) => {
                let entry = self.move_to(UpdateState::Completed, &release);
                (entry.completion_time, entry.started_time) =
                    (time, took.and_then(|took| time?.checked_sub(took).ok()));
                self.from.get_or_insert_default();
            }
            // An image's tag may show that it is the release that the cluster already has.
            VersionClue::Requested(release)
                if self.newest.as_ref().is_some_and(|newest| is_tagged(&release, newest)) => {}
            VersionClue::Requested(version) => {
                self.object.spec.desired_update = Some(Release { version, ..Release::default() })
            }
            VersionClue::HistoryBegins => self.object.status.history.clear(),
            VersionClue::HistoryEntry(entry) => {
                self.newest = self.object.status.history.first().cloned().or(Some(entry.clone()));
                self.object.status.history.push(entry);
            }
        }
    }

    /// Makes the newest entry one of `release` in `state`, keeping its times if it already is.
    fn move_to(&mut self, state: UpdateState, release: &str) -> &mut HistoryEntry {
        let known = self.newest.take();
        if known.as_ref().is_none_or(|known| known.state != state || known.version != release) {
            self.object.status.history.clear();
            // The text does not say which version an image has, so the next release that it shows answers the request.
            if known.is_some() || state == UpdateState::Partial {
                self.object.spec.desired_update.take_if(|desired| version::parse(&desired.version).is_none());
            }
            if let Some(before) = known.as_ref().filter(|known| known.is_completed() && state == UpdateState::Partial) {
                (self.from, self.is_install) = (Some(before.version.clone()), false);
            }
            return self.newest.insert(entry(state, release));
        }
        self.newest.insert(known.unwrap_or_default())
    }

    /// VERSION is the last completed release, so a STATUS that names another is about an update, whatever it says.
    fn add_row(&mut self, current: &str, is_progressing: bool, since: Option<Timestamp>, status: &str) {
        let target = match progressing::release(status) {
            // A STATUS that is cut in mid-version ends with it.
            Some(cut) if status.ends_with(cut) && !is_progressing && current.starts_with(cut) => current,
            Some(release) => release,
            None if is_progressing => "",
            None => current,
        };
        if current.is_empty() || target != current || (is_progressing && !progressing::says_invalid(status)) {
            let entry = self.move_to(UpdateState::Partial, target);
            entry.started_time = since.or(entry.started_time);
            (self.from, self.is_install) = (non_empty(current).map(str::to_owned), current.is_empty());
        } else {
            self.move_to(UpdateState::Completed, current).completion_time = since;
            (self.from, self.is_install) = (None, false);
        }
        self.say(is_progressing, status, since);
    }

    fn add_sentence(&mut self, sentence: &str) {
        let release = progressing::release(sentence).unwrap_or_default();
        let is_applying = progressing::says_applying(sentence);
        let is_known = self.newest.as_ref().is_some_and(|newest| newest.version == release);
        if is_applying && is_known && sentence.ends_with(release) {
            return;
        }
        self.move_to(if is_applying { UpdateState::Partial } else { UpdateState::Completed }, release);
        self.say(is_applying, sentence, None);
    }

    /// Sets the Progressing message. One that counts manifests shows that any refusal before it is over.
    fn say(&mut self, is_progressing: bool, message: &str, since: Option<Timestamp>) {
        let is_moving = progressing::reported_progress(message).is_some();
        let known = &mut self.object.status.conditions;
        known.0.retain(|each| {
            let is_refusal = each.r#type == Type::ReleaseAccepted || progressing::says_refused(&each.message);
            each.r#type != Type::Invalid && !(is_moving && is_refusal)
        });
        let says = |r#type, holds| Condition { message: message.into(), ..Condition::new(r#type, holds, since) };
        conditions::set(known, says(Type::Progressing, is_progressing));
        known.0.extend(progressing::says_invalid(message).then(|| says(Type::Invalid, true)));
    }

    /// A Progressing message comes as a sentence of its own, without whatever prose follows it.
    pub fn set_condition(&mut self, mut condition: Condition) {
        match condition.r#type {
            Type::Available => self.is_install = condition.is_false(),
            Type::Progressing => {
                condition.message.clear();
                conditions::set(&mut self.object.status.conditions, condition);
            }
            _ => conditions::set(&mut self.object.status.conditions, condition),
        }
    }

    pub fn finish(mut self, releases: &Releases, notes: &mut Vec<String>) -> Option<ClusterVersion> {
        if self.is_older_than(releases) {
            notes.push("The ClusterVersion in the paste is older than the operators in it, and was left out.".into());
            return None;
        }
        self.complete_target(releases);
        self.note_refusal(releases);

        let Self { mut object, newest, from, is_install } = self;
        object.metadata.name = NAME.into();
        let history = &mut object.status.history;
        let Some(newest) = newest else {
            let conditions = &object.status.conditions;
            let has_news = conditions.when_true(Type::Failing).or(conditions.when_false(Type::Upgradeable)).is_some();
            return has_news.then_some(object);
        };
        let is_applying = !newest.is_completed();
        if history.is_empty() {
            history.push(newest);
        }
        let lacks_origin = !history.iter().skip(1).any(HistoryEntry::is_completed);
        if lacks_origin && !is_install && (is_applying || from.is_some()) {
            let from = from.or_else(|| only_earlier(&history[0].version, releases)).unwrap_or_default();
            history.push(entry(UpdateState::Completed, &from));
        }
        Some(object)
    }

    /// People paste a row from before the upgrade above operators from its middle.
    fn is_older_than(&self, releases: &Releases) -> bool {
        let Some(at_rest) = self.newest.as_ref().filter(|newest| newest.is_completed()) else { return false };
        let mut later = releases.reported.iter().chain(&releases.targets);
        later.any(|release| is_alike(release, &at_rest.version) && version::is_older(&at_rest.version, release))
    }

    fn complete_target(&mut self, releases: &Releases) {
        let Some(newest) = self.newest.as_mut().filter(|newest| !newest.is_completed()) else { return };
        let progressing = self.object.status.conditions.get(Type::Progressing);
        newest.started_time = newest.started_time.or(progressing.and_then(|condition| condition.last_transition_time));

        let is_cut = progressing.is_none_or(|condition| condition.message.ends_with(&newest.version));
        let mut moved = releases.of_api_server.iter().chain(&releases.targets);
        let whole = moved.find(|release| Some(*release) != self.from.as_ref() && release.starts_with(&newest.version));
        if is_cut && let Some(whole) = whole {
            newest.version.clone_from(whole);
        }
    }

    /// A refused release was asked for, and is not being applied, although `oc adm upgrade` may call it in progress.
    fn note_refusal(&mut self, releases: &Releases) {
        let conditions = &self.object.status.conditions;
        let Some(refusal) = conditions.when_false(Type::ReleaseAccepted) else { return };
        let in_flight =
            self.newest.as_ref().filter(|newest| !newest.is_completed()).map(|newest| newest.version.clone());
        let release = mentions::refused_release(&refusal.message).or(in_flight.clone());
        let has_moved = release.as_ref().is_some_and(|release| releases.reported.contains(release))
            || conditions
                .get(Type::Progressing)
                .is_some_and(|each| progressing::reported_progress(&each.message).is_some());
        if self.newest.is_none() || (in_flight.is_some() && in_flight == release && !has_moved) {
            let before = self.from.take().unwrap_or_default();
            self.move_to(UpdateState::Completed, &before);
        }
        if let Some(version) = release {
            self.object.spec.desired_update = Some(Release { version, ..Release::default() });
        }
    }
}

fn is_tagged(image: &str, entry: &HistoryEntry) -> bool {
    let tag = image.rsplit_once(':').map_or("", |(_, tag)| tag);
    !entry.version.is_empty() && (tag == entry.version || tag.starts_with(&format!("{}-", entry.version)))
}

/// Third parties number their versions in their own way.
fn is_alike(release: &str, other: &str) -> bool {
    release.split('.').next() == other.split('.').next()
}

fn only_earlier(target: &str, releases: &Releases) -> Option<String> {
    let earlier = releases.reported.iter().filter(|release| *release != target && is_alike(release, target));
    earlier.exactly_one().ok().cloned()
}
