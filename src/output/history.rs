//! The last upgrades of a cluster, or of several, as a table.

use super::document::{Document, Table, Tone};
use super::fleet::Row;
use super::{postmortem, summary};
use crate::model::History;
use crate::model::history::{Account, Outcome};
use crate::model::report::Verdict;
use crate::prose;

const HEADING: [&str; 5] = ["Upgrade", "Started (UTC)", "Outcome", "Total time", "Lost to stalls"];
const UNWATCHED: &str = "Upgrades that were not watched come from the ClusterVersion. It does not show their stalls, and it \
                         shows their workers only until the next upgrade.";

pub fn document(history: &History) -> Document {
    let mut document = Document::default();
    let of = summary::cluster(&history.cluster).map(|name| format!(" of {name}")).unwrap_or_default();
    if history.upgrades.is_empty() {
        document.line(Tone::Strong, format!("No upgrade{of} is known."), "");
    } else {
        document.line(Tone::Strong, format!("The last upgrades{of}, newest first"), "");
        document.table(Table::of(HEADING, history.upgrades.iter().map(cells)));
    }
    document.gap();
    let requests = prose::names(history.requests.iter().filter_map(|request| request.target.as_ref()), 10);
    document.fields(
        "Withdrawn",
        (!requests.is_empty()).then(|| format!("These requests ended before anything was applied: {requests}.")),
    );
    document.fields("Note", history.upgrades.iter().any(is_unwatched).then(|| UNWATCHED.to_owned()));
    document
        .fields("Next", (!history.upgrades.is_empty()).then(|| "`history VERSION` prints one post-mortem.".to_owned()));
    document
}

/// One row for each upgrade of each cluster.
pub fn of_fleet(clusters: &[Row<History>]) -> Document {
    let mut document = Document::default();
    let upgrades =
        clusters.iter().flat_map(|row| row.report.iter().flat_map(|each| &each.upgrades).map(move |each| (row, each)));
    let counts = (prose::count(upgrades.clone().count(), "upgrade"), prose::count(clusters.len(), "cluster"));
    document.line(Tone::Strong, format!("{} of {}", counts.0, counts.1), "");
    let rows = upgrades.clone().map(|(row, account)| {
        let [upgrade, started, outcome, total, lost] = cells(account);
        [row.context.clone(), upgrade, started, outcome, total, lost]
    });
    let [upgrade, started, outcome, total, lost] = HEADING;
    document.table(Table::of(["Cluster", upgrade, started, outcome, total, lost], rows));
    document.gap();
    document.fields("Note", upgrades.map(|(_, account)| account).any(is_unwatched).then(|| UNWATCHED.to_owned()));
    super::fleet::add_errors(&mut document, clusters);
    document
}

pub fn cells(account: &Account) -> [String; 5] {
    let [from, target] = [&account.from, &account.target].map(|release| release.as_deref().unwrap_or("unknown"));
    let total = account.seconds.map(|seconds| postmortem::at_least(seconds, account.seconds_is_lower_bound));
    let so_far = if account.outcome == Outcome::Unfinished { " when last seen" } else { "" };
    let lost = match account.seconds_of(Verdict::Stalled) {
        _ if is_unwatched(account) => "not watched".into(),
        0 => "none seen".into(),
        _ => postmortem::cost(account, Verdict::Stalled),
    };
    [
        format!("{from} → {target}"),
        account.started_at.map(|time| time.strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default(),
        account.outcome.as_str().to_owned(),
        total.unwrap_or("unknown".into()) + so_far,
        lost,
    ]
}

fn is_unwatched(account: &Account) -> bool {
    account.watched_from.is_none()
}
