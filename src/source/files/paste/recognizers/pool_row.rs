//! `worker rendered-worker-5f6d False True True 3 0 0 1 144d`. Before 4.3 there are no counts.

use crate::resource::condition::{Condition, Status, Type};
use crate::source::files::paste::clue::{Clue, PoolClue, Topic};
use crate::source::files::paste::context::Context;
use crate::source::files::paste::words::{Place, is_age, name_of};

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    let name = name_of("machineconfigpool", place.word(0))?;
    let has_configuration = place.word(1).starts_with("rendered-");
    let mut used = 1 + usize::from(has_configuration);
    let flags = place.after(used).flags();
    used += flags.len();
    let counts: Vec<u32> = (0..4).map_while(|offset| place.word(used + offset).parse().ok()).collect();
    used += counts.len();
    if flags.len() < 2 || !(has_configuration || counts.len() == 4) {
        return None;
    }

    for (r#type, status) in [Type::Updated, Type::Updating, Type::Degraded].into_iter().zip(&flags) {
        let condition = Condition { r#type, status: *status, ..Condition::default() };
        context.say(Clue::Condition(Topic::Pool(name.into()), condition, None));
    }
    // A layered pool that has failed is neither Updated nor Updating either.
    let mut clues = vec![PoolClue::Paused(flags == [Status::False; 3])];
    if let [total, _ready, updated, degraded] = counts[..] {
        clues.extend([PoolClue::Total(total), PoolClue::Updated(updated), PoolClue::Degraded(degraded)]);
    }
    clues.into_iter().for_each(|clue| context.say(Clue::Pool(name.into(), clue)));
    Some(used + usize::from(is_age(place.word(used))))
}
