//! Undoes what terminals, mail, tickets, chat and logs do to text.

use super::prefix::unprefixed;
use super::{recognizers, wrapping};
use regex_lite::{Captures, Regex};
use std::sync::LazyLock;

/// In the order in which they are replaced.
const REPLACEMENTS: &[(&str, &str)] = &[
    ("\r\n", "\n"),
    ("\r", "\n"),
    (r"\r\n", "\n"),
    (r"\n", "\n"),
    (r"\t", " "),
    (r#"\\\""#, "\""),
    (r#"\""#, "\""),
    ("<br>", "\n"),
    ("<br/>", "\n"),
    ("<br />", "\n"),
    ("&nbsp;", " "),
    ("&quot;", "\""),
    ("&gt;", ">"),
    ("&lt;", "<"),
    ("\u{a0}", " "),
    ("\u{200b}", ""),
    ("\u{feff}", ""),
    ("“", "\""),
    ("”", "\""),
];

/// The ways in which `text` may be meant, the likeliest first. They differ in which lines are joined.
pub fn readings(text: &str) -> Vec<String> {
    // `grep --color` leaves escapes in saved output.
    let mut text = anstream::adapter::strip_str(text).to_string();
    for (from, to) in REPLACEMENTS {
        text = text.replace(from, to);
    }
    let lines: Vec<_> = text.lines().map(unquoted).collect();
    let plain = |lines: Vec<String>| {
        lines.iter().map(|line| unprefixed(&without_markup(&with_quotes_ended(line))).to_owned() + "\n").collect()
    };
    wrapping::undone(&lines).into_iter().map(plain).collect()
}

/// Mail quotes a quote as `> >`.
fn unquoted(mut line: &str) -> &str {
    while let Some(quoted) = line.trim_start_matches(' ').strip_prefix('>') {
        line = quoted.strip_prefix(' ').unwrap_or(quoted);
    }
    line
}

/// A message that is quoted as inline code ends with its closing mark, so the writer's next words become a new paragraph.
fn with_quotes_ended(line: &str) -> String {
    static INLINE_CODE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"`([^`]+)`|\{\{([^{}]+)\}\}|<code>([^<]+)</code>").expect("the pattern is fixed"));
    if !line.contains(['`', '{', '<']) {
        return line.to_owned();
    }
    let ended = |found: &Captures| {
        let (whole, [code]) = found.extract();
        let rest = &line[found.get(0).map_or(0, |whole| whole.end())..];
        // A message may itself advise a command in backticks, and goes on after that.
        let is_quote = !code.starts_with("oc ") && recognizers::starts_known(code);
        if is_quote && rest.contains(char::is_alphanumeric) { format!("{whole} \n\n") } else { whole.to_owned() }
    };
    INLINE_CODE.replace_all(line, ended).into_owned()
}

fn without_markup(line: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"\{(?:code|noformat|quote|color|panel)(?::[^{}]*)?\}|\{\{|\}\}|```\w*|`|\*\*|</?(?:pre|code|b)>|~~~",
        )
        .expect("the pattern is fixed")
    });
    let line = if line.contains(['{', '}', '`', '*', '<', '~']) { MARKUP.replace_all(line, "") } else { line.into() };
    let plain = |word| match word {
        // The marks of a quote whose line breaks were lost.
        ">" | ">>" | ">>>" => "",
        _ => emphasized(word).unwrap_or(word),
    };
    line.split([' ', '|']).map(plain).collect::<Vec<_>>().join(" ")
}

/// `*word*` or `_word_`, or an end of several such words.
fn emphasized(word: &str) -> Option<&str> {
    Some(word.trim_matches(['*', '_'])).filter(|inner| !inner.is_empty())
}
