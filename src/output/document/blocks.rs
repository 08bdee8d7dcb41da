//! The parts of a document. Any text in them may be the cluster's.

use crate::model::report::Command;

pub const CHANGES_CLUSTER: &str = "This command changes the cluster.";

#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Strong,
    Good,
    Doubtful,
    Bad,
    Paused,
}

pub struct Table {
    pub heading: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

pub(super) enum Block {
    /// Its lead is in the tone, and it is never wrapped.
    Line {
        tone: Tone,
        lead: String,
        rest: String,
    },
    Gap,
    Heading(String),
    /// Without a label it continues the field before it.
    Field {
        label: &'static str,
        value: String,
    },
    Next(Command),
    Item {
        text: String,
        lines: Vec<String>,
        next: Option<Command>,
    },
    Table(Table),
    Verbatim(String),
}

#[derive(Default)]
pub struct Document(pub(super) Vec<Block>);

impl Table {
    pub fn of<const COLUMNS: usize>(
        heading: [&'static str; COLUMNS],
        rows: impl IntoIterator<Item = [String; COLUMNS]>,
    ) -> Self {
        let cell = |text: String| if text.is_empty() { "-".into() } else { text };
        Self { heading: heading.into(), rows: rows.into_iter().map(|row| row.map(cell).into()).collect() }
    }
}

impl Document {
    pub fn line(&mut self, tone: Tone, lead: impl Into<String>, rest: impl Into<String>) {
        self.0.push(Block::Line { tone, lead: lead.into(), rest: rest.into() });
    }

    pub fn gap(&mut self) {
        if !matches!(self.0.last(), None | Some(Block::Gap)) {
            self.0.push(Block::Gap);
        }
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.gap();
        self.0.push(Block::Heading(text.into()));
    }

    pub fn field(&mut self, label: &'static str, value: impl Into<String>) {
        self.0.push(Block::Field { label, value: value.into() });
    }

    /// One line for each value, with the label before the first.
    pub fn fields(&mut self, label: &'static str, values: impl IntoIterator<Item = String>) {
        for (index, value) in values.into_iter().enumerate() {
            self.field(if index == 0 { label } else { "" }, value);
        }
    }

    pub fn next(&mut self, command: Command) {
        self.0.push(Block::Next(command));
    }

    pub fn item(&mut self, text: impl Into<String>, next: Option<Command>) {
        self.0.push(Block::Item { text: text.into(), lines: Vec::new(), next });
    }

    /// An item with a list of its own.
    pub fn item_with_lines(&mut self, text: String, lines: Vec<String>, next: Command) {
        self.0.push(Block::Item { text, lines, next: Some(next) });
    }

    /// A table without rows is left out.
    pub fn table(&mut self, table: Table) {
        if !table.rows.is_empty() {
            if !matches!(self.0.last(), Some(Block::Heading(_))) {
                self.gap();
            }
            self.0.push(Block::Table(table));
        }
    }

    pub fn verbatim(&mut self, text: impl Into<String>) {
        self.0.push(Block::Verbatim(text.into()));
    }
}
