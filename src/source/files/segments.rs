//! Splits saved text into JSON, YAML and everything else: prompts, warnings, code fences and tables.

use super::document::{self, Document};

#[derive(Default)]
pub struct Segments {
    pub documents: Vec<Document>,
    pub other_text: String,
}

pub fn split(text: &str) -> Result<Segments, String> {
    // Tickets indent what is pasted into them.
    let margin = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start_matches(' ').len())
        .min();
    let margin = margin.unwrap_or(0);
    let mut segments = Segments::default();
    let mut rest = text;
    while !rest.is_empty() {
        // `cat` leaves the byte-order marks of later files in mid-text.
        rest = rest.trim_start_matches('\u{feff}');
        let line = rest.split_inclusive('\n').next().unwrap_or_default();
        let located = |why: String| {
            let number = text[..text.len() - rest.len()].matches('\n').count() + 1;
            format!("the document that starts on line {number} {why}")
        };
        let length = if starts_json(rest) {
            let (document, length) = document::json(rest).map_err(located)?;
            segments.documents.push(document);
            length
        } else if top_level_key(line, margin).is_some_and(|key| OPENING_KEYS.contains(&key))
            || starts_yaml_list(line, margin)
        {
            let length = yaml_length(rest, margin).map_err(located)?;
            segments.documents.push(document::yaml(&rest[..length]).map_err(located)?);
            length
        } else {
            segments.other_text.push_str(line);
            line.len()
        };
        rest = &rest[length..];
    }
    Ok(segments)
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

fn starts_yaml_list(line: &str, margin: usize) -> bool {
    line.get(margin..).is_some_and(|line| line.starts_with("- apiVersion:") || line.starts_with("- kind:"))
}

fn top_level_key(line: &str, margin: usize) -> Option<&str> {
    let (key, value) = line.get(margin..)?.split_once(':')?;
    let key = key.trim_matches(['"', '\'']);
    let is_key = key.starts_with(|c: char| c.is_ascii_lowercase()) && key.chars().all(|c| c.is_ascii_alphanumeric());
    // `oc` starts its own complaints with these.
    (is_key && !matches!(key, "error" | "warning") && value.chars().next().is_none_or(char::is_whitespace))
        .then_some(key)
}

/// A document ends at `---`, at a line that is not YAML, or where a top-level key repeats, as after `cat a b`.
fn yaml_length(text: &str, margin: usize) -> Result<usize, String> {
    let is_nested = |line: &str| {
        line.get(margin..)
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
