//! `preflight`: whether the next upgrade would be refused or would stall, and how long it would take.

use super::exit::Exit;
use super::flags::IgnoreFlags;
use super::look::{Answers, LookFlags};
use super::{flags, terminal};
use crate::model::readiness::{Ignore, Question, Readiness, Way};
use crate::monitor::Monitor;
use crate::output::document::Document;
use crate::output::fleet::Fleet;
use crate::output::preflight;
use crate::version::Minor;
use jiff::SignedDuration;

const LATEST: &str = "latest";

const EXAMPLES: &str = "\
Examples:
  openshift-upgrade-exporter preflight --to 4.20.2 --window 4h
  openshift-upgrade-exporter preflight --to latest --all-contexts
  openshift-upgrade-exporter preflight --via 4.19.14 --to 4.20.2 -o markdown
  openshift-upgrade-exporter preflight --unpause --window 2h
  openshift-upgrade-exporter preflight must-gather.tar.gz -o markdown
  openshift-upgrade-exporter preflight --ignore 'budget_blocks_drain=kafka/*'

Exit status:
  0 ready; 3 something would refuse or stall, or it would not fit the window; 5 cannot tell";

/// Say whether the next upgrade would be refused or would stall, and how long it would take
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Preflight {
    /// The release to update to, or `latest` for the newest recommended patch of the cluster's own minor release [default: any; a refusal of the next minor release then does not block]
    #[arg(long, env = "UPGRADE_EXPORTER_TO", value_name = "VERSION", value_parser = target)]
    to: Option<String>,
    /// Plan a control-plane-only (EUS to EUS) update through this release, with the workers paused until the end; repeat it for each release on the way
    #[arg(long, env = "UPGRADE_EXPORTER_VIA", value_name = "VERSION", value_parser = flags::release, requires = "to")]
    #[arg(value_delimiter = ',')]
    via: Vec<String>,
    /// Check only what would happen if the paused pools were unpaused
    #[arg(long, conflicts_with_all = ["to", "via"])]
    unpause: bool,
    /// The length of the maintenance window that the upgrade must fit in
    #[arg(long, env = "UPGRADE_EXPORTER_WINDOW", value_name = "DURATION", value_parser = flags::positive_duration)]
    window: Option<SignedDuration>,
    /// The form of the report
    #[arg(short, long, env = "UPGRADE_EXPORTER_OUTPUT", value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    accepted: IgnoreFlags,
    #[command(flatten)]
    look: LookFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

fn target(text: &str) -> Result<String, &'static str> {
    if text == LATEST {
        Ok(text.into())
    } else {
        flags::release(text).map_err(|_| "write a whole version, like 4.20.2, or `latest`")
    }
}

impl Preflight {
    pub fn run(self) -> anyhow::Result<Exit> {
        let way = self.way();
        let ignore = self.accepted.patterns();
        let to_latest = self.to.as_deref() == Some(LATEST);
        let to = if to_latest { None } else { self.to };
        let question = Question { to, to_latest, way, window: self.window, ignore: ignore.clone() };
        let (mut readiness, notes) = match self.look.look(question, Monitor::readiness)? {
            Answers::One(readiness, notes) => (readiness, notes),
            Answers::Fleet(rows) => {
                let fleet = Fleet::of_readiness(rows);
                self.output.print(&fleet.document(), &fleet)?;
                return Ok(fleet.worst().map_or(Exit::Unknown, |row| row.answer().into()));
            }
        };
        if let (Some(from), Some(via)) = (&readiness.from, self.via.first())
            && Minor::of(via) <= Minor::of(from)
        {
            flags::usage_error(&format!(
                "--via {via} must be of a later minor release than the cluster's {from}; leave it out"
            ));
        }
        readiness.not_checked.extend(notes);
        terminal::warn(&unused(&ignore, &readiness));
        self.output.print(&preflight::document(&readiness), &readiness)?;
        Ok(readiness.readiness.into())
    }

    fn way(&self) -> Way {
        let (Some(via), Some(to)) = (self.via.last(), &self.to) else {
            return if self.unpause { Way::Unpause } else { Way::Direct };
        };
        if to == LATEST {
            flags::usage_error("--to latest stays within the cluster's minor release; with --via, give --to a version");
        }
        if Minor::of(via) >= Minor::of(to) {
            flags::usage_error(&format!("--via {via} must be of an earlier minor release than --to {to}"));
        }
        if !self.via.is_sorted_by(|earlier, later| Minor::of(earlier) < Minor::of(later)) {
            flags::usage_error("give --via once for each minor release on the way, from the oldest to the newest");
        }
        Way::Via(self.via.clone())
    }
}

impl Format {
    fn print(self, document: &Document, data: &impl serde::Serialize) -> std::io::Result<()> {
        match self {
            Self::Text => terminal::show(document),
            Self::Markdown => terminal::markdown(document),
            Self::Json => terminal::json(data),
        }
    }
}

/// A pattern that outlives its finding would hide the next one.
fn unused(patterns: &[Ignore], readiness: &Readiness) -> Vec<String> {
    let unused = patterns.iter().filter(|pattern| !readiness.ignored.iter().any(|finding| pattern.matches(finding)));
    unused.map(|Ignore(pattern)| format!("--ignore {pattern} matches no finding")).collect()
}
