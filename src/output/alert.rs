//! What an alert says about an upgrade in trouble. It becomes labels, so time alone does not change it.

use super::summary;
use crate::model::Report;
use crate::model::report::{Finding, LinkKind, Phase, Trouble, Verdict};
use crate::prose;

/// With the cluster's name before it, it fits the title of a notification.
const LONGEST_SUMMARY: usize = 200;
/// In bytes. Red Hat's example of `enforcedLabelValueLengthLimit` is 600, and one longer value fails the whole scrape.
pub const LONGEST_LABEL: usize = 599;
/// A stat panel shrinks its text to fit.
const LONGEST_AWAITED: usize = 48;

pub struct Words {
    /// It follows the cluster's name.
    pub summary: String,
    pub description: String,
    pub remedy: String,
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

    let remedy = report.cause().and_then(|cause| cause.remedy.clone()).unwrap_or_default();
    Some(Words { summary: prose::excerpt(&summary, LONGEST_SUMMARY), description: description(report), remedy })
}

/// The command is always whole. If the rest does not fit, the chain goes first, since the summary has its end.
fn description(report: &Report) -> String {
    let next = match report.cause().map(|cause| &cause.next) {
        Some(next) if next.changes_cluster => format!("Next (it changes the cluster): `{}`", next.text),
        Some(next) => format!("Next: `{}`", next.text),
        None => "Next: `oc describe clusterversion version`".into(),
    };
    let room = LONGEST_LABEL.saturating_sub(next.len() + 1);
    let chain = summary::waiting_on(report).map(|chain| format!("Waiting on {chain}. ")).unwrap_or_default();
    let cause = report
        .cause_in_timeless_words()
        .map(|words| format!("{}: {words}", summary::cause_label(report)))
        .unwrap_or_default();
    let words = if chain.len() + cause.len() <= room || cause.is_empty() { chain + &cause } else { cause };
    format!("{} {next}", prose::excerpt_within(&words, room))
}

/// What the upgrade is waiting on, in a few words. `None` if that is not known.
pub fn awaited(report: &Report) -> Option<String> {
    let list = |names: Vec<&str>, noun: &str, prefix: &str| {
        let all = format!("{prefix}{}", names.join(", "));
        if all.len() <= LONGEST_AWAITED || names.len() == 1 {
            all
        } else {
            format!("{}, such as {}", prose::count(names.len(), noun), names[0])
        }
    };
    let named =
        |kind| Vec::from_iter(report.chain.iter().filter(|link| link.kind == kind).map(|link| link.name.as_str()));
    let (operators, pools) = (named(LinkKind::Operator), named(LinkKind::Pool));
    let pool_prefix = format!(
        "{}pool{} ",
        if report.verdict == Verdict::Paused { "paused " } else { "" },
        if pools.len() > 1 { "s" } else { "" }
    );
    Some(match report.phase? {
        Phase::Idle => "no upgrade is running".into(),
        Phase::Requested if report.verdict == Verdict::Refused => "a release that the cluster accepts".into(),
        Phase::Requested => "the release to be downloaded".into(),
        _ if !pools.is_empty() => list(pools, "pool", &pool_prefix),
        _ if !operators.is_empty() => list(operators.into_iter().map(summary::subject).collect(), "operator", ""),
        _ => return None,
    })
}

/// Where the control plane's update stood when the cluster was last seen.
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
    let words = match cause.reason {
        Trouble::BudgetAtZero => "PDB allows no disruption",
        Trouble::SuspectBudget => "suspected PDB",
        Trouble::SickReplica => "a replica is not ready",
        Trouble::OverlappingBudgets => "overlapping PDBs",
        Trouble::BudgetOutdated => "PDB status is out of date",
        Trouble::BudgetSyncFailed => "PDB cannot count its pods",
        Trouble::NotMigrated => "VM has not migrated",
        Trouble::NotMigratable => "VM cannot migrate",
        Trouble::WrongScc => "wrong SCC",
        Trouble::WentBack => "version went back",
        other => &other.as_str().replace('_', " "),
    };
    format!(" ({words})")
}
