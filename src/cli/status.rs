//! `status`: one report, from the live cluster or from files.

use super::exit::Exit;
use super::flags::{ClusterFlags, ThresholdFlags};
use super::look::InputFlags;
use super::terminal;
use crate::model::Tracker;
use crate::model::report::Verdict;
use crate::output::{metrics, text};

const EXAMPLES: &str = "\
Examples:
  openshift-upgrade-exporter status
  openshift-upgrade-exporter status must-gather.tar.gz
  openshift-upgrade-exporter status cv.yaml co.yaml --at 2026-03-01T04:00:00Z -o json
  (oc get clusterversion,co,nodes -o json; oc get mcp -o json) | openshift-upgrade-exporter status -";

/// Print one report, from the live cluster or from files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Status {
    #[command(flatten)]
    input: InputFlags,
    /// The form of the report
    #[arg(short, long, env = "UPGRADE_EXPORTER_OUTPUT", value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Add every finding, whole messages, and tables of the operators, pools and nodes
    #[arg(long, env = "UPGRADE_EXPORTER_DETAILS")]
    details: bool,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    thresholds: ThresholdFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Metrics,
    Markdown,
}

impl Status {
    pub fn run(self) -> anyhow::Result<Exit> {
        let look = self.input.look(self.cluster, Tracker::new(self.thresholds.into()))?;
        let mut report = if self.details { look.monitor.detailed_report() } else { look.monitor.report() };
        report.notes.extend(look.notes);
        match self.output {
            Format::Text => terminal::show(&text::document(&report))?,
            Format::Markdown => terminal::markdown(&text::document(&report))?,
            Format::Json => terminal::json(&report)?,
            Format::Metrics => terminal::print(&metrics::render(&report, None))?,
        }
        Ok(match report.verdict {
            Verdict::Stalled | Verdict::Refused => Exit::Stuck,
            Verdict::Unknown => Exit::Unknown,
            Verdict::Ok | Verdict::Slow | Verdict::Paused => Exit::Success,
        })
    }
}
