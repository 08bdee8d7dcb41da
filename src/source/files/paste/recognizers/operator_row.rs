//! `ingress 4.19.14 True True True 9d MESSAGE`. Any cell but the name may be empty.

use crate::resource::condition::{Condition, Status, Type};
use crate::source::files::paste::clue::{Clue, Topic};
use crate::source::files::paste::context::{Context, Heading};
use crate::source::files::paste::words::{Place, age, count, flag, is_age, is_version, name_of};

const COLUMNS: [Type; 3] = [Type::Available, Type::Progressing, Type::Degraded];

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    let name = name_of("clusteroperator", place.word(0)).filter(|name| name.starts_with(char::is_alphabetic))?;
    let is_prefixed = name != place.word(0);
    // Anything but a whole row could be prose, unless it has a line of its own in a table of operators.
    let is_in_table = is_prefixed || (matches!(context.output.heading, Heading::Operators(_)) && place.starts_line(0));
    let second = place.word(1);
    let is_odd_version =
        is_in_table && !place.starts_line(1) && flag(second).is_none() && flag(place.word(2)).is_some();
    let version = if is_version(second) || second == "<none>" || is_odd_version { second } else { "" };
    let cells = place.after(1 + count(version));
    let flags = cells.flags();
    let since = Some(cells.word(flags.len())).filter(|cell| is_age(cell)).unwrap_or_default();
    let used = 1 + count(version) + flags.len() + count(since);

    let ends_well = !since.is_empty() || place.starts_line(used);
    let is_plausible = match flags.len() {
        3 => !version.is_empty() || ends_well,
        0 if version.is_empty() => {
            is_in_table && used == 1 && ends_well && (is_prefixed || keeps_order(place, context))
        }
        0 => is_in_table && place.starts_line(used),
        _ => is_in_table && ends_well,
    };
    if !is_plausible {
        return None;
    }

    let version = if version == "<none>" { "" } else { version };
    context.say(Clue::OperatorVersion { operator: name.into(), version: version.into() });
    match placed(cells, &flags, context.output.heading) {
        Some(statuses) => say_conditions(context, name, statuses, since),
        None => context.say(Clue::AmbiguousRow { operator: name.into() }),
    }
    context.output.last_operator = Some((name.into(), !place.starts_line(used)));
    Some(used)
}

/// A lone word is an operator that was created a moment ago only if it keeps the table's order, and does not end it.
fn keeps_order(place: Place, context: &Context) -> bool {
    let (name, next) = (place.word(0), place.word(1));
    let is_before_a_row = name < next && (is_version(place.word(2)) || flag(place.word(2)).is_some());
    context.output.last_operator.as_ref().is_some_and(|(previous, had_message)| {
        previous.as_str() < name && !(*had_message && place.column(0) > 0) && is_before_a_row
    })
}

/// The status in each column. With empty cells, only alignment with the heading can tell.
fn placed(cells: Place, flags: &[Status], heading: Heading) -> Option<[Status; 3]> {
    let columns = match (flags, heading) {
        ([], _) => return Some([Status::Unset; 3]),
        (&[available, progressing, degraded], _) => return Some([available, progressing, degraded]),
        (_, Heading::Operators(columns)) => columns,
        _ => return None,
    };
    let under = |column| (0..flags.len()).find(|offset| cells.column(*offset) == column).map(|offset| flags[offset]);
    let placed = columns.map(under);
    (placed.iter().flatten().count() == flags.len()).then(|| placed.map(Option::unwrap_or_default))
}

/// SINCE dates AVAILABLE alone, and MESSAGE is that of the worst condition, which is therefore said last.
fn say_conditions(context: &mut Context, name: &str, statuses: [Status; 3], since: &str) {
    let badness = |(r#type, status): &(Type, Status)| match (r#type, status) {
        (Type::Available, Status::False | Status::Unknown) => 3,
        (Type::Degraded, Status::True) => 2,
        (Type::Progressing, Status::True) => 1,
        _ => 0,
    };
    let mut cells: Vec<_> = COLUMNS.into_iter().zip(statuses).filter(|(_, status)| *status != Status::Unset).collect();
    cells.sort_by_key(badness);
    for cell @ (r#type, status) in cells {
        let age = if r#type == Type::Available { age(since) } else { None };
        let clue =
            Clue::Condition(Topic::Operator(name.into()), Condition { r#type, status, ..Condition::default() }, age);
        if badness(&cell) > 0 { context.say_with_text(clue) } else { context.say(clue) }
    }
}
