//! Turns clues into objects, with no more in them than the text shows. Of two clues about one field, the later wins.

mod conditions;
mod nodes;
mod operators;
mod version;

use super::clue::{Clue, PoolClue, Topic};
use super::voices;
use crate::resource::api::Resource;
use crate::resource::condition::{Condition, Status, Type};
use crate::resource::{Object, Pod, Pool, mentions, pod, pool};
use crate::source::files::dating::Dated;
use jiff::Timestamp;
use nodes::Nodes;
use operators::Operators;
use std::collections::BTreeMap;
use std::sync::Arc;
use version::Version;

#[derive(Default)]
struct Merge {
    version: Version,
    operators: Operators,
    pools: BTreeMap<String, Pool>,
    described: Vec<Topic>,
    nodes: Nodes,
    pods: BTreeMap<String, Pod>,
    unschedulable: Option<String>,
}

/// Ages in the text count back from `at`.
pub fn objects(clues: Vec<Clue>, at: Timestamp, dated: Dated, notes: &mut Vec<String>) -> Vec<Object> {
    let mut merge = Merge::default();
    clues.into_iter().for_each(|clue| merge.add(clue, at));
    if dated == Dated::NewestTime {
        merge.operators.prefer_ages_of_rows();
    }
    merge.complete_pods();
    merge.date_debts();
    merge.operators.messages().flat_map(mentions::nodes_not_ready).for_each(|name| merge.nodes.hear_not_ready(&name));

    let Merge { version, mut operators, mut pools, nodes, pods, described, .. } = merge;
    let version = version.finish(&operators.releases(), notes);
    let has_more = version.is_some() || !pools.is_empty() || !nodes.is_empty();
    operators.complete(version.as_ref(), has_more, notes);
    for topic in described {
        match topic {
            Topic::Operator(name) => operators.note_described(&name),
            Topic::Pool(name) => _ = pools.entry(name).and_modify(|pool| pool.status.was_described = true),
            _ => {}
        }
    }

    let mut objects = Vec::from_iter(version.map(Object::from));
    objects.extend(operators.into_objects());
    objects.extend(nodes.finish(&pools));
    objects.extend(pools.into_values().map(Object::from));
    objects.extend(pods.into_values().map(Object::from));
    objects
}

impl Merge {
    fn add(&mut self, clue: Clue, at: Timestamp) {
        match clue {
            Clue::Whole(Object::ClusterVersion(version)) => {
                self.version = Version::whole(Arc::unwrap_or_clone(version))
            }
            Clue::Whole(Object::ClusterOperator(operator)) => self.operators.put(Arc::unwrap_or_clone(operator)),
            Clue::Whole(Object::Pool(pool)) => _ = self.pools.insert(pool.key(), Arc::unwrap_or_clone(pool)),
            Clue::Whole(Object::Node(node)) => self.nodes.put(Arc::unwrap_or_clone(node)),
            Clue::Whole(_) | Clue::Heading => {}
            Clue::Condition(topic, mut condition, age) => {
                let from_age = age.and_then(|age| at.checked_sub(age).ok());
                if let (Topic::Operator(name), Type::Available, Some(since)) = (&topic, condition.r#type, from_age) {
                    self.operators.note_row(name, condition.status, since);
                }
                condition.last_transition_time = condition.last_transition_time.or(from_age);
                self.add_condition(topic, condition);
            }
            Clue::Described(topic) => self.described.push(topic),
            Clue::Version(clue) => self.version.add(clue, at),
            Clue::OperatorVersion { operator, version } => self.operators.set_version(&operator, version),
            Clue::AmbiguousRow { operator } => self.operators.note_ambiguous(operator),
            Clue::Pool(name, clue) => self.add_to_pool(&name, &clue),
            Clue::Node(name, clue) => self.nodes.add(&name, clue),
            Clue::Pod(pod) => _ = self.pods.insert(pod.key(), *pod),
            Clue::Unschedulable(message) => self.unschedulable = Some(message),
        }
    }

    /// What the text left out of a condition, its message may tell.
    fn add_condition(&mut self, mut topic: Topic, mut condition: Condition) {
        // Words lose the line breaks of a list.
        condition.message = condition.message.replace(" * ", "\n* ");
        let voice = voices::of(&condition.message);
        if let Some(voice) = &voice {
            // `oc adm upgrade` is often followed by another's message, with no command between.
            if topic == Topic::Unknown || (topic == Topic::Version && condition.r#type == Type::Unset) {
                topic = voice.topic.clone();
            }
            if condition.r#type == Type::Unset {
                condition.r#type = voice.r#type;
            }
            if condition.status == Status::Unset && condition.r#type == voice.r#type {
                condition.status =
                    (!matches!(voice.r#type, Type::Available | Type::ReleaseAccepted | Type::Upgradeable)).into();
            }
        }
        if matches!(condition.r#type, Type::Unset | Type::Other) || condition.status == Status::Unset {
            return;
        }
        match topic {
            Topic::Version => self.version.set_condition(condition),
            Topic::Unknown if matches!(condition.r#type, Type::Failing | Type::ReleaseAccepted) => {
                self.version.set_condition(condition);
            }
            Topic::Operator(name) => self.operators.set_condition(&name, condition),
            Topic::Pool(name) => conditions::set(&mut self.pool(&name).status.conditions, condition),
            Topic::Node(name) => self.nodes.set_condition(&name, condition),
            Topic::Unknown if voice.is_some() => self.operators.note_unclaimed(condition),
            Topic::Unknown | Topic::Foreign => {}
        }
    }

    fn pool(&mut self, name: &str) -> &mut Pool {
        self.pools.entry(name.to_owned()).or_insert_with(|| {
            let mut pool = Pool::default();
            pool.metadata.name = name.into();
            pool.spec.node_selector.match_labels = [nodes::role_label(name)].into_iter().collect();
            pool.status.uncounted = true;
            pool
        })
    }

    fn add_to_pool(&mut self, name: &str, clue: &PoolClue) {
        let pool = self.pool(name);
        match *clue {
            PoolClue::Total(total) => (pool.status.machine_count, pool.status.uncounted) = (total, false),
            PoolClue::Updated(count) => pool.status.updated_machine_count = count,
            PoolClue::Degraded(count) => pool.status.degraded_machine_count = count,
            PoolClue::Paused(paused) => pool.spec.paused = paused,
            PoolClue::CountsTheRelease => pool.status.counts_the_release = true,
        }
    }

    /// A pool that owes a completed update has been unfinished since that completed, at the least.
    fn date_debts(&mut self) {
        let Some(completed) = self.version.completed_at() else { return };
        let owes = |status: &&mut pool::Status| {
            status.counts_the_release && status.updated_machine_count < status.machine_count
        };
        for status in self.pools.values_mut().map(|pool| &mut pool.status).filter(owes) {
            conditions::set(&mut status.conditions, Condition::new(Type::Updated, false, Some(completed)));
        }
    }

    /// A row has no namespace, and no reason for Pending. Messages elsewhere in the text may have them.
    fn complete_pods(&mut self) {
        let named: BTreeMap<_, _> =
            self.operators.messages().flat_map(mentions::failing_pods).map(|pod| (pod.name, pod.namespace)).collect();
        for pod in self.pods.values_mut().filter(|pod| pod.metadata.namespace.is_empty()) {
            pod.metadata.namespace = named.get(&pod.metadata.name).cloned().flatten().unwrap_or_default();
        }
        let Some(message) = self.unschedulable.take() else { return };
        let is_pending =
            |container: &pod::Container| container.state.waiting.as_ref().is_some_and(|w| w.reason == "Pending");
        match self.pods.values_mut().find(|pod| pod.unready_containers().any(is_pending)) {
            Some(pod) => {
                pod.status.conditions.0 = vec![Condition { message, ..Condition::new(Type::PodScheduled, false, None) }]
            }
            None => self.operators.note_unschedulable(message),
        }
    }
}
