//! What the report cannot see, and what would let it.

use super::drain;
use super::levels::MACHINE_CONFIG;
use super::memory::Memory;
use super::reading::Reading;
use super::report::{Phase, Source, SourceState};
use crate::resource::Kind;
use crate::snapshot::{Origin, Sight, Snapshot};

/// The watched resources. Files have none: they are not a connection that can be up or down.
pub fn sources(snapshot: &Snapshot) -> Vec<Source> {
    let watched = Kind::watched().filter(|_| snapshot.origin.is_continuous());
    let source = |kind: Kind| {
        let (state, lost_at) = match snapshot.sight.get(&kind) {
            Some(Sight::Current { .. }) => (SourceState::Up, None),
            Some(Sight::Lost { since, loss }) if loss.forbidden => (SourceState::Forbidden, Some(*since)),
            Some(Sight::Lost { since, .. }) => (SourceState::Down, Some(*since)),
            None if kind.is_essential() || snapshot.sight.is_empty() => (SourceState::Down, None),
            Some(Sight::Absent) | None => (SourceState::Absent, None),
        };
        let malformed = snapshot.malformed.keys().filter(|(of, _)| *of == kind).count();
        Source { resource: kind.resource(), state, lost_at, malformed }
    };
    watched.map(source).collect()
}

pub fn notes(reading: &Reading, memory: &Memory) -> Vec<String> {
    let mut notes = lost(reading.snapshot);
    notes.extend(missing(reading).into_iter().map(str::to_owned));
    if drain::long_drains(reading, memory).next().is_some() {
        notes.extend(undiagnosed_drain(reading.snapshot));
    }
    notes
}

/// One note for each cause: an outage takes all four resources at once.
fn lost(snapshot: &Snapshot) -> Vec<String> {
    let mut causes: Vec<(&str, Vec<&str>)> = Vec::new();
    for kind in Kind::watched() {
        let Some(Sight::Lost { loss, .. }) = snapshot.sight.get(&kind) else { continue };
        match causes.iter_mut().find(|(why, _)| *why == loss.why) {
            Some((_, resources)) => resources.push(kind.resource()),
            None => causes.push((&loss.why, vec![kind.resource()])),
        }
    }
    let note = |(why, resources): (&str, Vec<&str>)| match why {
        "" => format!("Cannot see {}.", resources.join(", ")),
        why => format!("Cannot see {}: {why}.", resources.join(", ")),
    };
    causes.into_iter().map(note).collect()
}

fn missing(reading: &Reading) -> Vec<&'static str> {
    let snapshot = reading.snapshot;
    let at_rest = reading.upgrade.is(Phase::Idle);
    let one_look = !snapshot.origin.is_continuous();
    let pasted = snapshot.origin == Origin::Tables;
    let has_pool_api =
        snapshot.operators.contains_key(MACHINE_CONFIG) || snapshot.operators.is_empty() || reading.operators.partial;
    let pools_matter = at_rest || reading.operators.waits_on_machine_config();
    let unfinished_pool = reading.pools.iter().any(|pool| pool.updated < pool.total);
    [
        (
            pasted && !at_rest,
            "Pasted tables have no history and almost no times, so they cannot show when the upgrade last moved. \
             For a firm verdict, pass `oc get clusterversion,co,mcp,nodes -o yaml`.",
        ),
        (
            one_look && snapshot.cluster_version.is_none(),
            "The input has no ClusterVersion, so the upgrade's age is unknown and its target is at best the newest \
             operator version. Add `oc get clusterversion`.",
        ),
        (
            one_look && snapshot.operators.is_empty() && !at_rest,
            "The input has no ClusterOperators, so it cannot show how far the upgrade is. Add `oc get co`.",
        ),
        (
            reading.operators.partial && !snapshot.operators.is_empty(),
            "The input lists only some operators. Missing ones are not counted as done, and may be the real blockers.",
        ),
        (
            one_look && snapshot.pools.is_empty() && has_pool_api && pools_matter,
            "The input has no MachineConfigPools, so it cannot show whether nodes are still updating. Add \
             `oc get mcp`.",
        ),
        (
            snapshot.sight.get(&Kind::Pool) == Some(&Sight::Absent),
            "This cluster has no machineconfigpools API, as is normal for a hosted one; its nodes update separately.",
        ),
        (
            !pasted && reading.pools.iter().any(|pool| pool.rolling && !pool.by_nodes),
            "Without every Node, pools are judged by their own counts, which name no node and carry no times.",
        ),
        (
            reading.upgrade.is(Phase::ControlPlane) && reading.upgrade.is_invisible_in_versions(),
            "This update keeps the version, so operator versions cannot show how far it is.",
        ),
        (
            one_look && reading.upgrade.is(Phase::Requested) && reading.upgrade.started.is_none(),
            "Nothing dates the request. The cluster-version operator answers within minutes; if it has not, \
             check that it runs.",
        ),
        (
            pasted && at_rest && unfinished_pool,
            "A pool is unfinished. Only kubelet versions (`oc get nodes`) can tie that to an upgrade, and \
             these do not.",
        ),
    ]
    .into_iter()
    .filter_map(|(applies, note)| applies.then_some(note))
    .collect()
}

fn undiagnosed_drain(snapshot: &Snapshot) -> Option<String> {
    match snapshot.sight.get(&Kind::Pod) {
        Some(Sight::Lost { loss, .. }) if loss.forbidden => Some(
            "A drain is taking long. Granting `list` on pods and poddisruptionbudgets (the drain-diagnosis component) \
             would let this report name the budget that blocks it."
                .into(),
        ),
        Some(Sight::Lost { loss, .. }) => Some(format!("A drain is taking long, and its pods cannot be listed: {}.", loss.why)),
        _ if snapshot.origin == Origin::Files && (snapshot.pods.is_empty() || snapshot.budgets.is_empty()) => Some(
            "A drain is taking long. Add `oc get pods,poddisruptionbudgets -A -o yaml` to the input to name the budget \
             that blocks it."
                .into(),
        ),
        _ => None,
    }
}
