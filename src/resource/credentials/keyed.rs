//! Finds a credential by its key: a name such as `password`, any separator, and then the whole value.
//!
//! Errors use the same words before a colon, as in `invalid username/password: unauthorized`, and those must stay.

use std::ops::Range;

/// Whatever follows a key that ends with one of these is a credential. Case and punctuation do not count.
const ALWAYS_SECRET: [&str; 13] = [
    "password",
    "passwd",
    "pwd",
    "passphrase",
    "clientsecret",
    "apikey",
    "accesskey",
    "accesskeyid",
    "accountkey",
    "secretkey",
    "privatekey",
    "keydata",
    "creds",
];
/// These also end the names of objects, and the phrases of errors.
const OFTEN_SECRET: [&str; 8] =
    ["secret", "token", "signature", "credential", "credentials", "authorization", "dockerconfigjson", "dockercfg"];
/// These count only as the whole last word of a key, so that `oauth` and `bypass` do not.
const SHORT: [&str; 4] = ["auth", "sig", "u0026sig", "pass"];
const LONGEST_WORD: usize = 15;

struct Key<'a> {
    /// In lower case, without punctuation.
    name: String,
    /// All the text before it.
    before: &'a str,
    is_flag: bool,
    is_always_secret: bool,
}

/// Where the credentials are, in order.
pub fn values(text: &str) -> Vec<Range<usize>> {
    let is_in_key = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let (mut found, mut position) = (Vec::new(), 0);
    while let Some(offset) = text[position..].find(is_in_key) {
        let start = position + offset;
        position = text[start..].find(|c| !is_in_key(c)).map_or(text.len(), |length| start + length);
        let key = Key::of(&text[start..position], &text[..start]);
        if let Some(value) = key.and_then(|key| key.value(&text[position..])) {
            found.push(position + value.start..position + value.end);
            position += value.end;
        }
    }
    found
}

impl<'a> Key<'a> {
    fn of(word: &str, before: &'a str) -> Option<Self> {
        let name: String = word.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
        let last_word = word.rsplit(['_', '-', '.']).next().unwrap_or_default();
        let is_always_secret = ALWAYS_SECRET.iter().any(|ending| name.ends_with(ending));
        let names_a_credential = is_always_secret
            || OFTEN_SECRET.iter().any(|ending| name.ends_with(ending))
            || SHORT.iter().any(|short| last_word.eq_ignore_ascii_case(short));
        names_a_credential.then(|| Self { name, before, is_flag: word.starts_with('-'), is_always_secret })
    }

    /// Where in `after`, the text after the key, its value is.
    fn value(&self, after: &str) -> Option<Range<usize>> {
        let rest = after.trim_start_matches(['\\', '"', '\'']).trim_start_matches([' ', '\t']);
        let rest = match [":=", "=>", "=", ":"].iter().find_map(|separator| rest.strip_prefix(separator)) {
            Some(rest) => rest.trim_start_matches([' ', '\t']),
            None if self.is_flag && after.starts_with(' ') && !rest.starts_with('-') => rest,
            None => return None,
        };
        let separator = &after[..after.len() - rest.len()];
        // A path or a pull spec may end with such a word, and go on with a tag.
        if (separator == ":" && self.before.ends_with('/')) || rest.starts_with('{') || rest.starts_with("map[") {
            return None;
        }
        let mut value = enclosed(rest).or_else(|| block(rest)).unwrap_or(0..self.bare_length(rest, separator));
        for scheme in ["bearer ", "basic "] {
            if rest[value.start..].get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)) {
                let start = value.start + scheme.len();
                value = start..start + word_length(&rest[start..], &[]);
            }
        }
        let is_quoted = rest.starts_with(['\\', '"', '\'']);
        let is_prose = separator.ends_with(": ") && !is_quoted && self.may_end_a_phrase() && starts_as_prose(rest);
        let is_nothing = matches!(&rest[value.clone()], "" | "true" | "false" | "null" | "nil" | "<nil>");
        if is_prose || is_nothing || self.names_a_secret(&rest[value.clone()]) {
            return None;
        }
        Some(separator.len() + value.start..separator.len() + value.end)
    }

    fn bare_length(&self, rest: &str, separator: &str) -> usize {
        let starts_a_line = self.before.trim_end_matches([' ', '\t']).ends_with('\n');
        let line = rest.lines().next().unwrap_or_default();
        // YAML and INI files need no quotes around a value with spaces in it.
        if self.is_always_secret
            && separator.ends_with(' ')
            && !self.is_flag
            && (starts_a_line || line.len() < rest.len())
        {
            return line.trim_end().len();
        }
        let is_in_query = self.before.ends_with(['?', '&']) || self.name.starts_with("u0026");
        word_length(rest, if is_in_query { &['&', '\\'] } else { &[] })
    }

    fn may_end_a_phrase(&self) -> bool {
        let follows_a_word =
            self.before.strip_suffix(' ').is_some_and(|before| before.ends_with(char::is_alphanumeric));
        !self.is_always_secret || follows_a_word || self.before.ends_with('/') || self.before.ends_with(" \"")
    }

    /// The name of a Secret is needed for the repair. It has a word in it, which a random value hardly has.
    fn names_a_secret(&self, value: &str) -> bool {
        let is_name =
            value.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '.' | '/'));
        let has_word =
            value.split(['-', '.', '/']).any(|part| part.len() > 1 && part.chars().all(|c| c.is_ascii_lowercase()));
        self.name.ends_with("secret") && !self.is_always_secret && is_name && has_word
    }
}

/// What stands between quotes or square brackets. A message that quotes another escapes its quotes.
fn enclosed(text: &str) -> Option<Range<usize>> {
    let escapes = text.len() - text.trim_start_matches('\\').len();
    let closing = match text[escapes..].chars().next()? {
        '[' => ']',
        quote @ ('"' | '\'' | '`') => quote,
        _ => return None,
    };
    let start = escapes + 1;
    let is_the_end = |index: &usize| {
        let inside = &text[start..start + index];
        inside.len() - inside.trim_end_matches('\\').len() == escapes
    };
    let end = text[start..].match_indices(closing).map(|(index, _)| index).find(is_the_end);
    Some(start..end.map_or(text.len(), |index| start + index - escapes))
}

/// The indented lines of a YAML block, which begins with `|` or `>`.
fn block(text: &str) -> Option<Range<usize>> {
    let (first, rest) =
        text.split_once('\n').filter(|(first, _)| matches!(first.trim_end(), "|" | "|-" | ">" | ">-"))?;
    let lines = rest.split_inclusive('\n').take_while(|line| line.starts_with(' '));
    let whole = &rest[..lines.map(str::len).sum()];
    let start = first.len() + 1 + whole.len() - whole.trim_start().len();
    Some(start..start + whole.trim().len())
}

/// Up to the next space or one of `ends`, without the punctuation of the sentence around it.
fn word_length(text: &str, ends: &[char]) -> usize {
    let word = text.split(|c: char| c.is_whitespace() || ends.contains(&c)).next().unwrap_or_default();
    word.trim_end_matches([':', ',', '.', ';', ')', ']', '}', '"', '\'', '\\']).len()
}

/// Whether `text` goes on as an error does: with a word, a status code, a path, or the next `part:` of a wrapped error.
fn starts_as_prose(text: &str) -> bool {
    let text = text.trim_start_matches(['[', '(']);
    let (word, whole) = (&text[..word_length(text, &[])], text.split_whitespace().next().unwrap_or_default());
    let is_word = word.len() <= LONGEST_WORD
        && word.starts_with(char::is_alphabetic)
        && word.chars().skip(1).all(|c| c.is_lowercase() || matches!(c, '\'' | '-'));
    let is_scheme = word.eq_ignore_ascii_case("bearer") || word.eq_ignore_ascii_case("basic");
    let is_location = word.starts_with("/") && word.matches('/').count() > 1 || word.contains("://");
    (is_word && !is_scheme) || word.len() <= 3 || whole.ends_with(':') || is_location
}
