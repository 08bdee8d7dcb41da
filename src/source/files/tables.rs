//! Pasted `oc get` tables: finds the rows among other text, and keeps the last one for each object.

mod lines;
mod objects;
mod row;

use crate::resource::{Kind, Object, progressing};
use jiff::Timestamp;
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

    pub fn into_objects(self, at: Timestamp, notes: &mut Vec<String>) -> Vec<Object> {
        objects::from_rows(&Vec::from_iter(self.rows.into_values()), at, notes)
    }

    pub fn merge(&mut self, later: Self) {
        self.rows.extend(later.rows);
    }

    pub fn read(&mut self, text: &str) {
        let mut header: Option<Header> = None;
        // The last row, while the next line may still continue it.
        let mut open: Option<(Kind, String)> = None;
        for line in &lines::restore(text) {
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
                open = Some(key);
            } else if lines::is_command(line) {
                header = None;
            } else {
                open = previous.filter(|key| self.rows.get_mut(key).is_some_and(|row| continue_message(row, line)));
            }
        }
    }

    /// A lone word is an operator with no status only if it keeps the table's order; else it ends a wrapped message.
    fn is_plausible(&self, row: &Row, line: &str, previous: Option<&(Kind, String)>) -> bool {
        let in_order = previous.and_then(|key| self.rows.get(key)).is_some_and(|previous| {
            let hangs_under_message = line.starts_with(' ') && !previous.message.is_empty();
            !hangs_under_message && previous.name < row.name
        });
        !row.is_bare() || (in_order && !self.rows.contains_key(&(row.kind, row.name.clone())))
    }
}

/// Someone's remark under a table starts with a plain capitalised word and no indent; the rest of a message does not.
fn continue_message(row: &mut Row, line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    let is_remark = line.starts_with(char::is_uppercase) && !first_word.contains([':', '=', '_']);
    let whole_status = row.kind == Kind::ClusterVersion && progressing::release(line.trim()).is_some();
    let continues = if row.message.is_empty() { whole_status } else { !is_remark };
    if continues && row.message.len() < LONGEST_MESSAGE {
        row.message = format!("{} {line}", row.message);
    }
    continues
}
