//! The steps that the upgrade, its operators and its pools have reached, each with its time.

use super::when::When;
use crate::model::view::milestone::{Milestone, Step, Subject};
use jiff::Timestamp;
use std::collections::BTreeMap;

/// A step that was found with nothing to date it has no `When`.
#[derive(Clone, Debug, Default)]
pub struct Reached(pub BTreeMap<Subject, BTreeMap<Step, Option<When>>>);

impl Reached {
    pub fn furthest(&self, subject: &Subject) -> Option<Step> {
        self.0.get(subject)?.keys().next_back().copied()
    }

    pub fn is_new(&self, milestone: &Milestone) -> bool {
        self.furthest(&milestone.subject) < Some(milestone.step)
    }

    pub fn when(&self, subject: &Subject, step: Step) -> Option<When> {
        *self.0.get(subject)?.get(&step)?
    }

    pub fn time(&self, subject: &Subject, step: Step) -> Option<Timestamp> {
        self.when(subject, step)?.roughly()
    }

    /// When the upgrade or one of its operators last reached a step.
    pub fn last_of_control_plane(&self) -> Option<When> {
        let subjects = self.0.iter().filter(|(subject, _)| matches!(subject, Subject::Upgrade | Subject::Operator(_)));
        When::last_of(subjects.flat_map(|(_, steps)| steps.values().copied()))
    }

    pub fn set(&mut self, subject: Subject, step: Step, when: Option<When>) {
        self.0.entry(subject).or_default().insert(step, when);
    }

    pub(super) fn take_back(&mut self, subject: &Subject, step: Step) {
        if let Some(steps) = self.0.get_mut(subject) {
            steps.remove(&step);
        }
    }
}
