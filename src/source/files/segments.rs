//! Splits saved text into JSON, YAML and everything else: prompts, prose, tables and messages.

use super::document::{self, Document, Flaw};
use std::ops::Range;

/// A text with more objects than this is a dump, in which a broken document is an error. People abridge single objects.
const MOST_OBJECTS_IN_A_PASTE: usize = 6;

pub enum Segment {
    Document(Document),
    Text(Range<usize>),
}

#[derive(Default)]
pub struct Segments {
    pub all: Vec<Segment>,
    /// Some of the text is a document that could not be parsed.
    pub is_abridged: bool,
}

impl Segments {
    pub fn text_length(&self) -> usize {
        self.all.iter().map(|segment| if let Segment::Text(range) = segment { range.len() } else { 0 }).sum()
    }

    fn add_text(&mut self, range: Range<usize>) {
        match self.all.last_mut() {
            Some(Segment::Text(before)) => before.end = range.end,
            _ => self.all.push(Segment::Text(range)),
        }
    }
}

pub fn split(text: &str) -> Result<Segments, String> {
    // Tickets indent what is pasted into them.
    let least_indent = text.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let may_be_a_paste =
        text.matches("metadata:").chain(text.matches("\"metadata\"")).nth(MOST_OBJECTS_IN_A_PASTE).is_none();
    let (mut segments, mut rest, mut has_prose) = (Segments::default(), text, false);
    while !rest.is_empty() {
        // `cat` leaves the byte-order marks of later files in mid-text.
        rest = rest.trim_start_matches('\u{feff}');
        let (start, line) = (text.len() - rest.len(), rest.split_inclusive('\n').next().unwrap_or_default());
        let mut length = line.len();
        // What is left of a broken document must not be taken for documents of its own.
        match if segments.is_abridged { None } else { document_at(rest, least_indent) } {
            None => {
                has_prose |= !line.trim().is_empty() && !line.starts_with("---");
                segments.add_text(start..start + length);
            }
            Some(Ok((document, whole))) if may_be_a_paste && is_excerpt(&document, &rest[whole..]) => {
                segments.is_abridged = !document.is_fragment;
                length = whole;
                segments.add_text(start..start + length);
            }
            Some(Ok((document, whole))) => {
                length = whole;
                segments.all.push(Segment::Document(document));
            }
            Some(Err(flaw)) if may_be_a_paste && is_as_pasted(&flaw, rest, has_prose) => {
                segments.is_abridged = true;
                segments.add_text(start..start + length);
            }
            Some(Err(Flaw::Cut(why) | Flaw::Invalid(why) | Flaw::BeyondLimits(why))) => {
                let number = text[..start].matches('\n').count() + 1;
                return Err(format!("the document that starts on line {number} {why}"));
            }
        }
        rest = &rest[length..];
    }
    Ok(segments)
}

/// The document that `text` starts with, if any, and its length.
fn document_at(text: &str, least_indent: usize) -> Option<Result<(Document, usize), Flaw>> {
    if starts_json(text) {
        return Some(document::json(text));
    }
    let mut lines = text.lines();
    let (line, next) = (lines.next()?, lines.next().unwrap_or_default().trim_start());
    let starts_object =
        line.trim_start().starts_with("apiVersion:") && (next.starts_with("kind:") || next.starts_with("items:"));
    let margin = if starts_object { indent(line) } else { least_indent };
    let has_lost_its_lines = line.matches(": ").nth(2).is_some() && !line.contains(['{', '[']);
    let starts_yaml =
        top_level_key(line, margin).is_some_and(|key| OPENING_KEYS.contains(&key)) || starts_yaml_list(line, margin);
    (starts_yaml && !has_lost_its_lines).then(|| {
        let length = yaml_length(text, margin).map_err(Flaw::Invalid)?;
        Ok((document::yaml(&text[..length])?, length))
    })
}

/// A part of an object, or one that the text after it may continue.
fn is_excerpt(document: &Document, after: &str) -> bool {
    let next = after.lines().next().unwrap_or_default().trim();
    document.is_fragment || (document.may_be_cut() && !next.is_empty() && !next.starts_with(['-', 'a', '{']))
}

/// Whether a person may have done this to the document. A file that only stops short has failed to be written.
fn is_as_pasted(flaw: &Flaw, document: &str, has_prose: bool) -> bool {
    let is_list = document.lines().take(3).any(|line| line.contains("items")) || document.starts_with(['[', '-']);
    let has_ellipsis =
        || document.lines().any(|line| ["...", "…", "snip"].iter().any(|mark| line.len() < 40 && line.contains(mark)));
    match flaw {
        Flaw::BeyondLimits(_) => false,
        Flaw::Invalid(_) if !is_list => true,
        Flaw::Invalid(_) | Flaw::Cut(_) => has_prose || has_ellipsis(),
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

const OPENING_KEYS: [&str; 6] = ["apiVersion", "kind", "items", "metadata", "spec", "status"];

/// Prompts start with `[` and wrapped messages with `{`, so it must also look like an object of the API.
fn starts_json(text: &str) -> bool {
    let opening = text.trim_start_matches([' ', '\t']);
    let Some(object) = opening.strip_prefix('[').map_or(opening, str::trim_start).strip_prefix('{') else {
        return false;
    };
    let first_key = object.trim_start().strip_prefix('"').map(|key| key.split_once('"').map_or(key, |(key, _)| key));
    first_key.is_some_and(|key| OPENING_KEYS.iter().any(|opening| opening.starts_with(key)))
}

fn past(margin: usize, line: &str) -> Option<&str> {
    if indent(line) >= margin { line.get(margin..) } else { None }
}

fn starts_yaml_list(line: &str, margin: usize) -> bool {
    past(margin, line).is_some_and(|line| line.starts_with("- apiVersion:") || line.starts_with("- kind:"))
}

fn top_level_key(line: &str, margin: usize) -> Option<&str> {
    let (key, value) = past(margin, line)?.split_once(':')?;
    let key = key.trim_matches(['"', '\'']);
    let is_key = key.starts_with(|c: char| c.is_ascii_lowercase()) && key.chars().all(|c| c.is_ascii_alphanumeric());
    // `oc` starts its own complaints with these.
    (is_key && !matches!(key, "error" | "warning") && value.chars().next().is_none_or(char::is_whitespace))
        .then_some(key)
}

/// A document ends at `---`, at a line that is not YAML, or where a top-level key repeats, as after `cat a b`.
fn yaml_length(text: &str, margin: usize) -> Result<usize, String> {
    let is_nested = |line: &str| {
        past(margin, line)
            .is_some_and(|line| line.starts_with([' ', '\t']) || line.starts_with("- ") || line.trim_end() == "-")
    };
    let mut keys = Vec::new();
    let mut length = 0;
    let mut lines = text.split_inclusive('\n');
    while let Some(line) = lines.next() {
        if !(is_nested(line) || line.trim().is_empty() || line.trim_start().starts_with('#')) {
            match top_level_key(line, margin) {
                Some(key) if keys.contains(&key) => break,
                Some(key) if keys.len() < 100 => keys.push(key),
                _ if !line.trim_start().starts_with("---")
                    && lines.next().is_some_and(|next| is_nested(next) && next.contains(':')) =>
                {
                    let number = text[..length].matches('\n').count() + 1;
                    return Err(format!("is interrupted by other text on its line {number}; remove that line"));
                }
                _ => break,
            }
        }
        length += line.len();
    }
    Ok(length)
}
