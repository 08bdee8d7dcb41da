//! A terminal log is a sequence: what later output has overtaken is the past, and is dropped.

use super::clue::{Clue, NodeClue, VersionClue};
use crate::resource::{Kind, progressing};
use crate::version;
use jiff::SignedDuration;
use std::collections::{BTreeMap, BTreeSet};

/// Two rows of one upgrade that are closer in age than this are of one look at the cluster.
const ONE_LOOK: SignedDuration = SignedDuration::from_mins(10);

pub fn present(clues: Vec<Clue>) -> Vec<Clue> {
    let (first, gone) = (first_of_present(&clues), gone(&clues));
    let is_past = |index: usize, subject| index < first || gone.get(&subject).is_some_and(|table| index < *table);
    let all = clues.into_iter().enumerate();
    all.filter(|(index, clue)| !clue.subject().is_some_and(|subject| is_past(*index, subject)))
        .map(|(_, clue)| clue)
        .collect()
}

/// Where the rows begin that go with the last state of the ClusterVersion.
fn first_of_present(clues: &[Clue]) -> usize {
    let (mut first, mut before, mut rows_come_first, mut reported) = (0, None, false, BTreeSet::new());
    let mut last_message = None;
    for (index, clue) in clues.iter().enumerate() {
        let (message, age, completed) = match clue {
            Clue::Version(VersionClue::Row { status, since, version, .. }) => (status, *since, Some(version)),
            // A sentence that repeats a row's STATUS says less than the row did.
            Clue::Version(VersionClue::Sentence(sentence)) if last_message != Some(sentence) => (sentence, None, None),
            Clue::OperatorVersion { version, .. } => {
                rows_come_first |= before.is_none();
                reported.insert(version.as_str());
                continue;
            }
            _ => continue,
        };
        last_message = Some(message);
        let Some(release) = progressing::release(message) else { continue };
        // VERSION is the last completed release. If it is an older one, the update goes on, whatever STATUS says.
        let is_applying = progressing::says_applying(message)
            || completed.is_some_and(|completed| version::is_older(completed, release));
        if let Some((place, known, was_applying, known_age)) = before.replace((index, release, is_applying, age)) {
            let has_begun = version::is_older(known, release) && !(is_applying && reported.contains(release));
            let has_aged = age.zip(known_age).is_some_and(|(age, known)| age > known.saturating_add(ONE_LOOK));
            if has_begun || (known == release && was_applying && (!is_applying || has_aged)) {
                first = if rows_come_first { place } else { index };
            }
        }
    }
    first
}

/// The nodes and pods that a later whole table no longer has, each with where that table begins.
fn gone(clues: &[Clue]) -> BTreeMap<(Kind, String), usize> {
    let (mut gone, mut earlier, mut start) = (BTreeMap::new(), BTreeMap::<Kind, BTreeSet<_>>::new(), 0);
    for table in clues.chunk_by(|_, next| !matches!(next, Clue::Heading | Clue::Described(_))) {
        let is_a_row = |clue: &&Clue| matches!(clue, Clue::Pod(_) | Clue::Node(_, NodeClue::Kubelet(_)));
        let rows: BTreeSet<_> = table.iter().filter(is_a_row).filter_map(Clue::subject).collect();
        if let (Clue::Heading, Some((kind, _))) = (&table[0], rows.first()) {
            let known = earlier.entry(*kind).or_default();
            // A much shorter table was filtered, and one with no row in common is of something else.
            if 4 * rows.len() >= 3 * known.len() {
                if !known.is_disjoint(&rows) {
                    gone.extend(known.difference(&rows).map(|row| (row.clone(), start)));
                }
                *known = rows;
            }
        }
        start += table.len();
    }
    gone
}
