//! The verdict for a paste, or for files that lack an essential kind. Only the clear cases get an answer.

use crate::model::progress::status::clock::{Clock, Verdict};
use crate::model::progress::status::pool::Pool;
use crate::model::progress::status::situation::Situation;
use crate::model::progress::status::verdict::{Judgement, Reason};
use crate::model::progress::status::{Status, clocks};
use crate::model::view::operator::Operator;
use crate::resource::progressing;
use jiff::SignedDuration;

/// An upgrade that has been `Unable to apply` this long is stalled, and so is one whose awaited operator has been
/// unavailable this long, whatever else a paste lacks.
const HOPELESS_AFTER: SignedDuration = SignedDuration::from_hours(3);

/// Replaces the clocks' `unknown`, where the input cannot date progress.
pub fn judge(status: &mut Status) {
    let (situation, awaited) = (&status.situation, &status.awaited);
    if situation.view.can_date_progress() || status.judgement.reason != Reason::Undated {
        return;
    }
    let clocks = clocks::running(situation, status.phase, awaited);
    let operators: Vec<_> = awaited.objects(situation).collect();
    status.judgement = match verdict(situation, &clocks, &operators, &awaited.pools) {
        _ if clocks.is_empty() => return,
        Verdict::Ok if !situation.time_is_a_guess() => Judgement::bare(Verdict::Ok, Reason::TooRecent),
        Verdict::Stalled => Judgement::bare(Verdict::Stalled, Reason::Overdue),
        _ => return,
    };
}

/// `operators` and `pools` are those that are awaited.
fn verdict(situation: &Situation, clocks: &[Clock], operators: &[&Operator], pools: &[Pool]) -> Verdict {
    let view = situation.view;
    let began = match &view.request {
        Some(request) if view.upgrade.is_applied() && pools.is_empty() => request.since,
        _ => view.upgrade.started.or(view.upgrade.completed()),
    };
    let older_than = |limit| situation.has_lasted(began, limit);
    let unhealthy =
        operators.iter().any(|operator| operator.is_unhealthy()) || pools.iter().any(|pool| pool.view.is_degraded());
    let is_long_unavailable = |operator: &Operator| {
        let since = operator.faults.iter().find(|fault| fault.name == "Available").and_then(|fault| fault.since);
        operator.lagging && situation.has_lasted(since, HOPELESS_AFTER)
    };
    let message = view.upgrade.message.as_str();

    if situation.past(began).is_some() && !clocks.iter().any(|clock| older_than(clock.slow_after)) {
        Verdict::Ok
    } else if progressing::says_overdue(message)
        || (unhealthy && clocks.iter().any(|clock| older_than(clock.limit.length)))
        || (older_than(HOPELESS_AFTER) && progressing::says_unable(message))
        || operators.iter().copied().any(is_long_unavailable)
    {
        Verdict::Stalled
    } else {
        Verdict::Unknown
    }
}
