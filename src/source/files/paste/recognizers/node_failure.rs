//! Why a node's update fails: as its pool quotes it, or from the machine-config daemon's or controller's log.

use crate::resource::non_empty;
use crate::source::files::paste::clue::{Clue, NodeClue, Topic};
use crate::source::files::paste::context::Context;
use crate::source::files::paste::words::{Place, is_name};

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    let is_within_one = matches!(context.speaker(), Some(Clue::Node(..)));
    let names_a_node = place.value(0).eq_ignore_ascii_case("node");
    let (node, used) = if names_a_node && place.after(2).starts_with("is reporting:").is_some() {
        (Some(place.word(1)).filter(|name| is_name(name))?, 4)
    } else if names_a_node && place.after(2).starts_with("Drain failed").is_some() {
        (place.word(1).strip_suffix(':').filter(|name| is_name(name))?, 2)
    } else if let Some(used) =
        place.starts_with("Marking Degraded due to:").or(place.starts_with("Marking Unreconcilable due to:"))
    {
        ("", used)
    } else if is_within_one {
        return None;
    } else if let Some(used) = place.starts_with("failed to drain node") {
        let node = place.word(used + usize::from(place.word(used) == ":"));
        (if place.text().contains(&format!("{node} after 1 hour")) && is_name(node) { node } else { "" }, 0)
    } else {
        ("", place.text().trim_start_matches('[').starts_with("error when evicting pod").then_some(0)?)
    };

    if let (Topic::Pool(pool), Some(node)) = (context.output.topic.clone(), non_empty(node)) {
        context.overhear(Clue::Node(node.into(), NodeClue::Roles(vec![pool])));
    }
    context.quote(Clue::Node(node.into(), NodeClue::Failure(String::new())));
    if used == 0 {
        context.pass_over(place);
    }
    Some(used.max(1))
}
