//! What the text so far says about the words to come: whose fields they are, and which message they continue.

use super::clue::{Clue, Topic};
use super::words::{Place, Spacing};
use crate::resource::cluster_version::HistoryEntry;
use crate::resource::condition::Condition;

const LONGEST_MESSAGE: usize = 4000;
/// No controller writes these.
const OF_PEOPLE: &str = "I I'm I've I'd We We're We've we we're we've Our our My my Thanks thanks Any Anyone anyone";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Heading {
    #[default]
    Other,
    /// With the columns of its three conditions.
    Operators([usize; 3]),
    /// Its rows start with a namespace.
    Namespaced,
}

/// The part of an object that its fields are in.
#[derive(Default, PartialEq)]
pub enum Section {
    #[default]
    Other,
    /// `kind` has been read, and the name has not.
    Metadata(String),
    /// `Name` has been read, and the kind has not.
    Described(String),
    /// Whether the entry in hand is the operator's own.
    Versions(bool),
    History(HistoryEntry),
    DesiredUpdate,
}

/// It lasts until the next command or heading.
#[derive(Default)]
pub struct Output {
    pub topic: Topic,
    pub namespace: String,
    pub heading: Heading,
    /// The pool whose nodes `oc adm upgrade status` lists here.
    pub nodes_of: Option<String>,
    /// What its next `Description` is the text of.
    pub insight: Option<Clue>,
    pub section: Section,
    /// The operator in the row before, and whether that had a message.
    pub last_operator: Option<(String, bool)>,
}

#[derive(Default)]
pub struct Context {
    pub output: Output,
    clues: Vec<Clue>,
    /// The clue whose text the next words continue.
    open_text: Option<usize>,
    /// The condition whose fields are being read.
    open_condition: Option<usize>,
}

impl Context {
    /// Adds a clue, which ends the message and the condition before it.
    pub fn say(&mut self, clue: Clue) {
        self.interrupt();
        self.clues.push(clue);
    }

    /// The same, and the words that follow are its text.
    pub fn say_with_text(&mut self, clue: Clue) {
        self.say(clue);
        self.open_text = Some(self.clues.len() - 1);
    }

    /// The same, but the condition that quotes this text goes on after it.
    pub fn quote(&mut self, clue: Clue) {
        let condition = self.open_condition;
        self.say_with_text(clue);
        self.open_condition = condition;
    }

    /// Adds a clue that was found within a message, which goes on.
    pub fn overhear(&mut self, clue: Clue) {
        self.clues.push(clue);
    }

    pub fn interrupt(&mut self) {
        self.end_text();
        self.open_condition = None;
    }

    pub fn begin_output(&mut self, output: Output) {
        self.interrupt();
        self.output = output;
    }

    /// The condition that a field belongs to: the one in hand, unless that `has_it` already.
    pub fn condition(&mut self, has_it: impl Fn(&Condition) -> bool) -> &mut Condition {
        self.end_text();
        let in_hand = self.open_condition.map(|index| &self.clues[index]);
        if !matches!(in_hand, Some(Clue::Condition(_, condition, _)) if !has_it(condition)) {
            self.say(Clue::Condition(self.output.topic.clone(), Condition::default(), None));
        }
        let index = *self.open_condition.get_or_insert(self.clues.len() - 1);
        let Clue::Condition(_, condition, _) = &mut self.clues[index] else {
            unreachable!("it was checked or made above")
        };
        condition
    }

    /// The words that follow are the message of the condition in hand.
    pub fn begin_message(&mut self) {
        self.open_text = self.open_condition;
    }

    /// The clue whose text is being read.
    pub fn speaker(&self) -> Option<&Clue> {
        self.open_text.map(|index| &self.clues[index])
    }

    /// Whether the words are in the message of a condition that is given field by field.
    pub fn is_in_field(&self) -> bool {
        self.open_text.is_some() && self.open_text == self.open_condition
    }

    /// Someone's remark starts with a plain capitalised word and no indent; the rest of a message does not.
    pub fn arrive(&mut self, place: Place) {
        let word = place.word(0);
        let is_remark = place.column(0) == 0 && word.starts_with(char::is_uppercase) && !word.contains([':', '=', '_']);
        let has_begun =
            self.open_text.and_then(|index| self.clues[index].text_mut()).is_some_and(|text| !text.is_empty());
        let is_ellipsis = word.starts_with("...") || matches!(word, "…" | "···" | "[...]");
        // Within a line it may be a program's own, as in `retrying in 1s ... (1/3)`.
        let is_elision = is_ellipsis && (place.starts_line(0) || place.starts_line(1));
        if place.spacing(0) == Spacing::Paragraph || (is_remark && (has_begun || !self.is_in_field())) || is_elision {
            self.end_text();
        }
    }

    /// No recogniser has a use for this word.
    pub fn pass_over(&mut self, place: Place) {
        let text = self.open_text.and_then(|index| self.clues[index].text_mut());
        let (Some(text), word) = (text.filter(|text| text.len() < LONGEST_MESSAGE), place.word(0)) else { return };
        if OF_PEOPLE.split(' ').any(|own| own == word.trim_end_matches([',', '.', '!'])) {
            text.truncate(text.rfind(". ").map_or(text.len(), |end| end + 1));
            return self.end_text();
        }
        text.extend([word, " "]);
        if is_whole(text) {
            self.end_text();
        }
    }

    pub fn end_text(&mut self) {
        if let Some(text) = self.open_text.take().and_then(|index| self.clues[index].text_mut()) {
            *text = unquoted(text).to_owned();
        }
    }

    pub fn into_clues(mut self) -> Vec<Clue> {
        self.end_text();
        self.clues
    }
}

/// Whether the message has reached its end: its closing quote, or the full stop of an eviction error, which is one sentence.
fn is_whole(text: &str) -> bool {
    let last = text.trim_end().trim_end_matches([',', '.', ')']);
    let is_closed = |quote| text.starts_with(quote) && last.ends_with(quote) && text.matches(quote).count() % 2 == 0;
    is_closed('"') || is_closed('\'') || (text.starts_with("error when evicting") && text.ends_with(". "))
}

/// Without what YAML and JSON put around a string.
fn unquoted(text: &str) -> &str {
    let text = text.trim_matches([' ', '-', '>', ',', '{', '}']);
    match text.chars().next() {
        Some(quote @ ('"' | '\'')) => {
            text[1..].rsplit_once(quote).filter(|(_, tail)| tail.len() < 3).map_or(&text[1..], |(inner, _)| inner)
        }
        _ => text,
    }
}
