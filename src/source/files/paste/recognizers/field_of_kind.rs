//! The fields that only one kind has. `key` is the field's letters in lower case, so both spellings read alike.

use crate::resource::cluster_version::UpdateState;
use crate::source::files::paste::clue::{Clue, NodeClue, PoolClue, Topic, VersionClue};
use crate::source::files::paste::context::{Context, Section};
use crate::source::files::paste::words::{Place, is_version, time};

const ANNOTATION: &str = "machineconfigurationopenshiftio";

/// Gives how many words of the value it has used.
pub fn recognize(key: &str, value: Place, context: &mut Context) -> Option<usize> {
    if let Some(annotation) = key.strip_prefix(ANNOTATION) {
        annotation_of_node(annotation, value.value(0), context);
        return Some(0);
    }
    let (word, output) = (value.value(0), &mut context.output);
    let clue = match (key, &output.topic, &mut output.section) {
        ("version", Topic::Operator(operator), Section::Versions(true)) if is_version(word) => {
            Some(Clue::OperatorVersion { operator: operator.clone(), version: word.into() })
        }
        ("version", _, Section::DesiredUpdate) if is_version(word) => {
            output.section = Section::Other;
            Some(Clue::Version(VersionClue::Requested(word.into())))
        }
        // The version is an entry's last field.
        ("version", _, Section::History(entry)) if is_version(word) && entry.state != UpdateState::Unset => {
            entry.version = word.into();
            Some(Clue::Version(VersionClue::HistoryEntry(std::mem::take(entry))))
        }
        ("state" | "startedtime" | "completiontime", _, Section::History(entry)) => {
            match (key, word) {
                ("startedtime", _) => entry.started_time = time(word),
                ("completiontime", _) => entry.completion_time = time(word),
                (_, "Completed") => entry.state = UpdateState::Completed,
                (_, "Partial") => entry.state = UpdateState::Partial,
                _ => {}
            }
            None
        }
        // A piece of a history, without its key.
        ("startedtime", _, section @ Section::DesiredUpdate) => {
            *section = Section::Other;
            None
        }
        // They must not be taken for the count that their last two words name.
        ("readymachinecount" | "unavailablemachinecount", ..) => None,
        (_, Topic::Pool(pool), _) => Some(Clue::Pool(pool.clone(), of_pool(key, word)?)),
        (_, Topic::Node(node), _) => Some(Clue::Node(node.clone(), of_node(key, word)?)),
        _ => return None,
    };
    context.interrupt();
    clue.into_iter().for_each(|clue| context.say(clue));
    Some(1)
}

fn of_pool(key: &str, word: &str) -> Option<PoolClue> {
    Some(match key {
        "machinecount" => PoolClue::Total(word.parse().ok()?),
        "updatedmachinecount" => PoolClue::Updated(word.parse().ok()?),
        "degradedmachinecount" => PoolClue::Degraded(word.parse().ok()?),
        "paused" => PoolClue::Paused(word.parse().ok()?),
        _ => return None,
    })
}

fn of_node(key: &str, word: &str) -> Option<NodeClue> {
    Some(match key {
        "roles" => NodeClue::Roles(word.split(',').map(str::to_owned).collect()),
        "unschedulable" => NodeClue::Cordoned(word.parse().ok()?),
        "kubeletversion" if is_version(word) => NodeClue::Kubelet(word.into()),
        _ => return None,
    })
}

/// They are often pasted alone, from `grep`.
fn annotation_of_node(annotation: &str, word: &str, context: &mut Context) {
    let node = if let Topic::Node(node) = &context.output.topic { node.clone() } else { String::new() };
    let failure = Clue::Node(node, NodeClue::Failure(String::new()));
    match annotation {
        // An empty value leaves the next key in its place.
        "reason" if !word.is_empty() && !word.ends_with(':') => context.say_with_text(failure),
        "state" if matches!(word, "Degraded" | "Unreconcilable") => context.say(failure),
        _ => context.interrupt(),
    }
}
