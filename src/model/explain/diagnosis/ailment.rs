//! What is wrong with one pod, by its own status.

use crate::model::explain::findings::commands::{self, Command};
use crate::model::explain::findings::wording::{after_colon, without_preemption};
use crate::model::explain::findings::{Trouble, Words};
use crate::model::progress::status::situation::Situation;
use crate::prose;
use crate::resource::condition::Type;
use crate::resource::pod::{Container, Phase};
use crate::resource::{Pod, non_empty};
use jiff::{SignedDuration, Timestamp};

/// In a healthy install, API servers have been unschedulable for almost four minutes.
const LASTING_AFTER: SignedDuration = SignedDuration::from_mins(5);
/// A pod that is only slow to start, or to become ready, gets longer.
const SLOW_START_AFTER: SignedDuration = SignedDuration::from_mins(10);
const RESTARTS_OF_A_LOOP: u32 = 3;
/// The kubelet forgets a container's crashes once it has run this long.
const CRASH_IS_RECENT_FOR: SignedDuration = SignedDuration::from_mins(10);

pub struct Ailment {
    pub trouble: Trouble,
    /// They follow the pod's name.
    pub words: Words,
    pub next: Command,
    pub since: Option<Timestamp>,
    /// It has gone on for longer than it does in a healthy rollout, or the input cannot say.
    pub is_lasting: bool,
}

impl Ailment {
    pub fn of(situation: &Situation, pod: &Pod) -> Option<Self> {
        if !pod.is_unready() || pod.is_terminating() {
            return None;
        }
        let (namespace, name, conditions) = (&pod.metadata.namespace, &pod.metadata.name, &pod.status.conditions);
        let unscheduled = conditions.when_false(Type::PodScheduled);
        let since = unscheduled.or(conditions.get(Type::Ready)).and_then(|condition| condition.last_transition_time);
        let since = since.or(pod.metadata.creation_timestamp);
        let ailment = |trouble, words: Words, lasting_after| Self {
            trouble,
            words,
            next: commands::describe("pod", namespace, name),
            since,
            is_lasting: since.is_none() || situation.time_is_a_guess() || situation.has_lasted(since, lasting_after),
        };

        if let Some(condition) = unscheduled {
            let words = format!("cannot be scheduled{}", after_colon(without_preemption(&condition.message)));
            return Some(ailment(Trouble::Unschedulable, words.into(), LASTING_AFTER));
        }
        let waiting = pod.unready_containers().filter_map(|container| container.state.waiting.as_ref());
        if let Some(pull) = waiting.clone().find(|waiting| waiting.is_for_image()) {
            let words =
                format!("cannot pull its image{}", after_colon(non_empty(&pull.message).unwrap_or(&pull.reason)));
            return Some(ailment(Trouble::ImagePull, words.into(), LASTING_AFTER));
        }
        if let Some(error) = waiting.clone().find(|waiting| waiting.is_for_user()) {
            let scc = non_empty(&pod.metadata.annotations.scc);
            let under = scc.map_or("its SCC".into(), |scc| format!("SCC {scc}"));
            // The rest of the message names the pod again.
            let why = error.message.split(" (pod:").next().unwrap_or_default();
            let words = format!("cannot start, because {under} gave it no user ID{}", after_colon(why));
            let ailment = ailment(Trouble::WrongScc, words.into(), LASTING_AFTER);
            return Some(Self { next: scc.map_or(ailment.next, commands::scc), ..ailment });
        }
        if let Some(container) = pod.unready_containers().find(|container| is_crashing(situation, container)) {
            let (trouble, words) = crash(container);
            let mut ailment = ailment(trouble, words, LASTING_AFTER);
            ailment.next = commands::log_of_last_run(namespace, name, &container.name);
            // Without a readiness probe a pod is Ready at each restart, so its condition stays young.
            ailment.is_lasting |= container.restart_count >= RESTARTS_OF_A_LOOP;
            return Some(ailment);
        }
        Some(match waiting.map(|waiting| &waiting.reason).find(|reason| reason.ends_with("Error")) {
            Some(error) => {
                ailment(Trouble::NotStarting, format!("cannot start{}", after_colon(error)).into(), LASTING_AFTER)
            }
            None if pod.status.phase == Phase::Running => {
                ailment(Trouble::NotReady, "runs, but does not become ready".into(), SLOW_START_AFTER)
            }
            None => ailment(Trouble::NotStarting, "does not start".into(), SLOW_START_AFTER),
        })
    }
}

/// CrashLoopBackOff shows only between runs.
fn is_crashing(situation: &Situation, container: &Container) -> bool {
    let is_backing_off = container.state.waiting.as_ref().is_some_and(|waiting| waiting.reason == "CrashLoopBackOff");
    let last_run = container.state.terminated.as_ref().or(container.last_state.terminated.as_ref());
    let has_just_ended = last_run.is_some_and(|run| !situation.has_lasted(run.finished_at, CRASH_IS_RECENT_FOR));
    is_backing_off || (container.restart_count >= RESTARTS_OF_A_LOOP && has_just_ended)
}

fn crash(container: &Container) -> (Trouble, Words) {
    let last_run = container.state.terminated.as_ref().or(container.last_state.terminated.as_ref());
    let ending = last_run.map(|run| format!(", last with exit code {}{}", run.exit_code, after_colon(&run.reason)));
    let times = prose::count(container.restart_count as usize, "time");
    let restarts = Words::new(format!("has restarted {times}"), "keeps restarting");
    let who = non_empty(&container.name).map_or("it".into(), |name| format!("container {name}"));
    let words = match container.restart_count {
        0 => "is in CrashLoopBackOff".into(),
        _ => Words::from(format!("is in CrashLoopBackOff: {who} ")).then(restarts).then(ending.unwrap_or_default()),
    };
    let is_out_of_memory = last_run.is_some_and(|run| run.reason == "OOMKilled");
    (if is_out_of_memory { Trouble::OutOfMemory } else { Trouble::Crashing }, words)
}
