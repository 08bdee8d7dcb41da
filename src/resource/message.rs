//! Makes the cluster's free text fit to keep: without credentials, and of a bounded length.

use regex_lite::{Captures, Regex};
use std::borrow::Cow;
use std::sync::LazyLock;

/// Operators put whole logs into messages.
const LIMIT: usize = 8000;
const GAP: &str = "\n[…]\n";

/// Each pattern has what goes before and after a secret, and applies only to text with one of the signs beside it.
const SECRETS: [(&[&str], &str); 8] = [
    // A URL's password, or a token in its place. A pull spec's digest follows an `@` too.
    (&["@"], r#"(?<before>://[^\s/:"]*:)(?:[^\s/"]+|[^\s"\d][^\s"]*?)(?<after>@[\w\[.:-]+)"#),
    (&["@"], r#"(?<before>://)[^\s/:@"]+(?<after>@[\w\[.:-]+)"#),
    (&["@"], r#"(?<before>(?:^|[\s"'=])[\w.%-]+:)[^\s/"]+(?<after>@[\w.-]+:\d+)"#),
    // A parameter of a signed URL, a form or a command.
    (
        &["="],
        r#"(?i)(?<before>(?:passw(?:or)?d|pwd|secret|token|signature|(?:\b|u0026)sig|credential|(?:api|access|account|secret)[_-]?key(?:_?id)?)=\\?["']?)[^\s&"'\\]*[^\s&"'\\:,.;)\]]"#,
    ),
    (&["\":"], r#"(?i)(?<before>(?:password|client_?secret|token|"auth)\\?":\s*\\?")[^"\\]+"#),
    // After `Bearer`, a word of prose is short and has no digit.
    (
        &["earer ", "asic ", "EARER "],
        r"(?i)(?<before>authorization\W{1,6}(?:bearer|basic) )[\w~+/=.-]*[\w=]|(?<bare>bearer )(?:[\w~+/=.-]{19,}|[\w~+/=.-]*\d[\w~+/=.-]*)[\w=]",
    ),
    // OpenShift's own tokens, and service accounts'.
    (&["sha256~", "eyJ"], r"sha256~[\w-]+|\beyJ[\w-]+\.[\w-]+\.[\w-]*"),
    (&["PRIVATE KEY"], r"(?<before>BEGIN [A-Z ]*PRIVATE KEY-----)[^-]+"),
];

pub fn clean(message: &mut String) {
    redact(message);
    drop_middle(message);
}

fn redact(message: &mut String) {
    static PATTERNS: LazyLock<[Regex; 8]> =
        LazyLock::new(|| SECRETS.map(|(_, pattern)| Regex::new(pattern).expect("the patterns are fixed")));
    for (index, (signs, _)) in SECRETS.iter().enumerate() {
        if signs.iter().any(|sign| message.contains(sign))
            && let Cow::Owned(redacted) = PATTERNS[index].replace_all(message, without_secret)
        {
            *message = redacted;
        }
    }
}

fn without_secret(found: &Captures) -> String {
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    if part("after").starts_with("@sha256:") {
        return found[0].to_owned();
    }
    format!("{}{}REDACTED{}", part("before"), part("bare"), part("after"))
}

/// Errors are wrapped from the inside out, so a long message has its reason at the end.
fn drop_middle(message: &mut String) {
    if message.len() > LIMIT {
        let kept = (LIMIT - GAP.len()) / 2;
        message.replace_range(message.floor_char_boundary(kept)..message.ceil_char_boundary(message.len() - kept), GAP);
        message.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    fn cleaned(text: &str) -> String {
        let mut text = text.to_owned();
        super::clean(&mut text);
        text
    }

    #[test]
    fn a_credential_goes_and_the_rest_stays() {
        for (text, secret) in [
            ("proxyconnect http://svc:X@proxy.example.com:3128: refused", "hunter2"),
            ("proxyconnect http://svc:X@proxy.example.com: refused", "p@ss:w0rd!"),
            ("proxyconnect http://me%40corp:X@proxy.example.com: refused", "a/b+c"),
            ("clone https://X@git.example.com/a", "glpat-123"),
            ("invalid proxy \"svc:X@proxy.example.com:3128\"", "hunter2"),
            ("Get \"https://b.example.com/x?X-Amz-Credential=X&X-Amz-Signature=X&part=1\": EOF", "a%2Fb"),
            (r"https://b.example.com/x?sv=1\u0026sig=X\u0026se=2", "abc%3D"),
            ("AccountKey=X; --password='X', client_secret=X.", "a/b=="),
            (r#"body {\"access_token\": \"X\", "auth":"X"}"#, "a b"),
            ("with Authorization: Bearer X: refused", "opaque"),
            ("map[Authorization:[Basic X]]", "dXNlcjpwdw=="),
            ("sent bearer X.", "abc123"),
            ("token X expired", "sha256~a-B_c"),
            ("token X expired", "eyJhbGciOi.eyJzdWIi.c2ln"),
            ("-----BEGIN RSA PRIVATE KEY-----X-----END", "\nMIIE\nabc\n"),
        ] {
            let expected = text.replace("X-Amz", "x-amz").replace('X', "REDACTED");
            assert_eq!(cleaned(&text.replace("X-Amz", "x-amz").replace('X', secret)), expected);
            assert_eq!(cleaned(&expected), expected);
        }
    }

    #[test]
    fn what_only_resembles_one_stays() {
        for text in [
            "pulling docker://mirror.example.com:5000/ocp/release@sha256:0123abcd: manifest unknown",
            "pulling docker://release:4.20@sha256:0123 and release:4.20@sha256:0123",
            "invalid bearer token, incorrect user name or password: secret \"pull\" not found",
            "Post \"https://hook.a.svc:443/v?timeout=10s\": taint key=value; mail admin@example.com",
            "Get \"https://api.example.com:6443/users/admin@example.com\": EOF",
        ] {
            assert_eq!(cleaned(text), text);
        }
    }
}
