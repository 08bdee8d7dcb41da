//! Text as people paste it. It is normalised once, each recogniser says what it sees as clues about objects, and one
//! merge turns the clues into objects.
//!
//! Recognisers go by words, since line breaks get lost and added. Each looks a bounded way ahead, so time is linear.

pub mod clue;
mod context;
pub mod merge;
mod normalize;
mod order;
mod prefix;
mod recognizers;
mod voices;
mod words;
mod wrapping;

#[cfg(test)]
pub use words::LOOKS;

use clue::{Clue, VersionClue};
use context::Context;
use words::Words;

/// What a row with an empty cell costs a reading: it may be one half of a row that was cut.
const DOUBT: usize = 20;

/// Of the ways to read `text`, the one in which most is recognised counts.
pub fn clues(text: &str) -> Vec<Clue> {
    let readings = normalize::readings(text).into_iter().rev().map(|reading| recognize(&reading));
    readings.max_by_key(|(_, understood)| *understood).map(|(clues, _)| order::present(clues)).unwrap_or_default()
}

/// With how many characters of the text they account for.
fn recognize(text: &str) -> (Vec<Clue>, usize) {
    let (words, mut context) = (Words::of(text), Context::default());
    let (mut index, mut understood) = (0, 0);
    while let Some(place) = words.at(index) {
        context.arrive(place);
        match recognizers::ALL.iter().find_map(|recognize| recognize(place, &mut context)) {
            Some(used) => {
                understood += (0..used).map(|offset| place.word(offset).len() + 1).sum::<usize>();
                index += used;
            }
            None => {
                context.pass_over(place);
                index += 1;
            }
        }
    }

    let clues = context.into_clues();
    for clue in &clues {
        match clue {
            // Its recogniser uses no word up.
            Clue::Version(VersionClue::Sentence(sentence)) => understood += sentence.len(),
            Clue::OperatorVersion { version, .. } if version.is_empty() => {
                understood = understood.saturating_sub(DOUBT)
            }
            Clue::AmbiguousRow { .. } => understood = understood.saturating_sub(DOUBT),
            // A wrong join spoils a time, and its recogniser does without.
            _ if clue.time().is_some() => understood += DOUBT,
            _ => {}
        }
    }
    (clues, understood)
}
