//! `worker-2 Ready,SchedulingDisabled worker 143d v1.18.3`

use crate::resource::condition::Type;
use crate::source::files::paste::clue::{Clue, NodeClue, Topic};
use crate::source::files::paste::context::Context;
use crate::source::files::paste::words::{Place, is_age, name_of};

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    let [status, roles, age, kubelet] = [1, 2, 3, 4].map(|offset| place.word(offset));
    let readiness = status.trim_end_matches(",SchedulingDisabled");
    if !matches!(readiness, "Ready" | "NotReady" | "Unknown") || !is_age(age) || !kubelet.starts_with("v1.") {
        return None;
    }
    let name = name_of("node", place.word(0))?;
    context.say(Clue::holds(Topic::Node(name.into()), Type::Ready, readiness == "Ready"));
    let roles = roles.split(',').filter(|role| *role != "<none>").map(str::to_owned).collect();
    for clue in [NodeClue::Roles(roles), NodeClue::Kubelet(kubelet.into()), NodeClue::Cordoned(readiness != status)] {
        context.say(Clue::Node(name.into(), clue));
    }
    Some(5)
}
