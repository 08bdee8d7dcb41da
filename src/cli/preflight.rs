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
use crate::version;
use jiff::SignedDuration;

const EXAMPLES: &str = "\
Examples:
  openshift-upgrade-exporter preflight --to 4.20.2 --window 4h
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
    /// The release to update to [default: any; a refusal of the next minor release then does not block]
    #[arg(long, env = "UPGRADE_EXPORTER_TO", value_name = "VERSION", value_parser = flags::release)]
    to: Option<String>,
    /// Plan a control-plane-only (EUS to EUS) update through this release, with the workers paused until the end
    #[arg(long, env = "UPGRADE_EXPORTER_VIA", value_name = "VERSION", value_parser = flags::release, requires = "to")]
    via: Option<String>,
    /// Judge only the rollout of the pools that are paused
    #[arg(long, conflicts_with_all = ["to", "via"])]
    unpause: bool,
    /// The time that the upgrade has to fit in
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

impl Preflight {
    pub fn run(self) -> anyhow::Result<Exit> {
        let way = self.way();
        let ignore = self.accepted.patterns();
        let question = Question { to: self.to, way, window: self.window, ignore: ignore.clone() };
        let (mut readiness, notes) = match self.look.look(question, Monitor::readiness)? {
            Answers::One(readiness, notes) => (readiness, notes),
            Answers::Fleet(rows) => {
                let fleet = Fleet::of_readiness(rows);
                self.output.print(&fleet.document(), &fleet)?;
                return Ok(fleet.worst().map_or(Exit::Unknown, |row| row.answer().into()));
            }
        };
        if let (Some(from), Some(via)) = (&readiness.from, &self.via)
            && version::minors_behind(via, from).is_some()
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
        let Some((via, to)) = self.via.as_ref().zip(self.to.as_ref()) else {
            return if self.unpause { Way::Unpause } else { Way::Direct };
        };
        if version::minors_behind(via, to).is_none_or(|minors| minors == 0) {
            flags::usage_error(&format!("--via {via} must be of an earlier minor release than --to {to}"));
        }
        Way::Via(via.clone())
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
