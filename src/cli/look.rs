//! One look at a cluster, live or through files: the part that `status` and `preflight` share.

use super::flags::{self, ClusterFlags};
use super::runtime::block_on;
use super::terminal;
use crate::model::Tracker;
use crate::model::report::TimeSource;
use crate::monitor::{Monitor, live};
use crate::snapshot::Change;
use crate::source::files::{self, Dated};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::Timestamp;
use std::path::PathBuf;

/// Smaller inputs are read before anyone could see a bar.
const BAR_FROM_BYTES: u64 = 8 << 20;

#[derive(clap::Args)]
pub struct InputFlags {
    /// `oc` output, saved or pasted, folders, must-gathers or Insights archives; - is standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The time to judge at: RFC 3339 or `now` [default: now; for files, the time that they show]
    #[arg(long, env = "UPGRADE_EXPORTER_AT", value_name = "TIME", value_parser = flags::time)]
    pub at: Option<Timestamp>,
}

pub struct Reading {
    pub monitor: Monitor,
    /// What was in the files and was not read.
    pub notes: Vec<String>,
}

impl InputFlags {
    pub fn look(self, cluster: ClusterFlags, tracker: Tracker) -> anyhow::Result<Reading> {
        if !self.paths.is_empty() {
            return self.read_files(cluster.name.cluster_name, tracker);
        }
        let monitor = Monitor::new(tracker);
        self.at.inspect(|at| monitor.pin_time(*at, TimeSource::Given));
        block_on(async { Ok(live::look_once(&monitor, cluster.connect().await?, cluster.state_configmap).await?) })?;
        Ok(Reading { monitor, notes: Vec::new() })
    }

    fn read_files(self, name: Option<String>, mut tracker: Tracker) -> anyhow::Result<Reading> {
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
        input.batch.changes.extend(name.map(Change::Named));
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
        Ok(Reading { monitor, notes: input.notes })
    }
}
