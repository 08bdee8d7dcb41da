//! Pasted `oc get` tables: finds the rows among other text, and keeps the last one for each object.

mod objects;
mod row;

use crate::resource::Kind;
use row::{Header, Row};
use std::collections::BTreeMap;

const LONGEST_MESSAGE: usize = 2000;

#[derive(Default)]
pub struct Tables {
    rows: BTreeMap<(Kind, String), Row>,
}

impl Tables {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Any Kubernetes cluster has nodes.
    pub fn are_of_openshift(&self) -> bool {
        self.rows.keys().any(|(kind, _)| *kind != Kind::Node)
    }

    pub fn merge(&mut self, later: Self) {
        self.rows.extend(later.rows);
    }

    pub fn read(&mut self, text: &str) {
        // `grep --color` leaves escapes in saved output, and progress bars leave bare carriage returns.
        let text = &anstream::adapter::strip_str(text).to_string().replace("\r\n", "\n").replace('\r', "\n");
        let wrap_width = wrap_width(text);
        let mut header: Option<Header> = None;
        // The last row, while the next line may still continue it, and whether the terminal cut that line.
        let mut open: Option<((Kind, String), bool)> = None;
        for raw in text.lines() {
            let line = &unquoted(raw);
            let was_cut = Some(raw.chars().count()) == wrap_width;
            let previous = open.take();
            if line.trim().is_empty() {
                // Mail and tickets double line breaks, so a blank line does not end a table.
            } else if row::is_header(line) {
                header = Header::parse(line);
            } else if let Some(row) =
                Row::parse(line, header.as_ref()).filter(|row| self.is_plausible(row, line, previous.as_ref()))
            {
                let key = (row.kind, row.name.clone());
                self.rows.insert(key.clone(), row);
                open = Some((key, was_cut));
            } else if is_command(line) {
                header = None;
            } else if let Some((key, cut)) = previous
                && self.rows.get_mut(&key).is_some_and(|row| continue_message(row, line, cut))
            {
                open = Some((key, was_cut));
            }
        }
    }

    /// A lone word is an operator with no status only if it keeps the table's order; else it ends a wrapped message.
    fn is_plausible(&self, row: &Row, line: &str, previous: Option<&((Kind, String), bool)>) -> bool {
        let in_order = previous.is_some_and(|(key, cut)| {
            let hangs_under_message =
                line.starts_with(' ') && self.rows.get(key).is_some_and(|row| !row.message.is_empty());
            !cut && !hangs_under_message && key.1 < row.name
        });
        !row.is_bare() || (in_order && !self.rows.contains_key(&(row.kind, row.name.clone())))
    }
}

/// Takes off what mail, Markdown and Jira put around a line.
fn unquoted(line: &str) -> String {
    let line = line.replace('\u{a0}', " ");
    let line = line.trim_start_matches('>').trim_matches('`');
    let line = line.strip_prefix("{code}").or(line.strip_prefix("{noformat}")).unwrap_or(line);
    let line = line.strip_suffix("{code}").or(line.strip_suffix("{noformat}")).unwrap_or(line);
    if line.trim_start().starts_with('|') { line.replace('|', " ") } else { line.to_owned() }
}

fn is_command(line: &str) -> bool {
    let mut words = line.split(|c: char| c.is_whitespace() || matches!(c, '$' | '#' | '/' | '\\' | '>'));
    line.trim_start().starts_with(['$', '#'])
        || line.trim_end().ends_with(['$', '#'])
        || words.any(|word| matches!(word, "oc" | "oc.exe" | "kubectl"))
}

/// A terminal cuts every long line at the same column, even in mid-word.
fn wrap_width(text: &str) -> Option<usize> {
    let widths = || text.lines().map(|line| line.chars().count());
    let widest = widths().max().filter(|widest| *widest >= 80)?;
    let cut_in_mid_text =
        text.lines().filter(|line| line.chars().count() == widest && line.split_whitespace().count() > 7);
    (widest == 80 || cut_in_mid_text.count() > 1).then_some(widest)
}

/// Someone's remark under a table starts with a plain capitalised word and no indent; the rest of a message does not.
fn continue_message(row: &mut Row, line: &str, previous_was_cut: bool) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    let is_remark = line.starts_with(char::is_uppercase) && !first_word.contains([':', '=', '_']);
    let whole_status = row.kind == Kind::ClusterVersion && crate::resource::progressing::release(line.trim()).is_some();
    let continues = if row.message.is_empty() { whole_status } else { previous_was_cut || !is_remark };
    if continues && row.message.len() < LONGEST_MESSAGE {
        if !row.message.is_empty() && !previous_was_cut {
            row.message.push(' ');
        }
        row.message.push_str(line);
    }
    continues
}
