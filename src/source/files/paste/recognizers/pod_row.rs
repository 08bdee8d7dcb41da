//! `[NAMESPACE] NAME 1/2 CrashLoopBackOff 14 (2m ago) 4h36m`. People often cut it after STATUS.

use crate::resource::Pod;
use crate::resource::api::Owner;
use crate::resource::condition::{Condition, Type};
use crate::resource::pod::{Container, Phase, UNKNOWN_OWNER, Waiting};
use crate::source::files::paste::clue::Clue;
use crate::source::files::paste::context::{Context, Heading};
use crate::source::files::paste::words::{Place, age, is_age, is_name, name_of};
use jiff::SignedDuration;

/// A pod that is younger may only be starting.
const YOUNG: SignedDuration = SignedDuration::from_mins(5);

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    let may_be_namespace = context.output.heading == Heading::Namespaced
        || (place.starts_line(0) && !place.starts_line(1))
        || (place.word(0).starts_with("openshift-") && !place.word(0).contains('.') && !place.starts_line(1));
    let has_namespace = may_be_namespace && all_ready(place.word(2)).is_some() && is_name(place.word(0));
    let cells = place.after(has_namespace.into());
    let (is_ready, status) = (all_ready(cells.word(1))?, cells.word(2));
    let name = name_of("pod", cells.word(0)).filter(|name| name.contains('-'))?;
    let state = status.trim_start_matches("Init:");
    if !status.starts_with("Init:") && !is_state(state) {
        return None;
    }
    let restarts: Option<u32> = cells.word(3).parse().ok();
    let mut used = 3 + usize::from(restarts.is_some());
    if cells.word(used + 1) == "ago)" {
        used += 2;
    }
    let is_young = age(cells.word(used)).is_some_and(|age| age < YOUNG);
    used += usize::from(is_age(cells.word(used)));

    let mut pod = Pod::default();
    pod.metadata.name = name.into();
    pod.metadata.namespace = if has_namespace { place.word(0).into() } else { context.output.namespace.clone() };
    pod.metadata.owner_references = vec![Owner { kind: UNKNOWN_OWNER.into(), ..Owner::default() }];
    let restart_count = restarts.unwrap_or_default();
    let reason = if matches!(state, "Error" | "OOMKilled") && restart_count > 0 { "CrashLoopBackOff" } else { state };
    let is_starting = is_young && matches!(reason, "Running" | "Pending" | "ContainerCreating" | "PodInitializing");
    pod.status.phase = match reason {
        "Completed" | "Terminating" => Phase::Succeeded,
        "Error" | "OOMKilled" | "Evicted" | "ContainerStatusUnknown" => Phase::Failed,
        "Running" | "CrashLoopBackOff" => Phase::Running,
        _ => Phase::Pending,
    };
    pod.status.conditions.0.push(Condition::new(Type::Ready, is_ready || is_starting, None));
    let mut container = Container { restart_count, ..Container::default() };
    container.state.waiting = Some(Waiting { reason: reason.into(), message: String::new() });
    pod.status.container_statuses.push(container);
    context.say(Clue::Pod(Box::new(pod)));
    Some(usize::from(has_namespace) + used)
}

/// Of a cell such as `1/2`.
fn all_ready(cell: &str) -> Option<bool> {
    let (ready, total) = cell.split_once('/')?;
    Some(ready.parse::<u8>().ok()? == total.parse::<u8>().ok()?)
}

fn is_state(word: &str) -> bool {
    let endings = ["Error", "BackOff", "ImagePull", "ImageName", "Creating", "Initializing", "Unknown", "OOMKilled"];
    matches!(word, "Running" | "Pending" | "Completed" | "Terminating" | "Evicted")
        || endings.iter().any(|ending| word.ends_with(ending))
}
