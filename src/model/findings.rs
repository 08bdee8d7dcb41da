//! What is wrong, and which command to run next. Causes come first: budget, node, pool, operator.

mod nodes;
mod operators;
mod release;

use super::memory::Memory;
use super::reading::Reading;
use super::report::{Finding, FindingKind};
use super::verdict::Judgement;
use crate::prose;
use crate::resource::condition::Condition;
use crate::resource::non_empty;
use jiff::Timestamp;

/// Keeps the report small when a thousand nodes fail alike.
const MOST_OF_A_KIND: usize = 20;
const QUOTE_LENGTH: usize = 300;

pub fn all(reading: &Reading, memory: &Memory, judgement: &Judgement) -> Vec<Finding> {
    let mut findings = release::findings(reading);
    findings.extend(operators::findings(reading, memory, judgement));
    findings.extend(nodes::findings(reading, memory, judgement));
    findings.extend(malformed(reading));

    findings.sort_by(|a, b| (a.kind, &a.subject, !a.blocking).cmp(&(b.kind, &b.subject, !b.blocking)));
    findings.dedup_by(|a, b| (a.kind, &a.subject) == (b.kind, &b.subject));
    findings.sort_by_key(|finding| !finding.blocking);
    let mut kept = std::collections::BTreeMap::new();
    findings.retain(|finding| *kept.entry(finding.kind).and_modify(|count| *count += 1).or_insert(1) <= MOST_OF_A_KIND);
    findings
}

fn malformed(reading: &Reading) -> Vec<Finding> {
    let objects = reading.snapshot.malformed.iter().take(MOST_OF_A_KIND).map(|((kind, key), (why, _))| {
        let next = match key.split_once('/') {
            Some((namespace, name)) => format!("{} -n {}", prose::shell_word(name), prose::shell_word(namespace)),
            None => prose::shell_word(key).into(),
        };
        Finding::new(
            FindingKind::ObjectMalformed,
            &format!("{}/{key}", kind.resource()),
            format!("{} {key} could not be decoded and was skipped: {}.", kind.name(), quote(why)),
            format!("oc get {} {next} -o yaml", kind.resource()),
        )
    });
    objects.collect()
}

impl Finding {
    fn new(kind: FindingKind, subject: &str, message: String, next: impl Into<String>) -> Self {
        Self { kind, subject: subject.to_owned(), message, next: next.into(), blocking: false, node: None }
    }

    fn blocking(self, blocking: bool) -> Self {
        Self { blocking, ..self }
    }

    fn on_node(self, node: &str) -> Self {
        Self { node: Some(node.to_owned()), ..self }
    }
}

fn quote(text: &str) -> String {
    prose::excerpt(text, QUOTE_LENGTH).trim_end_matches('.').to_owned()
}

/// `: what the condition says`, or nothing.
fn explanation(condition: &Condition) -> String {
    non_empty(&condition.message)
        .or(non_empty(&condition.reason))
        .map_or_else(String::new, |text| format!(": {}", quote(text)))
}

/// ` for 12m`, or nothing.
fn lasting(reading: &Reading, since: Option<Timestamp>) -> String {
    reading.age(since).map_or_else(String::new, |age| format!(" for {}", prose::duration(age)))
}
