//! A document for a terminal.

use super::blocks::{Block, CHANGES_CLUSTER, Document, Table, Tone};
use crate::model::report::Command;
use crate::prose::printable;
use anstyle::{AnsiColor, Style};
use std::io::Write;
use tabwriter::TabWriter;

const WIDTH: usize = 110;
const MARGIN: usize = 11;

pub fn render(document: &Document, colour: bool) -> String {
    let mut text = Text { out: String::new(), colour };
    for block in &document.0 {
        match block {
            Block::Line { tone, lead, rest } => text.line(*tone, lead, rest),
            Block::Gap => text.out.push('\n'),
            Block::Heading(heading) => text.line(Tone::Strong, heading, ""),
            Block::Field { label, value } => text.wrapped(label, MARGIN, value),
            Block::Next(command) => text.command("Next", MARGIN, command),
            Block::Item { text: words, lines, next } => {
                text.wrapped("-", 2, words);
                lines.iter().for_each(|line| text.wrapped("  -", 4, line));
                next.iter().for_each(|command| text.command("  Next", 8, command));
            }
            Block::Table(table) => text.table(table),
            Block::Verbatim(lines) => lines.lines().for_each(|line| text.line(Tone::Plain, "  ", line)),
        }
    }
    text.out
}

struct Text {
    out: String,
    colour: bool,
}

impl Text {
    /// Every line goes through here, so no cluster text reaches the terminal unfiltered.
    fn line(&mut self, tone: Tone, lead: &str, rest: &str) {
        let style = match tone {
            _ if !self.colour => Style::new(),
            Tone::Plain => Style::new(),
            Tone::Strong => Style::new().bold(),
            Tone::Good => AnsiColor::Green.on_default().bold(),
            Tone::Doubtful => AnsiColor::Yellow.on_default().bold(),
            Tone::Bad => AnsiColor::Red.on_default().bold(),
            Tone::Paused => AnsiColor::Blue.on_default().bold(),
        };
        self.out += &format!("{style}{}{style:#}{}\n", printable(lead), printable(rest));
    }

    fn labelled(&mut self, label: &str, margin: usize, value: &str) {
        self.line(Tone::Strong, label, &format!("{}{value}", " ".repeat(margin - label.len())));
    }

    fn wrapped(&mut self, label: &str, margin: usize, value: &str) {
        let options = textwrap::Options::new(WIDTH - margin)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (index, line) in textwrap::wrap(&printable(value), options).iter().enumerate() {
            self.labelled(if index == 0 { label } else { "" }, margin, line);
        }
    }

    /// On one line, so that it can be copied.
    fn command(&mut self, label: &str, margin: usize, command: &Command) {
        self.labelled(label, margin, &command.text);
        if command.changes_cluster {
            self.line(Tone::Doubtful, &format!("{}{CHANGES_CLUSTER}", " ".repeat(margin)), "");
        }
    }

    fn table(&mut self, table: &Table) {
        let rows = table.rows.iter().map(|row| Vec::from_iter(row.iter().map(|cell| printable(cell))).join("\t"));
        let mut aligned = TabWriter::new(Vec::new());
        for line in [table.heading.join("\t").to_uppercase()].into_iter().chain(rows) {
            writeln!(aligned, "{line}").expect("writing to memory cannot fail");
        }
        let aligned = aligned.into_inner().expect("writing to memory cannot fail");
        for (index, line) in String::from_utf8_lossy(&aligned).lines().enumerate() {
            self.line(if index == 0 { Tone::Strong } else { Tone::Plain }, line, "");
        }
    }
}
