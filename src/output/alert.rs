//! What an alert says about an upgrade in trouble. It becomes labels, so time alone does not change it.

use super::summary;
use crate::model::Report;
use crate::model::report::{Finding, Verdict};
use crate::prose;

/// With the cluster's name before it, it fits the title of a notification.
const LONGEST_SUMMARY: usize = 200;
const LONGEST_CAUSE: usize = 1200;

pub struct Words {
    /// It follows the cluster's name.
    pub summary: String,
    pub description: String,
}

pub fn words(report: &Report) -> Option<Words> {
    let state = match report.verdict {
        Verdict::Slow => "is slow",
        Verdict::Stalled => "has stalled",
        Verdict::Refused => "was refused",
        Verdict::Ok | Verdict::Paused | Verdict::Unknown => return None,
    };
    let target = report.target.as_ref().map(|target| format!(" to {target}")).unwrap_or_default();
    let summary = format!("Upgrade{target} {state}{}{}", place(report), report.cause().map(reason).unwrap_or_default());

    let mut sentences = Vec::from_iter(summary::waiting_on(report).map(|chain| format!("Waiting on {chain}.")));
    if let Some(words) = report.cause_in_timeless_words() {
        sentences.push(format!("{}: {}", summary::cause_label(report), prose::excerpt(&words, LONGEST_CAUSE)));
    }
    sentences.push(match report.cause().map(|cause| &cause.next) {
        Some(next) if next.changes_cluster => format!("Next (it changes the cluster): `{}`", next.text),
        Some(next) => format!("Next: `{}`", next.text),
        None => "Next: `oc describe clusterversion version`".into(),
    });
    Some(Words { summary: prose::excerpt(&summary, LONGEST_SUMMARY), description: sentences.join(" ") })
}

/// The last two steps of the chain.
fn place(report: &Report) -> String {
    let steps = summary::chain_steps(report);
    if steps.is_empty() || report.verdict == Verdict::Refused {
        return String::new();
    }
    format!(" on {}", steps[steps.len().saturating_sub(2)..].join(" → "))
}

fn reason(cause: &Finding) -> String {
    format!(" ({})", cause.reason.as_str().replace('_', " "))
}
