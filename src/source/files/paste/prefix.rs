//! A log puts a time before each line, and `grep` a file's name or a line's number.

use super::recognizers::starts_output;

const LONGEST_PREFIX: usize = 48;
const MOST_PARTS: usize = 10;

/// `line` from where a command, a heading or a row starts in it. Any other line stays whole.
pub fn unprefixed(line: &str) -> &str {
    let part_ends = line.match_indices([' ', ':']).map(|(index, _)| index + 1);
    let prefix_ends = part_ends.take_while(|end| *end <= LONGEST_PREFIX).take(MOST_PARTS);
    let mut tails = prefix_ends.filter(|end| line[..*end].contains(':')).map(|end| &line[end..]).peekable();
    if tails.peek().is_none() || starts_output(line) {
        return line;
    }
    tails.find(|tail| tail.starts_with(char::is_alphabetic) && starts_output(tail)).unwrap_or(line)
}
