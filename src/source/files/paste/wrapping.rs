//! A terminal cuts every long line at one column, even in mid-word. An editor wraps between words, which needs no undoing.

use super::prefix::unprefixed;
use super::recognizers;
use std::collections::{BTreeMap, BTreeSet};

/// One cut line is evidence of a cut only at these widths.
const USUAL_WIDTHS: [usize; 6] = [72, 79, 80, 100, 120, 132];
const NARROWEST: usize = 60;
const MOST_WIDTHS: usize = 3;

/// `lines` as they are, and joined at each width that they may have been cut at. The likeliest is first.
pub fn undone(lines: &[&str]) -> Vec<Vec<String>> {
    let mut readings = vec![lines.iter().map(|line| (*line).to_owned()).collect()];
    for width in widths(lines) {
        let place = if is_wrapped_by_words(lines, width) { readings.len() } else { 0 };
        readings.insert(place, joined(lines, width));
    }
    readings.dedup();
    readings
}

fn starts_output(line: &str) -> bool {
    recognizers::starts_output(unprefixed(line))
}

/// A line may also be just as long by chance. Where that is in doubt, it was not cut: a join would invent a name.
fn is_cut(width: usize, line: &str, next: &str) -> bool {
    line.chars().count() == width && may_continue(next)
}

fn may_continue(line: &str) -> bool {
    !(line.is_empty() || line.starts_with("```") || recognizers::starts_known(unprefixed(line)))
}

/// Prose around the output is not cut and may be longer, so the longest line says nothing.
fn widths(lines: &[&str]) -> Vec<usize> {
    let mut cut = BTreeMap::<usize, BTreeSet<_>>::new();
    for pair in lines.windows(2).filter(|pair| pair[0].len() >= NARROWEST && may_continue(pair[1])) {
        cut.entry(pair[0].chars().count()).or_default().insert(pair[0]);
    }
    let counts = cut.iter().map(|(width, lines)| (*width, lines.len()));
    let mut widths: Vec<_> = counts.filter(|(width, count)| *count > 1 || USUAL_WIDTHS.contains(width)).collect();
    widths.sort_by_key(|(width, count)| (*count, *width));
    widths.iter().rev().take(MOST_WIDTHS).rev().map(|(width, _)| *width).collect()
}

/// Whether lines mostly end early, before a word that would not have fitted; or whether rows run past `width`.
fn is_wrapped_by_words(lines: &[&str], width: usize) -> bool {
    let ends_early = |pair: &&[&str]| {
        let (length, next_word) = (pair[0].chars().count(), pair[1].split(' ').next().unwrap_or_default());
        length < width && length + next_word.len() >= width && !starts_output(pair[1])
    };
    let cuts = lines.windows(2).filter(|pair| is_cut(width, pair[0], pair[1])).count();
    lines.windows(2).filter(ends_early).count() >= cuts
        || lines.iter().any(|line| line.chars().count() > width && starts_output(line))
}

fn joined(lines: &[&str], width: usize) -> Vec<String> {
    let mut whole: Vec<String> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        match whole.last_mut() {
            Some(start) if is_cut(width, lines[index - 1], line) => start.push_str(line),
            _ => whole.push((*line).to_owned()),
        }
    }
    whole
}
