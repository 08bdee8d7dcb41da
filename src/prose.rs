//! Small pieces of text that findings and every output share.

use itertools::Itertools;
use jiff::SignedDuration;
use std::borrow::Cow;

/// Enough of a digest to tell two images apart.
const DIGEST_SHOWN: usize = 8;
const QUOTE_LENGTH: usize = 500;

/// Operators join the reason codes of all that fails into one.
pub const LONGEST_CODE: usize = 120;

/// A duration in its two largest units, rounded to the smaller one, such as `2h05m`.
pub fn duration(span: SignedDuration) -> String {
    let seconds = span.as_secs().max(0);
    let (minutes, hours) = (seconds.saturating_add(30) / 60, seconds.saturating_add(1800) / 3600);
    match minutes {
        _ if seconds < 60 => format!("{seconds}s"),
        ..60 => format!("{minutes}m"),
        60..2880 => format!("{}h{:02}m", minutes / 60, minutes % 60),
        _ => format!("{}d{}h", hours / 24, hours % 24),
    }
}

pub fn seconds(seconds: i64) -> String {
    duration(SignedDuration::from_secs(seconds))
}

/// ` for 12m`, or nothing. An age `is_lower_bound` if it counts up to the input's newest time, and not to its real one.
pub fn lasting(age: Option<SignedDuration>, is_lower_bound: bool, is_as_last_seen: bool) -> String {
    match age {
        Some(age) if is_as_last_seen => format!(" for {} when last seen", duration(age)),
        Some(age) if !is_lower_bound => format!(" for {}", duration(age)),
        Some(age) if age.as_mins() > 0 => format!(" for at least {}", duration(age)),
        _ => String::new(),
    }
}

/// Rounded down, so that nothing unfinished reads as 100%.
pub fn percent(ratio: f64) -> String {
    format!("{}%", (ratio * 100.0 + 1e-9).floor())
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Such as `28 of 40 pods have left`.
pub fn evicted(evicted: u32, pods: u32) -> String {
    format!("{evicted} of {} {} left", count(pods as usize, "pod"), if evicted == 1 { "has" } else { "have" })
}

/// The first `most` names, and how many more there are.
pub fn names<S: AsRef<str>>(all: impl IntoIterator<Item = S>, most: usize) -> String {
    let mut all = all.into_iter();
    let shown: Vec<String> = all.by_ref().take(most).map(|name| name.as_ref().to_owned()).collect();
    match all.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Cluster text without the characters that move a cursor, start an escape sequence or reverse the reading order.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text.contains(acts) { text.replace(acts, " ").into() } else { text.into() }
}

/// Cluster text on one line of about `most` characters. A longer one keeps its start and, as the reason is usually
/// there, more of its end.
pub fn excerpt(text: &str, most: usize) -> String {
    let line = printable(text).split_whitespace().collect::<Vec<_>>().join(" ");
    let characters: Vec<char> = line.chars().collect();
    if characters.len() <= most {
        return line;
    }
    let start = String::from_iter(&characters[..most / 3]);
    let end = String::from_iter(&characters[characters.len() - (most - most / 3)..]);
    // Half a name reads as another name.
    let (next, previous) = (characters[most / 3], characters[characters.len() - (most - most / 3) - 1]);
    let is_half = |part: &str, beside: char| beside != ' ' && part.len() < LONGEST_CODE;
    let start = start.rsplit_once(' ').filter(|(_, part)| is_half(part, next)).map_or(&*start, |(whole, _)| whole);
    let end = end.split_once(' ').filter(|(part, _)| is_half(part, previous)).map_or(&*end, |(_, whole)| whole);
    format!("{} […] {}", start.trim_end(), end.trim_start())
}

/// The same, in at most `bytes` bytes.
pub fn excerpt_within(text: &str, bytes: usize) -> String {
    let mut most = bytes;
    loop {
        let line = excerpt(text, most);
        if line.len() <= bytes || most == 0 {
            return line;
        }
        most = most.saturating_sub((line.len() - bytes).div_ceil(4));
    }
}

/// One of the cluster's messages, fit to stand at the end of a sentence.
pub fn quote(message: &str) -> String {
    gist(message, QUOTE_LENGTH).trim_end_matches('.').to_owned()
}

/// A message in about `most` characters. It may hold several errors, on lines or in brackets of their own, and each
/// has its reason at its end. So the longest are cut first, and each keeps both ends.
fn gist(message: &str, most: usize) -> String {
    let message = without_digests(message);
    let errors: Vec<_> = message.split_inclusive(['\n', ']']).unique().collect();
    let lengths: Vec<_> = errors.iter().map(|error| error.chars().count()).collect();
    let fits = |each: &usize| lengths.iter().map(|length| length.min(each)).sum::<usize>() <= most;
    match (most / 5..most).rev().find(fits).filter(|_| message.chars().count() > most) {
        Some(each) => {
            let cut =
                |error: &&str| if error.chars().count() > each { excerpt(error, each) + " " } else { (*error).into() };
            excerpt(&errors.iter().map(cut).collect::<String>(), usize::MAX)
        }
        None => excerpt(&message, most),
    }
}

fn without_digests(text: &str) -> String {
    let is_digest = |word: &str| word.len() == 64 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let digests = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| is_digest(word)).unique();
    digests.fold(text.to_owned(), |text, digest| text.replace(digest, &format!("{}…", &digest[..DIGEST_SHOWN])))
}

pub enum Span<'a> {
    Words(&'a str),
    Code(&'a str),
}

/// What stands between two backticks is code. If they do not pair up, nothing is.
pub fn spans(text: &str) -> Vec<Span<'_>> {
    let parts: Vec<_> = text.split('`').collect();
    if parts.len() % 2 == 0 || text.contains("``") {
        return vec![Span::Words(text)];
    }
    let span = |(index, part)| if index % 2 == 0 { Span::Words(part) } else { Span::Code(part) };
    parts.into_iter().enumerate().map(span).collect()
}

/// A name made safe for a command that someone will paste into a shell.
pub fn shell_word(name: &str) -> Cow<'_, str> {
    if name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '_')) {
        name.into()
    } else {
        format!("'{}'", name.replace('\'', r"'\''")).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_keep_two_units() {
        let shown = [-5, 59, 60, 225, 3590, 7500, 200_000].map(|seconds| duration(SignedDuration::from_secs(seconds)));
        assert_eq!(shown, ["0s", "59s", "1m", "4m", "1h00m", "2h05m", "2d8h"]);
    }

    #[test]
    fn almost_done_is_not_100_percent() {
        assert_eq!([0.999, 0.29, 1.0].map(percent), ["99%", "29%", "100%"]);
    }

    #[test]
    fn a_long_text_keeps_both_ends() {
        assert_eq!(excerpt("één: wrapped: wrapped: the reason", 15), "één: […] the reason");
        assert_eq!(excerpt("on master-10 and then on master-11 it failed", 27), "on […] it failed");
    }

    #[test]
    fn a_long_message_loses_its_digests_and_keeps_the_reason_of_each_error() {
        let (digest, wrapping) = ("0a".repeat(32), "while running a step: ".repeat(20));
        let message = format!(
            "pulling os@sha256:{digest}: {wrapping}(Mirrors also failed: [{wrapping}in a.example/os: manifest unknown]\n\
             [{wrapping}in b.example/os: unauthorized]): {wrapping}no such host"
        );
        let short = gist(&message, 400);
        for words in
            ["os@sha256:0a0a0a0a…:", "a.example/os: manifest unknown", "b.example/os: unauthorized", "no such host"]
        {
            assert!(short.contains(words), "{words}: {short}");
        }
        assert!(short.chars().count() < 440, "{short}");
        assert_eq!(gist("taints [a] [a]\nand more", 400), "taints [a] [a] and more");
        assert!(gist(&(0..500).map(|line| format!("line {line}\n")).collect::<String>(), 400).len() < 420);
    }

    #[test]
    fn cluster_text_cannot_act_on_a_terminal_or_a_shell() {
        assert_eq!(excerpt("a\x1b[2J\r\nb\u{202e}\u{9b}c", 80), "a [2J b c");
        assert_eq!(shell_word("x; rm 'y'"), r"'x; rm '\''y'\'''");
    }
}
