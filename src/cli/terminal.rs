//! Standard output, and whether it may be coloured.

use std::io::{self, Write};

/// A reader that has seen enough, such as `head`, does not change the exit status.
pub fn print(text: &str) -> io::Result<()> {
    io::stdout()
        .write_all(text.as_bytes())
        .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

pub fn wants_colour(stream: &impl io::IsTerminal) -> bool {
    let switched_off = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    stream.is_terminal() && !switched_off && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}
