//! The ClusterVersion's own sentences, wherever they stand.

use crate::resource::progressing;
use crate::source::files::paste::clue::{Clue, Topic, VersionClue};
use crate::source::files::paste::context::Context;
use crate::source::files::paste::voices;
use crate::source::files::paste::words::Place;
use crate::version;

/// It uses no word up: the sentence may be a part of a condition's message.
pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    if place.starts_with("initialize the cluster:").or(place.starts_with("cluster to initialize:")).is_some() {
        context.overhear(Clue::Version(VersionClue::Installing));
    }
    if let Some(release) = requested(place, context) {
        context.say(Clue::Version(VersionClue::Requested(release.into())));
    }
    // A quote, a key or a log's prefix may be stuck to its first word.
    let start = place.word(0).rfind(|c: char| !c.is_ascii_alphabetic()).map_or(0, |index| index + 1);
    let text = place.text().get(start..)?;
    if let Some(rest) = text.strip_prefix("Done applying ") {
        let release = rest.split([' ', '"', '\'']).next().filter(|release| is_release(release))?;
        context.overhear(Clue::Version(VersionClue::From(release.into())));
        return None;
    }
    let sentence = progressing::sentence(text)?;
    let release = progressing::release(sentence).filter(|release| is_release(release))?;

    // machine-config has the same openings, and only what follows the release tells them apart.
    let is_its_own = !sentence.ends_with(release);
    let is_anothers = match context.speaker() {
        Some(Clue::Condition(topic, ..)) => !matches!(topic, Topic::Version | Topic::Unknown),
        Some(_) => true,
        None => matches!(context.output.topic, Topic::Operator(_)),
    };
    if !is_its_own && (is_anothers || voices::of(text).is_some()) {
        return None;
    }
    if is_anothers {
        context.interrupt();
    }
    context.overhear(Clue::Version(VersionClue::Sentence(sentence.into())));
    None
}

/// What `oc adm upgrade` prints when it has asked for a release.
fn requested<'a>(place: Place<'a>, context: &Context) -> Option<&'a str> {
    let opening = place.starts_with("Requested update to ").or(place.starts_with("Requesting update to "));
    // People write the older wording too, so it counts only as that command's output.
    let older = if context.output.topic == Topic::Version { place.starts_with("Updating to ") } else { None };
    let rest = place.after(opening.or(older)?);
    let kind = rest.starts_with("release image ").or(rest.starts_with("latest version "));
    Some(rest.word(kind.unwrap_or(0))).filter(|release| is_release(release))
}

/// A version or a pull spec, and not the next word of someone's prose.
fn is_release(word: &str) -> bool {
    version::parse(word).is_some() || (word.contains('/') && word.contains([':', '@']))
}
