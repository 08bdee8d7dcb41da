//! The control plane's part of the journal: its milestones, its operators and their faults.

use super::dating::Dating;
use super::faults::Fault;
use super::reached::Reached;
use super::regressions::Regressions;
use super::rollouts::Rollouts;
use super::when::When;
use crate::model::view::ClusterView;
use crate::model::view::levels::MACHINE_CONFIG;
use crate::model::view::milestone::{Milestone, Step, Subject};
use crate::model::view::upgrade::{ManifestFailure, VERSION_OPERATOR_TRAILS_BY};
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeMap;

/// An operator's version can move this long before it says that it is working on its operand.
const OPERAND_SHOWS_WITHIN: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Debug, Default)]
pub struct ControlPlane {
    /// The last milestone of the upgrade or of an operator.
    pub progress: Option<When>,
    /// Those of the release, and any whose object was deleted while the upgrade still needed it.
    pub operators: BTreeMap<String, OperatorRecord>,
    pub regressions: Regressions,
    pub rollouts: Rollouts,
    /// The operators that the ClusterVersion's message names, and when that was seen to change.
    pub named: Vec<String>,
    pub named_since: Option<Timestamp>,
    /// The cluster-version operator's own failure to apply a manifest, or to roll out a Deployment.
    pub version_failure: Option<VersionFailure>,
}

#[derive(Clone, Debug, Default)]
pub struct OperatorRecord {
    /// Its run level. Of an operator that no known release has, the best that the ClusterVersion's messages have shown.
    pub level: u8,
    pub was_named: bool,
    pub is_deleted: bool,
    pub fault: Option<Fault>,
}

#[derive(Clone, Debug)]
pub struct VersionFailure {
    pub fault: Fault,
    /// The failure as the ClusterVersion last reported it.
    pub shown: ManifestFailure,
}

impl ControlPlane {
    pub(super) fn observe(
        &mut self,
        view: &ClusterView,
        reached: &mut Reached,
        settles: Option<Timestamp>,
        dating: Dating,
    ) {
        self.observe_operators(view, reached, dating);
        self.regressions.observe(view, dating);
        self.take_back_flips(reached, settles, dating.now);
        self.observe_milestones(view, reached, Some(dating.now) <= settles, dating);
        if self.named != view.operators.named {
            self.named.clone_from(&view.operators.named);
            self.named_since = dating.began(None);
        }
        self.observe_version_failure(view, dating);
    }

    fn observe_operators(&mut self, view: &ClusterView, reached: &Reached, dating: Dating) {
        let operators = &view.operators;
        // A release may drop an operator. The cluster-version operator then goes past its level without it.
        let is_passed = |level| {
            !view.upgrade.is_applying() || view.machine_config.at_work || operators.lowest_named_level() > Some(level)
        };
        self.operators.retain(|name, record| {
            record.is_deleted = operators.get(name).is_none();
            let has_finished = reached.furthest(&Subject::Operator(name.clone())) == Some(Step::Finished);
            let is_owed = !has_finished && (name == MACHINE_CONFIG || !is_passed(record.level));
            operators.get(name).map_or(is_owed, |operator| operator.counted)
        });
        for operator in operators.counted() {
            let record = self.operators.entry(operator.name.clone()).or_default();
            if operators.is_named(&operator.name) {
                record.level = operator.level;
                record.was_named = true;
            } else if !record.was_named {
                record.level = record.level.max(operator.level);
            }
            record.fault = Fault::after(record.fault, operator.faults.iter(), dating);
        }
    }

    /// An operator that goes back to its old version may have been flipping all along. If it seemed to finish just after
    /// the first look, then that was no progress, and neither was the turn that followed.
    fn take_back_flips(&self, reached: &mut Reached, settles: Option<Timestamp>, now: Timestamp) {
        for (name, _) in self.regressions.recent(now).filter(|(_, regression)| regression.at == now) {
            let level = self.operators.get(name).map_or(u8::MAX, |record| record.level);
            let turn = reached.furthest(&Subject::Upgrade).filter(|step| *step > Step::Turn(level));
            let finish = (Subject::Operator(name.to_owned()), Step::Finished);
            for (subject, step) in turn.map(|turn| (Subject::Upgrade, turn)).into_iter().chain([finish]) {
                if reached.when(&subject, step).is_some_and(|when| Some(when.latest) <= settles) {
                    reached.set(subject, step, None);
                }
            }
        }
    }

    fn observe_milestones(&mut self, view: &ClusterView, reached: &mut Reached, is_settling: bool, dating: Dating) {
        let mut milestones = view.milestones.clone();
        milestones.iter().for_each(|milestone| reopen_for_operand(milestone, view, reached, dating.now));
        milestones.retain(|milestone| reached.is_new(milestone) && !self.comes_after_deleted(milestone));
        milestones.extend(self.rollouts.observe(view, dating));

        let known = reached.last_of_control_plane();
        let times = dating.date(&milestones, known);
        for (Milestone { subject, step, .. }, when) in milestones.into_iter().zip(times) {
            // A blip at a lower level may have hidden a turn from the first look.
            let may_be_old = is_settling && dating.is_unbroken() && matches!(step, Step::Turn(_));
            let since_known = When { earliest: known.and_then(|known| known.earliest), latest: dating.now };
            let when = if may_be_old { Some(since_known) } else { when };
            let when = When::last_of([when, reached.when(&subject, step)]);
            reached.set(subject, step, when);
        }
        self.progress = reached.last_of_control_plane();
    }

    fn comes_after_deleted(&self, milestone: &Milestone) -> bool {
        matches!(milestone.step, Step::Turn(level) if self.deleted().any(|(_, record)| record.level < level))
    }

    fn observe_version_failure(&mut self, view: &ClusterView, dating: Dating) {
        let failing = view.upgrade.manifest_failure.as_ref();
        let mut known = self.version_failure.take();
        // Each retry clears this condition and resets its time, so one that failed before an outage has gone on through it.
        let is_retry = |known: &VersionFailure| {
            let in_one_pass = |cleared| dating.now.duration_since(cleared) < VERSION_OPERATOR_TRAILS_BY;
            failing.is_some_and(|failing| failing.condition.message == known.shown.condition.message)
                && known.fault.cleared_at.is_some_and(in_one_pass)
        };
        if let Some(known) = &mut known
            && (known.fault.may_hold_at(dating.outage_since().unwrap_or(dating.now)) || is_retry(known))
        {
            let fault = &mut known.fault;
            match failing {
                Some(failing) => (fault.cleared_at, known.shown) = (None, failing.clone()),
                None if fault.holds() || !dating.is_unbroken() => fault.cleared_at = Some(dating.now),
                None => {}
            }
            self.version_failure = Some(known.clone());
            return;
        }
        let fault = Fault::after(known.as_ref().map(|known| known.fault), failing.map(|each| &each.condition), dating);
        let shown = failing.cloned().or(known.map(|known| known.shown));
        self.version_failure = fault.zip(shown).map(|(fault, shown)| VersionFailure { fault, shown });
    }

    pub fn deleted(&self) -> impl Iterator<Item = (&str, &OperatorRecord)> {
        self.operators.iter().filter(|(_, record)| record.is_deleted).map(|(name, record)| (name.as_str(), record))
    }

    /// The operator's latest fault, which may have cleared.
    pub fn fault(&self, operator: &str) -> Option<Fault> {
        self.operators.get(operator)?.fault
    }

    /// The cluster-version operator's failure, if it holds at `time` or may only be pausing.
    pub fn version_failure_at(&self, time: Timestamp) -> Option<&VersionFailure> {
        self.version_failure.as_ref().filter(|failure| failure.fault.may_hold_at(time))
    }
}

/// An operator that seemed finished a moment ago, and now shows an unfinished operand, was not. That happens once.
fn reopen_for_operand(milestone: &Milestone, view: &ClusterView, reached: &mut Reached, now: Timestamp) {
    let (Subject::Operator(name), Step::Versions(_)) = (&milestone.subject, milestone.step) else { return };
    let has_its_version = view.operators.get(name).is_some_and(|operator| !operator.lagging);
    let finish = reached.when(&milestone.subject, Step::Finished);
    let has_just_finished = finish.is_some_and(|finish| now.duration_since(finish.latest) < OPERAND_SHOWS_WITHIN);
    if has_its_version && has_just_finished && reached.when(&milestone.subject, milestone.step).is_none() {
        reached.take_back(&milestone.subject, Step::Finished);
    }
}
