//! Replaces the credentials in the cluster's text with `REDACTED`.
//!
//! Most follow a key that names them, and `keyed` finds those. The rest are known by their shape, and are listed here.

mod keyed;
#[cfg(test)]
mod tests;

use regex_lite::{Captures, Regex};
use std::borrow::Cow;
use std::sync::LazyLock;

const REDACTED: &str = "REDACTED";

/// Each pattern has what goes before and after a secret, and applies only to text with one of the signs beside it.
const SHAPES: [(&[&str], &str); 7] = [
    // A URL's password, or a token in its place. A pull spec's digest follows an `@` too.
    (&["@"], r#"(?<before>://[^\s/:"]*:)(?:[^\s/"]+|[^\s"\d][^\s"]*?)(?<after>@[\w\[.:-]+)"#),
    (&["@"], r#"(?<before>://)[^\s/:@"]+(?<after>@[\w\[.:-]+)"#),
    // The same without a scheme, as in a proxy's address or a pull spec.
    (&["@"], r#"(?<before>(?:^|[\s"'=])[\w.%+-]+:)(?:[^\s/"]+|[^\s/"\d][^\s"]*?)(?<after>@[\w.-]+(?::\d+|/))"#),
    // Go quotes the start of a password that it has taken for a port.
    (&["invalid port"], r#"(?<before>invalid port \\*":)[^\s]*?(?<after>\\*" after host)"#),
    // After `Bearer`, a word of prose is short and has no digit.
    (&["earer ", "EARER "], r"(?i)(?<before>bearer )(?:[\w~+/=.-]{19,}|[\w~+/=.-]*\d[\w~+/=.-]*)[\w=]"),
    // OpenShift's own tokens, and service accounts'.
    (&["sha256~", "eyJ"], r"sha256~[\w-]+|\beyJ[\w-]+\.[\w-]+\.[\w-]*"),
    (&["PRIVATE KEY"], r"(?<before>BEGIN [A-Z ]*PRIVATE KEY-----)[^-]+"),
];

pub fn redact(text: &mut String) {
    static PATTERNS: LazyLock<[Regex; 7]> =
        LazyLock::new(|| SHAPES.map(|(_, pattern)| Regex::new(pattern).expect("the patterns are fixed")));
    for (index, (signs, _)) in SHAPES.iter().enumerate() {
        if signs.iter().any(|sign| text.contains(sign))
            && let Cow::Owned(redacted) = PATTERNS[index].replace_all(text, without_secret)
        {
            *text = redacted;
        }
    }
    for value in keyed::values(text).into_iter().rev() {
        text.replace_range(value, REDACTED);
    }
}

fn without_secret(found: &Captures) -> String {
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    if part("after").starts_with("@sha256:") {
        return found[0].to_owned();
    }
    format!("{}{REDACTED}{}", part("before"), part("after"))
}
