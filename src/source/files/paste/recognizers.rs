//! The forms that a paste can hold. Each recogniser is offered every word, and says how many words it has used.

mod command;
mod condition_line;
mod field;
mod field_of_kind;
mod gather_summary;
mod heading;
mod lone_message;
mod node_failure;
mod node_row;
mod operator_row;
mod pod_row;
mod pool_row;
mod upgrade_status;
mod version_row;
mod version_sentence;

use super::context::Context;
use super::words::{Place, Words};

type Recognizer = fn(Place, &mut Context) -> Option<usize>;

/// The first that knows a word has it. The commands, headings and rows are first.
pub const ALL: [Recognizer; 15] = [
    command::recognize,
    heading::recognize,
    version_row::recognize,
    pool_row::recognize,
    node_row::recognize,
    pod_row::recognize,
    operator_row::recognize,
    upgrade_status::recognize_row,
    gather_summary::recognize,
    upgrade_status::recognize,
    condition_line::recognize,
    field::recognize,
    node_failure::recognize,
    version_sentence::recognize,
    lone_message::recognize,
];
const OF_TABLES: usize = 8;
/// A row's cells end within this many bytes.
const WIDEST_CELLS: usize = 400;

/// Whether `line` starts with a command, a heading or a row.
pub fn starts_output(line: &str) -> bool {
    starts_with_any(&ALL[..OF_TABLES], line)
}

/// The same, or with a field or one of the platform's sentences.
pub fn starts_known(line: &str) -> bool {
    starts_with_any(&ALL, line)
}

fn starts_with_any(recognizers: &[Recognizer], line: &str) -> bool {
    let (words, mut context) = (Words::of(&line[..line.floor_char_boundary(WIDEST_CELLS)]), Context::default());
    let Some(place) = words.at(0) else { return false };
    recognizers.iter().any(|recognize| recognize(place, &mut context).is_some()) || !context.into_clues().is_empty()
}
