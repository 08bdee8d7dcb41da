//! `Key: value`, as `oc describe` prints it, or in YAML or JSON that is too broken to parse.

use super::field_of_kind;
use crate::resource::Kind;
use crate::resource::cluster_version::HistoryEntry;
use crate::resource::condition::{Status, Type};
use crate::source::files::paste::clue::{Clue, Topic, VersionClue};
use crate::source::files::paste::context::{Context, Section};
use crate::source::files::paste::words::{Place, flag, is_name, time};

const MOST_WORDS_IN_A_KEY: usize = 3;

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    let last = (0..MOST_WORDS_IN_A_KEY).find(|offset| place.word(*offset).ends_with(':'))?;
    if last > 0 && !(0..=last).all(|offset| place.word(offset).starts_with(char::is_uppercase)) {
        return None;
    }
    if place.word(0).starts_with(['(', '[']) {
        return None;
    }
    let letters = (0..=last).flat_map(|offset| place.word(offset).chars()).filter(char::is_ascii_alphabetic);
    let key = letters.collect::<String>().to_ascii_lowercase();
    let value = place.after(last + 1);
    // Messages have `name:` and `status:` in them too.
    let may_be_prose = context.speaker().is_some() && !place.starts_line(0) && place.word(0) == format!("{key}:");
    let used = of_condition(&key, value, may_be_prose, context).or_else(|| {
        if may_be_prose && !context.is_in_field() {
            return None;
        }
        of_identity(&key, value, context)
            .or_else(|| of_section(&key, value, may_be_prose, context))
            .or_else(|| field_of_kind::recognize(&key, value, context))
    })?;
    Some(last + 1 + used)
}

/// These give how many words of the value they have used.
fn of_condition(key: &str, value: Place, may_be_prose: bool, context: &mut Context) -> Option<usize> {
    let word = value.value(0);
    let is_code =
        word.starts_with(char::is_uppercase) && word.chars().all(|c| c.is_ascii_alphanumeric() || "_:".contains(c));
    match key {
        "lasttransitiontime" => {
            context.condition(|condition| condition.last_transition_time.is_some()).last_transition_time = time(word);
        }
        "status" => {
            let status = flag(word)?;
            context.condition(|condition| condition.status != Status::Unset).status = status;
        }
        "type" if is_code => {
            let condition = context.condition(|condition| condition.r#type != Type::Unset);
            condition.r#type = Type::named(word);
            // Fields are printed in alphabetical order, so this is the last unless it was the first.
            if condition.status != Status::Unset {
                context.interrupt();
            }
        }
        "reason" if !may_be_prose || value.word(1) == "status:" => {
            let condition = context.condition(|condition| !condition.reason.is_empty());
            if !is_code {
                return Some(0);
            }
            condition.reason = word.into();
        }
        "message" if !may_be_prose => {
            context.condition(|condition| !condition.message.is_empty());
            context.begin_message();
            return Some(0);
        }
        _ => return None,
    }
    Some(1)
}

/// Owners and related objects have names and kinds too. An object's own are told by what follows them.
fn of_identity(key: &str, value: Place, context: &mut Context) -> Option<usize> {
    let (word, next, output) = (value.value(0), value.word(1), &mut context.output);
    let subject_of = |kind: &str, name: &str| Topic::of(Kind::from_type(None, kind), name);
    match (key, &output.section) {
        ("kind", _) if next.trim_start_matches('"').starts_with("metadata") => {
            (output.topic, output.section) = (subject_of(word, ""), Section::Metadata(word.into()));
        }
        ("kind", Section::Described(name)) => {
            (output.topic, output.section) = (subject_of(word, name), Section::Other);
            context.say(Clue::Described(context.output.topic.clone()));
        }
        ("name", Section::Metadata(kind)) if is_name(word) => {
            (output.topic, output.section) = (subject_of(kind, word), Section::Other);
        }
        ("name", _) if is_name(word) && next == "Roles:" => output.topic = Topic::Node(word.into()),
        ("name", _) if is_name(word) && [next, value.word(2)].iter().any(|key| matches!(*key, "Labels:" | "API")) => {
            output.section = Section::Described(word.into());
        }
        ("name", Section::Versions(_)) => output.section = Section::Versions(word == "operator"),
        _ => return None,
    }
    context.interrupt();
    Some(1)
}

fn of_section(key: &str, value: Place, may_be_prose: bool, context: &mut Context) -> Option<usize> {
    // Within a message, `versions:` starts a section only if a list or another key follows it.
    let first = value.word(0);
    let looks_like_yaml = matches!(first, "-" | "null" | "[]" | "{}" | "")
        || (first.ends_with(':') && first.starts_with(char::is_lowercase));
    if may_be_prose && !looks_like_yaml && key != "info" {
        return None;
    }
    context.output.section = match key {
        "versions" => Section::Versions(false),
        "desiredupdate" => Section::DesiredUpdate,
        "history" if matches!(context.output.topic, Topic::Version | Topic::Unknown) => {
            context.say(Clue::Version(VersionClue::HistoryBegins));
            Section::History(HistoryEntry::default())
        }
        "status" if value.word(0).starts_with('(') => return None,
        "status" | "conditions" | "relatedobjects" | "extension" | "desired" | "availableupdates" | "events" => {
            Section::Other
        }
        // What `oc adm upgrade` prints after a condition.
        "upstream" | "channel" | "info" => Section::Other,
        _ => return None,
    };
    context.interrupt();
    Some(0)
}
