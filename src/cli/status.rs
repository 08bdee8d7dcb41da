//! `status`: one report, from the live cluster or from files.

use super::exit::Exit;
use super::look::{Answers, LookFlags};
use super::{flags, terminal};
use crate::model::Report;
use crate::model::readiness::Question;
use crate::monitor::Monitor;
use crate::output::fleet::{Fleet, Row};
use crate::output::{metrics, text};

const EXAMPLES: &str = "\
Examples:
  openshift-upgrade-exporter status
  openshift-upgrade-exporter status --context 'prod-*'
  openshift-upgrade-exporter status must-gather.tar.gz
  openshift-upgrade-exporter status cv.yaml co.yaml --at 2026-03-01T04:00:00Z -o json
  (oc get clusterversion,co,nodes -o json; oc get mcp -o json) | openshift-upgrade-exporter status -";

/// Print one report, from the live cluster or from files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Status {
    /// The form of the report
    #[arg(short, long, env = "UPGRADE_EXPORTER_OUTPUT", value_name = "FORMAT", default_value = "text")]
    output: Format,
    /// Add every finding, whole messages, and tables of the operators, pools and nodes
    #[arg(long, env = "UPGRADE_EXPORTER_DETAILS")]
    details: bool,
    #[command(flatten)]
    look: LookFlags,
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
        if self.look.is_fleet() && self.output == Format::Metrics {
            flags::usage_error("metrics are of one cluster; give one --context, or use -o json");
        }
        let report = |monitor: &Monitor| if self.details { monitor.detailed_report() } else { monitor.report() };
        let (mut report, notes) = match self.look.look(Question::default(), report)? {
            Answers::One(report, notes) => (report, notes),
            Answers::Fleet(rows) => return print_fleet(rows, self.output),
        };
        report.notes.extend(notes);
        match self.output {
            Format::Text => terminal::show(&text::document(&report))?,
            Format::Markdown => terminal::markdown(&text::with_postmortem(&report))?,
            Format::Json => terminal::json(&report)?,
            Format::Metrics => terminal::print(&metrics::render(&report, None))?,
        }
        Ok(report.verdict.into())
    }
}

fn print_fleet(rows: Vec<Row<Report>>, output: Format) -> anyhow::Result<Exit> {
    let fleet = Fleet::of_reports(rows);
    match output {
        Format::Text => terminal::show(&fleet.document())?,
        Format::Markdown => terminal::markdown(&fleet.document())?,
        Format::Json | Format::Metrics => terminal::json(&fleet)?,
    }
    Ok(fleet.worst().map_or(Exit::Unknown, |row| row.verdict().into()))
}
