//! When each stage, operator and pool began and ended.

use super::account::{Account, Span, length};
use crate::model::status::phase::Phase;
use crate::model::status::stages::{self, StageState};
use crate::model::status::{Status, finished};

/// Adds what the ledger knows now. A time that was seen earlier stays, as a restarted ledger has only estimates.
pub fn keep(account: &mut Account, status: &Status) {
    let situation = &status.situation;
    // A request for the next release says nothing of this one.
    let phase = status.phase.map(|phase| if phase == Phase::Requested { Phase::Idle } else { phase });
    let level_starts = stages::level_starts(situation);
    for stage in stages::stages(situation, phase, &status.awaited) {
        let is_done = stage.state == StageState::Done;
        merge(&mut account.stages, Span::new(stage.name, is_done, stage.started_at, stage.finished_at));
        for operator in stage.operators.iter().filter_map(|name| situation.facts.operators.get(name)) {
            let is_done = finished::has_finished(situation, operator);
            let (began, ended) =
                (level_starts.get(&operator.level).copied(), finished::finished_at(situation, operator));
            merge(&mut account.operators, Span::new(operator.name(), is_done, began, ended).within(stage.name));
        }
    }
    for pool in situation.ledger.pools.iter().filter(|pool| pool.facts.total > 0) {
        let is_done = !pool.pending && situation.ledger.rollout.has_begun();
        merge(&mut account.pools, Span::new(pool.name(), is_done, pool.started_at, pool.finished_at));
    }
}

fn merge(spans: &mut Vec<Span>, new: Span) {
    let Some(known) = spans.iter_mut().find(|known| known.name == new.name) else { return spans.push(new) };
    known.started_at = known.started_at.or(new.started_at);
    known.finished_at = known.finished_at.or(new.finished_at).filter(|_| new.done);
    known.done = new.done;
}

/// The time for which an operator held the upgrade belongs to its own stage, and not to the one that had to wait.
pub fn fit_stages_to_operators(account: &mut Account) {
    for stage in &mut account.stages {
        let members = account.operators.iter().filter(|operator| operator.within.as_ref() == Some(&stage.name));
        let began = members.clone().filter_map(|operator| operator.started_at).min();
        if stage.done {
            stage.started_at = stage.started_at.map(|own| began.map_or(own, |began| began.max(own)));
            stage.finished_at = stage.finished_at.max(members.filter_map(|operator| operator.finished_at).max());
        } else {
            stage.started_at = began;
        }
        stage.seconds = length(stage.started_at, if stage.done { stage.finished_at } else { Some(account.until) });
    }
}
