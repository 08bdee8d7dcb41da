//! Turns rows into the objects that they stand for, with no more in them than the rows show.

use super::row::Row;
use crate::prose;
use crate::resource::cluster_version::{HistoryEntry, UpdateState};
use crate::resource::condition::{Condition, Conditions, Status, Type};
use crate::resource::{
    ClusterOperator, ClusterVersion, Kind, Node, Object, Pool, cluster_operator, progressing, version,
};
use jiff::Timestamp;

pub fn from_rows(rows: &[Row], at: Timestamp, notes: &mut Vec<String>) -> Vec<Object> {
    let operators = || rows.iter().filter(|row| row.kind == Kind::ClusterOperator);
    // The API server's operator is in every release, so unlike a third party's, its version is a release.
    let api_server = operators().find(|row| row.name == "kube-apiserver").map(|row| row.version.as_str());
    let ambiguous: Vec<_> = operators().filter(|row| row.is_ambiguous).map(|row| &row.name).collect();
    if !ambiguous.is_empty() {
        notes.push(format!(
            "Some cells of {} are empty and the columns are not aligned, so its conditions are unknown.",
            prose::names(ambiguous, 5)
        ));
    }
    let objects = rows.iter().filter_map(|row| match row.kind {
        Kind::ClusterVersion => {
            let cluster_version = cluster_version(row, at, api_server);
            let at_rest = cluster_version.status.history.first().is_some_and(HistoryEntry::is_completed);
            if at_rest && api_server.is_some_and(|newer| version::is_older(&row.version, newer)) {
                notes.push("The ClusterVersion row is older than the operator rows, and was left out.".into());
                return None;
            }
            Some(cluster_version.into())
        }
        Kind::ClusterOperator => Some(operator(row, at).into()),
        Kind::Pool => Some(pool(row).into()),
        _ => Some(node(row).into()),
    });
    objects.collect()
}

fn conditions(row: &Row, types: &[Type]) -> Conditions {
    let cells = types.iter().enumerate().filter_map(|(index, r#type)| {
        Some(Condition { r#type: *r#type, status: row.flag(index)?, ..Condition::default() })
    });
    Conditions(cells.collect())
}

fn since(row: &Row, at: Timestamp) -> Option<Timestamp> {
    at.checked_sub(row.since?).ok()
}

fn cluster_version(row: &Row, at: Timestamp, api_server: Option<&str>) -> ClusterVersion {
    let message = prose::excerpt(&row.message, usize::MAX);
    let progressing = row.flag(1) == Some(Status::True);
    let moved = api_server.filter(|version| *version != row.version);
    let target = match progressing::release(&message) {
        // A STATUS that is cut in mid-version ends with it.
        Some(cut) if message.ends_with(cut) && !progressing && row.version.starts_with(cut) => &row.version,
        Some(cut) if message.ends_with(cut) => moved.filter(|version| version.starts_with(cut)).unwrap_or(cut),
        Some(release) => release,
        None if progressing => moved.unwrap_or_default(),
        None => &row.version,
    };
    let invalid = progressing::says_invalid(&message);
    let entry = |state, version: &str| HistoryEntry { state, version: version.into(), ..HistoryEntry::default() };

    let mut cluster_version = ClusterVersion::default();
    cluster_version.metadata.name.clone_from(&row.name);
    let status = &mut cluster_version.status;
    if row.version.is_empty() || target != row.version || (progressing && !invalid) {
        status.history.push(HistoryEntry { started_time: since(row, at), ..entry(UpdateState::Partial, target) });
    }
    if !row.version.is_empty() {
        let completion_time = since(row, at).filter(|_| status.history.is_empty());
        status.history.push(HistoryEntry { completion_time, ..entry(UpdateState::Completed, &row.version) });
    }
    let says = |r#type, holds| Condition { message: message.clone(), ..Condition::new(r#type, holds, since(row, at)) };
    status.conditions.0.push(says(Type::Progressing, progressing));
    status.conditions.0.extend(invalid.then(|| says(Type::Invalid, true)));
    cluster_version
}

fn operator(row: &Row, at: Timestamp) -> ClusterOperator {
    let mut operator = ClusterOperator::default();
    operator.metadata.name.clone_from(&row.name);
    operator.status.versions =
        vec![cluster_operator::Version { name: "operator".into(), version: row.version.clone() }];
    operator.status.conditions = conditions(row, &[Type::Available, Type::Progressing, Type::Degraded]);
    let conditions = &mut operator.status.conditions.0;
    // SINCE dates AVAILABLE alone, and MESSAGE is that of the worst condition.
    conditions.iter_mut().filter(|c| c.r#type == Type::Available).for_each(|c| c.last_transition_time = since(row, at));
    let worst = [(Type::Available, Status::False), (Type::Degraded, Status::True), (Type::Progressing, Status::True)]
        .iter()
        .find_map(|(r#type, status)| conditions.iter().position(|c| c.r#type == *r#type && c.status == *status));
    if let Some(index) = worst {
        conditions[index].message = prose::excerpt(&row.message, usize::MAX);
    }
    operator
}

fn pool(row: &Row) -> Pool {
    let mut pool = Pool::default();
    pool.metadata.name.clone_from(&row.name);
    pool.spec.node_selector.match_labels = [role_label(&row.name)].into_iter().collect();
    // A layered pool that has failed is neither Updated nor Updating either.
    pool.spec.paused = (0..3).all(|column| row.flag(column) == Some(Status::False));
    pool.status.conditions = conditions(row, &[Type::Updated, Type::Updating, Type::Degraded]);
    if let [total, _ready, updated, degraded] = row.counts[..] {
        let status = &mut pool.status;
        (status.machine_count, status.updated_machine_count, status.degraded_machine_count) =
            (total, updated, degraded);
    }
    pool
}

fn node(row: &Row) -> Node {
    let mut node = Node::default();
    node.metadata.name.clone_from(&row.name);
    let roles = row.roles.iter().map(|role| if role == "control-plane" { "master" } else { role });
    node.metadata.labels = roles.map(role_label).collect();
    node.spec.unschedulable = row.message.contains("SchedulingDisabled");
    node.status.conditions.0.push(Condition::new(Type::Ready, row.message.starts_with("Ready"), None));
    node.status.node_info.kubelet_version.clone_from(&row.version);
    node
}

/// By convention a pool selects the role of its own name.
fn role_label(role: &str) -> (String, &'static str) {
    (format!("node-role.kubernetes.io/{role}"), "")
}
