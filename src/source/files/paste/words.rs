//! Text as a row of words that remember where they stood, and the shapes that `oc` gives its cells.

use crate::resource::condition::Status;
use jiff::{SignedDuration, Timestamp};

/// Enough for the longest sentence that a recogniser must see whole: a list of every operator.
const LOOKAHEAD: usize = 1200;

#[cfg(test)]
thread_local! {
    /// How often a word has been looked at. Tests bound this, as they may not measure time.
    pub static LOOKS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Spacing {
    Space,
    Line,
    Paragraph,
}

struct Word {
    start: usize,
    length: usize,
    column: usize,
    spacing: Spacing,
}

pub struct Words {
    /// With one space after each word.
    text: String,
    words: Vec<Word>,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let (mut all, mut spacing) = (Self { text: String::new(), words: Vec::new() }, Spacing::Line);
        for line in text.lines() {
            for word in line.split_whitespace() {
                let column = word.as_ptr().addr() - line.as_ptr().addr();
                all.words.push(Word { start: all.text.len(), length: word.len(), column, spacing });
                all.text.extend([word, " "]);
                spacing = Spacing::Space;
            }
            spacing = if spacing == Spacing::Space { Spacing::Line } else { Spacing::Paragraph };
        }
        all
    }

    pub fn at(&self, index: usize) -> Option<Place<'_>> {
        (index < self.words.len()).then_some(Place { all: self, index })
    }
}

/// One word, and a view of those after it. Offsets count words from here.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    all: &'a Words,
    index: usize,
}

impl<'a> Place<'a> {
    pub fn after(self, offset: usize) -> Self {
        Self { index: self.index + offset, ..self }
    }

    fn get(self, offset: usize) -> Option<&'a Word> {
        #[cfg(test)]
        LOOKS.set(LOOKS.get() + 1);
        self.all.words.get(self.index + offset)
    }

    /// Empty past the end.
    pub fn word(self, offset: usize) -> &'a str {
        self.get(offset).map_or("", |word| &self.all.text[word.start..][..word.length])
    }

    /// The word without the quotes and the comma that YAML and JSON put around a value.
    pub fn value(self, offset: usize) -> &'a str {
        self.word(offset).trim_matches(['"', '\'', ','])
    }

    /// What comes before the word.
    pub fn spacing(self, offset: usize) -> Spacing {
        self.get(offset).map_or(Spacing::Paragraph, |word| word.spacing)
    }

    pub fn starts_line(self, offset: usize) -> bool {
        self.spacing(offset) > Spacing::Space
    }

    pub fn column(self, offset: usize) -> usize {
        self.get(offset).map_or(0, |word| word.column)
    }

    /// The text from here on, as far as a recogniser may look, with single spaces.
    pub fn text(self) -> &'a str {
        let rest = self.get(0).map_or("", |word| &self.all.text[word.start..]);
        &rest[..rest.floor_char_boundary(LOOKAHEAD)]
    }

    /// How many words `opening` is, if the text starts with it.
    pub fn starts_with(self, opening: &str) -> Option<usize> {
        self.text().starts_with(opening).then(|| count(opening))
    }

    /// The True, False and Unknown cells from here on, three at most.
    pub fn flags(self) -> Vec<Status> {
        (0..3).map_while(|offset| flag(self.word(offset))).collect()
    }
}

pub fn count(text: &str) -> usize {
    text.split_whitespace().count()
}

pub fn flag(word: &str) -> Option<Status> {
    [Status::True, Status::False, Status::Unknown].into_iter().find(|status| status.as_str() == word)
}

pub fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word.ends_with(|c: char| c.is_ascii_alphanumeric())
        && word.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'))
}

/// The name in a row's first cell. `oc get a,b` puts the kind before it, as in `clusteroperator.config.openshift.io/dns`.
pub fn name_of<'a>(kind: &str, cell: &'a str) -> Option<&'a str> {
    let name = match cell.split_once('/') {
        Some((prefix, name)) if prefix.split('.').next()?.trim_end_matches('s') == kind => name,
        Some(_) => return None,
        None => cell,
    };
    is_name(name).then_some(name)
}

pub fn is_version(word: &str) -> bool {
    word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()) && word.contains('.')
}

pub fn is_age(word: &str) -> bool {
    matches!(word, "<invalid>" | "<unknown>") || age(word).is_some()
}

pub fn age(word: &str) -> Option<SignedDuration> {
    if !word.starts_with(|c: char| c.is_ascii_digit()) || !word.ends_with(['s', 'm', 'h', 'd', 'y']) {
        return None;
    }
    humantime::parse_duration(word).ok()?.try_into().ok()
}

pub fn time(word: &str) -> Option<Timestamp> {
    if word.starts_with("20") { word.parse().ok() } else { None }
}
