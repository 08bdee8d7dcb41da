//! A table's heading. Rows are known by their shape, so it matters only where a cell is empty.

use crate::source::files::paste::clue::Clue;
use crate::source::files::paste::context::{Context, Heading, Output};
use crate::source::files::paste::words::Place;

const MOST_COLUMNS: usize = 16;

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    if !matches!(place.word(0), "NAME" | "NAMESPACE") {
        return None;
    }
    let is_title = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_uppercase() || b == b'-');
    let titles = (0..MOST_COLUMNS).take_while(|offset| is_title(place.word(*offset))).count();
    if titles < 2 {
        return None;
    }
    let column = |title| (0..titles).find(|offset| place.word(*offset) == title).map(|offset| place.column(offset));
    let heading = match (column("AVAILABLE"), column("PROGRESSING"), column("DEGRADED").or(column("FAILING"))) {
        (Some(available), Some(progressing), Some(degraded)) => Heading::Operators([available, progressing, degraded]),
        _ if place.word(0) == "NAMESPACE" => Heading::Namespaced,
        _ => Heading::Other,
    };
    let Output { namespace, nodes_of, .. } = std::mem::take(&mut context.output);
    let nodes_of = if place.word(1) == "ASSESSMENT" { nodes_of } else { None };
    context.begin_output(Output { heading, namespace, nodes_of, ..Output::default() });
    context.say(Clue::Heading);
    Some(titles)
}
