//! One look at files, a live cluster or several: the part that `status` and `preflight` share.

use super::flags::{ClusterFlags, ThresholdFlags};
use super::fleet::FleetFlags;
use super::runtime::block_on;
use super::{flags, terminal};
use crate::model::Tracker;
use crate::model::readiness::Question;
use crate::model::report::TimeSource;
use crate::monitor::{Monitor, live};
use crate::output::fleet::Row;
use crate::snapshot::Change;
use crate::source::files::{self, Dated};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::Timestamp;
use std::path::PathBuf;

/// Smaller inputs are read before anyone could see a bar.
const BAR_FROM_BYTES: u64 = 8 << 20;

#[derive(clap::Args)]
pub struct LookFlags {
    /// `oc` output, saved or pasted, folders, must-gathers or Insights archives; - is standard input
    #[arg(value_name = "PATH", conflicts_with = "all_contexts")]
    paths: Vec<PathBuf>,
    /// The time to judge at: RFC 3339 or `now` [default: now; for files, the time that they show]
    #[arg(long, env = "UPGRADE_EXPORTER_AT", value_name = "TIME", value_parser = flags::time)]
    at: Option<Timestamp>,
    #[command(flatten)]
    cluster: ClusterFlags,
    #[command(flatten)]
    fleet: FleetFlags,
    #[command(flatten)]
    thresholds: ThresholdFlags,
}

pub enum Answers<T> {
    /// With notes on what was in the files and was not read.
    One(T, Vec<String>),
    Fleet(Vec<Row<T>>),
}

impl LookFlags {
    pub fn is_fleet(&self) -> bool {
        self.paths.is_empty() && self.fleet.is_wanted(&self.cluster)
    }

    pub fn look<T>(self, question: Question, answer: impl Fn(&Monitor) -> T) -> anyhow::Result<Answers<T>> {
        let tracker = Tracker::new(self.thresholds.clone().into()).asking(question);
        if self.is_fleet() {
            return Ok(Answers::Fleet(self.fleet.look(&self.cluster, self.at, &tracker, answer)?));
        }
        let (monitor, notes) =
            if self.paths.is_empty() { (self.read_cluster(tracker)?, Vec::new()) } else { self.read_files(tracker)? };
        Ok(Answers::One(answer(&monitor), notes))
    }

    fn read_cluster(self, tracker: Tracker) -> anyhow::Result<Monitor> {
        let (monitor, cluster) = (Monitor::new(tracker), self.cluster);
        self.at.inspect(|at| monitor.pin_time(*at, TimeSource::Given));
        block_on(async { Ok(live::look_once(&monitor, cluster.connect().await?, cluster.state_configmap).await?) })?;
        Ok(monitor)
    }

    fn read_files(self, mut tracker: Tracker) -> anyhow::Result<(Monitor, Vec<String>)> {
        let style = ProgressStyle::with_template("Reading {wide_bar} {bytes} of {total_bytes}, {eta} to go")?;
        // indicatif draws on stderr, and only if that is a terminal.
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        let mut input = files::read(&self.paths, self.at, Timestamp::now(), &|read, total| {
            if total >= BAR_FROM_BYTES {
                bar.update(|bar| {
                    bar.set_len(total);
                    bar.set_pos(read);
                });
            }
        })?;

        let at = input.batch.at;
        input.batch.changes.extend(self.cluster.name.cluster_name.map(Change::Named));
        tracker.apply(input.batch);
        terminal::warn(&tracker.warnings(at));
        let monitor = Monitor::new(tracker);
        let source = match input.dated {
            Dated::Given => TimeSource::Given,
            Dated::Archive => TimeSource::Archive,
            Dated::Now => TimeSource::Now,
            Dated::Heartbeat => TimeSource::Heartbeat,
            Dated::NewestTime => TimeSource::NewestTime,
        };
        monitor.pin_time(at, source);
        Ok((monitor, input.notes))
    }
}
