//! The summary that `oc adm must-gather` prints.

use crate::resource::condition::Type;
use crate::source::files::paste::clue::{Clue, Topic, VersionClue};
use crate::source::files::paste::context::Context;
use crate::source::files::paste::words::{Place, is_version, name_of};
use jiff::SignedDuration;

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    of_version(place, context).or_else(|| of_operator(place, context))
}

/// `Stable at "V"`, `Updating to "V" from "U" for 41 hours:` or `Installing "V" for 2 hours:`
fn of_version(place: Place, context: &mut Context) -> Option<usize> {
    let quoted =
        |offset| Some(place.word(offset).strip_prefix('"')?.split('"').next()?).filter(|word| is_version(word));
    let working = |release| VersionClue::Sentence(format!("Working towards {release}"));
    let (mut clues, used) = match (place.word(0), place.word(1)) {
        ("Stable", "at") => (vec![VersionClue::Sentence(format!("Cluster version is {}", quoted(2)?))], 3),
        ("Updating", "to") if place.word(3) == "from" => {
            (vec![working(quoted(2)?), VersionClue::From(quoted(4)?.into())], 5)
        }
        ("Installing", _) if place.word(2) == "for" => (vec![working(quoted(1)?), VersionClue::Installing], 2),
        _ => return None,
    };
    if place.word(used) == "for" {
        clues.extend(duration(place.after(used + 1)).map(VersionClue::StartedAgo));
    }
    clues.into_iter().for_each(|clue| context.say(Clue::Version(clue)));
    Some(used)
}

/// `41 hours`, `About an hour` or `Less than a second`.
fn duration(place: Place) -> Option<SignedDuration> {
    let (number, unit) = match place.word(0) {
        "About" => ("1", place.word(2)),
        "Less" => ("0", place.word(3)),
        number => (number, place.word(1)),
    };
    humantime::parse_duration(&format!("{number}{}", unit.trim_end_matches(':'))).ok()?.try_into().ok()
}

/// `clusteroperator/NAME is degraded because MESSAGE`, and the like.
fn of_operator(place: Place, context: &mut Context) -> Option<usize> {
    let name = name_of("clusteroperator", place.word(0)).filter(|name| *name != place.word(0))?;
    let says = |words| place.after(1).starts_with(words);
    let states = [
        ("is degraded because", Type::Degraded, true),
        ("is not available", Type::Available, false),
        ("is progressing:", Type::Progressing, true),
        ("is not upgradeable because", Type::Upgradeable, false),
    ];
    let (used, r#type, holds) =
        states.into_iter().find_map(|(words, r#type, holds)| Some((says(words)?, r#type, holds)))?;
    context.say_with_text(Clue::holds(Topic::Operator(name.into()), r#type, holds));
    Some(1 + used)
}
