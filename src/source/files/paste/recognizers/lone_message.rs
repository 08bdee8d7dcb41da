//! A condition's message without its condition or its object, or the scheduler's without its pod.

use crate::resource::condition::Condition;
use crate::source::files::paste::clue::Clue;
use crate::source::files::paste::context::Context;
use crate::source::files::paste::voices;
use crate::source::files::paste::words::Place;

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    if context.speaker().is_some() {
        return None;
    }
    if place.word(0).starts_with("0/") && place.after(1).starts_with("nodes are available:").is_some() {
        context.say_with_text(Clue::Unschedulable(String::new()));
    } else {
        voices::of(place.text().trim_start_matches(['"', '\'']))?;
        context.say_with_text(Clue::Condition(context.output.topic.clone(), Condition::default(), None));
    }
    context.pass_over(place);
    Some(1)
}
