//! What `oc adm upgrade status` prints.

use crate::resource::condition::{Condition, Type};
use crate::resource::pool::{MASTER, WORKER};
use crate::source::files::paste::clue::{Clue, NodeClue, PoolClue, Topic, VersionClue};
use crate::source::files::paste::context::{Context, Output};
use crate::source::files::paste::words::{Place, age, is_name, is_version, time};

/// The words of a pool's STATUS cell.
const MOST_STATUS_WORDS: usize = 14;

pub fn recognize(place: Place, context: &mut Context) -> Option<usize> {
    [title, control_plane, updating_operators, health].iter().find_map(|part| part(place, context))
}

pub fn recognize_row(place: Place, context: &mut Context) -> Option<usize> {
    pool(place, context).or_else(|| node(place, context))
}

/// A title ends all that is above it, and may say whose nodes follow.
fn title(place: Place, context: &mut Context) -> Option<usize> {
    let (pool, used) = if let Some(used) = place.starts_with("Worker Pool Node") {
        (Some(place.word(used)).filter(|name| is_name(name)).or(Some(WORKER)), used)
    } else if let Some(used) = place.starts_with("Control Plane Node") {
        (Some(MASTER), used)
    } else {
        let titles = ["= Control Plane =", "= Worker Upgrade =", "= Update Health =", "WORKER POOL ASSESSMENT"];
        (None, titles.iter().find_map(|title| place.starts_with(title))?)
    };
    context.begin_output(Output { nodes_of: pool.map(str::to_owned), ..Output::default() });
    Some(used)
}

fn control_plane(place: Place, context: &mut Context) -> Option<usize> {
    let (mut clues, release) = (Vec::new(), place.word(2));
    if place.starts_with("Target Version:").is_some() && is_version(release) && place.word(3).starts_with(['(', 't']) {
        clues.push(VersionClue::Sentence(format!("Working towards {release}")));
        let from = if place.word(4) == "Multi-Architecture" { release } else { place.word(4).trim_end_matches(')') };
        clues.extend((place.word(4) == "Multi-Architecture").then_some(VersionClue::ToMultiArchitecture));
        clues.extend(is_version(from).then(|| VersionClue::From(from.into())));
    } else if place.word(0) == "Duration:" && matches!(place.word(2), "(Est." | "Operator") {
        clues.push(VersionClue::StartedAgo(age(place.word(1))?));
    } else if place.starts_with("Update to").is_some()
        && place.after(3).starts_with("successfully completed at").is_some()
    {
        let (at, took) = (time(place.word(6)), age(place.word(8).trim_end_matches(')')));
        clues.push(VersionClue::Completed(release.into(), at, took));
    } else {
        place.starts_with("The cluster is not updating.")?;
        clues.push(VersionClue::Completed(String::new(), None, None));
    }
    clues.into_iter().for_each(|clue| context.say(Clue::Version(clue)));
    Some(2)
}

/// `Updating: etcd, kube-apiserver Completion:`
fn updating_operators(place: Place, context: &mut Context) -> Option<usize> {
    let (list, _) = place.text().strip_prefix("Updating: ")?.split_once(" Completion:")?;
    for name in list.split(", ").filter(|name| is_name(name)) {
        context.say(Clue::holds(Topic::Operator(name.into()), Type::Progressing, true));
    }
    Some(1)
}

/// `Cluster Operator NAME is degraded (Reason)`, and with `--details` its `Description:` some lines below.
fn health(place: Place, context: &mut Context) -> Option<usize> {
    if place.word(0) == "Description:" {
        let insight = context.output.insight.take();
        context.say_with_text(insight.unwrap_or(Clue::holds(Topic::Foreign, Type::Other, true)));
        return Some(1);
    }
    if place.starts_with("Node ").is_some()
        && place.after(2).starts_with("is degraded").is_some()
        && is_name(place.word(1))
    {
        context.output.insight = Some(Clue::Node(place.word(1).into(), NodeClue::Failure(String::new())));
    }
    place.starts_with("Cluster Operator ").filter(|_| is_name(place.word(2)))?;
    let mut condition = match (place.word(3), place.word(4)) {
        ("is", "degraded") => Condition::new(Type::Degraded, true, None),
        ("is", "unavailable") => Condition::new(Type::Available, false, None),
        _ => return None,
    };
    condition.reason = place.word(5).strip_prefix('(')?.split(')').next()?.into();
    let clue = Clue::Condition(Topic::Operator(place.word(2).into()), condition, None);
    context.say(clue.clone());
    context.output.insight = Some(clue);
    Some(6)
}

/// `worker Degraded 37% (22/59) 44 Available, 5 Progressing, 12 Draining, 7 Degraded`
fn pool(place: Place, context: &mut Context) -> Option<usize> {
    let (name, assessment) = (place.word(0), place.word(1));
    let (updated, total) = place.word(3).strip_prefix('(')?.strip_suffix(')')?.split_once('/')?;
    let (updated, total) = (updated.parse().ok()?, total.parse().ok()?);
    if !is_name(name) || !place.word(2).ends_with('%') {
        return None;
    }
    let pairs = (4..4 + MOST_STATUS_WORDS)
        .step_by(2)
        .map_while(|offset| Some((place.word(offset).parse::<u32>().ok()?, offset + 1)));
    let degraded = pairs.filter(|(_, offset)| place.value(*offset) == "Degraded").map(|(count, _)| count).sum();
    let mut clues = vec![PoolClue::Total(total), PoolClue::Updated(updated), PoolClue::Degraded(degraded)];
    clues.extend([PoolClue::Paused(assessment == "Excluded"), PoolClue::CountsTheRelease]);
    clues.into_iter().for_each(|clue| context.say(Clue::Pool(name.into(), clue)));
    Some(4)
}

/// `NAME Degraded Draining 4.16.0 ? MESSAGE`
fn node(place: Place, context: &mut Context) -> Option<usize> {
    let (name, assessment, version) = (place.word(0), place.word(1), place.word(3));
    let assessments = ["Degraded", "Unavailable", "Progressing", "Outdated", "Excluded", "Completed"];
    if !assessments.contains(&assessment) || !is_name(name) || !(is_version(version) || version == "?") {
        return None;
    }
    let says = |words| place.after(5).starts_with(words).is_some();
    context.say(Clue::Node(name.into(), NodeClue::Roles(Vec::from_iter(context.output.nodes_of.clone()))));
    if assessment == "Degraded" {
        context.say_with_text(Clue::Node(name.into(), NodeClue::Failure(String::new())));
    } else if says("Not ready") {
        context.say(Clue::holds(Topic::Node(name.into()), Type::Ready, false));
    } else if says("Node is marked unschedulable") {
        context.say(Clue::Node(name.into(), NodeClue::Cordoned(true)));
    }
    Some(5)
}
