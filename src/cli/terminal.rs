//! Standard output, and whether it may be coloured.

use crate::output::document::{self, Document, Form};
use crate::prose::printable;
use std::io::{self, Write};

/// A reader that has seen enough, such as `head`, does not change the exit status.
pub fn print(text: &str) -> io::Result<()> {
    io::stdout()
        .write_all(text.as_bytes())
        .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

pub fn show(document: &Document) -> io::Result<()> {
    print(&document::render(document, Form::Terminal { colour: wants_colour(&io::stdout()) }))
}

pub fn markdown(document: &Document) -> io::Result<()> {
    print(&document::render(document, Form::Markdown))
}

pub fn json(value: &impl serde::Serialize) -> io::Result<()> {
    print(&(serde_json::to_string_pretty(value)? + "\n"))
}

/// On stderr, where a pipeline that reads only the verdict still shows them.
pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tracing::warn!("{}", printable(warning)));
}

pub fn wants_colour(stream: &impl io::IsTerminal) -> bool {
    let switched_off = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    stream.is_terminal() && !switched_off && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}
