//! A document as GitHub-flavoured markdown, for a ticket. Cluster text stays text.

use super::blocks::{Block, CHANGES_CLUSTER, Document, Table, Tone};
use crate::model::report::Command;
use crate::prose::{self, Span, printable};

pub fn render(document: &Document) -> String {
    let paragraphs = document.0.chunk_by(|a, b| is_in_a_list(a) && is_in_a_list(b));
    let paragraphs = paragraphs.map(|blocks| blocks.iter().map(block).collect::<String>());
    Vec::from_iter(paragraphs.filter(|paragraph| !paragraph.is_empty())).join("\n")
}

fn is_in_a_list(block: &Block) -> bool {
    matches!(block, Block::Field { .. } | Block::Next(_) | Block::Item { .. })
}

fn block(block: &Block) -> String {
    match block {
        Block::Line { tone: Tone::Plain, lead, rest } => format!("{}\n", at_line_start(&format!("{lead}{rest}"))),
        Block::Line { lead, rest, .. } => format!("**{}**{}\n", text(lead.trim()), text(rest)),
        Block::Gap => String::new(),
        Block::Heading(heading) => format!("### {}\n", text(heading)),
        Block::Field { label: "", value } => format!("  - {}\n", at_line_start(value)),
        Block::Field { label, value } => format!("- **{label}:** {}\n", text(value)),
        Block::Next(next) => format!("- **Next:**\n{}", command(next)),
        Block::Item { text, lines, next } => {
            let lines: String = lines.iter().map(|line| format!("  - {}\n", at_line_start(line))).collect();
            format!("- {}\n{lines}{}", at_line_start(text), next.as_ref().map(command).unwrap_or_default())
        }
        Block::Table(rows) => table(rows),
        Block::Verbatim(lines) => fenced("", "text", lines.lines()),
    }
}

fn command(command: &Command) -> String {
    let warning = if command.changes_cluster { format!("  **{CHANGES_CLUSTER}**\n") } else { String::new() };
    fenced("  ", "sh", [&*command.text].into_iter()) + &warning
}

/// The fence is longer than any run of backticks within it.
fn fenced<'a>(indent: &str, language: &str, lines: impl Iterator<Item = &'a str>) -> String {
    let body: String = lines.map(|line| format!("{indent}{}\n", printable(line))).collect();
    let longest_run = body.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{indent}{fence}{language}\n{body}{indent}{fence}\n")
}

fn table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let heading = row(table.heading.iter().map(|name| escaped(name)).collect());
    let rows = table.rows.iter().map(|cells| row(cells.iter().map(|cell| escaped(&printable(cell))).collect()));
    [heading, row(vec!["---".into(); table.heading.len()])].into_iter().chain(rows).collect()
}

/// Keeps a dash, a number and a dot, or an indent from opening a block of its own.
fn at_line_start(words: &str) -> String {
    let mut line = text(printable(words).trim_start());
    if let Some(place) = line.find(|c: char| !c.is_ascii_digit())
        && line[place..].starts_with(['-', '+', '=', '.', ')'])
    {
        line.insert(place, '\\');
    }
    line
}

fn text(words: &str) -> String {
    let span = |span| match span {
        Span::Words(words) => escaped(words),
        Span::Code(code) => format!("`{code}`"),
    };
    prose::spans(&printable(words)).into_iter().map(span).collect()
}

fn escaped(words: &str) -> String {
    let mut out = String::new();
    for character in words.chars() {
        if r"\`*_[]<>|~&#$@".contains(character) {
            out.push('\\');
        }
        out.push(character);
    }
    // A renderer makes a link of a bare URL, and takes the backslashes in it for part of the address.
    out.replace("://", r"\://").replace("www.", r"www\.")
}
