//! Text as people paste it. It is normalised once, each recogniser says what it sees as clues about objects, and one
//! merge turns the clues into objects.
//!
//! Recognisers go by words, since line breaks get lost and added. Each looks a bounded way ahead, so time is linear.

pub mod clue;
mod context;
pub mod merge;
mod normalize;
mod recognizers;
mod voices;
mod words;

use clue::Clue;
use context::Context;
use words::Words;

pub fn clues(text: &str) -> Vec<Clue> {
    let (words, mut context) = (Words::of(&normalize::restore(text)), Context::default());
    let mut index = 0;
    while let Some(place) = words.at(index) {
        context.arrive(place);
        index += recognizers::ALL.iter().find_map(|recognize| recognize(place, &mut context)).unwrap_or_else(|| {
            context.pass_over(place);
            1
        });
    }
    context.into_clues()
}
