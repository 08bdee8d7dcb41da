//! The operators of a paste. One that only a message speaks of has no `status.versions` at all.

use super::conditions;
use crate::prose;
use crate::resource::cluster_operator::Version;
use crate::resource::condition::{Condition, Status, Type};
use crate::resource::{ClusterOperator, ClusterVersion, Object, UNNAMED, mentions, progressing};
use itertools::Itertools;
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Operators {
    all: BTreeMap<String, ClusterOperator>,
    ambiguous: BTreeSet<String>,
    /// What each operator's last row gives as AVAILABLE and SINCE.
    rows: BTreeMap<String, (Status, Timestamp)>,
    /// The last message of some operator, which does not say whose it is.
    unclaimed: Option<Condition>,
    unschedulable: Option<String>,
}

/// What operators show of the releases in play.
#[derive(Default)]
pub struct Releases {
    /// The versions that they are on.
    pub reported: BTreeSet<String>,
    /// Those that they say they are working towards.
    pub targets: BTreeSet<String>,
    /// It is in every release, so unlike a third party's, its version is a release.
    pub of_api_server: Option<String>,
}

impl Operators {
    pub fn put(&mut self, operator: ClusterOperator) {
        self.all.insert(operator.metadata.name.clone(), operator);
    }

    fn operator(&mut self, name: &str) -> &mut ClusterOperator {
        let operator = self.all.entry(name.to_owned()).or_default();
        operator.metadata.name = name.into();
        operator
    }

    pub fn set_version(&mut self, name: &str, version: String) {
        self.ambiguous.remove(name);
        let operator = self.operator(name);
        if operator.version() != Some(&version) {
            operator.status.versions = vec![Version { name: "operator".into(), version }];
        }
    }

    pub fn set_condition(&mut self, name: &str, condition: Condition) {
        conditions::set(&mut self.operator(name).status.conditions, condition);
    }

    pub fn note_row(&mut self, name: &str, available: Status, since: Timestamp) {
        self.rows.insert(name.to_owned(), (available, since));
    }

    /// For a paste that is dated by its own newest timestamp. That makes the timestamp look new, however long before
    /// the paste it was, while a row's SINCE is a real age.
    pub fn prefer_ages_of_rows(&mut self) {
        for (name, (status, since)) in &self.rows {
            let conditions = self.all.get_mut(name).into_iter().flat_map(|operator| &mut operator.status.conditions.0);
            for available in conditions.filter(|each| each.r#type == Type::Available && each.status == *status) {
                available.last_transition_time = available.last_transition_time.map(|time| time.min(*since));
            }
        }
    }

    pub fn note_described(&mut self, name: &str) {
        self.all.entry(name.to_owned()).and_modify(|operator| operator.status.was_described = true);
    }

    pub fn note_ambiguous(&mut self, name: String) {
        self.ambiguous.insert(name);
    }

    pub fn note_unclaimed(&mut self, condition: Condition) {
        self.unclaimed = Some(condition);
    }

    pub fn note_unschedulable(&mut self, message: String) {
        self.unschedulable = Some(message);
    }

    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.all.values().flat_map(|operator| &operator.status.conditions.0).map(|condition| condition.message.as_str())
    }

    pub fn releases(&self) -> Releases {
        Releases {
            reported: self.all.values().filter_map(ClusterOperator::version).map(str::to_owned).collect(),
            targets: self.all.values().filter_map(ClusterOperator::target).map(str::to_owned).collect(),
            of_api_server: self.all.get("kube-apiserver").and_then(ClusterOperator::version).map(str::to_owned),
        }
    }

    /// Adds what only follows from other text. `has_more` says that the paste has objects of other kinds.
    pub fn complete(&mut self, version: Option<&ClusterVersion>, has_more: bool, notes: &mut Vec<String>) {
        if let Some(version) = version {
            self.believe(version);
            // If nothing is seen to be in trouble, a message without a name is of the one operator that is awaited.
            let message = version.status.conditions.get(Type::Progressing).map_or("", |each| &each.message);
            if let ([awaited], true) = (&progressing::named_operators(message)[..], self.all.is_empty())
                && (self.unschedulable.is_some() || self.unclaimed.is_some())
            {
                self.set_condition(awaited, Condition::new(Type::Progressing, true, None));
            }
        }
        // machine-config says `Unable to apply` only in its turn.
        for operator in
            self.all.values_mut().filter(|operator| operator.status.conditions.get(Type::Progressing).is_none())
        {
            if operator.faults().any(|fault| progressing::says_unable(&fault.message)) {
                operator.status.conditions.0.push(Condition::new(Type::Progressing, true, None));
            }
        }
        if let Some(message) = self.unschedulable.take() {
            let message = format!("A pod cannot be scheduled: {message}");
            self.place(Condition { message, ..Condition::new(Type::Degraded, true, None) }, has_more, notes);
        }
        if let Some(condition) = self.unclaimed.take() {
            self.place(condition, has_more, notes);
        }
        if !self.ambiguous.is_empty() {
            notes.push(format!(
                "Some cells of {} are empty and the columns are not aligned, so its conditions are unknown.",
                prose::names(&self.ambiguous, 5)
            ));
        }
    }

    /// The ClusterVersion's messages trail the operators, so they only fill in what nothing else says.
    fn believe(&mut self, version: &ClusterVersion) {
        let about_operators = [Type::Failing, Type::Progressing].map(|r#type| version.status.conditions.get(r#type));
        for (name, said) in
            about_operators.into_iter().flatten().flat_map(|each| mentions::troubled_operators(&each.message))
        {
            let conditions = &mut self.operator(&name).status.conditions;
            if conditions.get(said.r#type).is_none() {
                conditions.0.push(said);
            }
        }
    }

    /// A message without a name adds to the only operator that is in trouble.
    fn place(&mut self, condition: Condition, has_more: bool, notes: &mut Vec<String>) {
        let is_alone = self.all.is_empty() && !has_more;
        let troubled = self.all.values_mut().filter(|each| each.is_unhealthy() || each.progressing().is_some());
        let Ok(operator) = troubled.exactly_one() else {
            if is_alone {
                self.set_condition(UNNAMED, condition);
            } else {
                notes.push(format!(
                    "The paste does not show whose message this is: {}",
                    prose::excerpt(&condition.message, 400)
                ));
            }
            return;
        };
        let worst = operator.faults().next().or(operator.progressing()).map(|worst| worst.r#type);
        for known in operator.status.conditions.0.iter_mut().filter(|known| Some(known.r#type) == worst) {
            if !known.message.contains(&condition.message) {
                known.message = format!("{}; {}", known.message, condition.message).trim_start_matches("; ").to_owned();
            }
        }
    }

    pub fn into_objects(self) -> impl Iterator<Item = Object> {
        self.all.into_values().map(Object::from)
    }
}
