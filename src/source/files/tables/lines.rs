//! Undoes what terminals, mail, tickets and logs do to the lines of a table.

use super::row::{Row, is_header};

pub fn restore(text: &str) -> Vec<String> {
    // `grep --color` leaves escapes in saved output, and progress bars leave bare carriage returns.
    let text = anstream::adapter::strip_str(text).to_string().replace("\r\n", "\n").replace('\u{a0}', " ");
    let lines: Vec<&str> = text.split(['\n', '\r']).collect();
    rejoined(&lines).iter().map(|line| unquoted(line)).collect()
}

pub fn is_command(line: &str) -> bool {
    let mut words = line.split(|c: char| c.is_whitespace() || matches!(c, '$' | '#' | '/' | '\\' | '>'));
    line.trim_start().starts_with(['$', '#'])
        || line.trim_end().ends_with(['$', '#'])
        || words.any(|word| matches!(word, "oc" | "oc.exe" | "kubectl"))
}

fn is_of_a_table(line: &str) -> bool {
    is_header(line) || Row::parse(line, None).is_some()
}

/// A terminal cuts every long line at the same column, even in mid-word.
fn rejoined(lines: &[&str]) -> Vec<String> {
    let width = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
    let is_cut = |pair: &[&str]| {
        let [line, next] = pair else { return false };
        let stands_alone = || next.is_empty() || is_command(next) || is_of_a_table(&unquoted(next));
        line.chars().count() == width
            && !stands_alone()
            && (is_of_a_table(&format!("{line}{next}")) || !is_of_a_table(line))
    };
    // One long line with text under it is no evidence, except at a width that terminals often have.
    let was_wrapped = width >= 80
        && lines.windows(2).filter(|pair| is_cut(pair)).count() > usize::from(![80, 100, 120, 132].contains(&width));

    let mut whole: Vec<String> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        match whole.last_mut() {
            Some(start) if was_wrapped && is_cut(&lines[index - 1..=index]) => start.push_str(line),
            _ => whole.push((*line).to_owned()),
        }
    }
    whole
}

fn unquoted(line: &str) -> String {
    let line = line.trim_start_matches('>').trim_matches('`');
    let line = line.strip_prefix("{code}").or(line.strip_prefix("{noformat}")).unwrap_or(line);
    let line = line.strip_suffix("{code}").or(line.strip_suffix("{noformat}")).unwrap_or(line);
    if line.trim_start().starts_with('|') {
        return line.replace('|', " ");
    }
    // A log puts a time before each line, and `grep` a file's name or a line's number.
    let prefix_ends = line.match_indices([' ', ':']).map(|(index, _)| index + 1).take_while(|end| *end <= 48).take(10);
    let mut tails = prefix_ends.filter(|end| line[..*end].contains(':')).map(|end| &line[end..]);
    let is_plain_row = |tail: &&str| tail.starts_with(char::is_alphabetic) && is_of_a_table(tail);
    (if is_of_a_table(line) { line } else { tails.find(is_plain_row).unwrap_or(line) }).to_owned()
}
