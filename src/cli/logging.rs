//! Logs, which go to stderr.

use super::terminal;
use std::io::{self, Write};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Logging")]
pub struct Flags {
    /// The form of log lines
    #[arg(
        long,
        global = true,
        env = "UPGRADE_EXPORTER_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text",
        display_order = 90
    )]
    log_format: Format,
    /// error, warn, info or debug [default: info; warn for `status` and `wait`]
    #[arg(long, global = true, env = "UPGRADE_EXPORTER_LOG_LEVEL", value_name = "LEVEL", display_order = 91)]
    log_level: Option<Level>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Flags {
    pub fn start(&self, is_service: bool) {
        let level = self.log_level.unwrap_or(if is_service { Level::INFO } else { Level::WARN });
        // Libraries stay silent at every level: kube logs whole responses, which can hold pod contents.
        let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
        let lines =
            tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
        let lines = match self.log_format {
            Format::Text => lines.with_ansi(terminal::wants_colour(&io::stderr())).boxed(),
            Format::Json => lines.json().flatten_event(true).boxed(),
        };
        tracing_subscriber::registry().with(lines).with(ours).init();
    }

    pub fn report_fatal(&self, message: &str) {
        match self.log_format {
            Format::Text => drop(writeln!(io::stderr(), "error: {message}")),
            Format::Json => tracing::error!("{message}"),
        }
    }
}
