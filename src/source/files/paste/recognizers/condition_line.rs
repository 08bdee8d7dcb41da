//! A condition that starts with its type: `Failing=True` in `oc adm upgrade`, `TIME Failing True MESSAGE` from jq, or
//! `Ready True DATE DATE` in `oc describe node`.

use crate::resource::condition::{Condition, Status, Type};
use crate::source::files::paste::clue::Topic;
use crate::source::files::paste::context::Context;
use crate::source::files::paste::words::{Place, flag, time};

const OF_VERSION: [&str; 6] =
    ["Failing", "ReleaseAccepted", "Invalid", "Upgradeable", "RetrievedUpdates", "ImplicitlyEnabledCapabilities"];
const OF_OTHERS: [&str; 7] =
    ["Available", "Progressing", "Degraded", "Updated", "Updating", "NodeDegraded", "RenderDegraded"];
/// `Thu, 01 Jan 2026 04:00:00 +0000`
const WORDS_IN_A_DATE: usize = 6;

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    if matches!(context.output.topic, Topic::Node(_))
        && let Some(condition) = of_described_node(place)
    {
        *context.condition(|_| true) = condition;
        return Some(2 + 2 * WORDS_IN_A_DATE);
    }
    let since = time(place.word(0));
    let rest = place.after(since.is_some().into());
    let (name, status, length) = type_and_status(rest)?;
    let mut used = usize::from(since.is_some()) + length;
    let has_fields = matches!(place.word(used), "Reason:" | "Message:");
    // Messages quote conditions too, as in `reports Degraded=True`.
    let stands_alone = place.starts_line(0) && (context.speaker().is_none() || OF_VERSION.contains(&name));
    if !(since.is_some() || has_fields || stands_alone) {
        return None;
    }

    // Upgradeable is the one of these that operators have too, but only `oc adm upgrade` prints it with `=`.
    if OF_VERSION.contains(&name) && (name != "Upgradeable" || (length == 1 && has_fields)) {
        context.output.topic = Topic::Version;
    }
    let condition = context.condition(|_| true);
    *condition = Condition { r#type: Type::named(name), status, last_transition_time: since, ..Condition::default() };
    if has_fields || place.starts_line(used) {
        return Some(used);
    }
    // jq is often asked for `REASON: MESSAGE`.
    if let Some(reason) = place.word(used).strip_suffix(':').filter(|word| !word.ends_with(name)) {
        condition.reason = reason.into();
        used += 1;
    }
    context.begin_message();
    Some(used)
}

/// With how many words they take.
fn type_and_status<'a>(place: Place<'a>) -> Option<(&'a str, Status, usize)> {
    let (name, status, length) = match place.value(0).split_once('=') {
        Some((name, status)) => (name, status, 1),
        None => (place.value(0).trim_end_matches(':'), place.value(1), 2),
    };
    let status = flag(status.trim_end_matches(':'))?;
    (OF_VERSION.contains(&name) || OF_OTHERS.contains(&name)).then_some((name, status, length))
}

/// The first date is the heartbeat's.
fn of_described_node(place: Place) -> Option<Condition> {
    if !matches!(place.word(0), "Ready" | "DiskPressure" | "NetworkUnavailable") {
        return None;
    }
    let status = flag(place.word(1))?;
    let date: Vec<_> = (0..WORDS_IN_A_DATE).map(|offset| place.word(2 + WORDS_IN_A_DATE + offset)).collect();
    let last_transition_time = Some(jiff::fmt::rfc2822::parse(&date.join(" ")).ok()?.timestamp());
    Some(Condition { r#type: Type::named(place.word(0)), status, last_transition_time, ..Condition::default() })
}
