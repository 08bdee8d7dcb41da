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

/// Where the control plane's update stood when the cluster went out of sight.
pub fn last_step(report: &Report) -> Option<String> {
    report.lost_in_control_plane_at?;
    if let Some(known) = &report.last_known {
        let stage = known
            .upgrade
            .stages
            .iter()
            .find(|stage| !stage.done)
            .map(|stage| format!(" at the stage \"{}\"", stage.name));
        let target = known.upgrade.target.as_deref().unwrap_or("an unknown release");
        return Some(format!("The upgrade to {target} was under way{}.", stage.unwrap_or_default()));
    }
    let target = report.target.as_deref().unwrap_or("an unknown release");
    let done = report.progress.map_or("under way".into(), |ratio| format!("{} complete", prose::percent(ratio)));
    let awaited = summary::waiting_on(report).map(|chain| format!(", waiting on {chain}")).unwrap_or_default();
    let mut words = format!("The upgrade to {target} was {done}{awaited}.");
    let pools = report.pools.iter().filter(|pool| report.waiting_on_pools.contains(&pool.name));
    if let Some(node) = pools.flat_map(|pool| &pool.in_flight).next() {
        words += &format!(" Node {} was {}.", node.name, node.step.as_str());
    }
    Some(words)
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
