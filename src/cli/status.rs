//! `status`: one report, from the live cluster or from files.

use super::exit::Exit;
use super::flags::{self, ClusterFlags, ThresholdFlags};
use super::runtime::block_on;
use super::terminal;
use crate::model::report::{TimeSource, Verdict};
use crate::model::{Report, Thresholds, Tracker};
use crate::monitor::{Monitor, live};
use crate::output::{metrics, text};
use crate::source::files::{self, Dated};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::Timestamp;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  openshift-upgrade-exporter status
  openshift-upgrade-exporter status must-gather.tar.gz
  openshift-upgrade-exporter status cv.yaml co.yaml --at 2026-03-01T04:00:00Z -o json
  (oc get clusterversion,co,nodes -o json; oc get mcp -o json) | openshift-upgrade-exporter status -";

/// Smaller inputs are read before anyone could see a bar.
const BAR_FROM_BYTES: u64 = 8 << 20;

/// Print one report, from the live cluster or from files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Status {
    /// `oc` output, saved or pasted, folders, must-gathers or Insights archives; - is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The time to judge at: RFC 3339 or `now` [default: now; for files, the time that they show]
    #[arg(long, env = "UPGRADE_EXPORTER_AT", value_name = "TIME", value_parser = flags::time)]
    at: Option<Timestamp>,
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
}

impl Status {
    pub fn run(self) -> anyhow::Result<Exit> {
        let thresholds = self.thresholds.into();
        let mut report = match self.paths[..] {
            [] => block_on(from_cluster(self.cluster, self.at, thresholds))?,
            _ => from_files(&self.paths, self.at, thresholds)?,
        };
        if !self.details {
            report.details = None;
        }
        terminal::print(&match self.output {
            Format::Text => text::render(&report, terminal::wants_colour(&std::io::stdout())),
            Format::Json => serde_json::to_string_pretty(&report)? + "\n",
            Format::Metrics => metrics::render(&report, None),
        })?;
        Ok(match report.verdict {
            Verdict::Stalled | Verdict::Refused => Exit::Stuck,
            Verdict::Unknown => Exit::Unknown,
            Verdict::Ok | Verdict::Slow | Verdict::Paused => Exit::Success,
        })
    }
}

async fn from_cluster(cluster: ClusterFlags, at: Option<Timestamp>, thresholds: Thresholds) -> anyhow::Result<Report> {
    let monitor = Monitor::new(thresholds, None);
    at.inspect(|at| monitor.pin_time(*at, TimeSource::Given));
    live::look_once(&monitor, cluster.connect().await?).await?;
    Ok(monitor.detailed_report())
}

fn from_files(paths: &[PathBuf], at: Option<Timestamp>, thresholds: Thresholds) -> anyhow::Result<Report> {
    let style = ProgressStyle::with_template("Reading {wide_bar} {bytes} of {total_bytes}, {eta} to go")?;
    // indicatif draws on stderr, and only if that is a terminal.
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let input = files::read(paths, at, Timestamp::now(), &|read, total| {
        if total >= BAR_FROM_BYTES {
            bar.update(|bar| {
                bar.set_len(total);
                bar.set_pos(read);
            });
        }
    })?;

    let at = input.batch.at;
    let mut tracker = Tracker::new(thresholds);
    tracker.apply(input.batch);
    terminal::warn(&tracker.warnings(at));
    let mut report = tracker.detailed_report(
        at,
        match input.dated {
            Dated::Given => TimeSource::Given,
            Dated::Archive => TimeSource::Archive,
            Dated::Now => TimeSource::Now,
            Dated::Heartbeat => TimeSource::Heartbeat,
            Dated::NewestTime => TimeSource::NewestTime,
        },
    );
    report.notes.extend(input.notes);
    Ok(report)
}
