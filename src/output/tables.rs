//! The tables of `status --details`.

use super::document::Table;
use super::summary::{ago, updated_nodes};
use crate::model::Report;
use crate::model::details::{Details, Node};
use crate::model::report::{Activity, NodeState, Operator, Pool, Stuck};
use crate::prose;
use jiff::Timestamp;

pub fn operators(report: &Report) -> Table {
    let condition = |stuck: &Stuck| {
        let state = if stuck.condition == "Available" { "Unavailable" } else { stuck.condition };
        let code = stuck.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        format!("{state} {}{code}", age(report, stuck.since)).trim_end().to_owned()
    };
    let row = |operator: &Operator| {
        [
            operator.name.clone(),
            operator.version.clone().unwrap_or_default(),
            operator.state.as_str().into(),
            operator.level.map(|level| level.to_string()).unwrap_or_default(),
            prose::names(operator.stuck.iter().map(condition), operator.stuck.len()),
        ]
    };
    let mut operators: Vec<_> = report.operators.iter().collect();
    operators.sort_by_key(|operator| (operator.level.is_none(), operator.level));
    Table::of(["Operator", "Version", "State", "Level", "Conditions"], operators.into_iter().map(row))
}

pub fn pools(report: &Report, details: &Details) -> Table {
    let row = |pool: &Pool| {
        let nodes = details.nodes.iter().filter(|node| node.pool.as_ref() == Some(&pool.name));
        // An input may have pools without their nodes.
        let count = |test: fn(&Node) -> bool| match nodes.clone().next() {
            Some(_) => nodes.clone().filter(|node| test(node)).count().to_string(),
            None => String::new(),
        };
        [
            format!("{}{}", pool.name, if pool.paused { " (paused)" } else { "" }),
            updated_nodes(pool),
            count(|node| node.state == NodeState::Updating),
            count(|node| node.step == Some(Activity::Draining)),
            pool.degraded.to_string(),
            count(|node| node.unavailable.is_some()),
            pool.max_unavailable.to_string(),
            age(report, pool.last_progress_at),
        ]
    };
    let heading = ["Pool", "Updated", "Updating", "Draining", "Degraded", "Unavailable", "At once", "Last progress"];
    Table::of(heading, report.pools.iter().map(row))
}

pub fn nodes(report: &Report, details: &Details) -> Table {
    let row = |node: &Node| {
        [
            node.name.clone(),
            node.pool.clone().unwrap_or_default(),
            node.state.as_str().into(),
            node.step.map(Activity::as_str).unwrap_or_default().into(),
            node.unavailable.unwrap_or_default().into(),
            age(report, node.since),
            node.kubelet.clone().unwrap_or_default(),
            node.configuration.clone().unwrap_or_default(),
        ]
    };
    let heading = ["Node", "Pool", "State", "Step", "Unavailable", "Since", "Kubelet", "Configuration"];
    Table::of(heading, details.nodes.iter().map(row))
}

fn age(report: &Report, time: Option<Timestamp>) -> String {
    time.map(|time| ago(report, time)).unwrap_or_default()
}
