//! The command line: flags in, exit status out. Each subcommand has a file.

mod demo;
mod exit;
mod flags;
mod fleet;
mod history;
mod hosting;
mod logging;
mod look;
mod preflight;
mod replay;
mod runtime;
mod serve;
mod status;
mod terminal;
mod wait;

use crate::prose::printable;
use clap::{CommandFactory, Parser};
use exit::Exit;
use runtime::block_on;
use std::io;
use std::process::ExitCode;

const AFTER_HELP: &str = "\
Examples:
  openshift-upgrade-exporter demo                       Watch a simulated upgrade; needs no cluster
  openshift-upgrade-exporter preflight --to 4.20.2      Would it stall, and how long would it take?
  openshift-upgrade-exporter status                     How far is my cluster, and is it stuck?
  openshift-upgrade-exporter status must-gather.tar.gz  The same from an archive, a dump or a paste
  openshift-upgrade-exporter serve --record-dir up      Serve metrics and the page, and record
  openshift-upgrade-exporter wait --expect 4.20.2       Block a pipeline until the upgrade ends
  openshift-upgrade-exporter history                    List the last upgrades, or print a post-mortem
  openshift-upgrade-exporter replay up                  Print the post-mortem of a recording

Exit status:
  0 nothing is stuck, 1 could not read, 2 usage, 3 stalled, refused or blocked, 4 `wait` timed out, 5 unknown";

/// Says how far an OpenShift or OKD upgrade is, whether it is stuck, and on what. It changes nothing but its own saved state.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP, max_term_width = 120)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    logging: logging::Flags,
}

#[derive(clap::Subcommand)]
enum Command {
    Serve(serve::Serve),
    Status(status::Status),
    Preflight(preflight::Preflight),
    Wait(wait::Wait),
    History(history::History),
    Replay(replay::Replay),
    Demo(demo::Demo),
    /// Print a completion script for a shell
    #[command(after_help = "Examples:\n  source <(openshift-upgrade-exporter completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

pub fn run() -> ExitCode {
    let Arguments { command, logging } = Arguments::parse();
    logging.start(matches!(command, Command::Serve(_) | Command::Demo(_) | Command::Replay(_)));
    // Left to choose, rustls panics if any dependency brings a second provider.
    let _ = crate::server::crypto_provider().install_default();
    let outcome = match command {
        Command::Serve(serve) => block_on(serve.run()),
        Command::Status(status) => status.run(),
        Command::Preflight(preflight) => preflight.run(),
        Command::Wait(wait) => block_on(wait.run()),
        Command::History(history) => history.run(),
        Command::Replay(replay) => replay.run(),
        Command::Demo(demo) => demo.run(),
        Command::Completions { shell } => completions(shell),
    };
    let exit = outcome.unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return Exit::Success;
        }
        logging.report_fatal(&printable(&format!("{error:#}")));
        Exit::Unreadable
    });
    ExitCode::from(exit as u8)
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_PKG_NAME"), &mut script);
    terminal::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Success)
}
