//! What the ClusterVersion's Progressing message says, in every shape from 4.1 on.

use regex_lite::Regex;
use std::sync::LazyLock;

const OPENINGS: [&str; 6] = [
    "Working towards ",
    "Unable to apply ",
    "Cluster version is ",
    "Error while reconciling ",
    "Stopped at ",
    "Reconciling ",
];

/// What can follow the release. `LIST` stands for operators' names, and `WAIT` for the first of these.
const ENDINGS: &[&str] = &[
    r"waiting (?:up to \d+ minutes )?on LIST(?: over \d+ minutes(?: and LIST over \d+ minutes)?(?: which is longer than expected)?)?",
    r"(?:\d+ of \d+ done(?: \(\d+% complete\)?)?|\d+% complete)(?:, WAIT)?",
    r"wait has exceeded(?: \d+ minutes for these operators: LIST)?",
    r"the cluster operator LIST(?: has not yet successfully rolled out| is not available| is degraded| does not declare expected versions)?",
    r"some cluster operators (?:have not yet rolled out|are not available|are degraded)",
    r"the workload [a-z0-9-]+/[a-z0-9-]+(?: cannot roll out| has not yet successfully rolled out)?",
    r"(?:LIST has an unknown error|an unknown error has occurred): \w+",
    r"the control plane is (?:down or not responding|reporting an internal error|overloaded and is not accepting updates)",
    "downloading update|an error occurred|the cluster version is invalid|the update could not be applied",
    "could not download the update|the image may not be safe to use|it may not be safe to apply this update",
    "the contents of the update are invalid|some resources could not be updated|the server is rejecting updates",
    "some cluster configuration is invalid|a required extension is not available to update",
    "could not authenticate to the server|someone else is updating this resource",
];

/// The Progressing message that `text` starts with. Its shapes are few, so whatever follows it is left out.
pub fn sentence(text: &str) -> Option<&str> {
    static SENTENCE: LazyLock<Regex> = LazyLock::new(|| {
        let endings = ENDINGS.join("|").replace("WAIT", ENDINGS[0]).replace("LIST", "NAME(?:, NAME)*");
        let pattern = format!(r#"^(?:{})[^ "',]*[^ "',:.)\]}}](?:: (?:{endings}))?"#, OPENINGS.join("|"));
        Regex::new(&pattern.replace("NAME", "[a-z](?:[a-z0-9-]*[a-z0-9])?")).expect("the pattern is fixed")
    });
    let has_opening = OPENINGS.iter().any(|opening| text.starts_with(opening));
    if has_opening { SENTENCE.find(text).map(|found| found.as_str()) } else { None }
}

/// The release that the message is about: a version, or a pull spec with colons in it.
pub fn release(message: &str) -> Option<&str> {
    let rest = OPENINGS.iter().find_map(|opening| message.strip_prefix(opening))?;
    Some(rest.split_whitespace().next()?.trim_end_matches(':'))
}

/// The operators that the cluster-version operator says it waits for: the earliest unhealthy ones, not the cause.
pub fn named_operators(message: &str) -> Vec<&str> {
    let list_after = [" minutes on ", "waiting on ", "for these operators: ", "the cluster operator ", "minutes and "];
    let mut lists: Vec<&str> = list_after.iter().filter_map(|words| Some(message.split_once(words)?.1)).collect();
    if let Some((opening, _)) = message.split_once(" has an unknown error: ClusterOperator") {
        lists.extend(opening.rsplit_once(": ").map(|(_, list)| list));
    }

    let mut names = Vec::new();
    for list in lists {
        for word in list.split_whitespace() {
            let name = word.trim_end_matches(',');
            if !name.is_empty() && name.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.')) {
                names.push(name);
            }
            if !word.ends_with(',') {
                break;
            }
        }
    }
    names.sort_unstable();
    names.dedup();
    names
}

/// The cluster's own figure. It counts manifests, and starts again with each pass.
pub fn reported_progress(message: &str) -> Option<f64> {
    let (before, _) = message.split_once("% complete")?;
    let percent: u8 = before.rsplit([' ', '(']).next()?.parse().ok()?;
    (percent <= 100).then(|| f64::from(percent) / 100.0)
}

pub fn says_downloading(message: &str) -> bool {
    message.contains(": downloading update")
}

/// How releases without a ReleaseAccepted condition say that they refused.
pub fn says_refused(message: &str) -> bool {
    [
        "could not download the update",
        "the image may not be safe to use",
        "it may not be safe to apply this update",
        "the contents of the update are invalid",
        "Precondition \"",
        "The update cannot be verified",
    ]
    .iter()
    .any(|words| message.contains(words))
}

pub fn says_invalid(message: &str) -> bool {
    message.contains("the cluster version is invalid")
}

pub fn says_overdue(message: &str) -> bool {
    message.contains("wait has exceeded") || message.contains("longer than expected")
}

pub fn says_applying(message: &str) -> bool {
    message.starts_with("Working towards") || says_unable(message)
}

pub fn says_unable(message: &str) -> bool {
    message.starts_with("Unable to apply")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_gives_its_operators() {
        for (tail, expected) in [
            ("106 of 863 done (12% complete), waiting on etcd, kube-apiserver", "etcd kube-apiserver"),
            ("13% complete, waiting up to 40 minutes on dns, network", "dns network"),
            ("waiting on a, b over 30 minutes which is longer than expected", "a b"),
            (
                "waiting on a over 30 minutes and machine-config over 90 minutes which is longer than expected",
                "a machine-config",
            ),
            ("wait has exceeded 40 minutes for these operators: a, b", "a b"),
            ("the cluster operator console has not yet successfully rolled out", "console"),
            ("a, b has an unknown error: ClusterOperatorsDegraded", "a b"),
            ("some cluster operators are not available", ""),
            ("an unknown error has occurred: MultipleErrors", ""),
            ("the workload a/b cannot roll out", ""),
        ] {
            assert_eq!(named_operators(&format!("Unable to apply 4.2.0: {tail}")).join(" "), expected, "{tail}");
        }
    }

    #[test]
    fn a_release_may_hold_colons() {
        assert_eq!(release("Working towards r.example:5000/ocp:x: downloading update"), Some("r.example:5000/ocp:x"));
    }

    #[test]
    fn both_styles_of_percentage_are_read() {
        assert_eq!(reported_progress("Working towards 4.2.0: 13% complete"), Some(0.13));
        assert_eq!(reported_progress("Working towards 4.9.0: 106 of 863 done (12% complete)"), Some(0.12));
        assert_eq!(reported_progress("Unable to apply 4.9.0: an error occurred"), None);
    }
}
